// The runtime API for the device's attributes and properties.
#include "device.h"

#include "../../engine/hardware.h"
#include "../../engine/settings.h"
#include "../call.h"

#include <cuda_runtime_api.h>

#include <array>
#include <span>

using namespace gpulab::emulator;

namespace {

// A property, and the attribute that has the same value. An array takes several in a row.
class Figures {
public:
    template <class T>
    void operator()(T& property, cudaDeviceAttr attribute, std::uint64_t value) {
        property = static_cast<T>(value);
        attributes[attribute] = static_cast<int>(value);
    }
    void operator()(std::span<int> property, cudaDeviceAttr first,
                    std::initializer_list<unsigned> values) {
        for (std::size_t i = 0; i < values.size(); ++i) {
            (*this)(property[i], static_cast<cudaDeviceAttr>(first + i), std::data(values)[i]);
        }
    }

    // What is not set is a feature that the device lacks.
    std::array<int, cudaDevAttrOnlyPartialHostNativeAtomicSupported + 1> attributes{};
};

void set_limits(Figures& set, cudaDeviceProp& p) {
    using namespace hardware;
    set(p.major, cudaDevAttrComputeCapabilityMajor, generation().major());
    set(p.minor, cudaDevAttrComputeCapabilityMinor, generation().minor());
    set(p.multiProcessorCount, cudaDevAttrMultiProcessorCount, multiprocessors);
    set(p.warpSize, cudaDevAttrWarpSize, warp_size);
    set(p.maxThreadsPerBlock, cudaDevAttrMaxThreadsPerBlock, max_threads_per_block);
    set(p.maxThreadsDim, cudaDevAttrMaxBlockDimX,
        {max_block_size.x, max_block_size.y, max_block_size.z});
    set(p.maxGridSize, cudaDevAttrMaxGridDimX, {max_grid_size.x, max_grid_size.y, max_grid_size.z});
    set(p.maxThreadsPerMultiProcessor, cudaDevAttrMaxThreadsPerMultiProcessor,
        generation().threads_per_multiprocessor);
    set(p.maxBlocksPerMultiProcessor, cudaDevAttrMaxBlocksPerMultiprocessor,
        generation().blocks_per_multiprocessor);
    set(p.sharedMemPerBlock, cudaDevAttrMaxSharedMemoryPerBlock, shared_per_block);
    set(p.sharedMemPerBlockOptin, cudaDevAttrMaxSharedMemoryPerBlockOptin,
        generation().shared_per_block_opt_in);
    set(p.sharedMemPerMultiprocessor, cudaDevAttrMaxSharedMemoryPerMultiprocessor,
        generation().shared_per_multiprocessor);
    set(p.reservedSharedMemPerBlock, cudaDevAttrReservedSharedMemoryPerBlock,
        generation().reserved_shared_per_block());
    set(p.totalConstMem, cudaDevAttrTotalConstantMemory, 64 << 10);
    set(p.regsPerBlock, cudaDevAttrMaxRegistersPerBlock, 64 << 10);
    set(p.regsPerMultiprocessor, cudaDevAttrMaxRegistersPerMultiprocessor, 64 << 10);
    set(p.memPitch, cudaDevAttrMaxPitch, 0x7fffffff);
}

// Programs print these and divide by them. Only the first says anything about the emulator.
void set_nominal_figures(Figures& set, cudaDeviceProp& p) {
    set(p.clockRate, cudaDevAttrClockRate, 1'000'000); // in kHz: clock64() counts nanoseconds
    set(p.memoryClockRate, cudaDevAttrMemoryClockRate, 5'000'000);
    set(p.memoryBusWidth, cudaDevAttrGlobalMemoryBusWidth, 256);
    set(p.l2CacheSize, cudaDevAttrL2CacheSize, 4 << 20);
    if (hardware::generation().architecture >= 80) {
        set(p.persistingL2CacheMaxSize, cudaDevAttrMaxPersistingL2CacheSize, 3 << 20);
        set(p.accessPolicyMaxWindowSize, cudaDevAttrMaxAccessPolicyWindowSize, 128 << 20);
    }
    set(p.singleToDoublePrecisionPerfRatio, cudaDevAttrSingleToDoublePrecisionPerfRatio, 2);
    set(p.asyncEngineCount, cudaDevAttrAsyncEngineCount, 2);
    set(p.pciBusID, cudaDevAttrPciBusId, 1);
    set(p.deviceNumaId, cudaDevAttrNumaId, -1);
    set.attributes[cudaDevAttrMemSyncDomainCount] = 1;
}

void set_features(Figures& set, cudaDeviceProp& p) {
    set(p.deviceOverlap, cudaDevAttrGpuOverlap, 1);
    set(p.concurrentKernels, cudaDevAttrConcurrentKernels, 1);
    set(p.streamPrioritiesSupported, cudaDevAttrStreamPrioritiesSupported, 1);
    set(p.computePreemptionSupported, cudaDevAttrComputePreemptionSupported, 1);
    set(p.cooperativeLaunch, cudaDevAttrCooperativeLaunch, 1);
    set(p.clusterLaunch, cudaDevAttrClusterLaunch,
        hardware::generation().architecture >= 90 ? 1 : 0);
    set(p.globalL1CacheSupported, cudaDevAttrGlobalL1CacheSupported, 1);
    set(p.localL1CacheSupported, cudaDevAttrLocalL1CacheSupported, 1);
    set(p.unifiedAddressing, cudaDevAttrUnifiedAddressing, 1);
    set(p.managedMemory, cudaDevAttrManagedMemory, 1);
    set(p.concurrentManagedAccess, cudaDevAttrConcurrentManagedAccess, 1);
    set(p.canMapHostMemory, cudaDevAttrCanMapHostMemory, 1);
    set(p.hostRegisterSupported, cudaDevAttrHostRegisterSupported, 1);
    set(p.hostRegisterReadOnlySupported, cudaDevAttrHostRegisterReadOnlySupported, 1);
    set(p.canUseHostPointerForRegisteredMem, cudaDevAttrCanUseHostPointerForRegisteredMem, 1);
    set(p.memoryPoolsSupported, cudaDevAttrMemoryPoolsSupported, 1);
}

// From the table of compute capabilities in NVIDIA's programming guide.
void set_texture_limits(Figures& set, cudaDeviceProp& p) {
    constexpr unsigned k = 1024;
    set(p.textureAlignment, cudaDevAttrTextureAlignment, 512);
    set(p.surfaceAlignment, cudaDevAttrSurfaceAlignment, 512);
    set(p.texturePitchAlignment, cudaDevAttrTexturePitchAlignment, 32);
    set(p.maxTexture1D, cudaDevAttrMaxTexture1DWidth, 128 << 10);
    set(p.maxTexture1DLinear, cudaDevAttrMaxTexture1DLinearWidth, 1 << 28);
    set(p.maxTexture1DMipmap, cudaDevAttrMaxTexture1DMipmappedWidth, 32 << 10);
    set(p.maxTexture1DLayered, cudaDevAttrMaxTexture1DLayeredWidth, {32 * k, 2 * k});
    set(p.maxTexture2D, cudaDevAttrMaxTexture2DWidth, {128 * k, 64 * k});
    set(p.maxTexture2DLinear, cudaDevAttrMaxTexture2DLinearWidth, {128 * k, 65000, 2 * k * k - 32});
    set(p.maxTexture2DMipmap, cudaDevAttrMaxTexture2DMipmappedWidth, {32 * k, 32 * k});
    set(p.maxTexture2DGather, cudaDevAttrMaxTexture2DGatherWidth, {32 * k, 32 * k});
    set(p.maxTexture2DLayered, cudaDevAttrMaxTexture2DLayeredWidth, {32 * k, 32 * k, 2 * k});
    set(p.maxTexture3D, cudaDevAttrMaxTexture3DWidth, {16 * k, 16 * k, 16 * k});
    set(p.maxTexture3DAlt, cudaDevAttrMaxTexture3DWidthAlt, {8 * k, 8 * k, 32 * k});
    set(p.maxTextureCubemap, cudaDevAttrMaxTextureCubemapWidth, 32 << 10);
    set(p.maxTextureCubemapLayered, cudaDevAttrMaxTextureCubemapLayeredWidth, {32 * k, 2046});
    set(p.maxSurface1D, cudaDevAttrMaxSurface1DWidth, 32 << 10);
    set(p.maxSurface1DLayered, cudaDevAttrMaxSurface1DLayeredWidth, {32 * k, 2 * k});
    set(p.maxSurface2D, cudaDevAttrMaxSurface2DWidth, {128 * k, 64 * k});
    set(p.maxSurface2DLayered, cudaDevAttrMaxSurface2DLayeredWidth, {32 * k, 32 * k, 2 * k});
    set(p.maxSurface3D, cudaDevAttrMaxSurface3DWidth, {16 * k, 16 * k, 16 * k});
    set(p.maxSurfaceCubemap, cudaDevAttrMaxSurfaceCubemapWidth, 32 << 10);
    set(p.maxSurfaceCubemapLayered, cudaDevAttrMaxSurfaceCubemapLayeredWidth, {32 * k, 2046});
}

cudaDeviceProp describe(Figures& set) {
    cudaDeviceProp p = {"gpulab emulator"};
    p.totalGlobalMem = hardware::memory;
    set_limits(set, p);
    set_nominal_figures(set, p);
    set_features(set, p);
    set_texture_limits(set, p);
    return p;
}

} // namespace

cudaDeviceProp gpulab::emulator::device_properties() {
    Figures figures;
    return describe(figures);
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
    return api_call(THIS_QUERY, [&] {
        check_device(device);
        Figures figures;
        describe(figures);
        if (attribute < 1 || static_cast<std::size_t>(attribute) >= figures.attributes.size()) {
            refuse(cudaErrorInvalidValue, "invalid_argument", "the attribute is unknown",
                   "Pass a cudaDeviceAttr.");
        }
        coverage.has_read_device_size |= attribute == cudaDevAttrMultiProcessorCount;
        required(value, "the place for the value") = figures.attributes[attribute];
    });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
    return api_call(THIS_QUERY, [&] {
        check_device(device);
        coverage.has_read_device_size = true;
        required(properties, "the place for the properties") = device_properties();
    });
}
