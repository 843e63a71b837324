// Reductions, scans and histograms in a block. As with NVIDIA's, storage may be used again only
// after a __syncthreads(), and the choice of algorithm does not change the result.
#pragma once

#include "warp.h"

namespace cub {

enum BlockReduceAlgorithm {
    BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY,
    BLOCK_REDUCE_RAKING,
    BLOCK_REDUCE_WARP_REDUCTIONS,
    BLOCK_REDUCE_WARP_REDUCTIONS_NONDETERMINISTIC
};
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };
enum BlockHistogramAlgorithm { BLOCK_HISTO_SORT, BLOCK_HISTO_ATOMIC };

namespace detail {

template <class T, int threads>
struct WarpTotals {
    static constexpr int warps = (threads + 31) / 32;
    T of[warps];
    T prefix;

    // The caller's warp, of which the block's last may be short.
    static Lanes lanes() {
        const int thread = static_cast<int>(gpulab::emulator::thread_rank());
        return {min(32, threads - thread / 32 * 32), thread % 32, 0};
    }
};

template <class T, int items, class Combine>
GPULAB_INLINE T combine_items(const T (&values)[items], Combine combine) {
    T total = values[0];
    for (int item = 1; item < items; ++item) {
        total = combine(total, values[item]);
    }
    return total;
}

} // namespace detail

// Only the first thread gets the result.
template <class T, int x, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int y = 1, int z = 1,
          int legacy_architecture = 0>
class BlockReduce : public detail::BlockAlgorithm<detail::WarpTotals<T, x * y * z>> {
public:
    using BlockReduce::BlockAlgorithm::BlockAlgorithm;

    template <class Combine>
    GPULAB_INLINE T Reduce(T value, Combine combine, int valid = x * y * z) {
        auto& totals = this->storage_;
        const int thread = this->rank();
        value = totals.lanes().reduce(value, combine, valid - thread / 32 * 32);
        if (thread % 32 == 0) {
            totals.of[thread / 32] = value;
        }
        __syncthreads();
        for (int warp = 1; thread == 0 && warp < totals.warps && warp * 32 < valid; ++warp) {
            value = combine(value, totals.of[warp]);
        }
        return value;
    }
    template <int items, class Combine>
    GPULAB_INLINE T Reduce(const T (&values)[items], Combine combine) {
        return Reduce(detail::combine_items(values, combine), combine);
    }
    GPULAB_INLINE T Sum(T value, int valid = x * y * z) { return Reduce(value, cub::Sum(), valid); }
    template <int items>
    GPULAB_INLINE T Sum(const T (&values)[items]) {
        return Reduce(values, cub::Sum());
    }
};

// An input is one value or an array of them. The last argument may be left out, or be a T that gets
// the block's total, or be a function that is given that total and returns what comes before the
// block.
template <class T, int x, BlockScanAlgorithm = BLOCK_SCAN_RAKING, int y = 1, int z = 1,
          int legacy_architecture = 0>
class BlockScan : public detail::BlockAlgorithm<detail::WarpTotals<T, x * y * z>> {
    template <class Combine>
    static constexpr bool combines = std::is_invocable_v<Combine, T, T>;

public:
    using BlockScan::BlockAlgorithm::BlockAlgorithm;

