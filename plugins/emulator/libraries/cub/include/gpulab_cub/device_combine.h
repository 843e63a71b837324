// Reductions, scans and histograms over the whole device.
#pragma once

#include "device.h"

#include <algorithm>
#include <optional>

namespace cub {
namespace detail {

struct Identity {
    template <class T>
    T operator()(T value) const {
        return value;
    }
};

template <class In, class Combine, class Initial, class Transform = Identity>
auto reduce(In in, Count first, Count last, Combine combine, Initial initial,
            Transform transform = {}) {
    const auto get = [&](Count index) { return transform(at(in, index)); };
    using T = std::decay_t<decltype(combine(initial, get(0)))>;
    return first < last ? static_cast<T>(combine(initial, fold<T>(get, first, last, combine)))
                        : static_cast<T>(initial);
}

template <class In, class Pick>
KeyValuePair<int, ValueOf<In>> find(In in, Count first, Count last, Pick pick,
                                    ValueOf<In> if_empty) {
    using Pair = KeyValuePair<int, ValueOf<In>>;
    const auto get = [&](Count index) {
        return Pair(static_cast<int>(index - first), at(in, index));
    };
    return first < last ? fold<Pair>(get, first, last, pick) : Pair(1, if_empty);
}

template <class In>
using Limits = std::numeric_limits<ValueOf<In>>;

// Scans in stretches, each of which starts from zero, so that floats keep their digits.
template <class T, class In, class Out, class Combine>
void scan(bool inclusive, In in, Out out, Count first, Count last, Combine combine,
          const T* initial) {
    constexpr Count stretch = 1024;
    std::optional<T> before = initial != nullptr ? std::optional(*initial) : std::nullopt, within;
    const auto join = [&](const std::optional<T>& a, const std::optional<T>& b) {
        return a && b ? std::optional<T>(combine(*a, *b)) : a ? a : b;
    };
    for (Count index = first; index < last; ++index) {
        const std::optional<T> earlier = within;
        within = join(within, static_cast<T>(at(in, index)));
        out[index] = *join(before, inclusive ? within : earlier);
        if (index % stretch == stretch - 1) {
            before = join(before, within);
            within.reset();
        }
    }
}

template <class In, class Out, class Combine>
void inclusive_scan(In in, Out out, Count first, Count last, Combine combine) {
    using T = std::decay_t<decltype(combine(at(in, 0), at(in, 0)))>;
    scan<T>(true, in, out, first, last, combine, nullptr);
}

template <class In, class Out, class Combine, class Initial>
void scan_from(Initial initial, bool inclusive, In in, Out out, Count first, Count last,
               Combine combine) {
    const std::decay_t<decltype(combine(initial, at(in, 0)))> start = initial;
    scan(inclusive, in, out, first, last, combine, &start);
}

} // namespace detail

#define GPULAB_IN_OUT(...) template <class In, class Out __VA_OPT__(, ) __VA_ARGS__>

struct DeviceReduce {
    GPULAB_IN_OUT(class Combine, class T)
    GPULAB_CUB(Reduce, In in, Out out, detail::Count count, Combine combine, T initial) {
        GPULAB_CUB_RUN(*out = detail::reduce(in, 0, count, combine, initial));
    }
    GPULAB_IN_OUT(class Combine, class Transform, class T)
    GPULAB_CUB(TransformReduce, In in, Out out, detail::Count count, Combine combine,
               Transform transform, T initial) {
        GPULAB_CUB_RUN(*out = detail::reduce(in, 0, count, combine, initial, transform));
    }
    GPULAB_IN_OUT()
    GPULAB_CUB(Sum, In in, Out out, detail::Count count) {
        GPULAB_CUB_RUN(*out = detail::reduce(in, 0, count, cub::Sum(),
                                             detail::OutputOf<Out, detail::ValueOf<In>>{}));
    }

#define GPULAB_EXTREME(Name, worst)                                                                \
    GPULAB_IN_OUT()                                                                                \
    GPULAB_CUB(Name, In in, Out out, detail::Count count) {                                        \
        GPULAB_CUB_RUN(*out = detail::find(in, 0, count, cub::Arg##Name(),                         \
                                           detail::Limits<In>::worst())                            \
                                  .value);                                                         \
    }                                                                                              \
    GPULAB_IN_OUT()                                                                                \
    GPULAB_CUB(Arg##Name, In in, Out out, std::integral auto count) {                              \
        GPULAB_CUB_RUN(*out = detail::find(in, 0, count, cub::Arg##Name(),                         \
                                           detail::Limits<In>::worst()));                          \
    }                                                                                              \
    GPULAB_IN_OUT(class Index)                                                                     \
    GPULAB_CUB(Arg##Name, In in, Out out, Index index, std::integral auto count) {                 \
        GPULAB_CUB_RUN(const auto best = detail::find(in, 0, count, cub::Arg##Name(),              \
                                                      detail::Limits<In>::worst());                \
                       *out = best.value; *index = best.key);                                      \
    }
    GPULAB_EXTREME(Min, max)
    GPULAB_EXTREME(Max, lowest)
#undef GPULAB_EXTREME

