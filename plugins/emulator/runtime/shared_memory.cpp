// Dynamic shared memory. It is a library of its own, which leaves the emulator's thread-local data
// small enough to be at a fixed offset, where kernels and hooks reach it in one instruction.
#include "hardware.h"
#include "memory.h"

extern "C" {
alignas(1024) [[gnu::visibility("default")]] __thread std::byte
    gpulab_emulator_shared_memory[gpulab::emulator::hardware::most_shared_per_block +
                                  gpulab::emulator::shared_margin];
}
