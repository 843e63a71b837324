#include "mark/download/layout.h"

#include "common/names.h"
#include "mark/download/submission.h"
#include "mark/text/spelling.h"

#include <set>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

using Contents = std::map<std::string, bool>; // whether each name is a folder's

// "ann.tar.gz" gives "ann", and "a.b.smith.cu" gives "a.b.smith".
std::string without_extension(const std::string& name) {
    const fs::path stem = fs::path(name).stem();
    return stem.extension() == ".tar" || stem.extension() == ".cu" ? stem.stem() : stem;
}

bool is_below(const PathParts& path, const PathParts& folder) {
    return path.size() > folder.size() && std::equal(folder.begin(), folder.end(), path.begin());
}

bool may_be_a_solution(const std::string& name) {
    return matches_pattern("*.cu", name) || matches_pattern("*.ipynb", name) ||
           has_archive_name(name);
}

Contents contents_of(const Listing& listing, const PathParts& folder) {
    Contents contents;
    for (const auto& [path, kind] : listing) {
        if (is_below(path, folder)) {
            contents[path[folder.size()]] |=
                path.size() > folder.size() + 1 || kind != ArchiveEntry::Kind::file;
        }
    }
    return contents;
}

const Site* site_of_contents(const Contents& contents, const ClassList& listed = {},
                             std::string_view folder = "") {
    std::vector<std::string> names;
    for (const auto& [name, is_folder] : contents) {
        names.push_back(name);
    }
    return &site_of(names, listed, folder);
}

// The path of the only folder here, if there is nothing beside it but notes and the like.
std::optional<PathParts> lone_folder(const Listing& listing, PathParts here) {
    Contents contents = contents_of(listing, here);
    if (here.size() >= max_folder_depth || site_of_contents(contents) != &plain_folders) {
        return std::nullopt;
    }
    std::erase_if(contents,
                  [](const auto& item) { return !item.second && !may_be_handed_in(item.first); });
    if (contents.size() != 1 || !contents.begin()->second) {
        return std::nullopt;
    }
    here.push_back(contents.begin()->first);
    return here;
}

} // namespace

Layout::Layout(const Listing& listing, const fs::path& download,
               std::span<const std::string> file_names, const ClassList& listed)
    : file_names_(file_names), listed_(listed), folder_name_(fs::canonical(download).filename()) {
    if (!fs::is_directory(download)) {
        folder_name_ = without_extension(folder_name_);
    }
    // Unpacking a download and packing it again puts a folder around it.
    for (auto folder = lone_folder(listing, {}); folder; folder = lone_folder(listing, *folder)) {
        if (holds_a_class(listing, *folder)) {
            wrappers_ = *folder;
            folder_name_ = folder->back();
        }
    }
    is_folder_ = contents_of(listing, wrappers_);
    site_ = site_of_contents(is_folder_, listed, folder_name_);
    const auto is_own_file = [&](const auto& entry) {
        return entry.first.size() == depth() + 1 && is_asked_for(entry.first.back());
    };
    is_one_student_ = site_ == &plain_folders && std::ranges::any_of(listing, is_own_file) &&
                      std::ranges::all_of(listing, [&](const auto& entry) {
                          return is_own_file(entry) || !may_be_a_solution(entry.first.back());
                      });
}

bool Layout::is_asked_for(const std::string& name) const {
    return std::ranges::any_of(file_names_, std::bind_front(could_be_same, name));
}

// As against one student's files.
bool Layout::holds_a_class(const Listing& listing, const PathParts& folder) const {
    const Contents contents = contents_of(listing, folder);
    std::set<std::string> with_solution;
    for (const auto& [path, kind] : listing) {
        if (is_below(path, folder) && may_be_a_solution(path.back()) &&
            !is_asked_for(path[folder.size()])) {
            with_solution.insert(path[folder.size()]);
        }
    }
    return site_of_contents(contents) != &plain_folders || with_solution.size() > 1 ||
           (!contents.empty() && matches_pattern("*submissions*", folder.back()));
}

std::optional<SiteName> Layout::owner(const PathParts& path) const {
    if (!is_below(path, wrappers_) || !is_folder_.contains(path[depth()]) ||
        path[depth()] == "..") {
        return std::nullopt;
    }
    const std::string& name = path[depth()];
    if (is_one_student_) {
        return SiteName{folder_name_, folder_name_, name, folder_name_ + "/feedback.txt"};
    }
    if (site_->read_name != nullptr) {
        return read_site_name(*site_, name, listed_);
    }
    const bool is_folder = is_folder_.at(name);
    if (!is_folder && (is_asked_for(name) || !may_be_handed_in(name))) {
        return std::nullopt;
    }
    const std::string whole = is_folder ? name : without_extension(name);
    const std::string slug =
        site_->folder_ending.empty() ? "" : folder_name_.substr(0, folder_name_.rfind('-') + 1);
    const std::string id = whole.substr(whole.starts_with(slug) ? slug.size() : 0);
    return SiteName{id, id, is_folder ? "" : name, whole + "/feedback.txt"};
}

} // namespace gpulab::host
