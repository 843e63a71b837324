// junit.xml, results.csv, and the commands `compare` and `report`.
#include "report/reports.h"
#include "report/terminal.h"
#include "results/results_file.h"
#include "sample_results.h"
#include "support/gpulab.h"

#include <pugixml.hpp>

using namespace gpulab::host;
using namespace gpulab::test;

namespace {

std::string query(const std::string& xml, const char* xpath) {
    pugi::xml_document document;
    REQUIRE(document.load_string(xml.c_str()));
    return pugi::xpath_query(xpath).evaluate_string(document);
}

// The folder `old` holds one passed case, and `new` holds it again, 10% slower.
struct TwoRuns : TempDir {
    TwoRuns() {
        write("old/results.json", results_to_json(results_of({passed("wheel")})));
        write("new/results.json", results_to_json(results_of({passed("wheel", 1.1)})));
    }
    Outcome gpulab(const Arguments& arguments) const {
        return run_gpulab(arguments, {.folder = path()});
    }
};

} // namespace

TEST_CASE("JUnit marks each status, and counts them") {
    Results results = results_of({passed("a", 1500), ended("b", Status::failed),
                                  ended("c", Status::skipped), ended("d", Status::crashed),
                                  ended("e", Status::timeout), ended("f", Status::error)});
    results.absent = {"shard 2/3"};
    const std::string xml = junit_report(results, {});
    CHECK(query(xml, "concat(/*/@tests, /*/@failures, /*/@errors, /*/@skipped)") == "7141");
    CHECK(query(xml, "//testsuite[@name='sieve']/@errors") == "3");
    CHECK(query(xml, "//testcase[@name='sieve/a'][not(*)]/@time") == "1.500000");
    CHECK(query(xml, "//testsuite[@name='sieve']/@time") == "1.500000");
    CHECK(query(xml, "/*/@time") == "1.500000");
    CHECK(query(xml, "count(//*[starts-with(name(), 'test')][not(@time)])") == "0");
    CHECK(query(xml, "//testcase[@name='sieve/b']/failure") ==
          "the reason of b\nrerun: gpulab run --variant b");
    CHECK(query(xml, "//testcase[@name='sieve/c']/skipped/@message") == "the reason of c");
    CHECK(query(xml, "//testcase[@name='sieve/e']/error/@type") == "timeout");
    CHECK(query(xml, "//error[@type='absent']/@message") == "shard 2/3");
}

TEST_CASE("findings survive results.json, and are shown with their lines and advice") {
    Results results = results_of({ended("a", Status::failed)});
    results.cases[0].findings = {{"race",
                                  "two threads write <x>",
                                  "Add a barrier.",
                                  gpulab::Severity::error,
                                  {{"a.cu", 4, "x = 1;"}, {"b.cuh", 12, "x = 2;"}},
                                  3}};
    results = results_from_json(results_to_json(results), "");
    CHECK(query(junit_report(results, {}), "//failure") ==
          "a.cu:4: error: two threads write <x> (3 times)\n"
          "    4 | x = 1;\n"
          "  and at b.cuh:12\n"
          "   12 | x = 2;\n"
          "  Add a barrier.\n"
          "rerun: gpulab run --variant a");
    CHECK(html_report(results, {}) == has("   12 | x = 2;\\n  Add a barrier."));
}

TEST_CASE("JUnit names are unique, and users' text stays text") {
    Results results = results_of({passed("a"), passed("a", 1, card(1)), passed("a", 1, card(1))});
    results.name = "=1+1 <b> $(x) 'q' \"&\"";
    results.cases[0].lab = "v1.2";
    results.cases[0].output = std::string("]]>\x1B\xFF\0</system-out>", 19);
    const std::string xml = junit_report(results, {});
    CHECK(query(xml, "/*/@name") == results.name);
    CHECK(query(xml, "//testcase[@name='sieve/a on node cuda:0']/@classname") == "gpulab.v1_2");
    CHECK(query(xml, "count(//testcase[@name='sieve/a on node cuda:1'])") == "1");
    CHECK(query(xml, "count(//testcase)") == "3");
    CHECK(query(xml, "//system-out") == "]]>\uFFFD\uFFFD\uFFFD</system-out>");
}

