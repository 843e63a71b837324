// A tensor core multiplies exactly, shifts every term of a sum to the largest one's exponent, and
// cuts off what then lies below its last digit. It adds the terms exactly, and rounds the sum
// toward zero, or to nearest for a half.
#include "tensor_core.h"

#include <emulator/abi.h>

#include <charconv>

namespace gpulab::emulator {
namespace {

using Floats = float __attribute__((vector_size(32), may_alias));
using Integers = s32 __attribute__((vector_size(32), may_alias));

constexpr s32 exponent_of_zero = -1000;

constexpr std::pair<std::string_view, Element> elements[] = {
    {"f16", {Element::real, 16, half_format}},   {"bf16", {Element::real, 16, bfloat_format}},
    {"f32", {Element::real, 32, single_format}}, {"tf32", {Element::real, 32, tf32_format}},
    {"f64", {Element::real, 64, double_format}}, {"e4m3", {Element::real, 8, e4m3_format}},
    {"e5m2", {Element::real, 8, e5m2_format}},   {"s32", {Element::signed_integer, 32}},
    {"s8", {Element::signed_integer, 8}},        {"u8", {Element::unsigned_integer, 8}},
    {"s4", {Element::signed_integer, 4}},        {"u4", {Element::unsigned_integer, 4}},
    {"b1", {Element::unsigned_integer, 1}}};

Element read_element_type(Decoder& d) {
    const std::string_view word = d.take();
    const auto* found =
        std::ranges::find(elements, word, &std::pair<std::string_view, Element>::first);
    require(found != std::end(elements));
    return found->second;
}

// Returns whether all are finite. A subnormal number keeps the least exponent.
bool split_floats(const u32* words, unsigned shift, FloatFormat format, bool is_negated,
                  float* __restrict significands, s32* __restrict exponents) {
    const u32 one = 1U << format.fraction_bits, sign = format.sign(), largest = format.largest();
    const s32 bias = (1 << (format.exponent_bits - 1)) - 1;
    const float unit = (is_negated ? -1.0F : 1.0F) / static_cast<float>(one);
    Integers bits;
    std::memcpy(&bits, words, sizeof bits);
    bits >>= shift;
    const Integers magnitude = bits & static_cast<s32>(sign - 1),
                   exponent = magnitude >> format.fraction_bits;
    const Integers digits =
        (magnitude & static_cast<s32>(one - 1)) | ((exponent != 0) & static_cast<s32>(one));
    const Integers is_negative = (bits & static_cast<s32>(sign)) != 0;
    *reinterpret_cast<Floats*>(significands) =
        __builtin_convertvector((digits ^ is_negative) - is_negative, Floats) * unit;
    *reinterpret_cast<Integers*>(exponents) =
        digits == 0 ? exponent_of_zero : exponent - (exponent == 0) - bias;
    const Integers is_beyond = magnitude > static_cast<s32>(largest);
    const auto parts = std::bit_cast<std::array<u64, 4>>(is_beyond);
    if ((parts[0] | parts[1] | parts[2] | parts[3]) == 0) {
        return true;
    }
    for (unsigned i = 0; i < Band::lines; ++i) {
        significands[i] =
            is_beyond[i] != 0 ? static_cast<float>(format.decode(bits[i])) * unit : significands[i];
    }
    return false;
}

void unpack_band(Band& band, unsigned count, Element element, bool is_negated) {
    band.is_finite = true;
    for (unsigned k = 0; k < count; ++k) {
        const u32* const words = band.words[k * element.bits / 32];
        const unsigned shift = k * element.bits % 32, spare = 32 - element.bits;
        if (element.kind == Element::real) {
            band.is_finite &= split_floats(words, element.format == tf32_format ? 13 : shift,
                                           formats[element.format], is_negated,
                                           band.significands[k], band.exponents[k]);
            continue;
        }
        for (unsigned line = 0; line < Band::lines; ++line) {
            const u32 top = words[line] << (spare - shift);
            band.significands[k][line] = static_cast<float>(element.kind == Element::signed_integer
                                                                ? static_cast<s32>(top) >> spare
                                                                : static_cast<s32>(top >> spare));
        }
    }
}

// Their products, and sums of 64 of those, fit a float's digits.
void add_integers(Square& square, const ProductKind& kind, const Band& a, const Band& b) {
    for (unsigned row = 0; row < Band::lines; ++row) {
        Floats total{};
        for (unsigned k = 0; kind.a.bits != 1 && k < kind.k; ++k) {
            total += a.significands[k][row] * *reinterpret_cast<const Floats*>(b.significands[k]);
        }
        for (unsigned column = 0; column < Band::lines; ++column) {
            u32& place = square.sums[row * Band::lines + column];
            s64 sum = s64{static_cast<s32>(place)} + static_cast<s32>(total[column]);
            for (unsigned word = 0; kind.a.bits == 1 && word < kind.words(); ++word) {
                const u32 x = a.words[word][row], y = b.words[word][column];
                sum += std::popcount(kind.compares_bits ? x ^ y : x & y);
            }
            place = kind.saturates ? std::clamp<s64>(sum, INT32_MIN, INT32_MAX) : sum;
        }
    }
}

u32 rounded_sum(double sum, const ProductKind& kind) {
    FloatMode mode;
    if (kind.d.bits == 16) {
        return formats[half_format].encode(sum, mode);
    }
    const int dropped = 52 - std::min(kind.fraction_bits, 23);
    const auto cut =
        static_cast<float>(std::bit_cast<double>(std::bit_cast<u64>(sum) >> dropped << dropped));
    mode.rounding = Rounding::to_zero;
    return std::abs(cut) > std::numeric_limits<float>::min()
               ? std::bit_cast<u32>(cut)
               : formats[single_format].encode(sum, mode);
}

// The rows stay apart, and the columns are the elements of a vector.
void add_floats(Square& square, const ProductKind& kind, const Band& a, const Band& b) {
    for (unsigned row = 0; row < Band::lines; ++row) {
        u32* const sums = &square.sums[std::size_t{row} * Band::lines];
        Floats start;
        Integers start_exponent;
        const bool is_finite =
            split_floats(sums, 0, formats[kind.c.format], false, reinterpret_cast<float*>(&start),
                         reinterpret_cast<s32*>(&start_exponent)) &&
            a.is_finite && b.is_finite;
        const auto* const significands = reinterpret_cast<const Floats*>(b.significands);
        const auto* const exponents = reinterpret_cast<const Integers*>(b.exponents);
        Integers top = start_exponent;
        for (unsigned k = 0; k < kind.k; ++k) {
            const Integers exponent = exponents[k] + a.exponents[k][row];
            top = exponent > top ? exponent : top;
        }
        // Each term is below 2^27, so 16 of them fit a word.
        const Integers bias = 127 + kind.fraction_bits - top;
        const auto add_term = [&](Integers& total, const Floats& significand,
                                  const Integers& exponent) {
            const Integers scale = exponent + bias;
            total += __builtin_convertvector(
                significand * reinterpret_cast<Floats>((scale > 0 ? scale : 0) << 23), Integers);
        };
        Integers totals[3] = {};
        Floats special = start; // a NaN or an infinity, where there is one
        add_term(totals[2], start, start_exponent);
        for (unsigned k = 0; k < kind.k; k += 2) {
            add_term(totals[0], significands[k] * a.significands[k][row],
                     exponents[k] + a.exponents[k][row]);
            add_term(totals[1], significands[k + 1] * a.significands[k + 1][row],
                     exponents[k + 1] + a.exponents[k + 1][row]);
        }
        for (unsigned k = 0; !is_finite && k < kind.k; ++k) {
            special += significands[k] * a.significands[k][row];
        }
        for (unsigned column = 0; column < Band::lines; ++column) {
            const auto total =
                static_cast<double>(s64{totals[0][column]} + totals[1][column] + totals[2][column]);
            const auto unit = std::bit_cast<double>(
                static_cast<u64>(std::max(top[column], -900) - kind.fraction_bits + 1023) << 52);
            sums[column] = is_finite || std::isfinite(special[column])
                               ? rounded_sum(total * unit, kind)
                               : formats[kind.d.format].encode(special[column], {});
        }
    }
}

} // namespace

// The types come in the order D, A, B and perhaps C.
ProductKind read_product_kind(Decoder& d) {
    ProductKind kind{};
    std::string_view shape = d.take("m");
    for (unsigned* size : {&kind.m, &kind.n, &kind.k}) {
        require(shape.size() > 1);
        shape = {std::from_chars(shape.data() + 1, shape.data() + shape.size(), *size).ptr,
                 shape.data() + shape.size()};
    }
    kind.saturates = d.has("satfinite");
    kind.compares_bits = d.has("xor");
    d.ignore({"and", "popc"});
    kind.d = read_element_type(d);
    kind.a = read_element_type(d);
    kind.b = read_element_type(d);
    kind.c = d.modifiers_left() != 0 ? read_element_type(d) : kind.d;
    const bool is_double = kind.a.bits == 64;
    require(kind.a.bits == kind.b.bits && kind.m % 8 == 0 && kind.m <= 64 && kind.n % 8 == 0 &&
            kind.n <= 256 && kind.m * kind.n != 0 && kind.k <= 256 && kind.k % 4 == 0 &&
            (kind.d.bits == 64) == is_double && (kind.c.bits == 64) == is_double &&
            kind.d.bits >= 16 && kind.c.bits >= 16 &&
            (kind.a.kind == Element::real) == (kind.c.kind == Element::real) &&
            (kind.a.kind == Element::real) == (kind.b.kind == Element::real) &&
            (is_double ? kind.k <= 16 : kind.words() == 4 || kind.words() == 8));
    return kind;
}

void Band::unpack(const ProductKind& kind, Element element, bool is_negated) {
    static const auto run = vectorised<unpack_band>();
    run(*this, element.bits == 1 ? 0 : kind.k, element, is_negated);
}

void Square::take(const Warp& warp, const Slot* slots, Element element) {
    const u32* const first = warp.values<u32>(slots[0]);
    const u32* const second = warp.values<u32>(slots[registers(element) - 1]);
    for (std::size_t lane = 0; lane < warp_size; ++lane) {
        sums[2 * lane] = first[lane];
        sums[2 * lane + 1] = second[lane] >> (32 - element.bits);
    }
}

void Square::give(const Warp& warp, const Slot* slots, Element element) const {
    for (std::size_t lane = 0; lane < warp_size; ++lane) {
        if (element.bits == 16) {
            warp.values<u32>(slots[0])[lane] = sums[2 * lane] | sums[2 * lane + 1] << 16;
        } else {
            warp.values<u32>(slots[0])[lane] = sums[2 * lane];
            warp.values<u32>(slots[1])[lane] = sums[2 * lane + 1];
        }
    }
}

void Square::add_product(const ProductKind& kind, const Band& a, const Band& b) {
    static const std::array runs{vectorised<add_floats>(), vectorised<add_integers>()};
    runs[kind.a.kind == Element::real ? 0 : 1](*this, kind, a, b);
}

} // namespace gpulab::emulator

