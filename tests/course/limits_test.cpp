// What the exercises of the course labs accept and refuse. The student tests try each
// exercise's starter, and a right solution that is written differently from its variant.
//
// Compiling is slow, so all of a lab's solutions go into one file, and the environment variable
// SOLUTION picks one when the file runs.
#include "student/workspace.h"

using namespace gpulab::test;

namespace {

class Solutions {
public:
    // `shared` names the headers that `body` or several of the `variants` need. `body` is that of a
    // kernel that solves the Problem p. With one thread it is the solution "one_thread", and
    // `others` may launch it in more ways.
    Solutions(std::string lab, const Arguments& shared, const Arguments& variants,
              const std::string& body, const std::string& others = "")
        : lab_(std::move(lab)) {
        std::filesystem::copy(tree_root() / "libexec/gpulab/tests/variants" / lab_ / "",
                              desk_.path());
        std::string source = "#include <gpulab/kernel.h>\n#include <bit>\n#include <cstdlib>\n"
                             "#include \"problem.h\"\n";
        for (const std::string& header : shared) {
            source += "#include \"" + header + "\"\n";
        }
        std::string choice = others;
        for (const std::string& name : variants) {
            source += "namespace in_" + name + " {\n";
            source += "#include \"" + name + ".cu\"\n}\n";
            choice += "if (chosen == \"" + name + "\") ";
            choice += "in_" + name + "::solve(p);\n";
        }
        desk_.write("all.cu", source + "__global__ void kernel(Problem p) {" + body + R"(}
            void solve(const Problem& p) {
                const std::string chosen = getenv("SOLUTION");
                if (chosen == "one_thread") kernel<<<1, 1>>>(p);
            )" + choice + "}");
    }

    void check_passes(const std::string& exercise, const std::string& solution,
                      const Arguments& options = {}) const {
        const Outcome outcome = judge(exercise, solution, options);
        INFO(exercise, " with ", solution, "\n", outcome.out, outcome.err);
        CHECK(outcome.exit_code == 0);
    }

    void check_own_variant_passes(const std::string& exercise) const {
        check_passes(exercise, exercise);
    }

    std::string check_refused(const std::string& exercise, const std::string& solution,
                              const std::string& advice, const Arguments& options = {}) const {
        const Outcome outcome = judge(exercise, solution, options);
        INFO(exercise, " with ", solution, "\n", outcome.out, outcome.err);
        CHECK(outcome.exit_code == 1);
        CHECK(outcome.out == has(advice));
        return outcome.out;
    }

    // Its own variant passes, and neither the step before it nor one thread does.
    void check_exercise(const std::string& exercise, const std::string& step_before,
                        const std::string& advice) const {
        check_own_variant_passes(exercise);
        CHECK(check_refused(exercise, step_before, advice) ==
              has("\nright answers, but a limit is broken: "));
        check_refused(exercise, "one_thread", "One thread does much of the work");
    }

private:
    Outcome judge(const std::string& exercise, const std::string& solution,
                  Arguments options) const {
        options.insert(options.begin(),
                       {lab_ + "/" + exercise, "all.cu", "--seed", "81", "--timeout", "10m"});
        return desk_.check(options, {"SOLUTION=" + solution});
    }

    std::string lab_;
    Workspace desk_;
};

} // namespace

TEST_CASE("vector_add demands many threads, and then a bounded number") {
    const Solutions solutions(
        "vector_add", {}, {"thread_per_element", "grid_stride"},
        // Each thread takes a run of consecutive elements.
        R"(const size_t run = (p.n - 1) / gpulab::grid_threads() + 1, first = gpulab::global_thread() * run;
           for (size_t i = first; i < first + run && i < p.n; ++i) p.c[i] = p.a[i] + p.b[i];)",
        R"(if (chosen == "one_block") kernel<<<1, 1024>>>(p);
           if (chosen == "lone_threads") kernel<<<p.n, 1>>>(p);
           if (chosen == "runs") kernel<<<32, 256>>>(p);)");
    solutions.check_own_variant_passes("thread_per_element");
    solutions.check_refused("thread_per_element", "one_thread", "One thread does much of the work");
    solutions.check_refused("thread_per_element", "one_block", "Launch more blocks");
    solutions.check_refused("thread_per_element", "lone_threads", "blocks of many threads",
                            {"--set", "n=1025"});
    solutions.check_refused("thread_per_element", "runs", "The accesses are not coalesced");
    // A vector of one element is no sum, and must not get the advice for one.
    solutions.check_refused("thread_per_element", "no_launch",
                            "Check that a kernel stores the results", {"--set", "n=1"});
    solutions.check_exercise("grid_stride", "thread_per_element", "The grid must not grow with n");
}

