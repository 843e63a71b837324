// What was built against a released <emulator/abi.h> must work with every later library.
#include "programs.h"

#include <dlfcn.h>

#include <regex>

using namespace gpulab::test;

namespace {

// The declarations, members and constants of a C header, with no comments or spaces.
std::vector<std::string> parts_of(const std::filesystem::path& header) {
    std::string text = read_file(header);
    for (std::size_t open = 0; (open = text.find("/*", open)) != std::string::npos;) {
        text.erase(open, text.find("*/", open) + 2 - open);
    }
    std::vector<std::string> parts(1);
    for (const char c : std::regex_replace(text, std::regex(R"(#(.*\\\n)*.*)"), "")) {
        if (std::string_view(";,{}").find(c) != std::string_view::npos) {
            parts.emplace_back();
        } else if (std::isspace(static_cast<unsigned char>(c)) == 0) {
            parts.back() += c;
        }
    }
    std::erase(parts, "");
    return parts;
}

// Returns how many functions the header has.
std::size_t check_exported(const std::filesystem::path& header, const char* pattern) {
    void* library = dlopen((tree_root() / "lib/gpulab/libgpulab_emulator.so").c_str(), RTLD_NOW);
    REQUIRE(library != nullptr);
    const std::regex function(pattern);
    std::size_t count = 0;
    for (const std::string& part : parts_of(header)) {
        if (std::smatch name; std::regex_search(part, name, function)) {
            CHECK_MESSAGE(dlsym(library, name.str(1).c_str()) != nullptr, name.str(1));
            ++count;
        }
    }
    return count;
}

} // namespace

TEST_CASE("every released emulator/abi.h is still part of today's, and of the library") {
    const std::vector<std::string> today =
        parts_of(tree_root() / "include/gpulab-emulator/emulator/abi.h");
    for (const auto& version :
         std::filesystem::directory_iterator(beside_tests("frozen_headers"))) {
        const std::filesystem::path header = version.path() / "emulator/abi.h";
        if (!exists(header)) {
            continue;
        }
        auto next = today.begin();
        for (const std::string& part : parts_of(header)) {
            next = std::find(next, today.end(), part);
            REQUIRE_MESSAGE(next != today.end(), header.string(), " has ", part);
        }
        CHECK(check_exported(header, R"((gpulab_emulator_[a-z_]+)\()") > 20);
    }
}

TEST_CASE("every function of the runtime API's headers is in the library") {
    std::size_t count = 0;
    for (const auto& header : std::filesystem::directory_iterator(
             tree_root() / "include/gpulab-emulator/emulator/api")) {
        count += check_exported(header.path(), R"(cudaError_t((cuda|gpulab)\w+)\()");
    }
    CHECK(count > 200);
}

TEST_CASE("a program that was built against release 1.0 runs") {
    const Outcome outcome = run_example("release_1");
    CHECK(outcome.out == "2176 2112 2048 32\n");
    CHECK(outcome.err.empty());
    CHECK(outcome.exit_code == 0);
}
