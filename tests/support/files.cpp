#include "support/files.h"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace gpulab::test {

namespace fs = std::filesystem;

fs::path TempDir::write(const fs::path& name, std::string_view bytes) const {
    fs::path file = path() / name;
    fs::create_directories(file.parent_path());
    std::ofstream(file, std::ios::binary) << bytes;
    return file;
}

std::string read_file(const fs::path& path) {
    const std::ifstream file(path, std::ios::binary);
    if (!file) {
        throw std::runtime_error("cannot read " + path.string());
    }
    std::ostringstream text;
    text << file.rdbuf();
    return text.str();
}

fs::path tree_root() {
    return fs::canonical(fs::canonical("/proc/self/exe").parent_path() / "../../..");
}

fs::path test_data() {
    const char* folder = std::getenv("GPULAB_TEST_DATA");
    return folder == nullptr || *folder == '\0' ? fs::path() : fs::absolute(folder);
}

} // namespace gpulab::test
