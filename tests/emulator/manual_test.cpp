// Builds every example of docs/findings.md, wrong and right, into one program.
#include "programs.h"

#include <sstream>

using namespace gpulab::test;

namespace {

struct Example {
    std::string kind;
    std::string wrong;
    std::string right;
};

std::vector<Example> examples_of(const std::string& page) {
    std::vector<Example> examples;
    std::istringstream lines(page);
    std::string kind;
    bool is_inside = false;
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with("### ")) {
            kind = line.substr(4);
        } else if (line.starts_with("```")) {
            is_inside = line == "```diff";
            examples.resize(examples.size() + (is_inside ? 1 : 0), {kind});
        } else if (is_inside) {
            examples.back().wrong += line[0] == '+' ? "" : line.substr(1) + '\n';
            examples.back().right += line[0] == '-' ? "" : line.substr(1) + '\n';
        }
    }
    return examples;
}

// It runs the example whose number is its argument. The even numbers are the wrong ones.
std::string program_of(const std::vector<Example>& examples) {
    std::string source = "#include <cuda_pipeline.h>\n#define t static_cast<int>(threadIdx.x)\n";
    std::string table;
    for (std::size_t i = 0; i < 2 * examples.size(); ++i) {
        const std::string name = "example_" + std::to_string(i);
        source += "namespace " + name + " {\n" +
                  (i % 2 == 0 ? examples[i / 2].wrong : examples[i / 2].right) + "}\n";
        table += name + "::run, ";
    }
    return source + "void (*const examples[])(int*) = {" + table + R"(};
int main(int, char** words) {
    int* data;
    cudaMalloc(&data, 64 * sizeof(int));
    cudaMemset(data, 0, 64 * sizeof(int));
    examples[atoi(words[1])](data);
    cudaFree(data);
})";
}

std::string manual() {
    return read_file(tree_root() / "share/gpulab/docs/findings.md");
}

} // namespace

TEST_CASE("each wrong example of the manual draws its finding, and each right one none") {
    const std::vector<Example> examples = examples_of(manual());
    REQUIRE(examples.size() > 5);
    const TempDir folder;
    folder.write("examples.cu", program_of(examples));
    const Outcome built =
        compile(folder, {"examples.cu", "-arch=sm_90a", "--checks=all", "-o", "examples"});
    REQUIRE_MESSAGE(built.exit_code == 0, built.err);
    for (std::size_t i = 0; i < examples.size(); ++i) {
        CAPTURE(examples[i].wrong);
        const Checked wrong = run_checked({folder / "examples", std::to_string(2 * i)});
        REQUIRE_MESSAGE(!wrong.findings.empty(), wrong.err);
        CHECK(wrong.findings[0]["kind"] == examples[i].kind);
        CHECK(wrong.findings[0]["places"].at(0)["file"] == "examples.cu");
        CHECK(wrong.exit_code != 0);
        const Checked right = run_checked({folder / "examples", std::to_string(2 * i + 1)});
        CHECK(right.err == "");
        CHECK(right.exit_code == 0);
    }
}