TEST_CASE("reduction demands a tree without bank conflicts, and then shuffles") {
    const Solutions solutions(
        "reduction", {"passes.cuh"}, {"atomic", "interleaved", "sequential", "shuffle"},
        "float s = 0; for (size_t i = 0; i < p.n; ++i) s += p.x[i]; *p.sum = s;");
    solutions.check_exercise("sequential", "interleaved", "different words of the same bank");
    solutions.check_exercise("shuffle", "sequential", "with __shfl_down_sync");
    solutions.check_refused("sequential", "atomic", "Atomic additions to one sum take turns");
    // The error of a running sum grows faster than the bound does.
    solutions.check_refused("sequential", "one_thread", " within ",
                            {"--set", "n=1e6", "--set", "input=positive"});
}

TEST_CASE("scan demands that the steps stay out of global memory") {
    const Solutions solutions(
        "scan", {}, {"doubling", "tree", "three_phase"},
        "unsigned s = 0; for (size_t i = 0; i < p.n; ++i) p.y[i] = s += p.x[i];");
    solutions.check_exercise("three_phase", "tree", "go through global memory");
    solutions.check_refused("three_phase", "doubling", "go through global memory",
                            {"--set", "n=5000"});
}

TEST_CASE("histogram demands few global atomics") {
    const Solutions solutions("histogram", {}, {"global_atomics", "privatized"},
                              "for (unsigned b = 0; b < bins; ++b) p.counts[b] = 0;"
                              "for (size_t i = 0; i < p.n; ++i) ++p.counts[p.x[i]];");
    solutions.check_exercise("privatized", "global_atomics", "Count in shared memory");
}

TEST_CASE("transpose demands coalescing, and then padding") {
    const Solutions solutions("transpose", {"through_shared.cuh"}, {"naive", "tiled", "padded"},
                              "for (size_t i = 0; i < p.rows * p.columns; ++i)"
                              "    p.out[i % p.columns * p.rows + i / p.columns] = p.in[i];");
    solutions.check_exercise("tiled", "naive", "The stores are not coalesced");
    solutions.check_exercise("padded", "tiled", "Make each row of the tile one float longer");
}

TEST_CASE("convolution demands few global loads") {
    const Solutions solutions("convolution", {}, {"constant_filter", "tiled"}, R"(
        const int width = 2 * p.radius + 1;
        for (long at = 0; at < p.rows * p.columns; ++at) {
            float sum = 0;
            for (int tap = 0; tap < width * width; ++tap) {
                const long r = at / p.columns - p.radius + tap / width;
                const long c = at % p.columns - p.radius + tap % width;
                if (r >= 0 && r < p.rows && c >= 0 && c < p.columns)
                    sum += p.filter[tap] * p.in[r * p.columns + c];
            }
            p.out[at] = sum;
        })");
    solutions.check_exercise("tiled", "constant_filter", "its halo into shared memory");
}

TEST_CASE("matmul demands coalescing, then tiles, and always the precision of floats") {
    // With 2 rows of threads the kernel rounds its inputs to TF32, and with 3 to halves.
    const Solutions solutions("matmul", {"mma.h"}, {"naive", "coalesced", "tiled"}, R"(
        const auto in = [](float x) {
            return blockDim.y == 2 ? nvcuda::wmma::__float_to_tf32(x)
                 : blockDim.y == 3 ? __half2float(__float2half(x)) : x;
        };
        for (size_t i = threadIdx.y; i < p.m; i += blockDim.y)
            for (size_t j = threadIdx.x; j < p.n; j += blockDim.x) {
                float sum = 0;
                for (size_t d = 0; d < p.k; ++d) sum += in(p.a[i * p.k + d]) * in(p.b[d * p.n + j]);
                p.c[i * p.n + j] = sum;
            })",
                              R"(if (chosen == "tf32") kernel<<<1, dim3(32, 2)>>>(p);
           if (chosen == "half") kernel<<<1, dim3(32, 3)>>>(p);
           if (chosen == "float") kernel<<<1, dim3(32, 4)>>>(p);)");
    solutions.check_exercise("coalesced", "naive", "Let threadIdx.x choose the column");
    solutions.check_exercise("tiled", "coalesced", "a tile of B into shared memory");
    // The tolerance grows with k, so a long sum is the hardest to refuse.
    const Arguments long_sum{"--set", "m=4", "--set", "n=4", "--set", "k=4096"};
    solutions.check_passes("coalesced", "float", long_sum);
    for (const char* precision : {"tf32", "half"}) {
        solutions.check_refused("coalesced", precision, " within ", long_sum);
    }
}

