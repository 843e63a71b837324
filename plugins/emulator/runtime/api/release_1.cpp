// What plugins and programs that were compiled against release 1.0 call. Their runtime API was
// inline, had no streams, and told this library of no wait. So each of these calls waits for the
// device.
#include "../block.h"
#include "../call.h"
#include "../copy.h"
#include "../events.h"
#include "../settings.h"
#include "../streams.h"

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <cstring>

using namespace gpulab::emulator;

namespace {

void run_threads(void* const* arguments) {
    const gpulab_emulator_grid& grid =
        **static_cast<const gpulab_emulator_grid* const*>(arguments[0]);
    for (gpulab_emulator_thread_list& list = gpulab_emulator_next_threads;;
         gpulab_emulator_thread_index = *list.next++) {
        grid.run_thread(grid.arguments);
        if (list.next == list.end) {
            return;
        }
    }
}

// A launch that does not know its kernel gets the one for null, which has the highest limit so far.
Kernel& kernel_at(const void* function) {
    static constexpr gpulab_emulator_parameter the_grid = {sizeof(void*), 0};
    static auto& known = *new std::map<const void*, Kernel>;
    const gpulab_emulator_kernel code = {sizeof code, "kernel",    "",        0,
                                         ~0U,         run_threads, &the_grid, 1};
    return known.try_emplace(function, Kernel{code}).first->second;
}

} // namespace

int32_t gpulab_emulator_launch(const gpulab_emulator_grid* grid) {
    if (Block::running() != nullptr) {
        gpulab_emulator_trap("launches a kernel, which needs the program to be compiled again",
                             grid->file, grid->line);
    }
    return api_call({"the launch", {grid->file, grid->line}}, [&] {
        Kernel& kernel = kernel_at(grid->kernel);
        kernel.can_be_watched = grid->watched != 0;
        settings.checks = kernel.can_be_watched ? Checks::all : settings.checks;
        const auto& [x, y, z] = grid->blocks;
        const auto& [width, height, depth] = grid->threads;
        const void* argument = static_cast<const void*>(&grid);
        submit_launch(
            nullptr,
            {&kernel,
             {{x, y, z}, {width, height, depth}, grid->shared_bytes, grid->cooperative != 0},
             Arguments(kernel, &argument),
             Call::current().place,
             false,
             {grid->arguments, grid->argument_bytes}});
        wait_for_device();
    });
}

int32_t gpulab_emulator_enter(uint32_t most_threads, const char* file, int32_t line) {
    Block* block = Block::running();
    if (block == nullptr) {
        report().fail({error("execution_space", "this kernel is called like a function",
                             {{file, line}}, "Start it with <<<blocks, threads>>>.")});
        return 0;
    }
    if (const std::uint64_t threads = block->launch().shape.threads.volume();
        threads > most_threads) {
        block->stop({error("invalid_launch",
                           fmt::format("this kernel is launched with {} threads in a block, and "
                                       "its __launch_bounds__ allow {}",
                                       threads, most_threads),
                           {{file, line}}, "Use smaller blocks, or raise the bound."),
                     cudaErrorInvalidValue});
    }
    return 1;
}

int32_t gpulab_emulator_allow_shared(const void* kernel, int32_t bytes) {
    return api_call({"cudaFuncSetAttribute", CALLER}, [&] {
        for (Kernel* each : {&kernel_at(kernel), &kernel_at(nullptr)}) {
            allow_dynamic_shared(
                *each,
                bytes < 0 ? bytes : std::max(bytes, static_cast<int>(each->most_dynamic_shared())));
        }
    });
}

int32_t gpulab_emulator_occupancy(int32_t* blocks, int32_t threads, uint64_t shared_bytes) {
    return api_call({"cudaOccupancyMaxActiveBlocksPerMultiprocessor", CALLER}, [&] {
        *blocks = resident_blocks_per_multiprocessor(kernel_at(nullptr), threads, shared_bytes);
    });
}

// Such a file lists no variables, so there is nothing to hold these against.
void gpulab_emulator_pointer_argument(const void* /*pointer*/, const char* /*file*/,
                                      int32_t /*line*/) {}
void gpulab_emulator_publish_symbol(const void* /*symbol*/) {}

int32_t gpulab_emulator_attribute(int32_t* value, int32_t attribute) {
    return cudaDeviceGetAttribute(value, static_cast<cudaDeviceAttr>(attribute), 0);
}

int32_t gpulab_emulator_allocate(void** memory, uint64_t bytes, int32_t kind) {
    return kind == GPULAB_EMULATOR_MAPPED_MEMORY ? cudaMallocManaged(memory, bytes)
                                                 : cudaMalloc(memory, bytes);
}

int32_t gpulab_emulator_release(void* memory) {
    return cudaFree(memory);
}

int32_t gpulab_emulator_memory_info(uint64_t* free_bytes, uint64_t* total_bytes) {
    return cudaMemGetInfo(free_bytes, total_bytes);
}

// A device variable looks like host memory here, so the direction is not held against it.
int32_t gpulab_emulator_copy(void* to, const void* from, uint64_t bytes, int32_t direction) {
    return api_call({"cudaMemcpy", CALLER}, [&] {
        const bool is_valid = direction >= cudaMemcpyHostToHost && direction <= cudaMemcpyDefault;
        copy({to}, {from}, {bytes},
             is_valid ? cudaMemcpyDefault : static_cast<cudaMemcpyKind>(direction), {});
        wait_for_device();
    });
}

int32_t gpulab_emulator_set(void* memory, int32_t byte, uint64_t bytes) {
    return api_call({"cudaMemset", CALLER}, [&] {
        if (static_data_at(reinterpret_cast<std::uintptr_t>(memory))) {
            std::memset(memory, byte, bytes);
        } else {
            fill({memory}, byte, {bytes}, {});
        }
        wait_for_device();
    });
}

int32_t gpulab_emulator_result(int32_t error) {
    if (report().sticky_error() != cudaSuccess) {
        return report().sticky_error();
    }
    last_error() = error != cudaSuccess ? static_cast<cudaError_t>(error) : last_error();
    return error;
}

int32_t gpulab_emulator_last_error(int32_t clear) {
    return clear != 0 ? cudaGetLastError() : cudaPeekAtLastError();
}

void gpulab_emulator_fence() {
    gpulab_emulator_scoped_fence(GPULAB_EMULATOR_DEVICE_SCOPE);
}

#pragma GCC visibility push(default)
extern "C" {

// Such a file frees without telling this library, so its blocks are not noted.
void* __wrap_malloc(std::size_t bytes) {
    return std::malloc(bytes);
}
void* __wrap__Znwm(std::size_t bytes) {
    return operator new(bytes);
}
void* __wrap__Znam(std::size_t bytes) {
    return operator new[](bytes);
}
}
#pragma GCC visibility pop
