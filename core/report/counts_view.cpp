#include "report/counts_view.h"

#include "common/numbers.h"
#include "report/text_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace gpulab::host {
namespace {

constexpr std::size_t most_launch_rows = 40;

std::string unless_zero(std::uint64_t count) {
    return count == 0 ? "" : with_commas(count);
}

std::string beside_ideal(std::uint64_t cost, std::uint64_t ideal) {
    return unless_zero(cost) + (cost > ideal ? " (" + with_commas(ideal) + ")" : "");
}

Named<std::string> cells_of(const Counts& counts) {
    using enum Count;
    const std::uint64_t wavefronts = counts[shared_load_wavefronts] +
                                     counts[shared_store_wavefronts] +
                                     counts[shared_atomic_wavefronts];
    const double lanes = static_cast<double>(counts[active_lane_steps]) /
                         static_cast<double>(32 * counts[warp_steps]);
    return {{"load requests", unless_zero(counts[global_load_requests])},
            {"load sectors",
             beside_ideal(counts[global_load_sectors], counts[ideal_global_load_sectors])},
            {"store requests", unless_zero(counts[global_store_requests])},
            {"store sectors",
             beside_ideal(counts[global_store_sectors], counts[ideal_global_store_sectors])},
            {"shared wavefronts", beside_ideal(wavefronts, wavefronts - counts[bank_conflicts])},
            {"global atomics", unless_zero(counts[global_atomics])},
            {"collide", unless_zero(counts[global_atomic_collisions])},
            {"shared atomics", unless_zero(counts[shared_atomics])},
            {"collide", unless_zero(counts[shared_atomic_collisions])},
            {"barriers", unless_zero(counts[barriers])},
            {"shuffles", unless_zero(counts[shuffles])},
            {"tensor multiply-adds", unless_zero(counts[tensor_multiply_adds])},
            {"overlapping copies", unless_zero(counts[overlapping_copies])},
            {"active lanes", counts[warp_steps] == 0 ? "" : fmt::format("{:.0f}%", 100 * lanes)}};
}

struct Repeated {
    const CountedLaunch* launch;
    std::size_t times;
};

// Launches that did just the same share a row.
std::vector<Repeated> fold_repeats(const std::vector<CountedLaunch>& launches) {
    std::vector<Repeated> folded;
    for (const CountedLaunch& launch : launches) {
        const auto same = std::ranges::find_if(folded, [&](const Repeated& known) {
            return known.launch->kernel == launch.kernel && known.launch->blocks == launch.blocks &&
                   known.launch->threads_per_block == launch.threads_per_block &&
                   known.launch->shared_bytes == launch.shared_bytes &&
                   known.launch->counts == launch.counts;
        });
        ++(same != folded.end() ? *same : folded.emplace_back(Repeated{&launch, 0})).times;
    }
    return folded;
}

std::string copies_view(const Profile& profile) {
    const Counts& counts = profile.counts;
    std::string text = fmt::format(
        "Copied: {} to the device, {} to the host, {} within the device.\n",
        format_bytes(counts[Count::bytes_to_device]), format_bytes(counts[Count::bytes_to_host]),
        format_bytes(counts[Count::bytes_within_device]));
    if (profile.overlaps.empty()) {
        return text + "No copy or kernel is free to overlap another. That takes two streams, and "
                      "for a copy pinned memory.\n";
    }
    const auto title = [](const StreamWork& work) {
        return one_line(work.line == 0
                            ? work.name
                            : fmt::format("{} at {}:{}", work.name, work.file, work.line));
    };
    text += "Free to overlap, since no wait orders them:\n";
    for (const Overlap& overlap : profile.overlaps | std::views::take(most_launch_rows)) {
        text += fmt::format("  {} and {}{}\n", title(overlap.first), title(overlap.second),
                            overlap.count > 1 ? fmt::format(" ({} pairs)", overlap.count) : "");
    }
    return text;
}

} // namespace

Table counts_table(std::string heading, const Named<Counts>& rows) {
    Table table{"", {std::move(heading)}};
    std::vector<Named<std::string>> cells;
    for (const auto& [name, counts] : rows) {
        table.rows.push_back({name});
        cells.push_back(cells_of(counts));
    }
    for (std::size_t column = 0; !cells.empty() && column < cells[0].size(); ++column) {
        if (std::ranges::any_of(cells, [&](auto& row) { return !row[column].second.empty(); })) {
            table.columns.push_back(cells[0][column].first);
            for (std::size_t row = 0; row < cells.size(); ++row) {
                table.rows[row].push_back(cells[row][column].second);
            }
        }
    }
    return table;
}

Table lines_table(const std::vector<CountedLine>& lines) {
    Named<Counts> rows;
    for (const CountedLine& line : lines) {
        rows.emplace_back(line.name(), line.counts);
    }
    return counts_table("line", rows);
}

std::string counts_view(const Table& table, std::string_view indent) {
    return table_view(table, 1, indent);
}

std::string launches_view(const Profile& profile) {
    std::vector<Repeated> folded = fold_repeats(profile.launches);
    folded.resize(std::min(folded.size(), most_launch_rows));
    std::vector<Row> shapes;
    Named<Counts> counts;
    std::uint64_t not_shown = profile.counts[Count::launches];
    for (const auto& [launch, times] : folded) {
        not_shown -= times;
        shapes.push_back({{one_line(launch->kernel)},
                          {times > 1 ? fmt::format("{} times", times) : ""},
                          {with_commas(launch->blocks)},
                          {with_commas(launch->threads_per_block)},
                          {launch->shared_bytes == 0 ? "" : format_bytes(launch->shared_bytes)},
                          {format_bytes(launch->bytes_moved)},
                          {fmt::format("{:.0f}%", 100 * launch->occupancy)},
                          {launch->occupancy_limit}});
        counts.emplace_back(launch->kernel, launch->counts);
    }
    if (not_shown > 0) {
        counts.emplace_back(fmt::format("all {} launches", profile.counts[Count::launches]),
                            profile.counts);
    }
    const std::string launches =
        folded.empty()
            ? "No kernel ran.\n"
            : fmt::format("Launches\n{}{}\nCounts of one launch. {}\n{}",
                          text_table({{"kernel"},
                                      {},
                                      {"blocks", true},
                                      {"threads", true},
                                      {"shared memory", true},
                                      {"bytes moved", true},
                                      {"occupancy", true},
                                      {"limited by"}},
                                     std::move(shapes)),
                          not_shown > 0 ? fmt::format("  ... and {} more\n", not_shown) : "",
                          counts_legend, counts_view(counts_table("kernel", counts)));
    return launches + '\n' + copies_view(profile);
}

} // namespace gpulab::host