    template <class In, class Out, class Combine, class... Last>
        requires combines<Combine>
    GPULAB_INLINE void InclusiveScan(const In& input, Out& output, Combine combine, Last&... last) {
        scan<true>(input, output, nullptr, combine, last...);
    }
    template <class In, class Out, class Combine, class... Last>
        requires combines<Combine>
    GPULAB_INLINE void InclusiveScan(const In& input, Out& output, T initial, Combine combine,
                                     Last&... last) {
        scan<true>(input, output, &initial, combine, last...);
    }
    template <class In, class Out, class Combine, class... Last>
        requires combines<Combine>
    GPULAB_INLINE void ExclusiveScan(const In& input, Out& output, Combine combine, Last&... last) {
        scan<false>(input, output, nullptr, combine, last...);
    }
    template <class In, class Out, class Combine, class... Last>
        requires combines<Combine>
    GPULAB_INLINE void ExclusiveScan(const In& input, Out& output, T initial, Combine combine,
                                     Last&... last) {
        scan<false>(input, output, &initial, combine, last...);
    }
    template <class In, class Out, class... Last>
    GPULAB_INLINE void InclusiveSum(const In& input, Out& output, Last&... last) {
        scan<true>(input, output, nullptr, Sum(), last...);
    }
    template <class In, class Out, class... Last>
    GPULAB_INLINE void ExclusiveSum(const In& input, Out& output, Last&... last) {
        const T zero = {};
        scan<false>(input, output, &zero, Sum(), last...);
    }

private:
    template <bool inclusive, class Combine, class... Last>
    GPULAB_INLINE void scan(T input, T& output, const T* initial, Combine combine, Last&... last) {
        T values[] = {input};
        scan<inclusive>(values, values, initial, combine, last...);
        output = values[0];
    }

    template <bool inclusive, int items, class Combine, class... Last>
    GPULAB_INLINE void scan(const T (&input)[items], T (&output)[items], const T* initial,
                            Combine combine, Last&... last) {
        auto& totals = this->storage_;
        const detail::Lanes lanes = totals.lanes();
        const int own_warp = this->rank() / 32;
        const T through = lanes.scan(detail::combine_items(input, combine), combine);
        const T of_lanes = lanes.get(through, lanes.rank - 1);
        if (lanes.rank == lanes.width - 1) {
            totals.of[own_warp] = through;
        }
        __syncthreads();
        (finish(last, initial, combine), ...);

        bool has_any = initial != nullptr;
        T running = has_any ? *initial : input[0];
        const auto add = [&](T next) {
            running = has_any ? static_cast<T>(combine(running, next)) : next;
            has_any = true;
        };
        for (int warp = 0; warp < own_warp; ++warp) {
            add(totals.of[warp]);
        }
        if (lanes.rank > 0) {
            add(of_lanes);
        }
        for (int item = 0; item < items; ++item) {
            const T before = running;
            add(input[item]);
            output[item] = inclusive ? running : before;
        }
    }

    template <class Last, class Combine>
    GPULAB_INLINE void finish(Last& last, const T*& initial, Combine combine) {
        auto& totals = this->storage_;
        if constexpr (std::is_invocable_v<Last&, T>) {
            if (this->rank() < 32) {
                const T prefix = last(detail::combine_items(totals.of, combine));
                if (this->rank() == 0) {
                    totals.prefix = prefix;
                }
            }
            __syncthreads();
            initial = &totals.prefix;
        } else {
            last = detail::combine_items(totals.of, combine);
        }
    }
};

template <class T, int x, int items, int bins, BlockHistogramAlgorithm = BLOCK_HISTO_SORT,
          int y = 1, int z = 1, int legacy_architecture = 0>
class BlockHistogram : public detail::BlockAlgorithm<NullType> {
public:
    using BlockAlgorithm::BlockAlgorithm;

    template <class Count>
    GPULAB_INLINE void InitHistogram(Count* histogram) {
        for (int bin = rank(); bin < bins; bin += x * y * z) {
            histogram[bin] = 0;
        }
    }
    template <class Count>
    GPULAB_INLINE void Composite(const T (&values)[items], Count* histogram) {
        for (const T& value : values) {
            gpulab::emulator::update(histogram + value, [](Count old) { return old + 1; });
        }
    }
    template <class Count>
    GPULAB_INLINE void Histogram(const T (&values)[items], Count* histogram) {
        InitHistogram(histogram);
        __syncthreads();
        Composite(values, histogram);
    }
};

} // namespace cub
