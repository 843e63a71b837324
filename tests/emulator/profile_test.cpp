// `gpulab profile` on whole programs.
#include "programs.h"
#include "support/wording.h"

#include <sstream>

using namespace gpulab::test;

namespace {

struct Profiled : Outcome {
    Json json{};

    const Json& launch(const std::string& kernel) const {
        const Json& launches = json.at("launches");
        const auto found = std::find_if(launches.begin(), launches.end(),
                                        [&](const Json& one) { return one["kernel"] == kernel; });
        REQUIRE_MESSAGE(found != launches.end(), kernel);
        return *found;
    }
};

Profiled profile(const TempDir& folder, Arguments arguments) {
    arguments.insert(arguments.begin(), {"profile", "--json", "out.json"});
    Profiled run{
        run_gpulab(arguments, {folder.path(),
                               {"XDG_CACHE_HOME=" + folder.path().string(), "CUDACXX=/no/nvcc"}})};
    REQUIRE_MESSAGE(exists(folder / "out.json"), run.err);
    run.json = Json::parse(read_file(folder / "out.json"));
    return run;
}

std::string counted_program() {
    return beside_tests("emulator_programs/counted.cu");
}

int line_of(const std::string& mark) {
    const std::string source = read_file(counted_program());
    const std::string before = source.substr(0, source.find("// [" + mark + "]"));
    return static_cast<int>(std::ranges::count(before, '\n')) + 1;
}

std::string place_of(const std::string& mark) {
    return "counted.cu:" + std::to_string(line_of(mark));
}

void check_lines_add_up(const Json& launch) {
    for (const auto& [name, total] : launch.at("counts").items()) {
        std::uint64_t sum = 0;
        for (const Json& line : launch.at("lines")) {
            sum += line.at("counts").value(name, std::uint64_t{0});
        }
        CHECK_MESSAGE(total == sum, launch.at("kernel"), " ", name);
    }
}

void check_counts(const Profiled& run) {
    const Json expected = Json::parse(R"({
      "strided": {"global_load_requests": 1, "global_load_sectors": 8, "ideal_global_load_sectors": 4,
                  "global_store_sectors": 32, "global_loads": 32, "global_store_bytes": 128},
      "shifted": {"global_load_sectors": 5, "global_store_sectors": 4},
      "structs": {"global_load_requests": 3, "global_load_sectors": 36, "global_store_requests": 3},
      "vectors": {"global_load_requests": 1, "global_load_sectors": 16, "global_store_requests": 1,
                  "global_store_sectors": 16},
      "spaces": {"global_load_requests": 1, "constant_loads": 32, "global_store_requests": 1},
      "column": {"shared_store_wavefronts": 32, "ideal_shared_store_wavefronts": 1,
                 "shared_load_wavefronts": 1, "bank_conflicts": 31, "barriers": 1},
      "atomics": {"shared_atomics": 32, "shared_atomic_wavefronts": 2, "shared_atomic_collisions": 0,
                  "global_atomics": 32, "global_atomic_requests": 1, "global_atomic_sectors": 8,
                  "global_atomic_collisions": 28, "global_load_requests": 0, "shuffles": 1},
      "in_turns": {"global_store_requests": 8, "global_store_sectors": 32, "global_stores": 64},
      "ragged": {"global_load_requests": 93, "global_load_sectors": 228, "global_store_requests": 3},
      "calls": {"global_load_requests": 6, "global_load_sectors": 21, "global_store_requests": 1},
      "long_loop": {"global_load_requests": 5001, "global_load_sectors": 20002,
                    "global_store_requests": 1},
      "crowded": {"shared_store_requests": 4, "global_store_requests": 2, "global_store_sectors": 5}
    })");
    CHECK(run.json.at("launches").size() == expected.size());
    for (const auto& [kernel, counts] : expected.items()) {
        for (const auto& [name, count] : counts.items()) {
            CHECK_MESSAGE(count == run.launch(kernel).at("counts").value(name, 0), kernel, " ",
                          name);
        }
        check_lines_add_up(run.launch(kernel));
    }
}

} // namespace

