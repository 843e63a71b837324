// What gpulab knows of a course site. To add one, describe it in a file of its own, as
// blackboard.cpp does, and name it below and in `all_sites`. docs/marking.md lists their formats.
#pragma once

#include "mark/text/sheet.h"

#include <array>
#include <cstdint>
#include <span>

namespace gpulab::host {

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
    std::vector<std::string> times{}; // what those may mean, as "2026-10-01 23:59:00"
    std::uint64_t attachment = 0;     // if the site numbers the files in the order that they came
    bool is_receipt = false;          // the site wrote it, and not the student
    std::string plain_name{};         // `own_name` without what the site adds to a second upload
};

// How a download names what a group handed in.
enum class GroupFiles {
    by_name,
    by_name_and_own_id,      // which may be a student's id too
    by_name_and_members_id,  // that of the member who handed it in
    by_name_and_members_name // as "GROUP - STUDENT"
};

// The sheet that a site exports, and imports again with the grades filled in.
struct SheetForm {
    // Null if only the download tells whose sheet it is.
    bool (*is_its_own)(const Sheet& sheet, bool is_its_download) = nullptr;
    std::string_view id_title = "ID";
    // In the title of the grades' column, in lower case: what follows the assignment's name, and
    // what comes before the most points.
    std::string_view after_name{};
    std::string_view before_maximum{};
    // The columns to keep beside the id and the grade. Null if the whole sheet is imported.
    bool (*is_imported)(std::string_view title) = nullptr;
    // Moodle's layout: a status, a time, ids as "Participant 123", and titles in any language.
    bool is_worksheet = false;
    bool has_own_group_titles = false;  // so any unknown column may hold the groups
    std::string_view matching_advice{}; // for a sheet that fits none of the students
};

struct Site {
    std::string_view key;   // that a marking stores
    std::string_view names; // "Canvas's names"
    // Null if the files and folders are simply named after the students.
    std::optional<SiteName> (*read_name)(const std::string& name, const ClassList&) = nullptr;
    // Null if one name that `read_name` can read is proof enough.
    bool (*gave_names)(std::span<const std::string> names, const ClassList&) = nullptr;
    std::string_view folder_ending{}; // of the download's own name, if only that tells the site
    std::string_view own_file{};      // that lies beside the students' files
    // For a site whose ids start with the assignment's title, as "Week 3_ann" does. Gives the user
    // and the full name from a receipt, if it has them.
    std::pair<std::string, std::string> (*read_receipt)(const std::string& text) = nullptr;
    bool flags_late_work = false; // so what has no flag was on time
    bool lacks_ids = false;       // the download's ids need not be in the sheet
    GroupFiles group_files = GroupFiles::by_name;
    std::string (*group_in_download)(std::string_view name) = nullptr; // what is left of its name
    std::string_view group_advice{};
    SheetForm sheet{};
};

extern const Site plain_folders, canvas, moodle, blackboard, brightspace, github_classroom;

// In the order in which they are tried.
inline constexpr std::array all_sites{&moodle, &blackboard,       &brightspace,
                                      &canvas, &github_classroom, &plain_folders};

// Nothing if the name is not of this site's form.
std::optional<SiteName> read_site_name(const Site& site, const std::string& name,
                                       const ClassList& listed = {});

// The site that these names are from. `folder` is the name of the one that holds them.
const Site& site_of(std::span<const std::string> names, const ClassList& listed = {},
                    std::string_view folder = "");

// Late work may come in a plain folder, so the sheet's own titles count first.
const SheetForm& form_of(const Sheet& sheet, const Site& of_download);

// For the sites to share.
bool any_title_has(const Sheet& sheet, std::string_view part);
std::string as_file_name(std::string_view group);

} // namespace gpulab::host