    GPULAB_IN_OUT(class Keys, class Unique, class Runs, class Combine)
    GPULAB_CUB(ReduceByKey, Keys keys, Unique unique, In in, Out out, Runs runs, Combine combine,
               detail::Count count) {
        return detail::run({scratch, bytes}, stream, __func__, [=]() mutable {
            detail::Count found = 0;
            detail::each_run(keys, count, Equality(), [&](detail::Count first, detail::Count last) {
                unique[found] = detail::at(keys, first);
                out[found++] = detail::reduce(in, first + 1, last, combine, detail::at(in, first));
            });
            *runs = found;
        });
    }
};

struct DeviceSegmentedReduce {
#define GPULAB_SEGMENTED(Name, result, ...)                                                        \
    GPULAB_IN_OUT(class Begins, class Ends)                                                        \
    GPULAB_CUB(Name, In in, Out out, detail::Count segments, Begins begins,                        \
               Ends ends __VA_OPT__(, ) __VA_ARGS__) {                                             \
        GPULAB_CUB_RUN(for (detail::Count segment = 0; segment < segments; ++segment) {            \
            const detail::Count first = detail::at(begins, segment),                               \
                                last = detail::at(ends, segment);                                  \
            out[segment] = result;                                                                 \
        });                                                                                        \
    }
    GPULAB_SEGMENTED(Reduce, detail::reduce(in, first, last, combine, initial), auto combine,
                     auto initial)
    GPULAB_SEGMENTED(Sum, detail::reduce(in, first, last, cub::Sum(),
                                         detail::OutputOf<Out, detail::ValueOf<In>>{}))
    GPULAB_SEGMENTED(ArgMin,
                     detail::find(in, first, last, cub::ArgMin(), detail::Limits<In>::max()))
    GPULAB_SEGMENTED(ArgMax,
                     detail::find(in, first, last, cub::ArgMax(), detail::Limits<In>::lowest()))
    GPULAB_SEGMENTED(Min,
                     detail::find(in, first, last, cub::ArgMin(), detail::Limits<In>::max()).value)
    GPULAB_SEGMENTED(
        Max, detail::find(in, first, last, cub::ArgMax(), detail::Limits<In>::lowest()).value)
#undef GPULAB_SEGMENTED
};

struct DeviceScan {
    // Each scan also has a form that works in place.
#define GPULAB_SCAN(Name, work, ...)                                                               \
    GPULAB_IN_OUT()                                                                                \
    GPULAB_CUB(Name, In in, Out out __VA_OPT__(, ) __VA_ARGS__, std::integral auto count) {        \
        GPULAB_CUB_RUN(work);                                                                      \
    }                                                                                              \
    template <class In>                                                                            \
    GPULAB_CUB(Name, In in __VA_OPT__(, ) __VA_ARGS__, std::integral auto count) {                 \
        GPULAB_CUB_RUN(const In out = in; work);                                                   \
    }
    GPULAB_SCAN(InclusiveSum, detail::inclusive_scan(in, out, 0, count, Sum()))
    GPULAB_SCAN(ExclusiveSum,
                detail::scan_from(detail::ValueOf<In>{}, false, in, out, 0, count, Sum()))
    GPULAB_SCAN(InclusiveScan, detail::inclusive_scan(in, out, 0, count, combine), auto combine)
    GPULAB_SCAN(InclusiveScanInit, detail::scan_from(initial, true, in, out, 0, count, combine),
                auto combine, auto initial)
    GPULAB_SCAN(ExclusiveScan, detail::scan_from(initial, false, in, out, 0, count, combine),
                auto combine, auto initial)
#undef GPULAB_SCAN

#define GPULAB_SCAN_BY_KEY(Name, work, ...)                                                        \
    GPULAB_IN_OUT(class Keys, class Equal = Equality)                                              \
    GPULAB_CUB(Name, Keys keys, In in, Out out __VA_OPT__(, ) __VA_ARGS__, detail::Count count,    \
               Equal equal = {}) {                                                                 \
        GPULAB_CUB_RUN(detail::each_run(keys, count, equal,                                        \
                                        [&](detail::Count first, detail::Count last) { work; }));  \
    }
    GPULAB_SCAN_BY_KEY(InclusiveSumByKey, detail::inclusive_scan(in, out, first, last, Sum()))
    GPULAB_SCAN_BY_KEY(ExclusiveSumByKey,
                       detail::scan_from(detail::ValueOf<In>{}, false, in, out, first, last, Sum()))
    GPULAB_SCAN_BY_KEY(InclusiveScanByKey, detail::inclusive_scan(in, out, first, last, combine),
                       auto combine)
    GPULAB_SCAN_BY_KEY(ExclusiveScanByKey,
                       detail::scan_from(initial, false, in, out, first, last, combine),
                       auto combine, auto initial)
#undef GPULAB_SCAN_BY_KEY
};

#undef GPULAB_IN_OUT

// There is one bin fewer than there are levels, and a sample outside all of them is not counted.
struct DeviceHistogram {
    template <class In, class Counter, class Level>
    GPULAB_CUB(HistogramEven, In in, Counter* histogram, int levels, Level lower, Level upper,
               detail::Count count) {
        using T = std::common_type_t<Level, detail::ValueOf<In>>;
        const auto bin_of = [=](T sample) -> detail::Count {
            if (!(sample >= lower && sample < upper)) {
                return -1;
            }
            if constexpr (std::is_integral_v<T>) {
                return (__int128_t{sample} - lower) * (levels - 1) / (__int128_t{upper} - lower);
            } else {
                return min(static_cast<int>((sample - lower) *
                                            (static_cast<T>(levels - 1) / (upper - lower))),
                           levels - 2);
            }
        };
        GPULAB_CUB_RUN(tally(in, count, histogram, levels - 1, bin_of));
    }

    template <class In, class Counter, class Level>
    GPULAB_CUB(HistogramRange, In in, Counter* histogram, int levels, const Level* edges,
               detail::Count count) {
        const auto bin_of = [=](Level sample) {
            return std::upper_bound(edges, edges + levels, sample) - edges - 1;
        };
        GPULAB_CUB_RUN(tally(in, count, histogram, levels - 1, bin_of));
    }

private:
    template <class In, class Counter, class BinOf>
    static void tally(In in, detail::Count count, Counter* histogram, int bins, BinOf bin_of) {
        std::fill_n(histogram, bins, 0);
        for (detail::Count index = 0; index < count; ++index) {
            if (const detail::Count bin = bin_of(detail::at(in, index)); bin >= 0 && bin < bins) {
                ++histogram[bin];
            }
        }
    }
};

} // namespace cub
