// What the emulator has to say about the running case or program.
#pragma once

#include "finding.h"

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>

namespace gpulab::emulator {

struct Counts {
    std::uint64_t launches = 0;
    std::vector<const char*> kernels; // of the first launches
};

class Report {
public:
    // Forgets all that came before, the fault too.
    void clear();

    // The program goes on. A finding of the same kind at the same lines is counted as a repeat.
    void add(Finding finding);
    // The same, for what may repeat millions of times: `make` is called once for each `key`.
    struct Key {
        FindingKind kind;
        Place first{};
        Place second{};
        bool is_harmless = false; // so that a warning does not stand in for an error
    };
    template <class Make>
    void add_once(const Key& key, Make make) {
        const std::lock_guard lock(mutex_);
        if (Finding*& known = by_key_[sortable(key)]; known != nullptr) {
            ++known->count;
        } else {
            known = &keep(make());
        }
    }
    bool has(const Key& key) {
        const std::lock_guard lock(mutex_);
        return by_key_.contains(sortable(key));
    }
    // Only the first fault is kept.
    void fail(Fault fault);

    cudaError_t sticky_error() const { return sticky_error_; }
    void forget_sticky_error() { sticky_error_ = cudaSuccess; }
    std::vector<Finding> findings();
    // The fault, or else the first error.
    std::optional<Fault> verdict();

    Counts counts;
    std::function<void(const Finding&)> on_new_finding;
    std::function<void()> on_progress; // called every so many steps, under a step limit

private:
    using SortableKey = std::tuple<FindingKind, const void*, int, const void*, int, bool>;
    static SortableKey sortable(const Key& key);
    Finding& keep(Finding finding);

    std::recursive_mutex mutex_;
    std::deque<Finding> findings_;
    std::map<SortableKey, Finding*> by_key_;
    std::optional<Fault> fault_;
    std::atomic<cudaError_t> sticky_error_ = cudaSuccess;
};

Report& report();

} // namespace gpulab::emulator
