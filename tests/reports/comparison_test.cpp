#include "measure/processes.h"
#include "report/comparison_view.h"
#include "results/compare_times.h"
#include "results/comparison_file.h"
#include "sample_results.h"

#include <doctest/doctest.h>

#include <random>

using namespace gpulab::host;
using namespace gpulab::test;

namespace {

using Cases = std::vector<CaseResult>;

Comparison compared(const Cases& before, const Cases& after, const ComparisonRules& rules = {}) {
    return compare({"old", results_of(before), rules}, results_of(after));
}

// Each change with its device, if it has one, in the order shown.
std::string changes(const Cases& before, const Cases& after, const ComparisonRules& rules = {}) {
    std::string text;
    for (const CaseChange& change : compared(before, after, rules).cases) {
        text.append(text.empty() ? "" : ", ").append(to_text(change.change));
        text.append(change.device.empty() ? "" : " on ").append(change.device);
    }
    return text;
}

// Samples as a GPU gives them: a skewed scatter with rare stalls, around a median that drifts.
Time realistic(double ms, std::mt19937_64& random) {
    const auto uniform = [&] { return static_cast<double>(random() >> 11) * 0x1p-53; };
    const double drift = 0.99 + 0.02 * uniform();
    std::vector<double> samples(30);
    for (double& sample : samples) {
        sample = ms * drift * (1 + 0.03 * uniform() * uniform()) * (uniform() < 0.03 ? 3 : 1);
    }
    return time_of(samples);
}

// A chain of 26 short launches in 19 CUDA contexts on one H100, in microseconds.
constexpr std::array context_levels{59.2, 58.4, 59.0, 53.2, 53.6, 55.0, 55.2, 55.2, 53.5, 58.1,
                                    58.5, 58.3, 54.0, 54.3, 53.3, 58.3, 55.6, 59.2, 58.2};

// That chain, slowed by `factor`, as a run with so many processes stores it.
Time chain(double factor, std::size_t processes, std::mt19937_64& random) {
    Time time;
    for (std::size_t i = 0; i < processes; ++i) {
        const Time own = steady(context_levels.at(random() % context_levels.size()) * factor / 1e3);
        time = processes == 1 ? own : with_earlier_processes(own, time.samples_ms);
    }
    return time;
}

std::size_t usual_processes() {
    Time time = steady(1);
    while (!has_enough_processes(time, Role::ours, 0)) {
        ++time.processes;
    }
    return time.processes;
}

} // namespace

TEST_CASE("an estimate that grows is a regression, if it is for the same GPU") {
    const auto estimated = [](double microseconds, const char* gpu = "h100") {
        CaseResult result = passed("a");
        result.estimate = {gpu, microseconds, "launch"};
        return Cases{result};
    };
    CHECK(changes(estimated(100), estimated(104)) == "unchanged");
    CHECK(changes(estimated(100), estimated(106)) == "slower");
    CHECK(changes(estimated(100), estimated(50)) == "faster");
    CHECK(changes(estimated(100), estimated(900, "t4")) == "unchanged");
}

TEST_CASE("counts beyond the threshold are a regression, which names the line that rose most") {
    const auto counted = [](std::uint64_t first_line, std::uint64_t sectors) {
        CaseResult result = passed("a");
        Profile& profile = result.profile.emplace();
        for (const auto& [text, count] :
             Named<std::uint64_t>{{"x = big[i];", 900}, {"y = small[i];", sectors}}) {
            profile.lines.push_back({"a.cu", first_line++, "", text});
            profile.lines.back().counts[gpulab::Count::global_load_sectors] = count;
            profile.counts[gpulab::Count::global_load_sectors] += count;
        }
        return Cases{result};
    };
    CHECK(changes(counted(1, 100), counted(1, 150)) == "unchanged");
    CHECK(changes(counted(1, 100), counted(1, 151)) == "slower");
    CHECK(changes(counted(1, 100), counted(1, 151), {.threshold = 0.1}) == "unchanged");
    CHECK(changes(counted(1, 100), counted(1, 10)) == "faster");
    CHECK(compared(counted(1, 100), counted(7, 200)).cases[0].detail ==
          "global load sectors 1,000 -> 1,100 (+10.0%), most at a.cu:8");
    CHECK(compared({passed("a")}, counted(1, 100)).notes.at(0).ends_with("had --profile."));
}

TEST_CASE("property: noise is never a slowdown, and 10% always is") {
    std::mt19937_64 random(5);
    for (int round = 0; round < 500; ++round) {
        const Time before = realistic(1, random);
        REQUIRE(compare_times(before, realistic(1, random), 0.05) == Speed::same);
        REQUIRE(compare_times(before, realistic(1.1, random), 0.05) == Speed::slower);
        REQUIRE(compare_times(before, realistic(0.9, random), 0.05) == Speed::faster);
    }
}

