#include "check/sources.h"

#include "common/files.h"
#include "common/names.h"
#include "common/text.h"

#include <boost/locale/encoding_utf.hpp>
#include <byte_order_mark.h>
#include <fmt/format.h>

#include <map>
#include <optional>
#include <set>
#include <sstream>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

constexpr std::string_view prelude = "#include <gpulab/solution_entry.h>\n#include \"problem.h\"\n";

// Octal escapes let any path stand in a string literal.
std::string line_marker(std::string_view path) {
    std::string marker = "#line 1 \"";
    for (const unsigned char byte : path) {
        const bool is_plain = byte >= ' ' && byte != '"' && byte != '\\';
        marker +=
            is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("\\{:03o}", byte);
    }
    return marker + "\"\n";
}

struct Include {
    std::string name;
    bool is_quoted = false;
    std::string rest; // of the line
};

std::optional<Include> read_include(std::string_view line) {
    for (const std::string_view word : {"#", "include"}) {
        line = trim(line);
        if (!line.starts_with(word)) {
            return std::nullopt;
        }
        line.remove_prefix(word.size());
    }
    line = trim(line);
    const std::size_t end = line.find_first_of("\">", 1);
    if (line.find_first_of("\"<") != 0 || end == std::string_view::npos) {
        return std::nullopt;
    }
    return Include{std::string(line.substr(1, end - 1)), line.front() == '"',
                   std::string(line.substr(end + 1))};
}

template <class Unit>
std::string from_wide_text(std::string_view bytes, bool is_big_endian) {
    std::basic_string<Unit> units(bytes.size() / sizeof(Unit), 0);
    for (std::size_t i = 0; i < units.size() * sizeof(Unit); ++i) {
        const std::size_t place = (is_big_endian ? ~i : i) % sizeof(Unit);
        units[i / sizeof(Unit)] |= static_cast<Unit>(static_cast<unsigned char>(bytes[i]))
                                   << (8 * place);
    }
    return boost::locale::conv::utf_to_utf<char>(units);
}

class Gatherer {
public:
    // A whole program has no `problem_header`.
    Gatherer(Sources& sources, const std::string* problem_header, const FindSource& find)
        : sources_(sources), problem_header_(problem_header), find_(find) {}

    // Returns the name of the copy.
    std::string copy(const SourceFile& file, std::string name = "") {
        const bool is_main = problem_header_ != nullptr && copies_.empty();
        name = name.empty() ? fmt::format("header_{}.cuh", copies_.size()) : name;
        const auto [entry, is_new] = copies_.emplace(fs::weakly_canonical(file.path), name);
        if (is_new) {
            const std::string source = source_text(file.bytes);
            sources_.origins.emplace_back(file.path, source);
            std::string text =
                std::string(is_main ? prelude : "") + line_marker(file.path.string());
            text += with_includes_redirected(file.path, source);
            sources_.files.emplace_back(name, std::move(text));
        }
        return entry->second;
    }

private:
    std::string with_includes_redirected(const fs::path& file, const std::string& bytes) {
        if (const std::string reason = why_not_source(bytes); !reason.empty()) {
            sources_.refusal = file.string() + " " + reason;
            return fmt::format("#error this file {}\n", reason);
        }
        std::istringstream lines(bytes);
        std::string text;
        for (std::string line; std::getline(lines, line);) {
            text += redirected(line, file.parent_path()) + '\n';
        }
        return text;
    }

    std::string redirected(const std::string& line, const fs::path& folder) {
        const auto include = read_include(line);
        if (!include) {
            return line;
        }
        const fs::path header = folder / include->name;
        const auto local = include->is_quoted ? find_(header) : std::nullopt;
        if (problem_header_ != nullptr && header.filename() == "problem.h") {
            sources_.edits_problem |= local && source_text(local->bytes) != *problem_header_;
            return include->rest; // the prelude has included the lab's own
        }
        return local ? fmt::format("#include \"{}\"{}", copy(*local), include->rest) : line;
    }

    Sources& sources_;
    const std::string* problem_header_;
    const FindSource& find_;
    std::map<fs::path, std::string> copies_;
};

} // namespace

