// Whose a source file is. A finding names the program's own line, and not one inside a header.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace gpulab {

enum class Owner {
    program,
    cuda,   // its own functions, and those of C, C++ and gpulab
    library // CUB, Thrust and libcu++
};

inline Owner owner_of(std::string_view path) {
    const auto is_in = [&](std::initializer_list<std::string_view> folders) {
        return std::ranges::any_of(folders,
                                   [&](auto folder) { return path.find(folder) != path.npos; });
    };
    return is_in({"gpulab-emulator/cccl/"}) ? Owner::library
           : is_in({"include/gpulab", "plugins/emulator/", "include/c++/", "/usr/include/",
                    "sysdeps/"})
               ? Owner::cuda
               : Owner::program;
}

} // namespace gpulab
