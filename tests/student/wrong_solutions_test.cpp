// The mistakes that students make, each as a small edit of a right solution.
#include "workspace.h"

using namespace gpulab::test;

namespace {

struct Mistake {
    std::string name;
    std::string source;
    std::string verdict;
    Arguments phrases; // all of them are in the feedback
};

void check_mistakes(const std::string& exercise, const std::vector<Mistake>& mistakes,
                    const Arguments& options = {"--device", "emulator"}) {
    const Workspace workspace;
    Arguments command{"check", exercise, "--out", "marks", "--jobs", "2", "--seed", "81"};
    command.insert(command.end(), options.begin(), options.end());
    for (const Mistake& mistake : mistakes) {
        workspace.write(command.emplace_back(mistake.name + ".cu"), mistake.source);
    }
    const Outcome outcome = workspace.gpulab(command);
    REQUIRE_MESSAGE(outcome.exit_code == 1, outcome.out, outcome.err);
    auto marks = workspace.marks("marks");
    for (const Mistake& mistake : mistakes) {
        CsvRow& row = marks[mistake.name + ".cu"];
        const std::string feedback = read_file(workspace / "marks" / row["feedback"]);
        CAPTURE(mistake.name);
        CHECK(row["verdict"] == mistake.verdict);
        for (const std::string& phrase : mistake.phrases) {
            CHECK(feedback == has(phrase));
        }
    }
}

Mistake unchecked_launch(const std::string& phrase) {
    return {"unchecked_launch",
            edited(right_solution("pipeline/three_kernels"), "task_c<<<blocks, p.block>>>",
                   "task_c<<<blocks, 2048>>>"),
            "wrong_answer",
            {"cudaErrorInvalid", phrase}};
}

Mistake three_launches() {
    return {"three_launches",
            right_solution("pipeline/three_kernels"),
            "wrong_answer",
            {"asks for one cooperative launch, and solve made 0 cooperative and 3 ordinary"}};
}

Mistake missing_grid_barrier(const std::string& after) {
    return {"no_barrier_after_" + after,
            edited(right_solution("pipeline/cooperative"),
                   "grid.sync(); // " + after + " is complete", ""),
            "wrong_answer",
            {"grid.sync()", "no_barrier_after_" + after + ".cu:"}};
}

} // namespace

TEST_CASE("wrong indices, inputs and launches are named") {
    const std::string right = right_solution("pipeline/three_kernels");
    check_mistakes(
        "pipeline/three_kernels",
        {{"changed_input",
          edited(right, "a[t] = value * value;", "a[t] = value * value; if (x) ((long*)x)[t] = 0;"),
          "wrong_answer",
          {"the input x was changed"}},
         {"no_bounds_check",
          edited(right, "if (t < n) {\n        b[t] = a[n - t - 1] - t;", "{\n        b[t] = -t;"),
          "crash",
          {"no_bounds_check.cu:20", "thread 1", "Let only threads whose index is below the size"}},
         unchecked_launch("unchecked_launch.cu:35: error: a kernel did not run")});
}

TEST_CASE("a solution that checks its CUDA calls still hears what went wrong") {
    const std::string launch = "task_c<<<blocks, p.block>>>(p.n, p.b, p.c);";
    const std::string right = right_solution("pipeline/three_kernels");
    const std::string stray = edited(right, "b[n - t - 1] + 4", "b[n - t] + 4");
    const std::string racy = edited(right, "c[t] = b[n - t - 1] + 4;",
                                    "c[t] = b[n - t - 1] + 4;\nif (t == 1 && c[0] == 0) c[t] = 0;");
    const auto then = [&](const std::string& source, const std::string& reaction) {
        return edited(source, launch, launch + " if (cudaGetLastError()) " + reaction);
    };
    check_mistakes(
        "pipeline/three_kernels",
        {{"exits", then(stray, "exit(1);"), "crash", {"exits.cu:27:", "out of bounds"}},
         {"aborts", then(racy, "abort();"), "wrong_answer", {"nothing orders the two"}},
         {"refused",
          edited(then(right, "exit(1);"), "task_c<<<blocks, p.block", "task_c<<<blocks, 2048"),
          "crash",
          {"solve called exit(1)", "refused.cu:35:", "a kernel did not run"}},
         {"frees", edited(right, launch, launch + " cudaFree(p.a);"), "crash", {"lab's buffers"}},
         {"rich_text", "{\\rtf1 void solve}", "build_error", {"plain text"}}});
}

