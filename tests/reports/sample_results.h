// Made-up results, for the tests of what is done with them.
#pragma once

#include "model/result.h"

#include <algorithm>

namespace gpulab::test {

inline host::DeviceIdentity card(int index, const std::string& model = "H200") {
    const std::string number = std::to_string(index);
    return {"cuda:" + number, "cuda", model, "GPU-" + number, "node", "0:" + number, "580"};
}

inline host::Time time_of(const std::vector<double>& samples) {
    std::vector<double> sorted = samples;
    std::ranges::sort(sorted);
    return {"events", sorted[sorted.size() / 2], 0.005, samples};
}

// Eleven samples within 0.5% of `ms`.
inline host::Time steady(double ms) {
    std::vector<double> samples;
    for (int i = -5; i <= 5; ++i) {
        samples.push_back(ms * (1 + i * 0.001));
    }
    return time_of(samples);
}

// A case of the lab `sieve` that took `ms`.
inline host::CaseResult passed(const std::string& variant, double ms = 1,
                               const host::DeviceIdentity& device = card(0)) {
    return {.id = "sieve/" + variant,
            .lab = "sieve",
            .variant = variant,
            .device = device,
            .status = host::Status::passed,
            .values = {{"count", std::uint64_t{25}}},
            .time = steady(ms)};
}

inline host::CaseResult ended(const std::string& variant, host::Status status) {
    return {.id = "sieve/" + variant,
            .lab = "sieve",
            .variant = variant,
            .device = card(0),
            .status = status,
            .reason = "the reason of " + variant,
            .rerun = "gpulab run --variant " + variant};
}

inline host::Results results_of(std::vector<host::CaseResult> cases) {
    host::Results results{.name = "nightly", .cases = std::move(cases)};
    for (const host::CaseResult& result : results.cases) {
        const auto is_its = [&](const host::DeviceRecord& known) {
            return known.identity.label == result.device.label;
        };
        if (std::ranges::none_of(results.devices, is_its)) {
            results.devices.push_back({result.device});
        }
    }
    return results;
}

} // namespace gpulab::test
