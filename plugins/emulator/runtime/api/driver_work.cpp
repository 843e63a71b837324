// The driver API for memory, streams, events and kernels.
#include "driver.h"
#include "kernels.h"

#include "../copy.h"
#include "../launch.h"

#include <fmt/format.h>

#include <fstream>

using namespace gpulab::emulator;

namespace {

void* to_pointer(CUdeviceptr address) {
    return std::bit_cast<void*>(address);
}

cudaError_t load_module(CUmodule* module, const void* code) {
    return cudaLibraryLoadData(module, code, nullptr, nullptr, 0, nullptr, nullptr, 0);
}

} // namespace

CUresult cuCtxGetDevice(CUdevice* device) {
    return driver_call(THIS_CALL, Needs::context, [&] { return cudaGetDevice(device); });
}

CUresult cuCtxSynchronize() {
    return driver_call(THIS_CALL, Needs::context, [&] { return cudaDeviceSynchronize(); });
}

CUresult cuMemAlloc(CUdeviceptr* memory, size_t bytes) {
    return driver_call(THIS_CALL, Needs::context, [&] {
        if (bytes == 0) {
            refuse(cudaErrorInvalidValue, "invalid_argument", "the size is 0",
                   "Allocate only if there is something to hold.");
        }
        return cudaMalloc(reinterpret_cast<void**>(memory), bytes);
    });
}

CUresult cuMemAllocManaged(CUdeviceptr* memory, size_t bytes, unsigned flags) {
    return driver_call(THIS_CALL, Needs::context, [&] {
        return cudaMallocManaged(reinterpret_cast<void**>(memory), bytes, flags);
    });
}

CUresult cuMemAllocHost(void** memory, size_t bytes) {
    return driver_call(THIS_CALL, Needs::context, [&] { return cudaMallocHost(memory, bytes); });
}

CUresult cuMemHostAlloc(void** memory, size_t bytes, unsigned flags) {
    return driver_call(THIS_CALL, Needs::context,
                       [&] { return cudaHostAlloc(memory, bytes, flags); });
}

CUresult cuMemFree(CUdeviceptr memory) {
    return driver_call(THIS_CALL, Needs::context, [&] { return cudaFree(to_pointer(memory)); });
}

CUresult cuMemFreeHost(void* memory) {
    return driver_call(THIS_CALL, Needs::context, [&] { return cudaFreeHost(memory); });
}

CUresult cuMemGetInfo(size_t* free, size_t* total) {
    return driver_call(THIS_CALL, Needs::context, [&] { return cudaMemGetInfo(free, total); });
}

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
    return driver_call(THIS_CALL, Needs::context, [&] {
        return cudaMemcpy(to_pointer(to), to_pointer(from), bytes, cudaMemcpyDefault);
    });
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
    return driver_call(THIS_CALL, Needs::context, [&] {
        return cudaMemcpyAsync(to_pointer(to), to_pointer(from), bytes, cudaMemcpyDefault, stream);
    });
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t bytes) {
    return driver_call(THIS_CALL, Needs::context, [&] {
        return cudaMemcpy(to_pointer(to), from, bytes, cudaMemcpyHostToDevice);
    });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
    return driver_call(THIS_CALL, Needs::context, [&] {
        return cudaMemcpyAsync(to_pointer(to), from, bytes, cudaMemcpyHostToDevice, stream);
    });
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t bytes) {
    return driver_call(THIS_CALL, Needs::context, [&] {
        return cudaMemcpy(to, to_pointer(from), bytes, cudaMemcpyDeviceToHost);
    });
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
    return driver_call(THIS_CALL, Needs::context, [&] {
        return cudaMemcpyAsync(to, to_pointer(from), bytes, cudaMemcpyDeviceToHost, stream);
    });
}

CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
    return driver_call(THIS_CALL, Needs::context, [&] {
        return cudaMemcpy(to_pointer(to), to_pointer(from), bytes, cudaMemcpyDeviceToDevice);
    });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
    return driver_call(THIS_CALL, Needs::context, [&] {
        return cudaMemcpyAsync(to_pointer(to), to_pointer(from), bytes, cudaMemcpyDeviceToDevice,
                               stream);
    });
}

CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, size_t count) {
    return driver_call(THIS_CALL, Needs::context,
                       [&] { return cudaMemset(to_pointer(to), value, count); });
}

CUresult cuMemsetD32(CUdeviceptr to, unsigned value, size_t count) {
    return driver_call(THIS_CALL, Needs::context, [&] {
        return (fill({to_pointer(to)}, static_cast<int>(value), {4 * count}, {}, 4), cudaSuccess);
    });
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
    return driver_call(THIS_CALL, Needs::context,
                       [&] { return cudaStreamCreateWithFlags(stream, flags); });
}

CUresult cuStreamDestroy(CUstream stream) {
    return driver_call(THIS_CALL, Needs::context, [&] { return cudaStreamDestroy(stream); });
}

