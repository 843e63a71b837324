// What a command accepts, and what the user gave it.
#pragma once

#include "common/errors.h"
#include "common/scalar.h"

#include <optional>
#include <span>

namespace gpulab::host {

struct Option {
    std::string name;  // without the dashes
    std::string value; // as help shows it, such as "DIR"; empty for a switch
    std::string help;
    bool repeats = false;
    char letter = 0; // of a short form
};

struct CommandLine {
    Named<std::string> options; // in the order given; a switch has an empty value
    std::vector<std::string> operands;
    std::size_t operands_after_dashes = 0; // how many of the last operands followed "--"

    bool has(std::string_view name) const { return find_named(options, name) != nullptr; }
    std::optional<std::string> value(std::string_view name) const;
    std::vector<std::string> values(std::string_view name) const;
    // The words that would give another command these options, if they were given.
    std::vector<std::string> words(std::span<const std::string_view> names) const;
};

struct Command {
    std::string name;
    std::string operands; // as help shows them, such as "OLD NEW"; empty if it takes none
    std::string summary;  // empty for a command that help leaves out
    std::vector<Option> options;
    ExitCode (*run)(const CommandLine&);
    bool takes_compiler_flags = false; // options that are not its own are operands
};

// Adds --help. Throws UsageError.
CommandLine parse_command_line(const Command& command, const std::vector<std::string>& words);

std::string help_text(const Command& command);

// The same for all commands, as the end of docs/commands.md has it.
std::string markdown_reference(std::span<const Command> commands);

} // namespace gpulab::host
