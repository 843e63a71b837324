// The driver API that describes a tensor for bulk copies.
#include "device.h"
#include "driver.h"

#include "../../engine/tensor_map.h"

#include <fmt/format.h>

#include <cstring>

using namespace gpulab::emulator;

namespace {

static_assert(sizeof(TensorMap) <= sizeof(CUtensorMap));

constexpr unsigned bytes_by_type[] = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};

void require_of_map(bool holds, const std::string& why, const char* advice) {
    if (!holds) {
        refuse(cudaErrorInvalidValue, "invalid_argument", why, advice);
    }
}

void set_start(TensorMap& map, const void* start) {
    map.start = reinterpret_cast<std::uintptr_t>(start);
    require_of_map(
        map.start % 16 == 0,
        fmt::format("the tensor starts {} bytes past a multiple of 16", map.start % 16),
        "Describe the whole array, and choose a part of it by the coordinates of a copy.");
}

void set_dimension(TensorMap& map, unsigned i, std::uint64_t size, std::uint64_t stride,
                   unsigned box, unsigned step) {
    require_of_map(size >= 1 && size <= 1ULL << 32,
                   fmt::format("the size of dimension {} is {}", i, size),
                   "Each size is from 1 to 2^32 elements, and the innermost comes first.");
    require_of_map(i == 0 || (stride % 16 == 0 && stride < 1ULL << 40),
                   fmt::format("the stride of dimension {} is {} bytes", i, stride),
                   "Strides are in bytes, leave out the innermost dimension, and must be multiples "
                   "of 16. Pad each row to that.");
    require_of_map(box >= 1 && box <= 256,
                   fmt::format("the box has {} elements along dimension {}", box, i),
                   "A box has 1 to 256 along each. Use several copies for a larger tile.");
    require_of_map(step >= 1 && step <= 8,
                   fmt::format("the element stride of dimension {} is {}", i, step),
                   "It is counted in elements, from 1 to 8. Use 1 to copy them all.");
    map.sizes[i] = size;
    map.strides[i] = stride;
    map.box[i] = box;
    map.steps[i] = step;
}

} // namespace

CUresult cuTensorMapEncodeTiled(CUtensorMap* map, CUtensorMapDataType type, cuuint32_t dimensions,
                                void* start, const cuuint64_t* sizes, const cuuint64_t* strides,
                                const cuuint32_t* box, const cuuint32_t* steps,
                                CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion /*promotion*/,
                                CUtensorMapFloatOOBfill fill) {
    if (interleave != CU_TENSOR_MAP_INTERLEAVE_NONE || type > CU_TENSOR_MAP_DATA_TYPE_FLOAT32_FTZ) {
        report_unsupported("a tensor map that is interleaved, or that rounds to tf32", CALLER);
        return CUDA_ERROR_NOT_SUPPORTED;
    }
    return driver_call(THIS_CALL, Needs::context, [&] {
        require_of_map(dimensions >= 1 && dimensions <= TensorMap::most_dimensions,
                       fmt::format("the tensor has {} dimensions", dimensions),
                       "It may have 1 to 5.");
        require_of_map(sizes != nullptr && box != nullptr && steps != nullptr &&
                           (strides != nullptr || dimensions == 1),
                       "one of its arrays is a null pointer",
                       "Pass the sizes, the strides, the box and the element strides.");
        require_of_map(swizzle <= CU_TENSOR_MAP_SWIZZLE_128B, "the swizzle is unknown",
                       "Pass a CUtensorMapSwizzle.");
        require_of_map(fill == CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE ||
                           type >= CU_TENSOR_MAP_DATA_TYPE_FLOAT16,
                       "integers are to be filled with NaN",
                       "Pass CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE, which fills with zeros.");
        TensorMap made{.dimensions = static_cast<std::uint8_t>(dimensions),
                       .swizzle_bytes = static_cast<std::uint8_t>(
                           swizzle == CU_TENSOR_MAP_SWIZZLE_NONE ? 0 : 16 << swizzle),
                       .fills_with_nan = fill != CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE,
                       .mark = TensorMap::valid_mark};
        set_start(made, start);
        for (unsigned i = 0; i < dimensions; ++i) {
            set_dimension(made, i, sizes[i], i == 0 ? bytes_by_type[type] : strides[i - 1], box[i],
                          steps[i]);
        }
        const unsigned row = box[0] * bytes_by_type[type];
        require_of_map(row % 16 == 0, fmt::format("a row of the box has {} bytes", row),
                       "Make it a multiple of 16 bytes.");
        require_of_map(
            made.swizzle_bytes == 0 || row <= made.swizzle_bytes,
            fmt::format("a row of the box has {} bytes, and the swizzle spans {}", row,
                        made.swizzle_bytes),
            "Make the box no wider than the swizzle, and use several copies for a wider tile.");
        std::memcpy(&(required(map, "the place for the map") = {}), &made, sizeof made);
        return cudaSuccess;
    });
}

CUresult cuTensorMapReplaceAddress(CUtensorMap* map, void* start) {
    return driver_call(THIS_CALL, Needs::context, [&] {
        set_start(reinterpret_cast<TensorMap&>(required(map, "the map")), start);
        return cudaSuccess;
    });
}
