// The runtime API for the device, its memory and its streams.
#include "example.h"

#include <cuda.h>

#include <cstring>

namespace {

__global__ void put(int* out, int value) {
    *out = value;
}

__global__ void name_spaces(int* out) {
    __shared__ int shared;
    int local = 0;
    int* pointers[] = {out, &shared, &local};
    const int* mine = pointers[threadIdx.x];
    out[threadIdx.x] = __isGlobal(mine) + 2 * __isShared(mine) + 4 * __isLocal(mine);
}

struct TooMuchIfLarge {
    __host__ __device__ size_t operator()(int threads) const { return threads > 96 ? 1 << 20 : 0; }
};

int attribute(cudaDeviceAttr which) {
    int value = -1;
    EXPECT_OK(cudaDeviceGetAttribute(&value, which, 0));
    return value;
}

cudaMemoryType type_of(const void* pointer) {
    cudaPointerAttributes attributes;
    EXPECT_OK(cudaPointerGetAttributes(&attributes, pointer));
    return attributes.type;
}

} // namespace

EXAMPLE(attributes_agree_with_properties) {
    cudaDeviceProp p;
    EXPECT_OK(cudaGetDeviceProperties(&p, 0));
    EXPECT(p.maxThreadsDim[2] == 64 && attribute(cudaDevAttrMaxBlockDimZ) == 64);
    EXPECT(p.maxTexture3D[2] == 16384 && attribute(cudaDevAttrMaxTexture3DDepth) == 16384);
    EXPECT(p.maxTexture2DLayered[2] == attribute(cudaDevAttrMaxTexture2DLayeredLayers));
    EXPECT(p.memoryBusWidth == attribute(cudaDevAttrGlobalMemoryBusWidth) && p.memoryBusWidth > 0);
    EXPECT(p.canMapHostMemory == 1 && p.textureAlignment == 512 && p.memPitch == 0x7fffffff);
    EXPECT(attribute(cudaDevAttrComputeMode) != cudaComputeModeProhibited);
    int value = 0;
    EXPECT_ERROR(cudaErrorInvalidValue, cudaDeviceGetAttribute(&value, cudaDeviceAttr(9999), 0));
    EXPECT_ERROR(cudaErrorInvalidDevice, cudaGetDeviceProperties(&p, 99));
    EXPECT_OK(cudaRuntimeGetVersion(&value));
    EXPECT(value / 1000 == CUDA_VERSION / 1000);
    EXPECT_OK(cudaDeviceCanAccessPeer(&value, 0, 0));
    EXPECT(value == 0);
    EXPECT_ERROR(cudaErrorPeerAccessUnsupported, cudaDeviceEnablePeerAccess(0, 0));
    EXPECT(std::strcmp(cudaGetErrorName(cudaErrorStubLibrary), "cudaErrorStubLibrary") == 0);
}

EXAMPLE(limits_and_flags) {
    size_t bytes = 0;
    EXPECT_OK(cudaDeviceSetLimit(cudaLimitStackSize, 2048));
    EXPECT_OK(cudaDeviceGetLimit(&bytes, cudaLimitStackSize));
    EXPECT(bytes == 2048);
    EXPECT_OK(cudaDeviceGetLimit(&bytes, cudaLimitMallocHeapSize));
    EXPECT(bytes == 8 << 20);
    EXPECT_ERROR(cudaErrorInvalidValue, cudaDeviceGetLimit(&bytes, cudaLimit(99)));
    unsigned flags = 0;
    EXPECT_OK(cudaSetDeviceFlags(cudaDeviceScheduleYield));
    EXPECT_OK(cudaGetDeviceFlags(&flags));
    EXPECT(flags == (cudaDeviceScheduleYield | cudaDeviceMapHost));
    EXPECT_ERROR(cudaErrorInvalidValue, cudaSetDeviceFlags(cudaDeviceScheduleMask));
}

EXAMPLE(kinds_of_pointers) {
    const Array<int> on_device(3);
    int* pinned = nullptr;
    unsigned flags = 0;
    EXPECT_OK(cudaHostAlloc(&pinned, 16, cudaHostAllocPortable));
    EXPECT_OK(cudaHostGetFlags(&flags, pinned));
    EXPECT(flags == (cudaHostAllocPortable | cudaHostAllocMapped));
    EXPECT(type_of(on_device.data() + 2) == cudaMemoryTypeDevice);
    EXPECT(type_of(pinned) == cudaMemoryTypeHost && type_of(&flags) == cudaMemoryTypeUnregistered);
    EXPECT_OK(cudaFreeHost(pinned));
    name_spaces<<<1, 3>>>(on_device.data());
    EXPECT(on_device[0] == 1 && on_device[1] == 2 && on_device[2] == 4);
}

EXAMPLE(stream_priorities) {
    int least = 0, greatest = 0, priority = 0;
    unsigned flags = 0;
    cudaStream_t stream;
    EXPECT_OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    EXPECT_OK(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -1000));
    EXPECT_OK(cudaStreamGetPriority(stream, &priority));
    EXPECT_OK(cudaStreamGetFlags(stream, &flags));
    EXPECT(priority == greatest && greatest < least && flags == cudaStreamNonBlocking);
    EXPECT_OK(cudaStreamDestroy(stream));
}

