#include "model/result.h"

namespace gpulab::host {

constexpr std::array<std::string_view, all_statuses.size()> status_names{
    "passed", "failed", "skipped", "error", "crashed", "timeout"};

std::string_view to_text(Status status) {
    return status_names.at(static_cast<std::size_t>(status));
}

std::optional<Status> parse_status(std::string_view name) {
    for (const Status status : all_statuses) {
        if (to_text(status) == name) {
            return status;
        }
    }
    return std::nullopt;
}

} // namespace gpulab::host
