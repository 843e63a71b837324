#include "report/progress.h"

#include "report/text_table.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace gpulab::host {

namespace {

std::size_t terminal_width() {
    winsize size{};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

} // namespace

Progress::Progress(std::size_t total, bool is_shown) : total_(total) {
    if (is_shown) {
        thread_ = std::thread(&Progress::keep_showing, this);
    }
}

Progress::~Progress() {
    {
        const std::lock_guard lock(mutex_);
        is_over_ = true;
    }
    wake_.notify_all();
    if (thread_.joinable()) {
        thread_.join();
    }
}

void Progress::begin(const std::string& id) {
    const std::lock_guard lock(mutex_);
    current_ = id;
}

void Progress::end(bool has_failed) {
    const std::lock_guard lock(mutex_);
    ++done_;
    failures_ += has_failed ? 1 : 0;
}

std::string Progress::line() const {
    const auto seconds = (std::chrono::steady_clock::now() - start_) / std::chrono::seconds(1);
    return fmt::format("[{}/{}{}] {}:{:02}  {}", done_, total_,
                       failures_ == 0 ? "" : fmt::format(", {} failing", failures_), seconds / 60,
                       seconds % 60, one_line(current_));
}

void Progress::keep_showing() {
    const bool redraws = is_terminal(STDERR_FILENO);
    const std::chrono::milliseconds pause(redraws ? 100 : 5000);
    std::unique_lock lock(mutex_);
    while (!wake_.wait_for(lock, pause, [&] { return is_over_; })) {
        const std::string text =
            redraws ? "\r\033[K" + shorten(line(), terminal_width() - 1) : line() + '\n';
        std::fputs(text.c_str(), stderr);
    }
    if (redraws) {
        std::fputs("\r\033[K", stderr);
    }
}

} // namespace gpulab::host
