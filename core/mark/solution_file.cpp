#include "mark/solution_file.h"

#include "common/names.h"
#include "mark/sites.h"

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

// A browser saves a second a.cu as "a (1).cu".
std::string without_copy_number(const fs::path& path) {
    return std::string(without_bracketed_number(path.stem().string())) + path.extension().string();
}

bool is_named(const SubmittedFile& file, std::string_view name) {
    return same_name(fs::path(file.path).filename().string(), name) ||
           same_name(without_copy_number(file.plain_path), name);
}

// Empty if all have the same bytes.
std::string why_ambiguous(const Files& files, std::string_view role) {
    const auto other =
        std::ranges::find_if(files, [&](auto* file) { return file->bytes != files[0]->bytes; });
    return other == files.end() ? ""
                                : fmt::format("both '{}' and '{}' could be {}", files[0]->path,
                                              (*other)->path, role);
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

bool is_in_folder_of(const SubmittedFile& file, const AssignedExercise& exercise) {
    return same_name(fs::path(file.path).parent_path().filename().string(), exercise.lab());
}

Files named_for(const Submission& submission, const Assignment& assignment,
                const AssignedExercise& exercise) {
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

bool is_claimed(const SubmittedFile& file, const Assignment& assignment) {
    return std::ranges::any_of(assignment.exercises,
                               [&](auto& any) { return is_named(file, any.file); });
}

Files unclaimed_solutions(const Submission& submission, const Assignment& assignment) {
    Files files = files_where(submission, [&](const SubmittedFile& file) {
        return defines_solve(file) && !is_claimed(file, assignment);
    });
    // part-1.cu and part-2.cu are two files, but mine.cu and mine-1.cu are two versions of one.
    if (std::ranges::any_of(files, [](auto* file) { return file->path == file->plain_path; })) {
        drop_replaced(files);
    }
    return files;
}

// Such as tiled.docx for tiled.cu. Empty if there is none.
std::string near_miss(const Submission& submission, const Assignment& assignment,
                      const AssignedExercise& exercise) {
    std::vector<std::string> paths = submission.other_files;
    for (const SubmittedFile& file : submission.files) {
        if (!is_claimed(file, assignment)) {
            paths.push_back(file.path);
        }
    }
    const auto found = std::ranges::find_if(paths, [&](const fs::path& path) {
        return lower_case(path.filename().string())
            .starts_with(lower_case(fs::path(exercise.file).stem().string()));
    });
    return found == paths.end() ? "" : *found;
}

// As forgiving as the student's own machine, and as the site makes necessary: letter case is
// ignored, and a site may have dropped the folders.
std::optional<SourceFile> find_header(const Submission& submission, std::string& problem,
                                      const fs::path& wanted) {
    std::string path = wanted;
    std::ranges::replace(path, '\\', '/');
    path = fs::path(path).lexically_normal();
    const std::string name = fs::path(path).filename();
    Files files = files_where(submission, [&](auto& file) { return is_named(file, name); });
    drop_replaced(files);
    prefer(files, [&](auto* file) {
        return same_name(file->path, path) || same_name(file->plain_path, path);
    });
    prefer(files, [&](auto* file) { return file->path == path; });
    if (files.empty()) {
        if (std::ranges::any_of(submission.other_files, [&](const fs::path& other) {
                return same_name(other.filename().string(), name);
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

} // namespace

SolutionFile find_solution(const Submission& submission, const Assignment& assignment,
                           const AssignedExercise& exercise) {
    const std::string starter = starter_code(exercise);
    const auto is_changed = [&](auto* file) { return without_spacing(file->bytes) != starter; };
    Files files = named_for(submission, assignment, exercise);
    if (std::ranges::none_of(files, is_changed)) {
        std::ranges::copy(unclaimed_solutions(submission, assignment), std::back_inserter(files));
    }
    prefer(files, is_changed);
    if (files.empty()) {
        const std::string path = near_miss(submission, assignment, exercise);
        return {.problem = path.empty() ? ""
                                        : fmt::format("'{}' may be meant for {}, but it is not "
                                                      "source code that defines solve()",
                                                      path, exercise.suite.name)};
    }
    const SubmittedFile& first = *files.front();
    std::string problem = why_ambiguous(files, "the solution to " + exercise.suite.name);
    for (const AssignedExercise& other : assignment.exercises) {
        if (other.lab() != exercise.lab() && is_named(first, other.file) &&
            !is_in_folder_of(first, exercise)) {
            problem = fmt::format("'{}' could be for several labs, and is in no folder named "
                                  "after one",
                                  first.path);
        }
    }
    if (!problem.empty()) {
        return {.problem = problem};
    }
    Sources sources =
        gather_sources({first.path, first.bytes}, exercise.suite.problem_header,
                       std::bind_front(find_header, std::cref(submission), std::ref(problem)));
    problem = problem.empty() ? sources.refusal : problem;
    return problem.empty() ? SolutionFile{std::move(sources)} : SolutionFile{.problem = problem};
}

std::string starter_code(const AssignedExercise& exercise) {
    const std::string* starter =
        find_named(exercise.suite.work.catalog.lab(exercise.lab()).files,
                   "starters/" + exercise.suite.edge_cases.front().variant + ".cu");
    return starter == nullptr ? "" : without_spacing(*starter);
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
