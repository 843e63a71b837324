// report.html, as a browser shows it.
#include "browser.h"
#include "report/reports.h"
#include "sample_results.h"
#include "support/gpulab.h"

#include <fmt/format.h>

using namespace gpulab::host;
using namespace gpulab::test;

namespace {

CaseResult at_size(CaseResult result, std::uint64_t n) {
    result.id += fmt::format("[n={}]", n);
    result.given = {"n"};
    result.params = {{"n", n}};
    return result;
}

Results gpu_results() {
    std::vector<CaseResult> cases;
    for (const std::uint64_t n : {10, 100, 1000}) {
        cases.push_back(at_size(passed("plain", static_cast<double>(n) / 100), n));
        cases.push_back(at_size(passed("tuned", static_cast<double>(n) / 400), n));
        cases.back().metrics = {{"ceiling_share", 0.92}, {"gb_per_s", 4200}};
        cases.back().plots = {
            {"Conflicts", "chunk", "ways", {{"measured", {{static_cast<double>(n), 2}}}}, true}};
    }
    cases[0].tables = {{"Exchange", {"thread", "holds"}, {{"0", "0 1 2 3"}}}};
    cases.push_back(ended("wrong", Status::failed));
    return results_of(cases);
}

} // namespace

TEST_CASE("a profile's page shows estimates, a roofline, and a timeline by stream") {
    SKIP_WITHOUT_BROWSER();
    Profile profile{
        .timeline = {{"to_device", 0, 2000, "copy", 1}, {"kernel", 1000, 9000, "<b>", 2}}};
    profile.launches.push_back(
        {.kernel = "<b>",
         .estimate = Estimate{
             "h100", 8, "dram", "why", "What", {{"t.cu", 2, "", 0.5}}, true, 16, 4e6, 2e6}});
    const gpulab::GpuFigures gpu{.multiprocessors = 10,
                                 .clock_ghz = 2,
                                 .float_cycles = 0.25,
                                 .warpgroup_products = 1024,
                                 .dram_bytes_per_ns = 1000};
    const Json page = inspect(profile_html("t", profile, gpu), R"(
        return {cells: texts('.card td'), dot: texts('.series.colour-2 title'), spans: texts('.span title')};)");
    CHECK(page["cells"] ==
          "<b>|about 8 µs|dram: why. What50% at t.cu:2From a sample of its blocks.");
    CHECK(page["dot"] == "<b>: 500 at 2");
    CHECK(page["spans"] == "stream 1, copy to the device: 0 to 2|stream 2, <b>: 1 to 9");
}

TEST_CASE("a profile's page shows the source, and the lanes of a chosen line") {
    SKIP_WITHOUT_BROWSER();
    using enum gpulab::Count;
    const TempDir folder;
    const std::string path =
        folder.write("t.cu", "// </script><b>\nout[128 * i] = 1;\ntile[i][0] = 1;\n");
    Profile profile;
    profile.lines = {{"t.cu", 2, path, "", {}, {{"global_store", 4, {}, 32, 4}}},
                     {"t.cu", 3, path, "", {}, {{"shared_store", 4, {}, 8, 1}}}};
    for (int lane = 0; lane < 32; ++lane) {
        profile.lines[0].examples[0].offsets.emplace_back(512 * lane);
        profile.lines[1].examples[0].offsets.push_back(lane < 8 ? std::optional(128 * lane)
                                                                : std::nullopt);
    }
    profile.lines[0].counts[global_store_requests] = 1;
    profile.lines[0].counts[global_store_sectors] = 32;
    profile.lines[0].counts[ideal_global_store_sectors] = 4;
    profile.launches = {{.kernel = "second", .occupancy = 0.5, .lines = {profile.lines[1]}}};

    const Json page = inspect(profile_html("t", profile, {}), R"(
        const found = {source: texts('td.text'), bold: count('b'), waste: texts('.wastes li'),
                       cells: texts('.wasteful .number'), sectors: count('.sector')};
        all('tr.opens')[1].click();
        Object.assign(found, {sectorsLeft: count('.sector'), banks: count('.bank'),
                              idle: count('.idle'), extra: count('.extra')});
        pick('header select', '1: second');
        return {...found, facts: texts('.facts dd'), lines: count('tr.opens')};)");
    CHECK(page["source"].get<std::string>() == has("// </script><b>|out[128 * i] = 1;"));
    CHECK(page["bold"] == 0);
    CHECK(page["waste"] == "t.cu:2 stores 32 sectors a request where 4 would do: neighbouring "
                           "threads are 512 bytes apart");
    CHECK(page["cells"] == "2|1|32 (4)");
    CHECK(page["sectors"] == 32);
    CHECK(page["sectorsLeft"] == 0);
    CHECK(page["banks"] == 32);
    CHECK(page["idle"] == 24);
    CHECK(page["extra"] == 7);
    CHECK(page["facts"].get<std::string>() == has("50%"));
    CHECK(page["lines"] == 1);
}

