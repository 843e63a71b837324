// A child process, with a socket for lines of text and a pipe for what it prints.
#pragma once

#include "common/descriptor.h"
#include "process/stopwatch.h"

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace gpulab::host {

// The child's end of the socket.
inline constexpr int child_channel = 3;
// Where it finds Confinement::shared_file.
inline constexpr int child_shared_file = 4;
// The child's exit code when it finds that socket closed.
inline constexpr int channel_closed_exit_code = 113;
inline constexpr std::size_t output_limit = 65536;

// Why a child stopped answering.
struct Ending {
    enum class Kind { exited, signalled, timed_out, out_of_memory, too_many_processes };
    Kind kind = Kind::exited;
    int code = 0; // the exit code, the signal, or the limit on memory in MiB
};

// Thrown once the process is gone.
struct ChildLost : std::runtime_error {
    ChildLost(Ending how, std::chrono::milliseconds limit);
    Ending ending;
};

// Thrown when Confinement::time_left has run out. The process is gone.
struct TimeIsUp : std::runtime_error {
    TimeIsUp() : std::runtime_error("the time is up") {}
};

// How a child is run, and what it and its descendants may use.
struct Confinement {
    std::vector<std::string> wrapper{}; // a command to run it under
    bool is_bubblewrap = false;         // that command
    std::optional<std::uint64_t> memory{};
    std::shared_ptr<std::chrono::nanoseconds> time_left{}; // shared with the children after it
    int shared_file = -1;                                  // a descriptor to pass on
    std::filesystem::path folder{}; // that it may write, and whose files count as its memory
    std::optional<uid_t> user{};    // whose public files count likewise, and are removed at the end
};

// Destroying it kills the child and whatever the child started.
class ChildProcess {
public:
    // Each of `settings` is a NAME=VALUE for its environment. Throws MachineError.
    explicit ChildProcess(std::vector<std::string> command, std::vector<std::string> settings = {},
                          Confinement confinement = {});
    ~ChildProcess() { kill_group(); }
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;

    // The line goes out during the next `receive`, which also notices if the child is dead.
    void send(std::string_view line);
    // The limit is on a ProcessStopwatch. Throws ChildLost or Interrupted, or JobFault if the
    // child was killed from outside, or TimeIsUp.
    std::string receive(std::chrono::milliseconds limit);
    // Gives back some of what Confinement::time_left was charged.
    void refund(std::chrono::nanoseconds time);
    // What it has printed since the last call, up to `output_limit` bytes.
    std::string take_output();

    bool is_lost() const { return id_ <= 0; }
    bool is_running() const { return !is_lost() && !check_ending(); }

private:
    void exchange();
    std::size_t read_output();
    std::optional<Ending> check_ending() const;
    std::optional<Ending> check_memory();
    std::chrono::nanoseconds count_time();
    void kill_group();

    std::string name_;
    Confinement confinement_;
    ProcessStopwatch stopwatch_;
    std::chrono::nanoseconds time_used_{0};
    std::chrono::nanoseconds time_refunded_{0};
    std::chrono::steady_clock::time_point last_memory_check_ = std::chrono::steady_clock::now();
    pid_t id_ = 0;
    Descriptor channel_;
    Descriptor output_pipe_;
    std::string unsent_;
    std::string received_;
    std::string output_;
    std::size_t dropped_bytes_ = 0;
};

} // namespace gpulab::host
