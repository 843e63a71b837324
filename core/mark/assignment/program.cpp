#include "mark/assignment/program.h"

#include "common/errors.h"
#include "common/files.h"
#include "common/shell.h"
#include "mark/assignment/assignment_keys.h"
#include "mark/download/submission.h"

#include <fmt/ranges.h>

#include <sstream>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;
namespace keys = assignment_keys;

bool stays_inside(const fs::path& path) {
    return path.is_relative() && !path.empty() && *path.lexically_normal().begin() != "..";
}

class ProgramReader {
public:
    ProgramReader(const fs::path& folder, bool for_marking, Suite& suite, Mistakes& mistakes)
        : folder_(folder), for_marking_(for_marking), suite_(suite), mistakes_(mistakes) {}

    Program read(const YamlNode& node) {
        read_setting(node, keys::program, suite_.name, mistakes_);
        suite_.work.session.name = suite_.name;
        suite_.work.session.seed = suite_.options.overrides.seed.value_or(0);
        suite_.gpu = read_gpu(suite_.options.gpu);
        read_handout(node);
        read_recipe(node);
        read_libraries(node);
        read_reference(node);
        read_output_rules(node);
        limits_ = read_limits(node);
        read_all_cases(node);
        return std::move(program_);
    }

private:
    // A list gives its items, and a single value its words.
    std::vector<std::string> words_under(const YamlNode& map, const Key& key, bool splits = false) {
        std::vector<std::string> words;
        const YamlNode* node = map.find(key.name);
        if (node != nullptr && splits && node->kind != YamlNode::Kind::list &&
            (node->kind == YamlNode::Kind::empty ||
             check_kind(*node, YamlNode::Kind::scalar, key.name, mistakes_))) {
            std::istringstream line(node->text);
            for (std::string word; line >> std::quoted(word);) {
                words.push_back(word);
            }
        } else if (node != nullptr) {
            for (const YamlNode* item : one_or_many(*node)) {
                if (check_kind(*item, YamlNode::Kind::scalar, key.name, mistakes_)) {
                    words.push_back(item->text);
                }
            }
        }
        return words;
    }

    // All but the handout are kept from students' code.
    std::string contents(const fs::path& path, const Place& place, bool is_secret = true) {
        try {
            std::string bytes = read_file(folder_ / path);
            program_.paths.push_back(path.lexically_normal());
            if (is_secret) {
                suite_.work.session.inputs.push_back(folder_ / path);
            }
            return bytes;
        } catch (const UsageError& error) {
            mistakes_.add(place, error.what());
            return "";
        }
    }

    void read_handout(const YamlNode& node) {
        std::string name;
        read_setting(node, keys::handout, name, mistakes_);
        if (name.empty()) {
            return;
        }
        const Place& place = node.find(keys::handout.name)->place;
        if (!fs::is_directory(folder_ / name)) {
            return mistakes_.add(place, fmt::format("there is no folder {}", in_quotes(name)));
        }
        handout_folder_ = fs::canonical(folder_ / name);
        if (for_marking_ && is_within(fs::canonical(folder_), handout_folder_)) {
            return mistakes_.add(place, "students' code can include any source file in the "
                                        "handout, so give it a folder of its own");
        }
        for (const fs::path& file : fs::recursive_directory_iterator(handout_folder_)) {
            const std::string path = file.lexically_relative(handout_folder_);
            if (has_source_name(path) && !is_clutter(path_parts(path)) && is_regular_file(file)) {
                program_.handout.emplace_back(
                    path, source_text(contents(fs::path(name) / path, place, false)));
            }
        }
        std::ranges::sort(program_.handout);
        if (program_.handout.empty()) {
            mistakes_.add(place, "this folder holds no source file");
        }
    }

    bool handout_holds(std::string_view text) const {
        return std::ranges::any_of(program_.handout, [&](const auto& file) {
            return file.second.find(text) != std::string::npos;
        });
    }

    // Those that are neither headers nor included by another.
    std::vector<std::string> usual_sources() const {
        std::set<std::string> names(program_.files.begin(), program_.files.end());
        for (const auto& [name, text] : program_.handout) {
            names.insert(name);
        }
        std::erase_if(names, [&](const fs::path& path) {
            const std::string name = path.filename();
            return (path.extension() != ".cu" && path.extension() != ".c" &&
                    path.extension() != ".cc" && path.extension() != ".cpp") ||
                   handout_holds("include \"" + name + '"') || handout_holds('/' + name + '"');
        });
        return {names.begin(), names.end()};
    }

