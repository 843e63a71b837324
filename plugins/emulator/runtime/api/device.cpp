// The runtime API for the device as a whole.
#include "device.h"

#include "allocation.h"

#include "../../engine/report.h"
#include "../../engine/settings.h"
#include "../call.h"
#include "../capture.h"
#include "../heaps.h"
#include "../memory.h"
#include "../registry.h"
#include "../streams.h"

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <cstdio>

using namespace gpulab::emulator;

namespace {

// All but the heap's size are only kept to be read back.
struct Preferences {
    unsigned flags = 0;
    cudaFuncCache cache = cudaFuncCachePreferNone;
    // By cudaLimit.
    std::array<std::size_t, 7> limits = {1024, 1 << 20, 0, 2, 2048, 64, 0};
};
constinit Preferences preferences;

std::size_t& limit_of(cudaLimit limit) {
    if (static_cast<std::size_t>(limit) >= preferences.limits.size()) {
        refuse(cudaErrorInvalidValue, "invalid_argument", "the limit is unknown",
               "Pass a cudaLimit.");
    }
    if (limit == cudaLimitDevRuntimeSyncDepth && hardware::generation().architecture >= 90) {
        refuse(cudaErrorUnsupportedLimit, "invalid_argument",
               "from compute capability 9.0, a kernel cannot wait for those that it starts",
               "Remove the call.");
    }
    return limit == cudaLimitMallocHeapSize ? device_heap_bytes : preferences.limits[limit];
}

void set_limit(cudaLimit limit, std::size_t value) {
    if (limit == cudaLimitMallocHeapSize && is_device_heap_in_use() && value != device_heap_bytes) {
        refuse(cudaErrorInvalidValue, "invalid_argument", "a kernel has already used the heap",
               "Set its size before the first launch of a kernel that calls malloc or new.");
    }
    limit_of(limit) = value;
}

void set_flags(unsigned flags) {
    if ((flags & ~cudaDeviceMask) != 0 || std::popcount(flags & cudaDeviceScheduleMask) > 1) {
        refuse(cudaErrorInvalidValue, "invalid_argument", fmt::format("the flags are {:#x}", flags),
               "Pass flags such as cudaDeviceMapHost, with at most one cudaDeviceSchedule flag.");
    }
    preferences.flags = flags;
}

void reset() {
    wait_for_device();
    if (settings.in_case) {
        report().fail(
            {error("bad_free",
                   fmt::format("{} frees all device memory, and so the lab's buffers too",
                               Call::current().function),
                   {Call::current().place},
                   "Remove the call. It belongs at the end of a program's main, if anywhere."),
             cudaErrorInvalidValue, FaultKind::crash});
        return;
    }
    for (const Buffer& buffer : live_buffers()) {
        if (!is_from_pool(buffer.data())) {
            release(buffer, Call::current().place);
        }
    }
    forget_device_heap();
    device_heap_bytes = default_heap_bytes;
    end_streams_and_events();
    reset_kernels_and_variables();
    preferences = {};
    last_error() = cudaSuccess;
    report().forget_sticky_error();
}

[[noreturn]] void refuse_peer(int peer, cudaError_t code = cudaErrorInvalidDevice) {
    check_device(peer);
    refuse(code, "invalid_argument", "a device is not its own peer",
           "Ask cudaGetDeviceCount first: the emulator has one device.");
}

} // namespace

void gpulab::emulator::check_device(int device) {
    if (device != 0) {
        refuse(cudaErrorInvalidDevice, "invalid_argument",
               fmt::format("there is no device {}", device),
               "The emulator has one device, number 0.");
    }
}

cudaError_t cudaGetDeviceCount(int* count) {
    return api_call(THIS_QUERY, [&] { required(count, "the place for the count") = 1; });
}

cudaError_t cudaGetDevice(int* device) {
    return api_call(THIS_QUERY, [&] { required(device, "the place for the device") = 0; });
}

cudaError_t cudaSetDevice(int device) {
    return api_call(THIS_QUERY, [&] { check_device(device); });
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wish) {
    return api_call(THIS_CALL, [&] {
        required(wish, "the description");
        required(device, "the place for the device") = 0;
    });
}

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
    return api_call(THIS_CALL, [&] {
        check_device(device);
        if (flags == cudaInitDeviceFlagsAreValid) {
            set_flags(device_flags);
        }
    });
}

