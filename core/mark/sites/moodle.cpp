// FULL NAME_ID_assignsubmission_file/FILE
#include "mark/sites/site.h"

#include <regex>

namespace gpulab::host {

namespace {

std::optional<SiteName> moodle_name(const std::string& name, const ClassList& /*listed*/) {
    static const std::regex form(R"(((.*)_(\d+)_assignsubmission_([a-z]+))(_(.*))?)");
    std::smatch part;
    if (!std::regex_match(name, part, form)) {
        return std::nullopt;
    }
    const bool is_flat = part[6].length() > 0;
    return SiteName{part[3], part[2], part[6],
                    (is_flat ? part.str(1) + "_" : name + "/") + "feedback.txt"};
}

} // namespace

constinit const Site moodle{.key = "moodle",
                            .names = "Moodle's names",
                            .read_name = moodle_name,
                            .group_files = GroupFiles::by_name_and_own_id,
                            .group_in_download = as_file_name,
                            .sheet = {.id_title = "Identifier", .is_worksheet = true}};

} // namespace gpulab::host