TEST_CASE("property: a chain of launches is not slower by the luck of its processes, but by 10%") {
    std::mt19937_64 random(5);
    const std::size_t usual = usual_processes();
    const auto share_slower = [&](std::size_t before, std::size_t after, double factor) {
        constexpr int rounds = 2000;
        double slower = 0;
        for (int round = 0; round < rounds; ++round) {
            const Time old = chain(1, before, random);
            slower +=
                compare_times(old, chain(factor, after, random), 0.05) == Speed::slower ? 1 : 0;
        }
        return slower / rounds;
    };
    CHECK(share_slower(1, 1, 1) > 0.2); // why one process is not enough
    CHECK(share_slower(usual, usual, 1) <= 0.001);
    CHECK(share_slower(usual, usual, 1.1) >= 0.995);
    CHECK(share_slower(4, 4, 1) <= 0.005);
    CHECK(share_slower(1, usual, 1) <= 0.001);
    CHECK(share_slower(usual, 1, 1) <= 0.001);
    CHECK(share_slower(1, usual, 1.3) >= 0.995);
}

TEST_CASE("a comparison says when only one of its runs used several processes") {
    std::mt19937_64 random(5);
    CaseResult single = passed("a");
    CaseResult several = single;
    single.time = chain(1, 1, random);
    several.time = chain(1, usual_processes(), random);
    CHECK(compared({single}, {several}).notes.size() == 1);
    CHECK(compared({several}, {several}).notes.empty());
    CHECK(compared({single}, {single}).notes.empty());
}

TEST_CASE("a time needs several processes if launching or the host is much of it") {
    const auto varies = [](const char* method, double ms, double host_ms) {
        return varies_by_process({.method = method, .median_ms = ms, .host_ms = host_ms});
    };
    CHECK(varies("events", 0.03, 0.03));        // a dozen launches
    CHECK(varies("events", 0.11, 0.09));        // forty
    CHECK(varies("events", 5, 4));              // thousands
    CHECK_FALSE(varies("events", 0.006, 0.03)); // too short to move by 2 us
    CHECK_FALSE(varies("events", 0.03, 0.005)); // one launch
    CHECK_FALSE(varies("events", 5, 0.1));      // long kernels
    CHECK_FALSE(varies("events", 3000, 3000));  // too long to repeat
    CHECK(varies("wall", 1.3, 0.01));           // a graph
    CHECK_FALSE(varies("wall", 0.05, 0.04));    // too short to move by 20 us
}

TEST_CASE("a change that the samples do not prove is too noisy to tell") {
    const auto speed = [](const std::vector<double>& before, const std::vector<double>& after) {
        return compare_times(time_of(before), time_of(after), 0.05);
    };
    CHECK(speed({0.6, 0.8, 1, 1.3, 1.9}, {0.7, 0.9, 1.2, 1.5, 1.8}) == Speed::too_noisy);
    CHECK(speed({1}, {2}) == Speed::too_noisy);
    CHECK(speed({1, 1.02, 1.04}, {1.1, 1.12, 1.14}) == Speed::too_noisy);
    CHECK(speed({1, 1.01, 1.02, 1.03, 1.04}, {1.1, 1.11, 1.12, 1.13, 1.14}) == Speed::slower);
    CHECK(speed({1, 1.02, 1.04}, {5000}) == Speed::slower);
    CHECK(compare_times(steady(1), {"events", 2}, 0.05) == Speed::too_noisy);
    CHECK(compare_times(steady(1), steady(1.04), 0.05) == Speed::same);
    CHECK(compare_times(steady(1), steady(1.04), 0.02) == Speed::slower);
}

TEST_CASE("a change of less than two runs can resolve is no change") {
    CHECK(compare_times(steady(0.003), steady(0.0036), 0.05) == Speed::same);
    CHECK(compare_times(steady(0.0083), steady(0.007), 0.05) == Speed::same);
    CHECK(compare_times(steady(0.013), steady(0.021), 0.05) == Speed::slower);
    // Six launches, as two processes on one H100 timed them, and then one launch.
    const auto launching = [](double ms, double host_ms) {
        Time time = steady(ms);
        time.host_ms = host_ms;
        return time;
    };
    CHECK(compare_times(launching(0.0118, 0.019), launching(0.0142, 0.019), 0.05) == Speed::same);
    CHECK(compare_times(launching(0.0118, 0.019), launching(0.016, 0.019), 0.05) == Speed::slower);
    CHECK(compare_times(launching(0.0118, 0.003), launching(0.0142, 0.003), 0.05) == Speed::slower);
    const auto by_the_wall = [&](double ms) { return Time{"wall", ms, 0, steady(ms).samples_ms}; };
    CHECK(compare_times(by_the_wall(0.013), by_the_wall(0.021), 0.05) == Speed::same);
    CHECK(compare_times(by_the_wall(0.013), by_the_wall(0.04), 0.05) == Speed::slower);
}

