#include "check/marking.h"

#include "check/feedback.h"
#include "check/sources.h"
#include "process/interrupt.h"
#include "report/progress.h"
#include "run/run.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

std::string path_sum(const fs::path& file) {
    return checksum(file.lexically_normal().string());
}

// Empty if the file cannot be read, which judging it then reports.
std::string contents_sum(const Exam& exam, const fs::path& file) {
    try {
        return checksum(joined_text(gather_sources(file, exam.problem_header)));
    } catch (const UsageError&) {
        return "";
    }
}

JournalHeader describe_marking(const Exam& exam) {
    RunOptions options = exam.options;
    options.timing = false; // times change no mark
    JournalHeader header = describe_run(exam.work, exam.choice, options);
    // Every file of a class must have had the same time.
    std::string timeouts;
    for (const Case& one : exam.cases()) {
        timeouts += fmt::format(" {}", one.timeout.count());
    }
    header.fingerprint.session = checksum(header.fingerprint.session + timeouts);
    return header;
}

} // namespace

Marker::Marker(const Exam& exam) : exam_(exam) {
    const fs::path& folder = exam.options.out;
    if (folder.empty()) {
        return;
    }
    if (fs::exists(folder / "results.csv") && !fs::exists(journal_path(folder))) {
        throw UsageError(
            fmt::format("{} already holds a results.csv; choose another --out", folder.string()));
    }
    journal_.emplace(folder, describe_marking(exam), exam.options.resume);
    for (const JournalEntry& entry : journal_->journal().entries) {
        const Mark mark = from_record(entry.result);
        marks_[mark.path_sum] = mark;
    }
}

void Marker::mark(std::span<const fs::path> files) {
    Progress progress(files.size(), files.size() > 1);
    std::atomic<std::size_t> next = 0;
    const auto serve = [&](const Device& device) {
        try {
            for (std::size_t i = next++; i < files.size() && !is_interrupted(); i = next++) {
                progress.begin(files[i]);
                progress.end(to_record(mark_one(files[i], device), exam_));
            }
        } catch (const Interrupted&) {
            return;
        } catch (...) {
            interrupt();
            throw;
        }
    };
    const std::vector<Device>& devices = exam_.choice.devices;
    std::vector<std::future<void>> threads(std::max(exam_.options.jobs, devices.size()));
    for (std::size_t i = 0; i < threads.size(); ++i) {
        threads[i] = std::async(std::launch::async, serve, std::cref(devices[i % devices.size()]));
    }
    for (auto& thread : threads) {
        thread.get();
    }
}

Mark Marker::mark_one(const fs::path& file, const Device& device) {
    Mark mark{file, path_sum(file), contents_sum(exam_, file)};
    {
        const std::lock_guard lock(mutex_);
        const auto earlier = marks_.find(mark.path_sum);
        if (earlier != marks_.end() && earlier->second.contents_sum == mark.contents_sum &&
            earlier->second.verdict != to_text(Grade::machine_fault)) {
            return earlier->second;
        }
    }
    const Judgement judgement = judge_file(exam_, file, device);
    mark.verdict = to_text(judgement.grade);
    mark.passed = judgement.passed();
    mark.reason = judgement.reason;
    mark.device = device.identity;
    mark.time = judgement.grade == Grade::passed ? judgement.cases.back().time : std::nullopt;

    const std::lock_guard lock(mutex_);
    if (mark.time && rivals_.empty()) {
        rivals_ = time_rivals(exam_, device);
    }
    mark.feedback = feedback_text(exam_, judgement, device, rivals_);
    if (journal_) {
        journal_->add({journal_->journal().entries.size(), to_record(mark, exam_)});
    }
    return marks_[mark.path_sum] = mark;
}

std::vector<Mark> Marker::marks() const {
    std::vector<Mark> marks;
    marks.reserve(marks_.size());
    for (const auto& entry : marks_) {
        marks.push_back(entry.second);
    }
    std::ranges::stable_sort(marks, {}, &Mark::file);
    return marks;
}

} // namespace gpulab::host
