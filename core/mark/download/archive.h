// Reads folders and archives alike, and writes zip files. Nothing is unpacked onto the disk.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>

namespace gpulab::host {

// An archive is damaged, encrypted, or no archive at all.
struct UnreadableArchive : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct ArchiveEntry {
    enum class Kind { file, folder, other }; // `other` is a link, a device or a pipe

    std::string path; // as it is stored, so it may hold ".."
    Kind kind = Kind::file;
    std::uint64_t size = 0; // as it is stated, so it may be false
    // Gives the first bytes, up to this many. Throws UnreadableArchive.
    std::function<std::string(std::uint64_t most)> read{};
};

using EntryVisitor = std::function<void(const ArchiveEntry&)>;

// Both throw UnreadableArchive.
void visit_folder_or_archive(const std::filesystem::path& path, const EntryVisitor& visit);
void visit_archive(std::string_view bytes, const EntryVisitor& visit);

bool has_archive_name(std::string_view path);

struct ZipEntry {
    std::string path; // in UTF-8
    std::string bytes;
    bool is_executable = false;
};

std::string zip_bytes(std::span<const ZipEntry> entries);

} // namespace gpulab::host
