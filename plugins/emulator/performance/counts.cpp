#include "counts.h"

#include "../engine/debug_info.h"

#include <nlohmann/json.hpp>

namespace gpulab::emulator {
namespace {

using Json = nlohmann::json;

// Later launches only add to the totals, so that a long program needs no more memory.
constexpr std::size_t most_listed_launches = 1000;

Json counts_json(const Totals& totals, Count first) {
    Json json = Json::object();
    for (auto i = static_cast<std::size_t>(first); i < count_names.size(); ++i) {
        if (totals.values[i] != 0) {
            json[count_names[i]] = totals.values[i];
        }
    }
    return json;
}

Json example_json(std::string_view access, const Example& example) {
    Json offsets(hardware::warp_size, nullptr);
    hardware::for_each_lane(example.lanes,
                            [&](int lane) { offsets[lane] = example.offsets[lane]; });
    return {{"access", access},
            {"bytes", example.bytes},
            {"offsets", offsets},
            {"cost", example.cost.actual},
            {"ideal", example.cost.ideal},
            {"block", example.block},
            {"warp", example.warp}};
}

Json lines_json(const std::map<std::pair<std::string, int>, Totals>& lines) {
    Json json = Json::array();
    for (const auto& [place, totals] : lines) {
        Json examples = Json::array();
        for (const auto& [access, example] : totals.examples) {
            examples.push_back(example_json(access, example));
        }
        json.push_back({{"file", DebugLine{place.first}.file()},
                        {"line", place.second},
                        {"path", place.first},
                        {"counts", counts_json(totals, Count::global_loads)},
                        {"examples", examples}});
    }
    return json;
}

// The share of a multiprocessor's threads that such blocks fill.
double occupancy(unsigned threads, std::uint64_t shared_bytes) {
    return 1.0 * hardware::occupancy(threads, shared_bytes) * hardware::warps_for(threads) *
           hardware::warp_size / hardware::generation().threads_per_multiprocessor;
}

const char* occupancy_limit(unsigned threads, std::uint64_t shared_bytes) {
    if (occupancy(threads, shared_bytes) < occupancy(threads, 0)) {
        return "shared memory";
    }
    return occupancy(threads, 0) < 1 ? "block size" : "";
}

} // namespace

void Counter::on(const GridStarts& event) {
    const Kernel& kernel = *event.launch.kernel;
    Shape shape = event.launch.shape;
    shape.shared_bytes += kernel.static_shared_bytes;
    running_ = std::make_unique<Running>(CountedLaunch{kernel.name, shape});
}

void Counter::on(const OpsCounted& event) {
    CountedLaunch& launch = running_->launch;
    std::map<std::pair<const char*, int>, Totals> lines;
    for (std::size_t i = 0; i < event.counts.size(); ++i) {
        if (const Op& op = event.program.ops[i]; event.counts[i].warps != 0) {
            lines[{op.site->place.file, op.site->place.line}].add(
                running_->tally.totals_of(event.program, i, event.counts[i]));
        }
    }
    for (const auto& [place, totals] : lines) {
        launch.lines[place].add(totals);
        run_.lines[place].add(totals);
        launch.totals.add(totals);
    }
    launch.totals[Count::launches] = 1;
    launch.totals[Count::cooperative_launches] = launch.shape.is_cooperative ? 1 : 0;
    launch.totals[Count::blocks] = launch.shape.blocks.volume();
    launch.totals[Count::threads] = launch.shape.blocks.volume() * launch.shape.threads.volume();
    launch.totals[Count::busiest_thread_accesses] = event.busiest_thread_accesses;
    run_.totals.add(launch.totals);
    if (run_.first_launches.size() < most_listed_launches) {
        run_.first_launches.push_back(std::move(launch));
    }
    running_.reset();
}

void Counter::add_estimate(Json estimate, bool has_run) {
    if (!has_run && running_ != nullptr) {
        on(OpsCounted{{}, {}, 0});
    }
    if (!run_.first_launches.empty() && run_.first_launches.back().estimate.is_null()) {
        run_.first_launches.back().estimate = std::move(estimate);
    }
}

void Counter::on(const BytesCopied& event) {
    if (event.is_to_device || event.is_from_device) {
        run_.totals[!event.is_from_device ? Count::bytes_to_device
                    : event.is_to_device  ? Count::bytes_within_device
                                          : Count::bytes_to_host] += event.bytes;
    }
}

Json Counter::profile() const {
    Json launches = Json::array();
    for (const auto& [kernel, shape, totals, lines, estimate] : run_.first_launches) {
        const auto threads = static_cast<unsigned>(shape.threads.volume());
        launches.push_back({{"kernel", kernel},
                            {"blocks", shape.blocks.volume()},
                            {"threads_per_block", threads},
                            {"shared_bytes", shape.shared_bytes},
                            {"occupancy", occupancy(threads, shape.shared_bytes)},
                            {"occupancy_limit", occupancy_limit(threads, shape.shared_bytes)},
                            {"bytes_moved", sector_bytes * (totals[Count::global_load_sectors] +
                                                            totals[Count::global_store_sectors])},
                            {"busiest_thread_accesses", totals[Count::busiest_thread_accesses]},
                            {"counts", counts_json(totals, Count::global_loads)},
                            {"lines", lines_json(lines)},
                            {"estimate", estimate}});
    }
    Json lines = lines_json(run_.lines);
    for (Json& line : lines) {
        line["text"] = DebugLine{line["path"], line["line"]}.text();
    }
    return {{"counts", counts_json(run_.totals, Count::launches)},
            {"lines", lines},
            {"launches", launches}};
}

} // namespace gpulab::emulator
