#include "mark/download.h"

#include "common/errors.h"
#include "common/files.h"
#include "common/names.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

using Parts = std::vector<std::string>;

constexpr std::string_view classroom_ending = "-submissions";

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

// "ann.tar.gz" gives "ann", and "a.b.smith.cu" gives "a.b.smith".
std::string without_extension(const std::string& name) {
    const fs::path stem = fs::path(name).stem();
    return stem.extension() == ".tar" || stem.extension() == ".cu" ? stem.stem() : stem;
}

// Where the students' files and folders are, and whose each one is.
class Layout {
public:
    Layout(const std::map<Parts, ArchiveEntry::Kind>& listing, std::string outer_name,
           std::span<const std::string> file_names)
        : folder_name_(std::move(outer_name)) {
        // Unpacking a download and packing it again puts a folder around it.
        for (list_top(listing); site_ == Site::plain && is_wrapper(listing); list_top(listing)) {
            folder_name_ = top_.begin()->first;
            ++depth_;
        }
        if (site_ == Site::plain && folder_name_.ends_with(classroom_ending)) {
            site_ = Site::github;
        }
        const auto is_asked_for = [&](const auto& item) {
            return std::ranges::any_of(file_names, std::bind_front(same_name, item.first));
        };
        is_one_student_ = site_ == Site::plain && std::ranges::any_of(top_, is_asked_for) &&
                          std::ranges::none_of(listing, [&](const auto& entry) {
                              const std::string& name = entry.first.back();
                              return has_archive_name(name) || (entry.first.size() > depth_ + 1 &&
                                                                is_asked_for(std::pair(name, 0)));
                          });
    }

    Site site() const { return site_; }
    std::size_t depth() const { return depth_; }

    // Nothing for a name that is no student's.
    std::optional<SiteName> owner(const std::string& name) const {
        if (is_one_student_) {
            return SiteName{folder_name_, folder_name_, name, folder_name_ + "/feedback.txt"};
        }
        if (site_ != Site::plain && site_ != Site::github) {
            return read_site_name(site_, name);
        }
        const bool is_folder = top_.at(name);
        if (!is_folder && !has_source_name(name) && !has_archive_name(name)) {
            return std::nullopt;
        }
        const std::string whole = is_folder ? name : without_extension(name);
        const std::string slug =
            site_ == Site::github ? folder_name_.substr(0, folder_name_.rfind('-') + 1) : "";
        const std::string id = whole.substr(whole.starts_with(slug) ? slug.size() : 0);
        return SiteName{id, id, is_folder ? "" : name, whole + "/feedback.txt"};
    }

private:
    void list_top(const std::map<Parts, ArchiveEntry::Kind>& listing) {
        top_.clear();
        for (const auto& [parts, kind] : listing) {
            if (parts.size() > depth_) {
                top_[parts[depth_]] |=
                    parts.size() > depth_ + 1 || kind != ArchiveEntry::Kind::file;
            }
        }
        Parts names;
        for (const auto& [name, is_folder] : top_) {
            names.push_back(name);
        }
        site_ = site_of(names);
    }

    // A lone folder is one student's if it holds source files of its own, or only one thing.
    bool is_wrapper(const std::map<Parts, ArchiveEntry::Kind>& listing) const {
        if (top_.size() != 1 || !top_.begin()->second) {
            return false;
        }
        std::set<std::string> inside;
        for (const auto& [parts, kind] : listing) {
            if (parts.size() > depth_ + 1) {
                inside.insert(parts[depth_ + 1]);
            }
        }
        return site_of(Parts(inside.begin(), inside.end())) != Site::plain ||
               (!inside.empty() && matches_pattern("*submissions*", top_.begin()->first)) ||
               (inside.size() > 1 && std::ranges::none_of(inside, has_source_name));
    }

    std::string folder_name_;
    std::size_t depth_ = 0;
    std::map<std::string, bool> top_; // whether each is a folder
    Site site_ = Site::plain;
    bool is_one_student_ = false;
};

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
        std::map<Parts, ArchiveEntry::Kind> listing;
        visit_download(path_, [&](const ArchiveEntry& entry) {
            if (Parts parts = path_parts(entry.path); counts(parts) && parts[0] != "..") {
                listing.emplace(std::move(parts), entry.kind);
            }
        });
        const std::string name = fs::canonical(path_).filename();
        const Layout layout(listing, fs::is_directory(path_) ? name : without_extension(name),
                            file_names_);
        for (const auto& [parts, kind] : listing) {
            if (const auto owner = owner_of(parts, layout)) {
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
    bool counts(const Parts& parts) const {
        const bool is_in_out = !out_.empty() && out_[0] != ".." &&
                               std::ranges::mismatch(parts, out_).in2 == out_.end();
        return !parts.empty() && !is_clutter(parts) && !is_in_out;
    }

    static std::optional<SiteName> owner_of(const Parts& parts, const Layout& layout) {
        const std::size_t depth = layout.depth();
        return parts.size() > depth && parts[0] != ".." && parts[depth] != ".."
                   ? layout.owner(parts[depth])
                   : std::nullopt;
    }

    void add(const ArchiveEntry& entry, const Layout& layout, const std::string& due) {
        Parts parts = path_parts(entry.path);
        if (!counts(parts)) {
            return;
        }
        const auto owner = owner_of(parts, layout);
        if (!owner) {
            const bool escapes = std::ranges::count(parts, "..") > 0;
            if (escapes ||
                (parts.size() > layout.depth() && entry.kind != ArchiveEntry::Kind::folder)) {
                strays_.insert(escapes ? entry.path : parts[layout.depth()]);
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
    Parts out_;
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