cudaError_t cudaSetValidDevices(int* devices, int count) {
    return api_call(THIS_CALL, [&] {
        for (int i = 0; i < count; ++i) {
            check_device(required(devices + i, "the list of devices"));
        }
    });
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int length, int device) {
    return api_call(THIS_CALL, [&] {
        check_device(device);
        std::snprintf(&required(text, "the place for the text"), std::max(length, 0),
                      "0000:01:00.0");
    });
}

cudaError_t cudaDeviceGetByPCIBusId(int* device, const char* text) {
    return api_call(THIS_CALL, [&] {
        const std::string_view id = &required(text, "the text");
        if (!id.ends_with("01:00.0") && !id.ends_with("01:00")) {
            refuse(cudaErrorInvalidDevice, "invalid_argument",
                   fmt::format("there is no device at {}", id),
                   "Get the text from cudaDeviceGetPCIBusId.");
        }
        required(device, "the place for the device") = 0;
    });
}

cudaError_t cudaDriverGetVersion(int* version) {
    return api_call(THIS_QUERY,
                    [&] { required(version, "the place for the version") = CUDART_VERSION; });
}

cudaError_t cudaRuntimeGetVersion(int* version) {
    return api_call(THIS_QUERY,
                    [&] { required(version, "the place for the version") = CUDART_VERSION; });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
    return api_call(THIS_CALL, [&] { set_flags(flags); });
}

// Pinned memory is always mapped.
cudaError_t cudaGetDeviceFlags(unsigned* flags) {
    return api_call(THIS_CALL, [&] {
        required(flags, "the place for the flags") = preferences.flags | cudaDeviceMapHost;
    });
}

cudaError_t cudaDeviceSynchronize() {
    return api_call(THIS_CALL, [] {
        refuse_wait_for_device();
        wait_for_device();
    });
}

cudaError_t cudaDeviceReset() {
    return api_call(THIS_CALL, reset);
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
    return api_call(THIS_CALL, [&] {
        refuse_during_capture();
        set_limit(limit, value);
    });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
    return api_call(THIS_CALL,
                    [&] { required(value, "the place for the value") = limit_of(limit); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
    return api_call(THIS_CALL, [&] { preferences.cache = preference; });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
    return api_call(THIS_CALL, [&] {
        required(preference, "the place for the preference") = preferences.cache;
    });
}

cudaError_t cudaThreadSynchronize() {
    return api_call(THIS_CALL, wait_for_device);
}

cudaError_t cudaThreadExit() {
    return api_call(THIS_CALL, reset);
}

cudaError_t cudaThreadSetLimit(cudaLimit limit, size_t value) {
    return api_call(THIS_CALL, [&] { set_limit(limit, value); });
}

cudaError_t cudaThreadGetLimit(size_t* value, cudaLimit limit) {
    return api_call(THIS_CALL,
                    [&] { required(value, "the place for the value") = limit_of(limit); });
}

cudaError_t cudaThreadSetCacheConfig(cudaFuncCache preference) {
    return api_call(THIS_CALL, [&] { preferences.cache = preference; });
}

cudaError_t cudaThreadGetCacheConfig(cudaFuncCache* preference) {
    return api_call(THIS_CALL, [&] {
        required(preference, "the place for the preference") = preferences.cache;
    });
}

// As on every GPU since Maxwell, banks have four bytes whatever is asked for.
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig /*banks*/) {
    return api_call(THIS_CALL, [] {});
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* banks) {
    return api_call(THIS_CALL, [&] {
        required(banks, "the place for the size") = cudaSharedMemBankSizeFourByte;
    });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
    return api_call(THIS_CALL, [&] {
        set_if_wanted(least, least_priority);
        set_if_wanted(greatest, greatest_priority);
    });
}

// There is no cache to reset.
cudaError_t cudaCtxResetPersistingL2Cache() {
    return api_call(THIS_CALL, [] {});
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
    return api_call(THIS_CALL, [&] {
        check_device(device);
        check_device(peer);
        required(can, "the place for the answer") = 0;
    });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned /*flags*/) {
    return api_call(THIS_CALL, [&] { refuse_peer(peer, cudaErrorPeerAccessUnsupported); });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
    return api_call(THIS_CALL, [&] { refuse_peer(peer); });
}

cudaError_t cudaDeviceGetP2PAttribute(int* /*value*/, cudaDeviceP2PAttr /*attribute*/, int device,
                                      int peer) {
    return api_call(THIS_CALL, [&] {
        check_device(device);
        refuse_peer(peer);
    });
}
