#include "mark/assignment/assignment_keys.h"

#include "model/profile.h"
#include "session/schema.h"

namespace gpulab::host {

namespace assignment_keys {

std::optional<double> parse_amount(std::string_view text) {
    const auto number = parse_real(text);
    return number >= 0 && number <= 1e15 ? number : std::nullopt;
}

// A bare number could mean points, a share or a percentage.
std::optional<double> parse_percentage(std::string_view text) {
    text = trim(text);
    const auto number =
        text.ends_with('%') ? parse_amount(text.substr(0, text.size() - 1)) : std::nullopt;
    return number && *number <= 100 ? std::optional(*number / 100) : std::nullopt;
}

// Nobody means seconds by a bare number here.
std::optional<std::chrono::milliseconds> parse_grace(std::string_view text) {
    if (const auto number = parse_real(text.substr(0, text.find_last_not_of("hms") + 1));
        number == 0) {
        return std::chrono::milliseconds();
    }
    return parse_real(text) ? std::nullopt : parse_duration(text);
}

std::optional<std::uint64_t> parse_memory(std::string_view text) {
    const auto bytes = parse_bytes(text);
    return bytes >= std::uint64_t{256} << 20 && bytes <= std::uint64_t{1} << 40 ? bytes
                                                                                : std::nullopt;
}

std::optional<std::string> parse_file_name(std::string_view text) {
    return text.find_first_of("/\\") == text.npos ? parse_text(text) : std::nullopt;
}

std::optional<std::string> parse_program_name(std::string_view text) {
    const bool is_plain = std::ranges::all_of(text, [](unsigned char c) {
        return c < 128 && (std::isalnum(c) != 0 || c == '_' || c == '-');
    });
    return is_plain && !text.starts_with('-') ? parse_text(text) : std::nullopt;
}

std::vector<std::string> counts() {
    return {count_names.begin(), count_names.end()};
}

} // namespace assignment_keys

Json assignment_schema(std::span<const LabDescription> labs) {
    namespace keys = assignment_keys;
    Json schema = schema_of(keys::assignment);
    schema["dependencies"][std::string(keys::late.name)].push_back(keys::due.name);
    for (const std::string_view output : {keys::expected.name, keys::prints.name}) {
        schema["definitions"]["case"]["oneOf"].push_back({{"required", Json::array({output})}});
    }
    for (const LabDescription& lab : labs) {
        Json cases = parameters_schema(lab);
        cases["items"] = parameters_schema(lab);
        Json names = Json::array();
        for (const ExerciseDescription& exercise : lab.exercises) {
            names.push_back(lab.name + '/' + exercise.name);
        }
        Json own;
        own["properties"]["exercise"] = names.empty() ? Json(false) : Json{{"enum", names}};
        own["properties"]["hidden"] = cases;
        own["properties"]["speed_case"] = cases;
        own["properties"]["speed_against"]["enum"] = names_of(lab.variants);
        Json& exercise = schema["definitions"]["exercise"];
        for (const Json& name : names) {
            exercise["properties"]["exercise"]["examples"].push_back(name);
        }
        exercise["allOf"].push_back(schema_where(keys::exercise.name, lab.name + '/', own));
    }
    return schema;
}

} // namespace gpulab::host