TEST_CASE("a case that takes twice as long is slower, however few its samples") {
    for (const std::vector<double>& samples :
         std::vector<std::vector<double>>{{1500, 1620, 1700, 1760},
                                          {15, 16.2, 17, 17.6},
                                          {15, 16.2, 17.6},
                                          {1500, 1620, 1700, 4000},
                                          {2900, 3400},
                                          {7000}}) {
        std::vector<double> doubled = samples;
        for (double& sample : doubled) {
            sample *= 2;
        }
        CAPTURE(samples.back());
        CHECK(compare_times(time_of(samples), time_of(doubled), 0.05) == Speed::slower);
        CHECK(compare_times(time_of(doubled), time_of(samples), 0.05) == Speed::faster);
    }
    CHECK(compare_times(time_of({7000}), time_of({9000}), 0.05) == Speed::too_noisy);
}

TEST_CASE("a time that depends on the CPU must pass the threshold by its own scatter") {
    // The middle half spans 4%.
    const auto taking = [](double ms, Role role, const char* method) {
        std::vector<double> samples(200);
        for (std::size_t i = 0; i < samples.size(); ++i) {
            samples[i] = ms * (1 + 0.0004 * static_cast<double>(i * 117 % 200));
        }
        CaseResult result = passed("a");
        result.role = role;
        result.time = time_of(samples);
        result.time->method = method;
        return Cases{result};
    };
    const auto change = [&](double ms, Role role, const char* method) {
        return changes(taking(1, role, method), taking(ms, role, method));
    };
    CHECK(change(1.07, Role::ours, "events") == "slower");
    CHECK(change(1.07, Role::ours, "wall") == "too_noisy");
    CHECK(change(1.07, Role::peer, "events") == "too_noisy");
    CHECK(change(1.1, Role::ours, "wall") == "slower");
    CHECK(change(1.1, Role::peer, "events") == "slower");
}

TEST_CASE("many samples do not make up for a wide scatter") {
    const auto scattered = [](double ms) {
        std::vector<double> samples(1000);
        for (std::size_t i = 0; i < samples.size(); ++i) {
            samples[i] = ms * (1 + 0.0003 * static_cast<double>(i * 617 % 1000));
        }
        return time_of(samples);
    };
    CHECK(compare_times(scattered(1), scattered(1.1), 0.05) == Speed::too_noisy);
    CHECK(compare_times(scattered(1), scattered(1.2), 0.05) == Speed::slower);
}

TEST_CASE("a run that spends a stretch at the old speed is not proved slower") {
    std::vector<double> in_one_stretch(60, 6.3);
    std::vector<double> here_and_there(60, 6.3);
    for (std::size_t i = 0; i < 12; ++i) {
        in_one_stretch[15 + i] = 4.4;
        here_and_there[5 * i] = 4.4;
    }
    const Time before = time_of(std::vector<double>(60, 4.5));
    CHECK(compare_times(before, time_of(in_one_stretch), 0.05) == Speed::too_noisy);
    CHECK(compare_times(before, time_of(here_and_there), 0.05) == Speed::slower);
}

TEST_CASE("a case that passed must pass again") {
    const CaseResult skipped = ended("a", Status::skipped);
    const CaseResult crashed = ended("a", Status::crashed);
    CHECK(changes({passed("a")}, {passed("a")}) == "unchanged");
    CHECK(changes({passed("a")}, {crashed}) == "broken");
    CHECK(changes({passed("a")}, {skipped}) == "broken");
    CHECK(changes({passed("a")}, {passed("b")}) == "missing, added");
    CHECK(changes({passed("a")}, {passed("b")}, {.partial = true}) == "added");
    CHECK(changes({crashed}, {passed("a")}) == "fixed");
    CHECK(changes({crashed}, {crashed}) == "failing");
    CHECK(changes({}, {crashed}) == "failing");
    CHECK(changes({skipped}, {skipped}) == "unchanged");
    CHECK(changes({skipped}, {}) == "removed");
}

