// Labels, `gpulab history` and `compare --markdown`.
#include "browser.h"
#include "results/results_file.h"
#include "results/steps.h"
#include "sample_results.h"

#include <random>

using namespace gpulab::host;
using namespace gpulab::test;

namespace {

// Times of 1 ms x level(run), with noise of 3%.
std::vector<double> noisy_times(std::mt19937_64& random, auto level, int runs = 50) {
    std::normal_distribution noise(1.0, 0.03);
    std::vector<double> times;
    times.reserve(runs);
    for (int run = 0; run < runs; ++run) {
        times.push_back(level(run) * noise(random));
    }
    return times;
}

class RunFolders : public TempDir {
public:
    // The folders' names sort in another order than their times.
    void add(std::vector<CaseResult> cases, std::string label = {}) {
        Results results = results_of(std::move(cases));
        results.label = label.empty() ? fmt::format("v{}", count_) : std::move(label);
        results.started = fmt::format("2026-01-01T00:{:02}:00Z", count_);
        write(fmt::format("runs/{}/results.json", count_++), results_to_json(results));
    }

    Json history(Arguments options = {}) const {
        options.insert(options.begin(), {"history", "runs", "--out", "out"});
        const Outcome outcome = run_gpulab(options, {path()});
        REQUIRE_MESSAGE(outcome.exit_code == 0, outcome.err);
        return Json::parse(gpulab::test::read_file(path() / "out/history.json"));
    }

private:
    int count_ = 0;
};

constexpr const char* hostile_text = "</script><b>x</b> | @all `a` [l](http://e) #1\n# h";

} // namespace

TEST_CASE("a step of 15% in noise of 3% is placed at its run, and flat cases have none") {
    std::mt19937_64 random(1);
    int placed = 0;
    for (std::size_t trial = 0; trial < 200; ++trial) {
        CHECK(find_steps(noisy_times(random, [](int) { return 1; }), 0.05, false).empty());
        const int at = 5 + static_cast<int>(trial % 40);
        const auto steps = find_steps(
            noisy_times(random, [&](int run) { return run < at ? 1 : 1.15; }), 0.05, false);
        REQUIRE(steps.size() == 1);
        CHECK(steps[0].ratio == doctest::Approx(1.15).epsilon(0.04));
        placed += std::cmp_equal(steps[0].after, at) && !steps[0].is_drift ? 1 : 0;
    }
    // The run beside a step looks like the other side about once in fifty.
    CHECK(placed >= 190);
}

TEST_CASE("a slow drift is found, a spike is not, and a slowdown that was mended is two steps") {
    std::mt19937_64 random(2);
    const auto steps_of = [&](auto level) {
        return find_steps(noisy_times(random, level), 0.05, false);
    };
    const auto drift = steps_of([](int run) { return std::pow(1.004, run); });
    REQUIRE(drift.size() == 1);
    CHECK(drift[0].is_drift);
    CHECK(drift[0].ratio == doctest::Approx(1.216).epsilon(0.02));
    CHECK(steps_of([](int run) { return run == 0 || run == 17 ? 2 : 1; }).empty());
    const auto mended = steps_of([](int run) { return run >= 20 && run < 30 ? 1.3 : 1; });
    REQUIRE(mended.size() == 2);
    CHECK(mended[0].after == 20);
    CHECK(mended[1].after == 30);
    CHECK(mended[1].ratio < 1);
    CHECK(steps_of([](int run) { return run == 49 ? 2 : 1; }).at(0).after == 49);
}

TEST_CASE("estimates have no noise, so two runs show a step and small steps add up") {
    CHECK(find_steps(std::array{1.0, 1.06}, 0.05, true).size() == 1);
    CHECK(find_steps(std::array{1.0, 1.04}, 0.05, true).empty());
    CHECK(find_steps(std::array{1.0, 2.0}, 0.05, false).empty());
    const auto steps = find_steps(std::array{1.0, 1.0, 1.03, 1.03, 1.06, 1.06}, 0.05, true);
    REQUIRE(steps.size() == 1);
    CHECK(steps[0].is_drift);
    CHECK(steps[0].before == 1);
    CHECK(steps[0].after == 4);
}

