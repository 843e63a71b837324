// The journal and what rests on it: resuming, rerunning, shards and merging.
#include "bench.h"
#include "support/wording.h"

#include <csignal>
#include <random>
#include <thread>

using namespace gpulab::test;
namespace fs = std::filesystem;

namespace {

void drop_last_bytes(const fs::path& file, std::size_t count) {
    fs::resize_file(file, fs::file_size(file) - count);
}

void run_shards(const Bench& bench, const std::string& arguments) {
    for (const std::string number : {"1", "2", "3"}) {
        std::string command = arguments;
        command += " --shard " + number + "/3";
        REQUIRE(bench.run(command, "part" + number).exit_code == 0);
    }
}

} // namespace

TEST_CASE("a run that is killed at random points and resumed equals a plain run") {
    Bench bench;
    bench.set("FAULTY_WRONG=7");
    constexpr std::size_t cases = 120;
    bench.write_sweep("good", cases, 5);
    const Finished plain = bench.run("s.yaml", "plain");
    fs::remove(bench / "log");

    std::mt19937 random(1);
    constexpr std::size_t kills = 9;
    for (std::size_t round = 0; round < kills && bench.log().size() + 6 < cases; ++round) {
        const std::size_t progress = bench.log().size() + 1 + random() % 6;
        Process run = bench.start("run s.yaml --device emulator --resume --out out");
        bench.wait_for_log(progress);
        std::this_thread::sleep_for(std::chrono::microseconds(random() % 10'000));
        kill(run.id(), std::array{SIGKILL, SIGTERM, SIGINT}[round % 3]);
        run.wait();
        REQUIRE(bench.logged_processes_are_gone());
    }
    const Finished resumed = bench.run("s.yaml --resume");
    CHECK(resumed.exit_code == 1);
    CHECK(resumed.answers() == plain.answers());
    CHECK(bench.log().size() <= cases + kills);
}

TEST_CASE("a torn last line costs one case, and --resume alone remembers the command") {
    const Bench bench;
    bench.write_sweep("good", 5);
    const Finished whole = bench.run("s.yaml --seed 9");
    drop_last_bytes(bench / "out/journal.jsonl", 20);
    for (int repeat = 0; repeat < 2; ++repeat) {
        const Finished resumed = bench.gpulab("run --resume", "out");
        CHECK(resumed.exit_code == 0);
        CHECK(resumed.answers() == whole.answers());
        CHECK(bench.log().size() == 6);
    }
    std::istringstream journal(read_file(bench / "out/journal.jsonl"));
    for (std::string line; std::getline(journal, line);) {
        CHECK(Json::accept(line));
    }
}

TEST_CASE("--resume refuses other work, and nothing overwrites earlier results") {
    Bench bench;
    bench.pretend_gpus("g");
    const std::string session = "runs: [{lab: faulty, variants: [good], params: {file: in.txt}}]";
    bench.write("s.yaml", session);
    bench.write("in.txt", "1");
    REQUIRE(bench.run("s.yaml").exit_code == 0);
    const std::string before = read_file(bench / "out/results.json");
    const auto refused = [&](const std::string& arguments, const std::string& message) {
        const Finished run = bench.gpulab("run s.yaml " + arguments, "out");
        CHECK(run.exit_code == 2);
        CHECK(run.err == has(message));
    };
    const std::string resume = "--device emulator --resume";
    refused("--device emulator", "already holds results");
    refused(resume + " --seed 2", ": the session or its seed changed");
    refused(resume + " --shard 1/2", "it holds shard 1/1");
    refused(resume + " --assume memory=1GiB", ": the options");
    refused("--device cuda --resume", "the options");
    bench.write("in.txt", "2");
    refused(resume, ": the input files changed");
    bench.write("in.txt", "1");
    bench.write("s.yaml", session + "\ntimeout: 5s");
    refused(resume, ": the session or its seed changed");
    bench.write("s.yaml", session);
    const std::string plugin = "tree/lib/gpulab/plugins/faulty.emulator.so";
    bench.write(plugin, read_file(bench / plugin) + "rebuilt");
    refused(resume, ": the plugins changed");
    CHECK(read_file(bench / "out/results.json") == before);
    CHECK(bench.log().size() == 1);
}

TEST_CASE("--resume finishes the cases of a GPU that had failed") {
    Bench bench;
    bench.pretend_gpus("gx");
    bench.write_sweep("good", 2);
    CHECK(bench.gpulab("run s.yaml --device each", "out").exit_code == 3);
    bench.pretend_gpus("gg");
    const Finished resumed = bench.gpulab("run s.yaml --device each --resume", "out");
    CHECK(resumed.exit_code == 0);
    CHECK(resumed.cases().size() == 4);
    CHECK(bench.log().size() == 4);
}

TEST_CASE("two runs cannot share an --out") {
    const Bench bench;
    const std::string hang = "--lab faulty --variant hang";
    const Process first = bench.start("run --device emulator --out out " + hang);
    bench.wait_for_log(1);
    const std::string journal = read_file(bench / "out/journal.jsonl");
    for (const char* more : {"", " --resume"}) {
        const Finished second = bench.run(hang + more);
        CHECK(second.exit_code == 2);
        CHECK(second.err == has("out is in use by another run"));
    }
    CHECK(read_file(bench / "out/journal.jsonl") == journal);
}

TEST_CASE("--rerun-failed runs just the failures, as they ran then") {
    Bench bench;
    bench.write_sweep("good", 5);
    bench.set("FAULTY_WRONG=4");
    REQUIRE(bench.run("s.yaml --seed 10", "first").exit_code == 1);
    CHECK(bench.gpulab("run --rerun-failed first --set n=5", "other").exit_code == 2);
    bench.set("FAULTY_WRONG=");
    const Finished rerun = bench.gpulab("run --rerun-failed first", "second");
    CHECK(rerun.exit_code == 0);
    CHECK(rerun.answers() == Arguments{R"(["faulty/good[n=4]","passed",{"answer":18}])"});
    CHECK(bench.run("s.yaml --rerun-failed first", "third").answers() == rerun.answers());
    CHECK(bench.gpulab("run --rerun-failed second").out == has("nothing to rerun"));
}

TEST_CASE("three shards merge into what a plain run gives, files included") {
    const Bench bench;
    bench.write_sweep("good, artifact", 7);
    run_shards(bench, "s.yaml");
    CHECK(bench.log().size() == 14);
    const Finished merged = bench.gpulab("merge part3 part1 part2 part1", "merged");
    CHECK(merged.exit_code == 0);
    CHECK(merged.cases() == bench.run("s.yaml", "plain").cases());
    CHECK(read_file(bench / "merged" / merged.cases()[13]["artifacts"]["n"].get<std::string>()) ==
          "7");

    CHECK(bench.gpulab("merge part1", "merged").exit_code == 2);
    CHECK(bench.gpulab("merge part1 --overwrite", "part2").exit_code == 2);
    CHECK(bench.run("s.yaml --resume", "merged").exit_code == 2);
    CHECK(bench.gpulab("merge part1 --overwrite", "merged").exit_code == 3);
}

TEST_CASE("merge names a missing, unfinished or foreign shard, and still writes the reports") {
    const Bench bench;
    bench.write_sweep("good", 6);
    run_shards(bench, "s.yaml");
    int merges = 0;
    const auto merge = [&](const std::string& folders, std::size_t cases) {
        const std::string out = "merged" + std::to_string(++merges);
        const Finished merged = bench.gpulab("merge " + folders, out);
        CHECK(merged.exit_code == 3);
        CHECK(merged.cases().size() == cases);
        CHECK(fs::exists(bench / out / "junit.xml"));
        return merged.absent();
    };
    CHECK(merge("part1 part3", 4) == R"(["shard 2/3 is missing"])");
    CHECK(merge("part1 gone part3", 4) == has("gone is missing"));
    CHECK(merge("gone", 0) == has("gone is missing"));

    bench.run("s.yaml --shard 2/3 --seed 2", "stale");
    CHECK(merge("stale part1 part3", 4) == has("shard 2/3 in stale is foreign"));
    bench.run("s.yaml --shard 2/4", "quarter");
    CHECK(merge("part1 quarter part3", 4) == has("differs in the number of shards"));

    drop_last_bytes(bench / "part2/journal.jsonl", 20);
    CHECK(merge("part1 part2 part3", 5) == has("shard 2/3 in part2: unfinished: 1 of 2 cases"));
}

TEST_CASE("a shard that only skips exits 0, and merge gives the verdict") {
    const Bench bench;
    bench.write("s.yaml", "runs: [{lab: faulty, variants: [good]},\n"
                          "       {lab: faulty, variants: [timed], requires: {kind: cuda}}]");
    run_shards(bench, "s.yaml --strict");
    const Finished merged = bench.gpulab("merge part1 part2 part3", "merged");
    CHECK(merged.exit_code == 3);
    CHECK(merged.out == has("--strict allows no skipped case"));
}

TEST_CASE("merge joins whole runs from several hosts") {
    Bench bench;
    bench.set("GPULAB_EMULATOR_DEVICES=2");
    bench.write_sweep("good", 2);
    const Finished here = bench.gpulab("run s.yaml --device each", "here");
    bench.set("FAULTY_WRONG=2");
    bench.gpulab("run s.yaml --device each", "there");
    std::string journal = read_file(bench / "there/journal.jsonl");
    const std::string host = "\"host\":" + here.cases()[0]["device"]["host"].dump();
    for (auto at = journal.find(host); at != std::string::npos; at = journal.find(host)) {
        journal.replace(at, host.size(), R"("host":"~other")");
    }
    bench.write("there/journal.jsonl", journal);

    const Finished merged = bench.gpulab("merge there here", "merged");
    CHECK(merged.exit_code == 1);
    CHECK(merged.cases().size() == 8);
    REQUIRE(merged.results["devices"].size() == 4);
    CHECK(merged.results["devices"][1]["verdict"] == "passed");
    CHECK(merged.results["devices"][2]["verdict"] == "failed");
    CHECK(merged.out == has("faulty/good[n=2] on ~other emulator:1"));
}

TEST_CASE("a full disk or an unwritable --out is named, and earlier results stay whole") {
    Bench bench;
    bench.set("FAULTY_LOG=/dev/null");
    bench.write_sweep("good", 60);
    bench.write("file", "");
    const Finished unwritable = bench.run("s.yaml", "file/out");
    CHECK(unwritable.exit_code == 3);
    CHECK(unwritable.err == has("cannot create file/out: Not a directory"));

    fs::create_directory(bench / "full");
    fs::create_symlink("/dev/full", bench / "full/journal.jsonl");
    const Finished full = bench.run("s.yaml", "full");
    CHECK(full.exit_code == 3);
    CHECK(full.err == has("cannot write full/journal.jsonl: No space left on device"));

    // A limit on the size of files makes writes fail part of the way, as a disk that fills does.
    const std::string limit = "ulimit -f 20";
    const Finished cut = bench.gpulab("run s.yaml --device emulator", "out", limit);
    CHECK(cut.exit_code == 3);
    CHECK(cut.err == has("cannot write out/journal.jsonl"));
    CHECK(cut.out == has("of 60 cases have no result"));
    CHECK(bench.run("s.yaml --resume").results["summary"]["passed"] == 60);

    const Finished merged = bench.gpulab("merge out", "merged");
    const Finished again = bench.gpulab("merge out --overwrite", "merged", limit);
    CHECK(again.exit_code == 3);
    CHECK(again.err == has("cannot write merged/results.json"));
    CHECK(again.results == merged.results);

    bench.set("FAULTY_WRONG=1");
    CHECK(bench.gpulab("run s.yaml --device emulator", "failing", limit).exit_code == 1);
}

TEST_CASE("a journal of format 1 still merges, and a newer one is refused by name") {
    const Bench bench;
    fs::copy(host_files() / "fixtures/format-1", bench / "old");
    const Finished merged = bench.gpulab("merge old", "merged");
    const Json recorded = Json::parse(read_file(bench / "old/results.json"));
    CHECK(merged.exit_code == 1);
    CHECK(merged.answers() == Finished{{}, recorded}.answers());
    CHECK(merged.results["summary"] == recorded["summary"]);

    bench.write("new/journal.jsonl", "{\"format\": 2}\n");
    const Finished resumed = bench.run("--lab faulty --variant good --resume", "new");
    CHECK(resumed.exit_code == 2);
    CHECK(resumed.err == has("new/journal.jsonl has format 2"));
}

TEST_CASE("a run that the first release began is finished by this one") {
    const Bench bench;
    fs::copy(host_files() / "fixtures/format-1-run", bench / "old");
    const Finished resumed = bench.gpulab("run --resume", "old");
    CHECK(resumed.exit_code == 0);
    CHECK(resumed.err == has("another release of gpulab began old"));
    REQUIRE(resumed.cases().size() == 3);
    CHECK(resumed.cases()[1]["values"]["sum"] == 8);
    CHECK(bench.gpulab("run --resume --seed 2", "old").err == has(wording::cannot_resume));
}

TEST_CASE("a case whose file cannot be written gets no result, and --resume runs it") {
    const Bench bench;
    const std::string command =
        "run --lab sieve --variant wheel --set hi=1e6 --set list=yes --device emulator";
    const Finished cut = bench.gpulab(command, "out", "ulimit -f 200");
    CHECK(cut.exit_code == 3);
    CHECK(cut.cases().empty());
    CHECK(cut.absent() == has("primes.txt: File too large"));
    CHECK(bench.gpulab(command + " --resume", "out").results["summary"]["passed"] == 1);
}
