// Whether a student's kernels computed the answers, or only stored what host code had computed.
//
// Following values through host code cannot tell, since a kernel may read an input and ignore it.
// So the case is replayed: the inputs are changed on the device, while host code is shown what it
// saw the first time. An answer that stays the same did not come from the inputs by a kernel.
// With no inputs to change, the answers are looked for among the values that host code supplied.
#pragma once

#include "host_view.h"
#include "record.h"

#include "../runtime/events.h"

#include <nlohmann/json.hpp>

#include <atomic>

namespace gpulab::emulator {

class Provenance {
public:
    bool is_following() const { return is_following_; }
    // Null until a `solve` has ended.
    const nlohmann::json& summary() const { return summary_; }

    void on(const RunStarts& event);
    void on(const SolveStarts& event);
    void on(const SolveEnds& event);
    void on(const HostAccess& access);
    void on(const Transfer& transfer);
    void on(const GridStarts& event);
    void on(const WorkStarts& /*event*/) { settle(); }
    void on(const BufferReleased& /*event*/) { settle(); }

private:
    using Words = std::vector<std::uint32_t>;

    struct Output {
        std::string name;
        Region memory;
        std::size_t item_bytes;
    };

    void settle();
    void note_supplied(Region range);
    bool is_input_again(Region upload) const;
    std::optional<std::size_t> count_supplied(const Words& answers) const;
    nlohmann::json describe(const Output& output, std::string_view first) const;

    std::atomic<bool> is_following_ = false;
    nlohmann::json summary_;
    std::vector<Region> inputs_;
    std::vector<Output> outputs_;
    std::vector<std::string> first_outputs_; // of the run that a replay repeats
    HostView view_;
    Words input_words_;    // sorted, in a replay
    Words problem_words_;  // passing these on is no work
    Words supplied_words_; // in order, and only with no inputs

    // Since the device last worked.
    std::vector<Region> shown_;
    std::vector<Region> host_written_;
    std::vector<Region> inputs_again_;
};

} // namespace gpulab::emulator
