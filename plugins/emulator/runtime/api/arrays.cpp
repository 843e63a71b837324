// The runtime API for CUDA arrays, and for the copies that may name one.
#include "device.h"

#include "../array.h"
#include "../call.h"
#include "../capture.h"

#include <cuda_runtime_api.h>

using namespace gpulab::emulator;

namespace {

// The older copies go on from the end of one row to the start of the next.
Rows bytes_from(cudaArray_const_t array, std::size_t x_bytes, std::size_t y) {
    return {rows_in(array, {x_bytes, y, 0}, {0}).start};
}

} // namespace

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                            cudaChannelFormatKind kind) {
    return {x, y, z, w, kind};
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width,
                            size_t height, unsigned flags) {
    return api_call(THIS_CALL, [&] {
        refuse_during_capture();
        cudaArray_t& created = required(array, "the place for the array");
        created = create_array(required(format, "the format"), {width, height, 0}, flags);
    });
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format,
                              cudaExtent size, unsigned flags) {
    return api_call(THIS_CALL, [&] {
        refuse_during_capture();
        cudaArray_t& created = required(array, "the place for the array");
        created = create_array(required(format, "the format"), size, flags);
    });
}

cudaError_t cudaFreeArray(cudaArray_t array) {
    return api_call(THIS_CALL, [&] {
        if (array != nullptr) {
            wait_for_device();
            destroy_array(array);
        }
    });
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t* mipmap,
                                     const cudaChannelFormatDesc* format, cudaExtent size,
                                     unsigned levels, unsigned flags) {
    return api_call(THIS_CALL, [&] {
        refuse_during_capture();
        cudaMipmappedArray_t& created = required(mipmap, "the place for the array");
        created = create_mipmap(required(format, "the format"), size, levels, flags);
    });
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t* array, cudaMipmappedArray_const_t mipmap,
                                       unsigned level) {
    return api_call(THIS_CALL, [&] {
        if (level >= checked(mipmap).levels.size()) {
            refuse(cudaErrorInvalidValue, "out_of_bounds",
                   "the array has no level " + std::to_string(level), "Count levels from 0.");
        }
        required(array, "the place for the array") = mipmap->levels[level];
    });
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmap) {
    return api_call(THIS_CALL, [&] {
        if (mipmap != nullptr) {
            wait_for_device();
            destroy_mipmap(mipmap);
        }
    });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* size, unsigned* flags,
                             cudaArray_t array) {
    return api_call(THIS_CALL, [&] {
        set_if_wanted(format, checked(array).format);
        set_if_wanted(size, array->size);
        set_if_wanted(flags, array->flags);
    });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
    return api_call(THIS_CALL,
                    [&] { required(format, "the place for the format") = checked(array).format; });
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* parameters) {
    return api_call(THIS_CALL, [&] { copy(required(parameters, "the description"), {}); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* parameters, cudaStream_t stream) {
    return api_call(THIS_CALL, [&] { copy(required(parameters, "the description"), stream); });
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x_bytes, size_t y, const void* from,
                                size_t pitch, size_t row_bytes, size_t rows,
                                cudaMemcpyKind direction) {
    return api_call(THIS_CALL, [&] {
        copy(rows_in(to, {x_bytes, y, 0}, {row_bytes, rows}), {from, pitch}, {row_bytes, rows},
             direction, {});
    });
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x_bytes, size_t y, const void* from,
                                     size_t pitch, size_t row_bytes, size_t rows,
                                     cudaMemcpyKind direction, cudaStream_t stream) {
    return api_call(THIS_CALL, [&] {
        copy(rows_in(to, {x_bytes, y, 0}, {row_bytes, rows}), {from, pitch}, {row_bytes, rows},
             direction, stream);
    });
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x_bytes,
                                  size_t y, size_t row_bytes, size_t rows,
                                  cudaMemcpyKind direction) {
    return api_call(THIS_CALL, [&] {
        copy({to, pitch}, rows_in(from, {x_bytes, y, 0}, {row_bytes, rows}), {row_bytes, rows},
             direction, {});
    });
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from,
                                       size_t x_bytes, size_t y, size_t row_bytes, size_t rows,
                                       cudaMemcpyKind direction, cudaStream_t stream) {
    return api_call(THIS_CALL, [&] {
        copy({to, pitch}, rows_in(from, {x_bytes, y, 0}, {row_bytes, rows}), {row_bytes, rows},
             direction, stream);
    });
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x_bytes, size_t y, const void* from,
                              size_t bytes, cudaMemcpyKind direction) {
    return api_call(THIS_CALL,
                    [&] { copy(bytes_from(to, x_bytes, y), {from}, {bytes}, direction, {}); });
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x_bytes, size_t y, const void* from,
                                   size_t bytes, cudaMemcpyKind direction, cudaStream_t stream) {
    return api_call(THIS_CALL,
                    [&] { copy(bytes_from(to, x_bytes, y), {from}, {bytes}, direction, stream); });
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x_bytes, size_t y,
                                size_t bytes, cudaMemcpyKind direction) {
    return api_call(THIS_CALL,
                    [&] { copy({to}, bytes_from(from, x_bytes, y), {bytes}, direction, {}); });
}

cudaError_t cudaMemcpyFromArrayAsync(void* to, cudaArray_const_t from, size_t x_bytes, size_t y,
                                     size_t bytes, cudaMemcpyKind direction, cudaStream_t stream) {
    return api_call(THIS_CALL,
                    [&] { copy({to}, bytes_from(from, x_bytes, y), {bytes}, direction, stream); });
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x_bytes, size_t to_y,
                                     cudaArray_const_t from, size_t from_x_bytes, size_t from_y,
                                     size_t row_bytes, size_t rows, cudaMemcpyKind direction) {
    return api_call(THIS_CALL, [&] {
        const CopySize size{row_bytes, rows};
        copy(rows_in(to, {to_x_bytes, to_y, 0}, size),
             rows_in(from, {from_x_bytes, from_y, 0}, size), size, direction, {});
    });
}
