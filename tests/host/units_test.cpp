// The host's plain functions: sampling, bandwidth, shards, quoting and the results file.
#include "bench.h"
#include "check/compiler_messages.h"
#include "process/nvcc.h"

#include "common/descriptor.h"
#include "common/files.h"
#include "common/shell.h"
#include "measure/bandwidth.h"
#include "measure/sampler.h"
#include "results/results_file.h"
#include "results/verdict.h"
#include "run/shards.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <random>

using namespace gpulab::host;
using gpulab::test::has;
using gpulab::test::host_files;
using gpulab::test::run_program;

namespace {

// Feeds a sampler until it has had enough. Each run also costs `overhead_ms`.
template <class Next>
Sampler sample(bool is_peer, Next next, double overhead_ms = 0.1) {
    Sampler sampler(is_peer);
    for (double elapsed_ms = 0; !sampler.is_done();) {
        const double ms = next(elapsed_ms);
        sampler.add(ms, elapsed_ms += ms + overhead_ms);
    }
    return sampler;
}

std::string random_text(std::mt19937_64& random) {
    static const std::vector<std::string> pieces{"a",    " ",    "\"", "'", "\\", "\n", "é",
                                                 "$(x)", "\x01", "*",  "~", "😀", "=",  "#"};
    std::string text;
    for (auto count = random() % 6; count > 0; --count) {
        text += pieces[random() % pieces.size()];
    }
    return text;
}

double random_real(std::mt19937_64& random) {
    return std::ldexp(static_cast<double>(random() >> 11U), static_cast<int>(random() % 600) - 300);
}

CaseResult random_case(std::mt19937_64& random) {
    const auto text = [&] { return random_text(random); };
    const auto real = [&] { return random_real(random); };
    const Named<Scalar> scalars{{"z", Scalar(std::uint64_t{random()})},
                                {"y", -static_cast<std::int64_t>(random() >> 1U) - 1},
                                {"x", real()},
                                {"w", text()},
                                {"v", random() % 2 == 0}};
    CaseResult one{text(), text(), text(), static_cast<Role>(random() % 3), scalars, {"z"}};
    one.device = {text(), text(), text(), text(), text(), text(), text()};
    one.status = all_statuses.at(random() % all_statuses.size());
    one.reason = text();
    one.may_skip = random() % 2 == 0;
    one.values = scalars;
    one.tolerances = one.metrics = {{text(), real()}};
    if (random() % 2 == 0) {
        one.time = Time{"wall", real(), real(), {real(), real()}};
    }
    one.artifacts = {{text(), text()}};
    one.notes = one.warnings = {text(), text()};
    one.tables = {{text(), {text(), text()}, {{text(), text()}}}};
    one.plots = {{text(), text(), text(), {{text(), {{real(), real()}}}}, true}};
    one.output = one.rerun = text();
    return one;
}

} // namespace

TEST_CASE("sampling ignores the warm-up, and stops early when the times agree") {
    const Sampler sampler =
        sample(false, [](double elapsed_ms) { return elapsed_ms < 15 ? 3 : 1; });
    CHECK(sampler.samples() == std::vector<double>(SamplingRule().stable_after, 1));
    CHECK(sampler.spread() == 0);
}

TEST_CASE("the median of noisy samples with outliers is right to half a percent") {
    for (unsigned seed = 0; seed < 200; ++seed) {
        std::mt19937 random(seed);
        std::normal_distribution<double> noise(0.1, 0.001);
        const Sampler sampler =
            sample(false, [&](double) { return random() % 50 == 0 ? 1.0 : noise(random); });
        INFO("seed ", seed);
        CHECK(std::abs(sampler.median() / 0.1 - 1) < 0.005);
        CHECK(sampler.samples().size() <= SamplingRule().most);
    }
}

