// The copies of the tensor memory accelerator (TMA). One thread starts each, for a range of bytes
// or a box of a tensor.
#include "families.h"
#include "memory_barriers.h"

#include "../cluster.h"
#include "../tensor_map.h"

#include <fmt/format.h>

namespace gpulab::emulator {
namespace {

constexpr unsigned bulk_piece = 16;

// The first two slots are the addresses, of which one may be a tensor map's. A box's corner is
// among the details.
enum { bulk_size_slot = 2, bulk_barrier_slot, bulk_blocks_slot };

struct BulkMode {
    ptx::Space to;
    ptx::Space from;
    u8 dimensions; // 0 for a range
    bool is_multicast;

    AsyncKind async() const {
        return to == ptx::Space::shared ? AsyncKind::bulk_load : AsyncKind::bulk_store;
    }
};

// Moves the pieces of one side of a copy, 32 at a time.
class BulkSide {
public:
    BulkSide(const Op& op, Warp& warp, Action action) : op_(op), warp_(warp), action_(action) {}

    void add(u64 pointer, std::byte* data, unsigned bytes) {
        if (count_ == warp_size || bytes != bytes_) {
            finish();
        }
        bytes_ = bytes;
        pointers_[count_] = pointer;
        data_[count_++] = data;
    }

    void finish() {
        constexpr unsigned steps = 8;
        if (count_ == 0) {
            return;
        }
        const auto mode = std::bit_cast<BulkMode>(op_.mode);
        const bool writes = action_ == Action::store;
        std::array<std::byte, std::size_t{bulk_piece} * warp_size> staged;
        for (std::size_t i = 0; writes && i < count_; ++i) {
            std::memcpy(&staged[i * bytes_], data_[i], bytes_);
        }
        move_pieces(op_, warp_,
                    {pointers_.data(), all_lanes >> (warp_size - count_), bytes_,
                     writes ? mode.to : mode.from, mode.async()},
                    action_, staged.data());
        for (std::size_t i = 0; !writes && i < count_; ++i) {
            std::memcpy(data_[i], &staged[i * bytes_], bytes_);
        }
        count_ = 0;
        warp_.block.add_steps(steps);
    }

private:
    const Op& op_;
    Warp& warp_;
    const Action action_;
    LaneArray<u64> pointers_{};
    LaneArray<std::byte*> data_{};
    unsigned count_ = 0;
    unsigned bytes_ = 0;
};

class BulkCopy {
public:
    BulkCopy(const Op& op, Warp& warp)
        : op_(op), warp_(warp), mode_(std::bit_cast<BulkMode>(op.mode)) {}

    void run() {
        const u64 to = operand<u64>(op_.slots[0]), from = operand<u64>(op_.slots[1]);
        const bool is_load = mode_.to == ptx::Space::shared;
        mode_.dimensions == 0 ? size_range() : size_box(is_load ? from : to, is_load ? to : from);
        move(from, mode_.from, Action::load);
        if (!is_load) {
            return move(to, mode_.to, Action::store);
        }
        const u64 barrier = operand<u64>(op_.slots[bulk_barrier_slot]);
        const Block& own = warp_.block;
        const u32 blocks = operand<u32>(op_.slots[bulk_blocks_slot]) & 0xffff;
        for (unsigned i = 0; i < (mode_.is_multicast ? hardware::max_cluster_size : 1); ++i) {
            const unsigned rank = (own.rank_in_cluster() + i) % hardware::max_cluster_size;
            if (!mode_.is_multicast || (blocks >> rank & 1) != 0) {
                move(mode_.is_multicast ? pointer_into(own, to, rank) : to, mode_.to,
                     Action::store);
                complete_bytes(op_, warp_,
                               mode_.is_multicast ? pointer_into(own, barrier, rank) : barrier,
                               data_.size());
            }
        }
    }

private:
    template <class T>
    T operand(Slot slot) const {
        return warp_.values<T>(slot)[warp_.issuer];
    }

    [[noreturn]] void stop(FindingKind kind, const std::string& what, const char* advice) const {
        stop_thread(op_, warp_, warp_.issuer, kind, what, advice);
    }

