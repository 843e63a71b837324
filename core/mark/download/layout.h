// Where the students' files and folders are in a download, and whose each one is.
#pragma once

#include "mark/download/archive.h"
#include "mark/sites/site.h"

#include <map>
#include <vector>

namespace gpulab::host {

using PathParts = std::vector<std::string>;
using Listing = std::map<PathParts, ArchiveEntry::Kind>;

class Layout {
public:
    // `file_names` are those that the assignment asks for.
    Layout(const Listing& listing, const std::filesystem::path& download,
           std::span<const std::string> file_names, const ClassList& listed);

    const Site& site() const { return *site_; }
    // The number of folders that are around all the students.
    std::size_t depth() const { return wrappers_.size(); }

    // Nothing for a path that is no student's.
    std::optional<SiteName> owner(const PathParts& path) const;

private:
    bool is_asked_for(const std::string& name) const;
    bool holds_a_class(const Listing& listing, const PathParts& folder) const;

    std::span<const std::string> file_names_;
    const ClassList& listed_;
    PathParts wrappers_;
    std::string folder_name_;
    std::map<std::string, bool> is_folder_; // for each name inside the wrappers
    const Site* site_ = &plain_folders;
    bool is_one_student_ = false;
};

} // namespace gpulab::host
