// Every form of every instruction gives the bits that an H200 gave.
#include "support/gpulab.h"

#include <sstream>

using namespace gpulab::test;

namespace {

void check_against_record(const std::string& runner, const Arguments& environment = {}) {
    const std::filesystem::path tests = tree_root() / "libexec/gpulab/tests";
    const Outcome outcome = run_program({tests / runner, tests / "instruction_forms/forms.txt"},
                                        {.environment = environment});
    REQUIRE_MESSAGE(outcome.exit_code == 0, outcome.err);
    std::istringstream found(outcome.out);
    std::istringstream recorded(read_file(tests / "instruction_forms/h200.txt"));
    int forms = 0;
    std::string line;
    for (std::string expected; std::getline(recorded, expected); ++forms) {
        std::getline(found, line);
        CHECK(line == expected);
    }
    CHECK(forms > 1000);
    CHECK_MESSAGE(!std::getline(found, line), "the record lacks ", line);
}

} // namespace

TEST_CASE("the engine gives a GPU's bits, with each width of the processor's vectors") {
    for (const std::string bits : {"128", "256", "512"}) {
        CAPTURE(bits);
        check_against_record("run_forms", {"GPULAB_VECTOR_BITS=" + bits});
    }
}

GPU_TEST_CASE("a GPU gives the recorded bits") {
    SKIP_WITHOUT_GPU();
    check_against_record("run_forms_on_gpu");
}