    void size_range() {
        const u32 bytes = operand<u32>(op_.slots[bulk_size_slot]);
        if (bytes % bulk_piece != 0) {
            stop("misaligned", fmt::format("starts a bulk copy of {} bytes", bytes),
                 "Its size must be a multiple of 16 bytes. Pad the array, or copy the rest with "
                 "assignments.");
        }
        data_.resize(std::min(bytes, hardware::most_shared_per_block + bulk_piece));
    }

    void size_box(u64 map, u64 shared) {
        if (is_in_window(map, local_window)) {
            stop(
                "trap", "uses a tensor map that is a local variable, or a copy of an argument",
                "Declare the kernel's parameter const __grid_constant__, and pass its address on.");
        }
        move_bytes(warp_, op_, warp_.issuer, map, std::as_writable_bytes(std::span(&map_, 1)),
                   Action::load);
        if (map_.mark != TensorMap::valid_mark) {
            stop("trap", "uses a tensor map that was never filled in",
                 "Check the result of cuTensorMapEncodeTiled.");
        }
        if (map_.dimensions != mode_.dimensions) {
            stop("trap",
                 fmt::format("gives {} coordinates to a tensor map of {} dimensions",
                             mode_.dimensions, map_.dimensions),
                 "Give one for each dimension, with the innermost first.");
        }
        if (shared % 128 != 0) {
            stop(
                "misaligned",
                fmt::format(
                    "copies a box whose place in shared memory is {} bytes past a multiple of 128",
                    shared % 128),
                "Declare the tile with alignas(128), and make each stage a multiple of 128 bytes.");
        }
        if (const s32 first = operand<s32>(op_.details->slots[0]);
            first * map_.strides[0] % bulk_piece != 0) {
            stop("misaligned",
                 fmt::format("copies a box that starts at element {} of a row", first),
                 "A box must start at a multiple of 16 bytes. The first coordinate is the column.");
        }
        std::size_t bytes = row_bytes();
        for (unsigned i = 1; i < map_.dimensions; ++i) {
            bytes *= count_along(i);
        }
        data_.resize(bytes);
        for (std::size_t i = 0; map_.fills_with_nan && i < bytes; ++i) {
            data_[i] = std::byte(i % 2 == 0 ? 0xf7 : 0x7f);
        }
    }

    std::size_t row_bytes() const { return map_.box[0] * map_.strides[0]; }
    unsigned count_along(unsigned dimension) const {
        return (map_.box[dimension] + map_.steps[dimension] - 1) / map_.steps[dimension];
    }

    void move(u64 pointer, ptx::Space space, Action action) {
        BulkSide side(op_, warp_, action);
        if (mode_.dimensions != 0 && space == ptx::Space::global) {
            for (std::size_t row = 0; row < data_.size() / row_bytes(); ++row) {
                add_row(side, row);
            }
            return side.finish();
        }
        // With a swizzle, a row takes up all of its width.
        const std::size_t row = map_.swizzle_bytes != 0 ? row_bytes() : bulk_piece;
        const std::size_t pitch = std::max<std::size_t>(row, map_.swizzle_bytes);
        for (std::size_t at = 0; at < data_.size(); at += bulk_piece) {
            side.add(swizzled(pointer + at / row * pitch + at % row, map_.swizzle_bytes),
                     &data_[at], bulk_piece);
        }
        side.finish();
    }

    // What lies outside the tensor is left alone, except that a store fills a row's last piece.
    void add_row(BulkSide& side, std::size_t row) {
        u64 start = map_.start;
        for (std::size_t i = 1, rest = row; i < map_.dimensions; rest /= count_along(i++)) {
            const u64 index =
                operand<s32>(op_.details->slots[i]) + rest % count_along(i) * map_.steps[i];
            if (index >= map_.sizes[i]) {
                return;
            }
            start += index * map_.strides[i];
        }
        const u64 element = map_.strides[0], end = map_.sizes[0] * element;
        const u64 first = operand<s32>(op_.details->slots[0]) * element;
        for (u64 at = 0, bytes = 0; at < row_bytes(); at += bytes) {
            const u64 offset = first + at;
            bytes = mode_.to == ptx::Space::shared && offset < end && end - offset < bulk_piece
                        ? element
                        : bulk_piece - at % bulk_piece;
            if (offset < end) {
                side.add(start + offset, &data_[row * row_bytes() + at], bytes);
            }
        }
    }

