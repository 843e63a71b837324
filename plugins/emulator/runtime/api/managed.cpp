// The runtime API's hints for managed memory. Nothing moves here, so they are only checked and
// kept.
#include "device.h"

#include "../call.h"
#include "../copy.h"
#include "../streams.h"

#include <cuda_runtime_api.h>
#include <fmt/format.h>

using namespace gpulab::emulator;

namespace {

enum class Topic { read_mostly, preferred, accessed_by_device, accessed_by_host, prefetched };

// The value is a device, or 0 where the topic has none. cudaInvalidDeviceId takes a hint back.
struct Hint {
    Region range;
    Topic topic;
    int value;
};

// The oldest first.
std::vector<Hint>& hints() {
    static auto* instance = new std::vector<Hint>;
    return *instance;
}

Region managed_range(const void* memory, std::size_t bytes) {
    const Region range(memory, bytes);
    cudaPointerAttributes attributes{};
    if (const std::optional<Buffer> buffer = buffer_near(range.start);
        buffer && buffer->use == Use::managed) {
        require_device_memory(range, "the range");
    } else if (cudaPointerGetAttributes(&attributes, memory);
               attributes.type != cudaMemoryTypeManaged) {
        refuse(cudaErrorInvalidValue, "invalid_argument", "the memory is not managed",
               "Allocate it with cudaMallocManaged.");
    }
    return range;
}

int device_of(cudaMemLocation location) {
    if (location.type == cudaMemLocationTypeInvalid) {
        refuse(cudaErrorInvalidValue, "invalid_argument", "the location has no type",
               "Set it to cudaMemLocationTypeDevice or cudaMemLocationTypeHost.");
    }
    if (location.type != cudaMemLocationTypeDevice) {
        return cudaCpuDeviceId;
    }
    check_device(location.id);
    return location.id;
}

void keep(Hint hint) {
    std::erase_if(hints(), [&](const Hint& old) {
        const std::optional<Buffer> buffer = buffer_near(old.range.start);
        return (buffer && buffer->freed_at) ||
               (old.topic == hint.topic && hint.range.holds(old.range));
    });
    hints().push_back(hint);
}

// cudaInvalidDeviceId unless the whole range has one value.
int value_in(Region range, Topic topic) {
    const auto value_at = [&](std::uintptr_t address) {
        int value = cudaInvalidDeviceId;
        for (const Hint& hint : hints()) {
            value = hint.topic == topic && hint.range.holds(address) ? hint.value : value;
        }
        return value;
    };
    const int first = value_at(range.start);
    for (const Hint& hint : hints()) {
        for (const std::uintptr_t edge : {hint.range.start, hint.range.end()}) {
            if (range.holds(edge) && value_at(edge) != first) {
                return cudaInvalidDeviceId;
            }
        }
    }
    return first;
}

cudaMemLocationType location_type(int device) {
    return device == cudaInvalidDeviceId ? cudaMemLocationTypeInvalid
           : device == cudaCpuDeviceId   ? cudaMemLocationTypeHost
                                         : cudaMemLocationTypeDevice;
}

std::vector<int> values_of(cudaMemRangeAttribute attribute, Region range) {
    switch (attribute) {
    case cudaMemRangeAttributeReadMostly:
        return {value_in(range, Topic::read_mostly) == 0 ? 1 : 0};
    case cudaMemRangeAttributePreferredLocation:
    case cudaMemRangeAttributePreferredLocationId:
        return {value_in(range, Topic::preferred)};
    case cudaMemRangeAttributePreferredLocationType:
        return {location_type(value_in(range, Topic::preferred))};
    case cudaMemRangeAttributeLastPrefetchLocation:
    case cudaMemRangeAttributeLastPrefetchLocationId:
        return {value_in(range, Topic::prefetched)};
    case cudaMemRangeAttributeLastPrefetchLocationType:
        return {location_type(value_in(range, Topic::prefetched))};
    case cudaMemRangeAttributeAccessedBy: {
        std::vector devices{value_in(range, Topic::accessed_by_device),
                            value_in(range, Topic::accessed_by_host)};
        std::erase(devices, cudaInvalidDeviceId);
        return devices;
    }
    }
    refuse(cudaErrorInvalidValue, "invalid_argument", "the attribute is unknown",
           "Pass a cudaMemRangeAttribute.");
}

void read_attribute(void* place, std::size_t bytes, cudaMemRangeAttribute attribute, Region range) {
    if (bytes == 0 || bytes % sizeof(int) != 0) {
        refuse(cudaErrorInvalidValue, "invalid_argument",
               fmt::format("the place for the value has {} bytes", bytes),
               "Pass the address and the size of an int.");
    }
    std::vector<int> values = values_of(attribute, range);
    values.resize(bytes / sizeof(int), cudaInvalidDeviceId);
    std::ranges::copy(values, &required(static_cast<int*>(place), "the place for the value"));
}

} // namespace

cudaError_t cudaMemPrefetchAsync(const void* memory, size_t bytes, cudaMemLocation to,
                                 unsigned /*flags*/, cudaStream_t stream) {
    return api_call(THIS_CALL, [&] {
        checked(stream);
        keep({managed_range(memory, bytes), Topic::prefetched, device_of(to)});
    });
}

cudaError_t cudaMemAdvise(const void* memory, size_t bytes, cudaMemoryAdvise advice,
                          cudaMemLocation location) {
    return api_call(THIS_CALL, [&] {
        const Region range = managed_range(memory, bytes);
        switch (advice) {
        case cudaMemAdviseSetReadMostly:
            return keep({range, Topic::read_mostly, 0});
        case cudaMemAdviseUnsetReadMostly:
            return keep({range, Topic::read_mostly, cudaInvalidDeviceId});
        case cudaMemAdviseSetPreferredLocation:
            return keep({range, Topic::preferred, device_of(location)});
        case cudaMemAdviseUnsetPreferredLocation:
            return keep({range, Topic::preferred, cudaInvalidDeviceId});
        case cudaMemAdviseSetAccessedBy:
        case cudaMemAdviseUnsetAccessedBy: {
            const int device = device_of(location);
            return keep(
                {range,
                 device == cudaCpuDeviceId ? Topic::accessed_by_host : Topic::accessed_by_device,
                 advice == cudaMemAdviseSetAccessedBy ? device : cudaInvalidDeviceId});
        }
        }
        refuse(cudaErrorInvalidValue, "invalid_argument", "the advice is unknown",
               "Pass a cudaMemoryAdvise.");
    });
}

cudaError_t cudaMemRangeGetAttribute(void* value, size_t value_bytes,
                                     cudaMemRangeAttribute attribute, const void* memory,
                                     size_t bytes) {
    return api_call(THIS_CALL, [&] {
        read_attribute(value, value_bytes, attribute, managed_range(memory, bytes));
    });
}

cudaError_t cudaMemRangeGetAttributes(void** values, size_t* value_bytes,
                                      cudaMemRangeAttribute* attributes, size_t count,
                                      const void* memory, size_t bytes) {
    return api_call(THIS_CALL, [&] {
        for (std::size_t i = 0; i < count; ++i) {
            read_attribute(required(values + i, "the list of places"),
                           required(value_bytes + i, "the list of sizes"),
                           required(attributes + i, "the list of attributes"),
                           managed_range(memory, bytes));
        }
    });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* memory, size_t bytes,
                                     unsigned /*flags*/) {
    return api_call(THIS_CALL, [&] {
        checked(stream);
        managed_range(memory, bytes);
    });
}
