#include <gpulab/line_reader.h>

#include <byte_order_mark.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace gpulab {

namespace {

constexpr unsigned chunk_bytes = 1 << 18;
constexpr std::string_view gzip_mark = "\x1F\x8B";

std::string read_failure(int status) {
    if (status == Z_ERRNO) {
        return std::string("cannot be read: ") + std::strerror(errno);
    }
    return status == Z_BUF_ERROR ? "the gzip file is cut short" : "the gzip file is damaged";
}

} // namespace

FileError::FileError(const std::filesystem::path& file, std::uint64_t line,
                     const std::string& cause)
    : std::runtime_error(file.string() + (line > 0 ? ":" + std::to_string(line) : "") + ": " +
                         cause) {}

LineReader::LineReader(std::filesystem::path path)
    : path_(std::move(path)), file_(gzopen(path_.c_str(), "rbe"), gzclose) {
    if (!file_) {
        throw FileError(path_, 0, read_failure(Z_ERRNO));
    }
}

std::optional<std::string_view> LineReader::next() {
    if (after_carriage_return_ && (!unread_.empty() || read_more()) && unread_.front() == '\n') {
        unread_.remove_prefix(1);
    }
    const auto ends_line = [](char c) { return c == '\n' || c == '\r' || c == '\0'; };
    std::size_t length = 0;
    do {
        length = std::find_if(unread_.begin() + length, unread_.end(), ends_line) - unread_.begin();
        if (length > longest_line) {
            throw FileError(path_, line_ + 1, "the line is longer than 1 MiB");
        }
    } while (length == unread_.size() && read_more());
    if (unread_.empty()) {
        return std::nullopt;
    }
    return take(length);
}

std::string_view LineReader::take(std::size_t length) {
    ++line_;
    const std::string_view text = unread_.substr(0, length);
    const char ending = length < unread_.size() ? unread_[length] : '\n';
    if (ending == '\0') {
        throw FileError(path_, line_, "holds a zero byte; save the file as UTF-8 text");
    }
    after_carriage_return_ = ending == '\r';
    unread_.remove_prefix(std::min(length + 1, unread_.size()));
    // Files that were joined have one in the middle too.
    return without_byte_order_mark(text);
}

bool LineReader::read_more() {
    const std::size_t kept = unread_.size();
    buffer_.erase(0, buffer_.size() - kept);
    buffer_.resize(kept + chunk_bytes);
    const int count = gzread(file_.get(), buffer_.data() + kept, chunk_bytes);
    buffer_.resize(kept + std::max(count, 0));
    unread_ = buffer_;
    // zlib reports a cut as an ordinary end of file, and tells them apart only when asked. From
    // version 1.3.2 it forgets at the next read.
    if (status_ == Z_OK) {
        gzerror(file_.get(), &status_);
    }
    // It also passes on a gzip file of under four bytes as text.
    if (line_ == 0 && unread_.size() < 4 && unread_.starts_with(gzip_mark)) {
        status_ = Z_BUF_ERROR;
    }
    if (count <= 0 && status_ != Z_OK) {
        throw FileError(path_, status_ == Z_ERRNO ? 0 : line_ + 1, read_failure(status_));
    }
    return count > 0;
}

} // namespace gpulab
