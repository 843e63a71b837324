#include "worker/libraries.h"

#include "common/errors.h"
#include "process/elf_file.h"
#include "worker/devices.h"
#include "worker/protocol.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <loaded_libraries.h>

#include <cstring>

namespace gpulab::host {

namespace {

template <class Entry>
const Entry& load_entry(const std::string& file, const char* symbol, int scope) {
    // Lazy binding would end the process at the first use of a missing symbol.
    void* library = dlopen(file.c_str(), RTLD_NOW | scope);
    if (library == nullptr) {
        const std::string cause = dlerror();
        const bool lacks_runtime =
            file.ends_with(".emulator.so") && cause.find("symbol: __cuda") != std::string::npos;
        throw std::runtime_error(
            cause.substr(cause.starts_with(file + ": ") ? file.size() + 2 : 0) +
            (lacks_runtime ? "; " + nvcc_code_message("a library that it links") : ""));
    }
    const void* entry = dlsym(library, symbol);
    if (entry == nullptr) {
        throw std::runtime_error(fmt::format("it does not export {}", symbol));
    }
    return *static_cast<const Entry*>(entry);
}

constexpr const char* plugin_entry = "gpulab_plugin_entry";

// The number that a plugin's entry starts with, or 0 if the file does not show it.
std::uint32_t stored_abi_version(Elf* file) {
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(file, section)) != nullptr;) {
        GElf_Shdr table{};
        if (gelf_getshdr(section, &table) == nullptr || table.sh_type != SHT_DYNSYM) {
            continue;
        }
        GElf_Sym symbol{};
        for (int i = 0; gelf_getsym(elf_getdata(section, nullptr), i, &symbol) != nullptr; ++i) {
            const char* name = elf_strptr(file, table.sh_link, symbol.st_name);
            GElf_Shdr home{};
            if (name != nullptr && std::strcmp(name, plugin_entry) == 0 &&
                gelf_getshdr(elf_getscn(file, symbol.st_shndx), &home) != nullptr &&
                home.sh_type == SHT_PROGBITS) {
                const auto at = static_cast<off_t>(home.sh_offset + symbol.st_value - home.sh_addr);
                const Elf_Data* word = elf_getdata_rawchunk(file, at, 4, ELF_T_WORD);
                return word == nullptr ? 0 : *static_cast<const std::uint32_t*>(word->d_buf);
            }
        }
    }
    return 0;
}

void check_abi_version(std::uint32_t version) {
    if (version != GPULAB_ABI_VERSION) {
        throw std::runtime_error(
            fmt::format("it has ABI version {}, and this gpulab loads version {}; rebuild it",
                        version, GPULAB_ABI_VERSION));
    }
}

// A plugin of another version may need symbols that are gone, and loading it would run its code.
void check_before_loading(const std::string& file) {
    const std::uint32_t version = stored_abi_version(ElfFile(file).get());
    if (version != 0) {
        check_abi_version(version);
    }
}

} // namespace

const gpulab_plugin& load_plugin(const std::string& file) {
    check_before_loading(file);
    const auto& plugin = load_entry<gpulab_plugin>(file, plugin_entry, RTLD_LOCAL);
    check_abi_version(plugin.abi_version);
    if (!plugin.describe || !plugin.plan || !plugin.run) {
        throw std::runtime_error("its gpulab_plugin_entry lacks describe, plan or run");
    }
    return plugin;
}

std::string load_and_find_nvcc_code(const std::string& plugin) {
    const std::set<std::string> before = loaded_libraries();
    load_plugin(plugin);
    for (const std::string& file : loaded_libraries()) {
        if (!before.contains(file) && ElfFile(file).has_section(".nv_fatbin")) {
            return file == plugin ? "a static library that the lab links" : file;
        }
    }
    return "";
}

std::string nvcc_code_message(std::string_view library) {
    return fmt::format("nvcc built the kernels of {}, and the emulator cannot run them. In "
                       "gpulab_add_lab(), name their files after SOURCES, or build the library "
                       "with gpulab-emulator-cc and name it after EMULATOR_LIBRARIES",
                       library);
}

std::set<std::string> load_libraries(const std::vector<std::string>& files) {
    load_backend("emulator");
    for (const std::string& file : files) {
        if (dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL) == nullptr) {
            throw std::runtime_error(dlerror());
        }
    }
    return loaded_libraries();
}

std::set<std::filesystem::path> needed_libraries(const std::vector<std::string>& files) try {
    std::set<std::filesystem::path> libraries;
    for (const Json& file :
         WorkerProcess().ask({{"op", "libraries"}, {"files", files}}, load_timeout())) {
        libraries.insert(std::filesystem::path(file.get<std::string>()).lexically_normal());
    }
    return libraries;
} catch (const RequestFailed& error) {
    throw MachineError(fmt::format("cannot load what gpulab needs: {}", error.what()));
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
