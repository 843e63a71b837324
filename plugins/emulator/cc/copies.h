// Joins the two copies of a CUDA file into one program.
//
// The watched copy is the program. Of the unwatched copy only the kernels are used: its functions
// get other names, and its variables give way to those of the watched copy. A table tells the
// emulator of the file's kernels and device variables.
#pragma once

#include "assembly.h"
#include "rewrite.h"

#include <optional>

namespace gpulab::emulator {

struct FileSettings {
    std::string unique_suffix; // keeps this file's local names apart from those of other files
    int architecture = 0;
    bool per_thread_default_stream = false;
    bool is_always_watched = false;
    bool can_be_counted = false;
};

struct JoinedCopies {
    std::string watched;   // assembly
    std::string unwatched; // assembly; empty if there is no such copy
    std::string table;     // C++
};

JoinedCopies join_copies(const Assembly& watched, const std::optional<Assembly>& unwatched,
                         const VariableNames& names, const FileSettings& settings);

// For plain host code, whose allocations the emulator also follows.
std::string with_emulators_allocators(const Assembly& host_code);

} // namespace gpulab::emulator
