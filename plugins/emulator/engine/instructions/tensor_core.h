// The arithmetic of a tensor core, on squares of 8 by 8 sums.
#pragma once

#include "rounding.h"

namespace gpulab::emulator {

// A product takes about as long as this many other instructions, for each square of 8 by 8.
constexpr unsigned steps_per_square = 16;

// The type of a matrix's elements.
struct Element {
    enum Kind : u8 { real, unsigned_integer, signed_integer };

    Kind kind;
    u8 bits;
    FormatName format = single_format;
};

// What a product's modifiers say.
struct ProductKind {
    unsigned m, n, k;
    Element d, a, b, c;
    bool saturates = false;
    bool compares_bits = false; // xor in place of and
    int fraction_bits = 25;     // that the terms of a sum keep

    unsigned words() const { return k * a.bits / 32; } // in a line
};

// Uses up the shape, the types, .satfinite and what says how bits are multiplied.
ProductKind read_product_kind(Decoder& d);
inline const ProductKind& product_kind_of(const Op& op) {
    return *static_cast<const ProductKind*>(op.details->own.get());
}

// 8 rows of A, or 8 columns of B. Each such line has up to 8 words, with its first element in the
// lowest bits.
struct Band {
    static constexpr unsigned lines = 8;
    static constexpr unsigned most_words = 8;

    alignas(32) u32 words[most_words][lines];

    // A register has 4 words of each line: one in each lane.
    void take(const u32* lanes, unsigned first_word) {
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            words[first_word + lane % 4][lane / 4] = lanes[lane];
        }
    }
    // Call it once the words are there.
    void unpack(const ProductKind& kind, Element element, bool is_negated = false);

    // By k and line. An integer is its own significand.
    alignas(32) float significands[64][lines];
    alignas(32) s32 exponents[32][lines];
    bool is_finite;
};

// The bits of the sums, row by row. A lane has two neighbours: in two registers, or as a pair of
// halves in one.
struct Square {
    alignas(32) u32 sums[64];

    static unsigned registers(Element element) { return element.bits == 16 ? 1 : 2; }
    void take(const Warp& warp, const Slot* slots, Element element);
    void give(const Warp& warp, const Slot* slots, Element element) const;

    // With the bits that an H100 gives.
    void add_product(const ProductKind& kind, const Band& a, const Band& b);
};

} // namespace gpulab::emulator
