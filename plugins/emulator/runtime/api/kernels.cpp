// The runtime API for launching kernels and sizing their grids.
#include "kernels.h"

#include "../../engine/natives.h"
#include "../../engine/settings.h"
#include "../call.h"
#include "../launch.h"
#include "device.h"

#include "../../engine/report.h"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <fmt/format.h>

using namespace gpulab::emulator;

namespace {

struct Configuration {
    dim3 blocks;
    dim3 threads;
    std::size_t shared_bytes;
    cudaStream_t stream;
    Place place;
};

// A launch's arguments may hold other launches.
thread_local std::vector<Configuration> configurations;

Extent extent(dim3 size) {
    return {size.x, size.y, size.z};
}

void launch(Kernel& kernel, Shape shape, const void* const* arguments, cudaStream_t stream) {
    shape.cluster =
        shape.cluster.volume() == 1 ? kernel.cluster.value_or(shape.cluster) : shape.cluster;
    if (arguments == nullptr && !kernel.parameters.empty()) {
        refuse(cudaErrorInvalidValue, "invalid_argument",
               "the array of arguments is a null pointer",
               "Pass an array with the address of each of the kernel's arguments.");
    }
    submit_launch(stream, {&kernel, shape, Arguments(kernel, arguments), Call::current().place,
                           is_in_kernel()});
}

// As CUDA does, this takes the largest block among those that keep the most threads resident.
void best_block_size(int* blocks, int* threads, const Kernel& kernel,
                     const std::function<std::size_t(int)>& shared_bytes, int thread_limit) {
    constexpr int warp = hardware::warp_size;
    const int most =
        static_cast<int>(std::min({hardware::max_threads_per_block, kernel.most_threads,
                                   thread_limit > 0 ? thread_limit : ~0U}));
    int best = 0;
    coverage.has_read_device_size = true;
    required(blocks, "the place for the blocks") = required(threads, "the place for the threads") =
        0;
    for (int size = most; size > 0; size = (size - 1) / warp * warp) {
        const int resident = resident_blocks_per_multiprocessor(kernel, size, shared_bytes(size));
        if (resident * size > best) {
            best = resident * size;
            *blocks = resident * static_cast<int>(hardware::multiprocessors);
            *threads = size;
        }
    }
}

Shape shape_of(const Kernel& kernel, const cudaLaunchConfig_t* config) {
    const cudaLaunchConfig_t& given = required(config, "the configuration");
    Shape shape{extent(given.gridDim), extent(given.blockDim), given.dynamicSmemBytes};
    for (const auto& [id, value] : std::span(given.attrs, given.numAttrs)) {
        shape.is_cooperative |= id == cudaLaunchAttributeCooperative && value.cooperative != 0;
        shape.starts_early |= id == cudaLaunchAttributeProgrammaticStreamSerialization &&
                              value.programmaticStreamSerializationAllowed != 0;
        if (const auto [x, y, z] = value.clusterDim;
            id == cudaLaunchAttributeClusterDimension && (x | y | z) != 0) {
            shape.cluster = {x, y, z};
            check_required_cluster(kernel, shape.cluster);
        }
    }
    return shape;
}

// A length of 0 takes the requirement away.
void require_cluster_side(Kernel& kernel, int side, int length) {
    if (kernel.has_cluster_dims) {
        refuse(cudaErrorInvalidValue, "invalid_argument",
               "the kernel's __cluster_dims__ cannot be changed",
               "Give the size in only one of the two places.", {kernel.place});
    }
    Extent size = kernel.cluster.value_or(Extent{1, 1, 1});
    *std::array{&size.x, &size.y, &size.z}[side] = length;
    kernel.cluster = length > 0 ? std::optional(size) : std::nullopt;
}

// What the launch asks for that needs a GPU, or null. The other attributes are hints.
const char* unsupported_attribute(const cudaLaunchConfig_t* config) {
    for (unsigned i = 0; config != nullptr && i < config->numAttrs; ++i) {
        const cudaLaunchAttributeID id = config->attrs[i].id;
        if (id == cudaLaunchAttributeProgrammaticEvent ||
            id == cudaLaunchAttributeLaunchCompletionEvent) {
            return "a launch that records an event";
        }
    }
    return nullptr;
}

} // namespace

std::vector<void*> gpulab::emulator::packed_arguments(const Kernel& kernel, void** extra) {
    std::vector<void*> addresses;
    for (; extra != nullptr && *extra != CU_LAUNCH_PARAM_END; extra += 2) {
        if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER) {
            for (const Parameter& parameter : kernel.parameters) {
                addresses.push_back(static_cast<std::byte*>(extra[1]) + parameter.offset);
            }
        }
    }
    return addresses;
}

