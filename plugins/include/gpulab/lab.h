// The one header that a lab.cpp needs. docs/writing-a-lab.md walks through it.
#pragma once

#include <gpulab/definition.h>
#include <gpulab/elementwise.h>

namespace gpulab {

namespace detail {

template <class T>
struct Unwrapped {
    using Type = T;
};

template <class T>
struct Unwrapped<std::optional<T>> {
    using Type = T;
};

// The host has checked the type and the range by now.
template <class T>
T scalar_as(const Scalar& value) {
    if constexpr (std::is_arithmetic_v<T>) {
        if (const auto* held = std::get_if<std::uint64_t>(&value.held)) {
            return static_cast<T>(*held);
        }
        if (const auto* held = std::get_if<std::int64_t>(&value.held)) {
            return static_cast<T>(*held);
        }
        if (const auto* held = std::get_if<bool>(&value.held)) {
            return static_cast<T>(*held);
        }
        return static_cast<T>(std::get<double>(value.held));
    } else {
        return std::get<std::string>(value.held);
    }
}

} // namespace detail

// Declares a lab whose parameters arrive in a `Params` struct.
template <class Params>
class Lab {
public:
    Lab(std::string summary, void (*run)(const Params&, Case&)) {
        definition_.summary = std::move(summary);
        definition_.run = with_params(run);
    }

    // The member is an integer, double, bool or std::filesystem::path. Give it a `fallback`, or
    // make it a std::optional.
    template <class Member>
    Param& param(std::string name, Member Params::* member, std::string help) {
        using T = typename detail::Unwrapped<Member>::Type;
        Param& added = definition_.add_param(std::move(name), std::move(help), ParamType::integer);
        added.assign = [member](void* params, const Scalar& value) {
            static_cast<Params*>(params)->*member = detail::scalar_as<T>(value);
        };
        if constexpr (std::same_as<T, bool>) {
            added.type = ParamType::boolean;
        } else if constexpr (std::integral<T>) {
            added.range(std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
        } else if constexpr (std::same_as<T, double>) {
            added.type = ParamType::real;
        } else {
            static_assert(std::same_as<T, std::filesystem::path>, "for an enum, use `choice`");
            added.type = ParamType::path;
        }
        return added;
    }

    // One of several names, each standing for a value. The first is the default.
    template <class Member>
    Param& choice(std::string name, Member Params::* member, std::string help,
                  const std::type_identity_t<Named<Member>>& options) {
        Param& added = definition_.add_param(std::move(name), std::move(help), ParamType::choice);
        for (const auto& option : options) {
            added.choices.push_back(option.first);
        }
        added.assign = [member, options](void* params, const Scalar& value) {
            for (const auto& [option, meaning] : options) {
                if (option == to_text(value)) {
                    static_cast<Params*>(params)->*member = meaning;
                }
            }
        };
        return added.fallback(options.at(0).first);
    }

    // The `solve` of variants/NAME.cu. Declare them in the order of the ladder, peers last.
    Variant& variant(std::string name, std::string summary) {
        return definition_.add_variant(std::move(name), std::move(summary));
    }

    // An answer that `Case::value` records and a session's `expect` may name.
    void value(std::string name, std::string help) {
        definition_.add_value(std::move(name), std::move(help));
    }

    // Named after the variant that solves it. Students start from starters/NAME.cu.
    Exercise& exercise(std::string name) { return definition_.add_exercise(std::move(name)); }

    // What every case needs so much of. `amount` is a member of Params, a function of Params, or
    // one of Params and the variant's name. A case is also skipped if that much `memory` is not
    // free.
    template <class Amount>
    void needs(Capability capability, Amount amount, std::string why = {}) {
        definition_.add_need(
            capability,
            [amount](const Definition::ReadParams& read,
                     [[maybe_unused]] const std::string& variant_name) {
                Params params{};
                read(&params);
                if constexpr (std::invocable<Amount, const Params&>) {
                    return static_cast<std::uint64_t>(std::invoke(amount, params));
                } else {
                    return static_cast<std::uint64_t>(amount(params, variant_name));
                }
            },
            std::move(why));
    }

    void plan(void (*planner)(const Params&, Plan&)) { definition_.plan = with_params(planner); }

    Definition finish() { return std::move(definition_); }

private:
    template <class Subject>
    static auto with_params(void (*function)(const Params&, Subject&)) {
        return [function](const Definition::ReadParams& read, Subject& subject) {
            Params params{};
            read(&params);
            function(params, subject);
        };
    }

    Definition definition_;
};

} // namespace gpulab
