// The runtime API for launching kernels and sizing their grids.
#include "../block.h"
#include "../call.h"
#include "../launch.h"

#include <cuda_runtime_api.h>

using namespace gpulab::emulator;

namespace {

struct Configuration {
    Shape shape;
    cudaStream_t stream;
    Place place;
};

// A launch's arguments may hold other launches. A kernel's threads switch between the two calls of
// a launch, so each has a stack of its own.
std::vector<Configuration>& configurations() {
    thread_local std::map<unsigned, std::vector<Configuration>> by_thread;
    return by_thread[Block::running() != nullptr ? Block::thread() + 1 : 0];
}

constinit thread_local cudaError_t launch_result = cudaSuccess;

Extent extent(dim3 size) {
    return {size.x, size.y, size.z};
}

void launch(Kernel& kernel, const Shape& shape, const void* const* arguments, cudaStream_t stream) {
    if (arguments == nullptr && kernel.code.parameter_count != 0) {
        refuse(cudaErrorInvalidValue, "invalid_argument",
               "the array of arguments is a null pointer",
               "Pass an array with the address of each of the kernel's arguments.");
    }
    submit_launch(stream, {&kernel, shape, Arguments(kernel, arguments), Call::current().place,
                           Block::running() != nullptr});
}

} // namespace

void gpulab_emulator_configure(const gpulab_emulator_shape* shape) {
    const auto& [x, y, z] = shape->blocks;
    const auto& [width, height, depth] = shape->threads;
    configurations().push_back(
        {{{x, y, z}, {width, height, depth}, shape->shared_bytes, shape->cooperative != 0},
         static_cast<cudaStream_t>(shape->stream),
         shape->line != 0 ? Place(shape->file, shape->line) : Place(CALLER)});
}

void gpulab_emulator_start(const gpulab_emulator_kernel* kernel, const void* const* arguments) {
    if (configurations().empty()) {
        report().fail(
            {error("execution_space", "this kernel is called like a function",
                   {{kernel->file, kernel->line}}, "Start it with <<<blocks, threads>>>.")});
        return;
    }
    const Configuration next = configurations().back();
    configurations().pop_back();
    const bool has_chevrons = next.place.line != 0;
    launch_result =
        api_call({has_chevrons ? "the launch" : "cudaLaunchKernelEx", next.place, !has_chevrons},
                 [&] { launch(kernel_of(*kernel), next.shape, arguments, next.stream); });
}

int32_t gpulab_emulator_launch_result() {
    return launch_result;
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 blocks, dim3 threads, void** arguments,
                             size_t shared_bytes, cudaStream_t stream) {
    return api_call(THIS_CALL, [&] {
        launch(checked_kernel(kernel), {extent(blocks), extent(threads), shared_bytes}, arguments,
               stream);
    });
}

cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 blocks, dim3 threads,
                                        void** arguments, size_t shared_bytes,
                                        cudaStream_t stream) {
    return api_call(THIS_CALL, [&] {
        launch(checked_kernel(kernel), {extent(blocks), extent(threads), shared_bytes, true},
               arguments, stream);
    });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
    return api_call(THIS_CALL, [&] {
        const Kernel& kernel = checked_kernel(function);
        required(attributes, "the place for the attributes") = {
            .sharedSizeBytes = kernel.static_shared_bytes,
            .maxThreadsPerBlock = static_cast<int>(
                std::min(kernel.code.most_threads, hardware::max_threads_per_block)),
            .numRegs = 32, // few enough to limit no block
            .ptxVersion = hardware::generation().architecture,
            .binaryVersion = hardware::generation().architecture,
            .maxDynamicSharedSizeBytes = static_cast<int>(kernel.most_dynamic_shared()),
            .preferredShmemCarveout = kernel.shared_carveout};
    });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
    return api_call(THIS_CALL, [&] {
        Kernel& kernel = checked_kernel(function);
        if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
            allow_dynamic_shared(kernel, value);
        } else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
            kernel.shared_carveout = value;
        }
    });
}

cudaError_t cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache /*preference*/) {
    return api_call(THIS_CALL, [&] { checked_kernel(kernel); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel,
                                                          int threads, size_t shared_bytes) {
    return api_call(THIS_CALL, [&] {
        required(blocks, "the place for the blocks") =
            resident_blocks_per_multiprocessor(checked_kernel(kernel), threads, shared_bytes);
    });
}

// As CUDA does, this takes the largest block among those that keep the most threads resident.
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* blocks, int* threads, const void* function,
                                               size_t shared_bytes, int thread_limit) {
    return api_call(THIS_CALL, [&] {
        const Kernel& kernel = checked_kernel(function);
        constexpr int warp = hardware::warp_size;
        const int most =
            static_cast<int>(std::min({hardware::max_threads_per_block, kernel.code.most_threads,
                                       thread_limit > 0 ? thread_limit : ~0U}));
        int best = 0;
        required(blocks, "the place for the blocks") =
            required(threads, "the place for the threads") = 0;
        for (int size = most; size > 0; size = (size - 1) / warp * warp) {
            const int resident = resident_blocks_per_multiprocessor(kernel, size, shared_bytes);
            if (resident * size > best) {
                best = resident * size;
                *blocks = resident * static_cast<int>(hardware::multiprocessors);
                *threads = size;
            }
        }
    });
}
