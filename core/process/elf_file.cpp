#include "process/elf_file.h"

#include <fcntl.h>

namespace gpulab::host {

ElfFile::ElfFile(const std::filesystem::path& file)
    : file_(open(file.c_str(), O_RDONLY | O_CLOEXEC)), elf_(nullptr, elf_end) {
    elf_version(EV_CURRENT);
    elf_.reset(elf_begin(file_.number(), ELF_C_READ, nullptr));
}

bool ElfFile::has_section(std::string_view name) const {
    std::size_t names = 0;
    elf_getshdrstrndx(get(), &names);
    GElf_Shdr header{};
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(get(), section)) != nullptr;) {
        gelf_getshdr(section, &header);
        if (const char* own = elf_strptr(get(), names, header.sh_name); own && own == name) {
            return true;
        }
    }
    return false;
}

std::vector<std::string> ElfFile::needed_versions() const {
    std::vector<std::string> versions;
    GElf_Shdr header{};
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(get(), section)) != nullptr;) {
        if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_GNU_verneed) {
            continue;
        }
        Elf_Data* data = elf_getdata(section, nullptr);
        GElf_Verneed library{};
        GElf_Vernaux version{};
        for (int i = 0, at = 0;
             std::cmp_less(i, header.sh_info) && gelf_getverneed(data, at, &library) != nullptr;
             ++i, at += static_cast<int>(library.vn_next)) {
            for (int j = 0, next = at + static_cast<int>(library.vn_aux);
                 j < library.vn_cnt && gelf_getvernaux(data, next, &version) != nullptr;
                 ++j, next += static_cast<int>(version.vna_next)) {
                if (const char* name = elf_strptr(get(), header.sh_link, version.vna_name)) {
                    versions.emplace_back(name);
                }
            }
        }
    }
    return versions;
}

} // namespace gpulab::host
