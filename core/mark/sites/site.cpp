#include "mark/sites/site.h"

#include "common/names.h"

#include <boost/algorithm/string.hpp>

namespace gpulab::host {

constinit const Site plain_folders{.key = "plain", .names = "the students' own names"};

constinit const Site github_classroom{.key = "github",
                                      .names = "GitHub Classroom's names",
                                      .folder_ending = "-submissions",
                                      .sheet = {.id_title = "github_username"}};

std::optional<SiteName> read_site_name(const Site& site, const std::string& name,
                                       const ClassList& listed) {
    // std::regex takes stack for each character, and no file system has longer names.
    constexpr std::size_t longest = 1024;
    return site.read_name != nullptr && name.size() <= longest ? site.read_name(name, listed)
                                                               : std::nullopt;
}

const Site& site_of(std::span<const std::string> names, const ClassList& listed,
                    std::string_view folder) {
    for (const Site* site : all_sites) {
        const auto fits = [&](auto& name) { return read_site_name(*site, name).has_value(); };
        if (site->gave_names != nullptr   ? site->gave_names(names, listed)
            : site->folder_ending.empty() ? std::ranges::any_of(names, fits)
                                          : folder.ends_with(site->folder_ending)) {
            return *site;
        }
    }
    return plain_folders;
}

const SheetForm& form_of(const Sheet& sheet, const Site& of_download) {
    for (const Site* site : all_sites) {
        if (site->sheet.is_its_own != nullptr &&
            site->sheet.is_its_own(sheet, site == &of_download)) {
            return site->sheet;
        }
    }
    return of_download.sheet.is_its_own == nullptr ? of_download.sheet : plain_folders.sheet;
}

bool any_title_has(const Sheet& sheet, std::string_view part) {
    return std::ranges::any_of(sheet.titles(), [&](const std::string& title) {
        return lower_case(title).find(part) != std::string::npos;
    });
}

std::string as_file_name(std::string_view group) {
    std::string name(group);
    boost::erase_all(name, "amp;");
    std::erase_if(name, boost::is_any_of("&<>\"`|':\\/*?"));
    std::vector<std::string> words;
    boost::split(words, name, boost::is_any_of("_ "));
    std::erase(words, "");
    return boost::join(words, " ");
}

} // namespace gpulab::host
