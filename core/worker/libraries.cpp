#include "worker/libraries.h"

#include "worker/devices.h"

#include <dlfcn.h>
#include <fmt/format.h>

namespace gpulab::host {

namespace {

template <class Entry>
const Entry& load_entry(const std::string& file, const char* symbol, int scope) {
    // Lazy binding would end the process at the first use of a missing symbol.
    void* library = dlopen(file.c_str(), RTLD_NOW | scope);
    if (library == nullptr) {
        const std::string cause = dlerror();
        throw std::runtime_error(
            cause.substr(cause.starts_with(file + ": ") ? file.size() + 2 : 0));
    }
    const void* entry = dlsym(library, symbol);
    if (entry == nullptr) {
        throw std::runtime_error(fmt::format("it does not export {}", symbol));
    }
    return *static_cast<const Entry*>(entry);
}

} // namespace

const gpulab_plugin& load_plugin(const std::string& file) {
    const auto& plugin = load_entry<gpulab_plugin>(file, "gpulab_plugin_entry", RTLD_LOCAL);
    if (plugin.abi_version != GPULAB_ABI_VERSION) {
        throw std::runtime_error(
            fmt::format("it has ABI version {}, and this gpulab loads version {}; rebuild it",
                        plugin.abi_version, GPULAB_ABI_VERSION));
    }
    constexpr std::size_t first_size = offsetof(gpulab_plugin, run) + sizeof(plugin.run);
    if (plugin.size < first_size || !plugin.describe || !plugin.plan || !plugin.run) {
        throw std::runtime_error("its gpulab_plugin_entry lacks describe, plan or run");
    }
    return plugin;
}

const gpulab_backend& load_backend(const std::string& kind) {
    // Kernels built for the emulator call into it. CUDA plugins each bring their own runtime.
    const int scope = kind == "emulator" ? RTLD_GLOBAL : RTLD_LOCAL;
    const std::string file = backend_library(kind);
    try {
        return load_entry<gpulab_backend>(file, "gpulab_backend_entry", scope);
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(fmt::format("cannot load {}: {}", file, error.what()));
    }
}

} // namespace gpulab::host
