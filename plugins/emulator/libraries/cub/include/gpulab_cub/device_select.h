// Algorithms for the whole device that pick items out, compare neighbours, or visit each item.
#pragma once

#include "device.h"

namespace cub {
namespace detail {

// Copies the items that pass to the front and, in a partition, the others to the back in reverse.
template <bool partitions, class In, class Out, class Passes>
Count select(In in, Out out, Count count, Passes passes) {
    Count kept = 0;
    for (Count index = 0; index < count; ++index) {
        if (passes(index)) {
            out[kept++] = at(in, index);
        } else if constexpr (partitions) {
            out[count - 1 - (index - kept)] = at(in, index);
        }
    }
    return kept;
}

template <bool partitions>
struct DeviceSelection {
    template <class In, class Flags, class Out, class Kept>
    GPULAB_CUB(Flagged, In in, Flags flags, Out out, Kept kept, std::integral auto count) {
        GPULAB_CUB_RUN(*kept = select<partitions>(
                           in, out, count, [&](Count index) { return at(flags, index) != 0; }));
    }
    template <class In, class Out, class Kept, class Test>
    GPULAB_CUB(If, In in, Out out, Kept kept, std::integral auto count, Test test) {
        GPULAB_CUB_RUN(*kept = select<partitions>(
                           in, out, count, [&](Count index) { return test(at(in, index)); }));
    }
};

} // namespace detail

struct DevicePartition : detail::DeviceSelection<true> {};

struct DeviceSelect : detail::DeviceSelection<false> {
    using DeviceSelection::Flagged;
    using DeviceSelection::If;

    template <class In, class Flags, class Kept>
    GPULAB_CUB(Flagged, In in, Flags flags, Kept kept, std::integral auto count) {
        return Flagged(scratch, bytes, in, flags, in, kept, count, stream);
    }
    template <class In, class Kept, class Test>
    GPULAB_CUB(If, In in, Kept kept, std::integral auto count, Test test) {
        return If(scratch, bytes, in, in, kept, count, test, stream);
    }

    template <class In, class Out, class Kept>
    GPULAB_CUB(Unique, In in, Out out, Kept kept, detail::Count count) {
        GPULAB_CUB_RUN(*kept = unique(in, in, out, count));
    }
    template <class Keys, class In, class KeysOut, class Out, class Kept>
    GPULAB_CUB(UniqueByKey, Keys keys, In in, KeysOut keys_out, Out out, Kept kept,
               detail::Count count) {
        GPULAB_CUB_RUN(unique(keys, in, out, count); *kept = unique(keys, keys, keys_out, count));
    }

private:
    template <class Keys, class In, class Out>
    static detail::Count unique(Keys keys, In in, Out out, detail::Count count) {
        return detail::select<false>(in, out, count, [&](detail::Count index) {
            return index == 0 || !(detail::at(keys, index - 1) == detail::at(keys, index));
        });
    }
};

struct DeviceRunLengthEncode {
    template <class In, class Unique, class Lengths, class Runs>
    GPULAB_CUB(Encode, In in, Unique unique, Lengths lengths, Runs runs, detail::Count count) {
        GPULAB_CUB_RUN(*runs = list_runs(
                           in, count, 1, unique,
                           [&](detail::Count first) { return detail::at(in, first); }, lengths));
    }
    template <class In, class Offsets, class Lengths, class Runs>
    GPULAB_CUB(NonTrivialRuns, In in, Offsets offsets, Lengths lengths, Runs runs,
               detail::Count count) {
        GPULAB_CUB_RUN(*runs = list_runs(
                           in, count, 2, offsets, [](detail::Count first) { return first; },
                           lengths));
    }

private:
    template <class In, class Labels, class LabelOf, class Lengths>
    static detail::Count list_runs(In in, detail::Count count, int shortest, Labels labels,
                                   LabelOf label_of, Lengths lengths) {
        detail::Count runs = 0;
        detail::each_run(in, count, Equality(), [&](detail::Count first, detail::Count last) {
            if (last - first >= shortest) {
                labels[runs] = label_of(first);
                lengths[runs++] = last - first;
            }
        });
        return runs;
    }
};

struct DeviceAdjacentDifference {
#define GPULAB_SUBTRACT(Side, step)                                                                \
    template <class In, class Out, class Subtract = Difference>                                    \
    GPULAB_CUB(Subtract##Side##Copy, In in, Out out, detail::Count count,                          \
               Subtract subtract = {}) {                                                           \
        GPULAB_CUB_RUN(subtract_neighbours(step, in, out, count, subtract));                       \
    }                                                                                              \
    template <class In, class Subtract = Difference>                                               \
    GPULAB_CUB(Subtract##Side, In in, detail::Count count, Subtract subtract = {}) {               \
        GPULAB_CUB_RUN(subtract_neighbours(step, in, in, count, subtract));                        \
    }
    GPULAB_SUBTRACT(Left, -1)
    GPULAB_SUBTRACT(Right, 1)
#undef GPULAB_SUBTRACT

private:
    template <class In, class Out, class Subtract>
    static void subtract_neighbours(int step, In in, Out out, detail::Count count,
                                    Subtract subtract) {
        const auto is_inside = [&](detail::Count index) { return index >= 0 && index < count; };
        for (detail::Count index = step > 0 ? 0 : count - 1; is_inside(index); index += step) {
            if (is_inside(index + step)) {
                out[index] = subtract(detail::at(in, index), detail::at(in, index + step));
            } else {
                out[index] = detail::at(in, index);
            }
        }
    }
};

struct DeviceFor {
    template <std::integral Index, class Visit>
    static cudaError_t Bulk(Index count, Visit visit, cudaStream_t stream = nullptr) {
        return gpulab::emulator::library_call(stream, __func__, [=]() mutable {
            for (Index index = 0; index < count; ++index) {
                visit(index);
            }
        });
    }
    template <class In, class Visit>
    static cudaError_t ForEachN(In in, detail::Count count, Visit visit,
                                cudaStream_t stream = nullptr) {
        return Bulk(count, [=](detail::Count index) mutable { visit(in[index]); }, stream);
    }
    template <class In, class Visit>
    static cudaError_t ForEach(In first, In last, Visit visit, cudaStream_t stream = nullptr) {
        return ForEachN(first, last - first, visit, stream);
    }
};

} // namespace cub