std::string source_text(std::string bytes) {
    using namespace std::string_view_literals;
    // With no byte order mark, the zero halves of the first two letters tell the order.
    const auto has_zeros_from = [&](std::size_t at) {
        return bytes.size() > 3 && bytes[at] == 0 && bytes[at + 2] == 0 && bytes[1 - at] != 0;
    };
    if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv)) {
        bytes = from_wide_text<char32_t>(bytes, bytes[0] == 0);
    } else if (bytes.starts_with("\xFF\xFE") || has_zeros_from(1)) {
        bytes = from_wide_text<char16_t>(bytes, false);
    } else if (bytes.starts_with("\xFE\xFF") || has_zeros_from(0)) {
        bytes = from_wide_text<char16_t>(bytes, true);
    }
    // Compilers skip a byte order mark only at the very start.
    return std::string(without_byte_order_mark(bytes));
}

bool is_document(std::string_view bytes) {
    return std::ranges::any_of(std::array{"%PDF", "{\\rtf", "PK\3\4", "\xD0\xCF\x11\xE0",
                                          "<!DOCTYPE", "<!doctype", "<html"},
                               [&](const char* start) { return trim(bytes).starts_with(start); });
}

std::string why_not_source(std::string_view text) {
    if (text.starts_with("PK\3\4")) {
        return "is a zip archive; unpack it, or give it to gpulab mark";
    }
    if (is_document(text)) {
        return "is a document, such as a PDF or rich text; save the code as plain text";
    }
    return text.find('\0') == text.npos ? "" : "has zero bytes, so it is not source code";
}

Sources gather_sources(const SourceFile& file, const std::string& problem_header,
                       const FindSource& find) {
    Sources sources;
    sources.files.emplace_back("problem.h", line_marker("problem.h") + problem_header);
    Gatherer(sources, &problem_header, find).copy(file, std::string(main_source));
    return sources;
}

Sources gather_sources(const fs::path& file, const std::string& problem_header) {
    return gather_sources({file, read_file(file)}, problem_header, [](const fs::path& header) {
        std::error_code ignored;
        return fs::is_regular_file(header, ignored)
                   ? std::optional(SourceFile{header, read_file(header)})
                   : std::nullopt;
    });
}

Sources gather_program(const Named<SourceFile>& files, const Named<std::string>& handout,
                       const FindSource& find) {
    std::set<fs::path> known;
    for (const auto& names : {keys_of(files), keys_of(handout)}) {
        for (const fs::path name : names) {
            known.insert(name.filename());
        }
    }
    const FindSource find_own = [&](const fs::path& header) {
        return known.contains(header.filename()) ? std::nullopt : find(header);
    };
    Sources sources;
    Gatherer gatherer(sources, nullptr, find_own);
    for (const auto& [name, file] : files) {
        gatherer.copy(file, name);
    }
    return sources;
}

Sources with_handout(Sources sources, const Named<std::string>& handout) {
    for (const auto& [name, text] : handout) {
        if (find_named(sources.files, name) == nullptr) {
            sources.files.emplace_back(name, line_marker(name) + text);
            sources.origins.emplace_back(name, text);
        }
    }
    return sources;
}

Sources with_problem_header(Sources sources, const std::string& problem_header) {
    sources.files.front().second = line_marker("problem.h") + problem_header;
    return sources;
}

Sources with_empty_solve(Sources sources) {
    std::erase_if(sources.files, [](const auto& file) { return file.first == main_source; });
    sources.files.emplace_back(main_source,
                               fmt::format("{}void solve(const Problem&) {{}}\n", prelude));
    return sources;
}

const std::pair<std::string, std::string>* origin_of(const Sources& sources,
                                                     const std::string& file) {
    const auto origin = std::ranges::find_if(sources.origins, [&](const auto& own) {
        return file == own.first || file.ends_with("/submission/" + own.first);
    });
    return origin == sources.origins.end() ? nullptr : &*origin;
}

void quote_only_from(const Sources& sources, CaseResult& result) {
    const auto quote = [&](const std::string& file, std::uint64_t number) {
        const auto* origin = origin_of(sources, file);
        std::istringstream lines(origin == nullptr ? "" : origin->second);
        std::string line;
        for (std::uint64_t i = 0; i < number && std::getline(lines, line); ++i) {
        }
        return lines ? clean_text(line.erase(line.find_last_not_of(" \t\r") + 1)) : "";
    };
    for (Finding& finding : result.findings) {
        for (SourceLine& place : finding.places) {
            place.text = quote(place.file, place.line);
        }
    }
    if (result.profile) {
        for (CountedLine& line : result.profile->lines) {
            line.text = quote(line.path, line.line);
        }
    }
}

std::string joined_text(const Sources& sources) {
    std::string joined;
    for (const auto& [name, text] : sources.files) {
        joined += fmt::format("{} {}\n{}", name, text.size(), text);
    }
    return joined;
}

} // namespace gpulab::host
