// The runtime API for the device as a whole.
#include "../call.h"
#include "../hardware.h"
#include "../heaps.h"
#include "../memory.h"
#include "../report.h"
#include "../settings.h"
#include "../streams.h"

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <cstring>

using namespace gpulab::emulator;

namespace {

void check_device(int device) {
    if (device != 0) {
        refuse(cudaErrorInvalidDevice, "invalid_argument",
               fmt::format("there is no device {}", device),
               "The emulator has one device, number 0.");
    }
}

int attribute(cudaDeviceAttr which) {
    const hardware::Generation& generation = hardware::generation();
    const std::pair<cudaDeviceAttr, unsigned> attributes[] = {
        {cudaDevAttrMaxThreadsPerBlock, hardware::max_threads_per_block},
        {cudaDevAttrMaxBlockDimX, hardware::max_block_size.x},
        {cudaDevAttrMaxBlockDimY, hardware::max_block_size.y},
        {cudaDevAttrMaxBlockDimZ, hardware::max_block_size.z},
        {cudaDevAttrMaxGridDimX, hardware::max_grid_size.x},
        {cudaDevAttrMaxGridDimY, hardware::max_grid_size.y},
        {cudaDevAttrMaxGridDimZ, hardware::max_grid_size.z},
        {cudaDevAttrMaxSharedMemoryPerBlock, hardware::shared_per_block},
        {cudaDevAttrMaxSharedMemoryPerBlockOptin, generation.shared_per_block_opt_in},
        {cudaDevAttrMaxSharedMemoryPerMultiprocessor, generation.shared_per_multiprocessor},
        {cudaDevAttrReservedSharedMemoryPerBlock, generation.reserved_shared_per_block()},
        {cudaDevAttrTotalConstantMemory, 64 << 10},
        {cudaDevAttrWarpSize, hardware::warp_size},
        {cudaDevAttrMaxRegistersPerBlock, 64 << 10},
        {cudaDevAttrMaxRegistersPerMultiprocessor, 64 << 10},
        {cudaDevAttrClockRate, 1'000'000}, // in kHz: clock64() counts nanoseconds
        {cudaDevAttrMultiProcessorCount, hardware::multiprocessors},
        {cudaDevAttrL2CacheSize, 4 << 20},
        {cudaDevAttrMaxThreadsPerMultiProcessor, generation.threads_per_multiprocessor},
        {cudaDevAttrMaxBlocksPerMultiprocessor, generation.blocks_per_multiprocessor},
        {cudaDevAttrComputeCapabilityMajor, generation.major()},
        {cudaDevAttrComputeCapabilityMinor, generation.minor()},
        {cudaDevAttrManagedMemory, 1},
        {cudaDevAttrCooperativeLaunch, 1},
    };
    for (const auto& [known, figure] : attributes) {
        if (known == which) {
            return static_cast<int>(figure);
        }
    }
    refuse(cudaErrorInvalidValue, "invalid_argument", "the attribute is unknown",
           "Pass a cudaDeviceAttr.");
}

cudaDeviceProp properties_of_device() {
    cudaDeviceProp p = {"gpulab emulator"};
    p.totalGlobalMem = hardware::memory;
    p.totalConstMem = attribute(cudaDevAttrTotalConstantMemory);
    p.sharedMemPerBlock = attribute(cudaDevAttrMaxSharedMemoryPerBlock);
    p.sharedMemPerBlockOptin = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    p.sharedMemPerMultiprocessor = attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor);
    p.major = attribute(cudaDevAttrComputeCapabilityMajor);
    p.minor = attribute(cudaDevAttrComputeCapabilityMinor);
    p.multiProcessorCount = attribute(cudaDevAttrMultiProcessorCount);
    p.warpSize = attribute(cudaDevAttrWarpSize);
    p.l2CacheSize = attribute(cudaDevAttrL2CacheSize);
    p.regsPerBlock = attribute(cudaDevAttrMaxRegistersPerBlock);
    p.regsPerMultiprocessor = attribute(cudaDevAttrMaxRegistersPerMultiprocessor);
    p.maxThreadsPerBlock = attribute(cudaDevAttrMaxThreadsPerBlock);
    p.maxThreadsPerMultiProcessor = attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
    p.maxBlocksPerMultiProcessor = attribute(cudaDevAttrMaxBlocksPerMultiprocessor);
    p.cooperativeLaunch = attribute(cudaDevAttrCooperativeLaunch);
    p.managedMemory = attribute(cudaDevAttrManagedMemory);
    for (int axis = 0; axis < 3; ++axis) {
        p.maxThreadsDim[axis] = attribute(cudaDeviceAttr(cudaDevAttrMaxBlockDimX + axis));
        p.maxGridSize[axis] = attribute(cudaDeviceAttr(cudaDevAttrMaxGridDimX + axis));
    }
    return p;
}

} // namespace

cudaError_t cudaGetDeviceCount(int* count) {
    return api_call(THIS_CALL, [&] { required(count, "the place for the count") = 1; });
}

cudaError_t cudaGetDevice(int* device) {
    return api_call(THIS_CALL, [&] { required(device, "the place for the device") = 0; });
}

cudaError_t cudaSetDevice(int device) {
    return api_call(THIS_CALL, [&] { check_device(device); });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int device) {
    return api_call(THIS_CALL, [&] {
        check_device(device);
        required(value, "the place for the value") = attribute(which);
    });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
    return api_call(THIS_CALL, [&] {
        check_device(device);
        required(properties, "the place for the properties") = properties_of_device();
    });
}

cudaError_t cudaDeviceSynchronize() {
    return api_call(THIS_CALL, wait_for_device);
}

// A case's own buffers outlive it, and so does its fault.
cudaError_t cudaDeviceReset() {
    return api_call(THIS_CALL, [] {
        wait_for_device();
        for (const Buffer& buffer : live_buffers()) {
            if (buffer.use != Use::lab) {
                release(buffer, Call::current().place);
            }
        }
        forget_device_heap();
        last_error() = cudaSuccess;
        if (!settings.in_case) {
            report().forget_sticky_error();
        }
    });
}
