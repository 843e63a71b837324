#include "mark/download/archive.h"

#include "common/descriptor.h"
#include "common/errors.h"
#include "common/names.h"

#include <archive.h>
#include <archive_entry.h>
#include <sys/random.h>

#include <array>
#include <clocale>
#include <fstream>
#include <memory>

// libarchive's one call to a C library newer than Ubuntu 22.04's, where gpulab must run too.
extern "C" void __wrap_arc4random_buf(void* bytes, std::size_t count) {
    if (getrandom(bytes, count, 0) < 0) {
        std::abort();
    }
}

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

// libarchive gives and takes names in the thread's character set.
class Utf8Names {
public:
    Utf8Names() = default;
    Utf8Names(const Utf8Names&) = delete;
    Utf8Names& operator=(const Utf8Names&) = delete;
    ~Utf8Names() { uselocale(before_); }

private:
    static locale_t utf8() {
        static auto* const locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
        return locale;
    }

    locale_t before_ = uselocale(utf8());
};

using Archive = std::unique_ptr<archive, int (*)(archive*)>;

std::string archive_error(archive* from) {
    const char* text = archive_error_string(from);
    return text == nullptr ? "it is damaged" : std::string(trim(text));
}

// Only filters that are built in, so that libarchive starts no program.
Archive new_reader() {
    Archive reader(archive_read_new(), archive_read_free);
    for (const auto support : {archive_read_support_format_zip, archive_read_support_format_tar,
                               archive_read_support_format_7zip, archive_read_support_format_rar,
                               archive_read_support_format_rar5, archive_read_support_filter_gzip,
                               archive_read_support_filter_bzip2, archive_read_support_filter_xz,
                               archive_read_support_filter_zstd}) {
        support(reader.get());
    }
    return reader;
}

template <class Read>
std::string read_up_to(std::uint64_t most, Read read) {
    std::string bytes;
    std::array<char, 65536> block{};
    while (const std::size_t count =
               read(block.data(), std::min<std::uint64_t>(block.size(), most - bytes.size()))) {
        bytes.append(block.data(), count);
    }
    return bytes;
}

void visit_opened(archive* reader, int status, const EntryVisitor& visit) {
    const Utf8Names names;
    const auto read_block = [&](char* block, std::size_t size) {
        const la_ssize_t count = size == 0 ? 0 : archive_read_data(reader, block, size);
        return count >= 0 ? count : throw UnreadableArchive(archive_error(reader));
    };
    archive_entry* entry = nullptr;
    while (status >= ARCHIVE_WARN) {
        status = archive_read_next_header(reader, &entry);
        if (status == ARCHIVE_EOF) {
            return;
        }
        if (status < ARCHIVE_WARN) {
            break;
        }
        using Kind = ArchiveEntry::Kind;
        const char* path = archive_entry_pathname(entry);
        if (path == nullptr) { // the other entries can still be read
            visit({"(a damaged name)", Kind::other});
            continue;
        }
        const auto type = archive_entry_hardlink(entry) ? AE_IFLNK : archive_entry_filetype(entry);
        visit({path,
               type == AE_IFREG   ? Kind::file
               : type == AE_IFDIR ? Kind::folder
                                  : Kind::other,
               static_cast<std::uint64_t>(archive_entry_size(entry)),
               [&](std::uint64_t most) { return read_up_to(most, read_block); }});
    }
    throw UnreadableArchive(archive_error(reader));
}

std::string read_start(const fs::path& path, std::uint64_t most) {
    std::ifstream file(path, std::ios::binary);
    const std::string bytes = read_up_to(most, [&](char* block, std::size_t size) {
        return file.read(block, static_cast<std::streamsize>(size)).gcount();
    });
    return file.is_open() && !file.bad() ? bytes : throw UnreadableArchive(errno_text());
}

// In the order of the names, as a disk has no order. A folder that cannot be listed is given as a
// file that cannot be read.
void visit_folder(const fs::path& top, const fs::path& below, const EntryVisitor& visit) {
    std::vector<fs::directory_entry> entries(fs::directory_iterator(top / below), {});
    std::ranges::sort(entries, {}, &fs::directory_entry::path);
    for (const fs::directory_entry& entry : entries) {
        const fs::path path = below / entry.path().filename();
        const fs::file_type type = entry.symlink_status().type();
        if (type == fs::file_type::regular) {
            visit({path, ArchiveEntry::Kind::file, entry.file_size(),
                   [&](std::uint64_t most) { return read_start(entry, most); }});
        } else if (type == fs::file_type::directory &&
                   access(entry.path().c_str(), R_OK | X_OK) == 0) {
            visit({path, ArchiveEntry::Kind::folder});
            visit_folder(top, path, visit);
        } else {
            visit({path, ArchiveEntry::Kind::other});
        }
    }
}

} // namespace

void visit_folder_or_archive(const fs::path& path, const EntryVisitor& visit) {
    std::error_code error;
    if (access(path.c_str(), R_OK) != 0) {
        throw UnreadableArchive(errno_text());
    }
    if (fs::is_directory(path, error)) {
        return visit_folder(path, "", visit);
    }
    const Archive reader = new_reader();
    visit_opened(reader.get(), archive_read_open_filename(reader.get(), path.c_str(), 65536),
                 visit);
}

void visit_archive(std::string_view bytes, const EntryVisitor& visit) {
    const Archive reader = new_reader();
    visit_opened(reader.get(), archive_read_open_memory(reader.get(), bytes.data(), bytes.size()),
                 visit);
}

bool has_archive_name(std::string_view path) {
    constexpr std::array endings{".zip",    ".tar",     ".tgz", ".tar.gz", ".tar.bz2",
                                 ".tar.xz", ".tar.zst", ".7z",  ".rar"};
    const std::string name = lower_case(path);
    return std::ranges::any_of(endings, [&](const char* end) { return name.ends_with(end); });
}

std::string zip_bytes(std::span<const ZipEntry> entries) {
    const Utf8Names names;
    std::string bytes;
    const Archive writer(archive_write_new(), archive_write_free);
    const auto require = [&](la_ssize_t status) {
        if (status < 0) {
            throw MachineError("cannot make a zip file: " + archive_error(writer.get()));
        }
    };
    require(archive_write_set_format_zip(writer.get()));
    require(archive_write_set_bytes_in_last_block(writer.get(), 1));
    require(archive_write_open(
        writer.get(), &bytes, nullptr,
        [](archive*, void* to, const void* block, std::size_t size) {
            static_cast<std::string*>(to)->append(static_cast<const char*>(block), size);
            return static_cast<la_ssize_t>(size);
        },
        nullptr));
    for (const ZipEntry& file : entries) {
        const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                             archive_entry_free);
        archive_entry_set_pathname(entry.get(), file.path.c_str());
        archive_entry_set_mode(entry.get(), AE_IFREG | (file.is_executable ? 0755 : 0644));
        archive_entry_set_size(entry.get(), std::ssize(file.bytes));
        archive_entry_set_mtime(entry.get(), std::time(nullptr), 0);
        require(archive_write_header(writer.get(), entry.get()));
        require(archive_write_data(writer.get(), file.bytes.data(), file.bytes.size()));
    }
    require(archive_write_close(writer.get()));
    return bytes;
}

} // namespace gpulab::host
