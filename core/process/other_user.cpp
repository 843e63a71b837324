#include "process/other_user.h"

#include <sys/stat.h>

namespace gpulab::host {

uid_t other_user_for(const std::filesystem::path& folder) {
    constexpr uid_t first_id = 1 << 30; // far above those of people and of containers
    return static_cast<uid_t>(first_id + hash_value(folder) % first_id);
}

std::vector<std::filesystem::path> public_files_of(uid_t user) {
    std::vector<std::filesystem::path> found;
    for (const char* folder : {"/tmp", "/var/tmp", "/dev/shm", "/run/lock"}) {
        std::error_code error;
        for (std::filesystem::directory_iterator entry(folder, error);
             !error && entry != end(entry); entry.increment(error)) {
            if (struct stat file{};
                lstat(entry->path().c_str(), &file) == 0 && file.st_uid == user) {
                found.push_back(entry->path());
            }
        }
    }
    return found;
}

} // namespace gpulab::host
