#include "report/waste.h"

#include "common/names.h"
#include "common/numbers.h"
#include "report/text_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace gpulab::host {
namespace {

constexpr double lanes_per_warp = 32;
constexpr std::int64_t sector_bytes = 32;
// A ragged edge wastes a little in almost every kernel.
constexpr double worth_saying = 1.2;

double ratio(std::uint64_t count, std::uint64_t other) {
    return static_cast<double>(count) / static_cast<double>(other);
}

// How the lanes' addresses lie.
std::string pattern_of(const Example& example) {
    std::vector<std::int64_t> offsets;
    for (const auto& offset : example.offsets) {
        if (offset) {
            offsets.push_back(*offset);
        }
    }
    std::map<std::uint64_t, std::size_t> gaps;
    for (std::size_t i = 1; i < offsets.size(); ++i) {
        ++gaps[static_cast<std::uint64_t>(std::abs(offsets[i] - offsets[i - 1]))];
    }
    const auto usual = std::ranges::max_element(gaps, {}, [](auto& gap) { return gap.second; });
    if (usual == gaps.end() || 2 * usual->second < offsets.size() - 1) {
        return "the threads' addresses are scattered";
    }
    if (usual->first > example.bytes) {
        return fmt::format("neighbouring threads are {} bytes apart", usual->first);
    }
    if (const std::uint64_t widest = gaps.rbegin()->first; widest > example.bytes) {
        return fmt::format("the warp's addresses have jumps of up to {} bytes", widest);
    }
    return fmt::format("the warp's addresses start {} bytes into a sector",
                       std::ranges::min(offsets) % sector_bytes);
}

std::string cost_words(const CountedLine& line, const detail::AccessCounts& kind) {
    const std::string_view name = kind.name;
    const bool is_shared = name.starts_with("shared");
    const char* verb = name.ends_with("load")    ? "loads"
                       : name.ends_with("store") ? "stores"
                                                 : "updates";
    const std::uint64_t requests = line.counts[kind.requests];
    std::string words =
        fmt::format("{} {}{:.3g} {} a request where {:.3g} would do", verb,
                    is_shared ? "shared memory in " : "", ratio(line.counts[kind.cost], requests),
                    is_shared ? "wavefronts" : "sectors", ratio(line.counts[kind.ideal], requests));
    const auto example = std::ranges::find(line.examples, name, &Example::access);
    if (example != line.examples.end() && example->cost > example->ideal) {
        words += ": " + pattern_of(*example);
        words += is_shared ? fmt::format(", and {:.3g} of them meet in one bank",
                                         ratio(example->cost, example->ideal))
                           : "";
    }
    return words;
}

} // namespace

std::vector<Waste> wastes_of(const std::vector<CountedLine>& lines) {
    double all_steps = 0;
    for (const CountedLine& line : lines) {
        all_steps += static_cast<double>(line.counts[Count::warp_steps]);
    }
    std::vector<Waste> wastes;
    for (const CountedLine& line : lines) {
        const auto count = [&](Count which) { return static_cast<double>(line.counts[which]); };
        for (const detail::AccessCounts& kind : detail::access_counts) {
            if (count(kind.cost) > worth_saying * count(kind.ideal)) {
                wastes.push_back(
                    {&line, cost_words(line, kind), count(kind.cost) - count(kind.ideal)});
            }
            if (kind.collisions && count(*kind.collisions) > count(kind.accesses) / 5) {
                wastes.push_back(
                    {&line,
                     fmt::format("makes {} atomics, and {:.0f}% of them wait for another thread of "
                                 "their warp at the same address",
                                 with_commas(line.counts[kind.accesses]),
                                 100 * count(*kind.collisions) / count(kind.accesses)),
                     count(*kind.collisions)});
            }
        }
        const double full_steps = count(Count::active_lane_steps) / lanes_per_warp;
        const double idle_steps = count(Count::warp_steps) - full_steps;
        if (idle_steps > full_steps && idle_steps > all_steps / 10) {
            wastes.push_back({&line,
                              fmt::format("runs with {:.0f}% of a warp's lanes active: the others "
                                          "have taken another branch, or have no thread",
                                          100 * full_steps / count(Count::warp_steps)),
                              idle_steps});
        }
    }
    std::ranges::stable_sort(wastes, std::greater(), &Waste::amount);
    return wastes;
}

std::string waste_view(const Profile& profile, std::size_t most, std::string_view indent) {
    std::vector<Waste> wastes = wastes_of(profile.lines);
    wastes.resize(std::min(wastes.size(), most));
    std::string text;
    for (const Waste& waste : wastes) {
        const CountedLine& line = *waste.line;
        text += fmt::format("{}{} {}\n", indent, one_line(line.name()), waste.words);
        text += indented(shorten(one_line(line.text), 200),
                         fmt::format("{}{:5} | ", indent, line.line));
    }
    return text;
}

} // namespace gpulab::host
