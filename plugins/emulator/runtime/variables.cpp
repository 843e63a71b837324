#include "variables.h"

#include "registry.h"

#include "../engine/debug_info.h"

#include <fmt/format.h>
#include <link.h>

#include <mutex>
#include <span>

namespace gpulab::emulator {
namespace {

// Both by their ends.
struct Variables {
    std::mutex mutex;
    std::map<std::uintptr_t, Variable> all;
    std::map<std::uintptr_t, Region> tables;
};

Variables& variables() {
    static auto* instance = new Variables;
    return *instance;
}

} // namespace

std::string Variable::name() const {
    return fmt::format("the variable '{}'", plain_name(symbol.c_str()));
}

void add_variable(Variable variable) {
    variable.is_published = variable.kind == GPULAB_EMULATOR_MANAGED_VARIABLE;
    const std::lock_guard lock(variables().mutex);
    variables().all.try_emplace(variable.end() + GPULAB_EMULATOR_VARIABLE_MARGIN,
                                std::move(variable));
}

std::optional<Variable> variable_near(std::uintptr_t address) {
    std::unique_lock lock(variables().mutex);
    const auto found = variables().all.upper_bound(address);
    if (found == variables().all.end() ||
        !found->second.widened(GPULAB_EMULATOR_VARIABLE_MARGIN).holds(address)) {
        return std::nullopt;
    }
    Variable variable = found->second;
    lock.unlock();
    prepare_variable_at(variable.start);
    return variable;
}

std::vector<Region> managed_variables() {
    const std::lock_guard lock(variables().mutex);
    std::vector<Region> found;
    for (const auto& [end, variable] : variables().all) {
        if (variable.kind == GPULAB_EMULATOR_MANAGED_VARIABLE) {
            found.push_back(variable);
        }
    }
    return found;
}

void publish_variable(std::uintptr_t address) {
    if (variable_near(address)) {
        const std::lock_guard lock(variables().mutex);
        variables().all.upper_bound(address)->second.is_published = true;
    }
}

// A wide load may reach a little past the end of a string.
Region add_table(std::size_t bytes) {
    constexpr std::size_t alignment =
        256; // so that its sectors and lines are the same in every run
    const std::size_t padded = (bytes / alignment + 1) * alignment;
    const Region table(new (std::align_val_t{alignment}) std::byte[padded](), padded);
    const std::lock_guard lock(variables().mutex);
    return variables().tables[table.end()] = table;
}

std::optional<Region> table_at(std::uintptr_t address) {
    const std::lock_guard lock(variables().mutex);
    const auto found = variables().tables.upper_bound(address);
    return found != variables().tables.end() && found->second.holds(address)
               ? std::optional(found->second)
               : std::nullopt;
}

std::optional<Region> static_data_at(std::uintptr_t address) {
    struct Search {
        std::uintptr_t address;
        std::optional<Region> found;
    } search{address};
    dl_iterate_phdr(
        [](dl_phdr_info* module, std::size_t, void* context) {
            auto& [wanted, found] = *static_cast<Search*>(context);
            for (const ElfW(Phdr) & header : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
                const Region part(module->dlpi_addr + header.p_vaddr, header.p_memsz);
                if (header.p_type == PT_LOAD && part.holds(wanted)) {
                    found = part;
                }
            }
            return found ? 1 : 0;
        },
        &search);
    return search.found;
}

} // namespace gpulab::emulator
