#include "registry.h"

#include "events.h"
#include "variables.h"

#include "../engine/hardware.h"
#include "../engine/settings.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <gpulab/abi.h>

#include <cstring>
#include <mutex>
#include <set>
#include <span>

namespace gpulab::emulator {
namespace {

class File;

// One of a file's two compilations.
class FileModule final : public Module {
public:
    FileModule(File& file, std::string_view text, bool is_checked, std::uint32_t first)
        : Module(text), file_(file), is_checked_(is_checked) {
        first_statement = first;
    }

    Symbol find(std::string_view name) const override;
    std::vector<Symbol> functions() const override;
    void prepare_variable(const ptx::Variable& variable, std::uintptr_t address) const;

private:
    Symbol find_own(std::string_view name) const;
    std::vector<const FileModule*> linked() const;

    File& file_;
    const bool is_checked_;
    mutable std::map<std::string_view, std::uintptr_t> tables_;
};

class File {
public:
    explicit File(const gpulab_emulator_file& made) : description(made) {}

    const FileModule& module(bool is_checked) {
        std::optional<FileModule>& kept = modules_[is_checked ? 1 : 0];
        return kept ? *kept
                    : kept.emplace(*this,
                                   is_checked ? description.checked_ptx : description.optimised_ptx,
                                   is_checked, first_statement);
    }
    bool has(std::uint64_t flag) const { return (description.flags & flag) != 0; }

    const gpulab_emulator_file description;
    std::uint32_t first_statement = 0;
    // Of functions and variables, which are the same in both compilations.
    std::map<std::string_view, std::uintptr_t> addresses;

private:
    std::optional<FileModule> modules_[2];
};

struct KnownKernel {
    File* file;
    std::string_view ptx_name;
    Kernel kernel;
};

struct Registry {
    std::recursive_mutex mutex;
    std::deque<File> files;
    std::deque<std::string> texts;
    std::deque<char> function_tags; // whose addresses stand for device functions
    std::map<std::uintptr_t, KnownKernel> kernels;
    std::map<std::uintptr_t, std::pair<File*, std::string_view>> variables, unprepared;
    bool is_always_checked = false;
};

Registry& registry() {
    static auto* instance = new Registry;
    return *instance;
}

std::uintptr_t new_function_address() {
    return reinterpret_cast<std::uintptr_t>(&registry().function_tags.emplace_back());
}

void add_kernel(File& file, const gpulab_emulator_symbol& symbol) {
    const std::uintptr_t address = symbol.address != nullptr
                                       ? reinterpret_cast<std::uintptr_t>(symbol.address)
                                       : new_function_address();
    file.addresses[symbol.ptx_name] = address;
    registry().kernels.try_emplace(address, &file, symbol.ptx_name,
                                   Kernel{symbol.name,
                                          {symbol.file, static_cast<int>(symbol.line)},
                                          std::bit_cast<const void*>(address),
                                          file.has(GPULAB_EMULATOR_ALWAYS_CHECKED)});
}

void load(KnownKernel& known) {
    Kernel& kernel = known.kernel;
    const Symbol symbol = known.file->module(false).find(known.ptx_name);
    kernel.optimised = std::make_shared<Program>(load_program(symbol, false));
    kernel.checked = std::make_shared<Program>(
        load_program(known.file->module(true).find(known.ptx_name), true));
    kernel.architecture = known.file->description.architecture != 0
                              ? static_cast<int>(known.file->description.architecture)
                              : GPULAB_EMULATOR_DEFAULT_ARCHITECTURE;
    if (const auto [x, y, z] = symbol.function->cluster; x != 0) {
        kernel.cluster = {x, y, z};
        kernel.has_cluster_dims = true;
    }
    kernel.most_threads = symbol.function->most_threads;
    kernel.static_shared_bytes = kernel.optimised->static_shared_bytes;
    for (const auto& [offset, bytes] : lay_out_parameters(*symbol.function)) {
        kernel.parameters.push_back(
            {offset, bytes, symbol.function->parameters[kernel.parameters.size()].is_pointer});
    }
}

void FileModule::prepare_variable(const ptx::Variable& variable, std::uintptr_t address) const {
    std::byte* const bytes = Region(address, variable.bytes).data();
    std::byte* const rest = std::ranges::copy(variable.initial, bytes).out;
    // Pages of zeros that are only read cost no memory.
    std::replace_if(
        rest, bytes + variable.bytes, [](std::byte byte) { return byte != std::byte{0}; },
        std::byte{0});
    for (const auto& [at, name, offset, byte] : variable.references) {
        const std::uint64_t value = (find(name).address + offset) >> 8 * byte.value_or(0);
        std::memcpy(bytes + at, &value, byte ? 1 : sizeof value);
    }
}

Symbol FileModule::find_own(std::string_view name) const {
    if (const auto function = ptx.functions.find(name); function != ptx.functions.end()) {
        std::uintptr_t& address = file_.addresses[function->first];
        address = address != 0 ? address : new_function_address();
        return {address, this, &function->second};
    }
    const auto found = ptx.variables.find(name);
    if (found == ptx.variables.end() || found->second.is_extern ||
        found->second.space == ptx::Space::shared) {
        return {};
    }
    const ptx::Variable& variable = found->second;
    std::uintptr_t& address = (variable.is_visible ? file_.addresses : tables_)[variable.name];
    if (address != 0) {
        prepare_variable_at(address);
        return {address};
    }
    // Host code does not know of it, as with a static variable in a function.
    const std::size_t margin = variable.is_visible ? GPULAB_EMULATOR_VARIABLE_MARGIN : 0;
    address = add_table(variable.bytes + 2 * margin).start + margin;
    if (variable.is_visible) {
        add_variable({{address, variable.bytes},
                      variable.space == ptx::Space::constant ? GPULAB_EMULATOR_CONSTANT_VARIABLE
                                                             : GPULAB_EMULATOR_DEVICE_VARIABLE,
                      std::string(name)});
    }
    prepare_variable(variable, address);
    return {address};
}

std::vector<const FileModule*> FileModule::linked() const {
    std::vector<const FileModule*> modules = {this};
    for (File& other : registry().files) {
        if (&other != &file_ && file_.has(GPULAB_EMULATOR_RELOCATABLE) &&
            other.has(GPULAB_EMULATOR_RELOCATABLE)) {
            modules.push_back(&other.module(is_checked_));
        }
    }
    return modules;
}

Symbol FileModule::find(std::string_view name) const {
    const std::lock_guard lock(registry().mutex);
    for (const FileModule* module : linked()) {
        if (const Symbol found = module->find_own(name); found.address != 0) {
            return found;
        }
    }
    return {};
}

std::vector<Symbol> FileModule::functions() const {
    std::vector<Symbol> found;
    for (const FileModule* module : linked()) {
        for (const auto& [name, function] : module->ptx.functions) {
            if (!function.is_kernel) {
                found.push_back(module->find_own(name));
            }
        }
    }
    return found;
}

} // namespace

Kernel* find_kernel(const void* function) {
    const std::lock_guard lock(registry().mutex);
    const auto found = registry().kernels.find(reinterpret_cast<std::uintptr_t>(function));
    if (found == registry().kernels.end()) {
        return nullptr;
    }
    if (found->second.kernel.checked == nullptr) {
        load(found->second);
    }
    return &found->second.kernel;
}

const Module& add_ptx(std::string text) {
    const std::lock_guard lock(registry().mutex);
    const char* kept = registry().texts.emplace_back(std::move(text)).c_str();
    File& file = registry().files.emplace_back(
        gpulab_emulator_file{GPULAB_EMULATOR_ABI_VERSION, kept, kept});
    for (const auto& [name, function] : file.module(false).ptx.functions) {
        if (function.is_kernel) {
            const char* own = registry().texts.emplace_back(name).c_str();
            add_kernel(file, {.ptx_name = own, .name = own, .file = ""});
        }
    }
    return file.module(false);
}

void prepare_variable_at(std::uintptr_t address) {
    const std::lock_guard lock(registry().mutex);
    if (const auto entry = registry().unprepared.extract(address)) {
        const FileModule& module = entry.mapped().first->module(false);
        module.prepare_variable(module.ptx.variables.at(entry.mapped().second), address);
    }
}

void reset_kernels_and_variables() {
    const std::lock_guard lock(registry().mutex);
    for (auto& [address, known] : registry().kernels) {
        known.kernel.dynamic_shared_limit.reset();
        known.kernel.allows_large_clusters = false;
    }
    for (const auto& [address, variable] : registry().variables) {
        if (registry().unprepared.try_emplace(address, variable).second) {
            prepare_variable_at(address);
        }
    }
}

bool has_always_checked_file() {
    return registry().is_always_checked;
}

} // namespace gpulab::emulator

