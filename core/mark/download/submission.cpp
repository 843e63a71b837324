#include "mark/download/submission.h"

#include "check/notebook.h"
#include "check/sources.h"
#include "common/names.h"
#include "common/numbers.h"
#include "mark/text/source_code.h"
#include "mark/text/spelling.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

namespace gpulab::host {

namespace {

struct Refusal : std::runtime_error {
    Refusal(std::string_view path, std::string_view reason)
        : std::runtime_error(fmt::format("{} {}", in_quotes(path), reason)) {}
};

// The stated size may be false, so the bytes are counted too.
std::string read_within(const ArchiveEntry& entry, const std::string& path, std::uint64_t& used,
                        std::uint64_t limit, std::string_view what) {
    const std::uint64_t left = limit - std::min(used, limit);
    std::string bytes = entry.size > left ? "" : entry.read(left + 1);
    if (entry.size > left || bytes.size() > left) {
        throw Refusal(path, fmt::format("passes the limit of {} {}", format_bytes(limit), what));
    }
    used += bytes.size();
    return bytes;
}

bool has_ending(std::string_view path, std::initializer_list<std::string_view> endings) {
    const std::string name = lower_case(path);
    return std::ranges::any_of(endings, [&](std::string_view end) { return name.ends_with(end); });
}

// A person could find code in these, or a link to it.
bool has_document_name(std::string_view path) {
    return has_ending(path,
                      {".pdf",  ".rtf",   ".doc", ".docx",   ".docm", ".odt", ".pages", ".wps",
                       ".xps",  ".oxps",  ".ppt", ".pptx",   ".odp",  ".key", ".html",  ".htm",
                       ".mht",  ".mhtml", ".url", ".webloc", ".gdoc", ".lnk", ".png",   ".jpg",
                       ".jpeg", ".gif",   ".bmp", ".heic",   ".webp", ".tif", ".tiff",  ".cu.gz"});
}

} // namespace

std::vector<std::string> path_parts(std::string_view path) {
    std::vector<std::string> parts;
    if (path.find_first_of("/\\") == 0 || path.find(":/") == 1 || path.find(":\\") == 1) {
        parts.emplace_back("..");
    }
    for (std::size_t start = 0; start < path.size();) {
        const std::size_t end = std::min(path.find_first_of("/\\", start), path.size());
        if (const auto part = path.substr(start, end - start); !part.empty() && part != ".") {
            parts.emplace_back(part);
        }
        start = end + 1;
    }
    return parts;
}

bool is_clutter(std::span<const std::string> parts) {
    constexpr std::array names{"__macosx",     "thumbs.db",  "desktop.ini", "__pycache__",
                               "node_modules", "cmakefiles", "venv",        "site-packages"};
    // Moodle's folder for a student who has only one name starts with ". ".
    return std::ranges::count(parts, "..") == 0 &&
           std::ranges::any_of(parts, [&](const std::string& part) {
               return (part.starts_with('.') && !part.starts_with(". ")) || part.ends_with('~') ||
                      std::ranges::count(names, lower_case(part)) > 0;
           });
}

bool has_source_name(std::string_view path) {
    return has_ending(path, {".cu", ".cuh", ".h", ".hh", ".hpp", ".hxx", ".c", ".cc", ".cpp",
                             ".cxx", ".inc", ".inl", ".ipp", ".tpp", ".cu.txt"});
}

bool may_be_handed_in(std::string_view path) {
    return has_source_name(path) || has_archive_name(path) || has_ending(path, {".ipynb"});
}

void SubmissionReader::add(const ArchiveEntry& entry, SubmittedFile file) {
    const std::string path = file.path;
    try {
        if (submission_.problem.empty()) {
            add_at_depth(entry, std::move(file), 0);
        }
    } catch (const Refusal& refusal) {
        submission_.problem = refusal.what();
    } catch (const UnreadableArchive& error) {
        submission_.problem = fmt::format("{} cannot be read: {}", in_quotes(path), error.what());
    }
}

void SubmissionReader::add_at_depth(const ArchiveEntry& entry, SubmittedFile file, int depth) {
    const std::vector<std::string> parts = path_parts(file.path);
    if (std::ranges::count(parts, "..") > 0) {
        throw Refusal(file.path, "leads out of its folder");
    }
    if (is_clutter(parts)) {
        return;
    }
    if (parts.size() > max_folder_depth) {
        throw Refusal(file.path, fmt::format("is over {} folders deep", max_folder_depth));
    }
    if (entry.kind == ArchiveEntry::Kind::other) {
        throw Refusal(file.path, "is a link, or something else that cannot be read as a file");
    }
    if (entry.kind == ArchiveEntry::Kind::folder || parts.empty()) {
        return;
    }
    // Canvas names a second hw.tar.gz as hw.tar-1.gz.
    if (has_archive_name(file.path) || has_archive_name(file.plain_path)) {
        add_archive(entry, file, depth + 1);
    } else if (has_source_name(file.path) ||
               std::ranges::any_of(also_sources_, std::bind_front(could_be_same, parts.back()))) {
        std::uint64_t used = source_bytes_;
        file.bytes =
            source_text(read_within(entry, file.path, used, max_source_bytes, "of source code"));
        if (!add_notebook(file)) {
            add_source(std::move(file));
        }
    } else if (has_document_name(file.path)) {
        add_other(file, true);
    } else {
        add_if_code(entry, std::move(file));
    }
}

void SubmissionReader::add_if_code(const ArchiveEntry& entry, SubmittedFile file) {
    // A notebook holds its outputs too. Other files of that size are data or programs.
    const bool is_notebook = has_ending(file.path, {".ipynb", ".ipynb.txt", ".ipynb.json"});
    const std::uint64_t most = is_notebook ? max_unpacked_bytes : 1 << 20;
    const std::string bytes = entry.size > most ? "" : entry.read(most);
    unpacked_bytes_ += bytes.size() - std::min(bytes.size(), entry.size); // if the size was false
    file.bytes = source_text(bytes);
    if (add_notebook(file)) {
        return;
    }
    if (!is_notebook && why_not_source(file.bytes).empty() && holds_cuda(file.bytes)) {
        file.may_be_prose = true;
        add_source(std::move(file));
    } else {
        add_other(file, is_notebook || is_document(file.bytes));
    }
}

// False unless it is a notebook with code for a GPU.
bool SubmissionReader::add_notebook(const SubmittedFile& file) {
    const std::size_t before = submission_.files.size();
    for (NotebookSource& cell : notebook_sources(file.bytes)) {
        if (!cell.exercise.empty() || has_source_name(cell.written_to) || holds_cuda(cell.text)) {
            const std::string below = cell.written_to.empty()
                                          ? fmt::format("/cell_{}.cu", cell.number)
                                          : '/' + cell.written_to;
            add_source({.path = file.path + below,
                        .plain_path = file.plain_path + below,
                        .attachment = file.attachment,
                        .bytes = std::move(cell.text),
                        .may_be_prose = cell.exercise.empty(),
                        .exercise = cell.exercise});
        }
    }
    return submission_.files.size() > before;
}

void SubmissionReader::add_source(SubmittedFile file) {
    constexpr std::size_t longest_part = 255;
    if (file.path.size() > 4 * longest_part ||
        std::ranges::any_of(path_parts(file.path),
                            [&](auto& part) { return part.size() > longest_part; })) {
        throw Refusal(file.path, "has too long a name");
    }
    source_bytes_ += file.bytes.size();
    if (source_bytes_ > max_source_bytes || submission_.files.size() >= max_archive_entries) {
        throw Refusal(file.path, fmt::format("passes the limit of {} or {} files of source code",
                                             format_bytes(max_source_bytes),
                                             with_commas(max_archive_entries)));
    }
    submission_.files.push_back(std::move(file));
}

void SubmissionReader::add_other(const SubmittedFile& file, bool may_hold_code) {
    constexpr long most_of_a_kind = 200;
    if (std::ranges::count(submission_.other_files, may_hold_code, &OtherFile::may_hold_code) <
        most_of_a_kind) {
        submission_.other_files.push_back({file.plain_path, may_hold_code});
    }
}

void SubmissionReader::add_archive(const ArchiveEntry& entry, const SubmittedFile& file,
                                   int depth) {
    if (depth > max_archive_depth) {
        throw Refusal(file.path, fmt::format("passes the limit of {} archives in one another",
                                             max_archive_depth));
    }
    // An inner archive was counted as an entry of the one around it.
    std::uint64_t packed = 0;
    const std::string bytes = read_within(entry, file.path, depth == 1 ? unpacked_bytes_ : packed,
                                          max_unpacked_bytes, "for a student");
    visit_archive(bytes, [&](const ArchiveEntry& inner) {
        // Even an entry that is passed over may have to be unpacked.
        unpacked_bytes_ += std::min(inner.size, max_unpacked_bytes + 1);
        if (unpacked_bytes_ > max_unpacked_bytes) {
            throw Refusal(file.path, fmt::format("unpacks to more than the limit of {}",
                                                 format_bytes(max_unpacked_bytes)));
        }
        if (++entries_ > max_archive_entries) {
            throw Refusal(file.path, fmt::format("passes the limit of {} files",
                                                 with_commas(max_archive_entries)));
        }
        const std::string below = fmt::format("/{}", fmt::join(path_parts(inner.path), "/"));
        add_at_depth(inner, {file.path + below, file.plain_path + below, file.attachment}, depth);
    });
}

} // namespace gpulab::host
