// The user that a student's code runs as, where that is the only sandbox.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <vector>

namespace gpulab::host {

// Each folder has a user of its own, so that students who are judged side by side stay apart.
uid_t other_user_for(const std::filesystem::path& folder);

// Its files and folders in the places where every user may write, such as /tmp.
std::vector<std::filesystem::path> public_files_of(uid_t user);

} // namespace gpulab::host
