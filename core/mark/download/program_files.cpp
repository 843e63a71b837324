#include "mark/download/file_choice.h"
#include "mark/download/solution_file.h"
#include "mark/text/source_code.h"

#include <fmt/format.h>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

bool has_name_of(const SubmittedFile& file, const std::string& path) {
    return is_named(file, fs::path(path).filename().string());
}

bool is_from_handout(const SubmittedFile& file, const Program& program) {
    const std::string code = without_spacing(file.bytes);
    return std::ranges::any_of(
        program.handout, [&](const auto& own) { return without_spacing(own.second) == code; });
}

// Those that the student has worked on, if there are any.
Files versions_of(const std::string& path, const Submission& submission, const std::string& name,
                  const Program& program) {
    Files files = files_where(submission, [&](auto& file) { return has_name_of(file, path); });
    // Two programs may both have a main.cu.
    prefer(files, [&](auto* file) { return std::ranges::count(path_parts(file->path), name) > 0; });
    prefer(files, [&](auto* file) { return !is_from_handout(*file, program); });
    drop_replaced(files);
    keep_last_attempt(files);
    return files;
}

// Code for a GPU under a name that nobody asked for.
Files stray_code(const Submission& submission, const Assignment& assignment,
                 const Program& program) {
    std::vector<std::string> names = assignment.file_names();
    for (const AssignedExercise& exercise : assignment.exercises) {
        std::ranges::copy(keys_of(exercise.handout()), std::back_inserter(names));
    }
    Files files = files_where(submission, [&](const SubmittedFile& file) {
        return holds_cuda(file.bytes) && !is_from_handout(file, program) &&
               std::ranges::none_of(names, [&](auto& name) { return has_name_of(file, name); });
    });
    keep_last_attempt(files);
    return files;
}

// Empty unless another program asks for a file of the same name, and no folder tells them apart.
std::string why_shared(const SubmittedFile& file, const Assignment& assignment,
                       const std::string& name) {
    const bool is_shared = std::ranges::count_if(assignment.file_names(), [&](auto& any) {
                               return is_named(file, any);
                           }) > 1;
    return is_shared && std::ranges::count(path_parts(file.path), name) == 0
               ? fmt::format("'{}' could be for several exercises, and is in no folder named {}",
                             file.path, name)
               : "";
}

bool edits_handout(const Submission& submission, const Program& program) {
    return std::ranges::any_of(program.handout, [&](const auto& own) {
        return std::ranges::count(program.files, own.first) == 0 &&
               !files_where(submission, [&](auto& file) {
                    return has_name_of(file, own.first) && !is_from_handout(file, program);
                }).empty();
    });
}

} // namespace

SolutionFile find_program_files(const Submission& submission, const Assignment& assignment,
                                const std::string& name, const Program& program) {
    const Files strays = stray_code(submission, assignment, program);
    const bool takes_any_name = assignment.file_names().size() == 1;
    Named<SourceFile> own;
    const SubmittedFile* first = nullptr;
    bool has_work = false;
    std::string problem;
    std::string lacking;
    for (const std::string& path : program.files) {
        Files files = versions_of(path, submission, name, program);
        if ((files.empty() || is_from_handout(*files[0], program)) && takes_any_name &&
            !strays.empty()) {
            files = strays;
        }
        if (files.empty()) {
            lacking =
                find_named(program.handout, path) == nullptr || !strays.empty() ? path : lacking;
            continue;
        }
        problem = problem.empty() ? why_ambiguous(files, path) : problem;
        problem = problem.empty() ? why_shared(*files[0], assignment, name) : problem;
        has_work |= !is_from_handout(*files[0], program);
        first = first != nullptr ? first : files[0];
        own.emplace_back(path, SourceFile{files[0]->path, files[0]->bytes});
    }
    // A program gets 0 only if nothing that was handed in could be its solution.
    const auto document =
        std::ranges::find(submission.other_files, true, &OtherFile::may_hold_code);
    if (!has_work && (!strays.empty() || document != submission.other_files.end())) {
        return {{.problem = fmt::format("'{}' may be meant for {}, which asks for {}",
                                        strays.empty() ? document->path : strays[0]->path, name,
                                        program.files.front())}};
    }
    if (first == nullptr) {
        return {};
    }
    if (!lacking.empty()) {
        return {
            {.problem = fmt::format("{} also needs {}, and no file has that name", name, lacking)}};
    }
    Sources sources = gather_program(
        own, program.handout,
        std::bind_front(find_header, std::cref(submission), std::cref(*first), std::ref(problem)));
    sources.edits_problem = edits_handout(submission, program);
    return {choose_sources(submission, *first, std::move(sources), problem), !has_work};
}

} // namespace gpulab::host