TEST_CASE("streams demands copies that overlap, and every wait") {
    // `pipeline` is a right solution in three streams, unless it is told to leave something out.
    const Solutions solutions(
        "streams", {"recorder.cuh", "transform.cuh"}, {"pinned", "overlapped"},
        "for (size_t i = threadIdx.x; i < p.n; i += blockDim.x) p.buffer[i] = 2 * p.buffer[i] + 1;",
        R"(const auto pipeline = [&](unsigned threads) {
               const Stream up = make_stream(), work = make_stream(), down = make_stream();
               const Event event = make_event(0);
               const auto order = [&](const Stream& earlier, const Stream& later) {
                   cudaEventRecord(event.get(), earlier.get());
                   cudaStreamWaitEvent(later.get(), event.get());
               };
               for (size_t chunk = 0; chunk < p.chunks; ++chunk) {
                   const size_t first = p.n * chunk / p.chunks;
                   const Problem part{p.n * (chunk + 1) / p.chunks - first, 1, p.x + first,
                                      p.y + first, p.buffer + first};
                   cudaMemcpyAsync(part.buffer, part.x, 4 * part.n, cudaMemcpyDefault, up.get());
                   if (chosen != "early_kernel") order(up, work);
                   kernel<<<1, threads, 0, work.get()>>>(part);
                   if (chosen != "early_copy") order(work, down);
                   if (chosen == "one_copy_back" || chosen == "no_copy_back") continue;
                   cudaMemcpyAsync(part.y, part.buffer, 4 * part.n, cudaMemcpyDefault, down.get());
                   if (chosen == "waits_each_time") cudaStreamSynchronize(down.get());
               }
               if (chosen == "one_copy_back") cudaMemcpy(p.y, p.buffer, 4 * p.n, cudaMemcpyDefault);
               if (chosen != "early_return") cudaDeviceSynchronize();
               if (chosen == "frees") cudaFreeHost(p.y);
               if (chosen == "changes_x") const_cast<float*>(p.x)[p.n - 1] = -1;
           };
           if (chosen == "recorded") { // as the lab calls it on a GPU, for the timeline
               std::vector<Span> spans;
               in_overlapped::solve({p.n, p.chunks, p.x, p.y, p.buffer, &spans});
               if (spans.size() != 3 * p.chunks || spans.back().end_ms <= spans[0].end_ms) abort();
               return;
           }
           if (chosen != "pinned" && chosen != "overlapped")
               return pipeline(chosen == "one_thread" ? 1 : 256);)");
    solutions.check_exercise("overlapped", "pinned", "The copies take turns");
    const Arguments one_size{"--set", "n=8000"};
    solutions.check_passes("overlapped", "whole", one_size);
    solutions.check_passes("overlapped", "recorded", one_size);
    for (const auto& [solution, advice] :
         {std::pair{"waits_each_time",
                    "free to overlap is 0, and the exercise asks for at least 14"},
          {"one_copy_back", "free to overlap is 7,"},
          {"early_kernel", "their streams do not wait for each other"},
          {"early_copy", "their streams do not wait for each other"},
          {"early_return", "Before solve returns, call cudaStreamSynchronize"},
          {"no_copy_back", "y[0] was never written"},
          {"changes_x", "the input x was changed"},
          {"frees", "cudaFreeHost got one of the lab's buffers"}}) {
        solutions.check_refused("overlapped", solution, advice, one_size);
    }
}
