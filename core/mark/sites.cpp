#include "mark/sites.h"

#include <algorithm>
#include <map>
#include <regex>
#include <set>

namespace gpulab::host {

namespace {

// std::regex takes stack for each character, and no file system has longer names.
constexpr std::size_t longest_site_name = 1024;

// Text that was typed into the site has no attachment number, and comes as ID_text.html.
std::optional<SiteName> canvas_name(const std::string& name) {
    static const std::regex anonymous(R"(((LATE_)?(anon)_([A-Za-z0-9]+)_(\d{1,18})_)(.+))");
    static const std::regex named(R"(((.*?)_(LATE_|late_)?(\d+)_(\d{1,18})_)(.+))");
    static const std::regex typed(R"(((.*?)_(LATE_|late_)?(\d+)_)()((?:text|link)\.html))");
    std::smatch part;
    const bool is_anonymous = std::regex_match(name, part, anonymous);
    if (!is_anonymous && !std::regex_match(name, part, named) &&
        !std::regex_match(name, part, typed)) {
        return std::nullopt;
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
                    .is_receipt = !part[4].matched};
}

// Any name with two numbers has Canvas's form, as ann_2026_01_a.cu does. But in Canvas's, the
// first number stands for one student, and the second for one file.
bool are_from_canvas(std::span<const std::string> names) {
    std::map<std::string, std::string> students;
    std::set<std::pair<std::string, std::uint64_t>> attachments;
    std::set<std::string> own_names;
    std::size_t fitting = 0;
    for (const std::string& name : names) {
        const auto read = read_site_name(Site::canvas, name);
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

std::optional<SiteName> read_site_name(Site site, const std::string& name) {
    if (name.size() > longest_site_name) {
        return std::nullopt;
    }
    return site == Site::canvas       ? canvas_name(name)
           : site == Site::moodle     ? moodle_name(name)
           : site == Site::blackboard ? blackboard_name(name)
                                      : std::nullopt;
}

Site site_of(std::span<const std::string> names) {
    for (const Site site : {Site::moodle, Site::blackboard}) {
        if (std::ranges::any_of(names, [&](auto& name) { return !!read_site_name(site, name); })) {
            return site;
        }
    }
    return are_from_canvas(names) ? Site::canvas : Site::plain;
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
