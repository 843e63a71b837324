// Stable sorts of a block's tile. One thread finds every key's place, and then all move their
// items.
#pragma once

#include "block_arrange.h"
#include "block_combine.h"

#include <algorithm>

namespace cub {
namespace detail {

template <class Key, class Value, int count>
union SortStorage {
    Key keys[count];
    Value values[count];
    unsigned short places[count];
};

template <class Key, class Value, int threads, int items>
class BlockSort : public BlockAlgorithm<SortStorage<Key, Value, threads * items>> {
public:
    using BlockSort::BlockAlgorithm::BlockAlgorithm;

protected:
    // Items from `valid` on stay where they are. `values` may be left out.
    template <int stripe, class Less, class... Values>
    GPULAB_INLINE void sort(Less less, int valid, Key (&keys)[items], Values&... values) {
        auto& storage = this->storage_;
        const int thread = this->rank();
        store<1>(thread, storage.keys, keys);
        __syncthreads();
        if (thread == 0) {
            find_places(less, min(valid, threads * items));
        }
        __syncthreads();
        int places[items];
        load<1>(thread, storage.places, places);
        const Arrangement<stripe, items> wanted = {thread};
        __syncthreads();
        exchange(storage.keys, keys, places, keys, wanted);
        ((__syncthreads(), exchange(storage.values, values, places, values, wanted)), ...);
    }

private:
    // Out of line, so that only one thread's stack has to hold the whole tile.
    template <class Less>
    __attribute__((noinline)) void find_places(Less less, int valid) {
        auto& storage = this->storage_;
        unsigned short order[threads * items];
        for (int place = 0; place < threads * items; ++place) {
            order[place] = place;
        }
        std::sort(order, order + valid, [&](int a, int b) {
            return a < b ? !less(storage.keys[b], storage.keys[a])
                         : a != b && less(storage.keys[a], storage.keys[b]);
        });
        for (int place = 0; place < threads * items; ++place) {
            storage.places[order[place]] = place;
        }
    }
};

} // namespace detail

template <class Key, int x, int items, class Value = NullType, int radix_bits = 4,
          bool memoize = true, BlockScanAlgorithm = BLOCK_SCAN_WARP_SCANS, auto bank_size = 0,
          int y = 1, int z = 1, int legacy_architecture = 0>
class BlockRadixSort : public detail::BlockSort<Key, Value, x * y * z, items> {
public:
    using BlockRadixSort::BlockSort::BlockSort;

#define GPULAB_SORT(name, descends, stripe)                                                        \
    GPULAB_INLINE void name(Key(&keys)[items], int begin_bit = 0, int end_bit = 8 * sizeof(Key)) { \
        this->template sort<stripe>(detail::RadixOrder{descends, begin_bit, end_bit}, INT_MAX,     \
                                    keys);                                                         \
    }                                                                                              \
    GPULAB_INLINE void name(Key(&keys)[items], Value(&values)[items], int begin_bit = 0,           \
                            int end_bit = 8 * sizeof(Key)) {                                       \
        this->template sort<stripe>(detail::RadixOrder{descends, begin_bit, end_bit}, INT_MAX,     \
                                    keys, values);                                                 \
    }
    GPULAB_SORT(Sort, false, 1)
    GPULAB_SORT(SortDescending, true, 1)
    GPULAB_SORT(SortBlockedToStriped, false, (x * y * z))
    GPULAB_SORT(SortDescendingBlockedToStriped, true, (x * y * z))
#undef GPULAB_SORT
};

template <class Key, int x, int items, class Value = NullType, int y = 1, int z = 1>
class BlockMergeSort : public detail::BlockSort<Key, Value, x * y * z, items> {
public:
    using BlockMergeSort::BlockSort::BlockSort;

    template <class Less>
    GPULAB_INLINE void Sort(Key (&keys)[items], Less less, int valid = INT_MAX,
                            Key /*beyond*/ = {}) {
        this->template sort<1>(less, valid, keys);
    }
    template <class Less>
    GPULAB_INLINE void Sort(Key (&keys)[items], Value (&values)[items], Less less,
                            int valid = INT_MAX, Key /*beyond*/ = {}) {
        this->template sort<1>(less, valid, keys, values);
    }
    template <class... Arguments>
    GPULAB_INLINE void StableSort(Arguments&&... arguments) {
        Sort(arguments...);
    }
};

} // namespace cub
