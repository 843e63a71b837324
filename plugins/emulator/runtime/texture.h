// What a texture gives for a place, by the rules of "Texture Fetching" in NVIDIA's programming
// guide.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <cstddef>
#include <vector>

namespace gpulab::emulator {

// An array, a level of a mipmap, or a part of a buffer.
struct Image {
    std::byte* data;
    std::array<int, 3> size; // at least 1 each; the last may count layers
    std::size_t pitch;
    int dimensions; // in which it is filtered

    std::byte* row(int y, int z) const { return data + (std::size_t(z) * size[1] + y) * pitch; }
};

struct Texture {
    cudaResourceDesc resource;
    cudaTextureDesc sampling;
    cudaChannelFormatDesc format;
    std::vector<Image> levels;
    bool is_cubemap = false;

    int element_bytes() const { return (format.x + format.y + format.z + format.w) / 8; }
    bool gives_floats() const {
        return format.f == cudaChannelFormatKindFloat ||
               sampling.readMode == cudaReadModeNormalizedFloat;
    }

    gpulab_emulator_texel fetch(int index) const;
    gpulab_emulator_texel sample(std::array<float, 3> place, int layer, float level) const;
    gpulab_emulator_texel gather(float x, float y, int channel) const;
};

} // namespace gpulab::emulator
