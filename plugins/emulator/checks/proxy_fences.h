// Finds shared memory that threads write, and that a bulk copy or wgmma then reads with no proxy
// fence between. Those read by a path of their own, which a barrier does not order.
#pragma once

#include "history.h"

#include <bitset>

namespace gpulab::emulator {

class ProxyFences {
public:
    void on(const Access& access, Area& area) {
        if (access.async >= AsyncKind::bulk_load && area.is_shared) {
            check(access, area);
        }
    }
    void on(const ProxyFence& event);
    void on(const BlockStarts& event) { blocks_[&event.block] = {history.now()}; }
    void on(const GridEnds& /*event*/) { blocks_.clear(); }

private:
    struct Fences {
        Record start = 0;
        std::array<Record, hardware::max_threads_per_block / hardware::warp_size> last{}; // by warp
    };

    void check(const Access& access, Area& area);

    std::map<const Block*, Fences> blocks_;
    std::bitset<Site::most + 1> bulk_sites_;
};

} // namespace gpulab::emulator
