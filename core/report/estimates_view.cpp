#include "report/estimates_view.h"

#include "report/counts_view.h"
#include "report/text_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace gpulab::host {
namespace {

// All the launches of one kernel.
struct KernelTotal {
    std::string name;
    std::size_t launches = 0;
    double microseconds = 0;
    const CountedLaunch* longest = nullptr;
};

std::vector<KernelTotal> totals_of(const Profile& profile) {
    std::vector<KernelTotal> totals;
    for (const CountedLaunch& launch : profile.launches) {
        if (!launch.estimate) {
            continue;
        }
        const auto known = std::ranges::find(totals, launch.kernel, &KernelTotal::name);
        KernelTotal& total = known != totals.end()
                                 ? *known
                                 : totals.emplace_back(KernelTotal{launch.kernel, 0, 0, &launch});
        ++total.launches;
        total.microseconds += launch.estimate->microseconds;
        total.longest = launch.estimate->microseconds > total.longest->estimate->microseconds
                            ? &launch
                            : total.longest;
    }
    return totals;
}

double sum_of(const std::vector<KernelTotal>& totals) {
    double sum = 0;
    for (const KernelTotal& total : totals) {
        sum += total.microseconds;
    }
    return sum;
}

std::string title_of(const KernelTotal& total) {
    return one_line(total.name) +
           (total.launches > 1 ? fmt::format(" ({} launches)", total.launches) : "");
}

} // namespace

std::string estimate_text(double microseconds) {
    const auto [value, unit] = microseconds < 995     ? std::pair(microseconds, "us")
                               : microseconds < 995e3 ? std::pair(microseconds / 1e3, "ms")
                                                      : std::pair(microseconds / 1e6, "s");
    return fmt::format("about {:.{}f} {}", value, value < 9.95 ? 1 : 0, unit);
}

std::string estimates_caveat(const GpuFigures& gpu) {
    return fmt::format("The times are estimates for the GPU {}{}. Nothing was timed.",
                       one_line(gpu.name), gpu.measured ? "" : ", whose figures were not measured");
}

std::string estimates_view(const Profile& profile) {
    constexpr std::size_t most_kernels = 40;
    std::string text;
    const std::vector<KernelTotal> totals = totals_of(profile);
    for (const KernelTotal& total : totals | std::views::take(most_kernels)) {
        const Estimate& estimate = *total.longest->estimate;
        text += fmt::format("  {}: {}{}\n    Limited by {}: {}.\n", title_of(total),
                            estimate_text(total.microseconds),
                            estimate.is_sampled ? ", from a sample of its blocks" : "",
                            estimate.limited_by, estimate.reason);
        for (const CostlyLine& line : estimate.lines) {
            text +=
                fmt::format("    {:3.0f}% at {}:{} | {}\n", 100 * line.share, one_line(line.file),
                            line.line, shorten(one_line(trim(line.text)), 100));
        }
        text += fmt::format("    {}\n", estimate.advice);
    }
    return text.empty() ? ""
                        : fmt::format("Estimated times on {}\n{}\n",
                                      one_line(totals[0].longest->estimate->gpu), text);
}

// A kernel is put beside the one of its name, or else beside the next that has no partner.
std::string side_by_side(const std::string& name, const Profile& profile,
                         const std::string& other_name, const Profile& other) {
    const std::vector<KernelTotal> own = totals_of(profile);
    std::vector<KernelTotal> others = totals_of(other);
    const double own_sum = sum_of(own), other_sum = sum_of(others);
    std::vector<Row> rows;
    Named<Counts> counts;
    const auto add = [&](const KernelTotal* first, const KernelTotal* second) {
        Row& row = rows.emplace_back();
        for (const auto& [total, file] : {std::pair(first, &name), {second, &other_name}}) {
            row.resize(row.size() + 3);
            if (total != nullptr) {
                std::ranges::copy(Row{{title_of(*total)},
                                      {estimate_text(total->microseconds)},
                                      {total->longest->estimate->limited_by}},
                                  row.end() - 3);
                counts.emplace_back(*file + ": " + total->name, total->longest->counts);
            }
        }
    };
    for (const KernelTotal& total : own) {
        auto partner = std::ranges::find(others, total.name, &KernelTotal::name);
        if (partner == others.end()) {
            partner = std::ranges::find_if(others, [&](const KernelTotal& one) {
                return std::ranges::count(own, one.name, &KernelTotal::name) == 0;
            });
        }
        add(&total, partner != others.end() ? &*partner : nullptr);
        if (partner != others.end()) {
            others.erase(partner);
        }
    }
    for (const KernelTotal& total : others) {
        add(nullptr, &total);
    }
    if (own_sum <= 0 || other_sum <= 0) {
        return fmt::format("There is nothing to compare: {} ran no kernel.\n",
                           one_line(own_sum <= 0 ? name : other_name));
    }
    rows.push_back(
        {{"in all"}, {estimate_text(own_sum)}, {}, {"in all"}, {estimate_text(other_sum)}, {}});
    const std::string table = text_table({{one_line(name)},
                                          {"estimate", true},
                                          {"limited by"},
                                          {one_line(other_name)},
                                          {"estimate", true},
                                          {"limited by"}},
                                         std::move(rows));
    return fmt::format("Side by side\n{}\nCounts of one launch. {}\n{}\nThe kernels of {} take an "
                       "estimated {:.2f} times as long as those of {}.\n",
                       table, counts_legend, counts_view(counts_table("kernel", counts)),
                       one_line(name), own_sum / other_sum, one_line(other_name));
}

} // namespace gpulab::host
