#include "process/child.h"

#include "common/errors.h"
#include "common/text.h"
#include "process/interrupt.h"
#include "process/other_user.h"
#include "process/usage.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <start_process.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <thread>

namespace gpulab::host {

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// How often to look for a death that closes no pipe, as when a lab has forked.
constexpr int tick_ms = 50;
constexpr std::size_t block_size = 65536;
constexpr std::size_t most_processes = 64; // where memory is limited

std::string describe(Ending ending, std::chrono::milliseconds limit) {
    if (ending.kind == Ending::Kind::timed_out) {
        return fmt::format("did not finish within {} s", static_cast<double>(limit.count()) / 1000);
    }
    if (ending.kind == Ending::Kind::out_of_memory) {
        return fmt::format("used more than {} MiB of memory", ending.code);
    }
    if (ending.kind == Ending::Kind::too_many_processes) {
        return fmt::format("started more than {} processes", most_processes);
    }
    if (ending.kind == Ending::Kind::signalled) {
        return fmt::format("died of signal {} ({})", ending.code, strsignal(ending.code));
    }
    if (ending.code == channel_closed_exit_code) {
        return "closed the descriptor over which the worker reports";
    }
    return fmt::format("called exit({})", ending.code);
}

// No fault in a program raises these. A person, a scheduler or a kernel short of memory does.
bool is_killed_from_outside(Ending ending) {
    constexpr std::array signals{SIGKILL, SIGTERM, SIGINT,  SIGHUP,
                                 SIGQUIT, SIGUSR1, SIGUSR2, SIGXCPU};
    return ending.kind == Ending::Kind::signalled && std::ranges::count(signals, ending.code) > 0;
}

// A sandbox keeps its /tmp in memory.
std::uint64_t bytes_in_tmp(pid_t process) {
    struct statvfs space{};
    return statvfs(fmt::format("/proc/{}/root/tmp", process).c_str(), &space) == 0
               ? (space.f_blocks - space.f_bfree) * space.f_frsize
               : 0;
}

// Each file costs a block, however small it is.
std::uint64_t bytes_in_files(const Confinement& confinement) {
    std::uint64_t bytes = 0;
    const auto count = [&](const std::filesystem::path& path) {
        struct stat file{};
        bytes += lstat(path.c_str(), &file) == 0 ? 4096 + file.st_size : 0;
        return S_ISDIR(file.st_mode);
    };
    auto places = confinement.user ? public_files_of(*confinement.user)
                                   : std::vector<std::filesystem::path>();
    places.push_back(confinement.folder);
    for (const auto& place : places) {
        if (!count(place)) {
            continue;
        }
        std::error_code error;
        for (std::filesystem::recursive_directory_iterator entry(place, error);
             !error && entry != end(entry); entry.increment(error)) {
            count(*entry);
        }
    }
    return bytes;
}

// Reads what is waiting, and closes `source` at its end.
std::string_view read_some(Descriptor& source, std::span<char> block) {
    const ssize_t count = read(source.number(), block.data(), block.size());
    if (count > 0) {
        return {block.data(), static_cast<std::size_t>(count)};
    }
    if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
        source = Descriptor();
    }
    return {};
}

} // namespace

ChildLost::ChildLost(Ending how, std::chrono::milliseconds limit)
    : std::runtime_error(describe(how, limit)), ending(how) {}

ChildProcess::ChildProcess(std::vector<std::string> command, std::vector<std::string> settings,
                           Confinement confinement)
    : name_(std::filesystem::path(command.front()).filename()),
      confinement_(std::move(confinement)) {
    command.insert(command.begin(), confinement_.wrapper.begin(), confinement_.wrapper.end());
    std::array sockets{-1, -1};
    std::array pipe_ends{-1, -1};
    const bool opened = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) == 0 &&
                        pipe2(pipe_ends.data(), O_CLOEXEC) == 0;
    channel_ = Descriptor(sockets[0]);
    output_pipe_ = Descriptor(pipe_ends[0]);
    const Descriptor its_channel(sockets[1]);
    const Descriptor its_output(pipe_ends[1]);
    if (!opened) {
        throw MachineError(fmt::format("cannot start {}: {}", name_, errno_text()));
    }
    fcntl(channel_.number(), F_SETFL, O_NONBLOCK);
    fcntl(output_pipe_.number(), F_SETFL, O_NONBLOCK);
    const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
    ProcessRequest request{.command = std::move(command),
                           .settings = std::move(settings),
                           .descriptors = {{nothing.number(), STDIN_FILENO},
                                           {its_output.number(), STDOUT_FILENO},
                                           {its_output.number(), STDERR_FILENO},
                                           {its_channel.number(), child_channel}},
                           .has_own_group = true};
    if (confinement_.shared_file >= 0) {
        request.descriptors.emplace_back(confinement_.shared_file, child_shared_file);
    }
    try {
        id_ = start_process(std::move(request));
    } catch (const std::system_error& error) {
        throw MachineError(error.what());
    }
    stopwatch_ = ProcessStopwatch(id_);
}

void ChildProcess::send(std::string_view line) {
    stopwatch_.skip_wait();
    unsent_.append(line).push_back('\n');
}

