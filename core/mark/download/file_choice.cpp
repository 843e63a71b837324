#include "mark/download/file_choice.h"

#include "common/names.h"
#include "mark/text/source_code.h"
#include "mark/text/spelling.h"
#include "run/fingerprint.h"

#include <fmt/format.h>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

// A browser saves a second a.cu as "a (1).cu".
std::string without_copy_number(const fs::path& path) {
    return std::string(without_bracketed_number(path.stem().string())) + path.extension().string();
}

} // namespace

void drop_replaced(Files& files) {
    const Files all = files;
    std::erase_if(files, [&](const SubmittedFile* file) {
        return std::ranges::any_of(all, [&](const SubmittedFile* other) {
            return same_name(other->plain_path, file->plain_path) &&
                   other->attachment > file->attachment;
        });
    });
}

void keep_last_attempt(Files& files) {
    if (!files.empty()) {
        const std::uint64_t last = std::ranges::max(files, {}, &SubmittedFile::attempt)->attempt;
        std::erase_if(files, [&](auto* file) { return file->attempt < last; });
    }
}

bool is_named(const SubmittedFile& file, std::string_view name) {
    return could_be_same(fs::path(file.path).filename().string(), name) ||
           could_be_same(without_copy_number(file.plain_path), name);
}

std::string why_ambiguous(const Files& files, std::string_view role) {
    const auto other =
        std::ranges::find_if(files, [&](auto* file) { return file->bytes != files[0]->bytes; });
    return other == files.end() ? ""
                                : fmt::format("both '{}' and '{}' could be {}", files[0]->path,
                                              (*other)->path, role);
}

// As forgiving as the student's own machine, and as the site makes necessary: letter case is
// ignored, and a site may have dropped the folders.
std::optional<SourceFile> find_header(const Submission& submission, const SubmittedFile& solution,
                                      std::string& problem, const fs::path& wanted) {
    std::string path = wanted;
    std::ranges::replace(path, '\\', '/');
    path = fs::path(path).lexically_normal();
    const std::string name = fs::path(path).filename();
    Files files = files_where(submission, [&](auto& file) { return is_named(file, name); });
    drop_replaced(files);
    // A header that came with another attempt's solution was written for that one.
    prefer(files, [&](auto* file) {
        return file->attempt == solution.attempt ||
               std::ranges::none_of(submission.files, [&](const SubmittedFile& any) {
                   return any.attempt == file->attempt && defines_solve(any.bytes);
               });
    });
    keep_last_attempt(files);
    prefer(files, [&](auto* file) {
        return same_name(file->path, path) || same_name(file->plain_path, path);
    });
    prefer(files, [&](auto* file) { return file->path == path; });
    if (files.empty()) {
        if (std::ranges::any_of(submission.other_files, [&](const OtherFile& other) {
                return same_name(fs::path(other.path).filename().string(), name);
            })) {
            problem = fmt::format("'{}' is included, but only source files are read", name);
        }
        return std::nullopt;
    }
    // The lab's own problem.h is used, whichever this is.
    if (problem.empty() && name != "problem.h") {
        problem = why_ambiguous(files, "the header " + name);
    }
    return SourceFile{files[0]->path, files[0]->bytes};
}

ChosenFile choose_sources(const Submission& submission, const SubmittedFile& file, Sources sources,
                          const std::string& problem) {
    ChosenFile chosen{.order = std::max(file.attempt, file.attachment),
                      .may_be_prose = file.may_be_prose,
                      .problem = problem.empty() ? sources.refusal : problem};
    if (!chosen.problem.empty()) {
        return chosen;
    }
    std::string code;
    std::vector<Arrival> arrivals;
    for (const auto& origin : sources.origins) {
        code += without_spacing(origin.second);
        // Handing the same file in again does not make it late.
        const Files same =
            files_where(submission, [&](auto& any) { return any.bytes == origin.second; });
        arrivals.push_back(same.empty() ? file.arrival : std::ranges::min(same, {}, [](auto* one) {
                                                             return arrival_order(one->arrival);
                                                         })->arrival);
    }
    chosen.file = file.path;
    chosen.code_sum = checksum(code);
    chosen.arrival = std::ranges::max(arrivals, {}, arrival_order);
    chosen.sources = std::move(sources);
    return chosen;
}

std::string arrival_order(const Arrival& arrival) {
    return !arrival.times.empty()     ? arrival.times.front()
           : arrival.is_late == false ? ""
                                      : "unknown";
}

} // namespace gpulab::host
