// The functions of the runtime that kernels call.
#include "api/kernels.h"
#include "call.h"
#include "heaps.h"

#include "../engine/natives.h"

#include <cuda_runtime_api.h>

namespace gpulab::emulator {
namespace {

// A dry run must change nothing, so there the call only says that it has succeeded.
template <auto function>
void unless_dry_run(NativeCall& call) {
    if (call.is_dry_run()) {
        return call.set_result(cudaSuccess);
    }
    call_plain(call, function);
}

void free_buffer(NativeCall& call) {
    unless_dry_run<cudaFree>(call);
    call.warp.block.forget_global_memory();
}

// A launch copies its arguments, so each thread needs room for one.
void give_room_for_arguments(NativeCall& call) {
    constexpr std::size_t most_bytes = 4096;
    const bool fits = call.argument<std::size_t>(1) <= most_bytes;
    call.set_result(fits ? call.warp.block.scratch(
                               hardware::warp_size + call.warp.thread(call.lane), most_bytes)
                         : 0);
}

void warn_of_other_numbers(NativeCall& call) {
    if (!call.is_dry_run()) {
        gpulab_emulator_other_numbers(call.read_text(call.argument<std::uint64_t>(0)).c_str());
    }
}

} // namespace

#define PLAIN(name) {#name, plain<name>}
#define CHANGING(name) {#name, unless_dry_run<name>}

const NativeTable& runtime_functions() {
    static const NativeTable& table =
        *new NativeTable{{"malloc", allocate_in_kernel},
                         {"free", free_in_kernel},
                         {"cudaFree", free_buffer},
                         {"cudaGetParameterBuffer", give_room_for_arguments},
                         {"cudaLaunchDevice", unless_dry_run<launch_from_kernel>},
                         {"gpulab_emulator_other_numbers", warn_of_other_numbers},
                         CHANGING(cudaMalloc),
                         CHANGING(cudaMemcpyAsync),
                         CHANGING(cudaMemcpy2DAsync),
                         CHANGING(cudaMemsetAsync),
                         CHANGING(cudaMemset2DAsync),
                         CHANGING(cudaStreamCreateWithFlags),
                         CHANGING(cudaStreamDestroy),
                         CHANGING(cudaStreamWaitEvent),
                         CHANGING(cudaEventCreateWithFlags),
                         CHANGING(cudaEventRecord),
                         CHANGING(cudaEventDestroy),
                         CHANGING(cudaDeviceSynchronize),
                         CHANGING(cudaStreamSynchronize),
                         CHANGING(cudaGetLastError),
                         PLAIN(cudaPeekAtLastError),
                         PLAIN(cudaGetErrorName),
                         PLAIN(cudaGetErrorString),
                         PLAIN(cudaGetDevice),
                         PLAIN(cudaGetDeviceCount),
                         PLAIN(cudaDeviceGetAttribute),
                         PLAIN(cudaDeviceGetLimit),
                         PLAIN(cudaRuntimeGetVersion),
                         PLAIN(cudaOccupancyMaxActiveBlocksPerMultiprocessor),
                         PLAIN(gpulab_emulator_texture_fetch),
                         PLAIN(gpulab_emulator_texture_sample),
                         PLAIN(gpulab_emulator_texture_gather),
                         PLAIN(gpulab_emulator_surface_address),
                         {"gpulab_emulator_copy_sizes", [](NativeCall&) {}}};
    return table;
}

#undef CHANGING
#undef PLAIN

} // namespace gpulab::emulator
