#include "report.h"

#include "debug_info.h"
#include "events.h"
#include "settings.h"

#include <algorithm>

namespace gpulab::emulator {
namespace {

bool is_same_line(Place a, Place b) {
    const DebugLine line = source_line(a);
    return a == b || (line.number != 0 && line.name() == source_line(b).name());
}

bool repeats(const Finding& a, const Finding& b) {
    return a.kind == b.kind &&
           (a.places.empty() ? a.message == b.message
                             : std::ranges::is_permutation(a.places, b.places, is_same_line));
}

// A library's kernel has no line of the program's, but runs within the call that launched it.
void name_own_places(Finding& finding) {
    for (Place& place : finding.places) {
        place = place.code != nullptr ? own_place(place.code) : place;
    }
    if (!finding.places.empty() && source_line(finding.places[0]).number == 0) {
        finding.places[0] = own_place(nullptr);
    }
}

} // namespace

void Report::clear() {
    const std::lock_guard lock(mutex_);
    counts = {};
    on_new_finding = nullptr;
    on_progress = nullptr;
    findings_.clear();
    by_key_.clear();
    fault_.reset();
    sticky_error_ = cudaSuccess;
}

Report::SortableKey Report::sortable(const Key& key) {
    const auto address = [](Place place) {
        return place.code != nullptr ? place.code : place.file;
    };
    return {key.kind,        address(key.first), key.first.line, address(key.second),
            key.second.line, key.is_harmless};
}

Finding& Report::keep(Finding finding) {
    name_own_places(finding);
    const auto known = std::ranges::find_if(
        findings_, [&](const Finding& other) { return repeats(finding, other); });
    if (known != findings_.end() && finding.severity <= known->severity) {
        known->count += finding.severity == known->severity ? finding.count : 0;
        return *known;
    }
    // An error takes the place of a warning about the same thing.
    Finding& kept = known == findings_.end() ? findings_.emplace_back() : *known;
    kept = std::move(finding);
    if (is_debugged) {
        show_finding(kept);
    } else if (on_new_finding) {
        on_new_finding(kept);
    }
    return kept;
}

void Report::add(Finding finding) {
    const std::lock_guard lock(mutex_);
    keep(std::move(finding));
}

void Report::fail(Fault fault) {
    const std::lock_guard lock(mutex_);
    if (sticky_error_ == cudaSuccess) {
        sticky_error_ = fault.code;
        name_own_places(fault.finding);
        fault_ = fault;
        keep(std::move(fault.finding));
    }
}

std::vector<Finding> Report::findings() {
    const std::lock_guard lock(mutex_);
    return {findings_.begin(), findings_.end()};
}

std::optional<Fault> Report::verdict() {
    const std::lock_guard lock(mutex_);
    const auto first = std::ranges::find(findings_, Severity::error, &Finding::severity);
    return fault_ || first == findings_.end() ? fault_ : Fault{*first};
}

// Never destroyed, like all state here: a program's static objects may still call the runtime.
Report& report() {
    static auto* instance = new Report;
    return *instance;
}

} // namespace gpulab::emulator