TEST_CASE("integers must repeat exactly, and reals within the stricter tolerance") {
    const auto with = [](const Scalar& value, double tolerance = 1e-6) {
        CaseResult result = passed("a");
        result.values = {{"x", value}};
        result.tolerances = {{"x", tolerance}};
        return Cases{result};
    };
    CHECK(changes(with(~std::uint64_t{0}), with(~std::uint64_t{1})) == "changed_answer");
    CHECK(changes(with(0.5), with(0.5 + 9e-7)) == "unchanged");
    CHECK(changes(with(0.5), with(0.5 + 2e-6)) == "changed_answer");
    CHECK(changes(with(0.5), with(0.6, 1)) == "changed_answer");
    CHECK(changes(with(0.5, 1), with(0.6)) == "changed_answer");
    CHECK(compared(with(0.5), {passed("a")}).cases.at(0).detail == "x was 0.5 and is absent");
}

TEST_CASE("times count only for the same GPU model and method, and never for a CPU peer") {
    CHECK(changes({passed("a")}, {passed("a", 2)}) == "slower");
    const Cases other_model{passed("a", 2, card(0, "H100"))};
    CHECK(changes({passed("a")}, other_model) == "unchanged");
    CHECK(compared({passed("a")}, other_model).notes.at(0).find("--any-device") !=
          std::string::npos);
    CHECK(changes({passed("a")}, other_model, {.any_device = true}) == "slower");

    CaseResult slow = passed("a", 2);
    SUBCASE("CPU peer") {
        slow.role = Role::cpu_peer;
    }
    SUBCASE("method") {
        slow.time->method = "wall";
    }
    SUBCASE("untimed") {
        slow.time.reset();
    }
    CHECK(changes({passed("a")}, {slow}) == "unchanged");
}

TEST_CASE("with several devices, each is compared with its own past") {
    const auto on = [](int index, double ms, const std::string& model = "H200") {
        return passed("a", ms, card(index, model));
    };
    CHECK(changes({on(0, 1), on(1, 2)}, {on(1, 2), on(0, 2)}) ==
          "slower on node cuda:0, unchanged on node cuda:1");
    CHECK(changes({on(0, 1), on(1, 1)}, {on(1, 1)}) ==
          "missing on node cuda:0, unchanged on node cuda:1");
    CHECK(changes({on(0, 1)}, {on(1, 1), on(2, 2)}) ==
          "slower on node cuda:2, unchanged on node cuda:1");
    CHECK(changes({on(0, 1), on(1, 3, "A100")}, {on(2, 4, "A100"), on(3, 1)}) ==
          "slower on node cuda:2, unchanged on node cuda:3");
}

TEST_CASE("the verdict needs something to compare, and all of the new results") {
    CHECK(judge(compared({passed("a")}, {passed("a", 0.5), passed("b")})) == ExitCode::passed);
    CHECK(judge(compared({passed("a")}, {passed("a", 2)})) == ExitCode::failed);
    CHECK(judge(compared({ended("a", Status::skipped)}, {passed("a")})) == ExitCode::no_verdict);
    Results incomplete = results_of({passed("a")});
    incomplete.absent = {"shard 2/3"};
    CHECK(judge(compare({"old", results_of({passed("a")})}, incomplete)) == ExitCode::no_verdict);
}

TEST_CASE("the view opens with the environment, and then lists regressions first") {
    Results before = results_of({passed("quick"), passed("slow"), passed("wrong"), passed("same")});
    Results after = results_of({passed("quick", 0.5), passed("slow", 1.1),
                                ended("wrong", Status::failed), passed("same")});
    before.environment = {{"toolkit", "12.9"}, {"gpulab", "1.0.0"}};
    after.environment = {{"toolkit", "13.0"}, {"gpulab", "1.0.0"}};
    before.cases[1].params = {{"block", std::uint64_t{256}}};
    after.cases[1].params = {{"block", std::uint64_t{128}}};
    for (CaseResult& result : after.cases) {
        result.device.driver = "590";
    }
    setenv("NO_COLOR", "1", 1);
    CHECK(comparison_view(compare({"old", before}, after)) == R"(Changed in the environment:
  driver             580 -> 590
  toolkit            12.9 -> 13.0

Against old, with a threshold of 5%:
  broken             sieve/wrong: passed before, now failed: the reason of wrong
                     rerun: gpulab run --variant wrong
  slower             sieve/slow: 1 ms -> 1.1 ms (+10.0%); the default block was 256 and is 128
  faster             sieve/quick: 1 ms -> 0.5 ms (-50.0%)
2 regressions: 1 broken, 1 slower, 1 faster, 1 unchanged
)");
}
