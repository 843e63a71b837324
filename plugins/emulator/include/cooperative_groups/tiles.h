// Groups that are cut from a block, whose members exchange values.
#pragma once

#include "groups.h"

GPULAB_BOTH_SIDES_BEGIN

namespace cooperative_groups {

// Lanes of one warp: a small tile or a coalesced group. Ranks and returned masks count within the
// group.
class lane_group : public thread_group {
public:
    explicit lane_group(unsigned lanes) : thread_group(Kind::lanes, lanes) {}

    // The caller's part of `parent`, cut into parts of `width` threads.
    lane_group(const thread_group& parent, unsigned width)
        : thread_group(Kind::lanes), part_(parent.thread_rank() / width),
          parts_((parent.size() + width - 1) / width) {
        const unsigned first = part_ * width % warpSize;
        const unsigned ranks = ~0U >> (warpSize - width) << first;
        lanes_ = parent.lanes_ != ~0U ? lane_group(parent.lanes_).to_lanes(ranks) : ranks;
    }

    unsigned meta_group_rank() const { return part_; }
    unsigned meta_group_size() const { return parts_; }

    template <class T>
    T shfl(T value, unsigned rank) const {
        return gpulab::emulator::shuffle(lanes_, value, lane_of(rank % size()));
    }
    template <class T>
    T shfl_up(T value, unsigned delta) const {
        return shfl(value, thread_rank() - (delta <= thread_rank() ? delta : 0));
    }
    template <class T>
    T shfl_down(T value, unsigned delta) const {
        return shfl(value, thread_rank() + (delta < size() - thread_rank() ? delta : 0));
    }
    template <class T>
    T shfl_xor(T value, unsigned flip) const {
        return shfl(value, thread_rank() ^ (flip < size() ? flip : 0));
    }

    int any(int vote) const { return __any_sync(lanes_, vote); }
    int all(int vote) const { return __all_sync(lanes_, vote); }
    unsigned ballot(int vote) const { return to_ranks(__ballot_sync(lanes_, vote)); }
    template <class T>
    unsigned match_any(T value) const {
        return to_ranks(__match_any_sync(lanes_, value));
    }
    template <class T>
    unsigned match_all(T value, int& same) const {
        return to_ranks(__match_all_sync(lanes_, value, &same));
    }

    // The lanes of the members whose ranks are the set bits.
    unsigned to_lanes(unsigned ranks) const {
        unsigned lanes = 0;
        for (unsigned rest = lanes_; rest != 0; rest &= rest - 1, ranks >>= 1) {
            lanes |= ranks & 1 ? rest & -rest : 0;
        }
        return lanes;
    }

private:
    unsigned lane_of(unsigned rank) const {
        unsigned rest = lanes_;
        for (; rank > 0; --rank) {
            rest &= rest - 1;
        }
        return __ffs(rest) - 1;
    }

    unsigned to_ranks(unsigned lanes) const {
        unsigned ranks = 0;
        for (unsigned rest = lanes_, rank = 0; rest != 0; rest &= rest - 1, ++rank) {
            ranks |= lanes & rest & -rest ? 1U << rank : 0;
        }
        return ranks;
    }

    unsigned part_ = 0;
    unsigned parts_ = 1;
};

// A tile of several warps, which meet in shared memory. It is a template so that only programs
// with such tiles have that memory.
template <class = void>
class warp_group : public thread_group {
public:
    // Every thread of `parent` must come.
    warp_group(const thread_group& parent, unsigned width)
        : thread_group(Kind::warps), part_(parent.thread_rank() / width),
          parts_((parent.size() + width - 1) / width) {
        if (parent.size() % width != 0) {
            gpulab_emulator_trap("cuts a group into tiles whose size does not divide the group's");
        }
        width_ = width;
        // Each tile of each size has a counter. All are reset when a block is cut, while none is in
        // use.
        unsigned* const arrivals = memory().arrivals;
        arrivals_ = arrivals + (most_threads + gpulab::emulator::thread_rank()) / width;
        if (parent.kind_ != Kind::warps) {
            thread_block::sync();
            if (thread_block::thread_rank() < most_warps) {
                arrivals[thread_block::thread_rank()] = 0;
            }
            thread_block::sync();
        }
    }

    unsigned meta_group_rank() const { return part_; }
    unsigned meta_group_size() const { return parts_; }

    // All members must ask for the same rank.
    template <class T>
    T shfl(T value, unsigned rank) const {
        const T own = gpulab::emulator::shuffle(~0U, value, rank % warpSize);
        return combine_warps(own, [](T, T later) { return later; }, rank % size() / warpSize + 1);
    }
    int any(int vote) const {
        const auto either = [](int a, int b) { return a | b; };
        return combine_warps(__any_sync(~0U, vote), either, size() / warpSize);
    }
    int all(int vote) const { return !any(!vote); }

    // Combines the values of the last lanes of the first `warps` warps, or of the first alone if 0.
    template <class T, class Combine>
    T combine_warps(T value, Combine combine, unsigned warps) const {
        static_assert(sizeof(T) <= 8, "tiles of several warps exchange values of up to 8 bytes");
        const unsigned own_warp = thread_rank() / warpSize;
        uint64_t* const slots = memory().values + thread_block::thread_rank() / warpSize - own_warp;
        if (gpulab::emulator::lane() == warpSize - 1) {
            slots[own_warp] = gpulab::emulator::to_bits(value);
        }
        sync();
        for (unsigned warp = 0; warp < max(warps, 1U); ++warp) {
            const uint64_t bits = slots[warp];
            T next = value;
            __builtin_memcpy(static_cast<void*>(&next), &bits, sizeof next);
            value = warp == 0 ? next : combine(value, next);
        }
        sync();
        return value;
    }

private:
    static constexpr unsigned most_threads = 1024;
    static constexpr unsigned most_warps = most_threads / warpSize;

    struct Shared {
        unsigned arrivals[most_warps];
        uint64_t values[most_warps];
    };

    static Shared& memory() {
        static __shared__ Shared room;
        return room;
    }

    unsigned part_;
    unsigned parts_;
};

class coalesced_group : public lane_group {
public:
    using lane_group::lane_group;
};

template <unsigned width, class Parent = void>
class thread_block_tile;

template <unsigned width>
class thread_block_tile<width, void>
    : public std::conditional_t<(width > 32), warp_group<>, lane_group> {
    static_assert(width >= 1 && width <= 1024 && (width & (width - 1)) == 0,
                  "the size of a tile must be a power of two from 1 to 1024");

public:
    explicit thread_block_tile(const thread_group& parent)
        requires(width > 32)
        : warp_group<>(parent, width) {}
    explicit thread_block_tile(const thread_group& parent)
        requires(width <= 32)
        : lane_group(parent, width) {}
    static constexpr unsigned num_threads() { return width; }
    static constexpr unsigned size() { return width; }
    static unsigned thread_rank() { return gpulab::emulator::thread_rank() % width; }
};

template <unsigned width, class Parent>
class thread_block_tile : public thread_block_tile<width> {
public:
    using thread_block_tile<width>::thread_block_tile;
};

} // namespace cooperative_groups

GPULAB_BOTH_SIDES_END
