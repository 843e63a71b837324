#include "terms.h"

#include "../engine/instructions/rounding.h"

#include <fmt/format.h>

namespace gpulab::emulator::debug {
namespace {

using Kind = Type::Kind;

double real_of(u64 bits) {
    return std::bit_cast<double>(bits);
}

u64 bits_of(double value) {
    return std::bit_cast<u64>(value);
}

template <class Change>
Term changed(const Type* type, Term term, Change change) {
    return {type, [get = std::move(term.get), change](const Context& context, Column& values) {
                get(context, values);
                std::ranges::transform(values, values.begin(), change);
            }};
}

template <class Join>
Term joined(const Type* type, Term left, Term right, Join join) {
    return {type, [first = std::move(left.get), second = std::move(right.get),
                   join](const Context& context, Column& values) {
                Column others;
                first(context, values);
                second(context, others);
                for (unsigned lane = 0; lane < warp_size; ++lane) {
                    values[lane] = join(values[lane], others[lane]);
                }
            }};
}

// Cuts an integer or rounds a float to what its type can hold.
Term fitted(Term term) {
    const Type* const type = term.type;
    if (type->is_real()) {
        return type->bytes() == 8 ? term : changed(type, std::move(term), [](u64 bits) {
            return bits_of(static_cast<float>(real_of(bits)));
        });
    }
    const u64 mask = ~0UL >> (64 - 8 * type->bytes());
    const u64 sign = type->kind == Kind::signed_integer ? mask / 2 + 1 : 0;
    return changed(type, std::move(term), [=](u64 bits) { return ((bits & mask) ^ sign) - sign; });
}

Term number(Term term) {
    term = loaded(std::move(term));
    if (!term.type->is_integer() && !term.type->is_real()) {
        throw BadRequest(fmt::format("a number is needed, and this is a {}", term.type->name()));
    }
    return term;
}

// C's usual arithmetic conversions.
const Type* common_type(const Type& a, const Type& b) {
    const auto rank = [](const Type& type) {
        return type.is_real()     ? 4 + (type.bytes() == 8)
               : type.bytes() < 4 ? 0
                                  : 2 * (type.bytes() == 8) + (type.kind != Kind::signed_integer);
    };
    constexpr const char* names[] = {"int", "unsigned", "long", "unsigned long", "float", "double"};
    return number_type(names[std::max(rank(a), rank(b))]);
}

Term dereferenced(Term pointer) {
    if (pointer.type->target == nullptr) {
        throw BadRequest(fmt::format("a {} is no pointer or array", pointer.type->name()));
    }
    return {pointer.type->target, std::move(pointer.get), true};
}

// A reference stands for what it refers to.
Term referred(Term place) {
    if (place.type->kind != Kind::reference) {
        return place;
    }
    place.type = pointer_to(place.type->target);
    return dereferenced(loaded(std::move(place)));
}

template <class T>
Term compared(std::string_view operation, Term left, Term right) {
    const auto by = [&](auto test) {
        return joined(number_type("bool"), left, right, [test](u64 a, u64 b) {
            return u64{test(std::bit_cast<T>(a), std::bit_cast<T>(b))};
        });
    };
    if (operation[0] == '>') {
        std::swap(left, right);
    }
    return operation == "=="       ? by(std::equal_to())
           : operation == "!="     ? by(std::not_equal_to())
           : operation.size() == 1 ? by(std::less())
                                   : by(std::less_equal());
}

Term divided(char operation, Term left, const Term& right) {
    const Type* const type = left.type;
    const bool is_signed = type->kind == Kind::signed_integer;
    const Term divisor{type, [right](const Context& context, Column& values) {
                           if (right.where_true(context) != context.lanes) {
                               throw BadRequest("that divides by zero");
                           }
                           right.get(context, values);
                       }};
    return joined(type, std::move(left), divisor, [=](u64 a, u64 b) {
        const u64 quotient = b == 0       ? 0
                             : !is_signed ? a / b
                             : b == ~0UL  ? 0 - a
                                          : static_cast<s64>(a) / static_cast<s64>(b);
        return operation == '/' ? quotient : a - quotient * b;
    });
}

Term arithmetic(std::string_view operation, Term left, Term right) {
    const Type* const type = left.type;
    const char sign = operation[0];
    if (type->is_real()) {
        if (std::string_view("+-*/").find(sign) == std::string_view::npos) {
            throw BadRequest(fmt::format("{} needs integers", operation));
        }
        return joined(type, std::move(left), std::move(right), [sign](u64 x, u64 y) {
            const double a = real_of(x), b = real_of(y);
            return bits_of(sign == '+' ? a + b : sign == '-' ? a - b : sign == '*' ? a * b : a / b);
        });
    }
    if (sign == '/' || sign == '%') {
        return divided(sign, std::move(left), right);
    }
    const bool is_signed = type->kind == Kind::signed_integer;
    return joined(type, std::move(left), std::move(right), [=](u64 a, u64 b) -> u64 {
        return sign == '+'   ? a + b
               : sign == '-' ? a - b
               : sign == '*' ? a * b
               : sign == '&' ? a & b
               : sign == '|' ? a | b
               : sign == '^' ? a ^ b
               : sign == '<' ? (b < 64 ? a << b : 0)
               : is_signed   ? static_cast<u64>(static_cast<s64>(a) >> std::min<u64>(b, 63))
                             : (b < 64 ? a >> b : 0);
    });
}

Term pointer_arithmetic(char sign, Term pointer, Term other) {
    const Type* const type = pointer.type;
    const auto bytes = static_cast<s64>(std::max<u64>(type->target->bytes(), 1));
    if (sign == '-' && other.type->kind == Kind::pointer) {
        return joined(number_type("long"), std::move(pointer), std::move(other),
                      [=](u64 a, u64 b) -> u64 { return static_cast<s64>(a - b) / bytes; });
    }
    if (!other.type->is_integer()) {
        throw BadRequest(fmt::format("an index must be an integer, not a {}", other.type->name()));
    }
    return joined(type, std::move(pointer), std::move(other),
                  [step = sign == '+' ? bytes : -bytes](u64 a, u64 b) { return a + b * step; });
}

u64 packed(Extent extent) {
    return extent.x | u64{extent.y} << 32 | u64{extent.z} << 48;
}

} // namespace

u64 Term::in_first_lane(const Context& context) const {
    Column values{};
    get(context, values);
    return values[std::countr_zero(context.lanes)];
}

Lanes Term::where_true(const Context& context) const {
    if (test) {
        return test(context);
    }
    Column values;
    get(context, values);
    const u64 mask = type->is_real() ? ~0UL >> 1 : ~0UL;
    Lanes found = 0;
    if (std::reduce(values.begin(), values.end(), u64{0}, std::bit_or()) != 0) {
        for_each_lane(context.lanes,
                      [&](int lane) { found |= Lanes{(values[lane] & mask) != 0} << lane; });
    }
    return found;
}

const Type* number_type(std::string_view name) {
    constexpr Kind plus = Kind::unsigned_integer, both = Kind::signed_integer;
    static const auto& types = *new std::vector<Type>{
        {Kind::boolean, "bool", 1}, {both, "char", 1},           {plus, "unsigned char", 1},
        {both, "short", 2},         {plus, "unsigned short", 2}, {both, "int", 4},
        {plus, "unsigned", 4},      {plus, "unsigned int", 4},   {both, "long", 8},
        {both, "long long", 8},     {plus, "unsigned long", 8},  {plus, "unsigned long long", 8},
        {plus, "size_t", 8},        {Kind::real, "half", 2},     {Kind::real, "float", 4},
        {Kind::real, "double", 8}};
    const auto found = std::ranges::find(types, name, &Type::own_name);
    return found != types.end() ? &*found : nullptr;
}

u64 widened(const Type& type, u64 bits) {
    const unsigned unused = 64 - 8 * type.bytes();
    if (!type.is_real() || unused == 0) {
        return type.kind == Kind::signed_integer ? static_cast<s64>(bits << unused) >> unused
                                                 : bits << unused >> unused;
    }
    const auto word = static_cast<u32>(bits);
    return bits_of(type.kind == Kind::bfloat ? std::bit_cast<float>(word << 16)
                   : type.bytes() == 2       ? half_to_float(word & 0xffff)
                                             : std::bit_cast<float>(word));
}

Term constant(const Type* type, u64 value) {
    return {
        type, [value](const Context&, Column& values) { values.fill(value); }, false, {}, value};
}

Term variable_term(const Variable& variable) {
    if (variable.bits) {
        return constant(variable.type, widened(*variable.type, *variable.bits));
    }
    Term place{variable.is_elsewhere ? pointer_to(variable.type) : variable.type,
               [offset = variable.offset](const Context& context, Column& values) {
                   values.fill(local_window + context.variables + offset);
               },
               true, variable.offset};
    return referred(variable.is_elsewhere ? dereferenced(loaded(std::move(place))) : place);
}

std::optional<Term> built_in(std::string_view name) {
    const Type* const part = number_type("unsigned");
    static const Type* const three =
        keep_type({Kind::structure,
                   "dim3",
                   8,
                   nullptr,
                   0,
                   {{"x", part, 0, 32}, {"y", part, 32, 16}, {"z", part, 48, 16}}});
    const auto each_lane = [](auto read) {
        return Term{three, [read](const Context& context, Column& values) {
                        if (context.warp == nullptr) {
                            throw BadRequest("no thread is stopped");
                        }
                        for (unsigned lane = 0; lane < warp_size; ++lane) {
                            values[lane] = packed(read(*context.warp, lane));
                        }
                    }};
    };
    if (name == "threadIdx") {
        return each_lane([](const Warp& warp, unsigned lane) {
            return Extent{warp.thread_index[0][lane], warp.thread_index[1][lane],
                          warp.thread_index[2][lane]};
        });
    }
    if (name == "blockIdx") {
        return each_lane([](const Warp& warp, unsigned) { return warp.block.index(); });
    }
    if (name == "blockDim" || name == "gridDim") {
        return each_lane(
            [part_of_shape = name == "gridDim" ? &Shape::blocks : &Shape::threads](
                const Warp& warp, unsigned) { return warp.block.launch().shape.*part_of_shape; });
    }
    return name == "warpSize" ? std::optional(constant(number_type("int"), warp_size))
                              : std::nullopt;
}

Term loaded(Term term) {
    const Type* const type = term.type;
    if (type->kind == Kind::array) {
        return {pointer_to(type->target), std::move(term.get)};
    }
    if (!type->is_scalar()) {
        throw BadRequest(
            fmt::format("a number or a pointer is needed, and this is a {}", type->name()));
    }
    if (!term.is_place) {
        return term;
    }
    if (term.offset && type->bytes() == 4 && type->is_integer()) {
        return {type,
                [offset = *term.offset, sign = u64{type->kind == Kind::signed_integer}
                                               << 31](const Context& context, Column& values) {
                    const u32* const words = context.warp->stack_words(context.variables + offset);
                    for (unsigned lane = 0; lane < warp_size; ++lane) {
                        values[lane] = (words[lane] ^ sign) - sign;
                    }
                },
                false, term.offset};
    }
    if (term.offset && type->bytes() == 8) {
        return {type,
                [offset = *term.offset](const Context& context, Column& values) {
                    const u32* const words = context.warp->stack_words(context.variables + offset);
                    for (unsigned lane = 0; lane < warp_size; ++lane) {
                        values[lane] = words[lane] | u64{words[warp_size + lane]} << 32;
                    }
                },
                false, term.offset};
    }
    return {type, [type, get = std::move(term.get)](const Context& context, Column& values) {
                get(context, values);
                for_each_lane(context.lanes, [&](int lane) {
                    u64 bits = 0;
                    read_memory(context.thread(lane), values[lane],
                                std::as_writable_bytes(std::span(&bits, 1)).first(type->bytes()));
                    values[lane] = widened(*type, bits);
                });
            }};
}

Term converted(Term term, const Type* type) {
    term = loaded(std::move(term));
    const Type& from = *term.type;
    if (type->kind == Kind::boolean && from.kind != Kind::boolean) {
        return binary("!=", std::move(term), constant(number_type("int"), 0));
    }
    if (from.kind == type->kind && from.bytes() == type->bytes()) {
        term.type = type;
        return term;
    }
    if (term.known) {
        return constant(type, converted({&from, term.get}, type).in_first_lane({}));
    }
    return fitted(changed(type, std::move(term), [&from, type](u64 bits) -> u64 {
        if (from.is_real() == type->is_real()) {
            return bits;
        }
        if (from.is_real()) {
            return std::fabs(real_of(bits)) < 0x1p63 ? static_cast<s64>(real_of(bits)) : 0;
        }
        return bits_of(from.kind == Kind::signed_integer
                           ? static_cast<double>(static_cast<s64>(bits))
                           : static_cast<double>(bits));
    }));
}

Term member(Term whole, const std::string& name) {
    if (whole.type->kind == Kind::pointer) {
        whole = unary('*', std::move(whole));
    }
    const auto& members = whole.type->members;
    const auto found = std::ranges::find(members, name, &Type::Member::name);
    if (found == members.end()) {
        std::vector<std::string> names;
        std::ranges::transform(members, std::back_inserter(names), &Type::Member::name);
        throw BadRequest(fmt::format("a {} has no member '{}'", whole.type->name(), name), name,
                         names);
    }
    const Type* const type = found->type;
    u64 bit = found->bit;
    if (whole.is_place) {
        const u64 bytes = found->bits == 0 ? bit / 8 : bit / 8 / type->bytes() * type->bytes();
        const auto offset = whole.offset ? std::optional<u32>(*whole.offset + bytes) : std::nullopt;
        whole = changed(type, std::move(whole), [=](u64 address) { return address + bytes; });
        whole = {type, std::move(whole.get), true, bytes % 4 == 0 ? offset : std::nullopt};
        if (found->bits == 0) {
            return referred(std::move(whole));
        }
        whole = loaded(std::move(whole));
        bit -= 8 * bytes;
    }
    const u64 mask = ~0UL >> (64 - found->bits);
    const u64 sign = type->kind == Kind::signed_integer ? mask / 2 + 1 : 0;
    return changed(type, std::move(whole),
                   [=](u64 bits) { return ((bits >> bit & mask) ^ sign) - sign; });
}

Term unary(char operation, Term term) {
    const Type* const type = number_type("int");
    if (operation == '&') {
        if (!term.is_place) {
            throw BadRequest("only a variable or an element has an address");
        }
        return {pointer_to(term.type), std::move(term.get)};
    }
    if (term.known && operation == '-' && term.type->is_integer()) {
        const Term negated = unary('-', {term.type, term.get});
        return constant(negated.type, negated.in_first_lane({}));
    }
    return operation == '*'   ? dereferenced(loaded(std::move(term)))
           : operation == '!' ? binary("==", std::move(term), constant(type, 0))
           : operation == '~'
               ? binary("^", std::move(term), constant(type, ~0UL))
               : binary("*", std::move(term), constant(type, operation == '-' ? ~0UL : 1));
}

Term binary(std::string_view operation, Term left, Term right) {
    const Type* const truth = number_type("bool");
    if (operation == "&&" || operation == "||") {
        const Term first = loaded(std::move(left)), rest = converted(std::move(right), truth);
        const bool needs_both = operation == "&&";
        Term result = needs_both ? either(first, rest, constant(truth, 0))
                                 : either(first, constant(truth, 1), rest);
        result.test = [=](const Context& context) {
            const Lanes found = first.where_true(context),
                        open = needs_both ? found : context.lanes & ~found;
            return (needs_both ? 0 : found) |
                   (open != 0 ? rest.where_true({context.warp, context.variables, open}) : 0);
        };
        return result;
    }
    left = loaded(std::move(left));
    right = loaded(std::move(right));
    const bool is_shift = operation == "<<" || operation == ">>";
    const bool is_test = !is_shift && operation.find_first_of("<>=") != operation.npos;
    if (operation == "+" && right.type->kind == Kind::pointer) {
        std::swap(left, right);
    }
    if (left.type->kind == Kind::pointer && (operation == "+" || operation == "-")) {
        return pointer_arithmetic(operation[0], std::move(left), std::move(right));
    }
    if (!is_test) {
        left = number(std::move(left));
        right = number(std::move(right));
    }
    const Type* const type = common_type(*left.type, is_shift ? *left.type : *right.type);
    left = converted(std::move(left), type);
    right = converted(std::move(right), type);
    if (!is_test) {
        return fitted(arithmetic(operation, std::move(left), std::move(right)));
    }
    Term result = (type->is_real()                      ? compared<double>
                   : type->kind == Kind::signed_integer ? compared<s64>
                                                        : compared<u64>)(operation, left, right);
    if (operation == "==" && type->is_integer() && left.offset && right.known) {
        result.test = [slowly = result, offset = *left.offset,
                       low = static_cast<u32>(*right.known)](const Context& context) {
            const u32* const words = context.warp->stack_words(context.variables + offset);
            u32 is_near = 0;
            for (unsigned lane = 0; lane < warp_size; ++lane) {
                is_near |= 0 - u32{words[lane] == low};
            }
            return is_near != 0 ? slowly.where_true(context) : 0;
        };
    }
    return result;
}

// Each side is worked out only for the lanes that take it.
Term either(Term condition, Term yes, Term no) {
    yes = loaded(std::move(yes));
    no = loaded(std::move(no));
    const Type* const type = yes.type == no.type || yes.type->kind == Kind::pointer
                                 ? yes.type
                                 : common_type(*yes.type, *no.type);
    if (yes.type != no.type) {
        yes = converted(std::move(yes), type);
        no = converted(std::move(no), type);
    }
    return {type, [condition = loaded(std::move(condition)), yes = std::move(yes),
                   no = std::move(no)](const Context& context, Column& values) {
                const Lanes taking = condition.where_true(context);
                no.get({context.warp, context.variables, context.lanes & ~taking}, values);
                if (taking != 0) {
                    Column others;
                    yes.get({context.warp, context.variables, taking}, others);
                    for_each_lane(taking, [&](int lane) { values[lane] = others[lane]; });
                }
            }};
}

} // namespace gpulab::emulator::debug