void gpulab::emulator::submit_kernel(cudaStream_t stream, const cudaKernelNodeParams& node,
                                     const Launch* earlier) {
    Kernel& kernel = checked_kernel(node.func);
    Shape shape{extent(node.gridDim), extent(node.blockDim), node.sharedMemBytes};
    if (earlier != nullptr) {
        shape.is_cooperative = earlier->shape.is_cooperative;
        shape.starts_early = earlier->shape.starts_early;
        shape.cluster = earlier->kernel->cluster ? shape.cluster : earlier->shape.cluster;
    }
    const std::vector<void*> packed = packed_arguments(kernel, node.extra);
    launch(kernel, shape, packed.empty() ? node.kernelParams : packed.data(), stream);
}

cudaError_t gpulab::emulator::launch_from_kernel(const void* function, const void* arguments,
                                                 dim3 blocks, dim3 threads, unsigned shared_bytes,
                                                 cudaStream_t stream) {
    return api_call({"the launch", {}, false}, [&] {
        Kernel& kernel = checked_kernel(function);
        std::vector<const void*> addresses;
        addresses.reserve(kernel.parameters.size());
        for (const Parameter& parameter : kernel.parameters) {
            addresses.push_back(static_cast<const std::byte*>(arguments) + parameter.offset);
        }
        launch(kernel, {extent(blocks), extent(threads), shared_bytes}, addresses.data(), stream);
    });
}

// Clang makes these three calls of <<<>>>. The compiler has given the last its own name.
GPULAB_API_BEGIN

unsigned __cudaPushCallConfiguration(dim3 blocks, dim3 threads, size_t shared_bytes,
                                     cudaStream_t stream) {
    configurations.push_back({blocks, threads, shared_bytes, stream, CALLER});
    return 0;
}

unsigned __cudaPopCallConfiguration(dim3* /*blocks*/, dim3* /*threads*/, size_t* /*shared_bytes*/,
                                    void* /*stream*/) {
    return 0;
}

void gpulab_emulator_launch(const void* kernel, dim3 /*blocks*/, dim3 /*threads*/,
                            void** arguments) {
    if (configurations.empty()) {
        report().fail(
            {error("execution_space", "this kernel is called like a function",
                   {find_kernel(kernel)->place}, "Start it with <<<blocks, threads>>>.")});
        return;
    }
    const Configuration next = configurations.back();
    configurations.pop_back();
    api_call({"the launch", next.place, false}, [&] {
        launch(checked_kernel(kernel),
               {extent(next.blocks), extent(next.threads), next.shared_bytes}, arguments,
               next.stream);
    });
}

GPULAB_API_END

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

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
    return api_call(THIS_CALL, [&] {
        const Kernel& found = checked_kernel(kernel);
        required(attributes, "the place for the attributes") = {
            .sharedSizeBytes = found.static_shared_bytes,
            .maxThreadsPerBlock =
                static_cast<int>(std::min(found.most_threads, hardware::max_threads_per_block)),
            .numRegs = 32, // few enough to limit no block
            .ptxVersion = found.architecture,
            .binaryVersion = hardware::generation().architecture,
            .maxDynamicSharedSizeBytes = static_cast<int>(found.most_dynamic_shared()),
            .preferredShmemCarveout = found.shared_carveout,
            .nonPortableClusterSizeAllowed = found.allows_large_clusters ? 1 : 0};
        if (found.cluster) {
            attributes->clusterDimMustBeSet = 1;
            attributes->requiredClusterWidth = static_cast<int>(found.cluster->x);
            attributes->requiredClusterHeight = static_cast<int>(found.cluster->y);
            attributes->requiredClusterDepth = static_cast<int>(found.cluster->z);
        }
    });
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
    return api_call(THIS_CALL, [&] {
        Kernel& found = checked_kernel(kernel);
        if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
            allow_dynamic_shared(found, value);
        } else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
            if (value < cudaSharedmemCarveoutDefault || value > cudaSharedmemCarveoutMaxShared) {
                refuse(cudaErrorInvalidValue, "invalid_argument",
                       fmt::format("the carveout is {}", value),
                       "Pass a percentage, from 0 to 100.");
            }
            found.shared_carveout = value;
        } else if (attribute == cudaFuncAttributeNonPortableClusterSizeAllowed) {
            found.allows_large_clusters = value != 0;
        } else if (attribute >= cudaFuncAttributeRequiredClusterWidth &&
                   attribute <= cudaFuncAttributeRequiredClusterDepth) {
            require_cluster_side(found, attribute - cudaFuncAttributeRequiredClusterWidth, value);
        } else if (attribute < cudaFuncAttributeClusterDimMustBeSet ||
                   attribute > cudaFuncAttributeClusterSchedulingPolicyPreference) {
            refuse(cudaErrorInvalidValue, "invalid_argument", "the attribute is unknown",
                   "Pass a cudaFuncAttribute.");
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

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* kernel,
                                                                   int threads, size_t shared_bytes,
                                                                   unsigned /*flags*/) {
    return api_call(THIS_CALL, [&] {
        required(blocks, "the place for the blocks") =
            resident_blocks_per_multiprocessor(checked_kernel(kernel), threads, shared_bytes);
    });
}

