// Something that the emulator has found, as data. Text and JSON are made from it at the edge.
#pragma once

#include "place.h"

#include <emulator/codes.h>
#include <gpulab/finding.h>
#include <nlohmann/json_fwd.hpp>

#include <utility>
#include <vector>

namespace gpulab::emulator {

class Block;

// The thread in which the debugger stops for a finding.
struct Culprit {
    const Block* block = nullptr;
    unsigned thread = 0;
    std::uint64_t moment = 0;
};
// Set by Block::blame, while a message is put together.
inline constinit thread_local Culprit blamed;

struct Finding : FindingWith<Place> {
    Culprit culprit = std::exchange(blamed, {});
};

inline Finding finding_of(Severity severity, FindingKind kind, std::string message,
                          std::vector<Place> places, std::string advice) {
    return {{kind, std::move(message), std::move(advice), severity, std::move(places)}};
}

inline Finding error(FindingKind kind, std::string message, std::vector<Place> places,
                     std::string advice) {
    return finding_of(Severity::error, kind, std::move(message), std::move(places),
                      std::move(advice));
}

inline Finding warning(FindingKind kind, std::string message, std::vector<Place> places,
                       std::string advice) {
    return finding_of(Severity::warning, kind, std::move(message), std::move(places),
                      std::move(advice));
}

enum class FaultKind {
    silent, // a GPU would hang, answer wrongly, or get away with it
    crash,  // a GPU would stop too, or could
    timeout,
    machine, // no fault of the program's
};

// An error that ends its launch. Every later call of the runtime API returns its code.
struct Fault {
    Finding finding;
    cudaError_t code = cudaErrorLaunchFailure;
    FaultKind kind = FaultKind::silent;
};

// "mine.cu:12: the message"
std::string one_line(const Finding& finding);
// As a compiler would print it, with the source lines and the advice.
std::string full_text(const Finding& finding);
void to_json(nlohmann::json& json, const Finding& finding);
// Source lines need not be UTF-8.
std::string dump(const nlohmann::json& json);

} // namespace gpulab::emulator