void gpulab_emulator_register_file(const gpulab_emulator_file* file) {
    using namespace gpulab::emulator;
    static_assert(GPULAB_EMULATOR_ABI_VERSION == GPULAB_ABI_VERSION);
    if (file->abi_version != GPULAB_EMULATOR_ABI_VERSION) {
        Dl_info module{};
        dladdr(file, &module);
        fmt::print(stderr, "gpulab: error: another version of gpulab built {}; rebuild it\n",
                   module.dli_fname);
        std::_Exit(1);
    }
    const std::lock_guard lock(registry().mutex);
    File& added = registry().files.emplace_back(*file);
    added.first_statement = add_debug_tables(file->debug_tables);
    for (const gpulab_emulator_symbol& symbol : std::span(file->symbols, file->symbol_count)) {
        const Region place(symbol.address, symbol.bytes);
        if (symbol.kind == GPULAB_EMULATOR_KERNEL) {
            add_kernel(added, symbol);
            continue;
        }
        added.addresses[symbol.ptx_name] = place.start;
        // Several files may have the same variable of a template.
        if (!variable_near(place.start)) {
            add_variable({place, symbol.kind, symbol.ptx_name});
            registry().unprepared[place.start] =
                registry().variables[place.start] = {&added, symbol.ptx_name};
        }
    }
    // Host code reads these with no call of the runtime.
    for (const Region variable : managed_variables()) {
        prepare_variable_at(variable.start);
    }
    if (added.has(GPULAB_EMULATOR_ALWAYS_CHECKED)) {
        registry().is_always_checked = true;
        settings.checks = settings.are_checks_chosen ? settings.checks : Checks::all;
    }
    // A case runs on the device that the host has listed.
    if (!settings.in_case) {
        hardware::select_generation(static_cast<int>(file->architecture));
    }
    settings.per_thread_default_stream |= added.has(GPULAB_EMULATOR_PER_THREAD_DEFAULT_STREAM);
}