TEST_CASE("CSV keeps numbers as numbers, and formulas as text") {
    Results results = results_of({passed("a", 0.25), ended("b", Status::failed)});
    results.name = "=1+1 <b> $(x) 'q'";
    results.cases[0].params = {{"file", std::string("@é;1.dat")}};
    results.cases[0].values = {{"first", std::int64_t{-4}}, {"sum", ~std::uint64_t{0}}};
    results.cases[1].reason = " -1, \"two\"\nlines";
    results.cases[1].metrics = {{"gb_per_s", 1.5}};
    CHECK(csv_report(results) ==
          "id,lab,variant,status,reason,session,device,device_name,host,uuid,method,median_ms,"
          "spread,samples,param.file,value.first,value.sum,metric.gb_per_s\n"
          "sieve/a,sieve,a,passed,,'=1+1 <b> $(x) "
          "'q',cuda:0,H200,node,GPU-0,events,0.25,0.005,11,\"'@é;1.dat\",-4,18446744073709551615,\n"
          "sieve/b,sieve,b,failed,\"' -1, \"\"two\"\"\nlines\",'=1+1 <b> $(x) "
          "'q',cuda:0,H200,node,GPU-0,,,,,,,,1.5\n");
}

TEST_CASE_FIXTURE(TwoRuns, "compare sets the exit code") {
    const Outcome slower = gpulab({"compare", "old", "new/results.json"});
    CHECK(slower.exit_code == 1);
    CHECK(slower.out == has("sieve/wheel: 1 ms -> 1.1 ms (+10.0%)"));
    CHECK(gpulab({"compare", "new", "old"}).exit_code == 0);
    CHECK(gpulab({"compare", "old", "new", "--threshold", "12%"}).exit_code == 0);
    CHECK(gpulab({"compare", "old", "new", "--threshold", "8"}).exit_code == 1);
    CHECK(Json::parse(gpulab({"compare", "old", "new", "--json"}).out)["cases"][0]["change"] ==
          "slower");
}

TEST_CASE_FIXTURE(TwoRuns, "compare and report refuse what they cannot use") {
    write("cut/results.json", read_file(path() / "old/results.json").substr(0, 100));
    const auto refusal = [&](const Arguments& arguments) {
        const Outcome outcome = gpulab(arguments);
        CHECK(outcome.exit_code == 2);
        return outcome.err;
    };
    CHECK(refusal({"compare", "old"}) == has("OLD NEW"));
    CHECK(refusal({"compare", "old", "absent"}) == has("absent"));
    CHECK(refusal({"compare", "old", "new", "--threshold", "0.05"}) ==
          has("could mean 0.05% or 5%"));
    CHECK(refusal({"compare", "old", "new", "--threshold", "much"}) == has("a percentage"));
    CHECK(refusal({"report", "cut"}) == has("cut/results.json is cut short"));
    CHECK(refusal({"report", "new", "--any-device"}) == has("without --baseline"));
    write("new/comparison.json", "{\"format\": 1}");
    CHECK(refusal({"report", "new"}) == has("comparison.json is damaged"));
}

TEST_CASE_FIXTURE(TwoRuns, "report writes the same files again, comparison included") {
    REQUIRE(gpulab({"report", "new", "--baseline", "old"}).exit_code == 0);
    CHECK(query(read_file(path() / "new/junit.xml"),
                "//testcase[@classname='gpulab.baseline']/failure/@type") == "slower");
    for (const char* name : {"junit.xml", "results.csv", "report.html"}) {
        const auto file = path() / "new" / name;
        const std::string first = read_file(file);
        remove(file);
        REQUIRE(gpulab({"report", "new"}).exit_code == 0);
        CHECK_MESSAGE((read_file(file) == first), name);
    }
}

TEST_CASE("a run against a baseline catches a changed answer, and says so in its reports") {
    constexpr std::string_view session =
        "runs: [{lab: pipeline, variants: fused, params: {n: 10}}]";
    const Run first = run_session(session);
    CHECK(run_session(session, "emulator", {"--baseline", first.folder}).exit_code == 0);

    Results planted = read_results(first.folder);
    planted.cases.at(0).values = {{"first", std::int64_t{-6}}};
    const auto baseline = first.scratch->write("planted.json", results_to_json(planted));
    const Run second = run_session(session, "emulator", {"--baseline", baseline});
    CHECK(second.exit_code == 1);
    CHECK(second.out == has("first was -6 and is -5"));
    CHECK(query(read_file(second.folder / "junit.xml"), "//failure/@type") == "changed_answer");
}

TEST_CASE("the terminal shows TFLOP/s beside the time, and other metrics after it") {
    Results results = results_of({passed("tuned", 4)});
    results.cases[0].metrics = {{"error", 2e-7}, {"tflop_per_s", 30}};
    const std::string text = terminal_view(results);
    CHECK(text == has("time  TFLOP/s  speed"));
    CHECK(text == has("4.00 ms     30.0  1.00x  error=2e-07  count=25"));
}
