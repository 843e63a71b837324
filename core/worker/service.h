// The worker's side: the only code that calls into plugins and backends.
#pragma once

#include "common/json.h"

#include <functional>

struct gpulab_backend;

namespace gpulab::host {

// Sends the messages that protocol.h allows before a reply.
using Notify = std::function<void(const char* key, Json value)>;

class Service {
public:
    // Throws if the request cannot be met.
    Json answer(const Json& request, const Notify& notify);

private:
    Json open_device(const Json& request);
    Json measure_ceilings() const;
    Json run_case(const Json& request, const Notify& notify) const;

    const gpulab_backend* backend_ = nullptr;
};

} // namespace gpulab::host
