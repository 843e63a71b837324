// A student's file as the compiler gets it.
#pragma once

#include "model/result.h"

#include <filesystem>
#include <functional>
#include <optional>

namespace gpulab::host {

inline constexpr std::string_view main_source = "solution.cu";

// Files for one folder, by name. They are read once, so that an edit during a check changes
// nothing.
struct Sources {
    Named<std::string> files;
    Named<std::string> origins;       // the student's files, under the paths that messages give
    bool edits_problem = false;       // the student has changed problem.h, or a file of a handout
    std::string refusal{};            // why one of the files is not source text
    std::vector<std::string> flags{}; // for the compiler

    const std::string& name() const { return origins.front().first; }
};

struct SourceFile {
    std::filesystem::path path;
    std::string bytes;
};

// Turns UTF-16 and UTF-32 into UTF-8, and drops a byte order mark.
std::string source_text(std::string bytes);

// By its first bytes: PDF, rich text, a web page or a word processor's file.
bool is_document(std::string_view bytes);

// Empty if it may be source code.
std::string why_not_source(std::string_view text);

// Gives the student's file at this path, if there is one. Throws UsageError.
using FindSource = std::function<std::optional<SourceFile>(const std::filesystem::path&)>;

// Copies the file and the headers of its own that it includes, with the lab's `problem_header` in
// place of any problem.h. Throws UsageError.
Sources gather_sources(const SourceFile& file, const std::string& problem_header,
                       const FindSource& find);
// The same, from the disk.
Sources gather_sources(const std::filesystem::path& file, const std::string& problem_header);

// The files of a whole program, under the names that it gives them, and their own headers. What is
// in the handout is not looked for among those. Throws UsageError.
Sources gather_program(const Named<SourceFile>& files, const Named<std::string>& handout,
                       const FindSource& find);

// Adds each file of the handout that the sources lack.
Sources with_handout(Sources sources, const Named<std::string>& handout);

// For sources that were stored, since the lab may have changed.
Sources with_problem_header(Sources sources, const std::string& problem_header);

// With a `solve` that does nothing in place of the student's. If that does not build, no file does.
Sources with_empty_solve(Sources sources);

// The student's file that a finding's place names, or null.
const std::pair<std::string, std::string>* origin_of(const Sources& sources,
                                                     const std::string& file);

// Takes the lines that the result quotes from these files alone. A `#line` may name any other file.
void quote_only_from(const Sources& sources, CaseResult& result);

// Changes when any of the files does.
std::string joined_text(const Sources& sources);

} // namespace gpulab::host
