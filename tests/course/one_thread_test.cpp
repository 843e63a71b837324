// One thread with a loop is no solution. limits_test.cpp shows that for the labs of the course.
#include "student/workspace.h"

using namespace gpulab::test;

namespace {

// The case is one of the exercise's edge cases.
void check_refused(const std::string& exercise, const std::string& source,
                   const Arguments& settings) {
    const Workspace workspace;
    workspace.write("serial.cu", source);
    Arguments arguments{exercise, "serial.cu", "--timeout", "10m"};
    for (const std::string& setting : settings) {
        arguments.insert(arguments.end(), {"--set", setting});
    }
    const Outcome outcome = workspace.check(arguments);
    INFO(exercise, "\n", outcome.out, outcome.err);
    CHECK(outcome.exit_code == 1);
    CHECK(outcome.out == has("right answers, but a limit is broken"));
}

void check_edit_refused(const std::string& exercise, std::string_view old,
                        std::string_view replacement, const Arguments& settings) {
    check_refused(exercise, edited(right_solution(exercise), old, replacement), settings);
}

// The right solution, but the grid's first thread does the work of `threads` threads in turn.
// `kernel` is the head of its kernel, and `index` how a thread finds its place in the grid.
std::string in_turn(const std::string& exercise, const std::string& kernel,
                    const std::string& index, const std::string& threads) {
    const std::string source = edited(right_solution(exercise), index, "turn");
    return edited(edited(source, kernel,
                         kernel + "if (blockIdx.x + threadIdx.x > 0) return;" +
                             "for (size_t turn = 0; turn < " + threads + "; ++turn) [&] {"),
                  "\n}\n\nvoid solve", "}();\n}\n\nvoid solve");
}

} // namespace

TEST_CASE("one thread does not pass pipeline or grid_sync") {
    check_edit_refused("pipeline/cooperative", "multiprocessors * blocks_each, p.block", "1, 1",
                       {"n=257"});
    check_refused("pipeline/three_kernels", R"(#include "problem.h"
        __global__ void task(Problem p, int which) {
            for (long n = p.n, t = 0; t < n; ++t) {
                if (which == 0) p.a[t] = t * t;
                if (which == 1) p.b[t] = p.a[n - t - 1] - t;
                if (which == 2) p.c[t] = p.b[n - t - 1] + 4;
            }
        }
        void solve(const Problem& p) { for (int which : {0, 1, 2}) task<<<1, 1>>>(p, which); })",
                  {"n=257"});
    check_edit_refused("grid_sync/cooperative", "dim3(blocks), dim3(p.block)", "1, 1",
                       {"n=1000", "rounds=7"});
}

TEST_CASE("one thread does not pass shuffle, however often it shuffles") {
    const std::string source = R"(#include "problem.h"
        __global__ void exchange(Problem p) {
            for (size_t i = 0; i < p.n * p.group; ++i) {
                const size_t from = i / p.group / p.group * p.group + i % p.group;
                p.rows[i] = __shfl_sync(1, from < p.n ? p.numbers[from] : -1, 0);
            }
        }
        void solve(const Problem& p) { exchange<<<1, 1>>>(p); })";
    for (const char* exercise : {"shuffle/intrinsics", "shuffle/cooperative_groups"}) {
        check_refused(exercise, source, {"n=1001", "group=8", "input=random"});
    }
}

TEST_CASE("one thread for each block does not pass sieve") {
    check_edit_refused("sieve/shared_block", "<<<1, problem.block", "<<<1, 1", {"hi=12000"});
    check_edit_refused("sieve/segmented", "<<<blocks, problem.block", "<<<blocks, 1",
                       {"hi=1018081", "block=256"});
}

TEST_CASE("one busy thread in a whole grid does not pass outlinks or bisection") {
    check_refused("outlinks/row_per_thread",
                  in_turn("outlinks/row_per_thread", "count_mutual_outlinks(Problem p) {",
                          "(size_t)blockIdx.x * blockDim.x + threadIdx.x", "p.n"),
                  {"n=96", "block=48"});
    check_refused("bisection/classic",
                  in_turn("bisection/classic", "bisect(Problem problem, Arrays<Real> t) {",
                          "std::uint64_t(blockIdx.x) * blockDim.x + threadIdx.x", "problem.n"),
                  {"n=101", "max_small_matrix=100", "max_threads_block=32"});
}
