#include "unsupported.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <sstream>

namespace gpulab::emulator {

void save_unsupported(const Job& job, const Unsupported& feature) {
    if (!job.gap_file.empty()) {
        write_text(job.gap_file, fmt::format("{}: {}", feature.place, feature.what));
    }
}

UnsupportedNames::UnsupportedNames(const std::filesystem::path& tree) {
    std::istringstream lines(read_text(tree / "include/gpulab-emulator/emulator/unsupported.txt"));
    Entry entry;
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with('[')) {
            entry = {line.substr(1, line.find(']') - 1),
                     line.substr(std::min(line.find(']') + 2, line.size())), ""};
        } else if (!line.starts_with('#')) {
            for (std::istringstream words(line); words >> entry.pattern;) {
                entries_.push_back(entry);
            }
        }
    }
}

const UnsupportedNames::Entry* UnsupportedNames::find(std::string_view kind,
                                                      const std::string& word) const {
    const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
        return entry.kind == kind &&
               fnmatch(entry.pattern.c_str(), word.c_str(), FNM_EXTMATCH) == 0;
    });
    return found == entries_.end() ? nullptr : &*found;
}

bool UnsupportedNames::is_of_toolkit(const std::string& path) const {
    for (std::size_t slash = 0; (slash = path.find('/', slash + 1)) != std::string::npos;) {
        const std::string folder = path.substr(0, slash);
        if ((folder.ends_with("/include") || folder.ends_with("/cccl")) &&
            (find("header", path.substr(slash + 1)) != nullptr ||
             find("replaced", path.substr(slash + 1)) != nullptr) &&
            (folder == "/usr/include" || folder == "/usr/local/include" ||
             std::filesystem::exists(folder + "/crt/host_defines.h") ||
             std::filesystem::exists(folder + "/../crt/host_defines.h"))) {
            return true;
        }
    }
    return false;
}

std::string UnsupportedNames::check(const std::vector<SourceError>& errors) const {
    using enum SourceError::Kind;
    std::string advice;
    for (const auto& [kind, place, name] : errors) {
        if (const Entry* header = kind == absent_header ? find("header", name) : nullptr) {
            throw Unsupported{place,
                              fmt::format("the emulator has no {} (<{}>)", header->text, name)};
        }
        const std::string word = name.substr(name.rfind(':') + 1);
        for (const std::string& form : {name, word}) {
            if (const Entry* feature = kind == unknown_name ? find("name", form) : nullptr) {
                throw Unsupported{place,
                                  fmt::format("the emulator has no {} ({})", feature->text, name)};
            }
        }
        if (const Entry* note = kind == unknown_name ? find("note", word) : nullptr) {
            advice += fmt::format("{}: note: {}\n", place, note->text);
        } else if (kind == other_side) {
            advice += place +
                      ": note: a kernel can call only functions that have __device__ before them, "
                      "and host code "
                      "only those that do not; put __host__ __device__ before one that both call\n";
        }
    }
    return advice;
}

} // namespace gpulab::emulator
