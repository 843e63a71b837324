// What the emulator's profiler counts. docs/profiler.md defines each count.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

// Each with its words in a message. Those from global_loads on are counted for each source line.
#define GPULAB_COUNTS(X)                                                                           \
    X(launches, "launches")                                                                        \
    X(cooperative_launches, "cooperative launches")                                                \
    X(blocks, "blocks")                                                                            \
    X(threads, "threads")                                                                          \
    X(busiest_thread_accesses, "memory accesses in one thread")                                    \
    X(bytes_to_device, "bytes copied to the device")                                               \
    X(bytes_to_host, "bytes copied to the host")                                                   \
    X(bytes_within_device, "bytes copied within the device")                                       \
    X(overlapping_copies, "copies that are free to overlap")                                       \
    X(global_loads, "global loads")                                                                \
    X(global_load_requests, "global load requests")                                                \
    X(global_load_sectors, "global load sectors")                                                  \
    X(ideal_global_load_sectors, "ideal global load sectors")                                      \
    X(global_load_bytes, "bytes of global loads")                                                  \
    X(global_stores, "global stores")                                                              \
    X(global_store_requests, "global store requests")                                              \
    X(global_store_sectors, "global store sectors")                                                \
    X(ideal_global_store_sectors, "ideal global store sectors")                                    \
    X(global_store_bytes, "bytes of global stores")                                                \
    X(shared_loads, "shared loads")                                                                \
    X(shared_load_requests, "shared load requests")                                                \
    X(shared_load_wavefronts, "shared load wavefronts")                                            \
    X(ideal_shared_load_wavefronts, "ideal shared load wavefronts")                                \
    X(shared_stores, "shared stores")                                                              \
    X(shared_store_requests, "shared store requests")                                              \
    X(shared_store_wavefronts, "shared store wavefronts")                                          \
    X(ideal_shared_store_wavefronts, "ideal shared store wavefronts")                              \
    X(bank_conflicts, "bank conflicts")                                                            \
    X(global_atomics, "global atomics")                                                            \
    X(global_atomic_requests, "global atomic requests")                                            \
    X(global_atomic_sectors, "global atomic sectors")                                              \
    X(ideal_global_atomic_sectors, "ideal global atomic sectors")                                  \
    X(global_atomic_collisions, "colliding global atomics")                                        \
    X(shared_atomics, "shared atomics")                                                            \
    X(shared_atomic_requests, "shared atomic requests")                                            \
    X(shared_atomic_wavefronts, "shared atomic wavefronts")                                        \
    X(ideal_shared_atomic_wavefronts, "ideal shared atomic wavefronts")                            \
    X(shared_atomic_collisions, "colliding shared atomics")                                        \
    X(constant_loads, "constant loads")                                                            \
    X(barriers, "barriers")                                                                        \
    X(shuffles, "shuffles")                                                                        \
    X(tensor_multiply_adds, "multiply-adds on tensor cores")                                       \
    X(async_copy_bytes, "bytes of asynchronous copies")                                            \
    X(warp_steps, "warp steps")                                                                    \
    X(active_lane_steps, "active lane steps")

namespace gpulab {

#define GPULAB_COUNT_ITSELF(name, words) name,
#define GPULAB_COUNT_NAME(name, words) #name,
#define GPULAB_COUNT_WORDS(name, words) words,
enum class Count { GPULAB_COUNTS(GPULAB_COUNT_ITSELF) };
inline constexpr std::array count_names{GPULAB_COUNTS(GPULAB_COUNT_NAME)};
inline constexpr std::array count_words{GPULAB_COUNTS(GPULAB_COUNT_WORDS)};
#undef GPULAB_COUNT_WORDS
#undef GPULAB_COUNT_NAME
#undef GPULAB_COUNT_ITSELF
#undef GPULAB_COUNTS

constexpr const char* count_name(Count count) {
    return count_names[static_cast<std::size_t>(count)];
}

constexpr const char* count_in_words(Count count) {
    return count_words[static_cast<std::size_t>(count)];
}

namespace detail {

// The counts of one kind of access. Its cost is in sectors, or in shared memory in wavefronts.
struct AccessCounts {
    const char* name;
    Count accesses;
    Count requests;
    Count cost;
    Count ideal;
    std::optional<Count> bytes{};
    std::optional<Count> collisions{};
};

// Loads, stores and atomics, in global and then in shared memory.
inline constexpr auto access_counts = [] {
    using enum Count;
    return std::array<AccessCounts, 6>{{
        {"global_load", global_loads, global_load_requests, global_load_sectors,
         ideal_global_load_sectors, global_load_bytes},
        {"global_store", global_stores, global_store_requests, global_store_sectors,
         ideal_global_store_sectors, global_store_bytes},
        {"global_atomic",
         global_atomics,
         global_atomic_requests,
         global_atomic_sectors,
         ideal_global_atomic_sectors,
         {},
         global_atomic_collisions},
        {"shared_load", shared_loads, shared_load_requests, shared_load_wavefronts,
         ideal_shared_load_wavefronts},
        {"shared_store", shared_stores, shared_store_requests, shared_store_wavefronts,
         ideal_shared_store_wavefronts},
        {"shared_atomic",
         shared_atomics,
         shared_atomic_requests,
         shared_atomic_wavefronts,
         ideal_shared_atomic_wavefronts,
         {},
         shared_atomic_collisions},
    }};
}();

// A value for each count.
struct CountValues {
    std::array<std::uint64_t, count_names.size()> values{};

    std::uint64_t& operator[](Count count) { return values[static_cast<std::size_t>(count)]; }
    std::uint64_t operator[](Count count) const { return values[static_cast<std::size_t>(count)]; }
    bool operator==(const CountValues&) const = default;
};

} // namespace detail
} // namespace gpulab
