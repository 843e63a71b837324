#include "check/marking.h"

#include "check/feedback.h"
#include "check/sources.h"
#include "common/errors.h"
#include "common/names.h"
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
        return checksum(joined_text(gather_sources(file, suite.problem_header)));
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

// The first release stored a mark as a case, with these four values.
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

// The latest mark of each file, by its `path_sum`.
std::map<std::string, Mark> latest_marks(const Journal& journal) {
    std::map<std::string, Mark> marks;
    for (const JournalEntry& entry : journal.entries) {
        const Mark mark = mark_from_case(entry.result, journal.header);
        marks[mark.path_sum] = mark;
    }
    for (const Mark& mark : journal.marks) {
        marks[mark.path_sum] = mark;
    }
    return marks;
}

class Marker {
public:
    explicit Marker(const Suite& suite) : suite_(suite) {}

    // `mark` has the file's name and checksums.
    Mark complete(Mark mark, DeviceWorker& worker) {
        const Judgement judgement = judge_file(suite_, mark.file, worker);
        mark.verdict = judgement.grade;
        mark.passed = judgement.passed();
        mark.total = suite_.cases().size();
        mark.reason = judgement.reason;
        mark.device = worker.device().identity;
        mark.time = judgement.grade == Grade::passed ? judgement.cases.back().time : std::nullopt;
        for (const CaseResult& result : judgement.cases) {
            mark.cases.push_back(
                {result.id, result.status, result.reason, result.findings,
                 result.profile ? std::optional(result.profile->counts) : std::nullopt});
        }
        const std::lock_guard lock(mutex_);
        // Counts are shown once the answers are right: for a pass, or beside a broken limit.
        const auto& own = judgement.counted;
        const bool shows_counts =
            own && (judgement.grade == Grade::passed || own->status != Status::passed);
        try {
            if (mark.time && timed_.empty()) {
                timed_ = time_built_in_variants(suite_, worker);
            }
            if (shows_counts && counted_[own->id].empty()) {
                counted_[own->id] = count_built_in_variants(suite_, *own);
            }
        } catch (const MachineError& error) { // the mark does not depend on these
            fmt::print(stderr, "gpulab: cannot run the lab's variants: {}\n", error.what());
            worker.discard();
        }
        mark.feedback = feedback_text(suite_, judgement, worker.device(),
                                      {timed_, counted_[shows_counts ? own->id : ""]});
        return mark;
    }

private:
    const Suite& suite_;
    std::mutex mutex_;
    // The lab's variants run once, when the first file needs them.
    std::vector<CaseResult> timed_;
    std::map<std::string, std::vector<CaseResult>> counted_; // by the id of the solution's case
};

} // namespace

std::vector<Mark> mark_files(const Suite& suite, std::span<const fs::path> files) {
    const JournalHeader header = describe_marking(suite);
    JournalWriter journal = open_journal(suite, header);
    const auto earlier = latest_marks(journal.journal());
    std::vector<Mark> pending;
    Queue queue;
    for (const fs::path& file : files) {
        const Mark mark{file, path_sum(file), contents_sum(suite, file),
                        header.fingerprint.session};
        const auto known = earlier.find(mark.path_sum);
        if (known == earlier.end() || known->second.contents_sum != mark.contents_sum ||
            known->second.suite_sum != mark.suite_sum ||
            known->second.verdict == Grade::machine_fault) {
            queue.jobs.push_back(pending.size());
            pending.push_back(mark);
        }
    }
    const std::vector<Device>& devices = suite.choice.devices;
    for (std::size_t i = 0; i < std::max(suite.options.jobs, devices.size()); ++i) {
        queue.devices.push_back(devices[i % devices.size()]);
    }

    Marker marker(suite);
    JobSet jobs{{queue},
                [&](std::size_t job) { return pending[job].file; },
                [&](DeviceWorker& worker, std::span<const std::size_t> batch) {
                    return std::vector<JobResult>{marker.complete(pending[batch.front()], worker)};
                }};
    jobs.shows_progress = files.size() > 1;
    run_jobs(jobs, suite.work.catalog, journal);

    std::vector<Mark> marks;
    for (auto& [path, mark] : latest_marks(journal.journal())) {
        marks.push_back(std::move(mark));
    }
    std::ranges::stable_sort(marks, {}, &Mark::file);
    return marks;
}

} // namespace gpulab::host
