#include "provenance.h"

#include "origins.h"

#include "../engine/report.h"
#include "../engine/settings.h"
#include "../runtime/launch.h"
#include "../runtime/variables.h"

#include <fmt/format.h>
#include <gpulab/abi.h>

#include <cstring>
#include <set>

namespace gpulab::emulator {
namespace {

constexpr std::size_t most_supplied_words = std::size_t{1} << 24;

std::string_view text_of(Region range) {
    return {std::bit_cast<const char*>(range.start), range.size};
}

void add_nonzero_words(std::vector<std::uint32_t>& words, Region range) {
    for (std::size_t at = 0; at < range.size; at += 4) {
        std::uint32_t word = 0;
        std::memcpy(&word, range.data() + at, std::min<std::size_t>(4, range.size - at));
        if (word != 0) {
            words.push_back(word);
        }
    }
}

// Every item changes, yet a float stays finite, and a 0 or 1 stays a 0 or 1. Twice undoes it.
void flip_low_bits(Region range) {
    for (std::byte& byte : std::span(range.data(), range.size)) {
        byte ^= std::byte{1};
    }
}

bool is_poisoned(Region item, Region whole) {
    for (std::uintptr_t at = item.start; at < item.end(); ++at) {
        const auto poison =
            static_cast<std::byte>(GPULAB_POISON_WORD >> (at - whole.start) % 4 * 8);
        if (*std::bit_cast<const std::byte*>(at) != poison) {
            return false;
        }
    }
    return true;
}

// The buffer or variable there, if kernels can reach it.
std::optional<Region> device_memory_at(std::uintptr_t address) {
    if (const std::optional<Buffer> buffer = buffer_near(address)) {
        return buffer->freed_at ? std::nullopt : std::optional<Region>(*buffer);
    }
    return variable_near(address);
}

bool holds_bytes(std::string_view whole, std::string_view part) {
    return memmem(whole.data(), whole.size(), part.data(), part.size()) != nullptr;
}

} // namespace

void Provenance::on(const RunStarts& /*event*/) {
    is_following_ = false;
    summary_ = nullptr;
}

void Provenance::on(const SolveStarts& event) {
    if (!summary_.is_null()) {
        return;
    }
    for (auto* regions : {&inputs_, &shown_, &host_written_, &inputs_again_}) {
        regions->clear();
    }
    input_words_ = problem_words_ = supplied_words_ = {};
    outputs_.clear();
    std::size_t bytes = 0;
    bool has_unseen_input = false; // host code reads ordinary memory unobserved
    for (const gpulab_array& array : std::span(event.problem.arrays, event.problem.array_count)) {
        const Region memory(array.data, array.bytes);
        bytes += memory.size;
        if (!buffer_near(memory.start)) {
            has_unseen_input |= array.is_output == 0;
        } else if (array.is_output != 0) {
            outputs_.push_back({array.name, memory, array.item_bytes});
        } else if (memory.size != 0) {
            inputs_.push_back(memory);
        }
    }
    inputs_.resize(has_unseen_input ? 0 : inputs_.size());
    add_nonzero_words(problem_words_, {event.problem.data, event.problem.bytes});
    for (const Region variable : managed_variables()) {
        host_zone = host_zone.joined(variable);
    }

    if (settings.is_replay) {
        view_.start_replaying();
        for (const Region input : inputs_) {
            add_nonzero_words(input_words_, input);
            flip_low_bits(input);
        }
        std::ranges::sort(input_words_);
    } else {
        view_.start_recording(inputs_.empty() ? 0 : 4 * bytes + (std::size_t{64} << 20));
    }
    is_following_ = true;
}

void Provenance::settle() {
    if (!is_following_) {
        return;
    }
    view_.restore();
    shown_.clear();
    std::ranges::for_each(std::exchange(inputs_again_, {}), flip_low_bits);
    for (const Region range : std::exchange(host_written_, {})) {
        note_supplied(range);
    }
}

void Provenance::note_supplied(Region range) {
    if (inputs_.empty() && supplied_words_.size() < most_supplied_words) {
        add_nonzero_words(supplied_words_, range);
    }
}

// One read stands for the whole buffer, so that a loop over it costs one copy.
void Provenance::on(const HostAccess& access) {
    const auto holds_access = [&](Region range) { return range.holds(access.range); };
    if (!is_following_ ||
        (access.writes ? !inputs_.empty() : std::ranges::any_of(shown_, holds_access))) {
        return;
    }
    const std::optional<Region> memory = device_memory_at(access.range.start);
    if (!memory || !holds_access(*memory)) {
        return;
    }
    if (!access.writes) {
        view_.show(shown_.emplace_back(*memory));
    } else if (!host_written_.empty() && host_written_.back().widened(1).overlaps(access.range)) {
        host_written_.back() = host_written_.back().joined(access.range);
    } else if (host_written_.size() < most_supplied_words / 4) {
        host_written_.push_back(access.range);
    }
}

// Host code may move the inputs about, as in padding a matrix, unless that makes the answer.
bool Provenance::is_input_again(Region upload) const {
    Words words;
    add_nonzero_words(words, upload);
    const auto known = std::ranges::count_if(
        words, [&](std::uint32_t word) { return std::ranges::binary_search(input_words_, word); });
    return words.size() >= 8 && known >= std::ssize(words) * 9 / 10 &&
           std::ranges::none_of(first_outputs_, [&](const std::string& output) {
               return holds_bytes(output, text_of(upload)) ||
                      (output.size() >= upload.size / 2 && holds_bytes(text_of(upload), output));
           });
}

void Provenance::on(const Transfer& transfer) {
    settle();
    if (!is_following_ || transfer.to.size == 0 || transfer.from.size == 0) {
        return;
    }
    const bool is_to_device = device_memory_at(transfer.to.start).has_value();
    const bool is_from_device = device_memory_at(transfer.from.start).has_value();
    if (is_from_device && !is_to_device) {
        view_.show(transfer.from);
    } else if (is_to_device && !is_from_device) {
        note_supplied(transfer.from);
        if (settings.is_replay && is_input_again(transfer.from)) {
            inputs_again_.push_back(transfer.to);
        }
    }
}

void Provenance::on(const GridStarts& event) {
    settle();
    // With no sandbox, a solution can load the lab's plugin by itself.
    if (is_following_ && has_always_checked_file() && !event.launch.kernel->is_from_solution) {
        report().add(error("library",
                           fmt::format("solve launches the kernel '{}', which is not in the file",
                                       event.launch.kernel->name),
                           {}, "Do that work in kernels of your own."));
    }
    if (is_following_ && !event.launch.is_from_kernel) {
        note_supplied(event.launch.arguments.bits());
    }
}

// How many of the answers' words host code supplied, in their order. Nothing if the answers are so
// plain, such as all 1, that any table might hold them.
std::optional<std::size_t> Provenance::count_supplied(const Words& answers) const {
    constexpr int telling_bits = 10;
    std::set<std::uint32_t> different;
    int bits = 0;
    for (auto word = answers.begin(); word != answers.end() && bits < telling_bits; ++word) {
        if (std::ranges::count(problem_words_, *word) == 0 && different.insert(*word).second) {
            bits += static_cast<int>(std::bit_width(*word));
        }
    }
    std::size_t found = 0;
    for (const std::uint32_t word : supplied_words_) {
        found += found < answers.size() && word == answers[found] ? 1 : 0;
    }
    return bits < telling_bits ? std::nullopt : std::optional(found);
}

nlohmann::json Provenance::describe(const Output& output, std::string_view first) const {
    const Area* area =
        settings.checks == Checks::none ? nullptr : areas().global_area(output.memory);
    std::uint64_t answers = 0;
    std::uint64_t copied = 0;
    std::uint64_t unchanged = 0;
    Words words;
    for (std::size_t at = 0; at < output.memory.size; at += output.item_bytes) {
        const Region item(output.memory.start + at, output.item_bytes);
        if (text_of(item).find_first_not_of('\0') == std::string_view::npos ||
            is_poisoned(item, output.memory)) {
            continue;
        }
        answers += item.size;
        copied += area != nullptr && Origins::is_from_host(*area, item.start) ? item.size : 0;
        unchanged +=
            at < first.size() && first.substr(at, item.size) == text_of(item) ? item.size : 0;
    }
    nlohmann::json json{{"name", output.name},
                        {"answer_bytes", answers},
                        {"copied_bytes", copied},
                        {"unchanged_bytes", unchanged}};
    if (inputs_.empty()) {
        add_nonzero_words(words, output.memory);
        std::erase(words, GPULAB_POISON_WORD);
        if (const std::optional<std::size_t> supplied = count_supplied(words)) {
            json["supplied_bytes"] = answers * *supplied / words.size();
        }
    }
    return json;
}

void Provenance::on(const SolveEnds& /*event*/) {
    if (!is_following_) {
        return;
    }
    settle();
    is_following_ = false;
    const std::vector<std::string> first = std::exchange(first_outputs_, {});
    std::uint64_t input_bytes = 0;
    for (const Region input : inputs_) {
        input_bytes += input.size;
        if (settings.is_replay) {
            flip_low_bits(input);
        }
    }
    summary_ = {{"input_bytes", input_bytes},
                {"seen_bytes", view_.seen_bytes()},
                {"outputs", nlohmann::json::array()}};
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
        const bool is_compared = settings.is_replay && i < first.size();
        summary_["outputs"].push_back(
            describe(outputs_[i], is_compared ? first[i] : std::string_view()));
        if (view_.seen_bytes() > 0) {
            first_outputs_.emplace_back(text_of(outputs_[i].memory));
        }
    }
}

} // namespace gpulab::emulator
