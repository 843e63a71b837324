// Reads programs and shared libraries without loading them.
#pragma once

#include "common/descriptor.h"

#include <gelf.h>

#include <filesystem>
#include <memory>
#include <vector>

namespace gpulab::host {

// A file that cannot be read, or is not ELF, has no sections.
class ElfFile {
public:
    explicit ElfFile(const std::filesystem::path& file);

    Elf* get() const { return elf_.get(); }
    bool has_section(std::string_view name) const;
    // The versions of symbols that it needs, such as "GLIBC_2.34".
    std::vector<std::string> needed_versions() const;

private:
    Descriptor file_;
    std::unique_ptr<Elf, decltype(&elf_end)> elf_;
};

} // namespace gpulab::host