void gpulab_emulator_tensor_product(int are_bfloats, int sums_are_halves, size_t m, size_t n,
                                    size_t k, const void* a, const void* b, float* sums) {
    using namespace gpulab::emulator;
    constexpr std::size_t side = Band::lines, depth = 16;
    const Element factor{Element::real, 16, are_bfloats != 0 ? bfloat_format : half_format};
    const Element sum =
        sums_are_halves != 0 ? Element{Element::real, 16, half_format} : Element{Element::real, 32};
    const ProductKind kind{side, side, depth, sum, factor, factor, sum};
    const auto read = [&](Band& band, const void* matrix, std::size_t first_line,
                          std::size_t start) {
        for (std::size_t i = 0; i < side * depth / 2; ++i) {
            std::memcpy(&band.words[i / side][i % side],
                        static_cast<const u16*>(matrix) + (first_line + i % side) * k + start +
                            i / side * 2,
                        sizeof(u32));
        }
        band.unpack(kind, factor);
    };
    std::vector<Band> bands(m / side);
    std::vector<Square> squares(m / side * (n / side));
    for (std::size_t start = 0; start < k; start += depth) {
        for (std::size_t i = 0; i < bands.size(); ++i) {
            read(bands[i], a, i * side, start);
        }
        Band columns{};
        for (std::size_t i = 0; i < squares.size(); ++i) {
            if (i % bands.size() == 0) {
                read(columns, b, i / bands.size() * side, start);
            }
            squares[i].add_product(kind, bands[i % bands.size()], columns);
        }
    }
    for (std::size_t i = 0; i < m * n; ++i) {
        const std::size_t row = i % m, column = i / m;
        sums[i] = static_cast<float>(
            formats[sum.format].decode(squares[column / side * bands.size() + row / side]
                                           .sums[row % side * side + column % side]));
    }
}
