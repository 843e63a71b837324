// The labs that this gpulab knows, and the plugin files that hold them.
#pragma once

#include "model/lab.h"

#include <filesystem>
#include <span>

namespace gpulab::host {

struct Plugin {
    std::filesystem::path file;
    std::string backend;     // "cuda" or "emulator"
    std::string lab;         // for a broken plugin, what its file name suggests
    std::string fault{};     // why it is broken
    std::string nvcc_code{}; // a library of an emulator's plugin, whose kernels only a GPU can run
};

struct Catalog {
    std::vector<LabDescription> labs; // by name
    std::vector<Plugin> plugins;      // those that work; for one lab, the preferred backend's first
    std::vector<Plugin> broken;

    // Null if the lab has no working plugin for this backend.
    const Plugin* find_plugin(std::string_view lab, std::string_view backend) const;
    // Throws a UsageError that suggests a name.
    const LabDescription& lab(std::string_view name) const;
};

// The message for a name that is none of these labs'.
std::string no_such_lab(std::string_view name, std::span<const LabDescription> labs);

} // namespace gpulab::host