TEST_CASE("history orders runs by time, keeps devices apart, and skips a damaged run") {
    RunFolders folders;
    for (int run = 0; run < 24; ++run) {
        DeviceIdentity lent = card(100 + run, "L4");
        folders.add(
            {passed("stepped", run < 13 ? 1 : 1.3),
             passed("models", run < 12 ? 1 : 2, card(run < 12 ? 1 : 2, run < 12 ? "A" : "B")),
             passed("cards", run < 12 ? 1 : 2, card(run < 12 ? 3 : 4, "T4")),
             passed("lent", run < 6 ? 2 : 1, lent)});
    }
    const std::string whole = gpulab::test::read_file(folders / "runs/3/results.json");
    folders.write("runs/cut/results.json", whole.substr(0, whole.size() / 2));
    folders.write("runs/newer/results.json", R"({"format": 99, "cases": []})");
    folders.write("runs/odd/results.json", R"({"format": 1, "cases": [{"id": 5}]})");
    folders.write("runs/killed/journal.jsonl", "");

    const Json history = folders.history();
    CHECK(history["runs"].size() == 24);
    CHECK(history["cases"].size() == 6);
    REQUIRE(history["skipped"].size() == 4);
    CHECK(history["skipped"][0].get<std::string>() == has("runs/cut"));
    REQUIRE(history["steps"].size() == 2);
    const Json& step = history["steps"][0];
    CHECK(step["case"] == "sieve/stepped");
    CHECK(step["before"] == "v12");
    CHECK(step["after"] == "v13");
    CHECK(step["ratio"].get<double>() == doctest::Approx(1.3));
    CHECK(history["steps"][1]["case"] == "sieve/lent");

    CHECK(folders.history({"--by-model"})["steps"].size() == 3);
    CHECK(folders.history({"--threshold", "50%"})["steps"].size() == 1);
    CHECK(folders.history({"--keep-order"})["runs"][2]["label"] == "v10");
    CHECK(run_gpulab({"history", "runs/cut", "--out", "none"}, {folders.path()}).exit_code == 2);
}

TEST_CASE("the history's page marks the step and the failure, and a label stays text") {
    SKIP_WITHOUT_BROWSER();
    RunFolders folders;
    for (int run = 0; run < 12; ++run) {
        folders.add({run == 2 ? ended("flat", Status::failed) : passed("flat"),
                     passed("stepped", run < 7 ? 1 : 1.5)},
                    run == 7 ? hostile_text : "");
    }
    folders.write("runs/cut/results.json", "{");
    folders.history();
    const Json page = inspect(gpulab::test::read_file(folders / "out/history.html"), R"(
        const found = {cards: texts('.history h3'), marks: all('.mark').map((mark) => mark.dataset.run),
                       change: texts('.mark text'), after: all('#changes td[title]')[1].title,
                       dots: count('.series circle'), failed: count('.failed'), bold: count('b'),
                       skipped: count('.notice')};
        all('.chart')[0].dispatchEvent(new PointerEvent('pointermove', {clientX: 5000}));
        found.reading = all('.reading')[0].textContent;
        type('input', 'FLAT');
        return {...found, filtered: texts('.history h3')};)");
    CHECK(page == Json{{"cards", "sieve/stepped|sieve/flat"},
                       {"marks", Json::array({"7"})},
                       {"change", "+50.0%"},
                       {"after", hostile_text},
                       {"dots", 23},
                       {"failed", 1},
                       {"bold", 0},
                       {"skipped", 1},
                       {"reading", "v11, 2026-01-01T00:11:00Z: 1.5 ms"},
                       {"filtered", "sieve/flat"}});
}

TEST_CASE("the Markdown summary is short, starts with the worst, and users' text stays text") {
    RunFolders folders;
    std::vector<CaseResult> before{passed(hostile_text)};
    std::vector<CaseResult> after{ended(hostile_text, Status::failed)};
    for (int i = 0; i < 300; ++i) {
        before.push_back(passed(fmt::format("v{}[n=1]", i)));
        after.push_back(passed(fmt::format("v{}[n=1]", i), 2 + i));
    }
    folders.add(before);
    folders.add(after, hostile_text);
    const auto compare_into = [&](const char* file) {
        return run_gpulab({"compare", "runs/0", "runs/1", "--markdown", file}, {folders.path()});
    };
    CHECK(compare_into("runs/0/results.json").exit_code == 2);
    CHECK(compare_into("summary.md").exit_code == 1);
    const std::string text = gpulab::test::read_file(folders / "summary.md");
    CHECK(std::ranges::count(text, '\n') < 30);
    CHECK(text == has("- `sieve/v299[n=1]`"));
    CHECK(text == has("<code>&#60;&#47;script&#62;"));
    for (const char* markup : {"<b>", "@all", "](http", "|", "\n# h", "`a`"}) {
        CHECK_FALSE(text == has(markup));
    }
}

TEST_CASE("a run records its commit, which is its label unless one is given") {
    SKIP_UNLESS(is_installed("git"), "git is not installed");
    const TempDir folder;
    const auto names = [&](Arguments options) {
        options.insert(options.end(),
                       {"--lab", "outlinks", "--set", "n=8", "--device", "emulator"});
        const Results results = read_results(run_cases(options, {folder.path()}).folder);
        return std::pair(results.label, results.commit);
    };
    CHECK(names({}) == std::pair<std::string, std::string>());
    std::string commit = run_program({"sh", "-c",
                                      "git init -q && git -c user.name=a -c user.email=a@b "
                                      "commit -q --allow-empty -m one && git rev-parse HEAD"},
                                     {folder.path()})
                             .out;
    commit.pop_back();
    CHECK(names({}) == std::pair(commit, commit));
    CHECK(names({"--label", "driver 580"}) == std::pair(std::string("driver 580"), commit));
}
