// The emulator as the worker drives it, with kernels compiled as a lab's are.
#include "backend_kernels.h"
#include "support/gpulab.h"

#include <backend.h>
#include <dlfcn.h>

#include <set>

using namespace gpulab::test;

namespace {

const gpulab_backend& backend = gpulab_backend_entry;
const gpulab_device& device() {
    return *backend.device;
}

Json ask(void (*function)(const gpulab_reply*)) {
    Json answer;
    const gpulab_reply reply = {sizeof reply, &answer, [](void* context, const char* text) {
                                    *static_cast<Json*>(context) = Json::parse(text);
                                }};
    function(&reply);
    return answer;
}

// Runs a case that has `count` ints, all zero, and returns what end_case says.
template <class Work>
Json run_case(std::size_t count, Work work, int order = 0, Json request = Json::object()) {
    request.update({{"id", "test"}, {"seed", 1}, {"order", order}});
    backend.begin_case(request.dump().c_str());
    void* memory = nullptr;
    REQUIRE(device().allocate(count * sizeof(int), &memory) == GPULAB_OK);
    device().fill(memory, 0, count * sizeof(int));
    work(static_cast<int*>(memory));
    device().release(memory);
    return ask(backend.end_case);
}

std::string reason_of(const Json& ending) {
    return ending.at("fault").at("reason");
}

std::vector<int> tickets(int order) {
    std::vector<int> taken;
    run_case(
        1 + 5 * 70,
        [&](int* data) {
            run_kernel({5, 70}, take_tickets, data);
            taken.assign(data + 1, data + 1 + 350);
        },
        order);
    return taken;
}

} // namespace

TEST_CASE("the devices are as many as asked for, and all alike") {
    setenv("GPULAB_EMULATOR_DEVICES", "3", 1);
    const Json devices = ask(backend.list_devices).at("devices");
    CHECK(backend.open(2) == GPULAB_OK);
    unsetenv("GPULAB_EMULATOR_DEVICES");
    REQUIRE(devices.size() == 3);
    CHECK(devices[2].at("kind") == "emulator");
    CHECK(devices[2].at("compute_capability") == 9.0);
    CHECK(devices[2].at("uuid") != devices[1].at("uuid"));
    CHECK(backend.open(2) == GPULAB_ERROR);
}

TEST_CASE("memory is aligned, filled, hashed and limited") {
    void* memory = nullptr;
    CHECK(device().allocate(std::uint64_t{9} << 30, &memory) == GPULAB_OUT_OF_MEMORY);
    CHECK(device().allocate(~std::uint64_t{0}, &memory) == GPULAB_OUT_OF_MEMORY);
    REQUIRE(device().allocate(7, &memory) == GPULAB_OK);
    CHECK(reinterpret_cast<std::uintptr_t>(memory) % 256 == 0);
    std::uint64_t before = 0;
    std::uint64_t after = 0;
    device().digest(memory, 7, &before);
    device().fill(memory, 0x64636261, 7);
    device().digest(memory, 7, &after);
    CHECK(std::string(static_cast<char*>(memory), 7) == "abcdabc");
    CHECK(before != after);
    device().release(memory);
}

TEST_CASE("barriers and shuffles hold on all cores and in every order, and are counted") {
    for (const auto& [order, is_counted] :
         {std::pair(0, false), {0, true}, {1, true}, {2, false}}) {
        const Json ending = run_case(
            6,
            [](int* totals) {
                CHECK(run_kernel({300, 96}, sum_ranks, totals, 1) == cudaSuccess);
                CHECK(totals[0] == 300 * 95 * 48);
                CHECK(run_kernel({40, 64, 0, true}, sum_ranks, totals + 1, 5) == cudaSuccess);
                for (int round = 2; round <= 5; ++round) {
                    CHECK(totals[round] == 40 * (63 * 32 + 64 * (totals[round - 1] % 7)));
                }
            },
            order, {{"profile", is_counted}});
        CHECK_FALSE(ending.contains("fault"));
        REQUIRE(ending.contains("profile") == is_counted);
        if (is_counted) {
            const Json& counts = ending.at("profile").at("counts");
            CHECK(counts.at("launches") == 2);
            CHECK(counts.at("cooperative_launches") == 1);
            CHECK(counts.at("shuffles") == 5 * (300 * 3 + 40 * 2 * 5));
        }
    }
}

TEST_CASE("a seeded order repeats, and differs from the others") {
    const std::vector<int> first = tickets(1);
    CHECK(std::set(first.begin(), first.end()).size() == 350);
    CHECK(first == tickets(1));
    CHECK(first != tickets(2));
    CHECK_FALSE(std::ranges::is_sorted(first));
}

TEST_CASE("a fault frees the blocks that wait, sticks to its case, and no longer") {
    const Json ending = run_case(1, [](int* data) {
        CHECK(run_kernel({16, 64, 0, true}, split_in_one_block, 9) == cudaErrorLaunchFailure);
        CHECK(cudaGetLastError() == cudaErrorLaunchFailure);
        CHECK(run_kernel({1, 1}, store, data, 0) == cudaErrorLaunchFailure);
        CHECK(*data == 0);
        CHECK(device().synchronize() == GPULAB_ERROR);
    });
    CHECK(ending.at("fault").at("status") == "failed");
    CHECK(reason_of(ending) ==
          has("thread 3 of block 9 waits at __syncthreads() here, but thread 0"));
    CHECK_FALSE(run_case(1, [](int*) {
                    run_kernel({16, 64, 0, true}, split_in_one_block, -1);
                }).contains("fault"));
}

