#include "tables.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <charconv>
#include <filesystem>
#include <set>

namespace gpulab::emulator::debug {
namespace {

using Json = nlohmann::json;

Type read_type(const Json& json, const std::vector<Type>& all) {
    constexpr std::string_view kinds[] = {"bool",    "signed",    "unsigned", "float", "bfloat",
                                          "pointer", "reference", "array",    "struct"};
    Type type{static_cast<Type::Kind>(std::ranges::find(kinds, json.value("kind", "")) - kinds),
              json.value("name", ""), json.value("bytes", 0UL),
              json.contains("target") ? &all.at(json["target"]) : nullptr,
              json.value("count", 0UL)};
    type.kind = type.is_scalar() && type.own_bytes > 8 ? Type::Kind::opaque : type.kind;
    for (const Json& member : json.value("members", Json::array())) {
        type.members.push_back(
            {member["name"], &all.at(member["type"]), member["bit"], member["bits"]});
    }
    for (const auto& [name, value] : json.value("names", std::map<std::string, std::int64_t>())) {
        type.enumerators[value] = name;
    }
    return type;
}

Position read_position(const Json& json, const std::vector<Scope>& scopes) {
    static auto& files = *new std::set<std::string>;
    return {&*files.insert(std::filesystem::path(json.value("file", "")).lexically_normal()).first,
            json["line"], &scopes.at(json["scope"]), json.value("is_first_of_line", false)};
}

std::string plain_function_name(const Statement& statement) {
    const std::string& name = statement.scope->of_function().function;
    return name.substr(0, name.find('<'));
}

std::vector<std::uint32_t> statements_where(auto is_wanted) {
    std::vector<std::uint32_t> found;
    for (std::uint32_t number = 0; number < statements().size(); ++number) {
        if (is_wanted(statements()[number])) {
            found.push_back(number);
        }
    }
    return found;
}

std::vector<std::uint32_t> find_function(const std::string& name) {
    const std::string last = name.substr(name.find('<') == name.npos ? name.rfind(':') + 1 : 0);
    std::set<std::string> names;
    std::vector<std::uint32_t> found = statements_where([&](const Statement& statement) {
        return statement.starts_function &&
               (*names.insert(plain_function_name(statement)).first == last ||
                statement.scope->of_function().function == last);
    });
    if (found.empty()) {
        throw BadRequest(fmt::format("no kernel or device function is called '{}'", name), name,
                         {names.begin(), names.end()});
    }
    return found;
}

// A line with no code, such as a comment, stands for the next in the same function.
std::vector<std::uint32_t> find_line(const std::string& file, int line) {
    const std::string wanted = std::filesystem::path(file).lexically_normal();
    const auto is_in_file = [&](const Statement& statement) {
        std::error_code absent;
        return statement.starts_line &&
               (('/' + *statement.file).ends_with('/' + wanted) ||
                std::filesystem::equivalent(*statement.file, wanted, absent));
    };
    std::set<std::string> files;
    std::map<int, std::vector<std::uint32_t>> by_line;
    bool has_file = false;
    for (const std::uint32_t number : statements_where([&](const Statement& statement) {
             files.insert(std::filesystem::path(*statement.file).filename());
             return is_in_file(statement);
         })) {
        const Statement& statement = statements()[number];
        has_file = true;
        if (statement.line >= line && statement.scope->of_function().line <= line) {
            by_line[statement.line].push_back(number);
        }
    }
    if (!has_file) {
        throw BadRequest(fmt::format("no file called '{}' has device code", file), file,
                         {files.begin(), files.end()});
    }
    if (by_line.empty()) {
        throw BadRequest(
            fmt::format("line {} of {} is in no kernel, nor in a function that one calls", line,
                        std::filesystem::path(file).filename().string()));
    }
    return by_line.begin()->second;
}

} // namespace

std::string Type::name() const {
    std::string sizes;
    const Type* element = this;
    for (; element->kind == Kind::array; element = element->target) {
        sizes += element->count != 0 ? fmt::format("[{}]", element->count) : "[]";
    }
    return element->target == nullptr
               ? element->own_name + sizes
               : element->target->name() + (element->kind == Kind::pointer ? "*" : "&") + sizes;
}

const Type* keep_type(Type type) {
    static auto& kept = *new std::deque<Type>;
    return &kept.emplace_back(std::move(type));
}

const Type* pointer_to(const Type* target) {
    static auto& pointers = *new std::map<const Type*, Type>;
    return &pointers.try_emplace(target, Type{Type::Kind::pointer, "", 8, target}).first->second;
}

std::vector<Statement>& statements() {
    static auto* all = new std::vector<Statement>;
    return *all;
}

std::uint32_t read_tables(const char* json) {
    static auto& files = *new std::deque<std::pair<std::vector<Type>, std::vector<Scope>>>;
    const Json tables = Json::parse(json);
    auto& [types, scopes] = files.emplace_back(tables["types"].size(), tables["scopes"].size());
    for (std::size_t i = 0; i < types.size(); ++i) {
        types[i] = read_type(tables["types"][i], types);
    }
    for (std::size_t i = 0; i < scopes.size(); ++i) {
        const Json& scope = tables["scopes"][i];
        scopes[i].parent = i == 0 ? nullptr : &scopes.at(scope["parent"]);
        scopes[i].function = scope.value("function", "");
        scopes[i].line = scope.value("line", 0);
        if (scope.contains("call")) {
            scopes[i].call = read_position(scope["call"], scopes);
        }
        for (const Json& variable : scope["variables"]) {
            scopes[i].variables.push_back(
                {variable["name"], &types.at(variable["type"]),
                 variable.contains("bits") ? std::optional(variable.value("bits", 0UL))
                                           : std::nullopt,
                 variable.value("offset", 0U), variable.value("is_elsewhere", false),
                 variable.value("is_argument", false), variable.value("line", 0)});
        }
    }
    tables["macros"].get_to(scopes[0].macros);
    const std::uint32_t first = statements().size();
    for (const Json& statement : tables["statements"]) {
        statements().push_back({read_position(statement, scopes), statement["starts_line"],
                                statement["starts_function"]});
    }
    return first;
}

std::vector<std::uint32_t> find_statements(const std::string& where,
                                           const std::string* usual_file) {
    const std::size_t colon = where.rfind(':');
    const char* const end = where.data() + where.size();
    int line = 0;
    if (statements().empty()) {
        throw BadRequest("the program has no kernel of its own");
    }
    if (const auto read = std::from_chars(where.data() + (colon + 1), end, line);
        read.ptr != end || read.ec != std::errc()) {
        return find_function(where);
    }
    return find_line(colon != where.npos     ? where.substr(0, colon)
                     : usual_file != nullptr ? *usual_file
                                             : *statements()[0].file,
                     line);
}

} // namespace gpulab::emulator::debug
