// wgmma: four warps multiply 64 rows together, straight from shared memory.
//
// Each warp makes its 16 rows at once. The four meet when they wait for the product.
#include "accesses.h"
#include "families.h"
#include "tensor_core.h"

#include "../tensor_map.h"

namespace gpulab::emulator {
namespace {

constexpr unsigned warps_in_group = hardware::warpgroup_size / warp_size;

// Where a matrix of 32 bytes along k lies in shared memory.
class Descriptor {
public:
    Descriptor(const Op& op, Warp& warp, Slot slot, bool is_transposed)
        : is_transposed_(is_transposed) {
        const u64 bits = warp.values<u64>(slot)[0];
        const auto field = [&](unsigned shift) { return (bits >> shift & 0x3fff) * 16; };
        if (std::count(warp.values<u64>(slot), warp.values<u64>(slot) + warp_size, bits) !=
            warp_size) {
            stop_thread(op, warp, 0, "trap",
                        "gives wgmma another descriptor than a lane of its warp does",
                        "All threads of a warpgroup must describe the same matrix.");
        }
        start_ = field(0);
        leading_ = field(16);
        stride_ = field(32);
        first_row_ = bits >> 49 & 7;
        swizzle_ = bits >> 62 == 0 ? 0 : 256 >> (bits >> 62);
        // The gaps between the emulator's variables may put one beyond the field's reach.
        constexpr u64 reach = 1 << 18;
        Block& block = warp.block;
        start_ += block.memory_at(block.shared_base() + start_ + reach, true) != nullptr &&
                          block.memory_at(block.shared_base() + start_, true) == nullptr
                      ? reach
                      : 0;
    }

    // A band has 16 pieces of 16 bytes: two for each line, or one for each k if it is transposed.
    u64 address_of(unsigned band, unsigned piece) const {
        const u64 inner = piece % 8, outer = piece / 8;
        const u64 offset = swizzle_ == 0 ? band * stride_ + inner * 16 + outer * leading_
                           : is_transposed_
                               ? band * 16 % swizzle_ + band * 16 / swizzle_ * leading_ +
                                     inner * swizzle_ + outer * stride_
                               : band * stride_ + inner * swizzle_ + outer * 16;
        return swizzled(start_ + offset, swizzle_, first_row_);
    }

