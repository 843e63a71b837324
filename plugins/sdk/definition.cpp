#include <gpulab/definition.h>

namespace gpulab {

Param& Param::fallback(const Scalar& value) {
    default_value = value;
    return *this;
}

Param& Param::range(const Scalar& lowest, const Scalar& highest) {
    min = lowest;
    max = highest;
    return *this;
}

Param& Param::power_of_two() {
    only_powers_of_two = true;
    return *this;
}

Variant& Variant::needs(Capability capability, const Scalar& value, std::string why) {
    requirements.push_back({capability, value, std::move(why)});
    return *this;
}

Variant& Variant::gpu_only(std::string why) {
    return needs(Capability::kind, "cuda", std::move(why));
}

Variant& Variant::wall_clock() {
    timed_by_wall_clock = true;
    return *this;
}

Variant& Variant::peer(const std::string& library_name) {
    role = Role::peer;
    library = library_name;
    return *this;
}

Variant& Variant::gpu_peer(const std::string& library_name) {
    return peer(library_name).gpu_only("for " + library_name);
}

Variant& Variant::cpu_peer(const std::string& library_name) {
    role = Role::cpu_peer;
    library = library_name;
    return wall_clock();
}

Exercise& Exercise::rule(Rule wanted) {
    rules.push_back(wanted);
    return *this;
}

Exercise& Exercise::at_most(Count count, detail::Bound bound, std::string advice) {
    limits.push_back({count, true, std::move(bound), std::nullopt, std::move(advice)});
    return *this;
}

Exercise& Exercise::at_least(Count count, detail::Bound bound, std::string advice) {
    limits.push_back({count, false, std::move(bound), std::nullopt, std::move(advice)});
    return *this;
}

Exercise& Exercise::at_most(Count count, detail::Bound factor, Count other, std::string advice) {
    limits.push_back({count, true, std::move(factor), other, std::move(advice)});
    return *this;
}

Exercise& Exercise::allow_host_output(std::string output_name) {
    host_outputs.push_back(std::move(output_name));
    return *this;
}

Exercise& Exercise::allow_host_input() {
    allows_host_input = true;
    return *this;
}

Exercise& Exercise::allow_library(Library library) {
    libraries.push_back(library);
    return *this;
}

Exercise& Exercise::edge_case(Named<Scalar> params) {
    cases.push_back(std::move(params));
    return *this;
}

Exercise& Exercise::edge_cases(const char* param, std::initializer_list<Scalar> values,
                               const Named<Scalar>& others) {
    for (const Scalar& value : values) {
        Named<Scalar>& added = cases.emplace_back(others);
        added.emplace(added.begin(), param, value);
    }
    return *this;
}

Exercise& Exercise::edge_cases(std::initializer_list<const char*> params,
                               std::initializer_list<std::initializer_list<Scalar>> rows,
                               const Named<Scalar>& others) {
    for (const auto& row : rows) {
        if (row.size() != params.size()) {
            throw std::invalid_argument(text("an edge case of ", name, " has ", row.size(),
                                             " values for ", params.size(), " parameters"));
        }
        Named<Scalar>& added = cases.emplace_back();
        for (std::size_t i = 0; i < row.size(); ++i) {
            added.emplace_back(params.begin()[i], row.begin()[i]);
        }
        added.insert(added.end(), others.begin(), others.end());
    }
    return *this;
}

bool Plan::given(const std::string& param) const {
    return std::ranges::find(given_params, param) != given_params.end();
}

void Plan::mistake(const std::string& param, std::string message) {
    mistakes.emplace_back(param, std::move(message));
}

void Plan::needs(Capability capability, const Scalar& value, std::string why) {
    requirements.push_back({capability, value, std::move(why)});
}

Definition::Definition() = default;
Definition::Definition(const Definition& other) = default;
Definition::Definition(Definition&& other) noexcept = default;
Definition& Definition::operator=(const Definition& other) = default;
Definition& Definition::operator=(Definition&& other) noexcept = default;
Definition::~Definition() = default;

Param& Definition::add_param(std::string name, std::string help, ParamType type) {
    return params.emplace_back(Param{std::move(name), std::move(help), type});
}

Variant& Definition::add_variant(std::string name, std::string variant_summary) {
    return variants.emplace_back(Variant{std::move(name), std::move(variant_summary)});
}

Exercise& Definition::add_exercise(std::string name) {
    return exercises.emplace_back(Exercise{std::move(name)});
}

void Definition::add_need(
    Capability capability,
    std::function<std::uint64_t(const ReadParams&, const std::string&)> amount, std::string why) {
    needs.emplace_back([capability, amount = std::move(amount),
                        why = std::move(why)](const ReadParams& read, const std::string& variant) {
        return Need{capability, amount(read, variant), why};
    });
}

void Definition::add_value(std::string name, std::string help) {
    values.emplace_back(std::move(name), std::move(help));
}

} // namespace gpulab
