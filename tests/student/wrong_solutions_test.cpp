// The mistakes that students make, each as a small edit of a right solution.
#include "workspace.h"

using namespace gpulab::test;

namespace {

struct Mistake {
    std::string name;
    std::string source;
    std::string verdict;
    Arguments findings; // among those that it draws, as `findings_in` gives them
    std::string hint{}; // in the feedback, where no other test looks for it
};

void check_mistakes(const std::string& exercise, const std::vector<Mistake>& mistakes,
                    const Arguments& options = {"--device", "emulator"}) {
    const Workspace workspace;
    Arguments command{"check", exercise, "--out", "marks",  "--jobs",
                      "2",     "--seed", "81",    "--json", "out.json"};
    command.insert(command.end(), options.begin(), options.end());
    for (const Mistake& mistake : mistakes) {
        workspace.write(command.emplace_back(mistake.name + ".cu"), mistake.source);
    }
    const Outcome outcome = workspace.gpulab(command);
    REQUIRE_MESSAGE(outcome.exit_code == 1, outcome.out, outcome.err);
    const Json files = Json::parse(read_file(workspace / "out.json")).at("files");
    for (const Mistake& mistake : mistakes) {
        const auto file = std::ranges::find(files, Json(mistake.name + ".cu"),
                                            [](const Json& one) { return one.at("file"); });
        REQUIRE(file != files.end());
        const std::set<std::string> found = findings_in(*file);
        INFO(mistake.name, " drew ", Json(found).dump());
        CHECK(file->at("verdict") == mistake.verdict);
        CHECK((mistake.verdict != "timeout" || file->at("cases").size() == 1));
        CHECK(read_file(workspace / ("marks/feedback/" + mistake.name + ".cu.txt")) ==
              has(mistake.hint));
        for (const std::string& finding : mistake.findings) {
            CHECK(found.contains(finding));
        }
    }
}

Mistake unchecked_launch(const std::string& finding) {
    return {"unchecked_launch",
            edited(right_solution("pipeline/three_kernels"), "task_c<<<blocks, p.block>>>",
                   "task_c<<<blocks, 2048>>>"),
            "wrong_answer",
            {finding}};
}

Mistake three_launches() {
    return {"three_launches",
            right_solution("pipeline/three_kernels"),
            "wrong_answer",
            {"limit"},
            "0 cooperative and 3 ordinary"};
}

Mistake missing_grid_barrier(const std::string& after) {
    return {"no_barrier_after_" + after,
            edited(right_solution("pipeline/cooperative"),
                   "grid.sync(); // " + after + " is complete", ""),
            "wrong_answer",
            {"race"}};
}

} // namespace

TEST_CASE("wrong indices, inputs and launches are named") {
    const std::string right = right_solution("pipeline/three_kernels");
    check_mistakes(
        "pipeline/three_kernels",
        {{"changed_input",
          edited(right, "a[t] = value * value;", "a[t] = value * value; if (x) ((long*)x)[t] = 0;"),
          "wrong_answer",
          {"input_changed"}},
         {"no_bounds_check",
          edited(right, "if (t < n) {\n        b[t] = a[n - t - 1] - t;", "{\n        b[t] = -t;"),
          "crash",
          {"out_of_bounds:20"}},
         unchecked_launch("invalid_launch:35")});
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
        {{"exits", then(stray, "exit(1);"), "crash", {"out_of_bounds:27"}},
         {"aborts", then(racy, "abort();"), "wrong_answer", {"race:27", "race:28"}},
         {"refused",
          edited(then(right, "exit(1);"), "task_c<<<blocks, p.block", "task_c<<<blocks, 2048"),
          "crash",
          {"exit", "invalid_launch:35"}},
         {"frees", edited(right, launch, launch + " cudaFree(p.a);"), "crash", {"bad_free:35"}},
         {"rich_text", "{\\rtf1 void solve}", "build_error", {}, "plain text"}});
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
          {"grid_barrier:15"}},
         {"grid_too_large",
          edited(right, "multiprocessors * blocks_each", "(p.n + p.block - 1) / p.block"),
          "wrong_answer",
          {"invalid_launch:32"},
          "can be resident"}});
}

TEST_CASE("wrong shuffles are named") {
    const std::string right = right_solution("shuffle/intrinsics");
    const std::string shuffle = "__shfl_sync(0xffffffff, mine, m, p.group)";
    check_mistakes("shuffle/intrinsics",
                   {{"wrong_mask",
                     edited(right, shuffle, "__shfl_sync(0xf, mine, m, p.group)"),
                     "wrong_answer",
                     {"wrong_mask:9"}},
                    {"no_shuffle",
                     edited(right, shuffle,
                            "[&](std::uint64_t u) { return u >= p.n ? -1 : p.numbers ? "
                            "p.numbers[u] : (long)u; }(t - t % p.group + m)"),
                     "wrong_answer",
                     {"limit"}}});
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
          {"race"}},
         {"no_second_barrier", edited(right, second, "\n        }"), "wrong_answer", {"race"}},
         {"divergent_barrier",
          edited(right, second, "if (tid < 3) __syncthreads();\nelse __syncthreads(); }"),
          "wrong_answer",
          {"divergent_barrier"}}});
}

TEST_CASE("an endless loop costs one timeout") {
    check_mistakes(
        "pipeline/three_kernels",
        {{"endless",
          edited(right_solution("pipeline/three_kernels"), "c[t] = b[n - t - 1] + 4;",
                 "for (volatile int i = 0; i < 4; i = i * 2) c[t] = i;"),
          "timeout",
          {"step_limit", "timeout"},
          "not run  12 more"},
         {"waits_after_a_fault",
          edited(
              edited(right_solution("pipeline/three_kernels"), "b[n - t - 1] + 4", "b[n - t] + 4"),
              "(p.n, p.b, p.c);", "(p.n, p.b, p.c); while (cudaDeviceSynchronize()) {}"),
          "timeout",
          {"out_of_bounds:27", "timeout"}}},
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
                                               {"no_kernel"}}});
}

GPU_TEST_CASE("a GPU names an unchecked launch error, and the emulator what the GPU hides") {
    SKIP_WITHOUT_GPU();
    check_mistakes("pipeline/three_kernels", {unchecked_launch("ignored_error")},
                   {"--device", "cuda"});
    check_mistakes("pipeline/cooperative", {three_launches(), missing_grid_barrier("a")},
                   {"--device", "cuda"});
}
