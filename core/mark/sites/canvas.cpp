// NAME[_LATE]_USERID_ATTACHMENTID_FILE
#include "mark/sites/site.h"

#include "common/names.h"
#include "mark/text/spelling.h"

#include <boost/algorithm/string/join.hpp>

#include <regex>

namespace gpulab::host {

namespace {

// Canvas adds -1, -2 or a UUID to a name that the student has used before.
std::string without_canvas_suffix(const std::string& name) {
    static const std::regex suffix(
        R"(-(\d{1,3}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})((\.[^.]*)*)$)");
    return std::regex_replace(name, suffix, "$3");
}

// In team_1_101_9001_a.cu the first number ends a group's name, and in ann_101_9001_1_a.cu the last
// starts a file's. Without a class list, the first is a group's if it is much the shortest.
bool starts_with_group(const std::smatch& as_student, const std::smatch& as_group,
                       const ClassList& listed) {
    const auto student = listed.find(as_student[4]);
    const bool has_member = listed.contains(as_group[4]);
    if (student != listed.end()) {
        return has_member && !is_named_after(as_student.str(2), student->second);
    }
    return has_member || (as_student.length(4) <= 2 && as_group.length(4) > 2 &&
                          (as_group.length(5) > 2 || as_group.length(5) == 0));
}

// Text that was typed into the site has no attachment number, and comes as ID_text.html.
std::optional<SiteName> canvas_name(const std::string& name, const ClassList& listed) {
    static const std::regex anonymous(R"(((LATE_)?(anon)_([A-Za-z0-9]+)_(\d{1,18})_)(.+))");
    static const std::regex named(R"(((.*?)_(LATE_|late_)?(\d+)_(\d{1,18})_)(.+))");
    static const std::regex typed(R"(((.*?)_(LATE_|late_)?(\d+)_)()((?:text|link)\.html))");
    static const std::regex numbered_group(
        R"(((.*?_\d+)_(LATE_|late_)?(\d+)_(?:(\d{1,18})_|(?=(?:text|link)\.html$)))(.+))");
    std::smatch part;
    const bool is_anonymous = std::regex_match(name, part, anonymous);
    if (!is_anonymous && !std::regex_match(name, part, named) &&
        !std::regex_match(name, part, typed)) {
        return std::nullopt;
    }
    if (std::smatch group;
        !is_anonymous && !part[3].matched && std::regex_match(name, group, numbered_group) &&
        group.position(4) == part.position(5) && starts_with_group(part, group, listed)) {
        part = group;
    }
    return SiteName{.id = part[4],
                    .student = is_anonymous ? "anon_" + part.str(4) : part.str(2),
                    .own_name = part[6],
                    .feedback_path = part.str(1) + "feedback.txt",
                    .is_late = part[is_anonymous ? 2 : 3].matched,
                    .attachment = std::stoull("0" + part.str(5)),
                    .plain_name = without_canvas_suffix(part[6])};
}

// Any name with two numbers has Canvas's form, as ann_2026_01_a.cu does. But in Canvas's, the
// first number stands for one student, and the second for one file.
bool are_from_canvas(std::span<const std::string> names, const ClassList& listed) {
    std::map<std::string, std::string> students;
    std::set<std::pair<std::string, std::uint64_t>> attachments;
    std::set<std::string> own_names;
    std::size_t fitting = 0;
    for (const std::string& name : names) {
        const auto read = read_site_name(canvas, name, listed);
        if (!read || read->own_name.find('.') == std::string::npos) {
            continue;
        }
        ++fitting;
        own_names.insert(read->own_name);
        if (students.emplace(read->id, read->student).first->second != read->student ||
            (read->attachment > 0 && !attachments.emplace(read->id, read->attachment).second)) {
            return false;
        }
    }
    return fitting > 0 && 2 * fitting >= names.size() &&
           (students.size() > 1 || own_names.size() == fitting);
}

bool is_canvas_sheet(const Sheet& sheet, bool is_its_download) {
    return sheet.find_column({"ID"}) && sheet.find_column({"Student", "LastName"}) &&
           (is_its_download || sheet.find_column({"Section", "SIS Login ID"}));
}

bool canvas_imports(std::string_view title) {
    return is_one_of(title, {"Student", "LastName", "FirstName", "ID", "SIS User ID",
                             "SIS Login ID", "Integration ID", "Root Account", "Section"});
}

} // namespace

constinit const Site canvas{
    .key = "canvas",
    .names = "Canvas's names",
    .read_name = canvas_name,
    .gave_names = are_from_canvas,
    .flags_late_work = true,
    .group_files = GroupFiles::by_name_and_members_id,
    .group_in_download = [](std::string_view name) { return boost::join(words_in(name), ""); },
    .group_advice =
        "Canvas gives an imported grade to the whole group, and --groups fills in each member here",
    .sheet = {.is_its_own = is_canvas_sheet, .is_imported = canvas_imports}};

} // namespace gpulab::host
