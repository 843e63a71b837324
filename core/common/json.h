// JSON forms of the small shared types. This header is slow to compile: include it in few files.
#pragma once

#include "common/scalar.h"

#include <nlohmann/json.hpp>

#include <limits>
#include <optional>

namespace gpulab::host {

using Json = nlohmann::ordered_json;

Json parse_json(std::string_view text);

// One line of strict JSON: bytes that are not UTF-8 become U+FFFD, and NaN becomes null.
std::string to_line(const Json& json);
std::string to_indented(const Json& json);

// An error's message, without the tag that the JSON library puts before its own.
std::string_view cause_of(const std::exception& error);

// Leaves `target` as it is when the key is absent or null.
template <class T>
void read_optional(const Json& object, const char* key, T& target) {
    if (const auto found = object.find(key); found != object.end() && !found->is_null()) {
        target = found->template get<T>();
    }
}

template <class T>
void read_optional(const Json& object, const char* key, std::optional<T>& target) {
    if (const auto found = object.find(key); found != object.end() && !found->is_null()) {
        target = found->template get<T>();
    }
}

// The two directions of GPULAB_JSON.
template <class T>
void json_field(Json& json, const char* key, const T& value, bool) {
    json[key] = value;
}

template <class T>
void json_field(Json& json, const char* key, const std::optional<T>& value, bool) {
    json[key] = value ? Json(*value) : Json();
}

template <class T>
void json_field(const Json& json, const char* key, T& value, bool is_required) {
    if (is_required && json.at(key).is_null()) {
        throw std::invalid_argument(std::string("empty '") + key + "'");
    }
    read_optional(json, key, value);
}

} // namespace gpulab::host

// Defines to_json and from_json from one list of members, each under the key of its own name:
//     GPULAB_JSON(Time, REQUIRED_KEYS(method, median_ms) OPTIONAL_KEYS(spread))
// The list may also hold calls of `json_field` on `json` and `value`.
// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in brackets
#define GPULAB_JSON(Type, ...)                                                                     \
    void to_json(Json& json, const Type& value) {                                                  \
        __VA_ARGS__                                                                                \
    }                                                                                              \
    void from_json(const Json& json, Type& value) {                                                \
        __VA_ARGS__                                                                                \
    }
#define GPULAB_DECLARE_JSON(Type)                                                                  \
    void to_json(Json& json, const Type& value);                                                   \
    void from_json(const Json& json, Type& value)
// NOLINTEND(bugprone-macro-parentheses)
#define REQUIRED_KEY(name) json_field(json, #name, value.name, true);
#define OPTIONAL_KEY(name) json_field(json, #name, value.name, false);
#define REQUIRED_KEYS(...) NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(REQUIRED_KEY, __VA_ARGS__))
#define OPTIONAL_KEYS(...) NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(OPTIONAL_KEY, __VA_ARGS__))

template <>
struct nlohmann::adl_serializer<gpulab::host::Scalar> {
    static void to_json(ordered_json& json, const gpulab::host::Scalar& value) {
        std::visit([&](const auto& held) { json = held; }, value);
    }
    static void from_json(const ordered_json& json, gpulab::host::Scalar& value) {
        if (json.is_boolean()) {
            value = json.get<bool>();
        } else if (json.is_number_unsigned()) {
            value = json.get<std::uint64_t>();
        } else if (json.is_number_integer()) {
            value = json.get<std::int64_t>();
        } else if (json.is_string()) {
            value = json.get<std::string>();
        } else {
            value = json.is_null() ? std::numeric_limits<double>::quiet_NaN() : json.get<double>();
        }
    }
};

// An object. An entry that is null, as NaN is written, is kept only among scalars.
template <class T>
struct nlohmann::adl_serializer<gpulab::host::Named<T>> {
    static void to_json(ordered_json& json, const gpulab::host::Named<T>& entries) {
        json = ordered_json::object();
        for (const auto& [name, value] : entries) {
            json[name] = value;
        }
    }
    static void from_json(const ordered_json& json, gpulab::host::Named<T>& entries) {
        entries.clear();
        for (const auto& [name, value] : json.get_ref<const ordered_json::object_t&>()) {
            if (std::is_same_v<T, gpulab::host::Scalar> || !value.is_null()) {
                entries.emplace_back(name, value.template get<T>());
            }
        }
    }
};
