// TITLE_USER_attempt_YYYY-MM-DD-HH-MM-SS_FILE
#include "mark/sites/site.h"

#include "common/names.h"

#include <regex>

namespace gpulab::host {

namespace {

constexpr std::string_view blackboard_total = " [total pts: ";

// Both the title and the user's name may hold underscores, so the id has both for now.
std::optional<SiteName> blackboard_name(const std::string& name, const ClassList& /*listed*/) {
    static const std::regex form(
        R"(((.+?)_attempt_((\d{4}-\d\d-\d\d)-(\d\d)-(\d\d)-(\d\d)))(?:_(.+)|\.txt))");
    std::smatch part;
    if (!std::regex_match(name, part, form)) {
        return std::nullopt;
    }
    return SiteName{.id = part[2],
                    .student = part[2],
                    .own_name = part[8],
                    .feedback_path = part.str(1) + "_feedback.txt",
                    .attempt = part[3],
                    .times = {part.format("$4 $5:$6:$7")},
                    .is_receipt = !part[8].matched};
}

// It starts with "Name: FULL NAME (USER)".
std::pair<std::string, std::string> blackboard_receipt(const std::string& text) {
    const std::string line = text.substr(0, text.find_first_of("\r\n"));
    const std::size_t colon = line.find(": ");
    const std::size_t open = line.rfind(" (");
    if (colon >= open || open == std::string::npos || !line.ends_with(')')) {
        return {};
    }
    return {line.substr(open + 2, line.size() - open - 3),
            line.substr(colon + 2, open - std::min(open, colon + 2))};
}

bool is_blackboard_sheet(const Sheet& sheet, bool /*is_its_download*/) {
    return any_title_has(sheet, blackboard_total);
}

bool blackboard_imports(std::string_view title) {
    return title.find('|') == title.npos && lower_case(title).find(blackboard_total) == title.npos;
}

} // namespace

constinit const Site blackboard{.key = "blackboard",
                                .names = "Blackboard's names",
                                .read_name = blackboard_name,
                                .read_receipt = blackboard_receipt,
                                .group_in_download = as_file_name,
                                .sheet = {.is_its_own = is_blackboard_sheet,
                                          .id_title = "Username",
                                          .after_name = blackboard_total,
                                          .before_maximum = blackboard_total,
                                          .is_imported = blackboard_imports}};

} // namespace gpulab::host
