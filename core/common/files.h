// Whole files, and the places where the program finds its parts.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace gpulab::host {

// Throws UsageError.
std::string read_file(const std::filesystem::path& file);

// Readers see the old file or the whole new one, even after a crash. A device or a pipe is written
// to as it is. Throws MachineError.
void write_atomically(const std::filesystem::path& file, std::string_view bytes);

// Creates the folders on the way too. Throws MachineError.
void create_folder(const std::filesystem::path& folder);

// Whether the path is the folder or lies below it, by their names alone.
bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

// Tells one version of a file from another without reading it.
std::string file_stamp(const std::filesystem::path& file);

// Where compiled files are kept, each in a folder that goes when it has long been unused. Throws
// MachineError.
std::filesystem::path cache_folder();

const std::filesystem::path& program_path();

// The build or installed tree: it holds bin/, lib/gpulab/ and share/gpulab/.
std::filesystem::path tree_root();

} // namespace gpulab::host
