// Turns session files, or a lab named on the command line, into a checked list of cases.
#pragma once

#include "model/case.h"
#include "session/yaml_tree.h"

#include <filesystem>
#include <functional>
#include <span>

namespace gpulab::host {

struct Session {
    std::string name;
    std::uint64_t seed = 1;
    std::vector<std::filesystem::path> files;  // the session files
    std::vector<std::filesystem::path> inputs; // every file that a path parameter names
    std::vector<Case> cases; // variants vary fastest, so that a worker can reuse a reference
};

// What the command line changes in a session.
struct Overrides {
    std::vector<std::string> variants;
    std::vector<std::string> settings; // "PARAM=VALUE"
    std::vector<std::string> filters;
    std::optional<std::uint64_t> seed;
    std::optional<std::chrono::milliseconds> timeout;
};

// Asks the plugins about each case, and answers in the same order.
using Planner = std::function<std::vector<Plan>(std::span<const Case>)>;

// Both throw one UsageError that lists every mistake.
Session load_sessions(std::span<const std::filesystem::path> files,
                      std::span<const LabDescription> labs, const Overrides& overrides,
                      const Planner& planner);
Session session_of_lab(std::string_view lab, std::span<const LabDescription> labs,
                       const Overrides& overrides, const Planner& planner);

// The cases of one variant, from a list with the parameters of each. Paths are relative to
// `folder`. Mistakes are only noted.
Session session_of_variant(const LabDescription& lab, const std::string& variant,
                           const YamlNode& cases, const std::filesystem::path& folder,
                           const Overrides& overrides, const Planner& planner, Mistakes& mistakes);

} // namespace gpulab::host
