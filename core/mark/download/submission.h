// What one student handed in. Only source code is kept, and only in memory.
#pragma once

#include "check/sources.h"
#include "mark/download/archive.h"

#include <map>
#include <optional>
#include <vector>

namespace gpulab::host {

// docs/marking.md states the same figures.
inline constexpr std::uint64_t max_unpacked_bytes = 100 << 20;
inline constexpr std::uint64_t max_source_bytes = 8 << 20; // of all a student's source files
inline constexpr std::size_t max_archive_entries = 10'000;
inline constexpr int max_archive_depth = 3;
inline constexpr std::size_t max_folder_depth = 32;

// What is known of when a file came in.
struct Arrival {
    // On the site's clock, as "2026-10-01 23:59:00". There are two if its words can mean either.
    std::vector<std::string> times{};
    std::optional<bool> is_late{}; // by the site's own deadline
    // What a sheet says that was exported before this file came.
    std::vector<std::string> outdated_times{};
};

struct SubmittedFile {
    std::string path;         // an archive or a notebook counts as a folder
    std::string plain_path{}; // as the student probably named it, before the site added a number
    std::uint64_t attachment = 0; // a later one replaces an earlier one of the same plain path
    std::string bytes{};
    std::uint64_t attempt = 0; // higher for a later one
    bool may_be_prose = false; // it holds code, but was not handed in as a source file
    std::string exercise{};    // that a notebook's cell is checked against
    Arrival arrival{};
};

struct OtherFile {
    std::string path;
    bool may_hold_code = false; // such as a PDF or a picture
    std::uint64_t attempt = 0;
};

// The file that counts for an exercise. With no `file` and no `problem`, none was handed in.
struct ChosenFile {
    std::string file{};
    std::string code_sum{};  // the same for files that differ only in spacing and comments
    std::string path_sum{};  // under which the journal has its mark
    std::uint64_t order = 0; // higher for a file that came later, if the site tells
    bool may_be_prose = false;
    std::string problem{};            // why a person has to look
    Arrival arrival{};                // of the file or of its headers, whichever came last
    std::optional<Sources> sources{}; // absent if an earlier marking did not keep them
    std::string sources_sum{};        // under which a marking keeps those
};

struct Submission {
    std::string id; // in the download
    std::string student;
    std::string feedback_path{}; // empty if the site would take no feedback back
    bool is_late = false;        // by the site's own deadline
    std::vector<SubmittedFile> files{};
    std::vector<OtherFile> other_files{}; // the first that are not source code
    std::string problem{};                // why it cannot be marked
    std::string listed_id{};              // in the gradebook; empty if no row is surely its own
    bool is_of_group = false;
    bool is_only_listed = false;  // in the gradebook, and in no download
    bool may_be_in_group = false; // has no files, and the site does not list its groups' members
    std::string files_sum{};      // stays the same when its folder is renamed
    std::string group{};          // the same for the members of one, if the gradebook lists them
    std::vector<std::string> other_ids{};    // in the gradebook
    Arrival listed_arrival{};                // what the gradebook says
    std::vector<std::string> stated_times{}; // what the instructor says of this whole download
    // From the marking that --resume goes on with.
    std::map<std::string, ChosenFile> earlier{}; // by exercise
    std::optional<double> earlier_grade{};       // that the tests gave
    bool is_only_earlier = false;                // this download lacks it
};

// The parts of a path in an archive, whichever slash it has. An absolute path starts with "..".
std::vector<std::string> path_parts(std::string_view path);

// What a system, an editor or Git left there, such as __MACOSX.
bool is_clutter(std::span<const std::string> parts);

bool has_source_name(std::string_view path);
// Also a notebook or an archive.
bool may_be_handed_in(std::string_view path);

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
    void add_if_code(const ArchiveEntry& entry, SubmittedFile file);
    bool add_notebook(const SubmittedFile& file);
    void add_source(SubmittedFile file);
    void add_other(const SubmittedFile& file, bool may_hold_code);

    Submission submission_;
    std::span<const std::string> also_sources_;
    std::uint64_t unpacked_bytes_ = 0;
    std::uint64_t source_bytes_ = 0;
    std::size_t entries_ = 0;
};

} // namespace gpulab::host
