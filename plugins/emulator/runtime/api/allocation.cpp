// The runtime API for allocating and freeing.
#include "allocation.h"

#include "device.h"

#include "../../engine/hardware.h"
#include "../../engine/report.h"
#include "../call.h"
#include "../capture.h"
#include "../memory.h"
#include "../streams.h"
#include "../variables.h"

#include "../../engine/natives.h"

#include <cuda_runtime_api.h>
#include <fmt/format.h>

namespace gpulab::emulator {
namespace {

[[noreturn]] void refuse_to_free(const std::string& why, const char* advice,
                                 std::vector<Place> places = {}) {
    refuse(cudaErrorInvalidValue, "bad_free", why, advice, std::move(places));
}

} // namespace

void allocate_into(void** memory, std::size_t bytes, Use use) {
    void*& pointer = required(memory, "the place for the pointer");
    BufferName* name = take_buffer_name();
    pointer = bytes == 0 ? nullptr : allocate(bytes, use, Call::current().place, name);
    if (name != nullptr && pointer != nullptr) {
        note_use(*name, pointer);
    }
    if (bytes != 0 && pointer == nullptr) {
        refuse(cudaErrorMemoryAllocation, "out_of_memory",
               fmt::format("it cannot allocate {} bytes, with {} free", bytes, free_bytes()),
               "Check that the size is not negative or overflowed, and free what is no longer "
               "needed.");
    }
}

void free_buffer(void* memory, bool is_on_host) {
    if (memory == nullptr || free_graph_memory(memory)) {
        return;
    }
    const std::optional<Buffer> buffer = buffer_near(reinterpret_cast<std::uintptr_t>(memory));
    if (!buffer || buffer->use == Use::registered) {
        refuse_to_free("the pointer is to the host's own memory, or was never set",
                       "Give memory from malloc to free, and memory from new to delete.");
    }
    if (buffer->belongs_to_lab()) {
        report().fail(
            {error("bad_free",
                   fmt::format("{} got one of the lab's buffers", Call::current().function),
                   {Call::current().place}, "Free only what solve has allocated."),
             cudaErrorInvalidValue, FaultKind::crash});
        return;
    }
    if (buffer->freed_at) {
        refuse_to_free(
            fmt::format("{} is already free: it was freed{}", name_of(*buffer),
                        at(*buffer->freed_at)),
            "Free it once. Setting the pointer to nullptr then makes a second call harmless.",
            {*buffer->freed_at});
    }
    if (buffer->data() != memory) {
        refuse_to_free(
            fmt::format("the pointer is into {}, and not to its start", name_of(*buffer)),
            "Keep the pointer that the allocation gave, and free that.", {buffer->allocated_at});
    }
    if (buffer->is_on_host() != is_on_host) {
        refuse_to_free(fmt::format("the pointer is to {}", name_of(*buffer)),
                       is_on_host ? "Free it with cudaFree." : "Free it with cudaFreeHost.",
                       {buffer->allocated_at});
    }
    return_to_pool(memory);
    release(*buffer, Call::current().place);
}

} // namespace gpulab::emulator

using namespace gpulab::emulator;

