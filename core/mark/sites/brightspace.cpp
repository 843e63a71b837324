// USERID-ASSIGNMENTID - NAME - TIME/FILE
#include "mark/sites/site.h"

#include "mark/text/spelling.h"
#include "mark/text/written_time.h"

#include <regex>

namespace gpulab::host {

namespace {

constexpr std::string_view brightspace_points = " points grade";

// Some sites give no folders, and add " - FILE". A group's name comes before the student's.
std::optional<SiteName> brightspace_name(const std::string& name, const ClassList& /*listed*/) {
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

bool is_brightspace_sheet(const Sheet& sheet, bool /*is_its_download*/) {
    return any_title_has(sheet, brightspace_points);
}

// An import must not hold the students' names or addresses.
bool brightspace_imports(std::string_view title) {
    return is_one_of(title, {"OrgDefinedId", "Username", "End-of-Line Indicator"});
}

} // namespace

constinit const Site brightspace{
    .key = "brightspace",
    .names = "Brightspace's names",
    .read_name = brightspace_name,
    .own_file = "index.html",
    .lacks_ids = true,
    .group_files = GroupFiles::by_name_and_members_name,
    .group_in_download = as_file_name,
    .group_advice =
        "export the gradebook with the students' groups, so that each member gets the grade",
    .sheet = {.is_its_own = is_brightspace_sheet,
              .id_title = "Username",
              .after_name = brightspace_points,
              .before_maximum = "maxpoints:",
              .is_imported = brightspace_imports,
              .has_own_group_titles = true,
              .matching_advice =
                  "export this course's grades with the students' first and last names"}};

} // namespace gpulab::host