    void read_recipe(const YamlNode& node) {
        std::vector<std::string>& files = program_.files;
        ProgramRecipe& recipe = program_.recipe;
        files = words_under(node, keys::files);
        recipe.compiled = words_under(node, keys::sources);
        recipe.flags = words_under(node, keys::flags, true);
        const auto is_handed_out = [&](const std::string& name) {
            return find_named(program_.handout, name) != nullptr;
        };
        if (files.empty()) {
            std::ranges::remove_copy_if(recipe.compiled, std::back_inserter(files), is_handed_out);
        }
        if (files.empty()) {
            return mistakes_.add(node.place, "a program needs 'files', which students hand in");
        }
        recipe.compiled = recipe.compiled.empty() ? usual_sources() : recipe.compiled;
        for (const std::string& source : recipe.compiled) {
            if (!is_handed_out(source) && std::ranges::count(files, source) == 0) {
                mistakes_.add(node.find(keys::sources.name)->place,
                              fmt::format("{} is neither among the files nor in the handout",
                                          in_quotes(source)));
            }
        }
        std::set<std::string> folders{""};
        for (const fs::path file : files) {
            folders.insert(file.parent_path());
            if (!stays_inside(file)) {
                mistakes_.add(node.place, fmt::format("{} must be a path inside the handout",
                                                      in_quotes(file.string())));
            }
        }
        recipe.searched.assign(folders.begin(), folders.end());
    }

    // Students may call what the handout does.
    void read_libraries(const YamlNode& node) {
        const std::vector<std::string> known{"cub", "thrust", "cublas", "curand"};
        suite_.libraries = words_under(node, keys::libraries);
        for (const std::string& name : suite_.libraries) {
            if (std::ranges::count(known, name) == 0) {
                mistakes_.add(node.find(keys::libraries.name)->place,
                              fmt::format("there is no library {}{}", in_quotes(name),
                                          suggestion(name, known)));
            }
        }
        for (const std::string& name : known) {
            if (std::ranges::any_of(std::string_view("/._"), [&](char end) {
                    return handout_holds('<' + name + end) || handout_holds('"' + name + end);
                })) {
                suite_.libraries.push_back(name);
            }
        }
    }

    void read_reference(const YamlNode& node) {
        std::string name;
        read_setting(node, keys::reference, name, mistakes_);
        if (name.empty() || (!for_marking_ && !exists(folder_ / name))) {
            return;
        }
        const Place& place = node.find(keys::reference.name)->place;
        if (!handout_folder_.empty() &&
            is_within(weakly_canonical(folder_ / name), handout_folder_)) {
            return mistakes_.add(place,
                                 "students' code could include this; move it out of the handout");
        }
        const bool is_folder = is_directory(folder_ / name);
        const fs::path top = is_folder ? fs::path(name) : fs::path(name).parent_path();
        const auto find = [&](const fs::path& path) {
            return is_regular_file(folder_ / top / path) && stays_inside(path)
                       ? std::optional(
                             SourceFile{path.lexically_normal(), contents(top / path, place)})
                       : std::nullopt;
        };
        Named<SourceFile> own;
        for (const std::string& file : program_.files) {
            if (const auto found = find(is_folder     ? file
                                        : own.empty() ? fs::path(name).filename().string()
                                                      : "")) {
                own.emplace_back(file, *found);
            } else if (own.empty() || find_named(program_.handout, file) == nullptr) {
                return mistakes_.add(
                    place, fmt::format("the reference {} has no {}", in_quotes(name), file));
            }
        }
        program_.reference = gather_program(own, program_.handout, find);
    }

    void read_output_rules(const YamlNode& node) {
        OutputRules& rules = program_.output;
        rules.ignored = words_under(node, keys::ignore);
        const YamlNode* tolerance = node.find(keys::tolerance.name);
        if (tolerance != nullptr && tolerance->kind != YamlNode::Kind::map) {
            rules.absolute = rules.relative =
                read_value(*tolerance, keys::amount, keys::tolerance.name, mistakes_).value_or(0);
        } else if (tolerance != nullptr && check_keys(*tolerance, keys::tolerances, mistakes_)) {
            read_setting(*tolerance, keys::absolute, rules.absolute, mistakes_);
            read_setting(*tolerance, keys::relative, rules.relative, mistakes_);
        }
    }

