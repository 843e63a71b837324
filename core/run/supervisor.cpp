#include "run/supervisor.h"

#include "process/interrupt.h"
#include "report/progress.h"
#include "results/verdict.h"
#include "run/sanitizer.h"
#include "worker/client.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <set>

namespace gpulab::host {

namespace {

std::string as_file_name(std::string text) {
    std::ranges::replace_if(
        text, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }, '-');
    return text;
}

std::size_t count_cases(std::span<const Assignment> assignments) {
    std::size_t count = 0;
    for (const Assignment& assignment : assignments) {
        count += assignment.positions.size();
    }
    return count;
}

// One device's cases, which its workers take from the front.
struct Queue {
    const Assignment* assignment = nullptr;
    std::atomic<std::size_t> next{0};

    std::span<const std::size_t> take(std::size_t most) {
        const std::span<const std::size_t> all = assignment->positions;
        const std::size_t first = std::min(next.fetch_add(most), all.size());
        return all.subspan(first, std::min(most, all.size() - first));
    }
};

class Supervisor {
public:
    Supervisor(const Workload& work, const RunOptions& options, JournalWriter& journal,
               std::size_t total)
        : work_(work), options_(options), journal_(journal), progress_(total, !options.in_process) {
        if (!options.sanitizer.empty()) {
            wrapper_ = sanitizer_command(options.sanitizer);
        }
    }

    // The life of one thread, which has one worker.
    void serve(Queue& queue) {
        const Device& device = queue.assignment->device;
        try {
            try {
                drain(queue, device);
            } catch (const MachineError& error) {
                // If it is the journal that failed, this throws again.
                const std::lock_guard lock(mutex_);
                journal_.add_fault(fmt::format("{}: {}", device.identity.host, error.what()));
            }
        } catch (const Interrupted&) {
            return;
        } catch (...) {
            interrupt();
            throw;
        }
    }

private:
    void drain(Queue& queue, const Device& device) {
        DeviceWorker worker(device, work_.catalog, wrapper_);
        if (options_.timing && device.identity.kind == "cuda") {
            const DeviceRecord record{device.identity, worker.measure_ceilings()};
            const std::lock_guard lock(mutex_);
            journal_.add(record);
        }
        const std::size_t batch_size = wrapper_.empty() ? 1 : sanitizer_batch;
        for (auto batch = queue.take(batch_size); !batch.empty(); batch = queue.take(batch_size)) {
            const auto run_one = [&](std::size_t i) { return run(worker, device, batch[i]); };
            auto results = wrapper_.empty() ? std::vector{run_one(0)}
                                            : run_sanitized(worker, batch.size(), run_one);
            for (std::size_t i = 0; i < batch.size(); ++i) {
                record(batch[i], std::move(results[i]));
            }
        }
    }

    CaseResult run(DeviceWorker& worker, const Device& device, std::size_t position) {
        const Case& one = work_.session.cases[position];
        progress_.begin(one.id);
        if (auto refused = refusal(one, device, work_)) {
            return std::move(*refused);
        }
        const CaseSettings settings{options_.timing, options_.out, artifact_dir(position, device),
                                    options_.verify_timeout};
        return options_.in_process ? run_in_process(one, device, work_.catalog, settings).result
                                   : worker.run(one, settings).result;
    }

    // Distinct across shards and hosts, so that their folders can be merged.
    std::filesystem::path artifact_dir(std::size_t position, const Device& device) const {
        const Case& one = work_.session.cases[position];
        std::string name = fmt::format("{:04}-{}-{}", position + 1, one.lab, one.variant);
        if (journal_.journal().header.each) {
            name += fmt::format("-{}-{}", device.identity.host, device.identity.label);
        }
        return std::filesystem::path("cases") / as_file_name(name);
    }

    void record(std::size_t position, CaseResult result) {
        if (is_failure(result.status)) {
            result.rerun =
                rerun_command(work_.session.cases[position], result.device.label, options_);
        }
        progress_.end(result);
        const std::lock_guard lock(mutex_);
        journal_.add({position, std::move(result)});
    }

    const Workload& work_;
    const RunOptions& options_;
    std::vector<std::string> wrapper_;
    std::mutex mutex_;
    JournalWriter& journal_;
    Progress progress_;
};

} // namespace

std::vector<Assignment> assign(const Session& session, Shard shard, const DeviceChoice& choice,
                               const Journal& so_far) {
    const auto key_of = [&](const DeviceIdentity& device) {
        return choice.each ? device_key(device) : "";
    };
    std::set<std::pair<std::size_t, std::string>> done;
    for (const JournalEntry& entry : so_far.entries) {
        done.emplace(entry.position, key_of(entry.result.device));
    }
    const auto positions = positions_in_shard(session.cases, shard);
    const auto hands = deal(session.cases, positions, choice.devices.size());
    std::vector<Assignment> assignments;
    for (std::size_t i = 0; i < choice.devices.size(); ++i) {
        Assignment assignment{choice.devices[i], choice.each ? positions : hands[i]};
        const std::string key = key_of(assignment.device.identity);
        std::erase_if(assignment.positions,
                      [&](std::size_t position) { return done.contains({position, key}); });
        assignments.push_back(std::move(assignment));
    }
    return assignments;
}

void supervise(const Workload& work, std::span<const Assignment> assignments,
               const RunOptions& options, JournalWriter& journal) {
    Supervisor supervisor(work, options, journal, count_cases(assignments));
    std::vector<Queue> queues(assignments.size());
    for (std::size_t i = 0; i < assignments.size(); ++i) {
        queues[i].assignment = &assignments[i];
        journal.add(DeviceRecord{assignments[i].device.identity});
    }
    const auto launch = options.in_process ? std::launch::deferred : std::launch::async;
    std::vector<std::future<void>> threads;
    for (Queue& queue : queues) {
        const std::size_t workers = std::min(options.jobs, queue.assignment->positions.size());
        for (std::size_t i = 0; i < workers; ++i) {
            threads.push_back(std::async(launch, &Supervisor::serve, &supervisor, std::ref(queue)));
        }
    }
    for (auto& thread : threads) {
        thread.get();
    }
}

} // namespace gpulab::host
