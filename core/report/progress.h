// Shows on stderr that a long run is alive: one changing line on a terminal, else a line at times.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace gpulab::host {

// Any thread may report to it.
class Progress {
public:
    Progress(std::size_t total, bool is_shown);
    ~Progress();

    void begin(const std::string& id);
    void end(bool has_failed);

private:
    void keep_showing();
    std::string line() const;

    std::size_t total_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    std::mutex mutex_;
    std::condition_variable wake_;
    bool is_over_ = false;
    std::size_t done_ = 0;
    std::size_t failures_ = 0;
    std::string current_;
    std::thread thread_;
};

} // namespace gpulab::host