    std::vector<Limit> read_limits(const YamlNode& node) {
        std::vector<Limit> limits;
        const std::vector<std::string> known = keys::counts();
        for (const auto& [name, bounds] : entries_of(node, keys::limits, mistakes_)) {
            Limit& limit = limits.emplace_back(Limit{name->text});
            if (!check_keys(*bounds, keys::limit, mistakes_)) {
                continue;
            }
            read_setting(*bounds, keys::at_most, limit.at_most, mistakes_);
            read_setting(*bounds, keys::at_least, limit.at_least, mistakes_);
            read_setting(*bounds, keys::times, limit.times, mistakes_);
            read_setting(*bounds, keys::advice, limit.advice, mistakes_);
            for (const std::string& count : {limit.count, limit.times}) {
                if (!count.empty() && std::ranges::count(known, count) == 0) {
                    mistakes_.add(name->place,
                                  fmt::format("there is no count {}{}", in_quotes(count),
                                              suggestion(count, known)));
                }
            }
            if (!limit.at_most && !limit.at_least) {
                mistakes_.add(bounds->place, "a limit needs 'at_most' or 'at_least'");
            }
        }
        return limits;
    }

    Case read_case(const YamlNode& node) {
        Case one{.lab = suite_.name,
                 .seed = suite_.work.session.seed,
                 .timeout = suite_.options.overrides.timeout.value_or(Case().timeout),
                 .limits = limits_};
        if (!check_keys(node, keys::program_case, mistakes_)) {
            return one;
        }
        ProgramCase run{.arguments = words_under(node, keys::arguments, true),
                        .step_limit = steps_in(one.timeout)};
        // The arguments may name it with its folder or without.
        for (const fs::path input : words_under(node, keys::inputs)) {
            const std::string bytes = contents(input, node.find(keys::inputs.name)->place);
            run.inputs.emplace_back(input.filename(), bytes);
            if (input.has_parent_path() && stays_inside(input)) {
                run.inputs.emplace_back(input.lexically_normal(), bytes);
            }
        }
        std::string title =
            suite_.name + (run.arguments.empty() ? "" : " ") + shell_command(run.arguments);
        if (const YamlNode* file = node.find(keys::standard_input.name)) {
            run.standard_input = contents(file->text, file->place);
            title += " < " + shell_quote(file->text);
        }
        const YamlNode* expected = node.find(keys::expected.name);
        if ((expected == nullptr) == (node.find(keys::prints.name) == nullptr)) {
            mistakes_.add(node.place, "a case needs either 'expected', a file with the right "
                                      "output, or 'prints', the output itself");
        } else if (expected != nullptr) {
            const std::size_t before = mistakes_.count();
            run.expected = contents(expected->text, expected->place);
            if (run.expected.empty() && mistakes_.count() == before) {
                mistakes_.add(expected->place, "this file is empty, so it tests nothing");
            }
        }
        read_setting(node, keys::prints, run.expected, mistakes_);
        read_setting(node, keys::output_file, run.output_file, mistakes_);
        std::ranges::copy(read_limits(node), std::back_inserter(one.limits));
        if (program_.cases.contains(suite_.name + '[' + title + ']')) {
            title += fmt::format(" (case {})", program_.cases.size() + 1);
        }
        one.id = suite_.name + '[' + title + ']';
        program_.cases[one.id] = std::move(run);
        return one;
    }

    void read_all_cases(const YamlNode& node) {
        std::vector<Case>& cases = suite_.work.session.cases;
        for (const YamlNode* entry : items_of(node, keys::cases, mistakes_)) {
            suite_.estimated_case = cases.emplace_back(read_case(*entry));
        }
        suite_.edge_cases = cases;
        const YamlNode* hidden = for_marking_ ? node.find(keys::hidden_runs.name) : nullptr;
        if (hidden != nullptr && hidden->kind != YamlNode::Kind::empty && suite_.class_rules) {
            for (const YamlNode* entry : one_or_many(*hidden)) {
                suite_.class_rules->hidden.insert(cases.emplace_back(read_case(*entry)).id);
            }
        }
        if (const YamlNode* timed = node.find(keys::timed_run.name);
            timed && (for_marking_ || program_.reference)) {
            suite_.estimated_case = read_case(*timed);
        }
    }

    const fs::path& folder_;
    bool for_marking_;
    Suite& suite_;
    Mistakes& mistakes_;
    Program program_;
    fs::path handout_folder_;
    std::vector<Limit> limits_; // of every case
};

} // namespace

std::string Program::description() const {
    std::string text = fmt::format("{} {} {} {} {} {} {}", files, handout, recipe.compiled,
                                   recipe.flags, output.absolute, output.relative, output.ignored);
    for (const auto& [id, run] : cases) {
        text += fmt::format("\n{} {} {}", id, checksum(run.expected), run.output_file);
    }
    return text;
}

Program read_program(const YamlNode& node, const fs::path& folder, bool for_marking, Suite& suite,
                     Mistakes& mistakes) {
    return ProgramReader(folder, for_marking, suite, mistakes).read(node);
}

} // namespace gpulab::host
