// Reads a text file, plain or gzipped, line by line in constant memory.
#pragma once

#ifdef GPULAB_WITHOUT_ZLIB
#error "The file readers need zlib, which CMake did not find. Install zlib1g-dev, then rerun CMake."
#endif

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

struct gzFile_s;

namespace gpulab {

// Reads "file:line: cause", or "file: cause" for line 0.
struct FileError : std::runtime_error {
    FileError(const std::filesystem::path& file, std::uint64_t line, const std::string& cause);
};

inline constexpr std::size_t longest_line = std::size_t{1} << 20;

class LineReader {
public:
    explicit LineReader(std::filesystem::path path);

    // The next line without its LF, CRLF or CR, and without a byte-order mark. It lasts until the
    // next call. Throws FileError for gzip data that is damaged or cut short, and for binary data.
    std::optional<std::string_view> next();

    // Of the line that `next` gave last, from 1.
    std::uint64_t line() const { return line_; }
    const std::filesystem::path& path() const { return path_; }

private:
    bool read_more();
    std::string_view take(std::size_t length);

    std::filesystem::path path_;
    std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
    std::string buffer_;
    std::string_view unread_;
    std::uint64_t line_ = 0;
    bool after_carriage_return_ = false;
    int status_ = 0; // zlib's first complaint
};

} // namespace gpulab
