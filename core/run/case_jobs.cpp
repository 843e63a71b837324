#include "run/case_jobs.h"

#include "run/fresh_processes.h"
#include "run/sanitizer.h"
#include "worker/cuda_build.h"
#include "worker/estimate.h"

#include <cores.h>
#include <fmt/format.h>
#include <temporary_folder.h>

#include <set>

namespace gpulab::host {

namespace {

struct CaseJobs {
    const Workload& work;
    const RunOptions& options;
    const DeviceChoice& choice;
    std::map<std::string, HeldCases>& held; // by device; only its one thread changes a GPU's
    std::optional<GpuFigures> gpu;          // if times are estimated

    bool uses_sanitizer() const {
        return !options.sanitizer.empty() && !choice.devices.front().is_emulator();
    }

    // Distinct across shards and hosts, so that their folders can be merged.
    std::filesystem::path artifact_dir(std::size_t position, const Device& device) const {
        const Case& one = work.session.cases[position];
        std::string name = fmt::format("{:04}-{}-{}", position + 1, one.lab, one.variant);
        if (choice.each) {
            name += fmt::format("-{}-{}", device.identity.host, device.identity.label);
        }
        std::ranges::replace_if(
            name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; },
            '-');
        return std::filesystem::path("cases") / name;
    }

    // Even a fast machine would not get through a launch of this many steps in time.
    std::uint64_t steps_beyond_timeout(const Case& one) const {
        const bool uses_one_core = options.profile || !options.sanitizer.empty();
        constexpr std::uint64_t steps_per_ms = 100'000;
        return one.timeout.count() *
               (uses_one_core ? steps_per_ms / 4 : steps_per_ms * usable_cores());
    }

    CaseResult run_case(DeviceWorker& worker, std::size_t position,
                        std::optional<std::vector<double>> earlier_ms = {}) const {
        const Case& one = work.session.cases[position];
        const Device& device = worker.device();
        if (auto unrunnable = result_if_unrunnable(one, device, work)) {
            return std::move(*unrunnable);
        }
        CaseSettings settings{options.timing, options.out, artifact_dir(position, device),
                              options.verify_timeout};
        settings.checks_variant = !options.sanitizer.empty();
        settings.profile = options.profile;
        settings.earlier_ms = std::move(earlier_ms);
        if (gpu && device.is_emulator() && one.role != Role::cpu_peer) {
            settings.gpu = &*gpu;
            settings.longest_launch = steps_beyond_timeout(one);
        }
        CaseOutcome outcome = options.in_process
                                  ? run_in_process(one, device, work.catalog, settings)
                                  : worker.run(one, settings);
        CaseResult result = std::move(outcome.result);
        if (is_failure(result.status)) {
            result.estimate.reset();
        } else if (outcome.has_read_device_size && gpu) {
            const TemporaryFolder unwanted(options.out);
            result.estimate = estimate_case(worker, one, *gpu, unwanted.path()).estimate;
        }
        if (result
                .profile) { // the lines hold the totals, and a case may make thousands of launches
            result.profile->launches.clear();
        }
        return result;
    }

    std::vector<JournalEntry> run_under_sanitizer(const Device& device,
                                                  std::span<const std::size_t> batch) const {
        const RunCase run = [&](DeviceWorker& on, std::size_t i) { return run_case(on, batch[i]); };
        std::vector<JournalEntry> entries;
        for (CaseResult& result :
             run_sanitized(options.sanitizer, device, work.catalog, batch.size(), run)) {
            entries.push_back({batch[entries.size()], std::move(result)});
        }
        return entries;
    }

    // The batch is one case, or none once the queue is empty.
    std::vector<JournalEntry> run_or_hold(DeviceWorker& worker,
                                          std::span<const std::size_t> batch) const {
        HeldCases& waiting = held.at(worker.device().identity.label);
        if (!batch.empty()) {
            CaseResult result = run_case(worker, batch[0]);
            if (!waiting.hold(batch[0], result)) {
                return {{batch[0], std::move(result)}};
            }
        }
        const RunAgain run = [&](std::size_t position, std::vector<double> earlier_ms) {
            return run_case(worker, position, std::move(earlier_ms));
        };
        return waiting.release(worker, run, batch.empty());
    }

    std::vector<JobResult> operator()(DeviceWorker& worker,
                                      std::span<const std::size_t> batch) const {
        std::vector<JobResult> results;
        for (JournalEntry& entry : uses_sanitizer() ? run_under_sanitizer(worker.device(), batch)
                                                    : run_or_hold(worker, batch)) {
            if (is_failure(entry.result.status)) {
                entry.result.rerun = rerun_command(work.session.cases[entry.position],
                                                   entry.result.device.label, options);
            }
            results.emplace_back(std::move(entry));
        }
        return results;
    }
};

} // namespace

std::vector<Queue> queue_cases(const Session& session, const RunOptions& options,
                               const DeviceChoice& choice, const Journal& so_far) {
    const auto key_of = [&](const DeviceIdentity& device) {
        return choice.each ? device_key(device) : "";
    };
    std::set<std::pair<std::size_t, std::string>> done;
    for (const JournalEntry& entry : so_far.entries) {
        done.emplace(entry.position, key_of(entry.result.device));
    }
    const auto positions = positions_in_shard(session.cases, options.shard.value_or(Shard{}));
    const auto parts = split_cases(session.cases, positions, choice.devices.size());
    std::vector<Queue> queues;
    for (const Device& device : choice.devices) {
        // Cases that share a GPU would spoil each other's times.
        Queue queue{std::vector(device.is_emulator() ? options.jobs : 1, device),
                    choice.each ? positions : parts[queues.size()]};
        const std::string key = key_of(device.identity);
        std::erase_if(queue.jobs,
                      [&](std::size_t position) { return done.contains({position, key}); });
        queues.push_back(std::move(queue));
    }
    return queues;
}

void run_cases(const Workload& work, const RunOptions& options, const DeviceChoice& choice,
               JournalWriter& journal) {
    if (!choice.devices.front().is_emulator()) {
        std::vector<Case> runnable;
        std::ranges::copy_if(work.session.cases, std::back_inserter(runnable),
                             [&](const Case& one) {
                                 return !result_if_unrunnable(one, choice.devices.front(), work);
                             });
        build_missing_variants(work.catalog, runnable);
    }
    std::map<std::string, HeldCases> held;
    const bool estimates = (options.timing || options.profile) && !options.in_process &&
                           choice.devices.front().is_emulator();
    const CaseJobs cases{work, options, choice, held,
                         estimates ? std::optional(read_gpu(options.gpu)) : std::nullopt};
    JobSet jobs{queue_cases(work.session, options, choice, journal.journal()),
                [&](std::size_t position) { return work.session.cases[position].id; }, cases};
    jobs.prepare = [&](DeviceWorker& worker) {
        if (cases.uses_sanitizer()) {
            require_working_sanitizer(options.sanitizer, worker.device(), work.catalog);
        } else if (options.timing && !worker.device().is_emulator()) {
            journal.add(DeviceRecord{worker.device().identity, worker.measure_ceilings()});
        }
    };
    jobs.holds_results = [&](const Device& device) {
        return !held.at(device.identity.label).empty();
    };
    jobs.batch_size = cases.uses_sanitizer() ? sanitizer_batch : 1;
    jobs.shows_progress = jobs.uses_threads = !options.in_process;
    for (const Device& device : choice.devices) {
        held.try_emplace(device.identity.label);
        journal.add(DeviceRecord{device.identity});
    }
    run_jobs(jobs, work.catalog, journal);
}

} // namespace gpulab::host
