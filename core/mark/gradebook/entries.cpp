#include "mark/gradebook/entries.h"

#include "common/names.h"
#include "mark/text/spelling.h"

#include <fmt/format.h>

#include <regex>

namespace gpulab::host {

namespace {

constexpr std::string_view comment_end = "See feedback.txt.";
constexpr std::string_view comment_on_hand_grade = "Your instructor set this grade. ";

// A site gives 8 back as 8.00.
bool is_same_grade(const std::string& a, const std::string& b) {
    const auto first = number_in_cell(a);
    const auto second = number_in_cell(b);
    return first && second ? points_text(*first) == points_text(*second) : a == b;
}

// As against a site's own note, such as Blackboard's "Needs Grading".
bool is_grade(const std::string& cell) {
    return !cell.empty() && cell != "-" && cell != "N/A" &&
           (cell.find(' ') == std::string::npos || cell.find_first_of("0123456789") == 0);
}

bool is_excused(const std::string& cell) {
    return same_name(cell, "EX") || same_name(cell, "Excused") || same_name(cell, "Exempt");
}

// In ASCII, so that it suits a sheet in any encoding.
std::string comment_for(const Assignment& assignment, const StudentResult& student) {
    if (student.has_set_grade()) {
        return std::string(comment_on_hand_grade).append(comment_end);
    }
    std::string text;
    for (std::size_t i = 0; i < student.exercises.size(); ++i) {
        const AssignedExercise& exercise = assignment.exercises[i];
        text += fmt::format("{}: {} of {}. ", exercise.suite.name,
                            points_text(earned_points(student.exercises[i].points)),
                            points_text(exercise.points.sum()));
    }
    if (const auto grade = student.grade(); grade != student.tested_grade()) {
        text += fmt::format("Grade: {} of {}. ", points_text(grade.value_or(0)),
                            points_text(assignment.possible_points()));
    }
    if (assignment.scaled_to) {
        text += fmt::format("Scaled: {} of {}. ",
                            points_text(assignment.scaled(student.grade().value_or(0))),
                            points_text(*assignment.scaled_to));
    }
    return text.append(comment_end);
}

// Moodle may put it into a paragraph. With one word added or changed, it is the instructor's.
bool is_own_comment(std::string_view text) {
    if (text.starts_with("<p>") && text.ends_with("</p>")) {
        text = text.substr(3, text.size() - 7);
    }
    static const std::regex sentence(fmt::format(
        R"([^ ]{{1,200}}: [\d.]{{1,20}} of [\d.]{{1,20}}\. |{})", comment_on_hand_grade));
    for (std::cmatch part; std::regex_search(text.begin(), text.end(), part, sentence,
                                             std::regex_constants::match_continuous);) {
        text.remove_prefix(part.length());
        if (text == comment_end) {
            return true;
        }
    }
    return false;
}

// Without a history, the cell may hold the earlier grade, scaled or not.
CellHistory guess_history(const Assignment& assignment, const StudentResult& student,
                          const std::string& in_out) {
    CellHistory history;
    if (const auto grade = student.submission.earlier_grade) {
        history.known = {points_text(*grade), points_text(assignment.scaled(*grade))};
    }
    if (std::ranges::any_of(history.known, std::bind_front(is_same_grade, in_out))) {
        history.written = in_out;
    }
    return history;
}

void note_hand_changes(CellHistory& history, const std::string& exported,
                       const GradebookEntry* in_out, bool is_resumed) {
    if (in_out != nullptr && !is_same_grade(in_out->grade, history.written)) {
        history.by_hand = is_grade(in_out->grade) ? in_out->grade : "";
    }
    std::vector<std::string>& known = history.known;
    const auto same = std::ranges::find_if(known, std::bind_front(is_same_grade, exported));
    if (same != known.end()) {
        known.erase(known.begin(), same);
    } else if (is_grade(exported) && !is_excused(exported)) {
        known = {exported};
        history.by_hand = is_resumed ? exported : "";
    }
}

// Nothing if the instructor has written none.
std::optional<std::string> comment_by_hand(const CellHistory& history, const std::string& exported,
                                           const GradebookEntry* in_out) {
    const auto is_instructors = [](auto& text) { return !text.empty() && !is_own_comment(text); };
    const auto is_new = [&](const std::string& text) {
        return is_instructors(text) && readable(text) != history.exported_comment;
    };
    if (in_out != nullptr && is_new(in_out->comment) && !is_new(exported)) {
        return in_out->comment;
    }
    return is_instructors(exported) ? std::optional(exported) : std::nullopt;
}

// The same row's item in a map of an earlier run, whose sheet a spreadsheet may have saved since.
template <class Item>
class ByRowId {
public:
    explicit ByRowId(const std::map<std::string, Item>& items) {
        for (const auto& [id, item] : items) {
            ids_.add(id, items_.size());
            items_.push_back(item);
        }
    }

    const Item* find(const std::string& id) const {
        const auto found = ids_.find(id);
        return found.size() == 1 ? &items_[*found.begin()] : nullptr;
    }

private:
    NameIndex ids_;
    std::vector<Item> items_;
};

} // namespace

GradebookEntries choose_entries(const Gradebook& gradebook, Assignment& assignment,
                                std::span<StudentResult> students, EarlierCells& earlier) {
    const GradebookEntries exported = gradebook.entries();
    const ByRowId histories(earlier.histories);
    const ByRowId edited(earlier.in_out);
    GradebookEntries entries;
    for (StudentResult& student : students) {
        const auto row = exported.find(student.submission.listed_id);
        if (row == exported.end()) {
            continue;
        }
        const auto& [id, given] = *row;
        const GradebookEntry* in_out = edited.find(id);
        const CellHistory* stored = histories.find(id);
        CellHistory history =
            stored ? *stored : guess_history(assignment, student, in_out ? in_out->grade : "");
        note_hand_changes(history, given.grade, in_out, earlier.is_resumed);

        const auto grade = student.grade();
        const std::string own = grade ? gradebook.grade_text(assignment.scaled(*grade)) : "";
        if (is_same_grade(history.by_hand, own)) {
            history.by_hand.clear();
        }
        student.cell_by_hand = is_excused(given.grade) ? given.grade : history.by_hand;
        const std::string& name = student.submission.student;
        if (grade && !student.cell_by_hand.empty()) {
            assignment.remarks.push_back(
                fmt::format("the gradebook keeps {} for {}, which was set by hand, in place of {}",
                            student.cell_by_hand, name, own));
        } else if (grade && !earlier.is_resumed && is_grade(given.grade) &&
                   !is_same_grade(given.grade, own)) {
            assignment.remarks.push_back(
                fmt::format("the gradebook had {} for {}, and now has {}", given.grade, name, own));
        }

        const std::string cell = student.cell_by_hand.empty() ? own : student.cell_by_hand;
        const auto comment = comment_by_hand(history, given.comment, in_out);
        if (!cell.empty() || (comment && comment != given.comment)) {
            const bool needs_comment = grade || !given.comment.empty();
            entries[id] = {cell.empty() ? given.grade : cell,
                           comment.value_or(needs_comment ? comment_for(assignment, student) : "")};
        }
        if (!cell.empty() && (history.known.empty() || history.known.back() != cell)) {
            history.known.push_back(cell);
        }
        history.written = cell.empty() ? given.grade : cell;
        history.exported_comment = readable(given.comment);
        earlier.histories[readable(id, sheet_code_page)] = history;
    }
    return entries;
}

} // namespace gpulab::host
