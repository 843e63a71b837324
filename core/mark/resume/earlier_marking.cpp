#include "mark/resume/earlier_marking.h"

#include "common/errors.h"
#include "common/files.h"
#include "common/json.h"
#include "common/names.h"
#include "mark/grades/student_index.h"
#include "mark/resume/marks_file.h"
#include "model/json.h"

#include <fmt/format.h>

namespace gpulab::host {

// clang-format off
GPULAB_JSON(Sources, REQUIRED_KEYS(files, origins, edits_problem))
GPULAB_JSON(Arrival, OPTIONAL_KEYS(times, is_late, outdated_times))
GPULAB_JSON(ChosenFile, OPTIONAL_KEYS(file, code_sum, path_sum, order, may_be_prose, problem, arrival, sources_sum))
GPULAB_JSON(ExerciseRecord, OPTIONAL_KEYS(file, code_sum, points, cases, failed, settings))
GPULAB_JSON(GradeRecord, OPTIONAL_KEYS(grade, written, problem, exercises, penalty, by_hand, is_set,
            awaits_time, awaits_points))
GPULAB_JSON(Regrade, OPTIONAL_KEYS(when, student, id, before, after, causes, why))
GPULAB_JSON(Submission, REQUIRED_KEYS(id, student) OPTIONAL_KEYS(feedback_path, is_late, problem,
            listed_id, is_of_group, group, files_sum, earlier, earlier_grade))
GPULAB_JSON(CellHistory, OPTIONAL_KEYS(known, written, by_hand, exported_comment))
GPULAB_JSON(GradebookColumns, OPTIONAL_KEYS(id, grade, comments))
GPULAB_JSON(SheetOptions, OPTIONAL_KEYS(columns, scales))
// clang-format on

namespace {

namespace fs = std::filesystem;

constexpr const char* class_record = "resume/class.json";
constexpr const char* exported_sheet = "resume/exported.csv";
// Not JSON, since students' files need not be UTF-8.
constexpr const char* kept_sources = "resume/sources.cbor";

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

void read_class_record(const fs::path& file, EarlierMarking& earlier) try {
    const Json json = parse_json(read_file(file));
    check_format(json, file.string());
    const auto* site = std::ranges::find(all_sites, json.at("site").get<std::string>(), &Site::key);
    earlier.site = site != all_sites.end() ? *site : throw std::invalid_argument("unknown site");
    json.at("sheet_options").get_to(earlier.sheet_options);
    json.at("students").get_to(earlier.students);
    json.at("cells").get_to(earlier.cells.histories);
    read_optional(json, "by_hand_sheet", earlier.by_hand_sheet);
    read_optional(json, "grades", earlier.grades);
    read_optional(json, "regrades", earlier.regrades);
} catch (const UsageError&) {
    throw;
} catch (const std::exception& error) {
    throw UsageError(fmt::format("cannot read {}: {}", file.string(), cause_of(error)));
}

void read_kept_sources(const fs::path& file, std::span<Submission> students) try {
    std::map<std::string, Sources> by_sum;
    for (const Json& entry : Json::from_cbor(read_file(file))) {
        by_sum.emplace(entry.at(0).get<std::string>(), entry.at(1).get<Sources>());
    }
    for (Submission& student : students) {
        for (auto& [exercise, chosen] : student.earlier) {
            if (const auto found = by_sum.find(chosen.sources_sum); found != by_sum.end()) {
                chosen.sources = found->second;
            }
        }
    }
} catch (const Json::exception& error) {
    throw UsageError(
        fmt::format("cannot read {}: {}; move it away", file.string(), cause_of(error)));
}

void read_typed_grades(const MarksFile& marks, EarlierMarking& earlier) {
    NameIndex ids;
    std::vector<std::optional<double>> written;
    for (const auto& [id, record] : earlier.grades) {
        ids.add(id, written.size());
        written.push_back(record.written);
    }
    for (std::size_t row = 1; row < marks.rows(); ++row) {
        const std::string id = marks.text(row, "id");
        const auto grade = marks.number(row, "grade");
        if (grade && std::ranges::none_of(ids.find(id), [&](std::size_t i) {
                return written[i] && points_text(written[i].value_or(0)) == points_text(*grade);
            })) {
            earlier.typed_grades.emplace_back(id, *grade);
        }
    }
}

// Finds among this download's submissions the one that an earlier student made.
class SuccessorIndex {
public:
    SuccessorIndex(std::span<const Submission> submissions, std::span<const Submission> earlier) {
        std::set<std::string> earlier_ids;
        for (const Submission& old : earlier) {
            earlier_ids.insert(old.id);
            has_rows_ |= !old.listed_id.empty();
        }
        for (std::size_t i = 0; i < submissions.size(); ++i) {
            const Submission& now = submissions[i];
            by_id_.emplace(now.id, i);
            alike_ids_.add(now.id, i);
            if (!earlier_ids.contains(now.id)) {
                by_files_.emplace(now.files_sum, i);
                by_row_.emplace(now.listed_id, i);
                rows_of_new_[i] = now.listed_id;
            }
        }
    }

