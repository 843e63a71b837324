#include "mark/judging/jobs.h"

#include "common/errors.h"
#include "common/names.h"
#include "mark/judging/from_judgement.h"
#include "run/run.h"
#include "run/runner.h"

#include <fmt/format.h>

#include <map>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

std::string path_sum(const fs::path& file) {
    return checksum(file.lexically_normal().string());
}

// Empty if the file cannot be read, which judging it then reports.
std::string contents_sum(const Suite& suite, const fs::path& file) {
    try {
        return checksum(joined_text(gather_sources(file, suite.problem_header)) +
                        join_words(suite.options.compiler_flags));
    } catch (const UsageError&) {
        return "";
    }
}

JournalHeader describe_marking(const Suite& suite) {
    RunOptions options = suite.options;
    options.timing = false; // times change no mark
    JournalHeader header = describe_run(suite.work, suite.choice, options);
    // Every file of a class must have had the same time.
    std::string timeouts;
    for (const Case& one : suite.cases()) {
        timeouts += fmt::format(" {}", one.timeout.count());
    }
    header.fingerprint.session = checksum(header.fingerprint.session + timeouts);
    return header;
}

JournalWriter open_journal(const Suite& suite, JournalHeader header) {
    const fs::path& folder = suite.options.out;
    if (!folder.empty() && fs::exists(folder / "results.csv") &&
        !fs::exists(journal_path(folder))) {
        throw UsageError(
            fmt::format("{} already holds a results.csv; choose another --out", folder.string()));
    }
    // An upgrade may bring other edge cases. The files are then judged again, with the same seed.
    if (const auto& earlier = suite.resumed;
        earlier && earlier->name == header.name && earlier->seed == header.seed &&
        earlier->fingerprint.version != header.fingerprint.version) {
        header.fingerprint.session = earlier->fingerprint.session;
    }
    return {folder, header, suite.options.resume};
}

// A journal may hold a mark as a case, with these four values.
Mark mark_from_case(const CaseResult& stored, const JournalHeader& header) {
    const auto value = [&](const char* name) {
        const Scalar* found = find_named(stored.values, name);
        if (found == nullptr) {
            throw UsageError("the journal in --out was not written by 'gpulab check'");
        }
        return to_text(*found);
    };
    return {stored.id,
            value("path"),
            value("contents"),
            header.fingerprint.session,
            parse_enum<Grade>(grade_names, value("verdict"), "verdict"),
            std::stoull(value("passed")),
            header.cases,
            stored.reason,
            stored.output,
            stored.device,
            stored.time};
}

// A stored mark with no `gap` has one as a build error in these words.
Mark with_gap(Mark mark) {
    if (!mark.gap && mark.verdict == Grade::build_error &&
        (matches_pattern("*: error: the emulator*", mark.reason) ||
         matches_pattern("*error: thrust/*: No such file*", mark.reason))) {
        mark.gap = mark.reason;
    }
    return mark;
}

} // namespace

std::map<std::string, Mark> latest_marks(const Journal& journal) {
    std::map<std::string, Mark> marks;
    for (const JournalEntry& entry : journal.entries) {
        const Mark mark = mark_from_case(entry.result, journal.header);
        marks[mark.path_sum] = mark;
    }
    for (const Mark& mark : journal.marks) {
        marks[mark.path_sum] = with_gap(mark);
    }
    return marks;
}

void judge_unmarked(std::span<const MarkingJob> all, const Suite& any, JournalWriter& journal) {
    const auto earlier = latest_marks(journal.journal());
    Queue queue;
    for (std::size_t job = 0; job < all.size(); ++job) {
        const Mark& mark = all[job].mark;
        const auto known = earlier.find(mark.path_sum);
        if (known == earlier.end() || !is_mark_of(known->second, mark) ||
            known->second.verdict == Grade::machine_fault) {
            queue.jobs.push_back(job);
        }
    }
    const std::vector<Device>& devices = any.choice.devices;
    for (std::size_t i = 0; i < std::max(any.options.jobs, devices.size()); ++i) {
        queue.devices.push_back(devices[i % devices.size()]);
    }
    JobSet jobs{{queue},
                [&](std::size_t job) { return all[job].mark.file; },
                [&](DeviceWorker& worker, std::span<const std::size_t> batch) {
                    const MarkingJob& job = all[batch.front()];
                    return std::vector<JobResult>{job.complete(job.mark, worker.device())};
                }};
    jobs.shows_progress = all.size() > 1;
    run_jobs(jobs, any.work.catalog, journal);
}

std::vector<Mark> mark_files(const Suite& suite, std::span<const fs::path> files) {
    const JournalHeader header = describe_marking(suite);
    JournalWriter journal = open_journal(suite, header);
    MarkBuilder marker(suite);
    std::vector<MarkingJob> jobs;
    for (const fs::path& file : files) {
        jobs.push_back(
            {{file, path_sum(file), contents_sum(suite, file), header.fingerprint.session},
             [&](Mark mark, const Device& device) {
                 return marker.complete(std::move(mark), judge_file(suite, file, device), device);
             }});
    }
    judge_unmarked(jobs, suite, journal);

    std::vector<Mark> marks;
    for (auto& [path, mark] : latest_marks(journal.journal())) {
        marks.push_back(std::move(mark));
    }
    std::ranges::stable_sort(marks, {}, &Mark::file);
    return marks;
}

} // namespace gpulab::host
