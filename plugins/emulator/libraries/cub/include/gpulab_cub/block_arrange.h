// Loads, stores and exchanges of a tile of which each thread holds several items, and comparisons
// of neighbours in it. A thread's items are consecutive in the blocked arrangement, and a block
// apart in the striped one.
#pragma once

#include "types.h"

namespace cub {

enum BlockLoadAlgorithm {
    BLOCK_LOAD_DIRECT,
    BLOCK_LOAD_STRIPED,
    BLOCK_LOAD_VECTORIZE,
    BLOCK_LOAD_TRANSPOSE,
    BLOCK_LOAD_WARP_TRANSPOSE,
    BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED
};
enum BlockStoreAlgorithm {
    BLOCK_STORE_DIRECT,
    BLOCK_STORE_STRIPED,
    BLOCK_STORE_VECTORIZE,
    BLOCK_STORE_TRANSPOSE,
    BLOCK_STORE_WARP_TRANSPOSE,
    BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED
};

namespace detail {

// Where in the tile a thread's items lie, when groups of `stripe` threads are striped. 1 is
// blocked.
template <int stripe, int items>
struct Arrangement {
    int thread;
    int operator[](int item) const {
        return thread / stripe * stripe * items + item * stripe + thread % stripe;
    }
};

template <int stripe, class Iterator, class T, int items, class... Fallback>
GPULAB_INLINE void load(int thread, Iterator from, T (&values)[items], int valid = INT_MAX,
                        Fallback... fallback) {
    for (int item = 0; item < items; ++item) {
        if (const int at = Arrangement<stripe, items>{thread}[item]; at < valid) {
            values[item] = from[at];
        } else {
            ((values[item] = fallback), ...);
        }
    }
}

template <int stripe, class Iterator, class T, int items>
GPULAB_INLINE void store(int thread, Iterator to, const T (&values)[items], int valid = INT_MAX) {
    for (int item = 0; item < items; ++item) {
        if (const int at = Arrangement<stripe, items>{thread}[item]; at < valid) {
            to[at] = values[item];
        }
    }
}

// Puts each item at its place in `tile`, and takes those of the other arrangement. A negative place
// leaves the item out.
template <class T, class Out, int items, class From, class To>
GPULAB_INLINE void exchange(T* tile, const T (&input)[items], const From& from,
                            Out (&output)[items], const To& to) {
    for (int item = 0; item < items; ++item) {
        if (from[item] >= 0) {
            tile[from[item]] = input[item];
        }
    }
    __syncthreads();
    for (int item = 0; item < items; ++item) {
        output[item] = tile[to[item]];
    }
}

} // namespace detail

// After the items may come how many of the tile are valid and, in a load, a value for the others.
#define GPULAB_DIRECT(name, function, stripe, ...)                                                 \
    template <__VA_ARGS__ __VA_OPT__(, ) class Iterator, class Items, class... Rest>               \
    GPULAB_INLINE void name(int thread, Iterator memory, Items& values, Rest... rest) {            \
        detail::function<stripe>(thread, memory, values, rest...);                                 \
    }
GPULAB_DIRECT(LoadDirectBlocked, load, 1)
GPULAB_DIRECT(LoadDirectBlockedVectorized, load, 1)
GPULAB_DIRECT(LoadDirectWarpStriped, load, 32)
GPULAB_DIRECT(LoadDirectStriped, load, threads, int threads)
GPULAB_DIRECT(StoreDirectBlocked, store, 1)
GPULAB_DIRECT(StoreDirectBlockedVectorized, store, 1)
GPULAB_DIRECT(StoreDirectWarpStriped, store, 32)
GPULAB_DIRECT(StoreDirectStriped, store, threads, int threads)
#undef GPULAB_DIRECT

// The algorithms that transpose give the same items as the direct one, which stands in for them.
template <class T, int x, int items, BlockLoadAlgorithm algorithm = BLOCK_LOAD_DIRECT, int y = 1,
          int z = 1, int legacy_architecture = 0>
class BlockLoad : public detail::BlockAlgorithm<NullType> {
public:
    using BlockAlgorithm::BlockAlgorithm;

    template <class Iterator, class... Rest>
    GPULAB_INLINE void Load(Iterator from, T (&values)[items], Rest... rest) {
        detail::load<(algorithm == BLOCK_LOAD_STRIPED ? x * y * z : 1)>(rank(), from, values,
                                                                        rest...);
    }
};

template <class T, int x, int items, BlockStoreAlgorithm algorithm = BLOCK_STORE_DIRECT, int y = 1,
          int z = 1, int legacy_architecture = 0>
class BlockStore : public detail::BlockAlgorithm<NullType> {
public:
    using BlockAlgorithm::BlockAlgorithm;

