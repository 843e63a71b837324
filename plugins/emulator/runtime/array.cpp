#include "array.h"

#include "api/allocation.h"
#include "api/device.h"
#include "call.h"

#include <fmt/format.h>

#include <set>

namespace gpulab::emulator {
namespace {

struct Arrays {
    std::set<cudaArray_const_t> plain;
    std::set<cudaMipmappedArray_const_t> mipmapped;
};

Arrays& arrays() {
    static auto* instance = new Arrays;
    return *instance;
}

[[noreturn]] void refuse_handle() {
    refuse(cudaErrorInvalidResourceHandle, "invalid_handle",
           "the array was never allocated, or is already freed",
           "Allocate it before its first use, and free it after its last.");
}

cudaExtent largest_like(const cudaArray& array) {
    const cudaDeviceProp p = device_properties();
    const auto extent = [](int width, int height, int depth) {
        return cudaExtent{std::size_t(width), std::size_t(height), std::size_t(depth)};
    };
    if ((array.flags & cudaArrayCubemap) != 0) {
        return extent(p.maxTextureCubemap, p.maxTextureCubemap, 6 * p.maxTextureCubemapLayered[1]);
    }
    if (array.is_layered()) {
        return extent(p.maxTexture2DLayered[0], p.maxTexture2DLayered[1], p.maxTexture2DLayered[2]);
    }
    if (array.size.depth > static_cast<std::size_t>(p.maxTexture3D[2])) {
        return extent(p.maxTexture3DAlt[0], p.maxTexture3DAlt[1], p.maxTexture3DAlt[2]);
    }
    return array.size.depth != 0 ? extent(p.maxTexture3D[0], p.maxTexture3D[1], p.maxTexture3D[2])
                                 : extent(p.maxTexture2D[0], p.maxTexture2D[1], 0);
}

void check_size(const cudaArray& array) {
    const auto [width, height, depth] = array.size;
    const auto refuse_size = [&](const std::string& rule, const char* advice) {
        refuse(cudaErrorInvalidValue, "invalid_argument",
               fmt::format("the size is {} x {} x {}, but {}", array.size.width, array.size.height,
                           array.size.depth, rule),
               advice);
    };
    if (width == 0 || (array.is_layered() ? depth == 0 : height == 0 && depth != 0)) {
        refuse_size("a dimension that the array needs is 0",
                    "Give a width. A 3-D array needs a height too, and a layered one a depth.");
    }
    if ((array.flags & cudaArrayCubemap) != 0 &&
        (width != height ||
         ((array.flags & cudaArrayLayered) != 0 ? depth % 6 != 0 : depth != 6))) {
        refuse_size("a cubemap has 6 square faces",
                    "Make the height equal to the width, and the depth 6 for each layer.");
    }
    const cudaExtent most = largest_like(array);
    if (width > most.width || height > most.height || depth > most.depth) {
        refuse_size(fmt::format("such an array has at most {} x {} x {}", most.width, most.height,
                                most.depth),
                    "An array's size is in elements, not bytes. Keep larger data in memory from "
                    "cudaMalloc.");
    }
}

Rows side_of(cudaArray_t array, const cudaPitchedPtr& memory, cudaPos corner, CopySize size,
             const char* role) {
    if (array != nullptr && memory.ptr != nullptr) {
        refuse(cudaErrorInvalidValue, "invalid_argument",
               fmt::format("{} is both an array and a pointer", role),
               "Start from zeros, as in cudaMemcpy3DParms copy = {}, and set only one of the two.");
    }
    if (array != nullptr) {
        return rows_in(array, {corner.x * checked(array).element_bytes(), corner.y, corner.z},
                       size);
    }
    const bool is_past_row =
        corner.x != 0 && size.rows * size.slices > 1 && corner.x + size.row_bytes > memory.pitch;
    if (is_past_row || (size.slices > 1 && corner.y != 0 && corner.y + size.rows > memory.ysize)) {
        refuse(cudaErrorInvalidValue, "out_of_bounds",
               fmt::format("{} reaches past the end of a {}", role, is_past_row ? "row" : "slice"),
               "The position plus the extent must fit the pitch, and the rows of a slice.");
    }
    const std::size_t offset = (corner.z * memory.ysize + corner.y) * memory.pitch + corner.x;
    return {memory.ptr == nullptr ? nullptr : static_cast<std::byte*>(memory.ptr) + offset,
            memory.pitch, memory.ysize};
}

} // namespace

void check_format(const cudaChannelFormatDesc& format) {
    const auto [x, y, z, w, kind] = format;
    const bool is_integer =
        kind == cudaChannelFormatKindSigned || kind == cudaChannelFormatKindUnsigned;
    const bool is_number =
        (is_integer && x == 8) ||
        ((is_integer || kind == cudaChannelFormatKindFloat) && (x == 16 || x == 32));
    if (!is_number || z != w || (y != 0 && y != x) || (z != 0 && z != y)) {
        refuse(cudaErrorInvalidChannelDescriptor, "invalid_argument",
               "a texture cannot have this format",
               "Use 1, 2 or 4 equal channels of up to 32 bits: float4 in place of float3, int2 in "
               "place of double.");
    }
}

// cudaDeviceReset frees an array's memory with all the rest.
const cudaArray& checked(cudaArray_const_t array) {
    if (!arrays().plain.contains(array)) {
        refuse_handle();
    }
    require_device_memory({array->data, 1}, "the array");
    return *array;
}

const cudaMipmappedArray& checked(cudaMipmappedArray_const_t mipmap) {
    if (!arrays().mipmapped.contains(mipmap)) {
        refuse_handle();
    }
    return *mipmap;
}

cudaArray_t create_array(const cudaChannelFormatDesc& format, cudaExtent size, unsigned flags) {
    cudaArray array{format, size, flags};
    check_format(format);
    check_size(array);
    void* memory = nullptr;
    allocate_into(&memory, array.row_bytes() * array.rows() * array.slices(), Use::device);
    array.data = static_cast<std::byte*>(memory);
    auto* created = new cudaArray(array);
    arrays().plain.insert(created);
    return created;
}

void destroy_array(cudaArray_t array) {
    free_buffer(checked(array).data, false);
    arrays().plain.erase(array);
    delete array;
}

// Each level has half the size of the one before, down to a single element.
cudaMipmappedArray_t create_mipmap(const cudaChannelFormatDesc& format, cudaExtent size,
                                   unsigned levels, unsigned flags) {
    cudaMipmappedArray mipmap{{create_array(format, size, flags)}};
    const bool has_depth = !mipmap.levels.front()->is_layered();
    const auto halve = [](std::size_t& length) { length = length > 1 ? length / 2 : length; };
    while (mipmap.levels.size() < levels &&
           std::max({size.width, size.height, has_depth ? size.depth : 0}) > 1) {
        halve(size.width);
        halve(size.height);
        if (has_depth) {
            halve(size.depth);
        }
        mipmap.levels.push_back(create_array(format, size, flags));
    }
    auto* created = new cudaMipmappedArray(std::move(mipmap));
    arrays().mipmapped.insert(created);
    return created;
}

void destroy_mipmap(cudaMipmappedArray_t mipmap) {
    std::ranges::for_each(checked(mipmap).levels, destroy_array);
    arrays().mipmapped.erase(mipmap);
    delete mipmap;
}

Rows rows_in(cudaArray_const_t handle, cudaPos corner, CopySize size) {
    const cudaArray& array = checked(handle);
    const auto check = [](std::size_t first, std::size_t count, std::size_t all, const char* unit) {
        if (first > all || count > all - first) {
            refuse(cudaErrorInvalidValue, "out_of_bounds",
                   fmt::format("it is asked for {} {}, from number {}, and the array has only {}",
                               count, unit, first, all),
                   "A width is in bytes for the 2-D copies, and in elements for cudaMemcpy3D. A "
                   "height is in rows.");
        }
    };
    check(corner.x, size.row_bytes, array.row_bytes(), "bytes of a row");
    check(corner.y, size.rows, array.rows(), "rows");
    check(corner.z, size.slices, array.slices(), "slices");
    return {array.data + (corner.z * array.rows() + corner.y) * array.row_bytes() + corner.x,
            array.row_bytes(), array.rows()};
}

// The width is in elements if either side is an array, and otherwise in bytes.
void copy(const cudaMemcpy3DParms& parameters, Async stream) {
    const auto& [from_array, from_corner, from, to_array, to_corner, to, extent, kind] = parameters;
    cudaArray_const_t array = from_array != nullptr ? from_array : to_array;
    if (to_array != nullptr &&
        checked(to_array).element_bytes() != checked(array).element_bytes()) {
        refuse(cudaErrorInvalidValue, "invalid_argument",
               "the two arrays have elements of different sizes",
               "Give both the same format, or copy through memory from cudaMalloc.");
    }
    const CopySize size{extent.width * (array != nullptr ? checked(array).element_bytes() : 1),
                        extent.height, extent.depth};
    copy(side_of(to_array, to, to_corner, size, "the destination"),
         side_of(from_array, from, from_corner, size, "the source"), size, kind, stream);
}

} // namespace gpulab::emulator
