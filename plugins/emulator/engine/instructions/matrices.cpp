// The matrices that a warp holds in its registers: mma, ldmatrix, stmatrix and movmatrix.
//
// Each register has 8 rows. Four lanes in turn share a row, and each has 32 bits of it.
#include "accesses.h"
#include "families.h"
#include "non_finite.h"
#include "tensor_core.h"

namespace gpulab::emulator {
namespace {

// The details have the slots of D, A, B and C.
struct ProductSlots {
    const Slot *d, *a, *b, *c;

    explicit ProductSlots(const Op& op)
        : d(op.details->slots.data()), a(d + op.slots[0]), b(a + op.slots[1]), c(b + op.slots[2]) {}
};

const Op* multiply_matrices(const Op& op, Warp& warp) {
    const ProductKind& kind = product_kind_of(op);
    const ProductSlots slots(op);
    const unsigned bands = kind.m / 8, registers = kind.words() / 4;
    Band a[2], b;
    Square squares[2];
    for (unsigned i = 0; i < registers; ++i) {
        b.take(warp.values<u32>(slots.b[i]), 4 * i);
    }
    b.unpack(kind, kind.b);
    bool is_finite = kind.a.kind == Element::real && warp.block.is_checked() && b.is_finite;
    const Type type{Type::Kind::real, kind.d.bits, 32U / kind.d.bits};
    for (std::size_t band = 0; band < bands; ++band) {
        for (unsigned i = 0; i < registers; ++i) {
            a[band].take(warp.values<u32>(slots.a[std::size_t{i} * bands + band]), 4 * i);
        }
        a[band].unpack(kind, kind.a);
        squares[band].take(warp, slots.c + band * Square::registers(kind.c), kind.c);
        squares[band].add_product(kind, a[band], b);
        is_finite = is_finite && a[band].is_finite;
    }
    const std::size_t results = slots.a - slots.d;
    std::array<Lanes, 4> before{};
    for (std::size_t i = 0; is_finite && i < results && kind.c.bits == kind.d.bits; ++i) {
        before[i] = non_finite_lanes(warp, slots.c[i], type);
    }
    for (std::size_t band = 0; band < bands; ++band) {
        squares[band].give(warp, slots.d + band * Square::registers(kind.d), kind.d);
    }
    for (std::size_t i = 0; is_finite && i < results; ++i) {
        if (const Lanes lanes = non_finite_lanes(warp, slots.d[i], type) & ~before[i]; lanes != 0) {
            notify(NonFiniteValue{op, warp, lanes, slots.d[i], true});
            warp.notice_following();
        }
    }
    warp.block.add_steps(std::uint64_t{bands} * steps_per_square);
    return &op + 1;
}

// Doubles are added one after another, each with one rounding.
const Op* multiply_doubles(const Op& op, Warp& warp) {
    const ProductKind& kind = product_kind_of(op);
    const ProductSlots slots(op);
    const unsigned bands = kind.m / 8;
    LaneArray<double> sums[4];
    for (unsigned i = 0; i < 2 * bands; ++i) {
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            double sum = warp.values<double>(slots.c[i])[lane];
            for (unsigned k = 0; k < kind.k; ++k) {
                const double a =
                    warp.values<double>(slots.a[k / 4 * bands + i / 2])[lane / 4 * 4 + k % 4];
                const double b =
                    warp.values<double>(slots.b[k / 4])[(lane % 4 * 2 + i % 2) * 4 + k % 4];
                sum = with_gpu_nan(std::fma(a, b, sum), a, b, sum);
            }
            sums[i][lane] = sum;
        }
    }
    for (unsigned i = 0; i < 2 * bands; ++i) {
        std::ranges::copy(sums[i], warp.values<double>(slots.d[i]));
    }
    warp.block.add_steps(std::uint64_t{bands} * steps_per_square);
    return &op + 1;
}

int architecture_for(const ProductKind& kind) {
    const bool is_real = kind.a.kind == Element::real;
    return kind.a.bits == 64             ? (kind.m == 8 ? 80 : 90)
           : is_real && kind.a.bits == 8 ? 89
           : kind.words() == 4 && (is_real ? kind.a.format == half_format : kind.m == 8) ? 75
                                                                                         : 80;
}

void decode_matrix_product(Decoder& d) {
    require(d.has("sync") && d.has("aligned") && d.has("row") && d.has("col"));
    d.ignore({"rn", "any_gpu"});
    const ProductKind kind = read_product_kind(d);
    d.needs(architecture_for(kind));
    require(kind.m <= 16 && kind.n == 8);
    const bool is_double = kind.a.bits == 64;
    const unsigned bands = kind.m / 8, registers = is_double ? kind.k / 4 : kind.words() / 4;
    const unsigned counts[] = {bands * Square::registers(kind.d), bands * registers, registers,
                               bands * Square::registers(kind.c)};
    const Type type = is_double ? Type{Type::Kind::real, 64} : b32;
    emit_gathering(d);
    Details details{.own = std::make_shared<ProductKind>(kind)};
    for (std::size_t i = 0; i < std::size(counts); ++i) {
        require(d.operand(i).parts.size() == counts[i]);
        for (const ptx::Operand& part : d.operand(i).parts) {
            details.slots.push_back(i == 0 ? d.result(part, type) : d.source(part, type));
        }
    }
    d.add_details(d.emit(is_double ? vectorised<multiply_doubles>() : multiply_matrices,
                         {counts[0], counts[1], counts[2]})) = std::move(details);
}

using Matrix = std::array<u16, 64>;

Matrix transposed(const Matrix& matrix) {
    Matrix result;
    for (std::size_t i = 0; i < result.size(); ++i) {
        result[i] = matrix[i % 8 * 8 + i / 8];
    }
    return result;
}

struct RowsMode {
    ptx::Space space;
    u8 count; // of matrices
    bool is_transposed;
    bool writes;
};

// The first slot has the addresses of the rows, 8 lanes to a matrix, and the others the matrices.
const Op* move_rows(const Op& op, Warp& warp) {
    const auto mode = std::bit_cast<RowsMode>(op.mode);
    const u64* const pointers = warp.values<u64>(op.slots[0]);
    if (mode.space == ptx::Space::generic && !is_in_window(pointers[0], shared_window)) {
        stop_thread(op, warp, 0, "trap",
                    "gives ldmatrix or stmatrix an address that is not in shared memory",
                    "Copy the tile to shared memory first.");
    }
    const Pieces rows{pointers, all_lanes >> (warp_size - 8 * mode.count), 16, mode.space};
    std::array<Matrix, 4> matrices;
    auto* const data = reinterpret_cast<std::byte*>(matrices.data());
    if (!mode.writes) {
        move_pieces(op, warp, rows, Action::load, data);
    }
    for (unsigned i = 0; i < mode.count; ++i) {
        Matrix& held = *warp.values<Matrix>(op.slots[1 + i]);
        const Matrix& from = mode.writes ? held : matrices[i];
        (mode.writes ? matrices[i] : held) = mode.is_transposed ? transposed(from) : from;
    }
    if (mode.writes) {
        move_pieces(op, warp, rows, Action::store, data);
    }
    return &op + 1;
}

void decode_rows(Decoder& d) {
    const bool writes = d.name() == "stmatrix";
    d.needs(writes ? 90 : 75);
    require(d.has("sync") && d.has("aligned") && d.has("m8n8") && d.has("b16"));
    const RowsMode mode{d.space(), static_cast<u8>(1 << d.choice({"x1", "x2", "x4"})),
                        d.has("trans"), writes};
    const std::vector<ptx::Operand>& matrices = d.operand(writes ? 1 : 0).parts;
    require(matrices.size() == mode.count);
    emit_gathering(d);
    std::array<Slot, 6> slots{d.pointer(d.operand(writes ? 0 : 1))};
    for (std::size_t i = 0; i < matrices.size(); ++i) {
        slots[1 + i] = writes ? d.source(matrices[i], b32) : d.result(matrices[i], b32);
    }
    Op& op = d.emit(vectorised<move_rows>(), {}, std::bit_cast<u32>(mode));
    op.slots = slots;
    d.add_details(op).text = "Each row of 8 halves must start at a multiple of 16 bytes. Pad the "
                             "tile's rows by 8 halves, and not by fewer.";
}

const Op* transpose_matrix(const Op& op, Warp& warp) {
    *warp.values<Matrix>(op.slots[0]) = transposed(*warp.values<Matrix>(op.slots[1]));
    return &op + 1;
}

void decode_transposition(Decoder& d) {
    d.needs(75);
    require(d.has("sync") && d.has("aligned") && d.has("m8n8") && d.has("trans") && d.has("b16"));
    emit_gathering(d);
    d.emit_simple(transpose_matrix, b32, {b32});
}

} // namespace

void emit_gathering(Decoder& d) {
    d.program().keeps_lanes_together = true;
    d.emit([](const Op& op, Warp& warp) { return warp.gather(op); }, {});
}

// `gather` is the emulator's own, for WMMA's loads and stores.
InstructionTable matrix_instructions() {
    return {{"mma", decode_matrix_product},
            {"ldmatrix", decode_rows},
            {"stmatrix", decode_rows},
            {"movmatrix", decode_transposition},
            {"gather", emit_gathering}};
}

} // namespace gpulab::emulator
