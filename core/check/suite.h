// The test suite of one exercise: the cases and limits that every file must pass.
#pragma once

#include "check/step_limits.h"
#include "run/journal.h"
#include "run/workload.h"
#include "worker/devices.h"

#include <set>

namespace gpulab::host {

// What keeps a student's code from other people's files and from the network.
struct Sandbox {
    enum class Kind { none, bubblewrap, landlock, other_user };
    Kind kind = Kind::none;
    std::vector<std::string> command{};

    bool empty() const { return kind == Kind::none; }
};

// What `gpulab mark` adds: limits on one student's file, and cases that its feedback leaves out.
struct ClassRules {
    Sandbox sandbox{};
    std::optional<std::uint64_t> memory{};
    std::optional<std::chrono::milliseconds> time{}; // for all the cases together
    bool looks_past_faults = false; // to see whether a case with a race has the right answers
    std::set<std::string> hidden{}; // the ids of the suite's last cases
    std::filesystem::path folder{}; // that a student's paths start from, if the student runs this
    bool precompiles = false;       // CUDA's headers, which pays from the third file on
};

struct Suite {
    std::string name; // "pipeline/cooperative"
    std::string problem_header;
    std::vector<std::string> rules;
    std::vector<std::string> libraries; // that a solution may call
    RunOptions options;                 // `sessions` holds the hidden cases, if any
    DeviceChoice choice;
    Device emulator;
    Workload work;                        // its session has the cases to pass, from small to large
    std::vector<Case> edge_cases;         // the lab's own, which suit the emulator
    std::vector<std::string> left_out;    // cases that the device cannot do, with the reason
    std::optional<JournalHeader> resumed; // of the marking that --resume goes on with
    std::optional<ClassRules> class_rules;
    // The case whose time is estimated on the emulator, once the answers are right. For a profile
    // that comes first, and a case that is too large is not judged.
    std::optional<Case> estimated_case{};
    bool is_for_profile = false;
    GpuFigures gpu{};
    std::shared_ptr<StepLimits> step_limits = std::make_shared<StepLimits>();

    const std::vector<Case>& cases() const { return work.session.cases; }
    std::span<const Case> visible_cases() const {
        return {cases().data(), cases().size() - (class_rules ? class_rules->hidden.size() : 0)};
    }
    bool has_limits() const {
        return !rules.empty() ||
               std::ranges::any_of(edge_cases, [](const Case& one) { return !one.limits.empty(); });
    }
    bool is_on_gpu() const { return !choice.devices.front().is_emulator(); }
};

// The emulator runs a solution in this many orders of threads: by index first, and then seeded.
inline constexpr std::uint64_t thread_orders = 3;

std::uint64_t fresh_seed();

// A suite with its devices and labs, and no exercise yet. A journal to resume gives it its seed.
// Throws UsageError or MachineError.
Suite prepare_devices(RunOptions options);

// Gives such a suite the exercise LAB/EXERCISE, and a fresh seed if it has none.
// Throws UsageError or MachineError.
Suite with_exercise(Suite suite, std::string_view name);

// The cases of the suite's exercise that an assignment lists. Mistakes are only noted.
Session read_cases(const Suite& suite, const YamlNode& cases, const std::filesystem::path& folder,
                   Mistakes& mistakes);

// Adds those that the suite lacks and its devices can run, and returns their ids.
std::set<std::string> add_cases(Suite& suite, const Session& more);

// The lab's own variants, with the parameters and the seed of this case.
std::vector<Case> built_in_cases(const Suite& suite, const Case& one);

// A shell command that debugs the file on this case, and starts with the debugger's command
// `first`.
std::string debugger_command(const Suite& suite, const std::filesystem::path& file, const Case& one,
                             std::uint64_t order, const std::string& first);

// A shell command that judges the file on just this case.
std::string recheck_command(const Suite& suite, const std::filesystem::path& file, const Case& one,
                            const Device& device);

} // namespace gpulab::host