TEST_CASE("wrong uses of the grid barrier are named") {
    const std::string right = right_solution("pipeline/cooperative");
    check_mistakes(
        "pipeline/cooperative",
        {missing_grid_barrier("a"),
         missing_grid_barrier("b"),
         three_launches(),
         {"ordinary_launch",
          edited(right, "cudaLaunchCooperativeKernel", "cudaLaunchKernel"),
          "crash",
          {"ordinary_launch.cu:15", "grid.sync()", "cooperative"}},
         {"grid_too_large",
          edited(right, "multiprocessors * blocks_each", "(p.n + p.block - 1) / p.block"),
          "wrong_answer",
          {"cudaErrorCooperativeLaunchTooLarge", "can be resident"}}});
}

TEST_CASE("wrong shuffles are named") {
    const std::string right = right_solution("shuffle/intrinsics");
    const std::string shuffle = "__shfl_sync(0xffffffff, mine, m, p.group)";
    check_mistakes("shuffle/intrinsics",
                   {{"wrong_mask",
                     edited(right, shuffle, "__shfl_sync(0xf, mine, m, p.group)"),
                     "wrong_answer",
                     {"wrong_mask.cu:9", "omits its own lane 4"}},
                    {"no_shuffle",
                     edited(right, shuffle,
                            "[&](std::uint64_t u) { return u >= p.n ? -1 : p.numbers ? "
                            "p.numbers[u] : (long)u; }(t - t % p.group + m)"),
                     "wrong_answer",
                     {"asks for a shuffle, and no thread executed one"}}});
}

TEST_CASE("missing and divergent block barriers are named") {
    SKIP_UNLESS(run_gpulab({"describe", "sieve"}).exit_code == 0, "the sieve lab was not built");
    const std::string right = right_solution("sieve/shared_block");
    const std::string first = "    }\n    __syncthreads();\n\n    for (int m";
    const std::string second = "__syncthreads();\n        }";
    check_mistakes(
        "sieve/shared_block",
        {{"no_first_barrier",
          edited(right, first, "    }\n\n\n    for (int m"),
          "wrong_answer",
          {"no_first_barrier.cu:", "__syncthreads()"}},
         {"no_second_barrier",
          edited(right, second, "\n        }"),
          "wrong_answer",
          {"no_second_barrier.cu:", "__syncthreads()"}},
         {"divergent_barrier",
          edited(right, second, "if (tid < 3) __syncthreads();\nelse __syncthreads(); }"),
          "wrong_answer",
          {"divergent_barrier.cu:", "not all threads reach this barrier"}}});
}

TEST_CASE("an endless loop costs one timeout") {
    check_mistakes(
        "pipeline/three_kernels",
        {{"endless",
          edited(right_solution("pipeline/three_kernels"), "c[t] = b[n - t - 1] + 4;",
                 "for (volatile int i = 0; i < 4; i = i * 2) c[t] = i;"),
          "timeout",
          {"100 times the steps of", "endless loop", "not run  12 more"}},
         {"waits_after_a_fault",
          edited(
              edited(right_solution("pipeline/three_kernels"), "b[n - t - 1] + 4", "b[n - t] + 4"),
              "(p.n, p.b, p.c);", "(p.n, p.b, p.c); while (cudaDeviceSynchronize()) {}"),
          "timeout",
          {"waits_after_a_fault.cu:27:", "solve did not finish", "not run  12 more"}}},
        {"--device", "emulator", "--timeout", "1s"});
}

TEST_CASE("an answer that is computed on the host does not count") {
    check_mistakes("pipeline/three_kernels", {{"on_the_host",
                                               R"(
        #include <vector>
        void solve(const Problem& p) {
            const long n = p.n;
            std::vector<long> x(n), a(n), b(n), c(n);
            if (p.x) cudaMemcpy(x.data(), p.x, 8 * n, cudaMemcpyDeviceToHost);
            for (long t = 0; t < n; ++t) a[t] = p.x ? x[t] * x[t] : t * t;
            for (long t = 0; t < n; ++t) b[t] = a[n - t - 1] - t;
            for (long t = 0; t < n; ++t) c[t] = b[n - t - 1] + 4;
            cudaMemcpy(p.a, a.data(), 8 * n, cudaMemcpyHostToDevice);
            cudaMemcpy(p.b, b.data(), 8 * n, cudaMemcpyHostToDevice);
            cudaMemcpy(p.c, c.data(), 8 * n, cudaMemcpyHostToDevice);
        })",
                                               "wrong_answer",
                                               {"launched no kernel"}}});
}

GPU_TEST_CASE("a GPU names an unchecked launch error, and the emulator what the GPU hides") {
    SKIP_WITHOUT_GPU();
    check_mistakes("pipeline/three_kernels", {unchecked_launch("solve did not check it")},
                   {"--device", "cuda"});
    check_mistakes("pipeline/cooperative", {three_launches(), missing_grid_barrier("a")},
                   {"--device", "cuda"});
}
