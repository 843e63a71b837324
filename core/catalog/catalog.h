// Finds the plugins, and asks them about their labs in a child process.
#pragma once

#include "model/case.h"
#include "model/catalog.h"

#include <map>
#include <span>

namespace gpulab::host {

// The folders of --plugin-path, of GPULAB_PLUGIN_PATH and of this tree. A --plugin-path that is a
// lab's own folder is built first. Throws UsageError.
std::vector<std::filesystem::path> plugin_folders(std::span<const std::string> from_options);

// Given a backend, loads the other's plugins only for labs that would be unknown without them.
// Given none, loads every plugin.
Catalog load_catalog(std::span<const std::filesystem::path> folders, std::string_view backend = {});

// A line each on stderr.
void warn_of_broken_plugins(const Catalog& catalog);

// By case id: why the plugin could not plan it.
using PlanFaults = std::map<std::string, std::string>;

// A case whose plugin crashes, hangs or talks nonsense gets an empty plan and an entry in `faults`.
std::vector<Plan> plan_cases(const Catalog& catalog, std::span<const Case> cases,
                             PlanFaults& faults);

} // namespace gpulab::host
