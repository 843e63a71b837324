// What one student handed in. Only source files are kept, and only in memory.
#pragma once

#include "mark/archive.h"

#include <optional>
#include <vector>

namespace gpulab::host {

// docs/marking.md states the same figures.
inline constexpr std::uint64_t max_unpacked_bytes = 100 << 20;
inline constexpr std::uint64_t max_source_bytes = 8 << 20; // of all a student's source files
inline constexpr std::size_t max_archive_entries = 10'000;
inline constexpr int max_archive_depth = 3;
inline constexpr std::size_t max_folder_depth = 32;

struct SubmittedFile {
    std::string path;         // an archive counts as a folder
    std::string plain_path{}; // as the student probably named it, before the site added a number
    std::uint64_t attachment = 0; // a later one replaces an earlier one of the same plain path
    std::string bytes{};
};

struct Submission {
    std::string id; // on the course site
    std::string student;
    std::string feedback_path{}; // empty if the site would take no feedback back
    bool is_late = false;
    std::vector<SubmittedFile> files{};
    std::vector<std::string> other_files{}; // the first paths that are not source code
    std::string problem{};                  // why it cannot be marked
};

// The parts of a path in an archive, whichever slash it has. An absolute path starts with "..".
std::vector<std::string> path_parts(std::string_view path);

// What a system, an editor or Git left there, such as __MACOSX.
bool is_clutter(std::span<const std::string> parts);

bool has_source_name(std::string_view path);

// Fills a submission. A file that is unreadable, unsafe or too large becomes its `problem`.
class SubmissionReader {
public:
    // `also_sources` are file names that count as source code whatever their extension.
    SubmissionReader(Submission submission, std::span<const std::string> also_sources)
        : submission_(std::move(submission)), also_sources_(also_sources) {}

    // `file` has all but the bytes.
    void add(const ArchiveEntry& entry, SubmittedFile file);

    Submission& submission() { return submission_; }

private:
    void add_at_depth(const ArchiveEntry& entry, SubmittedFile file, int depth);
    void add_archive(const ArchiveEntry& entry, const SubmittedFile& file, int depth);

    Submission submission_;
    std::span<const std::string> also_sources_;
    std::uint64_t unpacked_bytes_ = 0;
    std::uint64_t source_bytes_ = 0;
    std::size_t entries_ = 0;
};

} // namespace gpulab::host
