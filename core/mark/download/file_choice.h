// Narrows down which of a student's files is meant.
#pragma once

#include "mark/download/submission.h"

#include <algorithm>

namespace gpulab::host {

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

// Of the files that the student gave one name, keeps the last to be uploaded.
void drop_replaced(Files& files);
void keep_last_attempt(Files& files);

bool is_named(const SubmittedFile& file, std::string_view name);

// Empty if all have the same bytes.
std::string why_ambiguous(const Files& files, std::string_view role);

// What `solution` includes as `wanted`. Sets `problem` if a person has to choose.
std::optional<SourceFile> find_header(const Submission& submission, const SubmittedFile& solution,
                                      std::string& problem, const std::filesystem::path& wanted);

// `file` is the main one of the sources. With a `problem`, nothing is chosen.
ChosenFile choose_sources(const Submission& submission, const SubmittedFile& file, Sources sources,
                          const std::string& problem);

// Sorts what is known to be on time first, and what is not known last.
std::string arrival_order(const Arrival& arrival);

} // namespace gpulab::host
