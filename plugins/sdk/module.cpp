// The entry point of a `solve` that is compiled apart from its plugin.
#include <gpulab/guarded_solve.h>

void solve(const Problem& problem);

namespace {

void solve_or_explain(const Problem& problem) try {
    solve(problem);
} catch (const std::exception& error) {
    throw std::runtime_error(std::string("solve threw an exception: ") + error.what());
}

} // namespace

void gpulab_module_solve(const gpulab_variant_services* services, const void* problem) {
    gpulab::detail::services = services;
    gpulab::detail::guarded_solve(solve_or_explain, *static_cast<const Problem*>(problem));
}
