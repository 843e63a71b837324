// Calls a variant, and hands the case whatever it throws.
#pragma once

#include <gpulab/variant.h>

struct Problem;

namespace gpulab::detail {

inline void guarded_solve(void (*solve)(const Problem&), const Problem& problem) noexcept {
    try {
        solve(problem);
    } catch (const Skip& skip) {
        services->skip(skip.what());
    } catch (const std::exception& error) {
        services->error(error.what());
    } catch (...) {
        services->error("solve threw something that is no std::exception");
    }
}

} // namespace gpulab::detail
