// The runtime API for allocating in a stream's order. A pool only counts: it keeps no freed memory,
// so that a use after cudaFreeAsync is found.
#include "allocation.h"
#include "device.h"

#include "../call.h"
#include "../capture.h"
#include "../events.h"

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <set>

struct CUmemPoolHandle_st {
    std::uint64_t most_bytes = 0; // 0 for no limit
    std::uint64_t used = 0;
    std::uint64_t most_used = 0;
    std::uint64_t release_threshold = 0;
    std::array<int, 3> reuse = {1, 1, 1}; // the attributes cudaMemPoolReuse...
    std::map<void*, std::size_t> sizes{};
};

using namespace gpulab::emulator;

namespace {

struct Pools {
    CUmemPoolHandle_st standard;
    cudaMemPool_t current = &standard;
    std::set<cudaMemPool_t> live{&standard};
};

Pools& pools() {
    static auto* instance = new Pools;
    return *instance;
}

CUmemPoolHandle_st& checked_pool(cudaMemPool_t pool) {
    if (!pools().live.contains(pool)) {
        refuse(cudaErrorInvalidValue, "invalid_handle",
               "the pool was never created, or is already destroyed",
               "Get it from cudaDeviceGetDefaultMemPool or cudaMemPoolCreate.");
    }
    return *pool;
}

void check_on_device(const cudaMemLocation& location) {
    if (location.type != cudaMemLocationTypeDevice) {
        refuse(cudaErrorNotSupported, "unsupported", "the emulator has pools only on the device",
               "Set the location's type to cudaMemLocationTypeDevice.");
    }
    check_device(location.id);
}

void allocate_from(CUmemPoolHandle_st& pool, void** memory, std::size_t bytes,
                   cudaStream_t stream) {
    const bool is_for_graph = is_captured(stream);
    if (!is_for_graph) {
        refuse_during_capture();
    }
    if (pool.most_bytes != 0 && bytes > pool.most_bytes - pool.used) {
        refuse(cudaErrorMemoryAllocation, "out_of_memory",
               fmt::format("it cannot allocate {} bytes, with {} free in the pool", bytes,
                           pool.most_bytes - pool.used),
               "Give the pool a larger maxSize, or free what is no longer needed.");
    }
    allocate_into(memory, bytes, Use::device);
    if (bytes != 0 && is_for_graph) {
        capture(checked(stream), allocation_of(*memory));
    } else if (bytes != 0) {
        submit(stream, {Call::current().function, Call::current().place,
                        [&] { notify(AllocatedInOrder{{*memory, bytes}}); }});
        pool.sizes[*memory] = bytes;
        pool.used += bytes;
        pool.most_used = std::max(pool.most_used, pool.used);
    }
}

bool is_about_reuse(cudaMemPoolAttr attribute) {
    return attribute >= cudaMemPoolReuseFollowEventDependencies &&
           attribute <= cudaMemPoolReuseAllowInternalDependencies;
}

std::uint64_t& figure_of(CUmemPoolHandle_st& pool, cudaMemPoolAttr attribute) {
    switch (attribute) {
    case cudaMemPoolAttrReleaseThreshold:
        return pool.release_threshold;
    case cudaMemPoolAttrReservedMemCurrent:
    case cudaMemPoolAttrUsedMemCurrent:
        return pool.used;
    case cudaMemPoolAttrReservedMemHigh:
    case cudaMemPoolAttrUsedMemHigh:
        return pool.most_used;
    default:
        refuse(cudaErrorInvalidValue, "invalid_argument", "the attribute is unknown",
               "Pass a cudaMemPoolAttr.");
    }
}

} // namespace

bool gpulab::emulator::is_from_pool(void* memory) {
    return std::ranges::any_of(pools().live,
                               [&](cudaMemPool_t pool) { return pool->sizes.contains(memory); });
}

void gpulab::emulator::return_to_pool(void* memory) {
    for (cudaMemPool_t pool : pools().live) {
        if (const auto entry = pool->sizes.extract(memory)) {
            pool->used -= entry.mapped();
        }
    }
}

