// The little of a results.json that a history needs, read many times faster than the whole.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace gpulab::host {

struct RunName {
    std::string path; // as the user gave it
    std::string label;
    std::string commit;
    std::string started;
};

// Where and how a time was taken.
struct TimeSource {
    std::string model;  // the GPU's name
    std::string card;   // tells GPUs of one model apart; empty for the emulator
    std::string method; // "events", "wall" or "estimate"; empty if the case failed
    std::string estimated_for{};

    auto operator<=>(const TimeSource&) const = default;
};

struct CaseTime {
    std::string id;
    TimeSource source;
    double ms = 0;
};

struct RunTimes {
    RunName name;
    std::vector<CaseTime> cases; // those that failed, or passed and have a time
};

// Takes the file, or the folder that holds results.json. Throws a UsageError that names the file.
RunTimes read_run_times(const std::filesystem::path& file_or_folder);

} // namespace gpulab::host