TEST_CASE("the page fetches nothing, and no text can close its data") {
    Results results = results_of({passed("a")});
    results.name = "</script><!--";
    const std::string page = html_report(results, {});
    CHECK(page == has("default-src 'none'"));
    CHECK(page == has("\\u003c/script>\\u003c!--"));
    CHECK(page.find(" src=") == std::string::npos);
    CHECK(page.find("<link") == std::string::npos);
}

TEST_CASE("a GPU run shows its verdict, failures, baseline, ladder, sweep and pictures") {
    SKIP_WITHOUT_BROWSER();
    const Results results = gpu_results();
    Results before = results;
    before.cases[0].time = steady(0.2);
    before.cases[5].time = steady(2);
    const Json page = inspect(html_report(results, compare({"old", before}, results)), R"(
        const found = {
          order: all('section').map((part) => part.id).join(), headline: texts('.headline'),
          verdict: texts('.device .badge'), failure: texts('.failure .reason, .failure .command'),
          change: texts('#baseline tbody tr:first-child td'), ladder: texts('.ladder td.number'),
          bars: all('.bar').map((bar) => bar.offsetWidth), whiskers: count('.whisker'),
          cards: texts('.charts h3'), axes: texts('.charts .card:first-child .title'),
          dots: all('.chart').map((chart) => chart.querySelectorAll('circle').length).join(),
          table: texts('.lab-table td')};
        pick('#lab-0 select', 'n=10');
        return {...found, picked: texts('.ladder td.number')};)");
    CHECK(page["order"] == "devices,failures,baseline,lab-0,cases");
    CHECK(page["headline"] == "1 of 7 cases did not pass; 1 regression against the baseline");
    CHECK(page["verdict"] == "failed");
    CHECK(page["failure"] == "the reason of wrong|gpulab run --variant wrong");
    CHECK(page["change"] == "slower|sieve/tuned[n=1000]|2 ms|2.5 ms|+25.0%|");
    CHECK(page["ladder"] == "10 ms|0.5%|1.00×||2.5 ms|0.5%|4.00×|92%4,200 GB/s");
    CHECK(page["bars"][0].get<double>() / page["bars"][1].get<double>() ==
          doctest::Approx(4).epsilon(0.05));
    CHECK(page["whiskers"] == 2);
    CHECK(page["cards"] == "Time|Metrics|Conflicts|Exchange");
    CHECK(page["axes"] == "n (log scale)|median time (log scale)");
    CHECK(page["dots"] == "6,3,3");
    CHECK(page["table"] == "0|0 1 2 3");
    CHECK(page["picked"].get<std::string>() == has("100 µs|0.5%|1.00×||25 µs"));
}

TEST_CASE("TFLOP/s stand beside the time, and the variants' timelines share one axis") {
    SKIP_WITHOUT_BROWSER();
    std::vector cases{passed("serial", 4), passed("overlapped", 3)};
    cases[0].metrics = {{"error", 2e-7}, {"tflop_per_s", 30}};
    cases[1].metrics = {{"error", 1e-7}, {"tflop_per_s", 40}};
    cases[0].plots = {{"Timeline", "ms", "", {{"up", {{0, 2}}}, {"down", {{2, 4}}}}, false, true}};
    cases[1].plots = {{"Timeline", "ms", "", {{"up", {{0, 1}, {1, 2}}}}, false, true}};
    CaseResult sketched = passed("sketched");
    sketched.lab = "other";
    sketched.profile = Profile{.timeline = {{"to_device", 0, 8}, {"to_host", 8, 16}}};
    cases.push_back(sketched);
    const Json page = inspect(html_report(results_of(cases), {}), R"(
        const bars = all('#lab-0 .span').map((bar) => bar.getBBox());
        return {titles: texts('#lab-0 .ladder th.number'), names: texts('.chart .name'),
                row: texts('#lab-0 .ladder tbody tr:first-child .number'),
                bars: bars.map(({x, width}) => [x - bars[0].x, width]
                  .map((length) => Math.round(2 * length / bars[0].width))).join(' '),
                sketch: texts('#lab-1 .span title')};)");
    CHECK(page["titles"] == "Median|TFLOP/s|Spread|Speed-up|error");
    CHECK(page["row"] == "4 ms|30|0.5%|1.00×|2e-7");
    CHECK(page["names"] == "serial|overlapped|sketched");
    CHECK(page["bars"] == "0,2 2,2 0,1 1,1");
    CHECK(page["sketch"] == "to the device, 1: 0 to 8|to the host, 1: 8 to 16");
}

