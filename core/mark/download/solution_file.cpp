#include "mark/download/solution_file.h"

#include "common/names.h"
#include "mark/download/file_choice.h"
#include "mark/text/source_code.h"
#include "mark/text/spelling.h"

#include <fmt/format.h>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

bool is_in_folder_of(const SubmittedFile& file, const AssignedExercise& exercise) {
    return same_name(fs::path(file.path).parent_path().filename().string(), exercise.lab());
}

// Two labs may have an exercise of the same name, as in matmul/tiled.cu and transpose/tiled.cu.
bool is_named_for(const SubmittedFile& file, const Assignment& assignment,
                  const AssignedExercise& exercise) {
    if (!file.exercise.empty()) {
        return same_name(file.exercise, exercise.suite.name);
    }
    return is_named(file, exercise.file) &&
           (is_in_folder_of(file, exercise) ||
            std::ranges::none_of(assignment.exercises, [&](const AssignedExercise& other) {
                return same_name(other.file, exercise.file) && is_in_folder_of(file, other);
            }));
}

// Such as "Grid Stride v2.txt" for grid_stride.cu.
bool has_similar_name(const fs::path& path, const AssignedExercise& exercise) {
    const std::vector<std::string> wanted =
        words_in(folded(fs::path(exercise.file).stem().string()));
    const std::vector<std::string> words = words_in(folded(path.stem().string()));
    return !std::ranges::search(words, wanted).empty();
}

// Without spacing.
std::string starter_code(const AssignedExercise& exercise) {
    const std::string* starter = find_named(
        exercise.handout(), "starters/" + exercise.suite.edge_cases.front().variant + ".cu");
    return starter == nullptr ? "" : without_spacing(*starter);
}

// Goes through the attempts from the last to the first. An exercise is open until it has a file or
// a problem.
class SolutionFinder {
public:
    SolutionFinder(const Submission& submission, const Assignment& assignment)
        : submission_(submission), assignment_(assignment), exercises_(assignment.exercises),
          names_(assignment.file_names()), found_(exercises_.size()) {
        for (const AssignedExercise& exercise : exercises_) {
            for (const auto& [name, text] : exercise.handout()) {
                handout_.insert(without_spacing(text));
            }
        }
    }

    std::vector<SolutionFile> find() {
        for (std::size_t i = 0; i < exercises_.size(); ++i) {
            if (const auto& program = exercises_[i].program) {
                found_[i] = find_program_files(submission_, assignment_, exercises_[i].suite.name,
                                               *program);
            }
        }
        std::set<std::uint64_t, std::greater<>> attempts;
        for (const SubmittedFile& file : submission_.files) {
            attempts.insert(file.attempt);
        }
        for (const OtherFile& file : submission_.other_files) {
            attempts.insert(file.attempt);
        }
        for (const std::uint64_t attempt : attempts) {
            const Files files = files_where(submission_, [&](const SubmittedFile& file) {
                return file.attempt == attempt && !handout_.contains(without_spacing(file.bytes));
            });
            choose_named(files);
            choose_unnamed(files);
            note_similar_names(attempt);
        }
        note_doubtful_files();
        choose_starters();
        return std::move(found_);
    }

private:
    std::vector<std::size_t> open_exercises() const {
        std::vector<std::size_t> open;
        for (std::size_t i = 0; i < found_.size(); ++i) {
            if (!exercises_[i].program && !found_[i].chosen.sources &&
                found_[i].chosen.problem.empty()) {
                open.push_back(i);
            }
        }
        return open;
    }

    // It has no exercise's name, and no solution includes it.
    bool is_spare(const SubmittedFile& file) const {
        return file.exercise.empty() && !used_paths_.contains(file.path) &&
               std::ranges::none_of(names_, [&](auto& name) { return is_named(file, name); });
    }

    void choose(std::size_t index, Files files) {
        const AssignedExercise& exercise = exercises_[index];
        prefer(files, [](auto* file) { return !file->may_be_prose; });
        prefer(files, [](auto* file) { return file->exercise.empty(); });
        const SubmittedFile& first = *files.front();
        std::string problem = why_ambiguous(files, "the solution to " + exercise.suite.name);
        for (const AssignedExercise& other : exercises_) {
            if (other.lab() != exercise.lab() && is_named(first, other.file) &&
                !is_in_folder_of(first, exercise)) {
                problem = fmt::format("'{}' could be for several labs, and is in no folder named "
                                      "after one",
                                      first.path);
            }
        }
        Sources sources = gather_sources({first.path, first.bytes}, exercise.suite.problem_header,
                                         std::bind_front(find_header, std::cref(submission_),
                                                         std::cref(first), std::ref(problem)));
        for (const auto& [path, text] : sources.origins) {
            used_paths_.insert(path);
        }
        used_code_.insert(without_spacing(first.bytes));
        found_[index].chosen = choose_sources(submission_, first, std::move(sources), problem);
    }

    void choose_named(const Files& all) {
        for (const std::size_t i : open_exercises()) {
            Files files = all;
            std::erase_if(files, [&](auto* file) {
                return !is_named_for(*file, assignment_, exercises_[i]);
            });
            drop_replaced(files);
            if (!files.empty()) {
                choose(i, files);
            }
        }
    }

