// The session files that come with gpulab.
#include "support/gpulab.h"

#include <set>

using namespace gpulab::test;
namespace fs = std::filesystem;

namespace {

fs::path configs() {
    return tree_root() / "share/gpulab/configs";
}

std::set<std::string> installed_variants() {
    std::set<std::string> variants;
    const Json list = Json::parse(run_gpulab({"list", "--json"}).out);
    for (const Json& lab : list.at("labs")) {
        const std::string name = lab.at("name");
        const Json description = Json::parse(run_gpulab({"describe", name, "--json"}).out);
        for (const Json& variant : description.at("variants")) {
            variants.insert(name + "/" + variant.at("name").get<std::string>());
        }
    }
    return variants;
}

// Each variant passes at least once, or on the emulator is skipped for want of a GPU.
void check_covers_every_variant(const std::string& session, const std::string& device) {
    const Run run = run_cases({configs() / session, "--device", device, "--no-timing"});
    INFO(run.out, run.err);
    CHECK(run.exit_code == 0);
    std::set<std::string> covered;
    for (const Json& result : run.cases) {
        const bool excused =
            device == "emulator" && result.at("reason").get<std::string>() == has("a CUDA GPU (");
        if (result.at("status") == "passed" || excused) {
            covered.insert(result.at("lab").get<std::string>() + "/" +
                           result.at("variant").get<std::string>());
        }
    }
    CHECK(!covered.empty());
    CHECK(Json(covered) == Json(installed_variants()));
}

} // namespace

TEST_CASE("the quickstart covers every variant") {
    check_covers_every_variant("quickstart.yaml", "emulator");
}

TEST_CASE("the regression session covers every variant") {
    check_covers_every_variant("regression.yaml", "emulator");
}

TEST_CASE("the counts session covers every lab, and its counts repeat exactly") {
    const Arguments command{configs() / "counts.yaml", "--profile", "--jobs", "2"};
    const Run first = run_cases(command);
    const Run second = run_cases(command);
    REQUIRE(first.exit_code == 0);
    std::set<std::string> labs;
    for (const Json& result : first.cases) {
        if (result.at("status") == "passed" && result.at("role") == "ours") {
            // A histogram writes its output with atomics alone.
            const Json& counts = result.at("counts");
            CHECK(counts.at("global_store_requests").get<int>() +
                      counts.value("global_atomic_requests", 0) >
                  0);
            CHECK(result.at("lines") == second[result.at("id").get<std::string>()].at("lines"));
            labs.insert(result.at("lab"));
        }
    }
    CHECK(labs.size() == Json::parse(run_gpulab({"list", "--json"}).out).at("labs").size());
    CHECK(run_gpulab({"compare", first.folder, second.folder, "--threshold", "0"}).exit_code == 0);
}

TEST_CASE("every session that ships is valid") {
    for (const fs::path& file : fs::recursive_directory_iterator(configs())) {
        if (file.extension() == ".yaml") {
            const Outcome outcome = run_gpulab({"run", file, "--dry-run", "--device", "emulator"});
            INFO(file.string(), "\n", outcome.err);
            CHECK(outcome.exit_code == 0);
        }
    }
}

TEST_CASE("every experiment has a recorded run from a GPU, which still opens") {
    for (const fs::path& file : fs::directory_iterator(configs() / "experiments")) {
        if (file.extension() != ".yaml") {
            continue;
        }
        INFO(file.string());
        const std::string recorded =
            read_file(file.parent_path() / "recorded" / file.stem() / "results.json");
        const Json device = Json::parse(recorded).at("devices").at(0);
        CHECK(device.at("kind") == "cuda");
        CHECK(device.at("host") == "recorded");

        const TempDir copy;
        copy.write("results.json", recorded);
        CHECK(run_gpulab({"report", copy.path()}).exit_code == 0);
        CHECK(fs::exists(copy / "report.html"));
    }
}

GPU_TEST_CASE("the quickstart and the regression session pass every variant on the GPU") {
    SKIP_WITHOUT_GPU();
    check_covers_every_variant("quickstart.yaml", "cuda");
    check_covers_every_variant("regression.yaml", "cuda");
}