TEST_CASE("profile counts each launch and line, and says in words what is wasted") {
    const TempDir folder;
    const Profiled run =
        profile(folder, {"--lines", counted_program(), "-arch=sm_75", "--html", "p.html"});
    INFO(run.out, run.err);
    REQUIRE(run.exit_code == 0);
    check_counts(run);

    CHECK(run.launch("crowded")["occupancy"] == 0.25);
    CHECK(run.launch("crowded")["occupancy_limit"] == "shared memory");
    CHECK(run.launch("strided")["occupancy"] == 0.5);
    CHECK(run.launch("strided")["occupancy_limit"] == "block size");
    CHECK(run.launch("strided")["bytes_moved"] == 40 * 32);
    CHECK(run.launch("long_loop")["busiest_thread_accesses"] == 5002);
    CHECK(run.json["counts"]["bytes_to_device"] == 16384);
    CHECK(run.json["counts"]["bytes_to_host"] == 12288);
    REQUIRE(run.json["overlaps"].size() == 1);
    CHECK(run.out == has("the copy to the host at " + place_of("copy") +
                         " and the kernel 'crowded' at " + place_of("beside")));

    CHECK(run.out == has(place_of("wide") + " stores 32 sectors a request where 4 would do: "
                                            "neighbouring threads are 512 bytes apart"));
    CHECK(run.out == has(place_of("column") +
                         " stores shared memory in 32 wavefronts a request where 1 would do"));
    CHECK(run.out == has(wording::only_estimated));
    const std::string page = read_file(folder / "p.html");
    CHECK(page == has("the warp's addresses start 4 bytes into a sector"));
    CHECK(page == has("makes 32 atomics, and 88% of them wait"));
    CHECK(page == has("of a warp's lanes active"));

    SUBCASE("and the counts do not depend on how much is checked") {
        const Profiled unchecked =
            profile(folder, {counted_program(), "-arch=sm_75", "--checks", "none"});
        CHECK(unchecked.json["checked_blocks"] == 0);
        CHECK(unchecked.json["launches"] == run.json["launches"]);
        CHECK(unchecked.json["overlaps"] == run.json["overlaps"]);
    }
}

TEST_CASE("profile still reports a mistake, and refuses a bad command line") {
    const TempDir folder;
    folder.write("over.cu", "__global__ void k(int* p) { p[threadIdx.x] = 1; }\n"
                            "int main() { int* p; cudaMalloc(&p, 40 * 4); k<<<1, 64>>>(p); }\n");
    const Profiled run = profile(folder, {"over.cu"});
    CHECK(run.exit_code == 1);
    CHECK(run.json["findings"][0]["kind"] == "out_of_bounds");
    CHECK(run.launch("k")["counts"]["global_store_requests"] == 1);

    for (const Arguments& words : {Arguments{"profile"},
                                   {"profile", "over.cu", "--html", "over.cu"},
                                   {"profile", "over.cu", "--seed", "3"},
                                   {"profile", "pipeline/three_kernels"},
                                   {"profile", "pipeline/none", "over.cu"}}) {
        CHECK_MESSAGE(run_gpulab(words, {folder.path()}).exit_code == 2, words.back());
    }
}

TEST_CASE("the counts of the test data's patterns are Nsight Compute's") {
    SKIP_WITHOUT_DATA();
    const TempDir folder;
    const Profiled run = profile(folder, {test_data() / "counts/patterns.cu"});
    std::istringstream table(read_file(test_data() / "counts/nsight.tsv"));
    std::array<std::string, 7> names;
    for (std::string& name : names) {
        table >> name;
    }
    std::size_t kernels = 0;
    for (std::string kernel; table >> kernel; ++kernels) {
        check_lines_add_up(run.launch(kernel));
        for (const std::string& name : std::span(names).subspan(1)) {
            int count = 0;
            table >> count;
            // nvcc joins four of its shared loads into one: 32 wavefronts of a tile become 24.
            const bool is_joined = kernel == "matmul_tiled" && name == "shared_load_wavefronts";
            CHECK_MESSAGE(run.launch(kernel)["counts"][name] ==
                              (is_joined ? count / 24 * 32 : count),
                          kernel, " ", name);
        }
    }
    CHECK(kernels == run.json["launches"].size());
}
