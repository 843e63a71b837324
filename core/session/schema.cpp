#include "session/schema.h"

#include "session/session_keys.h"

namespace gpulab::host {

namespace {

std::string name_of(const Mapping& mapping) {
    return std::string(mapping.owner.substr(mapping.owner.rfind(' ') + 1));
}

Json reference_to(const Mapping& mapping) {
    return {{"$ref", "#/definitions/" + name_of(mapping)}};
}

void define(const Mapping& mapping, Json& definitions);

Json form_schema(const Form& form, Json& definitions) {
    Json forms = Json::array();
    if (!form.scalar.empty()) {
        forms.push_back(parse_json(form.scalar));
    }
    if (form.mapping != nullptr) {
        define(*form.mapping, definitions);
        forms.push_back(reference_to(*form.mapping));
    }
    if (form.list_of != nullptr) {
        forms.push_back({{"type", "array"},
                         {"items", form_schema(*form.list_of, definitions)},
                         {"minItems", form.may_be_empty ? 0 : 1}});
    }
    if (form.named != nullptr) {
        forms.push_back(
            {{"type", "object"}, {"additionalProperties", form_schema(*form.named, definitions)}});
        if (form.names != nullptr) {
            forms.back()["propertyNames"]["enum"] = form.names();
        }
    }
    if (form.other != nullptr) {
        forms.push_back(form_schema(*form.other, definitions));
    }
    if (form.may_be_empty) {
        forms.push_back({{"type", "null"}});
    }
    return {{"anyOf", forms}};
}

Json mapping_schema(const Mapping& mapping, Json& definitions) {
    Json schema{{"type", "object"}, {"additionalProperties", false}};
    for (const Key& key : mapping.keys) {
        Json value = form_schema(key.form, definitions);
        value["description"] = key.help;
        schema["properties"][std::string(key.name)] = std::move(value);
        if (key.is_required) {
            schema["required"].push_back(key.name);
        }
    }
    if (mapping.ignores_x_keys) {
        schema["patternProperties"]["^x-"] = true;
    }
    return schema;
}

void define(const Mapping& mapping, Json& definitions) {
    Json schema = mapping_schema(mapping, definitions);
    definitions[name_of(mapping)] = std::move(schema);
}

Json parameter_schema(const ParamDescription& param) {
    Json value = Json::object();
    if (param.type == ParamType::boolean) {
        value = parse_json(values::boolean.schema);
    } else if (param.type == ParamType::choice) {
        value["enum"] = param.choices;
        for (const std::string& choice : param.choices) {
            // YAML has types of its own for `yes` and `16`.
            if (const auto truth = parse_boolean(choice)) {
                value["enum"].push_back(*truth);
            } else if (const auto number = parse_real(choice)) {
                value["enum"].push_back(*number);
            }
        }
    } else if (param.type != ParamType::path) {
        value = parse_json(session_keys::number.scalar);
        value["type"] = {to_text(param.type) == "real" ? "number" : "integer", "string", "object"};
        for (const auto& [bound, number] :
             {std::pair("minimum", param.min), {"maximum", param.max}}) {
            if (number) {
                value[bound] = *number;
            }
        }
    }
    return {{"description", param.help}, {"anyOf", {value, {{"type", "array"}, {"items", value}}}}};
}

Json names_schema(const std::vector<std::string>& names) {
    const Json one{{"enum", names}};
    return {{"anyOf", {one, {{"type", "array"}, {"items", one}}}}};
}

} // namespace

Json schema_of(const Mapping& top) {
    Json definitions = Json::object();
    Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"},
                {"title", "gpulab " + name_of(top)}};
    schema.update(mapping_schema(top, definitions));
    schema["definitions"] = std::move(definitions);
    return schema;
}

Json parameters_schema(const LabDescription& lab) {
    Json schema{{"properties", Json::object()}, {"additionalProperties", false}};
    for (const ParamDescription& param : lab.params) {
        schema["properties"][param.name] = parameter_schema(param);
    }
    return schema;
}

Json schema_where(std::string_view key, const std::string& pattern, Json then) {
    Json condition{{"required", Json::array({key})}};
    condition["properties"][std::string(key)]["pattern"] = '^' + pattern;
    return {{"if", condition}, {"then", std::move(then)}};
}

Json session_schema(std::span<const LabDescription> labs) {
    Json schema = schema_of(session_keys::session);
    Json& range = schema["definitions"]["range"];
    for (const Key& stride : {session_keys::step, session_keys::factor}) {
        range["oneOf"].push_back({{"required", Json::array({stride.name})}});
    }
    for (const LabDescription& lab : labs) {
        Json own;
        own["properties"]["params"] = parameters_schema(lab);
        own["properties"]["variants"] = names_schema(names_of(lab.variants));
        own["properties"]["expect"]["propertyNames"] =
            lab.values.empty() ? Json(false) : Json{{"enum", keys_of(lab.values)}};
        Json cases = own;
        cases["items"] = own;
        own["properties"]["cases"] = std::move(cases);
        Json& run = schema["definitions"]["run"];
        run["properties"]["lab"]["examples"].push_back(lab.name);
        run["allOf"].push_back(
            schema_where(session_keys::lab.name, lab.name + '$', std::move(own)));
    }
    return schema;
}

} // namespace gpulab::host
