#include "mark/copies/tokens.h"

#include "check/build.h"
#include "check/cache.h"
#include "common/errors.h"
#include "common/files.h"

#include <array>
#include <sstream>

namespace gpulab::host {

namespace {

struct SpeltToken {
    std::string kind;
    std::string spelling;
};

bool is_built_in(std::string_view name) {
    constexpr std::array names{"threadIdx", "blockIdx", "blockDim", "gridDim", "warpSize"};
    return name.starts_with("__") || std::ranges::count(names, name) > 0;
}

bool marks_routine(const SpeltToken& token) {
    constexpr std::array words{"<<<",  "__global__", "blockIdx", "gridDim", "dim3",
                               "main", "solve",      "printf",   "fprintf", "cout",
                               "cerr", "malloc",     "free",     "exit"};
    // CUDA's own names go on with a capital, as cudaFree does.
    const std::string& name = token.spelling;
    return std::ranges::count(words, name) > 0 ||
           (name.starts_with("cuda") && std::isupper(static_cast<unsigned char>(name[4])) != 0);
}

void add_statement(std::span<const SpeltToken> statement, CodeTokens& tokens) {
    if (statement.size() > 1 && statement[0].spelling == "#" && statement[1].spelling != "define") {
        return;
    }
    const bool is_routine = std::ranges::any_of(statement, marks_routine);
    bool is_member = false;
    for (const auto& [kind, spelling] : statement) {
        // `p.n` has nothing to do with a variable `n`.
        tokens.push_back({std::hash<std::string>()(is_member ? '.' + spelling : spelling),
                          kind == "name" && !is_built_in(spelling), is_routine});
        is_member = spelling == "." || spelling == "->";
    }
}

} // namespace

std::vector<CodeTokens> tokens_of(std::span<const std::string> texts) {
    std::string all;
    for (const std::string& text : texts) {
        all.append(text, 0, text.find('\0')).push_back('\0');
    }
    const TemporaryFolder folder = scratch_folder();
    write_scratch_files(folder.path(), {{"texts", all}});
    const ToolRun run = run_tool(
        {emulator_compiler(), "--tokens", folder.path() / "texts", folder.path() / "tokens"},
        BuildRequest().limit);
    if (!run.succeeded()) {
        throw MachineError("the compiler cannot split the files into tokens: " + run.output);
    }
    std::vector<CodeTokens> lists(1);
    std::vector<SpeltToken> statement;
    std::istringstream lines(read_file(folder.path() / "tokens"));
    for (std::string line; std::getline(lines, line);) {
        if (const std::size_t space = line.find(' '); space != std::string::npos) {
            statement.push_back({line.substr(0, space), line.substr(space + 1)});
        }
        if (line.empty() || line.find_first_of(";{}") != std::string::npos) {
            add_statement(statement, lists.back());
            statement.clear();
        }
        if (line.empty()) {
            lists.emplace_back();
        }
    }
    lists.resize(texts.size());
    return lists;
}

} // namespace gpulab::host
