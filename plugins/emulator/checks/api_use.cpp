#include "api_use.h"

#include "../engine/report.h"
#include "../engine/settings.h"

#include <cuda_runtime_api.h>
#include <fmt/format.h>

namespace gpulab::emulator {

void ApiUse::on(const RunStarts& /*event*/) {
    *this = {};
    for (const Buffer& buffer : live_buffers()) {
        earlier_buffers_.insert(buffer.start);
    }
}

// A solution that exits on the error never reaches the end of its case.
void ApiUse::on(const CallFails& event) {
    if (settings.in_case) {
        Finding notice = event.finding;
        notice.severity = Severity::warning;
        notice.message += fmt::format(" ({})", cudaGetErrorName(event.code));
        report().add(std::move(notice));
    }
    const auto known = std::ranges::find_if(failures_, [&](const Failure& failure) {
        return failure.finding.places.front() == event.finding.places.front() &&
               failure.code == event.code;
    });
    if (known == failures_.end()) {
        failures_.push_back({event.finding, event.code, event.is_result_ignored, event.is_launch});
        return;
    }
    ++known->finding.count;
    known->is_ignored |= event.is_result_ignored;
    known->is_last_launch = event.is_launch;
}

void ApiUse::on(const ErrorRead& /*event*/) {
    for (Failure& failure : failures_) {
        failure.is_ignored = false;
    }
}

void ApiUse::on(const GridStarts& /*event*/) {
    for (Failure& failure : failures_) {
        failure.is_last_launch = false;
    }
}

void ApiUse::on(const RunEnds& event) {
    for (auto& [finding, code, is_ignored, is_last_launch] : std::exchange(failures_, {})) {
        // An empty grid beside others may rightly have had nothing to do. And a case has no way to
        // handle the failure of its last launch.
        const bool is_harmless = finding.kind == "empty_grid" && report().counts.launches != 0;
        const bool is_error = !is_harmless && (is_ignored || (settings.in_case && is_last_launch));
        if (settings.in_case ? is_error : is_ignored || event.has_failed) {
            finding.severity = is_error ? Severity::error : Severity::warning;
            finding.message += fmt::format(" ({}{})", cudaGetErrorName(code),
                                           is_ignored ? ", which nothing checks" : "");
            report().add(std::move(finding));
        }
    }
    // A program that gives up need not tidy up.
    if (settings.checks != Checks::none && !report().verdict() && !event.has_failed) {
        report_leaks();
    }
}

void ApiUse::report_leaks() const {
    constexpr std::size_t most_places = 6;
    Finding leak =
        warning("leak", "", {},
                "Free each with cudaFree, or pinned memory with cudaFreeHost, after its last use.");
    std::uint64_t count = 0;
    std::uint64_t bytes = 0;
    for (const Buffer& buffer : live_buffers()) {
        const bool is_programs =
            buffer.use == Use::device || buffer.use == Use::managed || buffer.use == Use::pinned;
        if (is_programs && !earlier_buffers_.contains(buffer.start)) {
            ++count;
            bytes += buffer.size;
            if (leak.places.size() < most_places &&
                std::ranges::find(leak.places, buffer.allocated_at) == leak.places.end()) {
                leak.places.push_back(buffer.allocated_at);
            }
        }
    }
    if (count != 0) {
        leak.message = count == 1 ? fmt::format("a buffer of {} bytes is never freed", bytes)
                                  : fmt::format("{} buffers, of {} bytes in all, are never freed",
                                                count, bytes);
        report().add(std::move(leak));
    }
}

} // namespace gpulab::emulator
