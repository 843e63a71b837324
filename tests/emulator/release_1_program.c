/* Does by hand what the inline headers of release 1.0 did. It prints the sums of three blocks. */
#include <emulator/abi.h>

#include <stdio.h>

extern __thread uint32_t gpulab_emulator_thread_index[3];
extern __thread uint32_t gpulab_emulator_block_index[3];
extern __thread uint32_t gpulab_emulator_block_size[3];
extern __thread uint32_t gpulab_emulator_grid_size[3];
extern __thread uint64_t gpulab_emulator_shared_memory[];

static void sum_block(const void* arguments) {
    uint64_t* const sums = *(uint64_t* const*)arguments;
    const uint32_t thread = gpulab_emulator_thread_index[0];
    const uint32_t block = gpulab_emulator_block_index[0];
    uint64_t* const parts = gpulab_emulator_dynamic_shared();
    parts[thread / 32] =
        gpulab_emulator_warp(GPULAB_EMULATOR_ADD, ~0U, thread + block, 0, __FILE__, __LINE__);
    const int32_t odd = gpulab_emulator_barrier(GPULAB_EMULATOR_SYNCTHREADS, (int32_t)thread % 2,
                                                __FILE__, __LINE__);
    gpulab_emulator_fence();
    if (thread + 1 == gpulab_emulator_block_size[0]) {
        sums[gpulab_emulator_grid_size[0] - 1 - block] +=
            gpulab_emulator_shared_memory[0] + parts[1] + odd;
    }
}

int main(void) {
    uint64_t sums[3];
    void* memory = NULL;
    int32_t warp_size = 0;
    const gpulab_emulator_grid grid = {
        sizeof grid,          {3, 1, 1},     {64, 1, 1}, 60000,    0,       &grid, sum_block,
        (const void*)&memory, sizeof memory, 0,          __LINE__, __FILE__};
    const int32_t error =
        gpulab_emulator_allocate(&memory, sizeof sums, GPULAB_EMULATOR_DEVICE_MEMORY) ||
        gpulab_emulator_set(memory, 0, sizeof sums) || gpulab_emulator_allow_shared(&grid, 60000) ||
        gpulab_emulator_launch(&grid) || gpulab_emulator_copy(sums, memory, sizeof sums, 2) ||
        gpulab_emulator_release(memory) || gpulab_emulator_attribute(&warp_size, 10) ||
        gpulab_emulator_result(0) || gpulab_emulator_last_error(1);
    if (error == 0) {
        printf("%d %d %d %d\n", (int)sums[0], (int)sums[1], (int)sums[2], warp_size);
    }
    return error;
}
