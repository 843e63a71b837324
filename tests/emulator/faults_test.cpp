// Each mistake in programs/faulty.cu gets its error code, and a message with its thread and line.
#include "programs.h"

#include <algorithm>

using namespace gpulab::test;

namespace {

// Replaces each [name] with the place of that comment in faulty.cu.
std::string with_lines(std::string text) {
    static const std::string source = read_file(beside_tests("emulator_programs/faulty.cu"));
    for (std::size_t open = text.find('['); open != std::string::npos; open = text.find('[')) {
        const std::string name = text.substr(open, text.find(']') + 1 - open);
        const std::size_t comment = source.find("// " + name);
        REQUIRE(comment != std::string::npos);
        const auto line = 1 + std::ranges::count(source.substr(0, comment), '\n');
        text.replace(open, name.size(), "faulty.cu:" + std::to_string(line));
    }
    return text;
}

// `message` starts with its place, and the severity is put after that.
void check_example(const std::string& example, const std::string& error, std::string message,
                   const std::string& severity = "") {
    CAPTURE(example);
    if (!severity.empty()) {
        message.insert(message.find("]: ") + 3, severity + ": ");
    }
    const Outcome outcome = run_example("faulty", {example});
    CHECK(outcome.out == has(example + ": " + error + "\n"));
    CHECK(outcome.err == has(with_lines(message)));
    CHECK(outcome.exit_code == (severity == "warning" && error == "cudaSuccess" ? 0 : 1));
}

void check_stops(const std::string& example, const std::string& message) {
    check_example(example, "cudaErrorLaunchFailure", message, "error");
}

void check_illegal(const std::string& example, const std::string& message) {
    check_example(example, "cudaErrorIllegalAddress", message, "error");
}

void check_warns(const std::string& example, const std::string& message) {
    check_example(example, "cudaSuccess", message, "warning");
}

} // namespace

TEST_CASE("a barrier that not all threads reach") {
    check_stops("barrier_in_a_branch",
                "[inner barrier]: not all threads reach this barrier: thread 0 of block 0 waits at "
                "__syncthreads() here, but thread 32 waits at __syncthreads() at [outer barrier]");
    check_warns(
        "skipped_barrier",
        "[skipped_barrier]: not all threads reach this barrier: thread 16 of block 0 has ended");
}

TEST_CASE("shuffles and votes with a wrong mask or width") {
    check_stops("mask_omits_caller", "[mask_omits_caller]: thread 4 of block 0 is in a shuffle "
                                     "with mask 0x0000000f, which omits its own lane 4");
    check_stops("lane_never_comes",
                "[lonely shuffle]: thread 0 of block 0 waits in a shuffle with mask 0xffffffff, "
                "but lane 16 never comes: it waits in __syncthreads() at [barrier after shuffle]");
    check_stops("masks_differ",
                "[masks_differ]: thread 0 of block 0 waits in a vote with mask 0xffffffff, but "
                "lane 5 never comes: it waits in a vote with mask 0x000000ff");
    check_stops(
        "odd_width",
        "[odd_width]: thread 0 of block 0 shuffles with a width that is not a power of two");
    check_warns("absent_source",
                "[absent_source]: thread 4 of block 0 shuffles from lane 20, which takes no part");
}

TEST_CASE("a grid barrier that cannot open") {
    check_stops(
        "ordinary_grid_sync",
        "[ordinary_grid_sync]: thread 0 of block 0 calls grid.sync() in an ordinary launch");
    check_stops("block_leaves_grid",
                "[block_leaves_grid]: block 2 waits at grid.sync(), but block 1 has ended");
    check_stops(
        "leader_leaves_grid",
        "[leader_leaves_grid]: thread 0 of block 0 has ended without reaching this grid.sync()");
}

TEST_CASE("a launch that a GPU would refuse") {
    check_example(
        "grid_too_large", "cudaErrorCooperativeLaunchTooLarge",
        "cooperative grid of 100000 blocks is too large, as only 32 blocks of 256 threads");
    check_example("block_too_large", "cudaErrorInvalidConfiguration",
                  "[block_too_large]: a kernel did not run: its block of 64 x 32 x 1 threads",
                  "warning");
    check_example("beyond_launch_bounds", "cudaErrorInvalidValue",
                  "it is launched with 65 threads in a block, and its __launch_bounds__ allow 64");
    check_example("too_much_shared", "cudaErrorLaunchOutOfResources",
                  "its __shared__ variables take 64000 bytes");
}

