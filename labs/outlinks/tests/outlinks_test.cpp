#include "support/gpulab.h"

#include <gpulab/data_file.h>
#include <gpulab/scalar.h>

using namespace gpulab::test;
using gpulab::text;

namespace {

const std::string row_variants = "strided_rows, row_per_thread, dynamic_rows";
const std::string gpu_variants = "bitset, tensor_core, in_degree, cublas";

// One entry of a session's `runs`.
std::string entry(const std::string& variants, const std::string& params,
                  const std::string& expect = "") {
    return text("  - {lab: outlinks, variants: [", variants, "], cases: [{params: {", params, "}",
                expect.empty() ? "" : ", expect: {" + expect + "}", "}]}\n");
}

Run run_entries(const std::string& entries, const std::string& device = "emulator",
                const Arguments& more = {}) {
    return run_session("runs:\n" + entries, device, more);
}

std::string file_param(const std::filesystem::path& path) {
    return "file: " + Json(path.string()).dump();
}

std::string star(int leaves) {
    std::string edges;
    for (int leaf = 1; leaf <= leaves; ++leaf) {
        edges += text(leaf, " 0\n");
    }
    return edges;
}

// Runs the graphs of expected.tsv, those of more than 1,600 vertices with fewer variants.
void check_real_graphs(const std::string& device, const std::string& small,
                       const std::string& large, std::size_t cases) {
    gpulab::DataFile table(test_data() / "graphs/expected.tsv");
    std::map<std::string, std::vector<std::string>> expected;
    std::string entries;
    for (table.next_row(); table.next_row();) {
        const std::filesystem::path path = test_data() / "graphs" / table.fields()[0];
        expected[table.fields()[0]] = table.fields();
        entries += entry(table.whole(1) <= 1600 ? small : large, file_param(path));
    }
    const Run run = run_entries(entries, device);
    check_passed(run, cases);
    for (const Json& result : run.cases) {
        INFO(result["id"].get<std::string>());
        const std::filesystem::path path = result["params"]["file"].get<std::string>();
        const std::vector<std::string>& row = expected.at(path.filename());
        const Json& values = result["values"];
        CHECK(values["vertices"].dump() == row[1]);
        CHECK(values["edges"].dump() == row[2]);
        CHECK(values["total"].dump() == row[3]);
        CHECK(values["mean"].get<double>() == *gpulab::to_real(row[4]));
        CHECK(values.value("max_pair", Json()).dump() ==
              (result["variant"] == "in_degree" ? "null" : row[5]));
    }
}

} // namespace

TEST_CASE("every variant passes around its tile and block sizes") {
    check_passed(run_entries(entry(row_variants + ", bitset, in_degree",
                                   "n: [1, 2, 17, 64, 65, 129, 193], density: [0, 0.5, 1]") +
                             entry("bitset, in_degree", "n: [513, 1025]")),
                 5 * 7 * 3 + 4);
}

TEST_CASE("the row variants pass with any grid and any use of atomics") {
    check_passed(run_entries(entry(row_variants, "n: 70, block: [1, 21, 48], blocks: [1, 3], "
                                                 "atomics: [per_thread, per_warp, per_pair]")),
                 3 * 3 * 2 * 3);
}

TEST_CASE("a complete graph has n - 2 mutual outlinks in every pair") {
    check_passed(run_entries(entry(row_variants + ", bitset", "n: 100, density: 1",
                                   "edges: 9900, total: 485100, mean: 98, max_pair: 98") +
                             entry("in_degree", "n: 2050, density: 1", "total: 4301260800") +
                             entry("bitset", "n: 1", "total: 0, mean: 0, max_pair: 0")),
                 6);
}

TEST_CASE("evenly_divides follows each variant's own thread count") {
    check_passed(run_entries(entry("row_per_thread", "n: 64, block: 32", "evenly_divides: true") +
                             entry("row_per_thread", "n: 65, block: 32", "evenly_divides: false") +
                             entry("strided_rows", "n: 64, block: 32", "evenly_divides: false") +
                             entry("dynamic_rows", "n: 64, block: 8", "evenly_divides: true")),
                 4);
}

