// Gives each instruction of an optimised program its Effort. A GPU does not run PTX: NVIDIA's
// assembler drops some instructions, and makes several of others.
#include "decoder.h"
#include "instructions/non_finite.h"

#include "../ptx/uses.h"

#include <cstdio>

namespace gpulab::emulator {
namespace {

struct Wording {
    const ptx::Instruction& instruction;

    bool is(Decoder::Words names) const {
        return std::ranges::find(names, instruction.name) != names.end();
    }
    bool has(Decoder::Words words) const {
        return std::ranges::find_first_of(instruction.modifiers, words) !=
               instruction.modifiers.end();
    }
};

Effort simple(Effort::Kind kind, float count = 1) {
    return {kind, count, count, count};
}

Effort effort_of_product(const Wording& words) {
    using enum Effort::Kind;
    unsigned m = 0, n = 0, k = 0;
    for (const std::string_view word : words.instruction.modifiers) {
        // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): most words do not match
        std::sscanf(std::string(word).c_str(), "m%un%uk%u", &m, &n, &k);
    }
    const float width = words.has({"tf32"})                       ? 2
                        : words.has({"s8", "u8", "e4m3", "e5m2"}) ? 0.5F
                        : words.has({"s4", "u4"})                 ? 0.25F
                        : words.has({"b1"})                       ? 0.0625F
                                                                  : 1;
    const float products = static_cast<float>(m * n * k) * width;
    if (words.is({"wgmma"})) {
        return {warpgroup_product, 1, products / 4};
    }
    // WMMA comes in squares of half a GPU's size.
    return {words.has({"f64"}) ? double_product : product, words.has({"any_gpu"}) ? 0.5F : 1,
            products, 8};
}

std::optional<Effort> effort_of_memory(const Wording& words) {
    using enum Effort::Kind;
    if (words.has({"param"})) {
        return simple(plain, 0);
    }
    if (words.is({"ld", "ldu", "ldmatrix"})) {
        return simple(words.has({"nc", "const"}) ? read_only_load : load);
    }
    if (words.is({"st", "stmatrix"})) {
        return simple(store);
    }
    if (words.is({"atom", "red"})) {
        return simple(words.has({"f32", "f64", "noftz"}) ? float_atomic : atomic);
    }
    if (!words.is({"cp"})) {
        return std::nullopt;
    }
    if (words.has({"wait_group", "wait_all"})) {
        const auto& operands = words.instruction.operands;
        return Effort{wait_for_groups, 1,
                      operands.empty() ? 0 : static_cast<float>(operands[0].value)};
    }
    return simple(words.has({"commit_group"}) ? commit : copy);
}

Effort effort_of_arithmetic(const Wording& words) {
    using enum Effort::Kind;
    const bool is_double = words.has({"f64"}),
               is_real = is_double || words.has({"f32", "f16", "f16x2", "bf16", "bf16x2"});
    const bool is_wide = words.has({"b64", "u64", "s64"});
    if (words.is({"mov", "cvta"}) || (words.is({"cvt"}) && !is_real) ||
        (words.is({"neg", "abs"}) && is_real)) {
        return simple(plain, 0);
    }
    if (words.is({"div", "rem", "rcp", "sqrt", "rsqrt", "ex2", "lg2", "sin", "cos", "tanh"})) {
        const float count = words.has({"approx", "full"}) ? 2.0F
                            : is_real                     ? 9.0F
                            : is_wide                     ? 60.0F
                                                          : 20.0F;
        return is_double ? Effort{doubles, 16, 9, 9}
                         : Effort{special, count, is_real ? 1.0F : 3.0F, count * 0.7F};
    }
    if (words.is({"popc", "clz", "bfind", "brev"}) ||
        (words.is({"cvt"}) && (is_double || words.has({"rzi", "rni", "rmi", "rpi"})))) {
        return simple(special);
    }
    if (is_double && !words.is({"selp"})) {
        return simple(doubles);
    }
    if (!words.is({"add", "sub", "mul", "mad", "fma", "shl"})) {
        return simple(logic, is_wide || is_double ? 2 : 1);
    }
    return is_real
               ? simple(floats)
               : simple(plain, is_wide && words.is({"mul", "mad"}) && !words.has({"wide"}) ? 3 : 1);
}

// CUDA's maths functions are polynomials around one special instruction.
Effort effort_of_call(const Details* call) {
    using enum Effort::Kind;
    if (call == nullptr || !gives_float(call->text)) {
        return simple(plain, 4);
    }
    const std::string_view name = call->text;
    const float count = name.starts_with("exp") ? 8.0F : name.starts_with("pow") ? 60.0F : 24.0F;
    return name.ends_with('f') && name != "erf"
               ? Effort{special, count, 1, count * 0.7F}
               : Effort{doubles, 2 * count + 16, count + 8, count + 8};
}

Effort effort_of(const Wording& words, const Op& last) {
    using enum Effort::Kind;
    if (words.is({"mma"}) || (words.is({"wgmma"}) && words.has({"mma_async"}))) {
        return effort_of_product(words);
    }
    if (words.is({"shfl", "redux", "match", "movmatrix"})) {
        return simple(shuffle);
    }
    if (words.is({"bar", "barrier"}) && !words.has({"warp", "arrive"})) {
        return simple(barrier);
    }
    if (last.tally == Op::Tally::barrier && !words.has({"arrive"})) {
        return simple(grid_barrier);
    }
    if (words.is({"mbarrier"}) && words.has({"try_wait", "test_wait"})) {
        return simple(wait_for_phase);
    }
    if (words.is({"call"})) {
        return effort_of_call(last.details);
    }
    return effort_of_memory(words).value_or(effort_of_arithmetic(words));
}

} // namespace

void Decoder::add_effort() {
    const Wording words{*instruction_};
    Effort effort = effort_of(words, program_.ops.back());
    ptx::for_each_use(*instruction_, [&](std::uint32_t reg, bool is_written) {
        if (is_written) {
            effort.results.push_back(places_.offsets[reg]);
        } else {
            effort.sources.push_back(places_.offsets[reg]);
        }
    });
    if (words.is({"call"}) ||
        (words.has({"param"}) && !is_argument(operand(words.is({"st"}) ? 0 : 1)))) {
        effort.sources.push_back(no_slot);
        effort.results.push_back(no_slot);
    }
    program_.may_wait_for_blocks |= words.is({"ld", "atom"}) &&
                                    words.has({"volatile", "relaxed", "acquire", "cas", "cv"}) &&
                                    !words.has({"shared", "add"});
    give_effort(std::move(effort));
}

void Decoder::give_effort(Effort effort) {
    program_.efforts.resize(program_.ops.size());
    program_.efforts.back() = std::move(effort);
}

} // namespace gpulab::emulator