    template <class Iterator>
    GPULAB_INLINE void Store(Iterator to, const T (&values)[items], int valid = INT_MAX) {
        detail::store<(algorithm == BLOCK_STORE_STRIPED ? x * y * z : 1)>(rank(), to, values,
                                                                          valid);
    }
};

template <class T, int x, int items, bool time_slicing = false, int y = 1, int z = 1,
          int legacy_architecture = 0>
class BlockExchange : public detail::BlockAlgorithm<T[x * y * z * items]> {
    using Blocked = detail::Arrangement<1, items>;
    using WarpStriped = detail::Arrangement<(x * y * z < 32 ? x * y * z : 32), items>;
    using Striped = detail::Arrangement<x * y * z, items>;

public:
    using BlockExchange::BlockAlgorithm::BlockAlgorithm;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define GPULAB_EXCHANGE(Source, Target)                                                            \
    template <class Out>                                                                           \
    GPULAB_INLINE void Source##To##Target(const T(&input)[items], Out(&output)[items]) {           \
        detail::exchange(this->storage_, input, Source{this->rank()}, output,                      \
                         Target{this->rank()});                                                    \
    }                                                                                              \
    GPULAB_INLINE void Source##To##Target(T(&values)[items]) { Source##To##Target(values, values); }
#define GPULAB_SCATTER(name, Target)                                                               \
    template <class Out, class Rank>                                                               \
    GPULAB_INLINE void name(const T(&input)[items], Out(&output)[items],                           \
                            const Rank(&ranks)[items]) {                                           \
        detail::exchange(this->storage_, input, ranks, output, Target{this->rank()});              \
    }                                                                                              \
    template <class Rank>                                                                          \
    GPULAB_INLINE void name(T(&values)[items], const Rank(&ranks)[items]) {                        \
        name(values, values, ranks);                                                               \
    }
    // NOLINTEND(bugprone-macro-parentheses)
    GPULAB_EXCHANGE(Striped, Blocked)
    GPULAB_EXCHANGE(Blocked, Striped)
    GPULAB_EXCHANGE(WarpStriped, Blocked)
    GPULAB_EXCHANGE(Blocked, WarpStriped)
    GPULAB_SCATTER(ScatterToBlocked, Blocked)
    GPULAB_SCATTER(ScatterToStriped, Striped)
    GPULAB_SCATTER(ScatterToStripedGuarded, Striped)
#undef GPULAB_SCATTER
#undef GPULAB_EXCHANGE
};

namespace detail {

template <class T, int threads>
class Neighbours : public BlockAlgorithm<T[2][threads]> {
public:
    using Neighbours::BlockAlgorithm::BlockAlgorithm;

protected:
    // Sets each output to visit(item, its neighbour `step` away, the item's place). The item at the
    // edge of the tile has `outside` for a neighbour, or else its output is at_edge(item).
    template <int step, class Out, int items, class Visit, class AtEdge, class... Outside>
    GPULAB_INLINE void with_neighbours(const T (&input)[items], Out (&output)[items], Visit visit,
                                       AtEdge at_edge, Outside... outside) {
        const int thread = this->rank();
        T* const edges = this->storage_[step > 0];
        edges[thread] = input[step > 0 ? 0 : items - 1];
        __syncthreads();
        // In this order, the output may be the input.
        for (int item = step > 0 ? 0 : items - 1; item >= 0 && item < items; item += step) {
            const int place = thread * items + item;
            if (item + step >= 0 && item + step < items) {
                output[item] = visit(input[item], input[item + step], place);
            } else if (thread + step >= 0 && thread + step < threads) {
                output[item] = visit(input[item], edges[thread + step], place);
            } else if constexpr (sizeof...(Outside) == 1) {
                output[item] = visit(input[item], outside..., place);
            } else {
                output[item] = at_edge(input[item]);
            }
        }
    }
};

} // namespace detail

template <class T, int x, int y = 1, int z = 1, int legacy_architecture = 0>
class BlockAdjacentDifference : public detail::Neighbours<T, x * y * z> {
public:
    using BlockAdjacentDifference::Neighbours::Neighbours;

    template <class Out, int items, class Subtract, class... Outside>
    GPULAB_INLINE void SubtractLeft(const T (&input)[items], Out (&output)[items],
                                    Subtract subtract, Outside... outside) {
        subtract_at<-1>(input, output, subtract, outside...);
    }
    template <class Out, int items, class Subtract, class... Outside>
    GPULAB_INLINE void SubtractRight(const T (&input)[items], Out (&output)[items],
                                     Subtract subtract, Outside... outside) {
        subtract_at<1>(input, output, subtract, outside...);
    }

private:
    template <int step, class In, class Out, class Subtract, class... Outside>
    GPULAB_INLINE void subtract_at(const In& input, Out& output, Subtract subtract,
                                   Outside... outside) {
        const auto visit = [&](T item, T neighbour, int) { return subtract(item, neighbour); };
        this->template with_neighbours<step>(
            input, output, visit, [](T item) { return item; }, outside...);
    }
};

template <class T, int x, int y = 1, int z = 1, int legacy_architecture = 0>
class BlockDiscontinuity : public detail::Neighbours<T, x * y * z> {
public:
    using BlockDiscontinuity::Neighbours::Neighbours;

    template <class Flag, int items, class Differ, class... Outside>
    GPULAB_INLINE void FlagHeads(Flag (&flags)[items], const T (&input)[items], Differ differ,
                                 Outside... outside) {
        const auto visit = [&](T item, T before, int place) {
            return ask(differ, before, item, place);
        };
        this->template with_neighbours<-1>(input, flags, visit, [](T) { return 1; }, outside...);
    }
    template <class Flag, int items, class Differ, class... Outside>
    GPULAB_INLINE void FlagTails(Flag (&flags)[items], const T (&input)[items], Differ differ,
                                 Outside... outside) {
        const auto visit = [&](T item, T after, int place) {
            return ask(differ, item, after, place + 1);
        };
        this->template with_neighbours<1>(input, flags, visit, [](T) { return 1; }, outside...);
    }
    template <class Flag, int items, class Differ>
    GPULAB_INLINE void FlagHeadsAndTails(Flag (&heads)[items], Flag (&tails)[items],
                                         const T (&input)[items], Differ differ) {
        FlagHeads(heads, input, differ);
        FlagTails(tails, input, differ);
    }

private:
    template <class Differ>
    static bool ask(Differ& differ, const T& a, const T& b, int place_of_b) {
        if constexpr (std::is_invocable_v<Differ&, T, T, int>) {
            return differ(a, b, place_of_b);
        } else {
            return differ(a, b);
        }
    }
};

} // namespace cub