EXAMPLE(a_pool_counts_its_memory) {
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, 0};
    cudaMemPool_t pool;
    EXPECT_OK(cudaMemPoolCreate(&pool, &properties));
    const auto figure = [&](cudaMemPoolAttr which) {
        unsigned long long value = 1;
        EXPECT_OK(cudaMemPoolGetAttribute(pool, which, &value));
        return value;
    };
    int* data = nullptr;
    int seen = 0;
    EXPECT_OK(cudaMallocFromPoolAsync(&data, 4096, pool, 0));
    put<<<1, 1>>>(data, 7);
    EXPECT_OK(cudaMemcpy(&seen, data, sizeof seen, cudaMemcpyDeviceToHost));
    EXPECT(seen == 7 && figure(cudaMemPoolAttrUsedMemCurrent) == 4096);
    EXPECT_OK(cudaFreeAsync(data, 0));
    EXPECT_OK(cudaDeviceSynchronize());
    EXPECT(figure(cudaMemPoolAttrUsedMemCurrent) == 0 &&
           figure(cudaMemPoolAttrUsedMemHigh) == 4096);
    EXPECT_OK(cudaMemPoolDestroy(pool));
    EXPECT_OK(cudaDeviceGetDefaultMemPool(&pool, 0));
    EXPECT_ERROR(cudaErrorInvalidValue, cudaMemPoolDestroy(pool));
}

EXAMPLE(block_size_for_varying_shared_memory) {
    int blocks = 0, threads = 0;
    EXPECT_OK(
        cudaOccupancyMaxPotentialBlockSizeVariableSMem(&blocks, &threads, put, TooMuchIfLarge()));
    EXPECT(threads >= 32 && threads <= 96 && blocks > 0);
}

EXAMPLE(a_box_within_a_volume) {
    char on_host[3][4][5];
    for (int i = 0; i < 60; ++i) {
        on_host[i / 20][i / 5 % 4][i % 5] = char(i);
    }
    const cudaExtent all = make_cudaExtent(5, 4, 3);
    cudaPitchedPtr volume;
    EXPECT_OK(cudaMalloc3D(&volume, all));
    EXPECT_OK(cudaMemset3D(volume, 99, all));
    cudaMemcpy3DParms in = {};
    in.srcPtr = make_cudaPitchedPtr(on_host, 5, 5, 4);
    in.srcPos = make_cudaPos(1, 2, 0);
    in.dstPtr = volume;
    in.dstPos = make_cudaPos(3, 0, 1);
    in.extent = make_cudaExtent(2, 2, 2);
    in.kind = cudaMemcpyHostToDevice;
    EXPECT_OK(cudaMemcpy3D(&in));
    cudaMemcpy3DParms out = {};
    out.srcPtr = volume;
    out.dstPtr = in.srcPtr;
    out.extent = all;
    out.kind = cudaMemcpyDeviceToHost;
    EXPECT_OK(cudaMemcpy3D(&out));
    EXPECT(on_host[1][0][3] == 11 && on_host[2][1][4] == 37);
    EXPECT(on_host[0][0][3] == 99 && on_host[1][2][3] == 99 && on_host[2][1][2] == 99);
    EXPECT_OK(cudaFree(volume.ptr));
}

#ifdef GPULAB_EMULATOR // not every GPU has managed memory, and CUDA 13 has dropped these forms
EXAMPLE(hints_for_managed_memory) {
    constexpr size_t page = 4096;
    char* data = nullptr;
    EXPECT_OK(cudaMallocManaged(&data, 2 * page));
    EXPECT(type_of(data) == cudaMemoryTypeManaged);
    const auto value = [&](cudaMemRangeAttribute which, size_t bytes) {
        int found = 99;
        EXPECT_OK(cudaMemRangeGetAttribute(&found, sizeof found, which, data, bytes));
        return found;
    };
    EXPECT_OK(cudaMemAdvise(data, page, cudaMemAdviseSetReadMostly, 0));
    EXPECT(value(cudaMemRangeAttributeReadMostly, page) == 1);
    EXPECT(value(cudaMemRangeAttributeReadMostly, 2 * page) == 0);
    EXPECT_OK(cudaMemPrefetchAsync(data, 2 * page, 0));
    EXPECT_OK(cudaMemPrefetchAsync(data, page, cudaCpuDeviceId, 0));
    EXPECT(value(cudaMemRangeAttributeLastPrefetchLocation, page) == cudaCpuDeviceId);
    EXPECT(value(cudaMemRangeAttributeLastPrefetchLocation, 2 * page) == cudaInvalidDeviceId);
    EXPECT_ERROR(cudaErrorInvalidValue, cudaMemPrefetchAsync(data, 3 * page, 0));
    EXPECT_ERROR(cudaErrorInvalidDevice, cudaMemPrefetchAsync(data, page, 1));
    EXPECT_ERROR(cudaErrorInvalidValue, cudaMemPrefetchAsync(Array<int>(1).data(), 4, 0));
    EXPECT_OK(cudaThreadSynchronize());
    EXPECT_OK(cudaFree(data));
}
#endif

__global__ void number_buffers(int* const* buffers) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    *buffers[i] = i;
}

EXAMPLE(many_small_buffers) {
    constexpr int count = 200'000;
    static int* buffers[count];
    for (int*& buffer : buffers) {
        EXPECT_OK(cudaMalloc(&buffer, sizeof(int)));
    }
    const Array<int*> table(count);
    EXPECT_OK(cudaMemcpy(table.data(), buffers, sizeof buffers, cudaMemcpyHostToDevice));
    number_buffers<<<count / 200, 200>>>(table.data());
    int last = 0;
    EXPECT_OK(cudaMemcpy(&last, buffers[count - 1], sizeof last, cudaMemcpyDeviceToHost));
    EXPECT(last == count - 1);
    for (int* buffer : buffers) {
        EXPECT_OK(cudaFree(buffer));
    }
}