CUresult cuStreamSynchronize(CUstream stream) {
    return driver_call(THIS_CALL, Needs::context, [&] { return cudaStreamSynchronize(stream); });
}

CUresult cuStreamQuery(CUstream stream) {
    return driver_call(THIS_CALL, Needs::context, [&] { return cudaStreamQuery(stream); });
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
    return driver_call(THIS_CALL, Needs::context,
                       [&] { return cudaStreamWaitEvent(stream, event, flags); });
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
    return driver_call(THIS_CALL, Needs::context,
                       [&] { return cudaEventCreateWithFlags(event, flags); });
}

CUresult cuEventDestroy(CUevent event) {
    return driver_call(THIS_CALL, Needs::context, [&] { return cudaEventDestroy(event); });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
    return driver_call(THIS_CALL, Needs::context, [&] { return cudaEventRecord(event, stream); });
}

CUresult cuEventSynchronize(CUevent event) {
    return driver_call(THIS_CALL, Needs::context, [&] { return cudaEventSynchronize(event); });
}

CUresult cuEventQuery(CUevent event) {
    return driver_call(THIS_CALL, Needs::context, [&] { return cudaEventQuery(event); });
}

CUresult cuEventElapsedTime(float* ms, CUevent start, CUevent stop) {
    return driver_call(THIS_CALL, Needs::context,
                       [&] { return cudaEventElapsedTime(ms, start, stop); });
}

CUresult cuModuleLoadData(CUmodule* module, const void* code) {
    return driver_call(THIS_CALL, Needs::context, [&] { return load_module(module, code); });
}

CUresult cuModuleLoadDataEx(CUmodule* module, const void* code, unsigned /*count*/,
                            CUjit_option* /*options*/, void** /*values*/) {
    return driver_call(THIS_CALL, Needs::context, [&] { return load_module(module, code); });
}

CUresult cuModuleUnload(CUmodule module) {
    return driver_call(THIS_CALL, Needs::context, [&] { return cudaLibraryUnload(module); });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
    return driver_call(THIS_CALL, Needs::context, [&] {
        return cudaLibraryGetKernel(reinterpret_cast<cudaKernel_t*>(function), module, name);
    });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    return driver_call(THIS_CALL, Needs::context, [&] {
        return cudaFuncSetAttribute(static_cast<const void*>(function),
                                    static_cast<cudaFuncAttribute>(attribute), value);
    });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function, int threads,
                                                     size_t shared_bytes) {
    return driver_call(THIS_CALL, Needs::context, [&] {
        return cudaOccupancyMaxActiveBlocksPerMultiprocessor(
            blocks, static_cast<const void*>(function), threads, shared_bytes);
    });
}

CUresult cuModuleLoad(CUmodule* module, const char* path) {
    return driver_call(THIS_CALL, Needs::context, [&] {
        std::ifstream file(&required(path, "the path"));
        if (!file) {
            refuse(cudaErrorFileNotFound, "invalid_argument",
                   fmt::format("there is no file '{}'", path),
                   "Make it with gpulab-emulator-cc -ptx.");
        }
        return load_module(module, std::string(std::istreambuf_iterator<char>(file), {}).c_str());
    });
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
    return driver_call(THIS_CALL, Needs::context, [&] {
        cudaFuncAttributes all{};
        const cudaError_t result = cudaFuncGetAttributes(&all, static_cast<const void*>(function));
        const int values[] = {all.maxThreadsPerBlock,
                              static_cast<int>(all.sharedSizeBytes),
                              0,
                              0,
                              all.numRegs,
                              all.ptxVersion,
                              all.binaryVersion,
                              0,
                              all.maxDynamicSharedSizeBytes,
                              all.preferredShmemCarveout};
        if (attribute >= std::size(values)) {
            refuse(cudaErrorInvalidValue, "invalid_argument", "the attribute is unknown",
                   "Pass a CUfunction_attribute.");
        }
        required(value, "the place for the value") = values[attribute];
        return result;
    });
}

CUresult cuOccupancyMaxPotentialBlockSize(int* blocks, int* threads, CUfunction function,
                                          CUoccupancyB2DSize shared_for, size_t shared_bytes,
                                          int thread_limit) {
    return driver_call(THIS_CALL, Needs::context, [&] {
        auto bytes_for = [&](int size) {
            return shared_for != nullptr ? shared_for(size) : shared_bytes;
        };
        return gpulab_emulator_best_block_size(
            blocks, threads, function,
            [](void* held, int size) { return (*static_cast<decltype(bytes_for)*>(held))(size); },
            &bytes_for, thread_limit);
    });
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** arguments, void** extra) {
    return driver_call(THIS_CALL, Needs::context, [&] {
        std::vector<void*> addresses = packed_arguments(checked_kernel(function), extra);
        return cudaLaunchKernel(static_cast<const void*>(function), {grid_x, grid_y, grid_z},
                                {block_x, block_y, block_z},
                                addresses.empty() ? arguments : addresses.data(), shared_bytes,
                                stream);
    });
}
