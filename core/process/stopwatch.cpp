#include "process/stopwatch.h"

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <fstream>

namespace gpulab::host {

namespace {

using namespace std::chrono_literals;

// Where the system does not tell, the wall clock stands in.
std::chrono::nanoseconds cpu_time(pid_t process) {
    clockid_t clock = 0;
    timespec time{};
    if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &time) != 0) {
        return std::chrono::steady_clock::now().time_since_epoch();
    }
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

// Whether a thread is running or ready to. In `stat`, the state follows the name in brackets.
bool wants_a_core(pid_t process) {
    std::error_code error;
    std::filesystem::directory_iterator thread("/proc/" + std::to_string(process) + "/task", error);
    for (; !error && thread != end(thread); thread.increment(error)) {
        std::string stat;
        std::getline(std::ifstream(thread->path() / "stat"), stat);
        if (!stat.empty() && stat.rfind(") R ") == stat.rfind(')')) {
            return true;
        }
    }
    return false;
}

} // namespace

ProcessStopwatch::ProcessStopwatch(pid_t process)
    : process_(process), last_cpu_(cpu_time(process)) {}

std::chrono::nanoseconds ProcessStopwatch::elapsed() {
    const auto now = std::chrono::steady_clock::now();
    if (now - last_wall_ >= 40ms) {
        // After a longer gap, this process was suspended, and most likely that one too.
        const auto wall = std::min<std::chrono::nanoseconds>(now - last_wall_, 1s);
        const auto cpu = cpu_time(process_);
        const auto used = std::clamp<std::chrono::nanoseconds>(cpu - last_cpu_, 0s, wall);
        elapsed_ += used > wall * 0.9 || wants_a_core(process_) ? used : wall;
        last_wall_ = now;
        last_cpu_ = cpu;
    }
    return elapsed_;
}

} // namespace gpulab::host
