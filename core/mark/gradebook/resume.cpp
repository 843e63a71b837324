#include "mark/gradebook/resume.h"

#include "common/errors.h"
#include "common/files.h"
#include "common/json.h"
#include "common/names.h"
#include "mark/text/spelling.h"
#include "model/json.h"

#include <fmt/format.h>

#include <cmath>

namespace gpulab::host {

// clang-format off
GPULAB_JSON(ChosenFile, OPTIONAL_KEYS(file, code_sum, path_sum, order, may_be_prose, problem))
GPULAB_JSON(Submission, REQUIRED_KEYS(id, student) OPTIONAL_KEYS(feedback_path, is_late, problem,
            listed_id, is_of_group, files_sum, earlier, earlier_grade))
GPULAB_JSON(CellHistory, OPTIONAL_KEYS(known, written, by_hand, exported_comment))
GPULAB_JSON(GradebookColumns, OPTIONAL_KEYS(id, grade, comments))
GPULAB_JSON(SheetOptions, OPTIONAL_KEYS(columns, scales))
// clang-format on

namespace {

namespace fs = std::filesystem;

constexpr const char* class_record = "resume/class.json";
constexpr const char* exported_sheet = "resume/exported.csv";
constexpr std::array<std::string_view, 6> site_keys{"plain",      "canvas", "moodle",
                                                    "blackboard", "github", "brightspace"};

// The rows of marks.csv, which the instructor may have edited in a spreadsheet.
class MarksFile {
public:
    explicit MarksFile(const fs::path& file) : name_(file), sheet_(file) {}

    std::size_t rows() const { return sheet_.rows(); }

    std::string text(std::size_t row, const std::string& title) const {
        const auto column = sheet_.find_column({title});
        if (!column) {
            throw UsageError(fmt::format("{} has lost its column {}; put it back, or move the file "
                                         "away",
                                         name_, in_quotes(title)));
        }
        const std::string cell = sheet_.cell(row, *column);
        const bool is_guarded = cell.starts_with('\'') && cell.find_first_of("=+-@") == 1;
        return cell.substr(is_guarded ? 1 : 0);
    }

    std::optional<double> number(std::size_t row, const std::string& title) const {
        const std::string cell = text(row, title);
        const auto value = number_in_cell(cell);
        if (!value && !cell.empty()) {
            throw UsageError(fmt::format("{}:{}: {} in the column {} is not a number", name_,
                                         row + 1, in_quotes(cell), in_quotes(title)));
        }
        return value;
    }

