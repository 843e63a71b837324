// The names that course sites give to what students hand in. docs/marking.md lists them.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gpulab::host {

enum class Site { plain, canvas, moodle, blackboard, github, brightspace };
inline constexpr std::array site_names{"the students' own names",  "Canvas's names",
                                       "Moodle's names",           "Blackboard's names",
                                       "GitHub Classroom's names", "Brightspace's names"};

// Students' names by their ids, from the gradebook.
using ClassList = std::map<std::string, std::string>;

// What the name of a file or folder at the top of a download says.
struct SiteName {
    std::string id; // the same for all of one student's files
    std::string student;
    std::string own_name{};      // as the student named it; empty for the student's whole folder
    std::string feedback_path{}; // that the site takes back
    bool is_late = false;
    std::string attempt{};            // when it was, in the site's words
    std::vector<std::string> times{}; // what those may mean, as "2026-10-01-23-59-00"
    std::uint64_t attachment = 0;     // Canvas numbers the files in the order that they came
    bool is_receipt = false;          // the site wrote it, and not the student
};

// Nothing if the name is not of this site's form.
std::optional<SiteName> read_site_name(Site site, const std::string& name,
                                       const ClassList& listed = {});

// The site that these names are from, or else `plain`.
Site site_of(std::span<const std::string> names, const ClassList& listed = {});

// Whether a file's or a folder's name has a word of the student's, as a group's would not.
bool is_named_after(std::string_view name, std::string_view student);

// Canvas adds -1, -2 or a UUID to a name that the student has used before.
std::string without_canvas_suffix(const std::string& name);

// "Week 3 (4711)" gives "Week 3". Canvas numbers its titles so, and a browser a second download.
std::string_view without_bracketed_number(std::string_view name);

} // namespace gpulab::host
