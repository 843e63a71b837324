#pragma once

#include <link.h>

#include <set>
#include <string>

namespace gpulab {

// The paths of the shared objects in this process, under the names that they were asked for by.
inline std::set<std::string> loaded_libraries() {
    std::set<std::string> paths;
    dl_iterate_phdr(
        [](dl_phdr_info* object, std::size_t, void* found) {
            if (std::string_view(object->dlpi_name).find('/') != std::string_view::npos) {
                static_cast<std::set<std::string>*>(found)->insert(object->dlpi_name);
            }
            return 0;
        },
        &paths);
    return paths;
}

} // namespace gpulab
