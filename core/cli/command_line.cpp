#include "cli/command_line.h"

#include "common/names.h"

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <sstream>

namespace gpulab::host {

namespace {

namespace po = boost::program_options;

po::options_description describe_options(const Command& command) {
    po::options_description description("Options", 100, 68);
    for (const Option& option : command.options) {
        if (option.value.empty()) {
            description.add_options()(option.name.c_str(), option.help.c_str());
        } else {
            const std::string names =
                option.letter == 0 ? option.name : option.name + ',' + option.letter;
            description.add_options()(names.c_str(),
                                      po::value<std::string>()->value_name(option.value),
                                      option.help.c_str());
        }
    }
    description.add_options()("help,h", "show this help");
    return description;
}

// Puts the command's own options first, and all other words after a "--".
std::vector<std::string> with_flags_as_operands(const Command& command,
                                                const std::vector<std::string>& words) {
    std::vector<std::string> own;
    std::vector<std::string> others{"--"};
    const auto dashes = std::ranges::find(words, "--");
    for (auto word = words.begin(); word != dashes; ++word) {
        const auto option = std::ranges::find_if(command.options, [&](const Option& each) {
            return word->substr(0, word->find('=')) == "--" + each.name;
        });
        const bool is_own = option != command.options.end();
        (is_own || *word == "--help" || *word == "-h" ? own : others).push_back(*word);
        if (is_own && !option->value.empty() && word->find('=') == std::string::npos &&
            word + 1 != dashes) {
            own.push_back(*++word);
        }
    }
    own.insert(own.end(), others.begin(), others.end());
    own.insert(own.end(), dashes + (dashes == words.end() ? 0 : 1), words.end());
    return own;
}

std::vector<po::option> split_words(const Command& command, const std::vector<std::string>& words) {
    // An abbreviation would stop working when a later release adds a similar option.
    const int style =
        po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
    const auto description = describe_options(command);
    try {
        return po::command_line_parser(words).options(description).style(style).run().options;
    } catch (const po::unknown_option& error) {
        std::vector<std::string> names = names_of(command.options);
        for (std::string& name : names) {
            name.insert(0, "--");
        }
        const std::string typed = error.get_option_name();
        throw UsageError(fmt::format("{} has no option {}{}", command.name, in_quotes(typed),
                                     suggestion(typed, names)));
    } catch (const po::error& error) {
        throw UsageError(fmt::format("{}; see 'gpulab {} --help'", error.what(), command.name));
    }
}

} // namespace

std::optional<std::string> CommandLine::value(std::string_view name) const {
    const std::string* found = find_named(options, name);
    return found == nullptr ? std::nullopt : std::optional(*found);
}

std::vector<std::string> CommandLine::values(std::string_view name) const {
    std::vector<std::string> found;
    for (const auto& [key, text] : options) {
        if (key == name) {
            found.push_back(text);
        }
    }
    return found;
}

std::vector<std::string> CommandLine::words(std::span<const std::string_view> names) const {
    std::vector<std::string> found;
    for (const auto& [key, text] : options) {
        if (std::ranges::find(names, key) != names.end()) {
            found.push_back("--" + key);
            if (!text.empty()) {
                found.push_back(text);
            }
        }
    }
    return found;
}

CommandLine parse_command_line(const Command& command, const std::vector<std::string>& words) {
    CommandLine line;
    for (const po::option& word :
         split_words(command, command.takes_compiler_flags ? with_flags_as_operands(command, words)
                                                           : words)) {
        const std::string text = word.value.empty() ? "" : word.value.front();
        if (word.string_key.empty()) {
            line.operands.push_back(text);
            continue;
        }
        const auto option = std::ranges::find(command.options, word.string_key, &Option::name);
        if (option != command.options.end() && !option->value.empty()) {
            if (text.empty() || text.starts_with("--")) {
                throw UsageError(fmt::format("--{} needs a {}", option->name, option->value));
            }
            if (!option->repeats && line.has(option->name)) {
                throw UsageError(fmt::format("--{} may be given only once", option->name));
            }
        }
        line.options.emplace_back(word.string_key, text);
    }
    if (const auto dashes = std::ranges::find(words, "--"); dashes != words.end()) {
        line.operands_after_dashes = static_cast<std::size_t>(words.end() - dashes - 1);
    }
    if (command.operands.empty() && !line.operands.empty()) {
        throw UsageError(
            fmt::format("{} takes only options, not '{}'", command.name, line.operands.front()));
    }
    return line;
}

std::string help_text(const Command& command) {
    std::ostringstream text;
    text << "Usage: gpulab " << command.name << " [OPTIONS]"
         << (command.operands.empty() ? "" : " ") << command.operands << "\n\n"
         << command.summary << ".\n\n"
         << describe_options(command);
    return text.str();
}

std::string markdown_reference(std::span<const Command> commands) {
    std::string text;
    std::set<std::string> explained;
    for (const Command& command : commands) {
        if (command.summary.empty()) {
            continue;
        }
        text += fmt::format("\n### {0}\n\n`gpulab {0}{1}{2}`\n\n{3}.\n", command.name,
                            command.operands.empty() ? "" : " ", command.operands, command.summary);
        std::string own;
        std::vector<std::string> repeated;
        for (const Option& option : command.options) {
            const std::string line = fmt::format(
                "- `{}--{}{}{}`: {}\n",
                option.letter != 0 ? fmt::format("-{}, ", option.letter) : "", option.name,
                option.value.empty() ? "" : " ", option.value, option.help);
            if (explained.insert(line).second) {
                own += line;
            } else {
                repeated.push_back("`--" + option.name + '`');
            }
        }
        own += repeated.empty() ? "" : fmt::format("- as above: {}\n", fmt::join(repeated, ", "));
        text += own.empty() ? "" : '\n' + own;
    }
    return text;
}

} // namespace gpulab::host