TEST_CASE("10,000 emulator cases show exact answers and no times, and can be filtered and sorted") {
    SKIP_WITHOUT_BROWSER();
    CaseResult untimed = passed("plain", 1, {"emulator", "emulator", "emulator"});
    untimed.time.reset();
    untimed.values = {{"sum", ~std::uint64_t{0}}};
    std::vector<CaseResult> cases;
    for (std::uint64_t n = 1; n <= 10'000; ++n) {
        cases.push_back(at_size(untimed, n));
    }
    cases[41].status = Status::skipped;
    const Json page = inspect(html_report(results_of(cases), {}), R"(
        const first = () => texts('#cases tbody tr:first-child .id');
        const found = {notice: texts('.notice'), answer: texts('#lab-0 td code'),
                       drawn: count('.bar, .chart'), rows: count('#cases tbody tr')};
        all('#cases .more')[0].click();
        found.more = count('#cases tbody tr');
        all('#cases th button')[1].click();
        all('#cases th button')[1].click();
        found.last = first();
        type('#cases input', 'PLAIN n=999');
        found.filtered = texts('#cases [role=status]');
        type('#cases input', '');
        pick('#cases select', 'skipped');
        pick('#lab-0 select', 'n=42');
        return {...found, skipped: first(), picked: texts('#lab-0 .badge')};)");
    CHECK(page["notice"].get<std::string>() == has("its cases have no times"));
    CHECK(page["answer"] == "sum=18446744073709551615");
    CHECK(page["drawn"] == 0);
    CHECK(page["rows"] == 50);
    CHECK(page["more"] == 100);
    CHECK(page["last"] == "sieve/plain[n=10000]");
    CHECK(page["filtered"] == "11 of 10,000 cases");
    CHECK(page["picked"] == "skipped");
    CHECK(page["skipped"] == "sieve/plain[n=42]");
}

TEST_CASE("text from sessions and plugins stays text in the browser") {
    SKIP_WITHOUT_BROWSER();
    const std::string text =
        "</script><!--<script>\"'><img src=x onerror=window.ran=1><b>&amp;{{data}}";
    const CaseResult shown{.id = text,
                           .lab = text,
                           .variant = text,
                           .params = {{text, text}},
                           .device = {text, text, text, text, text, text, text},
                           .status = Status::passed,
                           .values = {{text, text}, {"__proto__", text}},
                           .metrics = {{text, 1}},
                           .time = steady(1),
                           .artifacts = {{text, "javascript:ran=1"}},
                           .notes = {text},
                           .warnings = {text},
                           .tables = {{text, {text}, {{text}}}},
                           .plots = {{text, text, text, {{text, {{0, 0}}}}}},
                           .output = text + "\xFF"};
    CaseResult failed = ended(text, Status::failed);
    failed.reason = failed.rerun = text;
    Results results = results_of({shown, failed});
    results.name = results.started = text;
    results.environment = {{text, text}};
    results.absent = {text};
    const Json page =
        inspect(html_report(results, compare({text, results_of({passed(text)})}, results)), R"(
        all('.opens').forEach((row) => row.click());
        return {ran: window.ran ?? 0, markup: count('img, b, main script'), name: texts('h1'),
                reason: texts('.failure .reason'), cell: texts('.lab-table td'),
                link: all('.details a')[0].protocol};)");
    CHECK(page["ran"] == 0);
    CHECK(page["markup"] == 0);
    CHECK(page["name"] == text);
    CHECK(page["reason"] == text);
    CHECK(page["cell"] == text);
    CHECK(page["link"] == "file:");
}
