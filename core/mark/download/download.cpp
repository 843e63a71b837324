#include "mark/download/download.h"

#include "common/errors.h"
#include "common/files.h"
#include "common/names.h"
#include "mark/download/layout.h"
#include "mark/text/source_code.h"
#include "mark/text/spelling.h"
#include "run/fingerprint.h"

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

void read_receipt(const Site& site, const ArchiveEntry& entry, Submission& submission) try {
    const std::string text = entry.kind == ArchiveEntry::Kind::file ? entry.read(65536) : "";
    if (holds_cuda(text)) { // it was typed into the site
        submission.other_files.push_back({fs::path(entry.path).filename(), true});
    }
    if (const auto [user, name] = site.read_receipt(text);
        !user.empty() && submission.id.ends_with("_" + user)) {
        submission.id = user;
        submission.student = name;
    }
} catch (const UnreadableArchive&) {
    return; // the file names then give the user
}

// Without a receipt, the title is the assignment's, or else what all the names start with.
std::string id_without_title(const std::string& whole, const std::string& title,
                             const std::string& first, const std::string& last) {
    for (std::size_t at = 0; (at = whole.find('_', at + 1)) != std::string::npos;) {
        if (words_in(folded(whole.substr(0, at))) == words_in(folded(title))) {
            return whole.substr(at + 1);
        }
    }
    const std::string common(first.begin(), std::ranges::mismatch(first, last).in1);
    return whole.substr(common.rfind('_') + 1);
}

struct Attempt {
    SiteName name; // of its latest attachment
    SubmissionReader reader;
};

// Puts them in order of time. False if their names do not tell the order.
bool sort_by_time(std::vector<Attempt*>& attempts) {
    if (std::ranges::any_of(attempts, [](auto* one) { return one->name.times.empty(); })) {
        return false;
    }
    std::ranges::stable_sort(attempts, {}, [](auto* one) { return one->name.times.front(); });
    return std::ranges::is_sorted(attempts, {}, [](auto* one) { return one->name.times.back(); });
}

std::uint64_t time_as_number(std::string time) {
    std::erase_if(time, [](char c) { return c == '-' || c == ':' || c == ' '; });
    return std::stoull(time);
}

Submission join_attempts(std::vector<Attempt*> attempts, const Site& site) {
    const bool is_ordered = sort_by_time(attempts);
    const SiteName& last = attempts.back()->name;
    Submission all{last.id, last.student, last.feedback_path};
    std::string code;
    for (Attempt* attempt : attempts) {
        Submission& one = attempt->reader.submission();
        const std::vector<std::string>& times = attempt->name.times;
        const std::uint64_t number = is_ordered ? time_as_number(times.front()) : 0;
        if (one.id != last.id) { // from a receipt
            all.id = one.id;
            all.student = one.student;
        }
        all.is_late |= one.is_late;
        if (!one.problem.empty() && is_ordered && attempt != attempts.back()) {
            one.files.clear();
            one.other_files = {{"the attempt of " + attempt->name.attempt, true}};
        } else if (!one.problem.empty()) {
            all.problem = one.problem;
        }
        for (SubmittedFile& file : one.files) {
            code += file.bytes;
            file.attempt = number;
            file.arrival = {times,
                            site.flags_late_work ? std::optional(one.is_late) : std::nullopt};
            if (!is_ordered && attempts.size() > 1) {
                file.path = attempt->name.attempt + '/' + file.path;
            }
            all.files.push_back(std::move(file));
        }
        for (OtherFile& file : one.other_files) {
            file.attempt = number;
            all.other_files.push_back(std::move(file));
        }
    }
    all.files_sum = all.files.empty() ? "" : checksum(code);
    return all;
}

class DownloadReader {
public:
    DownloadReader(const fs::path& path, std::span<const std::string> file_names,
                   const fs::path& out, const NameHints& hints)
        : path_(path), file_names_(file_names), hints_(hints),
          out_(path_parts(fs::weakly_canonical(fs::absolute(out))
                              .lexically_relative(fs::weakly_canonical(fs::absolute(path)))
                              .string())) {}

    // The names are read first, because only all of them together tell which site they are from.
    Download read() {
        Listing listing;
        visit_download(path_, [&](const ArchiveEntry& entry) {
            if (PathParts parts = path_parts(entry.path); counts(parts) && parts[0] != "..") {
                listing.emplace(std::move(parts), entry.kind);
            }
        });
        const Layout layout(listing, path_, file_names_, hints_.listed);
        visit_download(path_, [&](const ArchiveEntry& entry) { add(entry, layout); });
        if (students_.empty()) {
            throw UsageError(fmt::format("{} holds no student's folder, archive or source file",
                                         path_.string()));
        }
        Download download{&layout.site()};
        for (auto& [id, by_name] : students_) {
            std::vector<Attempt*> attempts;
            for (auto& [name, attempt] : by_name) {
                attempts.push_back(&attempt);
            }
            Submission& one =
                download.submissions.emplace_back(join_attempts(attempts, layout.site()));
            if (layout.site().read_receipt != nullptr && one.id == id) {
                one.id = one.student = id_without_title(id, hints_.title, students_.begin()->first,
                                                        students_.rbegin()->first);
            }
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

    void add(const ArchiveEntry& entry, const Layout& layout) {
        PathParts parts = path_parts(entry.path);
        if (!counts(parts)) {
            return;
        }
        const auto owner = layout.owner(parts);
        if (!owner) {
            const bool escapes = std::ranges::count(parts, "..") > 0;
            const bool is_sites_own =
                parts.size() == layout.depth() + 1 && parts.back() == layout.site().own_file;
            if (escapes || (entry.kind != ArchiveEntry::Kind::folder && !is_sites_own)) {
                strays_.insert(escapes ? entry.path
                                       : parts[std::min(layout.depth(), parts.size() - 1)]);
            }
            return;
        }
        auto& [name, reader] =
            students_[owner->id]
                .try_emplace(owner->attempt,
                             Attempt{*owner, {{owner->id, owner->student}, file_names_}})
                .first->second;
        reader.submission().is_late |= owner->is_late;
        // Canvas knows a student by the latest attachment, and Moodle by the folder of files.
        if (owner->attachment > name.attachment) {
            name = *owner;
        }
        if (owner->is_receipt) {
            read_receipt(layout.site(), entry, reader.submission());
        } else {
            parts.erase(parts.begin(), parts.begin() + static_cast<long>(layout.depth()));
            parts[0] = owner->own_name;
            SubmittedFile file{joined(std::span(parts).subspan(parts[0].empty() ? 1 : 0))};
            parts[0] = owner->plain_name.empty() ? parts[0] : owner->plain_name;
            file.plain_path = joined(std::span(parts).subspan(parts[0].empty() ? 1 : 0));
            file.attachment = owner->attachment;
            reader.add(entry, std::move(file));
        }
    }

    const fs::path& path_;
    std::span<const std::string> file_names_;
    const NameHints& hints_;
    PathParts out_;
    std::map<std::string, std::map<std::string, Attempt>> students_; // by id and attempt
    std::set<std::string> strays_;
};

} // namespace

Download read_download(const fs::path& path, std::span<const std::string> file_names,
                       const fs::path& out, const NameHints& hints) {
    return DownloadReader(path, file_names, out, hints).read();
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
