// The kinds of finding. docs/findings.md and docs/results.md explain them.
#pragma once

#include <algorithm>
#include <mutex>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>

namespace gpulab {

// clang-format off
inline constexpr std::string_view finding_kinds[] = {
    // Of the emulator:
    "race", "lockstep", "divergent_barrier", "skipped_barrier", "grid_barrier", "wrong_mask",
    "absent_lane", "active_mask", "unfinished_copy", "proxy_fence", "endless_wait", "partial_warp",
    "absent_block", "missing_wait", "lost_output", "out_of_bounds", "misaligned", "unwritten",
    "not_finite", "overlapping_pointers", "use_after_free", "host_pointer", "device_pointer",
    "null_pointer", "wild_pointer", "leak", "memset_value", "invalid_launch", "empty_grid",
    "too_much_shared_memory", "wrong_direction", "device_symbol", "bad_free", "out_of_memory",
    "invalid_handle", "invalid_argument", "division_by_zero", "stack_overflow", "failed_assertion",
    "trap", "execution_space", "host_crash", "unsupported", "build_error", "step_limit",
    "wrong_architecture", "machine",
    // Of a lab, or of the host:
    "wrong_answer", "input_changed", "order_dependent", "limit", "library", "no_kernel",
    "host_output", "host_work", "emulator_only", "timeout", "crash", "exit",
    "unexpected_value", "device_fault", "nvcc_library", "ignored_error",
    // Only of compute-sanitizer:
    "barrier", "api_error", "sanitizer"};
// clang-format on

// A literal that is not among those does not compile. It is no enum, because a plugin in C or a
// stored result may bring other kinds.
class FindingKind {
public:
    FindingKind() = default;
    consteval FindingKind(const char* name) : text_(name) {
        if (std::ranges::count(finding_kinds, text_) == 0) {
            throw std::invalid_argument("add the kind to finding_kinds");
        }
    }

    static FindingKind from_outside(std::string_view name) {
        static std::mutex mutex;
        static auto& kept = *new std::set<std::string>;
        const std::lock_guard lock(mutex);
        FindingKind kind;
        kind.text_ = *kept.emplace(name).first;
        return kind;
    }

    std::string_view text() const { return text_; }
    auto operator<=>(const FindingKind&) const = default;

private:
    std::string_view text_;
};

} // namespace gpulab
