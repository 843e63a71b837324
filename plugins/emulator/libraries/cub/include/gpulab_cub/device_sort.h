// Stable sorts over the whole device.
#pragma once

#include "device.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace cub {
namespace detail {

// An array to be sorted, and where the result goes, which may be the same place.
template <class In, class Out>
struct Column {
    In in;
    Out out;

    std::vector<ValueOf<In>> copy(Count first, Count last) const {
        std::vector<ValueOf<In>> values;
        for (Count index = first; index < last; ++index) {
            values.push_back(at(in, index));
        }
        return values;
    }
};

template <class In, class Out>
Column<In, Out> column(In in, Out out) {
    return {in, out};
}

// The result is left in the current buffer.
template <class T>
Column<T*, T*> column(const DoubleBuffer<T>& buffers) {
    return {buffers.Current(), buffers.Current()};
}

// `values` may be left out.
template <class Less, class Keys, class... Values>
void sort(Count first, Count last, Less less, Keys keys, Values... values) {
    const auto unsorted = keys.copy(first, last);
    std::vector<Count> order(unsorted.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](Count a, Count b) { return less(unsorted[a], unsorted[b]); });
    const auto place = [&](auto out, const auto& from) {
        for (Count index = first; index < last; ++index) {
            out[index] = from[order[index - first]];
        }
    };
    place(keys.out, unsorted);
    (place(values.out, values.copy(first, last)), ...);
}

template <class Begins, class Ends, class... Rest>
void sort_segments(Count segments, Begins begins, Ends ends, Rest... rest) {
    for (Count segment = 0; segment < segments; ++segment) {
        detail::sort(at(begins, segment), at(ends, segment), rest...);
    }
}

} // namespace detail

// Defines a sort of keys and one of pairs, each for two arrays and for a DoubleBuffer. The further
// arguments are the parameters that follow those. `work` is a macro that is given the columns.
#define GPULAB_SORTS(prefix, suffix, descends, work, ...)                                          \
    template <class Key>                                                                           \
    GPULAB_CUB(prefix##Keys##suffix, const Key* keys, Key* keys_out, __VA_ARGS__) {                \
        GPULAB_CUB_RUN(work(descends, detail::column(keys, keys_out)));                            \
    }                                                                                              \
    template <class Key>                                                                           \
    GPULAB_CUB(prefix##Keys##suffix, DoubleBuffer<Key>& keys, __VA_ARGS__) {                       \
        GPULAB_CUB_RUN(work(descends, detail::column(keys)));                                      \
    }                                                                                              \
    template <class Key, class Value>                                                              \
    GPULAB_CUB(prefix##Pairs##suffix, const Key* keys, Key* keys_out, const Value* values,         \
               Value* values_out, __VA_ARGS__) {                                                   \
        GPULAB_CUB_RUN(                                                                            \
            work(descends, detail::column(keys, keys_out), detail::column(values, values_out)));   \
    }                                                                                              \
    template <class Key, class Value>                                                              \
    GPULAB_CUB(prefix##Pairs##suffix, DoubleBuffer<Key>& keys, DoubleBuffer<Value>& values,        \
               __VA_ARGS__) {                                                                      \
        GPULAB_CUB_RUN(work(descends, detail::column(keys), detail::column(values)));              \
    }
#define GPULAB_BOTH_WAYS(prefix, work, ...)                                                        \
    GPULAB_SORTS(prefix, , false, work, __VA_ARGS__)                                               \
    GPULAB_SORTS(prefix, Descending, true, work, __VA_ARGS__)
#define GPULAB_BITS int begin_bit = 0, int end_bit = 8 * sizeof(Key)
#define GPULAB_SEGMENTS detail::Count /*count*/, detail::Count segments, auto begins, auto ends

#define GPULAB_WHOLE(descends, ...)                                                                \
    detail::sort(0, count, detail::RadixOrder{descends, begin_bit, end_bit}, __VA_ARGS__)
#define GPULAB_SEGMENTS_BY_BITS(descends, ...)                                                     \
    detail::sort_segments(segments, begins, ends,                                                  \
                          detail::RadixOrder{descends, begin_bit, end_bit}, __VA_ARGS__)
#define GPULAB_SEGMENTS_BY_VALUE(descends, ...)                                                    \
    detail::sort_segments(segments, begins, ends,                                                  \
                          detail::RadixOrder{descends, 0, 8 * sizeof(Key)}, __VA_ARGS__)

struct DeviceRadixSort {
    GPULAB_BOTH_WAYS(Sort, GPULAB_WHOLE, detail::Count count, GPULAB_BITS)
};

struct DeviceSegmentedRadixSort {
    GPULAB_BOTH_WAYS(Sort, GPULAB_SEGMENTS_BY_BITS, GPULAB_SEGMENTS, GPULAB_BITS)
};

struct DeviceSegmentedSort {
    GPULAB_BOTH_WAYS(Sort, GPULAB_SEGMENTS_BY_VALUE, GPULAB_SEGMENTS)
    GPULAB_BOTH_WAYS(StableSort, GPULAB_SEGMENTS_BY_VALUE, GPULAB_SEGMENTS)
};

#undef GPULAB_SEGMENTS_BY_VALUE
#undef GPULAB_SEGMENTS_BY_BITS
#undef GPULAB_WHOLE
#undef GPULAB_SEGMENTS
#undef GPULAB_BITS
#undef GPULAB_BOTH_WAYS
#undef GPULAB_SORTS

struct DeviceMergeSort {
#define GPULAB_MERGE_SORTS(prefix)                                                                 \
    GPULAB_CUB(prefix##Keys, auto keys, detail::Count count, auto less) {                          \
        GPULAB_CUB_RUN(detail::sort(0, count, less, detail::column(keys, keys)));                  \
    }                                                                                              \
    GPULAB_CUB(prefix##KeysCopy, auto keys, auto keys_out, detail::Count count, auto less) {       \
        GPULAB_CUB_RUN(detail::sort(0, count, less, detail::column(keys, keys_out)));              \
    }                                                                                              \
    GPULAB_CUB(prefix##Pairs, auto keys, auto values, detail::Count count, auto less) {            \
        GPULAB_CUB_RUN(detail::sort(0, count, less, detail::column(keys, keys),                    \
                                    detail::column(values, values)));                              \
    }                                                                                              \
    GPULAB_CUB(prefix##PairsCopy, auto keys, auto values, auto keys_out, auto values_out,          \
               detail::Count count, auto less) {                                                   \
        GPULAB_CUB_RUN(detail::sort(0, count, less, detail::column(keys, keys_out),                \
                                    detail::column(values, values_out)));                          \
    }
    GPULAB_MERGE_SORTS(Sort)
    GPULAB_MERGE_SORTS(StableSort)
#undef GPULAB_MERGE_SORTS
};

} // namespace cub
