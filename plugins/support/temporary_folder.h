#pragma once

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>

namespace gpulab {

// A new, empty folder, which is removed with all that it holds when this object is destroyed.
class TemporaryFolder {
public:
    // Creates `parent` too, if need be. Throws std::system_error.
    explicit TemporaryFolder(
        const std::filesystem::path& parent = std::filesystem::temp_directory_path()) {
        std::error_code error;
        std::filesystem::create_directories(parent, error);
        std::string name = parent / "gpulab-XXXXXX";
        if (error || mkdtemp(name.data()) == nullptr) {
            throw std::system_error(error ? error : std::error_code(errno, std::generic_category()),
                                    "cannot create a temporary folder in " + parent.string());
        }
        path_ = name;
    }
    ~TemporaryFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;

    const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

} // namespace gpulab
