#include "debug_info.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <execinfo.h>
#include <fcntl.h>
#include <gelf.h>
#include <link.h>
#include <source_owner.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace gpulab::emulator {
namespace {

template <class T>
using Allocated = std::unique_ptr<T, decltype(&std::free)>;

std::mutex mutex;

// A program or shared object. Its files stay open.
struct ElfFile {
    std::uintptr_t base = 0;
    Elf* file = nullptr;
    Dwarf* info = nullptr; // null if it has been stripped
};

ElfFile module_at(const void* address) {
    static auto& known = *new std::map<const link_map*, ElfFile>;
    Dl_info unused;
    link_map* loaded = nullptr;
    if (dladdr1(address, &unused, reinterpret_cast<void**>(&loaded), RTLD_DL_LINKMAP) == 0) {
        return {};
    }
    const auto [entry, is_new] = known.try_emplace(loaded);
    if (is_new) {
        // The loader has no name for the program itself.
        const char* path = *loaded->l_name != '\0' ? loaded->l_name : "/proc/self/exe";
        elf_version(EV_CURRENT);
        Elf* file = elf_begin(open(path, O_RDONLY | O_CLOEXEC), ELF_C_READ_MMAP, nullptr);
        entry->second = {loaded->l_addr, file, dwarf_begin_elf(file, DWARF_C_READ, nullptr)};
    }
    return entry->second;
}

// Clang writes no index of addresses, so each unit is asked.
bool find_unit(Dwarf* info, Dwarf_Addr address, Dwarf_Die& unit) {
    for (Dwarf_CU* next = nullptr;
         dwarf_get_units(info, next, &next, nullptr, nullptr, &unit, nullptr) == 0;) {
        if (dwarf_haspc(&unit, address) == 1) {
            return true;
        }
    }
    return false;
}

Dwarf_Word number_in(Dwarf_Die& die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(&die, name, &attribute), &value);
    return value;
}

// Adds the inlined calls that hold the address, from the outermost in. The code of a lambda lies
// outside the function that is its parent here, so every function is searched.
void add_inlined_calls(Dwarf_Die& parent, Dwarf_Addr address, std::vector<Dwarf_Die>& calls) {
    Dwarf_Die die;
    for (int end = dwarf_child(&parent, &die); end == 0; end = dwarf_siblingof(&die, &die)) {
        const bool is_call = dwarf_tag(&die) == DW_TAG_inlined_subroutine;
        if (is_call && dwarf_haspc(&die, address) != 1) {
            continue;
        }
        if (is_call) {
            calls.push_back(die);
        }
        add_inlined_calls(die, address, calls);
    }
}

// The line of the instruction, and then those of the inlined calls around it.
std::vector<DebugLine> read_lines(const ElfFile& module, const void* code) {
    const Dwarf_Addr address = reinterpret_cast<Dwarf_Addr>(code) - module.base;
    Dwarf_Die unit;
    Dwarf_Line* line =
        find_unit(module.info, address, unit) ? dwarf_getsrc_die(&unit, address) : nullptr;
    Dwarf_Files* files = nullptr;
    if (line == nullptr || dwarf_getsrcfiles(&unit, &files, nullptr) != 0) {
        return {};
    }
    std::vector<DebugLine> lines;
    const auto add = [&](const char* path, Dwarf_Word number) {
        if (path != nullptr && number != 0) {
            lines.push_back({path, static_cast<int>(number)});
        }
    };
    int number = 0;
    dwarf_lineno(line, &number);
    add(dwarf_linesrc(line, nullptr, nullptr), number);
    std::vector<Dwarf_Die> calls;
    add_inlined_calls(unit, address, calls);
    std::ranges::reverse(calls);
    for (Dwarf_Die& call : calls) {
        add(dwarf_filesrc(files, number_in(call, DW_AT_call_file), nullptr, nullptr),
            number_in(call, DW_AT_call_line));
    }
    return lines;
}

const std::vector<DebugLine>& lines_of(const void* code) {
    static auto& known = *new std::map<const void*, std::vector<DebugLine>>;
    const std::lock_guard lock(mutex);
    const auto [entry, is_new] = known.try_emplace(code);
    if (is_new) {
        entry->second = read_lines(module_at(code), code);
    }
    return entry->second;
}

bool is_own(const DebugLine& line) {
    return owner_of(line.path) == Owner::program;
}

// Addresses inside the calls that are running now, from the innermost out.
std::vector<const void*> running_calls() {
    void* returns[64];
    std::vector<const void*> calls(backtrace(returns, std::size(returns)));
    for (std::size_t i = 0; i < calls.size(); ++i) {
        calls[i] = static_cast<const char*>(returns[i]) - 1;
    }
    return calls;
}

} // namespace

std::string DebugLine::text() const {
    std::ifstream file(path);
    std::string line;
    for (int left = number; left > 0 && std::getline(file, line);) {
        --left;
    }
    return file ? line.substr(0, line.find_last_not_of("\r \t") + 1) : "";
}

DebugLine source_line(Place place) {
    if (place.code == nullptr) {
        return {place.file, place.line};
    }
    const std::vector<DebugLine>& lines = lines_of(place.code);
    const auto own = std::ranges::find_if(lines, is_own);
    return own == lines.end() ? DebugLine{} : *own;
}

Place own_place(const void* code) {
    if (source_line(code).number != 0) {
        return code;
    }
    const std::vector<const void*> calls = running_calls();
    const auto own =
        std::find_if(code == nullptr ? calls.begin() : std::ranges::find(calls, code), calls.end(),
                     [](const void* call) { return source_line(call).number != 0; });
    return own == calls.end() ? code : *own;
}

// What follows a dot or a dollar was added to tell symbols apart.
std::string function_name(const char* symbol) {
    const std::string mangled(symbol, std::strcspn(symbol, ".$"));
    const Allocated<char> demangled(abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr),
                                    std::free);
    return demangled && mangled.starts_with("_Z") ? demangled.get() : mangled;
}

std::string plain_name(const char* symbol) {
    const std::string name = function_name(symbol);
    return name.substr(name.rfind(':') + 1);
}

std::string name_at(const void* address) {
    const std::lock_guard lock(mutex);
    const ElfFile module = module_at(address);
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(module.file, section)) != nullptr;) {
        GElf_Shdr header;
        Elf_Data* symbols = gelf_getshdr(section, &header)->sh_type == SHT_SYMTAB
                                ? elf_getdata(section, nullptr)
                                : nullptr;
        GElf_Sym symbol;
        for (int i = 0; gelf_getsym(symbols, i, &symbol) != nullptr; ++i) {
            if (GELF_ST_TYPE(symbol.st_info) == STT_OBJECT &&
                reinterpret_cast<GElf_Addr>(address) - module.base - symbol.st_value <
                    symbol.st_size) {
                return plain_name(elf_strptr(module.file, header.sh_link, symbol.st_name));
            }
        }
    }
    return "";
}

} // namespace gpulab::emulator
