// The supervisor's end of a `gpulab worker` process.
#pragma once

#include "common/descriptor.h"

#include <chrono>
#include <optional>
#include <span>
#include <vector>

namespace gpulab::host {

// The worker's end of the socket, over which lines of JSON go both ways.
inline constexpr int worker_channel = 3;
// The worker's exit code when a lab has closed that socket.
inline constexpr int channel_closed_exit_code = 113;
inline constexpr std::size_t output_limit = 65536;

// Why a worker stopped answering.
struct Ending {
    enum class Kind { exited, signalled, timed_out };
    Kind kind = Kind::exited;
    int code = 0; // the exit code or the signal
};

// Thrown once the process is gone.
struct WorkerLost : std::runtime_error {
    WorkerLost(Ending how, std::chrono::milliseconds limit);
    Ending ending;
};

// Destroying it kills the worker and whatever the worker started.
class WorkerProcess {
public:
    // `wrapper` is a command to run the worker under. Throws MachineError.
    explicit WorkerProcess(std::span<const std::string> wrapper = {});
    // Any program in a worker's place, for `run_tool`.
    WorkerProcess(const std::string& program, std::span<const std::string> arguments);
    ~WorkerProcess() { kill_group(); }
    WorkerProcess(const WorkerProcess&) = delete;
    WorkerProcess& operator=(const WorkerProcess&) = delete;

    // The line goes out during the next `receive`, which also notices if the worker is dead.
    void send(std::string_view line);
    // Throws WorkerLost or Interrupted.
    std::string receive(std::chrono::milliseconds limit);
    // What it has printed since the last call, up to `output_limit` bytes.
    std::string take_output();

    bool is_lost() const { return id_ <= 0; }
    bool is_running() const { return !is_lost() && !check_ending(); }

private:
    void start(std::vector<std::string> command);
    void exchange();
    std::size_t read_output();
    std::optional<Ending> check_ending() const;
    void kill_group();

    pid_t id_ = 0;
    Descriptor channel_;
    Descriptor output_pipe_;
    std::string unsent_;
    std::string received_;
    std::string output_;
    std::size_t dropped_bytes_ = 0;
};

} // namespace gpulab::host