TEST_CASE("an access outside a buffer or a shared array") {
    check_illegal(
        "past_a_buffer",
        "[past_a_buffer]: thread 56 of block 2 writes element 256 of the device buffer 'data_' "
        "(256 elements of 4 bytes), which is out of bounds");
    check_illegal(
        "before_a_buffer",
        "[before_a_buffer]: thread 0 of block 0 writes element -1 of the device buffer 'data_'");
    check_illegal(
        "past_a_shared_array",
        "[past_a_shared_array]: thread (0, 1) of block 0 uses element 1024 of an array of type");
    check_illegal("past_a_shared_pointer", "[past_a_shared_pointer]: thread 0 of block 0 reads "
                                           "element 1024 of the shared variable 'first'");
    check_illegal("past_dynamic_shared", "[past_dynamic_shared]: thread 8 of block 0 writes "
                                         "element 8 of dynamic shared memory (8 elements");
}

TEST_CASE("a pointer to the wrong memory") {
    check_illegal("host_pointer",
                  "[store]: thread 0 of block 0 writes an address that is not device memory");
    check_illegal("reference_parameter",
                  "[reference]: thread 0 of block 0 reads an address that is not device memory");
    check_warns("static_argument",
                "[static_argument]: a kernel is given the host's address of 'on_host'");
    const Outcome managed = run_example("faulty", {"managed_argument"});
    CHECK(managed.out == has("cudaSuccess"));
    CHECK(managed.err.empty());
    check_illegal("null_pointer", "[store]: thread 0 of block 0 writes through a null pointer");
    check_illegal("host_reads_device",
                  "[host_reads_device]: host code reads element 2 of the device buffer 'data_'");
    check_example("misaligned", "cudaErrorMisalignedAddress",
                  "[misaligned]: thread 0 of block 0 writes bytes 4 to 11 of the device buffer "
                  "'data_' (1024 bytes), which is misaligned",
                  "error");
    check_warns("unwritten_shared", "[unwritten_shared]: thread 0 of block 0 reads the shared "
                                    "variable 'total' before any thread");
}

TEST_CASE("a missing __syncthreads() is named by its two lines") {
    check_stops(
        "no_barrier_after_store",
        "[tile load]: thread 0 of block 0 reads element 32 of the shared variable "
        "'tile' (64 elements of 4 bytes), which thread 32 of block 0 writes at [tile store], "
        "and nothing orders the two: a __syncthreads() is missing");
    check_stops("no_barrier_before_reuse",
                "[row load]: thread 32 of block 0 reads element 31 of the shared variable 'row' "
                "(64 elements of 4 bytes), which thread 31 of block 0 writes at [row store]");
    check_stops("syncwarp_is_not_enough",
                "[first load]: thread 32 of block 0 reads the shared variable 'first', which "
                "thread 0 of block 0 writes at [first store]");
    check_stops(
        "no_barrier_after_clearing",
        "[bins add]: thread 32 of block 0 reads element 0 of the shared variable 'bins' (64 "
        "elements of 4 bytes), which thread 0 of block 0 writes at [bins store]");
}

TEST_CASE("a race between blocks is named by its two lines") {
    check_stops(
        "no_grid_sync",
        "[grid store]: thread 0 of block 1 writes element 64 of the device buffer 'data_' (256 "
        "elements of 4 bytes), which thread 63 of block 0 reads at [grid load], and "
        "nothing orders the two: a grid.sync() is missing");
    check_example("no_atomic", "cudaErrorLaunchFailure", "the update must be atomic");
    check_example("one_lane_sets_the_flag", "cudaErrorLaunchFailure",
                  "which thread 1 of block 0 writes at [row of one warp]");
    check_example("flag_without_fence", "cudaErrorLaunchFailure",
                  "which thread 0 of block 0 writes at [message store], and the flag between them "
                  "orders nothing: a __threadfence() is missing");
}

TEST_CASE("a thread that cannot go on") {
    check_example("failed_assertion", "cudaErrorAssert",
                  "[failed_assertion]: thread 3 of block 1 fails assert(blockIdx.x * 8 + t != 11)",
                  "error");
    check_stops("kernel_frees_twice",
                "[kernel_frees_twice]: thread 0 of block 0 frees memory that is already free");
    check_stops("division_by_zero",
                "[division_by_zero]: thread 0 of block 0 divides an integer by zero");
}
