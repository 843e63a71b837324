#include "check/compiler_messages.h"

#include "common/descriptor.h"

#include <algorithm>
#include <array>
#include <regex>
#include <sstream>

namespace gpulab::host {

namespace {

// What follows the place in an error of GCC, Clang, nvcc or the assembler.
constexpr std::array error_labels{": error", ": fatal error", ": catastrophic error", ": Error"};

// Linkers and the last stage of nvcc may name no place.
constexpr std::array late_errors{
    "undefined reference",  "undefined symbol", "multiple definition", "duplicate symbol",
    "relocation truncated", "ptxas error",      "ptxas fatal"};

// "FILE:LINE" or "FILE(LINE)".
bool ends_in_a_place(std::string_view text) {
    const std::size_t last = text.find_last_not_of("0123456789");
    return text.ends_with(')') || (last < text.size() - 1 && text[last] == ':');
}

bool is_source_error(std::string_view line) {
    return std::ranges::any_of(error_labels,
                               [&](const char* label) {
                                   const std::size_t at = line.find(label);
                                   return at != line.npos && at > 0 &&
                                          ends_in_a_place(line.substr(0, at));
                               }) ||
           std::ranges::any_of(late_errors,
                               [&](const char* words) { return line.find(words) != line.npos; });
}

// A compiler passes on an errno as the C library's text for it, at the line that it had reached.
bool names_a_machine_error(std::string_view line) {
    return std::ranges::any_of(std::array{ENOSPC, EDQUOT, EFBIG, EIO, ENOMEM, EMFILE, ENFILE},
                               [&](int code) { return line.find(errno_text(code)) != line.npos; });
}

} // namespace

std::optional<std::string> first_source_error(const std::string& messages) {
    std::istringstream lines(messages);
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with(' ')) { // it quotes the source
            continue;
        }
        if (names_a_machine_error(line)) {
            break;
        }
        if (is_source_error(line)) {
            return line;
        }
    }
    return std::nullopt;
}

Finding compiler_finding(const std::string& line) {
    static const std::regex placed(R"(([^:]*):(\d{1,9}):(\d+:)? (fatal )?error: (.*))");
    Finding finding{"build_error", line.substr(0, 1000)};
    if (std::smatch parts; std::regex_match(finding.message, parts, placed)) {
        finding.places = {{parts.str(1), std::stoull(parts.str(2))}};
        finding.message = parts.str(5);
    }
    return finding;
}

} // namespace gpulab::host
