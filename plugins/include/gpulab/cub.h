// For peers that call CUB. Include the header of the algorithm yourself: all of CUB builds slowly.
#pragma once

#include <gpulab/kernel.h>

#include <limits>

namespace gpulab {

// Runs `algorithm(scratch, scratch_bytes, count)`, which passes all three on to CUB. The scratch
// memory is sized and allocated outside the timed region. `count` is an int where it fits one,
// since CUB then computes its indices in 32 bits.
template <class Algorithm>
void call_cub(const char* name, std::uint64_t count, Algorithm algorithm) {
    const auto call = [&](void* memory, std::size_t& bytes) {
        check(count <= std::numeric_limits<int>::max()
                  ? algorithm(memory, bytes, static_cast<int>(count))
                  : algorithm(memory, bytes, static_cast<std::int64_t>(count)),
              name);
        return bytes;
    };
    std::size_t bytes = once_per_case([&] {
        std::size_t needed = 0;
        return call(nullptr, needed);
    });
    call(scratch<unsigned char>(bytes), bytes);
}

} // namespace gpulab
