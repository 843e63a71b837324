// The check must refuse what is wrong, and by little more than the bound.
#include "check.h"
#include "support/gpulab.h"

using namespace bisection;
using gpulab::test::has;

namespace {

// Its eigenvalues are 1, 3, 3 and 4, and its norm is 4.
const Matrix example{{2, 2, 3, 4}, {1, 0, 0, 0}};
constexpr double eps_norm = 0x1p-52 * 4;

// The first complaint, if any. The "device" is host memory.
std::string complaint(std::vector<double> answers, Indices found = {0, 4},
                      const Problem& problem = {.n = 4, .wanted = {0, 4}}) {
    static const gpulab_variant_services services{
        .copy = [](void* to, const void* from, std::uint64_t bytes) -> gpulab_status {
            std::copy_n(static_cast<const char*>(from), bytes, static_cast<char*>(to));
            return GPULAB_OK;
        }};
    gpulab::detail::services = &services;
    gpulab::Checks checks;
    check_answers(checks, example, problem, error_bound(example, problem, Promise::ours),
                  {"found", &found, 1},
                  gpulab::Buffer<double>("eigenvalues", answers.data(), answers.size()));
    return checks.failures().empty() ? "" : checks.failures().front();
}

} // namespace

TEST_CASE("the check allows 8 eps * norm and no more") {
    CHECK(complaint({1 - 7 * eps_norm, 3, 3, 4 + 7 * eps_norm}).empty());
    CHECK(complaint({1 - 9 * eps_norm, 3, 3, 4}) == has("eigenvalues[0]"));
    CHECK(complaint({1, 3, 3, 4 + 9 * eps_norm}) == has("expected 4 within"));
}

TEST_CASE("the check wants every eigenvalue, as often as it occurs and in order") {
    CHECK(complaint({1, 3, 4, 4}) == has("eigenvalues[2] is 4, expected 3"));
    CHECK(complaint({1, 3 + eps_norm, 3, 4}) == has("eigenvalues[2] is below"));
    CHECK(complaint({1, 3, std::nan(""), 4}) == has("eigenvalues[2]"));
    CHECK(complaint({1, 3, 3, HUGE_VAL}) == has("eigenvalues[3]"));
    CHECK(complaint({1, 3, 3, 4}, {0, 3}) == has("found->end is 3, expected 4"));
}

TEST_CASE("the check knows which eigenvalues a range of values holds") {
    const Problem problem{.n = 4, .wanted = {0, 4}, .by_value = true, .above = 2, .up_to = 3.5};
    CHECK(complaint({3, 3, 0, 0}, {1, 3}, problem).empty());
    CHECK(complaint({3, 0, 0, 0}, {2, 3}, problem) == has("found->begin is 2, expected 1"));
    CHECK(complaint({3, 3, 4, 0}, {1, 4}, problem) == has("found->end is 4, expected 3"));
}