std::string ChildProcess::receive(std::chrono::milliseconds limit) {
    stopwatch_.resume();
    const auto deadline = count_time() + limit;
    std::size_t end = received_.find('\n');
    while (end == std::string::npos) {
        // Checked before reading, so that what it sent before it ended is not lost.
        const auto ending = check_ending();
        const std::size_t searched = received_.size();
        exchange();
        if (is_interrupted()) {
            throw Interrupted();
        }
        end = received_.find('\n', searched);
        if (const auto excess = check_memory()) {
            kill_group();
            throw ChildLost(*excess, limit);
        }
        if (ending ? received_.size() == searched
                   : (end == std::string::npos && count_time() > deadline)) {
            kill_group();
            if (ending && is_killed_from_outside(*ending)) {
                throw JobFault(fmt::format("a {} process {}: it was stopped from outside, or the "
                                           "machine ran out of memory",
                                           name_, describe(*ending, limit)));
            }
            throw ChildLost(ending.value_or(Ending{Ending::Kind::timed_out}), limit);
        }
    }
    std::string line = received_.substr(0, end);
    received_.erase(0, end + 1);
    return line;
}

// Waits a tick at most, then moves whatever bytes can move.
void ChildProcess::exchange() {
    const auto wanted = static_cast<short>(unsent_.empty() ? POLLIN : POLLIN | POLLOUT);
    std::array<pollfd, 2> ends{
        {{channel_.number(), wanted, 0}, {output_pipe_.number(), POLLIN, 0}}};
    poll(ends.data(), ends.size(), channel_.is_open() ? tick_ms : 1);
    if ((ends[0].revents & POLLOUT) != 0) {
        const ssize_t sent =
            ::send(channel_.number(), unsent_.data(), unsent_.size(), MSG_NOSIGNAL);
        unsent_.erase(0, sent > 0 ? static_cast<std::size_t>(sent) : 0);
    }
    if ((ends[0].revents & ~POLLOUT) != 0) {
        std::array<char, block_size> block;
        received_ += read_some(channel_, block);
    }
    if (ends[1].revents != 0) {
        read_output();
    }
}

std::size_t ChildProcess::read_output() {
    std::array<char, block_size> block;
    const std::string_view bytes = read_some(output_pipe_, block);
    const std::string_view kept = bytes.substr(0, output_limit - output_.size());
    output_ += kept;
    dropped_bytes_ += bytes.size() - kept.size();
    return bytes.size();
}

std::string ChildProcess::take_output() {
    // Bounded, because something that the lab started may print for ever.
    for (int reads = 0; reads < 32 && read_output() > 0; ++reads) {
    }
    std::string text = clean_text(std::exchange(output_, {}));
    if (dropped_bytes_ > 0) {
        text += fmt::format("\n[{} more bytes were dropped]\n", std::exchange(dropped_bytes_, 0));
    }
    return text;
}

// Leaves the process unreaped, so that its id cannot pass to another before the group is killed.
std::optional<Ending> ChildProcess::check_ending() const {
    siginfo_t info{};
    if (waitid(P_PID, static_cast<id_t>(id_), &info, WEXITED | WNOHANG | WNOWAIT) != 0) {
        return Ending{};
    }
    if (info.si_pid == 0) {
        return std::nullopt;
    }
    // bubblewrap reports a signal as a shell does.
    if (confinement_.is_bubblewrap && info.si_status > 128 && info.si_status < 128 + SIGRTMIN) {
        return Ending{Ending::Kind::signalled, info.si_status - 128};
    }
    return Ending{info.si_code == CLD_EXITED ? Ending::Kind::exited : Ending::Kind::signalled,
                  info.si_status};
}

// It is sampled, because CUDA and the emulator reserve far more addresses than a limit set with
// setrlimit could allow.
std::optional<Ending> ChildProcess::check_memory() {
    if (!confinement_.memory || Clock::now() - last_memory_check_ < 40ms) {
        return std::nullopt;
    }
    last_memory_check_ = Clock::now();
    const std::vector<pid_t> processes = with_descendants(id_, most_processes + 1);
    if (processes.size() > most_processes) {
        return Ending{Ending::Kind::too_many_processes};
    }
    // The third process is the first that starts with the sandbox complete.
    const bool has_own_tmp = confinement_.is_bubblewrap && processes.size() > 2;
    const std::uint64_t used = resident_bytes(processes) + received_.size() +
                               bytes_in_files(confinement_) +
                               (has_own_tmp ? bytes_in_tmp(processes[2]) : 0);
    if (used > *confinement_.memory) {
        return Ending{Ending::Kind::out_of_memory, static_cast<int>(*confinement_.memory >> 20)};
    }
    return std::nullopt;
}

std::chrono::nanoseconds ChildProcess::count_time() {
    const auto before = std::exchange(time_used_, stopwatch_.elapsed());
    if (confinement_.time_left) {
        *confinement_.time_left -= time_used_ - before;
        if (*confinement_.time_left < 0s) {
            kill_group();
            throw TimeIsUp();
        }
    }
    return time_used_;
}

void ChildProcess::refund(std::chrono::nanoseconds time) {
    time = std::clamp(time, 0ns, time_used_ - time_refunded_);
    time_refunded_ += time;
    if (confinement_.time_left) {
        *confinement_.time_left += time;
    }
}

void ChildProcess::kill_group() {
    if (id_ <= 0) {
        return;
    }
    kill(-id_, SIGKILL);
    kill(id_, SIGKILL); // in case it has left its group
    channel_ = Descriptor();
    // A process stuck in a driver may never die, and must not take the run with it.
    const auto deadline = Clock::now() + 30s;
    while (waitpid(id_, nullptr, WNOHANG) == 0 && Clock::now() < deadline) {
        std::this_thread::sleep_for(1ms);
    }
    id_ = 0;
    if (confinement_.user) {
        for (const auto& left : public_files_of(*confinement_.user)) {
            std::error_code ignored;
            remove_all(left, ignored);
        }
    }
}

} // namespace gpulab::host