TEST_CASE("a refused launch is a fault unless a later one starts") {
    const auto too_large = [](int*) { run_kernel({33, 256, 0, true}, split_in_one_block, -1); };
    CHECK(reason_of(run_case(1, too_large)) == has("cooperative grid of 33 blocks is too large"));
    const Json recovered = run_case(1, [&](int* data) {
        too_large(data);
        run_kernel({1, 1}, store, data, 0);
    });
    CHECK_FALSE(recovered.contains("fault"));
    CHECK(recovered.at("warnings").size() == 1);
}

TEST_CASE("stray accesses are caught with no checks on") {
    const auto store_at = [](long index) {
        return run_case(10, [=](int* data) { run_kernel({1, 1}, store, data, index); });
    };
    CHECK(reason_of(store_at(10)) == has("writes element 10 of a device buffer (10 elements"));
    CHECK(reason_of(store_at(-1)) == has("element -1 of"));
    const Json far = store_at(1000);
    CHECK(far.at("fault").at("status") == "crashed");
    CHECK(reason_of(far) == has("thread 0 of block 0 writes element 1000 of a device buffer"));
    CHECK(reason_of(run_case(1, [](int* data) { run_kernel({1, 1}, overflow, data); })) ==
          has("overflows its stack"));
    CHECK(reason_of(run_case(1, [](int*) { run_kernel({1, 1, 16}, store_shared, 4); })) ==
          has("element 4 of dynamic shared memory (4 elements"));
    CHECK_FALSE(store_at(9).contains("fault"));
}

TEST_CASE("the same kernel is watched when its case asks for that") {
    const Json ending =
        run_case(10, [](int* data) { run_kernel({1, 1}, store, data, 10); }, 0, {{"watch", true}});
    REQUIRE(ending.at("findings").size() == 1);
    const Json& finding = ending.at("findings").at(0);
    CHECK(finding.at("kind") == "out_of_bounds");
    CHECK(finding.at("severity") == "error");
    CHECK(finding.at("places").at(0).at("file") == "backend_kernels.cu");
    CHECK(finding.at("places").at(0).at("text") == "    data[index] = 1;");
}

TEST_CASE("a case ends after the same number of steps in every run") {
    const auto run = [] {
        Json ending = run_case(1, [](int* data) { run_kernel({1, 1}, count_forever, data); }, 0,
                               {{"watch", true}, {"step_limit", 5000}});
        ending.at("counts").erase("kernel_ns");
        return ending;
    };
    const Json ending = run();
    CHECK(ending.at("fault").at("status") == "timeout");
    CHECK(ending.at("findings").at(0).at("kind") == "step_limit");
    CHECK(ending.at("counts").at("steps") > 5000);
    CHECK(ending == run());
}

TEST_CASE(
    "bytes that come from the host are counted, however they travel, until a kernel writes them") {
    const Json ending =
        run_case(10,
                 [](int* data) {
                     const int values[4] = {1, 2, 3, 4};
                     int* staging = nullptr;
                     const gpulab_array output{"data", data, 10 * sizeof(int), sizeof(int), 1};
                     const gpulab_problem problem{nullptr, 0, &output, 1};
                     backend.begin_solve(&problem);
                     cudaMalloc(&staging, sizeof values);
                     cudaMemcpy(data, values, sizeof values, cudaMemcpyHostToDevice);
                     cudaMemcpy(staging, values, sizeof values, cudaMemcpyHostToDevice);
                     cudaMemcpy(data + 4, staging, sizeof values, cudaMemcpyDeviceToDevice);
                     run_kernel({1, 1}, store, data, 0);
                     cudaMemset(data + 1, 0, sizeof(int));
                     cudaFree(staging);
                     backend.end_solve();
                 },
                 0, {{"watch", true}});
    CHECK(ending.at("provenance").at("outputs").at(0).at("copied_bytes") == 6 * sizeof(int));
}

TEST_CASE("a loaded solution's race is the fault of its case, in every order") {
    const TempDir folder;
    folder.write("mine.cu", R"(#line 10 "theirs.cu"
__global__ void reverse(int* data, bool wait) {
    __shared__ int tile[64];
    tile[threadIdx.x] = threadIdx.x;
    if (wait) { __syncthreads(); }
    data[blockIdx.x * 64 + threadIdx.x] = tile[63 - threadIdx.x];
}
extern "C" [[gnu::visibility("default")]] void solve(int* data, bool wait) {
    reverse<<<3, 64>>>(data, wait);
})");
    const Outcome built = run_program({tree_root() / "lib/gpulab/gpulab-emulator-cc",
                                       folder / "mine.cu", "-o", folder / "mine.so"});
    REQUIRE_MESSAGE(built.exit_code == 0, built.err);
    void* module = dlopen((folder / "mine.so").c_str(), RTLD_NOW);
    REQUIRE(module != nullptr);
    const auto solve = reinterpret_cast<void (*)(int*, bool)>(dlsym(module, "solve"));
    for (const int order : {0, 1, 2}) {
        const auto ending = [&](bool wait) {
            return run_case(192, [&](int* data) { solve(data, wait); }, order);
        };
        CHECK_FALSE(ending(true).contains("fault"));
        const std::string reason = reason_of(ending(false));
        CHECK(reason == has("theirs.cu:12"));
        CHECK(reason == has("theirs.cu:14"));
        CHECK(reason == has("'tile'"));
        CHECK(reason == reason_of(ending(false)));
    }
}