    std::vector<std::string> exercises() const {
        constexpr std::string_view ending = " verdict";
        std::vector<std::string> names;
        for (const std::string& title : sheet_.titles()) {
            if (title.ends_with(ending)) {
                names.push_back(title.substr(0, title.size() - ending.size()));
            }
        }
        return names;
    }

private:
    std::string name_;
    Sheet sheet_;
};

std::vector<ZipEntry> read_feedback(const fs::path& zip) try {
    std::vector<ZipEntry> entries;
    if (fs::exists(zip)) {
        visit_folder_or_archive(zip, [&](const ArchiveEntry& entry) {
            if (entry.kind == ArchiveEntry::Kind::file) {
                entries.push_back({entry.path, entry.read(max_unpacked_bytes)});
            }
        });
    }
    return entries;
} catch (const UnreadableArchive& error) {
    throw UsageError(fmt::format("cannot read {}: {}; move it away", zip.string(), error.what()));
}

bool is_feedback_of(const std::string& path, Site site, const Submission& student) {
    const std::string top = path.substr(0, path.find('/'));
    const auto name = read_site_name(site, top, {{student.id, student.student}});
    if (!name) {
        return top == student.id || top.ends_with('-' + student.id);
    }
    return site == Site::blackboard
               ? name->id.ends_with('_' + student.id)
               : name->id == student.id &&
                     (site != Site::moodle || is_named_after(name->student, student.student));
}

// Release 1.0.0 left no record of the class, but its other files hold what that needs.
void read_class_of_format_1(const MarksFile& marks, EarlierMarking& earlier) {
    std::vector<std::string> tops;
    tops.reserve(earlier.other_feedback.size());
    for (const ZipEntry& entry : earlier.other_feedback) {
        tops.push_back(entry.path.substr(0, entry.path.find('/')));
    }
    earlier.site = site_of(tops);
    for (std::size_t row = 1; row < marks.rows(); ++row) {
        Submission student{.id = marks.text(row, "id"),
                           .student = marks.text(row, "student"),
                           .is_late = marks.text(row, "late") == "yes",
                           .problem = marks.text(row, "problem")};
        double sum = 0;
        for (const std::string& name : marks.exercises()) {
            const std::string file = marks.text(row, name + " file");
            const bool was_unread = file.empty() && marks.text(row, name + " verdict").empty();
            student.earlier[name] = {.file = file,
                                     .path_sum = mark_key(student.id, name),
                                     .problem = was_unread ? student.problem : ""};
            sum += marks.number(row, name + " points").value_or(0);
        }
        // Each exercise's points are rounded, so their sum may be a little off.
        const double grade = marks.number(row, "grade").value_or(sum);
        if (student.problem.empty()) {
            student.earlier_grade = std::abs(grade - sum) < 0.045 ? grade : sum;
        }
        std::vector<ZipEntry> own = earlier.other_feedback;
        std::erase_if(
            own, [&](auto& entry) { return !is_feedback_of(entry.path, earlier.site, student); });
        student.feedback_path = own.size() == 1 ? own[0].path : "";
        if (!student.id.empty() && student.problem != no_submission) {
            earlier.students.push_back(std::move(student));
        }
    }
}

void read_class_record(const fs::path& file, EarlierMarking& earlier) try {
    const Json json = parse_json(read_file(file));
    check_format(json, file.string());
    earlier.site = parse_enum<Site>(site_keys, json.at("site").get<std::string>(), "site");
    json.at("sheet_options").get_to(earlier.sheet_options);
    json.at("students").get_to(earlier.students);
    json.at("cells").get_to(earlier.cells.histories);
} catch (const UsageError&) {
    throw;
} catch (const std::exception& error) {
    throw UsageError(fmt::format("cannot read {}: {}", file.string(), cause_of(error)));
}

void read_grades_by_hand(const MarksFile& marks, EarlierMarking& earlier) {
    NameIndex ids;
    for (std::size_t i = 0; i < earlier.students.size(); ++i) {
        ids.add(earlier.students[i].id, i);
    }
    for (std::size_t row = 1; row < marks.rows(); ++row) {
        const std::string id = marks.text(row, "id");
        const auto grade = marks.number(row, "grade");
        if (grade && std::ranges::none_of(ids.find(id), [&](std::size_t i) {
                const auto own = earlier.students[i].earlier_grade;
                return own && points_text(*own) == points_text(*grade);
            })) {
            earlier.grades_by_hand.emplace_back(id, *grade);
        }
    }
}

} // namespace

EarlierMarking read_earlier_marking(const fs::path& out) {
    EarlierMarking earlier;
    const bool has_record = fs::exists(out / class_record);
    const bool has_marks = fs::exists(out / "marks.csv");
    if (!has_record && !has_marks) {
        return earlier;
    }
    earlier.cells.is_resumed = true;
    earlier.other_feedback = read_feedback(out / "feedback.zip");
    if (has_record) {
        read_class_record(out / class_record, earlier);
    } else {
        read_class_of_format_1(MarksFile(out / "marks.csv"), earlier);
    }
    if (has_marks) {
        read_grades_by_hand(MarksFile(out / "marks.csv"), earlier);
    }
    if (const fs::path sheet = out / (has_record ? exported_sheet : "gradebook.csv");
        fs::exists(sheet)) {
        earlier.sheet = sheet;
    }
    std::erase_if(earlier.other_feedback, [&](const ZipEntry& entry) {
        return std::ranges::count(earlier.students, entry.path, &Submission::feedback_path) > 0;
    });
    return earlier;
}

void add_earlier_students(std::vector<Submission>& submissions, std::vector<Submission> earlier) {
    NameIndex ids;
    std::set<std::string> earlier_ids;
    for (std::size_t i = 0; i < submissions.size(); ++i) {
        ids.add(submissions[i].id, i);
    }
    for (const Submission& old : earlier) {
        earlier_ids.insert(old.id);
    }
    const std::size_t count = submissions.size();
    const bool has_rows =
        std::ranges::any_of(earlier, [](auto& old) { return !old.listed_id.empty(); });
    for (Submission& old : earlier) {
        const auto alike = ids.find(old.id);
        const auto is_same_student = [&](std::size_t i) {
            const Submission& now = submissions[i];
            if (now.id == old.id) {
                return true;
            }
            if (earlier_ids.contains(now.id)) {
                return false;
            }
            // Renaming a folder is how the instructor mends a name that got no grade.
            const bool is_renamed = (!old.earlier_grade || (has_rows && old.listed_id.empty())) &&
                                    !old.files_sum.empty() && old.files_sum == now.files_sum;
            return is_renamed || (!old.listed_id.empty() && !now.listed_id.empty()
                                      ? old.listed_id == now.listed_id
                                      : alike == std::set{i});
        };
        std::size_t i = 0;
        while (i < count && !is_same_student(i)) {
            ++i;
        }
        if (i < count) {
            submissions[i].earlier = std::move(old.earlier);
            submissions[i].earlier_grade = old.earlier_grade;
        } else {
            old.is_only_earlier = true;
            submissions.push_back(std::move(old));
        }
    }
}

void keep_grades_by_hand(const Named<double>& grades, Assignment& assignment,
                         std::span<StudentResult> students) {
    NameIndex ids;
    NameIndex listed_ids;
    for (std::size_t i = 0; i < students.size(); ++i) {
        ids.add(students[i].submission.id, i);
        listed_ids.add(students[i].submission.listed_id, i);
    }
    for (const auto& [id, grade] : grades) {
        const auto found = ids.find(id).empty() ? listed_ids.find(id) : ids.find(id);
        if (found.size() != 1) {
            throw UsageError(
                fmt::format("marks.csv gives {} to the id {}, which is not that of one "
                            "student; mend the id, or empty the grade",
                            points_text(grade), in_quotes(id)));
        }
        StudentResult& student = students[*found.begin()];
        const auto own = student.tested_grade();
        if (!own || points_text(*own) != points_text(grade)) {
            student.grade_by_hand = grade;
            assignment.remarks.push_back(fmt::format(
                "marks.csv keeps {} for {}, which was set by hand{}", points_text(grade),
                student.submission.student, own ? ", in place of " + points_text(*own) : ""));
        }
    }
}

void keep_exported_sheet(const fs::path& out, const EarlierMarking& now) {
    create_folder((out / exported_sheet).parent_path());
    if (now.sheet) {
        write_atomically(out / exported_sheet, read_file(*now.sheet));
    }
}

void save_for_resuming(const fs::path& out, const EarlierMarking& now, const Assignment& assignment,
                       std::span<const StudentResult> students) {
    Json list = Json::array();
    for (const StudentResult& student : students) {
        if (student.submission.id.empty() || student.submission.is_only_listed) {
            continue;
        }
        Submission record = student.submission;
        record.earlier_grade = student.tested_grade();
        for (std::size_t i = 0; i < student.exercises.size(); ++i) {
            record.earlier[assignment.exercises[i].suite.name] = student.exercises[i].chosen;
        }
        if (std::ranges::none_of(student.exercises, [](auto& one) { return one.is_handed_in(); }) &&
            student.state == StudentResult::State::needs_a_person) {
            record.problem = student.problem;
        }
        list.push_back(record);
    }
    write_atomically(out / class_record,
                     to_indented({{"format", results_format},
                                  {"site", site_keys.at(static_cast<std::size_t>(now.site))},
                                  {"sheet_options", now.sheet_options},
                                  {"students", list},
                                  {"cells", now.cells.histories}}) +
                         '\n');
}

} // namespace gpulab::host
