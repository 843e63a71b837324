// The programs in programs/legal_*.cu check their own answers, on the emulator and on a GPU.
#include "programs.h"

using namespace gpulab::test;

namespace {

void check_all_pass(const std::string& program, const std::string& checks = "all") {
    const Outcome outcome = run_example(program, {}, checks);
    INFO(outcome.err);
    CHECK(outcome.exit_code == 0);
    CHECK(outcome.out == has("launch_syntax: cudaSuccess"));
    CHECK(outcome.out == has("fence_reduction: cudaSuccess"));
    CHECK(outcome.out == has("last of 2520 threads, in a grid 3 high\n"));
    CHECK(outcome.out == has(read_file(beside_tests("emulator_programs/legal_values.txt"))));
}

} // namespace

TEST_CASE("legal CUDA runs on the emulator, and its intrinsics give a GPU's values") {
    check_all_pass("legal");
}

TEST_CASE("the same legal CUDA runs unwatched, on all cores") {
    check_all_pass("legal", "none");
}

GPU_TEST_CASE("the same legal CUDA runs on a GPU") {
    SKIP_WITHOUT_GPU();
    check_all_pass("legal_on_gpu");
}

TEST_CASE("plainly right programs draw no warning") {
    for (const char* example : {"launch_syntax",
                                "shared_and_constant_memory",
                                "dynamic_shared_memory",
                                "addresses_of_device_memory",
                                "three_dimensions",
                                "spin_lock",
                                "spin_on_volatile",
                                "spin_on_an_atomic",
                                "fence_reduction",
                                "syncwarp_with_small_masks",
                                "accesses_of_mixed_sizes",
                                "capture_of_two_streams",
                                "graph_built_by_hand",
                                "memory_that_a_graph_allocates",
                                "a_box_within_a_volume",
                                "surfaces",
                                "mipmaps",
                                "shifts_past_the_width",
                                "floats_that_do_not_fit",
                                "parameters_of_every_form",
                                "the_heap_of_kernels",
                                "launches_from_kernels",
                                "misuse_gets_the_codes_of_a_gpu",
                                "streams_events_and_pinned_memory",
                                "partial_and_divergent_warps"}) {
        CAPTURE(example);
        const Outcome outcome = run_example("legal", {example});
        CHECK(outcome.exit_code == 0);
        CHECK(outcome.err.empty());
    }
}

TEST_CASE("races that are often meant are warnings") {
    const Checked intrinsics = run_example("legal", {"intrinsics"});
    REQUIRE(intrinsics.findings.size() == 1);
    CHECK(intrinsics.findings[0]["kind"] == "not_finite");
    CHECK(run_example("legal", {"plain_look_before_an_atomic"}).err ==
          has("only if an out-of-date value will do"));
    CHECK(run_example("legal", {"stores_of_one_value_or_any"}).err ==
          has("only if either value will do"));
}
