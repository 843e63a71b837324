// Runs cases on one device, in a worker that is replaced whenever a case leaves it unfit.
#pragma once

#include "model/case.h"
#include "model/catalog.h"
#include "model/result.h"
#include "worker/devices.h"

#include <memory>

namespace gpulab::host {

class WorkerProcess;

struct CaseSettings {
    bool timing = false; // has no effect on a device that cannot be timed
    std::filesystem::path out{};
    std::filesystem::path artifact_dir{}; // below `out`
    // For all but the variant. By default ten times the case's timeout, and a minute at least.
    std::optional<std::chrono::milliseconds> verify_timeout{};
    std::optional<std::filesystem::path> solution{}; // a compiled student file
    std::optional<std::uint64_t> order{};            // of the emulator's threads
};

// What the emulator saw the case do.
struct Counts {
    std::uint64_t launches = 0;
    std::uint64_t cooperative_launches = 0;
    std::uint64_t shuffles = 0;
};

struct CaseOutcome {
    CaseResult result;
    std::optional<Counts> counts{};
};

// The result of a case that never reached a worker.
CaseResult unrun_result(const Case& one, const Device& device, Status status, std::string reason);

// That result, if the device lacks something that the case needs, or its lab has no plugin for it.
std::optional<CaseResult> refusal(const Case& one, const Device& device, const Catalog& catalog);

// Runs the case untimed in this very process, for a profiler or a debugger.
CaseOutcome run_in_process(const Case& one, const Device& device, const Catalog& catalog,
                           const CaseSettings& settings);

// Whatever a lab does ends up in its result. These throw only MachineError, when the device cannot
// be opened, and Interrupted.
class DeviceWorker {
public:
    // `wrapper` is a command to run each worker under.
    DeviceWorker(Device device, const Catalog& catalog, std::vector<std::string> wrapper = {});
    ~DeviceWorker();

    // Gates the case, runs it, and holds its answers to what it expects.
    CaseOutcome run(const Case& one, const CaseSettings& settings);

    // Nothing for a device that cannot be timed. Later cases get their share of these.
    std::optional<Ceilings> measure_ceilings();

    // The next case gets a new process.
    void discard();

    struct Farewell {
        std::optional<int> exit_code{}; // absent if it was lost before, or killed
        std::string output{};
    };
    // Like `discard`, but lets the process exit by itself, so that its wrapper can report.
    Farewell finish();

private:
    void start();

    Device device_;
    const Catalog& catalog_;
    std::vector<std::string> wrapper_;
    std::unique_ptr<WorkerProcess> process_;
    bool is_fit_ = false;
    bool can_time_ = false;
    std::optional<Ceilings> ceilings_;
};

} // namespace gpulab::host
