// Runs cases on one device, in a worker that is replaced whenever a case leaves it unusable.
#pragma once

#include "model/case.h"
#include "model/catalog.h"
#include "model/gpu.h"
#include "model/provenance.h"
#include "model/result.h"
#include "process/child.h"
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
    bool uses_wall_clock = false; // times a lab's variant as a solution is timed
    // Set if the time is to be that of several processes: the medians of those before this one.
    std::optional<std::vector<double>> earlier_ms{};
    // For the emulator.
    std::uint64_t order = 0;     // of the threads: by index, or else seeded
    bool checks_variant = false; // checks a lab's own variant as it does a solution
    std::optional<std::uint64_t> step_limit{};
    bool profile = false;
    bool unchecked = false;          // lets a solution run on past a race, as on a GPU
    bool is_replay = false;          // see Provenance
    const GpuFigures* gpu = nullptr; // that the time is estimated for
    bool at_size_of_gpu = false;     // gives the device that GPU's multiprocessors
    // A launch of more steps than this is only estimated, and the case is then skipped.
    std::optional<std::uint64_t> longest_launch{};
};

struct CaseOutcome {
    CaseResult result;
    // Only the emulator knows these three.
    std::optional<std::uint64_t> launches{};
    std::uint64_t steps = 0;
    Provenance provenance{};
    std::uint64_t order = 0; // in which a solution's threads ran
    bool has_read_device_size = false;
    bool has_device_fault = false;  // the backend decided the status, and not the lab's check
    bool has_right_answers = false; // whatever else is wrong with it
    bool ended_in_lab = true;       // in its set-up or check, and not in a solution
};

// The case's result, if the device lacks something that it needs, or its lab has no plugin for it.
std::optional<CaseResult> result_if_unrunnable(const Case& one, const Device& device,
                                               const Catalog& catalog);

// Runs the case untimed in this very process, for a profiler or a debugger.
CaseOutcome run_in_process(const Case& one, const Device& device, const Catalog& catalog,
                           const CaseSettings& settings);

// Whatever a lab does ends up in its result. These throw only Interrupted, JobFault, TimeIsUp, and
// MachineError when the device cannot be opened.
class DeviceWorker {
public:
    DeviceWorker(Device device, const Catalog& catalog, Confinement confinement = {});
    ~DeviceWorker();

    const Device& device() const { return device_; }

    // Gates the case, runs it, and compares its answers with what it expects.
    CaseOutcome run(const Case& one, const CaseSettings& settings);

    // Nothing for a device that cannot be timed. Later cases get their share of these.
    std::optional<Ceilings> measure_ceilings();

    // Starts a process unless there is one. The other calls do so themselves.
    void start();

    // The next case gets a new process.
    void discard();

    // Why the device cannot do even a trivial piece of work; nothing if it can.
    std::optional<std::string> try_device();

    struct Exit {
        std::optional<int> code{}; // absent if it was lost before, or killed
        std::string output{};
    };
    // Like `discard`, but lets the process exit by itself, so that its wrapper can report.
    Exit finish();

private:
    Device device_;
    const Catalog& catalog_;
    Confinement confinement_;
    std::unique_ptr<WorkerProcess> process_;
    bool is_usable_ = false;
    bool can_time_ = false;
    std::optional<Ceilings> ceilings_;
};

} // namespace gpulab::host
