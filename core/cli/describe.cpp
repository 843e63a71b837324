#include "catalog/catalog.h"
#include "cli/commands.h"
#include "cli/run_options.h"
#include "common/names.h"
#include "model/json.h"
#include "report/text_table.h"

#include <fmt/format.h>

#include <bit>

namespace gpulab::host {

namespace {

// Limits are mostly powers of two, which nobody recognises in decimal.
std::string limit_text(const Scalar& limit) {
    const auto* number = std::get_if<std::uint64_t>(&limit);
    if (number != nullptr && *number > 100'000) {
        if (std::has_single_bit(*number)) {
            return fmt::format("2^{}", std::countr_zero(*number));
        }
        if ((*number & (*number + 1)) == 0) {
            return fmt::format("2^{}-1", std::countr_one(*number));
        }
    }
    return to_text(limit);
}

std::string allowed_values(const ParamDescription& param) {
    if (param.type == ParamType::choice) {
        return join_words(param.choices);
    }
    const std::string_view kind = param.power_of_two ? "power of two" : to_text(param.type);
    if (param.min && param.max) {
        return fmt::format("{}, {} to {}", kind, limit_text(*param.min), limit_text(*param.max));
    }
    if (param.min || param.max) {
        return fmt::format("{}, at {} {}", kind, param.min ? "least" : "most",
                           limit_text(param.min ? *param.min : *param.max));
    }
    return std::string(kind);
}

std::string remarks_on(const VariantDescription& variant) {
    std::vector<std::string> needs;
    needs.reserve(variant.needs.size());
    for (const Need& need : variant.needs) {
        needs.push_back(to_text(need));
    }
    return fmt::format("{}{}{}{}", variant.summary, variant.role == Role::ours ? "" : " (peer)",
                       needs.empty() ? "" : "; needs ", join_words(needs, "and"));
}

std::string section(std::string_view title, const std::vector<Column>& columns,
                    const std::vector<Row>& rows) {
    return rows.empty()
               ? ""
               : fmt::format("\n{}\n{}", styled(title, Style::bold), text_table(columns, rows));
}

template <class List, class ToRow>
std::vector<Row> rows_of(const List& things, ToRow to_row) {
    std::vector<Row> rows(things.size());
    std::ranges::transform(things, rows.begin(), to_row);
    return rows;
}

std::string lab_view(const LabDescription& lab) {
    const auto params = rows_of(lab.params, [](const ParamDescription& param) {
        return Row{{param.name},
                   {param.fallback ? limit_text(*param.fallback) : "unset"},
                   {allowed_values(param)},
                   {param.help}};
    });
    const auto variants = rows_of(lab.variants, [](const VariantDescription& variant) {
        return Row{{variant.name}, {remarks_on(variant)}};
    });
    const auto values =
        rows_of(lab.values, [](const auto& value) { return Row{{value.first}, {value.second}}; });
    const auto exercises = rows_of(lab.exercises, [&](const ExerciseDescription& exercise) {
        return Row{{lab.name + "/" + exercise.name}};
    });
    return fmt::format("{}: {}\n", styled(one_line(lab.name), Style::bold), one_line(lab.summary)) +
           section("Parameters", {{"name"}, {"default"}, {"allowed"}, {"meaning"}}, params) +
           section("Variants", {{}, {}}, variants) + section("Values", {{}, {}}, values) +
           section("Exercises", std::vector<Column>(1), exercises);
}

ExitCode describe(const CommandLine& line) {
    if (line.operands.size() != 1) {
        throw UsageError("describe needs the name of one lab; 'gpulab list' shows them");
    }
    const Catalog catalog = load_catalog(plugin_folders(line.values("plugin-path")), "emulator");
    warn_of_broken_plugins(catalog);
    const LabDescription& lab = catalog.lab(line.operands.front());
    fmt::print("{}", line.has("json") ? to_indented(lab) + '\n' : lab_view(lab));
    return ExitCode::passed;
}

} // namespace

Command describe_command() {
    return {"describe",
            "LAB",
            "Show a lab's parameters, variants, values and exercises",
            {{"json", "", "print JSON"}, plugin_path_option()},
            describe};
}

} // namespace gpulab::host