    // By its name, or else by the first line of the starter that it was made from.
    std::optional<std::size_t> meant_for(const SubmittedFile& file,
                                         std::span<const std::size_t> open) const {
        std::vector<std::size_t> by_name;
        std::vector<std::size_t> by_text;
        for (std::size_t i = 0; i < exercises_.size(); ++i) {
            if (has_similar_name(file.path, exercises_[i])) {
                by_name.push_back(i);
            }
            if (std::ranges::count(open, i) > 0 &&
                file.bytes.find(exercises_[i].suite.name + ':') != std::string::npos) {
                by_text.push_back(i);
            }
        }
        const auto& signs = by_name.empty() ? by_text : by_name;
        return signs.size() == 1 ? std::optional(signs[0]) : std::nullopt;
    }

    void choose_unnamed(Files files) {
        std::erase_if(files, [&](auto* file) {
            return !is_spare(*file) || !defines_solve(file->bytes) ||
                   used_code_.contains(without_spacing(file->bytes));
        });
        // part-1.cu and part-2.cu are two files, but mine.cu and mine-1.cu are two versions of one.
        if (std::ranges::any_of(files, [](auto* file) { return file->path == file->plain_path; })) {
            drop_replaced(files);
        }
        const std::vector<std::size_t> open = open_exercises();
        std::map<std::optional<std::size_t>, Files> meant;
        for (const SubmittedFile* file : files) {
            meant[meant_for(*file, open)].push_back(file);
        }
        const Files unplaced = meant[std::nullopt];
        std::vector<std::size_t> takers = open;
        const auto narrow = [&](auto test) {
            if (std::ranges::any_of(takers, test)) {
                std::erase_if(takers, std::not_fn(test));
            }
        };
        narrow([&](std::size_t i) { return !meant.contains(i); });
        narrow([&](std::size_t i) { return exercises_[i].points.sum() > 0; });
        for (const std::size_t i : unplaced.empty() ? std::vector<std::size_t>() : takers) {
            if (takers.size() == 1) {
                std::ranges::copy(unplaced, std::back_inserter(meant[i]));
            } else if (!meant.contains(i)) {
                found_[i].chosen.problem =
                    fmt::format("'{}' could be the solution to {}; its name does not say which",
                                unplaced[0]->path, names_of_exercises(takers));
            }
        }
        for (const std::size_t i : open) {
            if (meant.contains(i)) {
                choose(i, meant[i]);
            }
        }
    }

    std::string names_of_exercises(std::span<const std::size_t> indices) const {
        std::vector<std::string> names(indices.size());
        std::ranges::transform(indices, names.begin(),
                               [&](std::size_t i) { return exercises_[i].suite.name; });
        return join_words(names);
    }

    void note_unread(std::span<const std::size_t> indices, const std::string& path) {
        for (const std::size_t i : indices) {
            found_[i].chosen.problem =
                fmt::format("'{}' may be meant for {}, but it is not source code that defines "
                            "solve()",
                            path, names_of_exercises(indices));
        }
    }

    // Such as tiled.docx for tiled.cu, which may replace an earlier attempt.
    void note_similar_names(std::uint64_t attempt) {
        for (const std::size_t i : open_exercises()) {
            for (const OtherFile& file : submission_.other_files) {
                if (file.attempt == attempt && file.may_hold_code &&
                    has_similar_name(file.path, exercises_[i])) {
                    note_unread({&i, 1}, file.path);
                }
            }
        }
    }

    // An exercise gets 0 only if nothing that was handed in could be its solution.
    void note_doubtful_files() {
        for (const SubmittedFile& file : submission_.files) {
            const bool is_for_other_exercise =
                !file.exercise.empty() && std::ranges::none_of(exercises_, [&](auto& any) {
                    return is_named_for(file, assignment_, any);
                });
            if (!(is_spare(file) || is_for_other_exercise) ||
                handout_.contains(without_spacing(file.bytes))) {
                continue;
            }
            for (const std::size_t i : open_exercises()) {
                if (defines_solve(file.bytes)) {
                    found_[i].chosen.problem =
                        fmt::format("'{}' may be meant for {}, or for another exercise", file.path,
                                    exercises_[i].suite.name);
                } else if (holds_cuda(file.bytes) || is_document(file.bytes) ||
                           has_similar_name(file.path, exercises_[i])) {
                    note_unread({&i, 1}, file.path);
                }
            }
        }
        for (const OtherFile& file : submission_.other_files) {
            std::vector<std::size_t> open = open_exercises();
            std::erase_if(open, [&](std::size_t i) {
                return !file.may_hold_code && !has_similar_name(file.path, exercises_[i]);
            });
            note_unread(open, file.path);
        }
    }

    void choose_starters() {
        for (const std::size_t i : open_exercises()) {
            const std::string starter = starter_code(exercises_[i]);
            Files files = files_where(submission_, [&](const SubmittedFile& file) {
                return is_named_for(file, assignment_, exercises_[i]) ||
                       (is_spare(file) && !starter.empty() &&
                        without_spacing(file.bytes) == starter);
            });
            if (!files.empty()) {
                choose(i, {files.front()});
                found_[i].is_starter = true;
            }
        }
    }

    const Submission& submission_;
    const Assignment& assignment_;
    const std::vector<AssignedExercise>& exercises_;
    std::vector<std::string> names_; // that the assignment asks for
    std::vector<SolutionFile> found_;
    std::set<std::string> handout_; // without spacing
    std::set<std::string> used_code_;
    std::set<std::string> used_paths_;
};

} // namespace

std::vector<SolutionFile> find_solutions(const Submission& submission,
                                         const Assignment& assignment) {
    return SolutionFinder(submission, assignment).find();
}

} // namespace gpulab::host
