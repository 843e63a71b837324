#include "launch.h"

#include "call.h"
#include "streams.h"

#include "../engine/hardware.h"

#include <fmt/format.h>

#include <set>

namespace gpulab::emulator {
namespace {

bool fits(const Extent& size, const Extent& most) {
    return size.volume() != 0 && size.x <= most.x && size.y <= most.y && size.z <= most.z;
}

[[noreturn]] void refuse_launch(cudaError_t code, FindingKind kind, const std::string& why,
                                std::string advice, Place other = {}) {
    throw Refusal{code,
                  error(kind, "a kernel did not run: " + why, {Call::current().place, other},
                        std::move(advice)),
                  true};
}

void check_shared_memory(const Kernel& kernel, std::uint64_t dynamic) {
    const std::uint64_t fixed = kernel.static_shared_bytes;
    if (fixed > hardware::shared_per_block) {
        refuse_launch(cudaErrorLaunchOutOfResources, "too_much_shared_memory",
                      fmt::format("its __shared__ variables take {} bytes, and nvcc allows {}",
                                  fixed, hardware::shared_per_block),
                      "Make them smaller, or use extern __shared__ and cudaFuncSetAttribute.",
                      kernel.place);
    }
    if (dynamic > kernel.most_dynamic_shared()) {
        const std::uint64_t most = hardware::generation().shared_per_block_opt_in - fixed;
        refuse_launch(
            cudaErrorInvalidValue, "too_much_shared_memory",
            fmt::format("it asks for {} bytes of shared memory{} and may have {}", dynamic,
                        fixed == 0 ? ""
                                   : fmt::format(" beside its {} of __shared__ variables,", fixed),
                        kernel.most_dynamic_shared()),
            dynamic > most
                ? fmt::format("Ask for less: this device allows it {} bytes at most.", most)
                : fmt::format("Before the launch, call cudaFuncSetAttribute({}, "
                              "cudaFuncAttributeMaxDynamicSharedMemorySize, {}).",
                              kernel.name, dynamic));
    }
}

void check_cluster(const Kernel& kernel, const Shape& shape) {
    const auto& [x, y, z] = shape.cluster;
    const std::string cluster = fmt::format("its cluster of {} x {} x {} blocks", x, y, z);
    if (shape.cluster.volume() != 1 && !hardware::has_features_of(90)) {
        refuse_launch(cudaErrorInvalidClusterSize, "invalid_launch",
                      cluster + " needs compute capability 9.0",
                      "Build the program with -arch=sm_90.");
    }
    check_required_cluster(kernel, shape.cluster);
    if (shape.cluster.volume() > largest_cluster(kernel)) {
        refuse_launch(
            cudaErrorInvalidClusterSize, "invalid_launch",
            fmt::format("{} may have only {}", cluster, largest_cluster(kernel)),
            "Use up to 8 blocks. For 16, set cudaFuncAttributeNonPortableClusterSizeAllowed first.",
            kernel.place);
    }
    if (x * y * z == 0 || shape.blocks.x % x != 0 || shape.blocks.y % y != 0 ||
        shape.blocks.z % z != 0) {
        refuse_launch(
            cudaErrorInvalidClusterSize, "invalid_launch",
            fmt::format("{} does not divide its grid of {} x {} x {}", cluster, shape.blocks.x,
                        shape.blocks.y, shape.blocks.z),
            "The grid is counted in blocks. Round each side up to a multiple of the cluster's.",
            kernel.place);
    }
}

// Names in events must last.
const char* work_name(const Kernel& kernel) {
    static auto& names = *new std::set<std::string>;
    return names.insert(fmt::format("the kernel '{}'", kernel.name)).first->c_str();
}

} // namespace

void check_required_cluster(const Kernel& kernel, const Extent& cluster) {
    const auto& [x, y, z] = cluster;
    if (kernel.cluster &&
        std::tie(x, y, z) != std::tie(kernel.cluster->x, kernel.cluster->y, kernel.cluster->z)) {
        refuse_launch(
            cudaErrorInvalidClusterSize, "invalid_launch",
            fmt::format("its cluster of {} x {} x {} blocks is not the one in its __cluster_dims__",
                        x, y, z),
            "Give the size in only one of the two places.", kernel.place);
    }
}

void check_shape(const Kernel& kernel, const Shape& shape) {
    const auto& [blocks, threads, shared_bytes, is_cooperative, cluster, starts_early] = shape;
    if (!fits(threads, hardware::max_block_size) ||
        threads.volume() > hardware::max_threads_per_block) {
        refuse_launch(
            cudaErrorInvalidConfiguration, "invalid_launch",
            fmt::format("its block of {} x {} x {} threads must have 1 to 1024 in all, and "
                        "at most 64 along z",
                        threads.x, threads.y, threads.z),
            "Use more blocks of fewer threads, such as 256. The number of blocks comes "
            "first between <<< and >>>.");
    }
    if (blocks.volume() == 0) {
        refuse_launch(
            cudaErrorInvalidConfiguration, "empty_grid",
            fmt::format("its grid of {} x {} x {} blocks is empty", blocks.x, blocks.y, blocks.z),
            "Round up, as in (n + threads - 1) / threads, and launch nothing if n is 0.");
    }
    if (!fits(blocks, hardware::max_grid_size)) {
        refuse_launch(cudaErrorInvalidConfiguration, "invalid_launch",
                      fmt::format("its grid of {} x {} x {} blocks must have 1 to 2^31-1 along x, "
                                  "and 1 to 65535 along y and z",
                                  blocks.x, blocks.y, blocks.z),
                      "Put the long side along x, or let each thread loop over several items.");
    }
    if (threads.volume() > kernel.most_threads) {
        refuse_launch(cudaErrorInvalidValue, "invalid_launch",
                      fmt::format("it is launched with {} threads in a block, and its "
                                  "__launch_bounds__ allow {}",
                                  threads.volume(), kernel.most_threads),
                      "Use smaller blocks, or raise the bound.", kernel.place);
    }
    check_shared_memory(kernel, shared_bytes);
    check_cluster(kernel, shape);
    const unsigned resident =
        hardware::multiprocessors *
        hardware::occupancy(threads.volume(), shared_bytes + kernel.static_shared_bytes);
    if (is_cooperative && blocks.volume() > resident) {
        refuse_launch(
            cudaErrorCooperativeLaunchTooLarge, "invalid_launch",
            fmt::format("its cooperative grid of {} blocks is too large, as only {} blocks "
                        "of {} threads can be resident",
                        blocks.volume(), resident, threads.volume()),
            "Size it with cudaOccupancyMaxActiveBlocksPerMultiprocessor times the "
            "multiprocessors, and let each thread loop over several items.");
    }
}

unsigned largest_cluster(const Kernel& kernel) {
    return kernel.allows_large_clusters ? hardware::max_cluster_size
                                        : hardware::portable_cluster_size;
}

void submit_launch(cudaStream_t stream, Launch launch) {
    check_shape(*launch.kernel, launch.shape);
    Work work{work_name(*launch.kernel), launch.place};
    work.parameters = launch;
    work.run = [kept = std::move(launch)] { run_grid(kept); };
    submit(stream, std::move(work));
}

Kernel& checked_kernel(const void* function) {
    Kernel* kernel = find_kernel(function);
    if (kernel == nullptr) {
        refuse(cudaErrorInvalidResourceHandle, "invalid_argument", "the function is not a kernel",
               "Pass the name of a __global__ function.");
    }
    return *kernel;
}

void allow_dynamic_shared(Kernel& kernel, int bytes) {
    const std::uint64_t most = hardware::generation().shared_per_block_opt_in;
    if (bytes < 0 || bytes + kernel.static_shared_bytes > most) {
        refuse(cudaErrorInvalidValue, "too_much_shared_memory",
               fmt::format("it asks for {} bytes of shared memory beside the kernel's {} of "
                           "__shared__ variables, and a block can have {} in all",
                           bytes, kernel.static_shared_bytes, most),
               "Ask for less. cudaDevAttrMaxSharedMemoryPerBlockOptin gives the limit.");
    }
    kernel.dynamic_shared_limit = bytes;
}

int resident_blocks_per_multiprocessor(const Kernel& kernel, int threads,
                                       std::uint64_t shared_bytes) {
    if (threads < 1) {
        refuse(cudaErrorInvalidValue, "invalid_argument",
               fmt::format("a block has {} threads", threads),
               "Pass the size of a block, from 1 to 1024.");
    }
    const bool fits_a_block =
        static_cast<unsigned>(threads) <=
            std::min(hardware::max_threads_per_block, kernel.most_threads) &&
        shared_bytes <=
            std::max<std::uint64_t>(kernel.most_dynamic_shared(),
                                    hardware::shared_per_block - kernel.static_shared_bytes);
    return fits_a_block
               ? static_cast<int>(hardware::occupancy(
                     threads, shared_bytes + kernel.static_shared_bytes, kernel.shared_carveout))
               : 0;
}

} // namespace gpulab::emulator
