// Reductions and scans in a warp, or in each of its groups of `width` lanes. They use shuffles.
#pragma once

#include "types.h"

namespace cub {
namespace detail {

// The group of `width` lanes that the caller is in.
struct Lanes {
    int width;
    int rank = static_cast<int>(gpulab::emulator::lane()) % width;
    int first = static_cast<int>(gpulab::emulator::lane()) - rank;

    // A source outside the group gives the caller's own value.
    template <class T>
    T get(T value, int source, GPULAB_SITE) const {
        const unsigned mask = ~0U >> (warpSize - width) << first;
        using Bytes = Uninitialized<T>; // may be shuffled even if T has constructors
        Bytes bytes;
        __builtin_memcpy(&bytes, &value, sizeof value);
        bytes = gpulab::emulator::shuffle(
            mask, bytes, first + (source >= 0 && source < width ? source : rank), site);
        return bytes.Alias();
    }

    // Each lane gets the total of itself and the lanes after it, up to before `end`.
    template <class T, class Combine>
    T reduce(T value, Combine combine, int end) const {
        for (int distance = 1; distance < width; distance *= 2) {
            const bool has_partner = rank + distance < min(end, width);
            const T later = get(value, has_partner ? rank + distance : rank);
            value = has_partner ? static_cast<T>(combine(value, later)) : value;
        }
        return value;
    }

    template <class T, class Combine>
    T scan(T value, Combine combine) const {
        for (int distance = 1; distance < width; distance *= 2) {
            const T earlier = get(value, rank - distance);
            value = rank >= distance ? static_cast<T>(combine(earlier, value)) : value;
        }
        return value;
    }

    // One past the first lane from the caller on that `is_tail`.
    int segment_end(bool is_tail) const { return reduce(is_tail ? rank + 1 : width, Min(), width); }
};

} // namespace detail

// The first lane gets the result.
template <class T, int width = 32, int legacy_architecture = 0>
class WarpReduce {
public:
    struct TempStorage {};
    WarpReduce(TempStorage&) {}

    template <class Combine>
    T Reduce(T value, Combine combine, int valid = width) {
        return lanes_.reduce(value, combine, valid);
    }
    T Sum(T value, int valid = width) { return Reduce(value, cub::Sum(), valid); }
    T Max(T value, int valid = width) { return Reduce(value, cub::Max(), valid); }
    T Min(T value, int valid = width) { return Reduce(value, cub::Min(), valid); }

    template <class Flag, class Combine>
    T TailSegmentedReduce(T value, Flag is_tail, Combine combine) {
        return Reduce(value, combine, lanes_.segment_end(is_tail));
    }
    template <class Flag, class Combine>
    T HeadSegmentedReduce(T value, Flag is_head, Combine combine) {
        return TailSegmentedReduce(value, lanes_.get(is_head, lanes_.rank + 1), combine);
    }
    template <class Flag>
    T TailSegmentedSum(T value, Flag is_tail) {
        return TailSegmentedReduce(value, is_tail, cub::Sum());
    }
    template <class Flag>
    T HeadSegmentedSum(T value, Flag is_head) {
        return HeadSegmentedReduce(value, is_head, cub::Sum());
    }

private:
    detail::Lanes lanes_{width};
};

template <class T, int width = 32, int legacy_architecture = 0>
class WarpScan {
public:
    struct TempStorage {};
    WarpScan(TempStorage&) {}

    T Broadcast(T value, unsigned source) { return lanes_.get(value, static_cast<int>(source)); }

    // In all of these, `total` may be left out.
    template <class Combine>
    void InclusiveScan(T value, T& result, Combine combine, std::same_as<T> auto&... total) {
        result = lanes_.scan(value, combine);
        ((total = Broadcast(result, width - 1)), ...);
    }
    template <class Combine>
        requires std::is_invocable_v<Combine, T, T>
    void ExclusiveScan(T value, T& result, Combine combine, std::same_as<T> auto&... total) {
        InclusiveScan(value, value, combine, total...);
        result = lanes_.get(value, lanes_.rank - 1);
    }
    template <class Combine>
        requires std::is_invocable_v<Combine, T, T>
    void ExclusiveScan(T value, T& result, T initial, Combine combine,
                       std::same_as<T> auto&... total) {
        ExclusiveScan(value, value, combine, total...);
        result = lanes_.rank == 0 ? initial : static_cast<T>(combine(initial, value));
    }
    void InclusiveSum(T value, T& result, std::same_as<T> auto&... total) {
        InclusiveScan(value, result, Sum(), total...);
    }
    void ExclusiveSum(T value, T& result, std::same_as<T> auto&... total) {
        ExclusiveScan(value, result, T{}, Sum(), total...);
    }

    template <class... Rest>
    void Scan(T value, T& inclusive, T& exclusive, Rest... initial_and_combine) {
        ExclusiveScan(value, exclusive, initial_and_combine...);
        auto combine = (initial_and_combine, ...);
        inclusive = lanes_.rank == 0 && sizeof...(Rest) == 1
                        ? value
                        : static_cast<T>(combine(exclusive, value));
    }

private:
    detail::Lanes lanes_{width};
};

} // namespace cub