namespace {

// By the address of the pinned buffer, where there are any.
std::map<std::uintptr_t, unsigned>& host_flags() {
    static auto* instance = new std::map<std::uintptr_t, unsigned>;
    return *instance;
}

void allocate_now(void** memory, std::size_t bytes, Use use) {
    refuse_during_capture();
    allocate_into(memory, bytes, use);
}

std::size_t pitch_for(std::size_t row_bytes) {
    constexpr std::size_t alignment = 512;
    return round_up(row_bytes, alignment);
}

// A product that overflows is more than there is.
std::size_t times(std::size_t a, std::size_t b) {
    std::size_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

Buffer pinned_buffer(void* memory) {
    const std::optional<Buffer> buffer = buffer_near(reinterpret_cast<std::uintptr_t>(memory));
    if (!buffer || !buffer->host_may_touch() || buffer->freed_at) {
        refuse(cudaErrorInvalidValue, "host_pointer", "the memory is not pinned",
               "Allocate it with cudaHostAlloc, or register it with cudaHostRegister.");
    }
    return *buffer;
}

cudaMemoryType type_of(std::uintptr_t address) {
    if (const std::optional<Buffer> buffer = buffer_near(address);
        buffer && buffer->holds(address) && !buffer->freed_at) {
        return buffer->is_on_host()          ? cudaMemoryTypeHost
               : buffer->use == Use::managed ? cudaMemoryTypeManaged
                                             : cudaMemoryTypeDevice;
    }
    const std::optional<Variable> variable = variable_near(address);
    if (variable && variable->kind == GPULAB_EMULATOR_MANAGED_VARIABLE) {
        return cudaMemoryTypeManaged;
    }
    return variable && variable->is_published ? cudaMemoryTypeDevice : cudaMemoryTypeUnregistered;
}

// Freeing waits for the device, unless the memory is a pool's or there is none.
void wait_and_free(void* memory, bool is_on_host) {
    if (!is_in_kernel()) {
        const bool waits = is_on_host || (memory != nullptr && !is_from_pool(memory));
        waits ? wait_for_device() : refuse_during_capture();
    }
    free_buffer(memory, is_on_host);
    host_flags().erase(reinterpret_cast<std::uintptr_t>(memory));
}

} // namespace

cudaError_t cudaMalloc(void** memory, size_t bytes) {
    return api_call(THIS_CALL, [&] { allocate_now(memory, bytes, Use::device); });
}

cudaError_t cudaMallocPitch(void** memory, size_t* pitch, size_t row_bytes, size_t rows) {
    return api_call(THIS_CALL, [&] {
        required(pitch, "the place for the pitch") = pitch_for(row_bytes);
        allocate_now(memory, times(*pitch, rows), Use::device);
    });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* memory, cudaExtent size) {
    return api_call(THIS_CALL, [&] {
        required(memory, "the place for the pointer") = {nullptr, pitch_for(size.width), size.width,
                                                         size.height};
        allocate_now(&memory->ptr, times(times(memory->pitch, size.height), size.depth),
                     Use::device);
    });
}

cudaError_t cudaMallocManaged(void** memory, size_t bytes, unsigned flags) {
    return api_call(THIS_CALL, [&] {
        if (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost) {
            refuse(cudaErrorInvalidValue, "invalid_argument",
                   fmt::format("its flags are {}", flags),
                   "Leave them out, or pass cudaMemAttachGlobal or cudaMemAttachHost.");
        }
        allocate_now(memory, bytes, Use::managed);
    });
}

cudaError_t cudaMallocHost(void** memory, size_t bytes) {
    return api_call(THIS_CALL, [&] { allocate_now(memory, bytes, Use::pinned); });
}

cudaError_t cudaHostAlloc(void** memory, size_t bytes, unsigned flags) {
    return api_call(THIS_CALL, [&] {
        check_flags(flags,
                    cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined);
        allocate_now(memory, bytes, Use::pinned);
        host_flags()[reinterpret_cast<std::uintptr_t>(*memory)] = flags;
    });
}

// All pinned memory is mapped.
cudaError_t cudaHostGetFlags(unsigned* flags, void* memory) {
    return api_call(THIS_CALL, [&] {
        required(flags, "the place for the flags") =
            host_flags()[pinned_buffer(memory).start] | cudaHostAllocMapped;
    });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
    return api_call(THIS_CALL, [&] {
        const cudaMemoryType type = type_of(reinterpret_cast<std::uintptr_t>(pointer));
        const bool is_known = type != cudaMemoryTypeUnregistered;
        void* same = const_cast<void*>(pointer);
        required(attributes, "the place for the attributes") = {
            type, is_known ? 0 : cudaInvalidDeviceId, is_known ? same : nullptr,
            type != cudaMemoryTypeDevice ? same : nullptr};
    });
}

cudaError_t cudaHostRegister(void* memory, size_t bytes, unsigned flags) {
    return api_call(THIS_CALL, [&] {
        check_flags(flags, cudaHostRegisterPortable | cudaHostRegisterMapped |
                               cudaHostRegisterIoMemory | cudaHostRegisterReadOnly);
        refuse_during_capture();
        const Region range(memory, bytes);
        if (memory == nullptr || bytes == 0) {
            refuse(cudaErrorInvalidValue, "invalid_argument", "the range is empty",
                   "Pass an array of the host, and its size in bytes.");
        }
        for (const Buffer& buffer : live_buffers()) {
            if (buffer.overlaps(range)) {
                refuse(buffer.use == Use::registered ? cudaErrorHostMemoryAlreadyRegistered
                                                     : cudaErrorInvalidValue,
                       "invalid_argument", "the range overlaps " + name_of(buffer),
                       "Register only the host's own memory, and only once.",
                       {buffer.allocated_at});
            }
        }
        register_host_memory(range, Call::current().place);
        host_flags()[range.start] = flags;
    });
}

cudaError_t cudaHostUnregister(void* memory) {
    return api_call(THIS_CALL, [&] {
        refuse_during_capture();
        const std::optional<Buffer> buffer = buffer_near(reinterpret_cast<std::uintptr_t>(memory));
        if (!buffer || buffer->use != Use::registered || buffer->data() != memory) {
            refuse(cudaErrorHostMemoryNotRegistered, "bad_free", "the memory is not registered",
                   "Pass the pointer that cudaHostRegister was given.");
        }
        wait_for_device();
        release(*buffer);
        host_flags().erase(buffer->start);
    });
}

cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned flags) {
    return api_call(THIS_CALL, [&] {
        check_flags(flags, 0);
        pinned_buffer(on_host);
        required(on_device, "the place for the pointer") = on_host;
    });
}

cudaError_t cudaFree(void* memory) {
    return api_call(THIS_CALL, [&] { wait_and_free(memory, false); });
}

cudaError_t cudaFreeHost(void* memory) {
    return api_call(THIS_CALL, [&] { wait_and_free(memory, true); });
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
    return api_call(THIS_CALL, [&] {
        set_if_wanted(free, free_bytes());
        set_if_wanted(total, hardware::memory);
    });
}
