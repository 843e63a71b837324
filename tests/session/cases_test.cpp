// What a sound session turns into.
#include "loading.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <set>

using namespace gpulab::host;
using namespace gpulab::test;
using namespace std::chrono_literals;

namespace {

// The values that the only given parameter takes, separated by spaces.
std::string swept(std::string_view lab, std::string_view params) {
    std::string values;
    for (const Case& one : SessionFolder().load(with_params(lab, params)).cases) {
        values += (values.empty() ? "" : " ") + to_text(one.given.at(0).second);
    }
    return values;
}

} // namespace

TEST_CASE_FIXTURE(SessionFolder, "lists multiply, and variants vary fastest") {
    CHECK(ids("runs:\n- lab: pipeline\n") == "pipeline/three_kernels pipeline/cooperative");
    CHECK(ids("runs: [{lab: pipeline, params: {n: [1e3, 2^4], block: 0x20}}]") ==
          "pipeline/three_kernels[block=32,n=1000] pipeline/cooperative[block=32,n=1000] "
          "pipeline/three_kernels[block=32,n=16] pipeline/cooperative[block=32,n=16]");
}

TEST_CASE_FIXTURE(SessionFolder, "a case inherits from its run, and a run from its session") {
    const Session session = load(R"(
name: week-3
seed: 7
timeout: 2m
requires: {kind: cuda}
runs:
  - lab: pipeline
    variants: [cooperative]
    params: {n: 5}
    expect: {sum: 1, first: -4}
    cases:
      - {}
      - {params: {n: 6}, expect: {sum: 2^64-1}, timeout: 5s, may_skip: true, requires: {memory: 1KiB}}
)");
    CHECK(session.name == "week-3");
    CHECK(session.seed == 7);
    REQUIRE(session.cases.size() == 2);
    const Case& plain = session.cases[0];
    CHECK(plain.params == Named<Scalar>{{"n", std::uint64_t{5}}, {"block", std::uint64_t{256}}});
    CHECK(plain.seed == 7);
    CHECK(plain.timeout == 2min);
    CHECK_FALSE(plain.may_skip);
    const Case& special = session.cases[1];
    CHECK(special.id == "pipeline/cooperative[n=6]");
    CHECK(special.expect == Named<Scalar>{{"first", std::int64_t{-4}}, {"sum", ~std::uint64_t{0}}});
    CHECK(special.timeout == 5s);
    CHECK(special.may_skip);
    REQUIRE(special.needs.size() == 3);
    CHECK(special.needs[1].capability == "memory");
    CHECK(special.needs[2].capability == "cooperative_launch");
}

TEST_CASE("ranges include their end, and show no rounding error") {
    CHECK(swept("pipeline", "block: {from: 64, to: 600, factor: 2}") == "64 128 256 512");
    CHECK(swept("pipeline", "shift: [9, {from: -2, to: 2, step: 2}]") == "9 -2 0 2");
    CHECK(swept("pipeline", "n: {from: 2^64-2, to: 2^64-1, step: 1}") ==
          "18446744073709551614 18446744073709551615");
    CHECK(swept("pipeline", "n: {from: 2^63, to: 2^64-1, factor: 2^64-1}") ==
          "9223372036854775808");
    CHECK(swept("bisection", "tolerance: {from: -0.3, to: 0.3, step: 0.1}") ==
          "-0.3 -0.2 -0.1 0 0.1 0.2 0.3");
    CHECK(swept("bisection", "tolerance: {from: 1e-9, to: 1e-6, factor: 10}") ==
          "1e-09 1e-08 1e-07 1e-06");
    CHECK(swept("bisection", "tolerance: {from: 1e-300, to: 1e300, factor: 1e300}") ==
          "1e-300 1 1e+300");
}

TEST_CASE("choices and switches take their canonical names") {
    CHECK(swept("bisection", "header: [AUTO, true, No]") == "auto yes no");
    CHECK(swept("bisection", "list: [Yes, off]") == "true false");
}

TEST_CASE_FIXTURE(SessionFolder, "a path is absolute for the lab, and as written in the id") {
    const auto second = write("my data/é b.dat", "");
    const auto first = write("my data/a[1].dat", "");
    write("my data/folder.dat/x", "");
    const Session session = load(with_params("bisection", "file: my data/*.dat"));
    REQUIRE(session.cases.size() == 2);
    CHECK(session.cases[0].id == "bisection/lapack[file=my data/a[1].dat]");
    CHECK(session.cases[0].role == Role::cpu_peer);
    CHECK(to_text(*find_named(session.cases[1].params, "file")) == canonical(second).string());
    CHECK(session.inputs == std::vector{canonical(first), canonical(second)});
    CHECK(load(with_params("bisection", "file: 'my data/a[1].dat'")).cases.size() == 1);
}

TEST_CASE_FIXTURE(SessionFolder, "wildcards in the session's own folder are not a glob") {
    write("a[x]*/m.dat", "");
    const auto file = write("a[x]*/s.yaml", with_params("bisection", "file: '*.dat'"));
    CHECK(load_sessions(std::vector{file}, sample_labs(), {}, planner).cases.at(0).id ==
          "bisection/lapack[file=m.dat]");
}

