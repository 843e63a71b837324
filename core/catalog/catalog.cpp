#include "catalog/catalog.h"

#include "catalog/lab_folder.h"
#include "common/errors.h"
#include "common/files.h"
#include "common/names.h"
#include "common/text.h"
#include "model/json.h"
#include "process/tool.h"
#include "worker/protocol.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <sstream>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

// In the order of the folders, and by name within one.
std::vector<Plugin> find_plugins(std::span<const fs::path> folders) {
    std::vector<Plugin> plugins;
    for (const fs::path& folder : folders) {
        std::vector<fs::path> files{fs::directory_iterator(folder), fs::directory_iterator()};
        std::ranges::sort(files);
        for (const fs::path& file : files) {
            const std::string backend = file.stem().extension();
            if (file.extension() == ".so" && (backend == ".cuda" || backend == ".emulator")) {
                plugins.push_back({file, backend.substr(1), file.stem().stem()});
            }
        }
    }
    return plugins;
}

// Throws std::runtime_error or a JSON error if the plugin is broken.
LabDescription describe(WorkerProcess& worker, Plugin& plugin, std::chrono::milliseconds limit) {
    const Json answer = worker.ask(plugin_request("describe", plugin), limit);
    answer.at("nvcc_code").get_to(plugin.nvcc_code);
    const Json& reply = answer.at("lab");
    auto lab = reply.get<LabDescription>();
    if (const auto backend = reply.value("backend", plugin.backend); backend != plugin.backend) {
        throw RequestFailed(fmt::format("it was built for the {} backend", backend));
    }
    if (lab.name.empty() || lab.variants.empty()) {
        throw RequestFailed("its lab needs a name and at least one variant");
    }
    return lab;
}

void add_lab(Catalog& catalog, Plugin plugin, LabDescription lab) {
    plugin.lab = lab.name;
    if (const Plugin* earlier = catalog.find_plugin(lab.name, plugin.backend)) {
        plugin.fault = fmt::format("duplicate lab name: '{}' is already provided by {}", lab.name,
                                   earlier->file.string());
        catalog.broken.push_back(std::move(plugin));
        return;
    }
    if (find_by_name(catalog.labs, lab.name) == nullptr) {
        catalog.labs.push_back(std::move(lab));
    }
    catalog.plugins.push_back(std::move(plugin));
}

void load(Catalog& catalog, Plugin plugin, std::optional<WorkerProcess>& worker) {
    const auto limit = load_timeout();
    if (!worker) {
        worker.emplace();
    }
    try {
        LabDescription lab = describe(*worker, plugin, limit);
        add_lab(catalog, plugin, std::move(lab));
        return;
    } catch (const ChildLost& lost) {
        const bool past_its_end =
            lost.ending.kind == Ending::Kind::signalled && lost.ending.code == SIGBUS;
        plugin.fault = fmt::format("while loading, it {}{}", lost.what(),
                                   past_its_end ? "; the file is probably truncated" : "");
    } catch (const RequestFailed& error) {
        plugin.fault = error.what();
    } catch (const Json::exception& error) {
        plugin.fault = fmt::format("its description is malformed: {}", cause_of(error));
    } catch (const std::invalid_argument& error) {
        plugin.fault = fmt::format("its description has an {}", error.what());
    }
    catalog.broken.push_back(std::move(plugin));
    worker.reset();
}

} // namespace

std::vector<fs::path> plugin_folders(std::span<const std::string> from_options) {
    std::vector<fs::path> folders;
    const auto add = [&](const fs::path& folder) {
        std::error_code error;
        const fs::path real = fs::canonical(folder, error);
        const bool is_folder = !error && fs::is_directory(real, error);
        if (is_folder && std::ranges::find(folders, real) == folders.end()) {
            folders.push_back(real);
        }
        return is_folder;
    };
    for (const std::string& folder : from_options) {
        if (!add(is_lab_folder(folder) ? build_lab_folder(folder).plugins : fs::path(folder))) {
            throw UsageError(fmt::format("--plugin-path: {} is not a folder", folder));
        }
    }
    std::istringstream search_path(environment_variable("GPULAB_PLUGIN_PATH"));
    for (std::string folder; std::getline(search_path, folder, ':');) {
        add(folder);
    }
    add(tree_root() / "lib/gpulab/plugins");
    return folders;
}

Catalog load_catalog(std::span<const fs::path> folders, std::string_view backend) {
    const std::string_view preferred = backend.empty() ? "emulator" : backend;
    const std::vector<Plugin> plugins = find_plugins(folders);
    Catalog catalog;
    std::optional<WorkerProcess> worker;
    for (const Plugin& plugin : plugins) {
        if (plugin.backend == preferred) {
            load(catalog, plugin, worker);
        }
    }
    for (const Plugin& plugin : plugins) {
        const bool is_known = find_by_name(catalog.labs, plugin.lab) != nullptr;
        if (plugin.backend != preferred && (backend.empty() || !is_known)) {
            load(catalog, plugin, worker);
        }
    }
    std::ranges::sort(catalog.labs, {}, &LabDescription::name);
    return catalog;
}

void warn_of_broken_plugins(const Catalog& catalog) {
    for (const Plugin& plugin : catalog.broken) {
        fmt::print(stderr, "gpulab: ignoring {}: {}\n", clean_text(plugin.file.string()),
                   clean_text(plugin.fault));
    }
}

} // namespace gpulab::host
