// Keeps compiled files below XDG_CACHE_HOME. Any number of threads and processes may share it.
#pragma once

#include "common/files.h"
#include "common/scalar.h"

#include <temporary_folder.h>

#include <optional>
#include <string>

namespace gpulab::host {

// A new folder in the cache. Throws MachineError.
TemporaryFolder scratch_folder();

// Takes them by relative path, and does not wait for the disk. Throws MachineError.
void write_scratch_files(const std::filesystem::path& folder, const Named<std::string>& files);

// The part of a key that stands for the host compiler, its settings, and this tree's headers and
// libraries.
std::string toolchain_key();

// The folder that was kept under exactly this key.
std::optional<std::filesystem::path> find_in_cache(const std::string& key);

// Moves the folder to where `find_in_cache` looks, and drops entries that have long been unused.
// Throws MachineError.
std::filesystem::path keep_in_cache(const std::string& key, const TemporaryFolder& folder);

} // namespace gpulab::host