cudaError_t cudaOccupancyMaxPotentialBlockSize(int* blocks, int* threads, const void* kernel,
                                               size_t shared_bytes, int thread_limit) {
    return api_call(THIS_CALL, [&] {
        best_block_size(
            blocks, threads, checked_kernel(kernel), [&](int) { return shared_bytes; },
            thread_limit);
    });
}

cudaError_t gpulab_emulator_best_block_size(int* blocks, int* threads, const void* kernel,
                                            size_t (*shared_bytes)(void*, int), void* context,
                                            int thread_limit) {
    return api_call({"cudaOccupancyMaxPotentialBlockSizeVariableSMem", CALLER}, [&] {
        best_block_size(
            blocks, threads, checked_kernel(kernel),
            [&](int size) { return shared_bytes(context, size); }, thread_limit);
    });
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* shared_bytes, const void* kernel,
                                                      int blocks, int threads) {
    return api_call(THIS_CALL, [&] {
        const Kernel& found = checked_kernel(kernel);
        const int most = resident_blocks_per_multiprocessor(found, threads, 0);
        if (blocks < 1 || blocks > most) {
            refuse(
                cudaErrorInvalidValue, "invalid_argument",
                fmt::format(
                    "it is asked about {} blocks, and a multiprocessor holds 1 to {} of that size",
                    blocks, most),
                "Ask about fewer or smaller blocks.");
        }
        // As on a GPU, this leaves out what each block reserves, so fewer blocks may fit.
        const unsigned unit = hardware::shared_unit();
        const unsigned share =
            hardware::generation().shared_per_multiprocessor / blocks / unit * unit;
        required(shared_bytes, "the place for the size") =
            std::min(found.most_dynamic_shared(), share - found.static_shared_bytes);
    });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel,
                                void** arguments) {
    if (const char* what = unsupported_attribute(config)) {
        return report_unsupported(what, CALLER);
    }
    return api_call(THIS_CALL, [&] {
        Kernel& found = checked_kernel(kernel);
        const Shape shape = shape_of(found, config);
        launch(found, shape, arguments, config->stream);
    });
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int* blocks, const void* kernel,
                                                 const cudaLaunchConfig_t* /*config*/) {
    return api_call(THIS_CALL, [&] {
        required(blocks, "the place for the size") =
            static_cast<int>(largest_cluster(checked_kernel(kernel)));
    });
}

cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, const void* kernel,
                                           const cudaLaunchConfig_t* config) {
    return api_call(THIS_CALL, [&] {
        const Kernel& found = checked_kernel(kernel);
        const Shape shape = shape_of(found, config);
        const unsigned blocks =
            hardware::multiprocessors *
            resident_blocks_per_multiprocessor(found, static_cast<int>(shape.threads.volume()),
                                               shape.shared_bytes);
        const unsigned size = std::max<unsigned>(found.cluster.value_or(shape.cluster).volume(), 1);
        required(clusters, "the place for the clusters") =
            static_cast<int>(std::max(blocks / size, std::min(blocks, 1U)));
    });
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t* function, const void* kernel) {
    return api_call(THIS_CALL, [&] {
        required(function, "the place for the function") =
            static_cast<cudaFunction_t>(const_cast<void*>(checked_kernel(kernel).function));
    });
}

cudaError_t cudaFuncSetSharedMemConfig(const void* kernel, cudaSharedMemConfig /*banks*/) {
    return api_call(THIS_CALL, [&] { checked_kernel(kernel); });
}

cudaError_t cudaFuncGetName(const char** name, const void* kernel) {
    return api_call(
        THIS_CALL, [&] { required(name, "the place for the name") = checked_kernel(kernel).name; });
}