TEST_CASE_FIXTURE(SessionFolder, "own keys win over merged ones, and earlier merges over later") {
    CHECK(ids(R"(
x-small: &small {n: 1, block: 32}
x-large: &large {n: 9, block: 512, input: random}
runs:
  - &run {lab: pipeline, variants: cooperative, params: {<<: [*small, *large], n: 2}}
  - {<<: *run, params: *small}
)") == "pipeline/cooperative[block=32,input=random,n=2] pipeline/cooperative[block=32,n=1]");
}

TEST_CASE_FIXTURE(SessionFolder, "a session as people save it gives the clean session's cases") {
    for (const std::string yaml : {
             "\xEF\xBB\xBFruns:\r\n- lab: pipeline\r\n  params:\r\n    n: 1000\r\n",
             "runs:\r- lab: pipeline\r  params:\r    n: 1000\r",
             "# caf\xE9\n---\n\nruns:  \n\n- lab: pipeline \t\n  params: {n: 1E+03} # it's \"big",
             "runs:\n- lab: pipeline\n\t\n\t# tabs\n  params:\n    n\t: 1000\t\t# more\n",
             "Runs:\n- LAB: PipeLine\n  Params: {N: \"1000\"}\n...\n",
             "{\"runs\": [{\"lab\": \"pipeline\", \"params\": {\"n\": 1000.0}}]}",
             "runs:\n- lab:\tpipeline\n  params: {n: !!int '1_000'}\n\n\n",
         }) {
        CHECK_MESSAGE(ids(yaml) == "pipeline/three_kernels[n=1000] pipeline/cooperative[n=1000]",
                      yaml);
    }
}

TEST_CASE_FIXTURE(SessionFolder, "several files make one session, each with its own seed") {
    const std::vector files{write("a.yaml", "seed: 3\nruns: [{lab: bisection}]"),
                            write("b.yaml", "name: B\n" + with_params("pipeline", ""))};
    const Session session = load_sessions(files, sample_labs(), {}, planner);
    CHECK(session.name == "a + B");
    REQUIRE(session.cases.size() == 2);
    CHECK(session.cases[0].seed == 3);
    CHECK(session.cases[1].seed == 1);
}

TEST_CASE_FIXTURE(SessionFolder, "the command line narrows and overrides a session") {
    const std::string yaml = R"(
seed: 7
runs:
  - lab: pipeline
    cases: [{params: {n: 1}, expect: {sum: 4}}, {params: {n: 2}}]
  - lab: bisection
)";
    SUBCASE("a new parameter keeps the expected answers") {
        overrides = {.variants = {"Cooperative"},
                     .settings = {"block=[32, 64]"},
                     .filters = {"*n=1]"},
                     .seed = 9,
                     .timeout = 1s};
        CHECK(ids(yaml) == "pipeline/cooperative[block=32,n=1] pipeline/cooperative[block=64,n=1]");
        const Case first = load(yaml).cases.at(0);
        CHECK(first.expect.size() == 1);
        CHECK(first.seed == 9);
        CHECK(first.timeout == 1s);
    }
    SUBCASE("a replaced parameter drops them, and joins cases that become the same") {
        overrides.settings = {"n=2^3"};
        CHECK(ids(yaml) ==
              "pipeline/three_kernels[n=8] pipeline/cooperative[n=8] bisection/lapack");
        CHECK(load(yaml).cases.at(0).expect.empty());
    }
}

TEST_CASE("a lab runs with no file") {
    const Session session =
        session_of_lab("Bisection", sample_labs(), {.settings = {"tolerance=0.50"}}, plan_nothing);
    CHECK(session.name == "bisection");
    CHECK(session.cases.at(0).id == "bisection/lapack[tolerance=0.5]");
    CHECK_THROWS_WITH(session_of_lab("bisect", sample_labs(), {}, plan_nothing),
                      "--lab: there is no lab 'bisect'; did you mean 'bisection'? "
                      "(for a lab of your own, give --plugin-path)");
}

TEST_CASE("property: a range equals the list of its numbers") {
    std::mt19937_64 random(3);
    for (int round = 0; round < 100; ++round) {
        const bool multiplies = round % 2 == 0;
        const auto from = static_cast<std::int64_t>(random() % 100) + (multiplies ? 1 : -50);
        const auto to = from + static_cast<std::int64_t>(random() % 300);
        const auto stride = static_cast<std::int64_t>(random() % 20) + 2;
        std::string listed;
        for (auto value = from; value <= to; value = multiplies ? value * stride : value + stride) {
            listed += fmt::format("{}{}", listed.empty() ? "" : " ", value);
        }
        REQUIRE(swept("pipeline", fmt::format("shift: {{from: {}, to: {}, {}: {}}}", from, to,
                                              multiplies ? "factor" : "step", stride)) == listed);
    }
}

TEST_CASE_FIXTURE(SessionFolder, "property: ids are distinct, and ignore key order and spelling") {
    std::mt19937_64 random(4);
    const auto id_set = [&](const Texts& params) {
        std::set<std::string> found;
        for (const Case& one :
             load(with_params("pipeline", params[0] + params[1] + params[2])).cases) {
            found.insert(one.id);
        }
        return found;
    };
    for (int round = 0; round < 50; ++round) {
        Texts decimal{"n: [", "block: [", "shift: ["};
        Texts hexadecimal{"N: [", "Block: [", "SHIFT: ["};
        std::size_t product = 1;
        for (std::size_t i = 0; i < decimal.size(); ++i) {
            const std::size_t count = 1 + random() % 4;
            for (std::uint64_t k = 0, value = 32; k < count; ++k) {
                value += 1 + random() % 200;
                decimal[i] += fmt::format("{}, ", value);
                hexadecimal[i] += fmt::format("'{:#x}', ", value);
            }
            decimal[i] += "], ";
            hexadecimal[i] += "], ";
            product *= count;
        }
        std::ranges::shuffle(hexadecimal, random);
        REQUIRE(id_set(decimal).size() == product);
        REQUIRE(id_set(decimal) == id_set(hexadecimal));
    }
}
