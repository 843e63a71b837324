// Tells valid CUDA that the emulator lacks from a program's own errors, by
// <emulator/unsupported.txt>.
#pragma once

#include "options.h"

namespace gpulab::emulator {

// What one of the compiler's errors is about.
struct SourceError {
    enum class Kind { other, absent_header, unknown_name, other_side };

    Kind kind = Kind::other;
    std::string place{}; // "mine.cu:3"
    std::string name{};
};

struct Unsupported {
    std::string place;
    std::string what; // "the emulator has no cuFFT (<cufft.h>)"
    std::string details{};
};

// Writes it to the file that --gap-file names.
void save_unsupported(const Job& job, const Unsupported& feature);

class UnsupportedNames {
public:
    explicit UnsupportedNames(const std::filesystem::path& tree);

    // Whether this file is one of the table's headers, in a toolkit or among the system's.
    bool is_of_toolkit(const std::string& path) const;
    // Throws the Unsupported that the errors show. Otherwise it returns advice on them.
    std::string check(const std::vector<SourceError>& errors) const;

private:
    struct Entry {
        std::string kind;
        std::string text;
        std::string pattern;
    };

    const Entry* find(std::string_view kind, const std::string& word) const;

    std::vector<Entry> entries_;
};

} // namespace gpulab::emulator