cudaError_t cudaMallocAsync(void** memory, size_t bytes, cudaStream_t stream) {
    return api_call(THIS_CALL, [&] { allocate_from(*pools().current, memory, bytes, stream); });
}

cudaError_t cudaMallocFromPoolAsync(void** memory, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
    return api_call(THIS_CALL, [&] { allocate_from(checked_pool(pool), memory, bytes, stream); });
}

cudaError_t cudaFreeAsync(void* memory, cudaStream_t stream) {
    return api_call(THIS_CALL, [&] {
        if (is_captured(stream) && memory != nullptr) {
            capture(checked(stream), freeing_of(memory));
            return;
        }
        if (!is_captured(stream)) {
            refuse_during_capture();
        }
        if (const std::optional<Buffer> buffer =
                buffer_near(reinterpret_cast<std::uintptr_t>(memory));
            buffer && !buffer->freed_at) {
            submit(stream, {"cudaFreeAsync", Call::current().place,
                            [&] { notify(FreedInOrder{*buffer}); }});
        }
        free_buffer(memory, false);
    });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
    return api_call(THIS_CALL, [&] {
        check_device(device);
        required(pool, "the place for the pool") = &pools().standard;
    });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
    return api_call(THIS_CALL, [&] {
        check_device(device);
        required(pool, "the place for the pool") = pools().current;
    });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
    return api_call(THIS_CALL, [&] {
        check_device(device);
        pools().current = &checked_pool(pool);
    });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
    return api_call(THIS_CALL, [&] {
        check_on_device(required(properties, "the description").location);
        if (properties->allocType == cudaMemAllocationTypeInvalid) {
            refuse(cudaErrorInvalidValue, "invalid_argument", "the pool has no type",
                   "Set allocType to cudaMemAllocationTypePinned.");
        }
        cudaMemPool_t& created = required(pool, "the place for the pool");
        created = *pools().live.insert(new CUmemPoolHandle_st{properties->maxSize}).first;
    });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
    return api_call(THIS_CALL, [&] {
        if (&checked_pool(pool) == &pools().standard) {
            refuse(cudaErrorInvalidValue, "invalid_argument", "the pool is the default one",
                   "Destroy only pools from cudaMemPoolCreate.");
        }
        if (pools().current == pool) {
            pools().current = &pools().standard;
        }
        pools().live.erase(pool);
        delete pool;
    });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
    return api_call(THIS_CALL, [&] {
        if (is_about_reuse(attribute)) {
            checked_pool(pool).reuse[attribute - 1] =
                required(static_cast<int*>(value), "the value");
            return;
        }
        std::uint64_t& figure = figure_of(checked_pool(pool), attribute);
        const std::uint64_t given = required(static_cast<std::uint64_t*>(value), "the value");
        if (&figure == &pool->release_threshold) {
            figure = given;
        } else if (&figure == &pool->most_used && given == 0) {
            figure = pool->used;
        } else {
            refuse(cudaErrorInvalidValue, "invalid_argument",
                   "the attribute is a count of the pool's own",
                   "Only the highest counts can be set, and only to 0.");
        }
    });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
    return api_call(THIS_CALL, [&] {
        if (is_about_reuse(attribute)) {
            required(static_cast<int*>(value), "the place for the value") =
                checked_pool(pool).reuse[attribute - 1];
        } else {
            required(static_cast<std::uint64_t*>(value), "the place for the value") =
                figure_of(checked_pool(pool), attribute);
        }
    });
}

// A device always has full access to its own pools.
cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* list, size_t count) {
    return api_call(THIS_CALL, [&] {
        checked_pool(pool);
        for (std::size_t i = 0; i < count; ++i) {
            check_on_device(required(list + i, "the list").location);
        }
    });
}

cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags* flags, cudaMemPool_t pool,
                                 cudaMemLocation* location) {
    return api_call(THIS_CALL, [&] {
        checked_pool(pool);
        check_on_device(required(location, "the location"));
        required(flags, "the place for the flags") = cudaMemAccessFlagsProtReadWrite;
    });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t /*kept_bytes*/) {
    return api_call(THIS_CALL, [&] { checked_pool(pool); });
}
