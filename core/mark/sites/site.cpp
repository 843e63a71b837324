#include "mark/sites/site.h"

#include "mark/sites/written_time.h"
#include "mark/text/spelling.h"

#include <algorithm>
#include <regex>
#include <set>

namespace gpulab::host {

namespace {

// std::regex takes stack for each character, and no file system has longer names.
constexpr std::size_t longest_site_name = 1024;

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
                    .attachment = std::stoull("0" + part.str(5))};
}

std::optional<SiteName> moodle_name(const std::string& name) {
    static const std::regex form(R"(((.*)_(\d+)_assignsubmission_([a-z]+))(_(.*))?)");
    std::smatch part;
    if (!std::regex_match(name, part, form)) {
        return std::nullopt;
    }
    const bool is_flat = part[6].length() > 0;
    return SiteName{part[3], part[2], part[6],
                    (is_flat ? part.str(1) + "_" : name + "/") + "feedback.txt"};
}

// Both the title and the user's name may hold underscores, so the id has both for now.
std::optional<SiteName> blackboard_name(const std::string& name) {
    static const std::regex form(R"(((.+?)_attempt_(\d{4}(?:-\d\d){5}))(?:_(.+)|\.txt))");
    std::smatch part;
    if (!std::regex_match(name, part, form)) {
        return std::nullopt;
    }
    return SiteName{.id = part[2],
                    .student = part[2],
                    .own_name = part[4],
                    .feedback_path = part.str(1) + "_feedback.txt",
                    .attempt = part[3],
                    .times = {part[3]},
                    .is_receipt = !part[4].matched};
}

// Older releases give no folders, and add " - FILE". A group's name comes before the student's.
std::optional<SiteName> brightspace_name(const std::string& name) {
    static const std::regex start(R"((\d+)-\d+ - )");
    static const std::regex time(R"((?=.*20\d\d)(\D*\d+(?!\d)){3,6}\D*)");
    std::smatch ids;
    if (!std::regex_search(name, ids, start, std::regex_constants::match_continuous)) {
        return std::nullopt;
    }
    const std::size_t first = ids.length();
    for (std::size_t at = name.find(" - ", first); at != std::string::npos;) {
        const std::size_t end = name.find(" - ", at + 3);
        if (const std::string when = name.substr(at + 3, end - at - 3);
            std::regex_match(when, time)) {
            const bool is_file = end != std::string::npos;
            return SiteName{.id = ids[1],
                            .student = name.substr(first, at - first),
                            .own_name = is_file ? name.substr(end + 3) : "",
                            .feedback_path =
                                name.substr(0, end) + (is_file ? " - " : "/") + "feedback.txt",
                            .attempt = when,
                            .times = read_written_time(when)};
        }
        at = end;
    }
    return std::nullopt;
}

// Any name with two numbers has Canvas's form, as ann_2026_01_a.cu does. But in Canvas's, the
// first number stands for one student, and the second for one file.
bool are_from_canvas(std::span<const std::string> names, const ClassList& listed) {
    std::map<std::string, std::string> students;
    std::set<std::pair<std::string, std::uint64_t>> attachments;
    std::set<std::string> own_names;
    std::size_t fitting = 0;
    for (const std::string& name : names) {
        const auto read = read_site_name(Site::canvas, name, listed);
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

} // namespace

std::optional<SiteName> read_site_name(Site site, const std::string& name,
                                       const ClassList& listed) {
    if (name.size() > longest_site_name) {
        return std::nullopt;
    }
    return site == Site::canvas        ? canvas_name(name, listed)
           : site == Site::brightspace ? brightspace_name(name)
           : site == Site::moodle      ? moodle_name(name)
           : site == Site::blackboard  ? blackboard_name(name)
                                       : std::nullopt;
}

Site site_of(std::span<const std::string> names, const ClassList& listed) {
    for (const Site site : {Site::moodle, Site::blackboard, Site::brightspace}) {
        if (std::ranges::any_of(names, [&](auto& name) { return !!read_site_name(site, name); })) {
            return site;
        }
    }
    return are_from_canvas(names, listed) ? Site::canvas : Site::plain;
}

bool is_named_after(std::string_view name, std::string_view student) {
    const std::string text = folded(name);
    return could_be_same(name, student) ||
           std::ranges::any_of(words_in(folded(student)), [&](const std::string& word) {
               return word.size() > 1 && std::isdigit(static_cast<unsigned char>(word[0])) == 0 &&
                      text.find(word) != std::string::npos;
           });
}

std::string without_canvas_suffix(const std::string& name) {
    static const std::regex suffix(
        R"(-(\d{1,3}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})((\.[^.]*)*)$)");
    return std::regex_replace(name, suffix, "$3");
}

std::string_view without_bracketed_number(std::string_view name) {
    const std::size_t open = name.rfind(" (");
    const bool is_numbered = open != name.npos && name.ends_with(')') &&
                             name.find_first_not_of("0123456789", open + 2) == name.size() - 1;
    return is_numbered ? name.substr(0, open) : name;
}

} // namespace gpulab::host
