// The names that course sites give to what students hand in. docs/marking.md lists them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace gpulab::host {

enum class Site { plain, canvas, moodle, blackboard, github };
inline constexpr std::array site_names{"the students' own names", "Canvas's names",
                                       "Moodle's names", "Blackboard's names",
                                       "GitHub Classroom's names"};

// What the name of a file or folder at the top of a download says.
struct SiteName {
    std::string id; // the same for all of one student's files
    std::string student;
    std::string own_name{};      // as the student named it; empty for the student's whole folder
    std::string feedback_path{}; // that the site takes back
    bool is_late = false;
    std::string attempt{};        // "2026-10-01-23-59-00", if the site tells when it was
    std::uint64_t attachment = 0; // Canvas numbers the files in the order that they came
    bool is_receipt = false;      // the site wrote it, and not the student
};

// Nothing if the name is not of this site's form.
std::optional<SiteName> read_site_name(Site site, const std::string& name);

// The site that these names are from, or else `plain`.
Site site_of(std::span<const std::string> names);

// Canvas adds -1, -2 or a UUID to a name that the student has used before.
std::string without_canvas_suffix(const std::string& name);

// "Week 3 (4711)" gives "Week 3". Canvas numbers its titles so, and a browser a second download.
std::string_view without_bracketed_number(std::string_view name);

} // namespace gpulab::host
