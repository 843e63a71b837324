// CUDA arrays. Each is a device buffer of rows without gaps.
#pragma once

#include "copy.h"

#include <vector>

struct cudaArray {
    cudaChannelFormatDesc format;
    cudaExtent size; // as it was asked for, with 0 for a dimension that it lacks
    unsigned flags;
    std::byte* data = nullptr;

    std::size_t element_bytes() const { return (format.x + format.y + format.z + format.w) / 8; }
    std::size_t row_bytes() const { return size.width * element_bytes(); }
    std::size_t rows() const { return std::max<std::size_t>(size.height, 1); }
    std::size_t slices() const { return std::max<std::size_t>(size.depth, 1); }
    // Whether the slices are layers or faces, and not a third dimension.
    bool is_layered() const { return (flags & (cudaArrayLayered | cudaArrayCubemap)) != 0; }
};

struct cudaMipmappedArray {
    std::vector<cudaArray_t> levels;
};

namespace gpulab::emulator {

// All of these are for a call of the runtime API, and refuse what a GPU would.
void check_format(const cudaChannelFormatDesc& format);
const cudaArray& checked(cudaArray_const_t array);
const cudaMipmappedArray& checked(cudaMipmappedArray_const_t mipmap);

cudaArray_t create_array(const cudaChannelFormatDesc& format, cudaExtent size, unsigned flags);
void destroy_array(cudaArray_t array);
cudaMipmappedArray_t create_mipmap(const cudaChannelFormatDesc& format, cudaExtent size,
                                   unsigned levels, unsigned flags);
void destroy_mipmap(cudaMipmappedArray_t mipmap);

// One side of a copy of this size. `corner.x` is in bytes.
Rows rows_in(cudaArray_const_t handle, cudaPos corner, CopySize size);
void copy(const cudaMemcpy3DParms& parameters, Async stream);

} // namespace gpulab::emulator