    // Reads one band, or two.
    void read(const Op& op, Warp& warp, unsigned first, std::span<Band> bands,
              bool is_announced) const {
        LaneArray<u64> pointers;
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            pointers[lane] = address_of(first + lane / 16, lane % 16);
        }
        u32 words[warp_size][4];
        move_pieces(op, warp,
                    {pointers.data(), bands.size() == 2 ? all_lanes : 0xffff, 16,
                     ptx::Space::shared, AsyncKind::product, is_announced},
                    Action::load, reinterpret_cast<std::byte*>(words));
        for (std::size_t i = 0; i < bands.size(); ++i) {
            const auto* const pieces = &words[16 * i];
            for (std::size_t word = 0; word < Band::most_words; ++word) {
                for (unsigned line = 0; line < Band::lines; ++line) {
                    const auto half = [&](std::size_t k) {
                        return pieces[k][line / 2] >> line % 2 * 16 & 0xffff;
                    };
                    bands[i].words[word][line] = is_transposed_
                                                     ? half(2 * word) | half(2 * word + 1) << 16
                                                     : pieces[word / 4 * 8 + line][word % 4];
                }
            }
        }
    }

private:
    const bool is_transposed_;
    u64 start_, leading_, stride_;
    unsigned first_row_, swizzle_;
};

struct GroupProductMode {
    bool has_a_in_registers;
    bool is_negated;
    bool transposes_a;
    bool transposes_b;
};

// The slots are the descriptors of A and B, and whether D is added. The details have the registers
// of D, and then any of A.
const Op* multiply_in_warpgroup(const Op& op, Warp& warp) {
    const ProductKind& kind = product_kind_of(op);
    const auto mode = std::bit_cast<GroupProductMode>(op.mode);
    const unsigned own = warp.index % warps_in_group, columns = kind.n / 8;
    const Slot* sums = op.details->slots.data();
    Band a[2], b[2];
    if (mode.has_a_in_registers) {
        for (unsigned i = 0; i < 4; ++i) {
            a[i % 2].take(warp.values<u32>(op.details->slots.end()[static_cast<int>(i) - 4]),
                          i / 2 * 4);
        }
    } else {
        Descriptor(op, warp, op.slots[0], mode.transposes_a).read(op, warp, 2 * own, a, true);
    }
    for (Band& band : a) {
        band.unpack(kind, kind.a, mode.is_negated);
    }
    const Descriptor right(op, warp, op.slots[1], mode.transposes_b);
    for (unsigned first = 0; first < columns; first += 2) {
        // The warpgroup reads B once, so each warp answers for a quarter.
        const std::span pair(b, std::min(columns - first, 2U));
        right.read(op, warp, first, pair, first / 2 % warps_in_group == own);
        for (Band& band : pair) {
            band.unpack(kind, kind.b);
            for (const Band& rows : a) {
                Square square{};
                if ((warp.predicate(op.slots[2]) & 1) != 0) {
                    square.take(warp, sums, kind.d);
                }
                square.add_product(kind, rows, band);
                square.give(warp, std::exchange(sums, sums + Square::registers(kind.d)), kind.d);
            }
        }
    }
    warp.block.add_steps(std::uint64_t{2} * columns * steps_per_square);
    return &op + 1;
}

const Op* meet_warpgroup(const Op& op, Warp& warp) {
    warp.block.arrive(warp, op, Block::barrier_count + warp.index / warps_in_group,
                      hardware::warpgroup_size, 0);
    return leave_path;
}

// d, a, b, adds, then for floats the signs of a and b, and for 16 bits whether they are transposed.
void decode_group_product(Decoder& d) {
    d.program().has_async_proxy = true;
    ProductKind kind = read_product_kind(d);
    const bool is_real = kind.a.kind == Element::real;
    kind.fraction_bits = is_real && kind.a.bits == 8 ? 13 : kind.fraction_bits;
    const std::vector<ptx::Operand>&sums = d.operand(0).parts, &rows = d.operand(1).parts;
    require(kind.m == 64 && kind.words() == 8 && kind.a.bits != 64 &&
            (rows.empty() || rows.size() == 4) &&
            sums.size() == std::size_t{kind.n} / 4 * Square::registers(kind.d));
    const bool has_halves = kind.a.bits == 16;
    const GroupProductMode mode{!rows.empty(),
                                is_real && d.operand(4).value * d.operand(5).value < 0,
                                has_halves && rows.empty() && d.operand(6).value != 0,
                                has_halves && d.operand(rows.empty() ? 7 : 6).value != 0};
    Details details{.own = std::make_shared<ProductKind>(kind)};
    for (const ptx::Operand& sum : sums) {
        details.slots.push_back(d.result(sum, b32));
    }
    for (const ptx::Operand& part : rows) {
        details.slots.push_back(d.source(part, b32));
    }
    d.add_details(d.emit(vectorised<multiply_in_warpgroup>(),
                         {rows.empty() ? d.source(1, b64) : 0, d.source(2, b64), d.source(3, pred)},
                         std::bit_cast<u32>(mode))) = std::move(details);
}

void decode_warpgroup(Decoder& d) {
    d.needs(90);
    require(d.has("sync") && d.has("aligned"));
    emit_gathering(d);
    if (d.has("mma_async")) {
        decode_group_product(d);
    } else if (!d.has("fence")) {
        require(decode_group(d, AsyncKind::product));
        if (d.operand_count() == 1) {
            d.emit(meet_warpgroup, {}, std::bit_cast<u32>(BarrierKind()));
        }
    }
}

// Registers have no limit here.
void decode_register_limit(Decoder& d) {
    d.needs(90);
    d.ignore({"inc", "dec", "sync", "aligned", "u32"});
}

} // namespace

InstructionTable warpgroup_instructions() {
    return {{"wgmma", decode_warpgroup}, {"setmaxnreg", decode_register_limit}};
}

} // namespace gpulab::emulator
