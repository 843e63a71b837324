#include "results/compare_counts.h"

#include "common/numbers.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace gpulab::host {
namespace {

// An edit moves the lines below it, so a line is known by its text where there is one.
std::string identity_of(const CountedLine& line) {
    return line.text.empty() ? line.name() : line.file + '\n' + line.text;
}

const CountedLine* line_with_largest_rise(const Profile& before, const Profile& after,
                                          Count count) {
    std::map<std::string, double> rises;
    for (const auto& [profile, sign] : {std::pair(&before, -1.0), {&after, 1.0}}) {
        for (const CountedLine& line : profile->lines) {
            rises[identity_of(line)] += sign * static_cast<double>(line.counts[count]);
        }
    }
    const auto found = std::ranges::max_element(after.lines, {}, [&](const CountedLine& line) {
        return std::pair(rises[identity_of(line)], line.counts[count]);
    });
    return found == after.lines.end() ? nullptr : &*found;
}

} // namespace

CountChanges compare_counts(const Profile& before, const Profile& after, double threshold) {
    using enum Count;
    CountChanges changes;
    for (const Count count :
         {global_load_sectors, global_store_sectors, global_atomic_sectors, shared_load_wavefronts,
          shared_store_wavefronts, shared_atomic_wavefronts, global_atomics, shared_atomics}) {
        const auto old = static_cast<double>(before.counts[count]);
        const auto now = static_cast<double>(after.counts[count]);
        if (std::abs(now - old) <= threshold * old) {
            continue;
        }
        std::string& text = now > old ? changes.rises : changes.falls;
        text += fmt::format("{}{} {} -> {}", text.empty() ? "" : "; ", count_in_words(count),
                            with_commas(before.counts[count]), with_commas(after.counts[count]));
        text += old > 0 ? fmt::format(" ({:+.1f}%)", (now / old - 1) * 100) : "";
        if (const CountedLine* line = line_with_largest_rise(before, after, count);
            line && now > old) {
            text += ", most at " + line->name();
        }
    }
    return changes;
}

} // namespace gpulab::host
