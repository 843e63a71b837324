// Drives the gpulab program from a test.
#pragma once

#include "support/process.h"

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include <memory>

namespace gpulab::test {

using Json = nlohmann::json;

std::filesystem::path gpulab_program();
Outcome run_gpulab(const Arguments& arguments, const Surroundings& surroundings = {});

// A finished `gpulab run`, whose files last as long as this object.
struct Run : Outcome {
    std::shared_ptr<TempDir> scratch;
    std::filesystem::path folder; // what --out named
    std::vector<Json> cases;      // from results.json; none if it was not written

    // Fails the test unless exactly one case has this id.
    const Json& operator[](std::string_view id) const;
    std::string artifact(const Json& result, const std::string& name) const;
};

// Runs `gpulab run ARGUMENTS --out NEW_FOLDER`.
Run run_cases(const Arguments& arguments, const Surroundings& surroundings = {});

// Saves the text as session.yaml and runs it, untimed, on the device.
Run run_session(std::string_view yaml, const std::string& device = "emulator",
                const Arguments& more = {});

// Checks that exactly this many cases passed, and that any others were skipped.
void check_passed(const Run& run, std::size_t count);

// The doctest way to look for a phrase: CHECK(run.err == has("line 3")).
struct has {
    std::string phrase;
    explicit has(std::string text) : phrase(std::move(text)) {}
    friend bool operator==(const std::string& text, const has& wanted) {
        return text.find(wanted.phrase) != std::string::npos;
    }
    friend std::ostream& operator<<(std::ostream& stream, const has& wanted) {
        return stream << "a text with \"" << wanted.phrase << '"';
    }
};

bool has_gpu();

} // namespace gpulab::test

#define SKIP_WITHOUT_GPU() SKIP_FOR_LACK(hardware_or_data, ::gpulab::test::has_gpu(), "no GPU")

// A test that needs a GPU. Its body starts with SKIP_WITHOUT_GPU().
#define GPU_TEST_CASE(name) TEST_CASE((name) * doctest::test_suite("gpu"))
