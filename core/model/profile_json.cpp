#include "model/json.h"

#include <algorithm>

namespace gpulab::host {

void to_json(Json& json, const Counts& value) {
    using enum Count;
    constexpr std::array always{global_load_requests,   global_load_sectors,
                                global_store_requests,  global_store_sectors,
                                shared_load_wavefronts, shared_store_wavefronts};
    json = Json::object();
    for (std::size_t i = 0; i < count_names.size(); ++i) {
        if (value.values.at(i) != 0 || std::ranges::count(always, static_cast<Count>(i)) != 0) {
            json[count_names.at(i)] = value.values.at(i);
        }
    }
}

void from_json(const Json& json, Counts& value) {
    for (std::size_t i = 0; i < count_names.size(); ++i) {
        read_optional(json, count_names.at(i), value.values.at(i));
    }
}

void to_json(Json& json, const Example& value) {
    REQUIRED_KEYS(access, bytes, cost, ideal, block, warp);
    Json& offsets = json["offsets"] = Json::array();
    for (const auto& offset : value.offsets) {
        offsets.push_back(offset ? Json(*offset) : Json());
    }
}

void from_json(const Json& json, Example& value) {
    REQUIRED_KEYS(access, bytes, cost, ideal, block, warp);
    for (const Json& offset : json.at("offsets")) {
        value.offsets.push_back(offset.is_null() ? std::nullopt
                                                 : std::optional(offset.get<std::int64_t>()));
    }
}

// clang-format off
GPULAB_JSON(CountedLine, REQUIRED_KEYS(file, line) OPTIONAL_KEYS(path, text) REQUIRED_KEYS(counts)
            OPTIONAL_KEYS(examples))
GPULAB_JSON(CostlyLine, REQUIRED_KEYS(file, line, text, share))
GPULAB_JSON(Estimate, REQUIRED_KEYS(gpu, microseconds, limited_by)
            OPTIONAL_KEYS(reason, advice, lines, is_sampled, registers, flops, dram_bytes))
GPULAB_JSON(CountedLaunch, REQUIRED_KEYS(kernel, blocks, threads_per_block, shared_bytes, occupancy,
            occupancy_limit, bytes_moved, busiest_thread_accesses, counts, lines) OPTIONAL_KEYS(estimate))
GPULAB_JSON(StreamWork, REQUIRED_KEYS(name, file, line))
GPULAB_JSON(Overlap, REQUIRED_KEYS(first, second, count))
GPULAB_JSON(TimelineSpan, REQUIRED_KEYS(kind, start, end) OPTIONAL_KEYS(name, stream))
GPULAB_JSON(Profile, REQUIRED_KEYS(counts) OPTIONAL_KEYS(lines, launches, overlaps, timeline))
GPULAB_JSON(Limit, REQUIRED_KEYS(count) OPTIONAL_KEYS(at_most, at_least, times, advice))
// clang-format on

} // namespace gpulab::host