    const Op& op_;
    Warp& warp_;
    const BulkMode mode_;
    TensorMap map_{};
    std::vector<std::byte> data_;
};

const Op* copy_in_bulk(const Op& op, Warp& warp) {
    for_each_lane(warp.lanes, [&](int lane) {
        warp.issuer = lane;
        BulkCopy(op, warp).run();
    });
    warp.issuer = -1;
    return &op + 1;
}

// The slots are the address, the barrier, and the values. The mode is the size of each of those.
const Op* store_with_barrier(const Op& op, Warp& warp) {
    for_each_lane(warp.lanes, [&](int lane) {
        std::array<std::byte, 16 * std::size_t{warp_size}> data{};
        const std::size_t bytes = op.details->slots.size() * op.mode;
        for (std::size_t at = 0; at < bytes; at += op.mode) {
            std::memcpy(&data[lane * bytes + at],
                        warp.values<std::byte>(op.details->slots[at / op.mode]) +
                            std::size_t{op.mode} * lane,
                        op.mode);
        }
        warp.issuer = lane;
        move_pieces(op, warp,
                    {warp.values<u64>(op.slots[0]), 1U << lane, static_cast<unsigned>(bytes),
                     ptx::Space::shared, AsyncKind::bulk_load},
                    Action::store, data.data());
        complete_bytes(op, warp, warp.values<u64>(op.slots[1])[lane], bytes);
    });
    warp.issuer = -1;
    return &op + 1;
}

} // namespace

void decode_bulk_copy(Decoder& d) {
    d.program().has_async_proxy = true;
    d.needs(90);
    if (decode_group(d, AsyncKind::bulk_store)) {
        return;
    }
    d.ignore({"L2", "tile"});
    const int dimensions = d.has("tensor") ? 1 + d.choice({"1d", "2d", "3d", "4d", "5d"}) : 0;
    const BulkMode mode{d.space(), d.space(), static_cast<u8>(dimensions),
                        d.has("multicast::cluster")};
    if (d.has("prefetch")) {
        return;
    }
    const bool is_load = mode.to == ptx::Space::shared;
    require(d.has(is_load ? "mbarrier::complete_tx::bytes" : "bulk_group"));
    const std::size_t barrier = dimensions == 0 ? 3 : 2;
    const Slot zero = d.constant(0, b64);
    Details details{
        .text =
            "Both addresses of a bulk copy must be multiples of 16 bytes. Pad each row to that."};
    for (const ptx::Operand& coordinate : d.operand(is_load ? 1 : 0).parts) {
        details.slots.push_back(d.source(coordinate, b32));
    }
    require(std::ssize(details.slots) == dimensions);
    d.add_details(d.emit(copy_in_bulk,
                         {d.pointer(d.operand(0)), d.pointer(d.operand(1)),
                          dimensions == 0 ? d.source(2, b32) : zero,
                          is_load ? d.pointer(d.operand(barrier)) : zero,
                          mode.is_multicast ? d.source(barrier + 1, b16) : zero},
                         std::bit_cast<u32>(mode))) = std::move(details);
}

void decode_async_store(Decoder& d) {
    d.needs(90);
    d.ignore({"weak", "v2", "v4"});
    require(d.space() == ptx::Space::shared && d.has("mbarrier::complete_tx::bytes"));
    const Type type = d.type();
    const ptx::Operand& values = d.operand(1);
    Details details{.text = "The address must be a multiple of the size of what is stored."};
    for (const ptx::Operand& value :
         values.parts.empty() ? std::span(&values, 1) : std::span(values.parts)) {
        details.slots.push_back(d.source(value, type));
    }
    const std::size_t bytes = details.slots.size() * type.bytes();
    require(type.bytes() >= 4 && bytes <= 16 && std::has_single_bit(bytes));
    d.add_details(d.emit(store_with_barrier, {d.pointer(d.operand(0)), d.pointer(d.operand(2))},
                         type.bytes())) = std::move(details);
}

} // namespace gpulab::emulator