TEST_CASE("a star overflows 32 bits, and skips where its matrix does not fit") {
    const TempDir folder;
    const Run run =
        run_entries(entry("in_degree, bitset", file_param(folder.write("star.txt", star(92'683)))),
                    "emulator", {"--assume", "memory=1GiB"});
    check_passed(run, 1);
    for (const Json& result : run.cases) {
        if (result["variant"] == "in_degree") {
            CHECK(result["values"]["total"] == 4'295'022'903);
        } else {
            CHECK(result["reason"].get<std::string>() == has("9 GiB"));
            CHECK(result["reason"].get<std::string>() == has("1 GiB"));
        }
    }
}

TEST_CASE("a result says that a header was taken, and an error where a file is wrong") {
    const TempDir folder;
    const Run run =
        run_entries(entry("bitset", file_param(folder.write("a.csv", "from,to\na,b\n"))) +
                    entry("bitset", file_param(folder.write("b.csv", "a,b\nc\n"))));
    REQUIRE(run.cases.size() == 2);
    CHECK(run.exit_code == 1);
    CHECK(run.cases[0].dump() == has("line 1 ('from', 'to') was taken as a header"));
    CHECK(run.cases[1]["status"] == "error");
    CHECK(run.cases[1]["reason"].get<std::string>() == has("b.csv:2: an edge needs two ends"));
}

TEST_CASE("a file and a seeded graph exclude each other") {
    const TempDir folder;
    const Run run = run_entries(entry("bitset", "n: 5, " + file_param(folder.write("g", "1 2\n"))) +
                                entry("bitset", "header: yes"));
    CHECK(run.exit_code == 2);
    CHECK(run.err == has("n is for a seeded graph"));
    CHECK(run.err == has("header describes a file"));
}

TEST_CASE("real graphs give the published values") {
    SKIP_WITHOUT_DATA();
    check_real_graphs("emulator", "in_degree, bitset", "in_degree", 6 * 2 + 2);
}

GPU_TEST_CASE("real graphs give the published values from every variant") {
    SKIP_WITHOUT_GPU();
    SKIP_WITHOUT_DATA();
    check_real_graphs("cuda", row_variants + ", " + gpu_variants, gpu_variants, 6 * 7 + 2 * 4);
}

GPU_TEST_CASE("the tiled variants pass around their tiles, stages and groups") {
    SKIP_WITHOUT_GPU();
    check_passed(
        run_entries(entry(gpu_variants, "n: [1, 2, 15, 17, 127, 128, 129, 1023, 1025, 2049, "
                                        "3073], density: [0.01, 0.5, 1]"),
                    "cuda"),
        4 * 11 * 3);
}

GPU_TEST_CASE("tensor_core says that its instruction is imitated from compute capability 10.0") {
    SKIP_WITHOUT_GPU();
    const Run run = run_entries(entry("tensor_core", "n: 9") +
                                    "  - {lab: outlinks, variants: [bitset], params: {n: 9}, "
                                    "requires: {compute_capability: 10.0}}\n",
                                "cuda");
    const bool imitated = run["outlinks/bitset[n=9]"]["status"] == "passed";
    CHECK((run["outlinks/tensor_core[n=9]"].dump() == has("imitates it")) == imitated);
}

GPU_TEST_CASE("the row variants pass with partial warps") {
    SKIP_WITHOUT_GPU();
    check_passed(run_entries(entry(row_variants, "n: 193, block: [21, 48, 1024], "
                                                 "atomics: [per_thread, per_warp, per_pair]"),
                             "cuda"),
                 3 * 3 * 3);
}

GPU_TEST_CASE("a star overflows 32 bits") {
    SKIP_WITHOUT_GPU();
    const TempDir folder;
    check_passed(run_entries(entry("in_degree", file_param(folder.write("star.txt", star(92'683))),
                                   "total: 4295022903"),
                             "cuda"),
                 1);
}