    std::optional<std::size_t> find(const Submission& old) const {
        // Renaming a folder is how the instructor mends a name that got no grade.
        const bool may_be_renamed = !old.earlier_grade || (has_rows_ && old.listed_id.empty());
        for (const auto& [index, key] : {std::pair(&by_id_, old.id),
                                         {&by_row_, old.listed_id},
                                         {&by_files_, may_be_renamed ? old.files_sum : ""}}) {
            if (const auto found = index->find(key); !key.empty() && found != index->end()) {
                return found->second;
            }
        }
        const std::set<std::size_t> alike = alike_ids_.find(old.id);
        const auto now = alike.size() == 1 ? rows_of_new_.find(*alike.begin()) : rows_of_new_.end();
        return now != rows_of_new_.end() && (old.listed_id.empty() || now->second.empty())
                   ? std::optional(now->first)
                   : std::nullopt;
    }

private:
    using Positions = std::map<std::string, std::size_t>;

    Positions by_id_;
    NameIndex alike_ids_;
    // Only of those whose ids are new.
    Positions by_files_;
    Positions by_row_;
    std::map<std::size_t, std::string> rows_of_new_;
    bool has_rows_ = false;
};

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
    const auto marks = has_marks ? std::optional<MarksFile>(out / "marks.csv") : std::nullopt;
    if (earlier.grades.empty()) {
        add_records_of_format_1(marks, earlier);
    }
    if (marks) {
        read_typed_grades(*marks, earlier);
    }
    if (fs::exists(out / kept_sources)) {
        read_kept_sources(out / kept_sources, earlier.students);
    }
    if (const fs::path sheet = out / (has_record ? exported_sheet : "gradebook.csv");
        fs::exists(sheet)) {
        earlier.sheet = sheet;
    }
    std::set<std::string> paths;
    for (const Submission& student : earlier.students) {
        paths.insert(student.feedback_path);
    }
    std::erase_if(earlier.other_feedback,
                  [&](const ZipEntry& entry) { return paths.contains(entry.path); });
    return earlier;
}

void add_earlier_students(std::vector<Submission>& submissions, std::vector<Submission> earlier) {
    const SuccessorIndex index(submissions, earlier);
    for (Submission& old : earlier) {
        if (const auto i = index.find(old)) {
            submissions[*i].earlier = std::move(old.earlier);
            submissions[*i].earlier_grade = old.earlier_grade;
        } else {
            old.is_only_earlier = true;
            submissions.push_back(std::move(old));
        }
    }
}

void keep_typed_grades(const Named<double>& grades, Assignment& assignment,
                       std::span<StudentResult> students) {
    const StudentIndex index(students);
    for (const auto& [id, grade] : grades) {
        const auto found = index.find(id);
        if (found.size() != 1) {
            throw UsageError(
                fmt::format("marks.csv gives {} to the id {}, which is not that of one "
                            "student; mend the id, or empty the grade",
                            points_text(grade), in_quotes(id)));
        }
        StudentResult& student = students[*found.begin()];
        const auto own = student.own_grade();
        if (!own || points_text(*own) != points_text(grade)) {
            student.typed_grade = grade;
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
    std::map<std::string, Sources> sources;
    for (const StudentResult& student : students) {
        if (student.submission.id.empty() || student.submission.is_only_listed) {
            continue;
        }
        Submission record = student.submission;
        record.earlier_grade = student.tested_grade();
        for (std::size_t i = 0; i < student.exercises.size(); ++i) {
            record.earlier[assignment.exercises[i].suite.name] = student.exercises[i].chosen;
        }
        for (auto& [exercise, chosen] : record.earlier) {
            if (chosen.sources) {
                chosen.sources_sum = checksum(joined_text(*chosen.sources));
                sources.emplace(chosen.sources_sum, *chosen.sources);
            }
        }
        if (std::ranges::none_of(student.exercises, [](auto& one) { return one.is_handed_in(); }) &&
            student.state == StudentResult::State::needs_a_person) {
            record.problem = student.problem;
        }
        list.push_back(record);
    }
    Json kept = Json::array();
    for (const auto& [sum, files] : sources) {
        kept.push_back(Json::array({sum, files}));
    }
    std::string packed;
    Json::to_cbor(kept, packed);
    write_atomically(out / kept_sources, packed);
    write_atomically(out / class_record, to_indented({{"format", results_format},
                                                      {"site", now.site->key},
                                                      {"sheet_options", now.sheet_options},
                                                      {"students", list},
                                                      {"cells", now.cells.histories},
                                                      {"by_hand_sheet", now.by_hand_sheet},
                                                      {"grades", now.grades},
                                                      {"regrades", now.regrades}}) +
                                             '\n');
}

} // namespace gpulab::host
