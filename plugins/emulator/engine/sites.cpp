#include "program.h"

#include <emulator/abi.h>

#include <mutex>
#include <set>

namespace gpulab::emulator {
namespace {

struct Sites {
    std::mutex mutex;
    std::set<std::string> paths;
    std::map<std::tuple<const char*, unsigned, unsigned>, Site> by_place;
    std::vector<const Site*> by_number{new Site};
};

Sites& sites() {
    static auto* instance = new Sites;
    return *instance;
}

} // namespace

const Site& Site::at(const std::string& path, unsigned line, unsigned column) {
    const std::lock_guard lock(sites().mutex);
    line = (column & GPULAB_EMULATOR_NO_LINE) != 0 ? 0 : line;
    column = line == 0 ? unsigned{GPULAB_EMULATOR_IN_LIBRARY} : column;
    const char* file = line == 0 ? "" : sites().paths.insert(path).first->c_str();
    const auto [entry, is_new] = sites().by_place.try_emplace({file, line, column});
    if (is_new) {
        const auto number = static_cast<unsigned>(sites().by_number.size());
        entry->second = {{file, static_cast<int>(line)},
                         number <= most ? number : 0,
                         (column & GPULAB_EMULATOR_IN_LIBRARY) != 0,
                         (column & GPULAB_EMULATOR_IN_COPY) != 0};
        sites().by_number.push_back(&entry->second);
    }
    return entry->second;
}

const Site& Site::numbered(unsigned number) {
    return *sites().by_number[number];
}

} // namespace gpulab::emulator
