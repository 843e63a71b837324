#include "mark/solution_file.h"

#include "common/names.h"

#include <fmt/format.h>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

using Files = std::vector<const SubmittedFile*>;

template <class Test>
Files files_where(const Submission& submission, Test test) {
    Files found;
    for (const SubmittedFile& file : submission.files) {
        if (test(file)) {
            found.push_back(&file);
        }
    }
    return found;
}

// Leaves `files` as they are if none passes.
template <class Test>
void prefer(Files& files, Test test) {
    if (std::ranges::any_of(files, test)) {
        std::erase_if(files, std::not_fn(test));
    }
}

void drop_replaced(Files& files) {
    const Files all = files;
    std::erase_if(files, [&](const SubmittedFile* file) {
        return std::ranges::any_of(all, [&](const SubmittedFile* other) {
            return same_name(other->plain_path, file->plain_path) &&
                   other->attachment > file->attachment;
        });
    });
}

bool is_named(const SubmittedFile& file, std::string_view name) {
    return same_name(fs::path(file.path).filename().string(), name) ||
           same_name(fs::path(file.plain_path).filename().string(), name);
}

// A declaration, as in problem.h, does not count. Zero bytes are passed over, so that a file in
// UTF-16 is found and then refused for what it is.
bool defines_solve(const SubmittedFile& file) {
    std::string text = file.bytes;
    std::erase(text, '\0');
    text = without_spacing(text);
    for (std::size_t at = 0; (at = text.find("voidsolve(", at)) != std::string::npos;) {
        at = text.find_first_of("{;", at);
        if (at != std::string::npos && text[at] == '{') {
            return true;
        }
    }
    return false;
}

Files named_for(const Submission& submission, const Assignment& assignment,
                const AssignedExercise& exercise) {
    const auto is_in_folder_of = [](const SubmittedFile& file, const AssignedExercise& any) {
        return same_name(fs::path(file.path).parent_path().filename().string(),
                         any.suite.edge_cases.front().lab);
    };
    // Two labs may have an exercise of the same name, as in matmul/tiled.cu and transpose/tiled.cu.
    Files files = files_where(submission, [&](const SubmittedFile& file) {
        return is_named(file, exercise.file) &&
               (is_in_folder_of(file, exercise) ||
                std::ranges::none_of(assignment.exercises, [&](const AssignedExercise& other) {
                    return same_name(other.file, exercise.file) && is_in_folder_of(file, other);
                }));
    });
    drop_replaced(files);
    return files;
}

Files unclaimed_solutions(const Submission& submission, const Assignment& assignment) {
    Files files = files_where(submission, [&](const SubmittedFile& file) {
        return defines_solve(file) && std::ranges::none_of(assignment.exercises, [&](auto& any) {
                   return is_named(file, any.file);
               });
    });
    // part-1.cu and part-2.cu are two files, but mine.cu and mine-1.cu are two versions of one.
    if (std::ranges::any_of(files, [](auto* file) { return file->path == file->plain_path; })) {
        drop_replaced(files);
    }
    return files;
}

// As forgiving as the student's own machine, and as the site makes necessary: letter case is
// ignored, and a site may have dropped the folders.
std::optional<SourceFile> find_header(const Submission& submission, const fs::path& wanted) {
    std::string path = wanted;
    std::ranges::replace(path, '\\', '/');
    path = fs::path(path).lexically_normal();
    Files files = files_where(submission, [&](const SubmittedFile& file) {
        return is_named(file, fs::path(path).filename().string());
    });
    drop_replaced(files);
    prefer(files, [&](auto* file) {
        return same_name(file->path, path) || same_name(file->plain_path, path);
    });
    prefer(files, [&](auto* file) { return file->path == path; });
    return files.empty() ? std::nullopt
                         : std::optional(SourceFile{files[0]->path, files[0]->bytes});
}

} // namespace

SolutionFile find_solution(const Submission& submission, const Assignment& assignment,
                           const AssignedExercise& exercise) {
    Files files = named_for(submission, assignment, exercise);
    if (files.empty()) {
        files = unclaimed_solutions(submission, assignment);
    }
    if (files.empty()) {
        return {};
    }
    const SubmittedFile& first = *files.front();
    if (const auto other =
            std::ranges::find_if(files, [&](auto* file) { return file->bytes != first.bytes; });
        other != files.end()) {
        return {.problem = fmt::format("both '{}' and '{}' could be the solution to {}", first.path,
                                       (*other)->path, exercise.suite.name)};
    }
    Sources sources = gather_sources({first.path, first.bytes}, exercise.suite.problem_header,
                                     std::bind_front(find_header, std::cref(submission)));
    return sources.refusal.empty() ? SolutionFile{std::move(sources)}
                                   : SolutionFile{.problem = sources.refusal};
}

std::string without_spacing(std::string_view source) {
    std::string text;
    for (std::size_t at = source.starts_with("\xEF\xBB\xBF") ? 3 : 0; at < source.size();) {
        const std::string_view rest = source.substr(at);
        std::size_t length = 1;
        if (rest.starts_with("//")) {
            length = std::min(rest.find('\n'), rest.size());
        } else if (rest.starts_with("/*")) {
            length = std::min(rest.find("*/", 2), rest.size()) + 2;
        } else if (rest[0] == '"') {
            while (length < rest.size() && rest[length] != '"' && rest[length] != '\n') {
                length += rest[length] == '\\' ? 2 : 1;
            }
            text += rest.substr(0, ++length);
        } else if (std::isspace(static_cast<unsigned char>(rest[0])) == 0) {
            text += rest[0];
        }
        at += length;
    }
    return text;
}

} // namespace gpulab::host
