#include "check/compiler_libraries.h"

#include "common/errors.h"
#include "common/files.h"

#include <elfutils/libdw.h>
#include <fnmatch.h>
#include <gelf.h>

#include <algorithm>
#include <memory>

namespace gpulab::host {

namespace {

// Patterns for the files of each library's algorithms.
constexpr const char* cub_files = "*/cub/@(block|warp|device)/*.cuh";
constexpr const char* curand_files = "*/@(curand_*|gpulab_curand/*).h";
constexpr const char* thrust_files =
    "*/thrust/?(*/)@(adjacent_difference|binary_search|copy_if|count|equal|extrema|find|gather|"
    "inner_product|logical|merge|mismatch|partition|reduce|remove|replace|reverse|scan|scatter|"
    "sequence|set_operations|shuffle|sort|swap_ranges|tabulate|transform|transform_reduce|"
    "transform_scan|unique).@(h|inl)";
// A host_vector uses these algorithms too.
constexpr const char* thrust_storage_files =
    "*/thrust/?(*/)@(copy|fill|for_each|generate|uninitialized_copy|uninitialized_fill).@(h|inl)";
constexpr const char* thrust_vector_files = "*/thrust/detail/vector_base.@(h|inl)";
constexpr const char* thrust_device_files = "*/thrust/system/cuda/detail/@(core/*|parallel_for.h)";

// The source files that host code comes from, inlined or not.
void add_host_files(Elf* module, std::set<std::string>& files) {
    const std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf(
        dwarf_begin_elf(module, DWARF_C_READ, nullptr), dwarf_end);
    if (!dwarf) {
        throw MachineError(std::string("cannot read the module's lines: ") + dwarf_errmsg(-1));
    }
    Dwarf_Die root{};
    for (Dwarf_CU* unit = nullptr;
         dwarf_get_units(dwarf.get(), unit, &unit, nullptr, nullptr, &root, nullptr) == 0;) {
        Dwarf_Files* table = nullptr;
        std::size_t count = 0;
        dwarf_getsrcfiles(&root, &table, &count);
        for (std::size_t i = 0; i < count; ++i) {
            files.insert(dwarf_filesrc(table, i, nullptr, nullptr));
        }
    }
}

// PTX has a line `.file 2 "path"` for each.
void add_device_files(std::string_view bytes, std::set<std::string>& files) {
    for (std::size_t at = 0; (at = bytes.find(".file", at + 1)) != bytes.npos;) {
        const std::size_t open = bytes.find_first_not_of(" \t0123456789", at + 5);
        if (open != bytes.npos && bytes[open] == '"') {
            files.emplace(bytes.substr(open + 1, bytes.find('"', open + 1) - open - 1));
        }
    }
}

bool imports(Elf* module, std::string_view prefix) {
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(module, section)) != nullptr;) {
        GElf_Shdr table{};
        GElf_Sym symbol{};
        gelf_getshdr(section, &table);
        for (int i = 0; table.sh_type == SHT_DYNSYM &&
                        gelf_getsym(elf_getdata(section, nullptr), i, &symbol) != nullptr;
             ++i) {
            const char* name = elf_strptr(module, table.sh_link, symbol.st_name);
            if (symbol.st_shndx == SHN_UNDEF && name != nullptr &&
                std::string_view(name).starts_with(prefix)) {
                return true;
            }
        }
    }
    return false;
}

} // namespace

std::set<std::string> libraries_in(const std::filesystem::path& module) {
    std::string bytes = read_file(module);
    std::set<std::string> files;
    add_device_files(bytes, files);
    elf_version(EV_CURRENT);
    const std::unique_ptr<Elf, decltype(&elf_end)> elf(elf_memory(bytes.data(), bytes.size()),
                                                       elf_end);
    add_host_files(elf.get(), files);
    const auto has = [&](const char* pattern) {
        return std::ranges::any_of(files, [&](const std::string& file) {
            return fnmatch(pattern, file.c_str(), FNM_EXTMATCH) == 0;
        });
    };
    const bool has_thrust =
        has(thrust_files) ||
        (has(thrust_storage_files) && (has(thrust_device_files) || !has(thrust_vector_files)));
    std::set<std::string> libraries;
    for (const auto& [name, is_used] :
         {std::pair("cub", has(cub_files)),
          {"thrust", has_thrust},
          {"cublas", imports(elf.get(), "cublas")},
          {"curand", imports(elf.get(), "curand") || has(curand_files)}}) {
        if (is_used) {
            libraries.insert(name);
        }
    }
    return libraries;
}

} // namespace gpulab::host
