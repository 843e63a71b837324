#include "gate/gate.h"

#include "common/errors.h"
#include "common/names.h"
#include "common/numbers.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace gpulab::host {
namespace {

// The capabilities that are counts. The other three each have their own type.
struct DeviceLimit {
    std::string_view name;
    std::uint64_t Capabilities::* field;
    std::string_view noun;
    bool in_bytes;
};

constexpr std::array<DeviceLimit, 4> device_limits{{
    {"max_threads_per_block", &Capabilities::max_threads_per_block, "threads per block", false},
    {"shared_memory_per_block", &Capabilities::shared_memory_per_block,
     "of shared memory per block", true},
    {"memory", &Capabilities::memory, "of memory", true},
    {"multiprocessors", &Capabilities::multiprocessors, "multiprocessors", false},
}};

bool is_true(const Scalar& value) {
    return value == Scalar(true);
}

template <class T>
Need need_or_throw(std::string name, std::string_view text, const std::optional<T>& value,
                   std::string_view wanted) {
    if (!value) {
        throw UsageError(fmt::format("{} must be {}, not {}", name, wanted, in_quotes(text)));
    }
    return {std::move(name), *value};
}

// What is needed, and the clause that says what the device offers instead.
struct Shortfall {
    std::string needed;
    std::string found;
};

std::optional<Shortfall> shortfall_of(const DeviceLimit& limit, const Scalar& value,
                                      std::uint64_t has, std::string_view device) {
    // A lab may state a size beyond 2^64 as a real.
    const auto exact = as_integer(value);
    const double real = as_real(value).value_or(0);
    if (exact ? *exact <= has : real <= static_cast<double>(has)) {
        return std::nullopt;
    }
    std::string needed = to_text(value);
    std::string found = to_text(has);
    if (limit.in_bytes) {
        const bool rounded_differ =
            exact && format_bytes(static_cast<std::uint64_t>(*exact)) != format_bytes(has);
        needed =
            rounded_differ ? format_bytes(static_cast<std::uint64_t>(*exact)) : needed + " bytes";
        found = rounded_differ ? format_bytes(has) : found + " bytes";
    }
    return Shortfall{fmt::format("{} {}", needed, limit.noun),
                     fmt::format("but {} has {}", device, found)};
}

std::optional<Shortfall> shortfall_of(const Need& need, const Capabilities& has,
                                      std::string_view device) {
    if (need.capability == "kind") {
        const auto in_words = [](const std::string& kind) {
            return kind == "cuda" ? "a CUDA GPU" : "the " + kind;
        };
        if (to_text(need.value) == has.kind) {
            return std::nullopt;
        }
        return Shortfall{in_words(to_text(need.value)),
                         fmt::format("but this is {}", in_words(has.kind))};
    }
    if (need.capability == "cooperative_launch") {
        if (has.cooperative_launch || !is_true(need.value)) {
            return std::nullopt;
        }
        return Shortfall{"cooperative launch", fmt::format("which {} does not support", device)};
    }
    if (need.capability == "compute_capability") {
        // Major + minor / 10 need not be the double nearest to the typed number.
        const double needed = as_real(need.value).value_or(0);
        if (needed <= has.compute_capability + 1e-9) {
            return std::nullopt;
        }
        return Shortfall{fmt::format("compute capability {:.1f}", needed),
                         fmt::format("but {} has {:.1f}", device, has.compute_capability)};
    }
    if (const DeviceLimit* limit = find_by_name(device_limits, need.capability)) {
        return shortfall_of(*limit, need.value, has.*limit->field, device);
    }
    return Shortfall{in_quotes(need.capability), "which this version of gpulab does not know"};
}

} // namespace

Named<Scalar> list_capabilities(const Capabilities& capabilities) {
    Named<Scalar> list{{"kind", capabilities.kind},
                       {"compute_capability", capabilities.compute_capability},
                       {"cooperative_launch", capabilities.cooperative_launch}};
    for (const DeviceLimit& limit : device_limits) {
        list.emplace_back(limit.name, capabilities.*limit.field);
    }
    return list;
}

Need parse_need(std::string_view capability, std::string_view value) {
    const std::string name = lower_case(trim(capability));
    if (name == "kind") {
        const std::string kind = lower_case(trim(value));
        const bool known = kind == "cuda" || kind == "emulator";
        return need_or_throw(name, value, known ? std::optional(kind) : std::nullopt,
                             "cuda or emulator");
    }
    if (name == "cooperative_launch") {
        return need_or_throw(name, value, parse_boolean(value), "true or false");
    }
    if (name == "compute_capability") {
        // `80` for sm_80 would skip everything on every GPU.
        const auto level = parse_real(value);
        return need_or_throw(name, value,
                             level && *level >= 0 && *level < 30 ? level : std::nullopt,
                             "a version such as 8.0");
    }
    if (const DeviceLimit* limit = find_by_name(device_limits, name)) {
        return limit->in_bytes
                   ? need_or_throw(name, value, parse_bytes(value), "a size such as 48KiB or 4GiB")
                   : need_or_throw(name, value, parse_unsigned(value), "a whole number");
    }
    throw UsageError(fmt::format("there is no capability {}{}", in_quotes(capability),
                                 suggestion(name, keys_of(list_capabilities({})))));
}

Capabilities assume(Capabilities actual, std::span<const Need> assumptions) {
    for (const auto& [name, value, why] : assumptions) {
        if (name == "kind" && actual.kind == "cuda") {
            actual.kind = to_text(value);
        } else if (name == "cooperative_launch") {
            actual.cooperative_launch = actual.cooperative_launch && is_true(value);
        } else if (name == "compute_capability") {
            actual.compute_capability =
                std::min(actual.compute_capability, as_real(value).value_or(0));
        } else if (const DeviceLimit* limit = find_by_name(device_limits, name)) {
            std::uint64_t& has = actual.*limit->field;
            has = std::min(has, static_cast<std::uint64_t>(as_integer(value).value_or(0)));
        }
    }
    return actual;
}

std::optional<std::string> unmet(std::span<const Need> needs, const Capabilities& capabilities,
                                 std::string_view device_label) {
    for (const Need& need : needs) {
        if (const auto shortfall = shortfall_of(need, capabilities, device_label)) {
            const std::string why = need.why.empty() ? "" : " (" + need.why + ")";
            return fmt::format("needs {}{}, {}", shortfall->needed, why, shortfall->found);
        }
    }
    return std::nullopt;
}

} // namespace gpulab::host
