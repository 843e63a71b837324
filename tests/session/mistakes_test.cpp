// How an unsound session is refused.
#include "loading.h"
#include "session/yaml_tree.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>

using namespace gpulab::host;
using namespace gpulab::test;

namespace {

// Each text must be refused with a message that starts as given.
void check_refusals(const Named<std::string>& examples) {
    const SessionFolder folder;
    for (const auto& example : examples) {
        CAPTURE(example.first.substr(0, 200));
        CHECK(folder.mistakes(example.first).substr(0, example.second.size()) == example.second);
    }
}

std::string repeated(std::string_view text, std::size_t times) {
    std::string all;
    for (std::size_t i = 0; i < times; ++i) {
        all += text;
    }
    return all;
}

} // namespace

TEST_CASE_FIXTURE(SessionFolder, "every mistake is reported at once, in the order of the file") {
    CHECK(mistakes(R"(sede: 7
runs:
  - lab: pipelin
  - lab: pipeline
    variants: [coperative]
    params:
      blok: 64
      block: [64, 2048]
    expect: {summ: 1}
  - lab: bisection
    requires: {memroy: 1, kind: gpu}
    params: {max_threads_block: 300, file: /absent/a.dat}
)") == R"(s.yaml:1:1: a session has no key 'sede'; did you mean 'seed'?
s.yaml:3:10: there is no lab 'pipelin'; did you mean 'pipeline'? (for a lab of your own, give --plugin-path)
s.yaml:5:16: pipeline has no variant 'coperative'; did you mean 'cooperative'?
s.yaml:7:7: pipeline has no parameter 'blok'; did you mean 'block'?
s.yaml:8:19: block must be a whole number from 32 to 1024, not 2048
s.yaml:9:14: pipeline has no value 'summ' to expect; did you mean 'sum'?
s.yaml:11:16: there is no capability 'memroy'; did you mean 'memory'?
s.yaml:11:33: kind must be cuda or emulator, not 'gpu'
s.yaml:12:33: max_threads_block must be a power of two of at most 1024, not 300
s.yaml:12:44: cannot find the file '/absent/a.dat': No such file or directory)");
}

TEST_CASE("a value that is wrong or ambiguous is refused where it stands") {
    const auto pipeline = [](std::string_view params) { return with_params("pipeline", params); };
    const auto bisection = [](std::string_view params) { return with_params("bisection", params); };
    check_refusals({
        {pipeline("n: 1.5"), "s.yaml:4:17: "},
        {pipeline("n: 2^64"), "s.yaml:4:17: "},
        {pipeline("n: '1,000'"),
         "s.yaml:4:17: n must be a whole number of at least 1, not '1,000'; write 1_000"},
        {pipeline("shift: [1,000]"), "s.yaml:4:22: '1,000' could be one number or two"},
        {pipeline("n: "), "s.yaml:4:14: n has no value"},
        {pipeline("n: []"), "s.yaml:4:17: the sweep of n is empty"},
        {pipeline("n: [[1]]"), "s.yaml:4:18: n must be a single value, not a list"},
        {pipeline("n: {from: 9, to: 1, step: 1}"), "s.yaml:4:17: "},
        {pipeline("n: {from: 1, to: 9, step: 0}"), "s.yaml:4:17: the sweep of n never ends"},
        {pipeline("n: {from: 0, to: 9, factor: 2}"), "s.yaml:4:17: "},
        {pipeline("n: {from: 1, to: 9}"), "s.yaml:4:17: a range needs"},
        {pipeline("n: {from: 1, to: 9, setp: 1}"), "s.yaml:4:34: "},
        {pipeline("input: rand"),
         "s.yaml:4:21: input must be index or random, not 'rand'; did you mean 'random'?"},
        {pipeline("n: [1000, 1e3]"), "s.yaml:2:5: duplicate case pipeline/cooperative[n=1000]"},
        {bisection("tolerance: .nan"), "s.yaml:4:25: "},
        {bisection("list: maybe"), "s.yaml:4:20: list must be true or false"},
        {bisection("file: 'é*.dat', list: 2"), "s.yaml:4:20: no file matches 'é*.dat'"},
        {bisection("header: é, list: 2").replace(0, 0, "\xEF\xBB\xBF"),
         "s.yaml:4:22: header must be auto, yes or no, not 'é'\ns.yaml:4:31: list must"},
        {bisection("file: ."), "s.yaml:4:20: '.' is a folder"},
        {"runs: [{lab: pipeline, expect: {sum: '1,5'}}]", "s.yaml:1:38: sum must be a number"},
        {"timeout: soon\nruns: [{lab: pipeline}]", "s.yaml:1:10: timeout must be a duration"},
        {"seed: -1\nruns: [{lab: pipeline}]", "s.yaml:1:7: seed must be a whole number"},
    });
}

TEST_CASE("a session of the wrong shape is refused") {
    check_refusals({
        {"", "s.yaml:1:1: the session is empty"},
        {"# nothing\n\n", "s.yaml:1:1: "},
        {"name: x\n", "s.yaml:1:1: a session needs 'runs'"},
        {"runs: []\n", "s.yaml:1:7: the list of runs is empty"},
        {"- lab: pipeline\n",
         "s.yaml:1:1: a session must be a set of 'key: value' pairs, not a list"},
        {"runs: [pipeline]\n", "s.yaml:1:8: "},
        {"runs: [{params: {n: 1}}]\n", "s.yaml:1:8: "},
        {"runs: [{lab: pipeline, variants: []}]\n", "s.yaml:1:34: "},
        {"runs: [{lab: pipeline, cases: [{n: 1}]}]\n", "s.yaml:1:33: "},
        {"runs:\n- lab: bisection\n- lab: Bisection\n",
         "s.yaml:3:3: duplicate case bisection/lapack: it is first given at s.yaml:2:3"},
    });
}

TEST_CASE("what yaml-cpp would let through is refused") {
    const std::string runs = "runs: [{lab: pipeline}]\n";
    check_refusals({
        {runs + "name: \"week 3\n", "s.yaml:2:7: this quote is never closed"},
        {runs + "name: '", "s.yaml:2:7: "},
        {"name: \"week\nruns:\n- lab: \"pipeline\"\n", "s.yaml:1:7: "},
        {runs + "seed: 1\nSeed: 2\n",
         "s.yaml:3:1: duplicate key 'Seed'; it is first given on line 2"},
        {runs + "---\n" + runs, "s.yaml:2:1: a second YAML document"},
        {runs + "\4seed: 2\n", "s.yaml: this is not UTF-8 text"},
        {std::string("\xFF\xFEr\0u\0", 6), "s.yaml: "},
        {runs + "name: caf\xE9\n", "s.yaml:2:7: 'caf\uFFFD' is not plain UTF-8"},
        {runs + "name: !include x\n", "s.yaml:2:7: gpulab does not know the tag '!include'"},
        {runs + "<<: 5\n", "s.yaml:2:5: what '<<' merges must be"},
        {runs + "[a]: 5\n", "s.yaml:2:1: a key must be a name"},
        {"runs:\n\t- lab: pipeline\n", "s.yaml:2:1: YAML does not allow a tab"},
        {"runs: [{lab: pipeline}\n", "s.yaml:2:1: this is not valid YAML"},
        {"seed:\u00A07\n" + runs, "s.yaml:1:6: this is a no-break space"},
        {",", "s.yaml:1:1: this comma is outside"},
        {"runs: &a [*a]\n", "s.yaml:1:11: this alias is inside the anchor"},
    });
    CHECK(SessionFolder()
              .mistakes(with_params("bisection", "file: *.dat"))
              .ends_with("if this is a glob, put it in quotes"));
}

TEST_CASE_FIXTURE(SessionFolder, "each limit admits what is at it, and refuses what is past it") {
    const std::string runs = "runs: [{lab: bisection}]\n";
    const auto of_size = [&](std::size_t bytes) {
        return runs + std::string(bytes - runs.size(), '#');
    };
    CHECK(mistakes(of_size(262'144)).empty());
    CHECK(mistakes(of_size(262'145)) == "s.yaml: the session is larger than the limit of 256 KiB");

    const auto nested = [&](std::size_t depth) {
        return runs + "x-a: &a " + repeated("[", depth - 1) + repeated("]", depth - 1);
    };
    CHECK(mistakes(nested(64)).empty());
    CHECK(mistakes(nested(65)).ends_with("the limit of 64 levels"));
    CHECK(mistakes(nested(64) + "\nx-b: [*a]").starts_with("s.yaml:3:"));

    // The session has 6 nodes, x-a has 1,001, and x-b has 2 more than its items.
    const auto with_nodes = [&](std::size_t count) {
        return fmt::format("{}x-a: &a [{}]\nx-b: [{}{}]", runs, repeated("1,", 999),
                           repeated("*a,", 198), repeated("1,", count - 199'009));
    };
    CHECK(mistakes(with_nodes(200'000)).empty());
    CHECK(mistakes(with_nodes(200'001)).ends_with("the limit of 200000 nodes"));

    overrides.filters = {"*=7]"};
    CHECK(mistakes(with_params("pipeline", "n: {from: 1, to: 100000, step: 1}")).empty());
    CHECK(mistakes(with_params("pipeline", "n: {from: 0, to: 100000, step: 1}"))
              .ends_with("the limit of a session is 100000"));
}

TEST_CASE("a session that would grow without bound is refused before it does") {
    std::string bomb = "x-0: &a0 [1, 1]\n";
    for (int i = 1; i < 60; ++i) {
        bomb += fmt::format("x-{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
    }
    const std::string wide = "{from: 1, to: 1e5, step: 1}";
    check_refusals({
        {bomb, "s.yaml:16:19: with its aliases written out"},
        {"x-a: &a " + repeated("0", 200'000) + "\nx-b: [" + repeated("*a,", 9999) + "]",
         "s.yaml:2:769: "},
        {with_params("pipeline", "n: {from: 1, to: 1e12, step: 1}"),
         "s.yaml:4:17: this makes 1000000000000 cases"},
        {with_params("bisection", "tolerance: {from: 0, to: 1e308, step: 1e-308}"),
         "s.yaml:4:25: "},
        {with_params("pipeline", "n: " + wide + ", shift: " + wide), "s.yaml:2:5: "},
        {with_params("pipeline", "n: [&w " + wide + repeated(", *w", 9999) + "]"), "s.yaml:4:17: "},
    });
}

TEST_CASE("property: any jumble of YAML's punctuation is read or refused") {
    constexpr std::string_view marks = "[]{},:?-&*!|>'\"#%\\.<a1 \t\n";
    std::mt19937_64 random(6);
    for (int round = 0; round < 20'000; ++round) {
        std::string text(1 + random() % 12, ' ');
        std::ranges::generate(text, [&] { return marks[random() % marks.size()]; });
        Mistakes mistakes;
        const bool was_read = parse_yaml(text, mistakes.source("s.yaml"), mistakes) != nullptr;
        REQUIRE_MESSAGE((was_read || mistakes.count() > 0), text);
    }
}

TEST_CASE_FIXTURE(SessionFolder, "the lab's plan adds needs, and its mistakes point at the value") {
    planner = [](std::span<const Case> cases) {
        std::vector<Plan> plans;
        for (const Case& one : cases) {
            Plan& plan =
                plans.emplace_back(Plan{.needs = {{"memory", *find_named(one.params, "n")}}});
            if (to_text(*find_named(one.params, "n")) == "13") {
                plan.mistakes = {{"n", "n is unlucky"}, {"block", "block does not divide n"}};
            }
        }
        return plans;
    };
    CHECK(to_text(load(with_params("pipeline", "n: 5")).cases.at(0).needs.back().value) == "5");
    CHECK(mistakes(with_params("pipeline", "n: [5, 13], shift: [1, 2]") + "sede: 1")
              .starts_with(
                  "s.yaml:2:5: block does not divide n (in pipeline/cooperative[n=13,shift=1])\n"
                  "s.yaml:4:21: n is unlucky (in pipeline/cooperative[n=13,shift=1])\n"
                  "s.yaml:5:1: "));
}

TEST_CASE_FIXTURE(SessionFolder, "a mistake on the command line names its option") {
    const auto refusal = [&](const Overrides& given) {
        overrides = given;
        return mistakes(with_params("pipeline", ""));
    };
    CHECK(refusal({.settings = {"blok=64"}}).starts_with("--set blok=64: "));
    CHECK(refusal({.settings = {"block=7"}}).starts_with("--set block=7: "));
    CHECK(refusal({.settings = {"n"}}) == "--set n: write it as PARAM=VALUE");
    CHECK(refusal({.settings = {"n=1", "n=2"}}).starts_with("--set n=2: n is set twice"));
    CHECK(refusal({.variants = {"coop"}}).ends_with("'cooperative'?"));
    CHECK(refusal({.variants = {"three_kernels"}}) ==
          "--variant: no run of the session lists the variant 'three_kernels'");
    CHECK(refusal({.filters = {"*", "sieve*"}}).starts_with("--filter: 'sieve*' matches no case"));
}

TEST_CASE_FIXTURE(SessionFolder, "a session file that cannot be read is named") {
    CHECK_THROWS_WITH(load_sessions(std::vector{path() / "absent"}, {}, {}, planner),
                      doctest::Contains("absent: cannot read the session: No such file"));
    CHECK_THROWS_WITH(load_sessions(std::vector{path()}, {}, {}, planner),
                      doctest::Contains("Is a directory"));
}