TEST_CASE("budgets end sampling that never settles, and a slow peer gets one sample") {
    int calls = 0;
    const auto erratic = [&](double) { return ++calls % 2 == 0 ? 5 : 15; };
    const Sampler sampler = sample(false, erratic, 0);
    CHECK(calls == 40);
    CHECK(sampler.spread() == doctest::Approx(10 / sampler.median()));

    const auto count = [](bool is_peer, double ms) {
        return sample(is_peer, [&](double) { return ms; }).samples().size();
    };
    CHECK(count(true, 300) == 1);
    CHECK(count(true, 1) == SamplingRule().stable_after);
    CHECK(count(false, 300) == SamplingRule().fewest);
    CHECK(count(false, 20'000) == 1);
}

TEST_CASE("a case's share is of the ceiling that fits its traffic") {
    const auto share = [](Traffic traffic) {
        CaseResult result;
        result.time = Time{"events", 1};
        add_bandwidth(result, traffic, Ceilings{.read_gbps = 2, .write_gbps = 4, .copy_gbps = 8});
        return *find_named(result.metrics, "ceiling_share");
    };
    CHECK(share({.read = 1e6}) == 0.5);
    CHECK(share({.written = 1e6}) == 0.25);
    CHECK(share({.read = 5e5, .written = 5e5}) == 0.125);
}

TEST_CASE("shards hold every case once, in order and in even shares") {
    for (unsigned seed = 0; seed < 300; ++seed) {
        INFO("seed ", seed);
        std::mt19937 random(seed);
        constexpr std::size_t most_variants = 5;
        std::vector<Case> cases;
        const std::uint64_t points = random() % 30;
        for (std::uint64_t n = 0; n < points; ++n) {
            cases.insert(cases.end(), 1 + random() % most_variants, {.given = {{"n", n}}});
        }
        const std::size_t count = 1 + random() % 12;
        std::vector<std::size_t> owners(cases.size());
        std::vector<std::size_t> sizes;
        for (std::size_t number = 1; number <= count; ++number) {
            const auto positions = positions_in_shard(cases, {number, count});
            CHECK(std::ranges::is_sorted(positions));
            for (const std::size_t position : positions) {
                CHECK(std::exchange(owners.at(position), number) == 0);
            }
            sizes.push_back(positions.size());
        }
        CHECK(std::ranges::count(owners, 0U) == 0);
        CHECK(std::ranges::max(sizes) - std::ranges::min(sizes) <= most_variants);
        CHECK((std::ranges::min(sizes) > 0 || cases.size() < count));
        for (std::size_t i = 1; i < cases.size() && points >= count; ++i) {
            CHECK((cases[i].given != cases[i - 1].given || owners[i] == owners[i - 1]));
        }
    }
}

TEST_CASE("a shell reads quoted words back as they were") {
    std::mt19937_64 random(1);
    std::vector<std::string> words{"printf", "%s|"};
    std::string expected;
    for (int i = 0; i < 500; ++i) {
        expected += words.emplace_back(random_text(random)) + "|";
    }
    CHECK(run_program({"sh", "-c", shell_command(words)}).out == expected);
}

TEST_CASE("output that is sent to a pipe or a device does not replace it") {
    const gpulab::test::TempDir folder;
    REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);
    const Descriptor pipe(open((folder / "pipe").c_str(), O_RDONLY | O_NONBLOCK));
    write_atomically(folder / "pipe", "text");
    std::string received(4, ' ');
    CHECK(read(pipe.number(), received.data(), received.size()) == 4);
    CHECK(received == "text");

    const auto file = folder.write("redirected", "first, ");
    const Descriptor redirected(open(file.c_str(), O_WRONLY));
    write_atomically("/dev/fd/" + std::to_string(redirected.number()), "second");
    CHECK(gpulab::test::read_file(file) == "first, second");
}

TEST_CASE("results survive the trip through JSON exactly") {
    for (unsigned seed = 0; seed < 100; ++seed) {
        INFO("seed ", seed);
        std::mt19937_64 random(seed);
        Results results{random_text(random), random(), "now", {{"gpulab", random_text(random)}}};
        for (auto count = random() % 4; count > 0; --count) {
            const CaseResult& one = results.cases.emplace_back(random_case(random));
            results.devices.push_back({one.device, Ceilings{random_real(random), 2, 3, 4}});
            results.absent.push_back(random_text(random));
        }
        const std::string text = results_to_json(results);
        const Results read = results_from_json(text, "test");
        CHECK(results_to_json(read) == text);
        REQUIRE(read.cases.size() == results.cases.size());
        for (std::size_t i = 0; i < read.cases.size(); ++i) {
            CHECK(read.cases[i].values == results.cases[i].values);
            CHECK(read.cases[i].metrics == results.cases[i].metrics);
            CHECK(read.cases[i].output == results.cases[i].output);
        }
    }
}

TEST_CASE("NaN, infinity and stray bytes leave results.json strict") {
    Results results{"caf\xe9"};
    CaseResult& one = results.cases.emplace_back();
    one.values = {{"x", std::nan("")}};
    one.metrics = {{"rate", HUGE_VAL}};
    const std::string text = results_to_json(results);
    CHECK(gpulab::test::Json::accept(text));
    const Results read = results_from_json(text, "test");
    CHECK(read.name == "caf\uFFFD");
    CHECK(std::isnan(std::get<double>(read.cases.at(0).values.at(0).second)));
}

TEST_CASE("a results.json of format 1 opens, and a damaged or newer one is refused by name") {
    const Results old = read_results(host_files() / "fixtures/format-1");
    CHECK(to_text(summarize(old.cases)) == "6 passed, 2 failed, 2 skipped, 2 crashed");
    CHECK(old.devices.at(1).ceilings->copy_gbps == 4000);
    CHECK(old.cases.at(1).time->median_ms == 1.25);

    const auto refusal = [](std::string_view text) -> std::string {
        try {
            results_from_json(text, "r.json");
        } catch (const UsageError& error) {
            return error.what();
        }
        return "accepted";
    };
    const std::string text = results_to_json(old);
    for (std::size_t size = 0; size + 1 < text.size(); size += 211) {
        CHECK(refusal(text.substr(0, size)) == has("r.json is cut short"));
    }
    CHECK(refusal(R"({"format": 2, "cases": 7})") == has("r.json has format 2"));
    CHECK(refusal("[1, 2]") == has("r.json is not from gpulab"));
    CHECK(refusal("name: x") == has("r.json is not valid JSON"));
    CHECK(refusal(R"({"format": 1, "cases": [{}]})") == has("'id' not found"));
    CHECK(refusal("{\"x\":" + std::string(200'000, '[') + std::string(200'000, ']') +
                  R"(,"format":1,"cases":[]})") == has("nested too deeply"));
}

TEST_CASE("a GPU that nvcc does not know gets PTX, and one that it has dropped is named") {
    const gpulab::test::TempDir folder;
    const auto nvcc = folder.write("nvcc", "#!/bin/sh\nprintf 'compute_%s\\n' 75 90 80 86\n");
    permissions(nvcc, std::filesystem::perms::owner_all);
    CHECK(nvcc_architecture(nvcc, 8.6) == "sm_86");
    CHECK(nvcc_architecture(nvcc, 8.7) == "compute_86");
    CHECK(nvcc_architecture(nvcc, 12.0) == "compute_90");
    CHECK_THROWS_AS(nvcc_architecture(nvcc, 7.0), MachineError);
}

TEST_CASE("only an error about the code is a build error") {
    for (const std::string line :
         {"a b.cu:3:14: error: 'x' was not declared", "a.cu:1:10: fatal error: b.h: No such file",
          "a.cu(3): error: identifier \"x\" is undefined",
          "a.cu(3): error #20011-D: calling a host function",
          "a.cu:(.text+0x1f): undefined reference to `f()'", "a.cu:5: Error: no such instruction",
          "ptxas error   : Entry function 'f' uses too much shared data"}) {
        CHECK(first_source_error("a.cu:1:1: warning: unused\n" + line + "\nthe rest\n") == line);
    }
    for (const char* messages :
         {"", "collect2: fatal error: ld terminated with signal 9 [Killed]",
          "nvcc error   : 'cicc' died due to signal 9 (Kill signal)",
          "a.cu:1:1: warning: unused\n    1 | // b.cu:2: error: quoted",
          "a.cu(9): catastrophic error: cannot write: Disk quota exceeded"}) {
        CHECK_FALSE(first_source_error(messages));
    }
}
