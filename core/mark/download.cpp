#include "mark/download.h"

#include "common/errors.h"
#include "common/files.h"
#include "common/names.h"
#include "mark/layout.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

void visit_download(const fs::path& path, const EntryVisitor& visit) {
    try {
        visit_folder_or_archive(path, visit);
    } catch (const UnreadableArchive& error) {
        throw UsageError(fmt::format("cannot read {} as a folder or an archive: {}", path.string(),
                                     error.what()));
    }
}

std::string joined(std::span<const std::string> parts) {
    return fmt::format("{}", fmt::join(parts, "/"));
}

// The receipt starts with "Name: FULL NAME (USER)".
void read_receipt(const ArchiveEntry& entry, Submission& submission) try {
    const std::string text = entry.kind == ArchiveEntry::Kind::file ? entry.read(1024) : "";
    const std::string line = text.substr(0, text.find_first_of("\r\n"));
    const std::size_t colon = line.find(": ");
    const std::size_t open = line.rfind(" (");
    if (colon < open && open != std::string::npos && line.ends_with(')')) {
        const std::string user = line.substr(open + 2, line.size() - open - 3);
        if (submission.id.ends_with("_" + user)) {
            submission.id = user;
            submission.student = line.substr(colon + 2, open - std::min(open, colon + 2));
        }
    }
} catch (const UnreadableArchive&) {
    return; // the file names then give the user
}

// Without a receipt, the title is what all the names start with.
void remove_blackboard_title(std::map<std::string, SubmissionReader>& students) {
    const std::string& first = students.begin()->first;
    const std::string& last = students.rbegin()->first;
    const std::string common(first.begin(), std::ranges::mismatch(first, last).in1);
    for (auto& [whole, reader] : students) {
        if (Submission& submission = reader.submission(); submission.id == whole) {
            submission.id = submission.student = whole.substr(common.rfind('_') + 1);
        }
    }
}

class DownloadReader {
public:
    DownloadReader(const fs::path& path, std::span<const std::string> file_names,
                   const fs::path& out)
        : path_(path), file_names_(file_names),
          out_(path_parts(fs::weakly_canonical(fs::absolute(out))
                              .lexically_relative(fs::weakly_canonical(fs::absolute(path)))
                              .string())) {}

    // The names are read first, because only all of them together tell which site they are from.
    Download read(const std::string& due) {
        Listing listing;
        visit_download(path_, [&](const ArchiveEntry& entry) {
            if (PathParts parts = path_parts(entry.path); counts(parts) && parts[0] != "..") {
                listing.emplace(std::move(parts), entry.kind);
            }
        });
        const Layout layout(listing, path_, file_names_);
        for (const auto& [parts, kind] : listing) {
            if (const auto owner = layout.owner(parts)) {
                latest_attempts_[owner->id] = std::max(latest_attempts_[owner->id], owner->attempt);
            }
        }
        visit_download(path_, [&](const ArchiveEntry& entry) { add(entry, layout, due); });
        if (students_.empty()) {
            throw UsageError(fmt::format("{} holds no student's folder, archive or source file",
                                         path_.string()));
        }
        if (layout.site() == Site::blackboard) {
            remove_blackboard_title(students_);
        }
        Download download{layout.site()};
        for (auto& [id, reader] : students_) {
            download.submissions.push_back(std::move(reader.submission()));
        }
        for (const std::string& stray : strays_) {
            download.submissions.push_back(
                {.student = stray, .problem = "its name does not say which student it belongs to"});
        }
        return download;
    }

private:
    bool counts(const PathParts& parts) const {
        const bool is_in_out = !out_.empty() && out_[0] != ".." &&
                               std::ranges::mismatch(parts, out_).in2 == out_.end();
        return !parts.empty() && !is_clutter(parts) && !is_in_out;
    }

    void add(const ArchiveEntry& entry, const Layout& layout, const std::string& due) {
        PathParts parts = path_parts(entry.path);
        if (!counts(parts)) {
            return;
        }
        const auto owner = layout.owner(parts);
        if (!owner) {
            const bool escapes = std::ranges::count(parts, "..") > 0;
            if (escapes || entry.kind != ArchiveEntry::Kind::folder) {
                strays_.insert(escapes ? entry.path
                                       : parts[std::min(layout.depth(), parts.size() - 1)]);
            }
            return;
        }
        if (owner->attempt != latest_attempts_.at(owner->id)) {
            return;
        }
        SubmissionReader& reader =
            students_.try_emplace(owner->id, Submission{owner->id, owner->student}, file_names_)
                .first->second;
        Submission& submission = reader.submission();
        submission.is_late |= owner->is_late || (!due.empty() && owner->attempt > due);
        if (owner->is_receipt) {
            read_receipt(entry, submission);
        }
        // Canvas knows a student by the latest attachment, and Moodle by the folder of files.
        if (std::uint64_t& latest = latest_attachments_[owner->id];
            submission.feedback_path.empty() || owner->attachment > latest) {
            latest = owner->attachment;
            submission.feedback_path = owner->feedback_path;
        }
        if (!owner->is_receipt) {
            parts.erase(parts.begin(), parts.begin() + static_cast<long>(layout.depth()));
            parts[0] = owner->own_name;
            SubmittedFile file{joined(std::span(parts).subspan(parts[0].empty() ? 1 : 0))};
            parts[0] = layout.site() == Site::canvas ? without_canvas_suffix(parts[0]) : parts[0];
            file.plain_path = joined(std::span(parts).subspan(parts[0].empty() ? 1 : 0));
            file.attachment = owner->attachment;
            reader.add(entry, std::move(file));
        }
    }

    const fs::path& path_;
    std::span<const std::string> file_names_;
    PathParts out_;
    std::map<std::string, std::string> latest_attempts_;
    std::map<std::string, std::uint64_t> latest_attachments_;
    std::map<std::string, SubmissionReader> students_;
    std::set<std::string> strays_;
};

} // namespace

Download read_download(const fs::path& path, std::span<const std::string> file_names,
                       const std::string& due, const fs::path& out) {
    return DownloadReader(path, file_names, out).read(due);
}

Submission read_one_submission(const fs::path& path, std::span<const std::string> file_names) {
    SubmissionReader reader({"you", "you"}, file_names);
    if (const std::string name = path.filename(); fs::is_regular_file(path)) {
        reader.add({name, ArchiveEntry::Kind::file, fs::file_size(path),
                    [&](std::uint64_t) { return read_file(path); }},
                   {name, name});
    } else {
        visit_download(
            path, [&](const ArchiveEntry& entry) { reader.add(entry, {entry.path, entry.path}); });
    }
    return std::move(reader.submission());
}

} // namespace gpulab::host
