// The runtime API for texture and surface objects, and the functions through which kernels use
// them.
#include "device.h"

#include "../../engine/natives.h"
#include "../array.h"
#include "../call.h"
#include "../texture.h"

#include <cuda_runtime_api.h>
#include <fmt/format.h>

using namespace gpulab::emulator;

namespace {

// Surfaces too. Kernels read this without a lock: while one runs, no call of the host's does.
std::map<cudaTextureObject_t, Texture>& objects() {
    static auto* instance = new std::map<cudaTextureObject_t, Texture>;
    return *instance;
}

void add_level(Texture& texture, cudaArray_const_t handle) {
    const cudaArray& array = checked(handle);
    texture.format = array.format;
    texture.is_cubemap = (array.flags & cudaArrayCubemap) != 0;
    texture.levels.push_back({array.data,
                              {static_cast<int>(array.size.width), static_cast<int>(array.rows()),
                               static_cast<int>(array.slices())},
                              array.row_bytes(),
                              array.size.height == 0                        ? 1
                              : array.size.depth == 0 || array.is_layered() ? 2
                                                                            : 3});
}

void require_multiple(std::size_t value, std::size_t unit, const char* what, const char* advice) {
    if (value % unit != 0) {
        refuse(cudaErrorInvalidValue, "invalid_argument",
               fmt::format("{} is not a multiple of {} bytes", what, unit), advice);
    }
}

void add_buffer(Texture& texture, void* memory, std::size_t width, std::size_t rows,
                std::size_t pitch) {
    const auto most = static_cast<std::size_t>(device_properties().maxTexture1DLinear);
    if (width == 0 || rows == 0 || std::max(width, rows) > most) {
        refuse(cudaErrorInvalidValue, "invalid_argument",
               fmt::format("the texture has {} x {} elements", width, rows),
               fmt::format("Give it a size of 1 to {} elements.", most));
    }
    // A GPU lets a texture be larger than its buffer.
    require_device_memory({memory, 1}, "the texture's memory");
    // A GPU asks for 512, but buffers here have only this alignment.
    require_multiple(reinterpret_cast<std::uintptr_t>(memory), 256, "the address",
                     "Pass the start of a buffer.");
    texture.levels.push_back({static_cast<std::byte*>(memory),
                              {static_cast<int>(width), static_cast<int>(rows), 1},
                              pitch,
                              pitch == 0 ? 1 : 2});
}

Texture texture_over(const cudaResourceDesc& resource) {
    Texture texture{resource};
    switch (resource.resType) {
    case cudaResourceTypeArray:
        add_level(texture, resource.res.array.array);
        return texture;
    case cudaResourceTypeMipmappedArray:
        for (cudaArray_t level : checked(resource.res.mipmap.mipmap).levels) {
            add_level(texture, level);
        }
        return texture;
    case cudaResourceTypeLinear: {
        const auto& [memory, format, bytes] = resource.res.linear;
        check_format(texture.format = format);
        add_buffer(texture, memory, bytes / texture.element_bytes(), 1, 0);
        return texture;
    }
    case cudaResourceTypePitch2D: {
        const auto& [memory, format, width, height, pitch] = resource.res.pitch2D;
        check_format(texture.format = format);
        require_multiple(pitch, device_properties().texturePitchAlignment, "the pitch",
                         "Allocate the memory with cudaMallocPitch, and pass its pitch.");
        add_buffer(texture, memory, width, height, pitch);
        return texture;
    }
    }
    refuse(cudaErrorInvalidValue, "invalid_argument", "the resource's type is unknown",
           "Set resType to a cudaResourceType.");
}

void check_sampling(const Texture& texture) {
    if (texture.sampling.readMode == cudaReadModeNormalizedFloat &&
        (texture.format.f == cudaChannelFormatKindFloat || texture.format.x == 32)) {
        refuse(cudaErrorInvalidNormSetting, "invalid_argument",
               "only integers of 8 or 16 bits can be read as normalised floats",
               "Set readMode to cudaReadModeElementType.");
    }
    if (texture.sampling.filterMode == cudaFilterModeLinear && !texture.gives_floats()) {
        refuse(
            cudaErrorInvalidFilterSetting, "invalid_argument",
            "a texture that gives integers cannot be filtered",
            "Set filterMode to cudaFilterModePoint, or readMode to cudaReadModeNormalizedFloat.");
    }
}

cudaTextureObject_t keep(Texture texture) {
    static cudaTextureObject_t last = 0;
    return objects().emplace(++last, std::move(texture)).first->first;
}

const Texture& checked_object(cudaTextureObject_t handle) {
    if (!objects().contains(handle)) {
        refuse(cudaErrorInvalidValue, "invalid_handle",
               "the object was never created, or is already destroyed",
               "Create it before its first use, and destroy it once, after its last.");
    }
    return objects().at(handle);
}

void destroy(cudaTextureObject_t handle) {
    if (handle != 0) {
        checked_object(handle);
        objects().erase(handle);
    }
}

[[noreturn]] void stop_thread(gpulab::FindingKind kind, const std::string& what, const char* advice,
                              cudaError_t error_code = cudaErrorIllegalAddress) {
    NativeCall::current()->stop(kind, what, advice, error_code);
}

const Texture& in_kernel(cudaTextureObject_t handle) {
    const auto found = objects().find(handle);
    if (found == objects().end()) {
        stop_thread("invalid_handle",
                    "uses a texture or a surface that was never created, or is already destroyed",
                    "Create the object before the launch, and check that this succeeded.");
    }
    return found->second;
}

} // namespace

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling,
                                    const cudaResourceViewDesc* view) {
    if (view != nullptr) {
        return report_unsupported("a texture with a resource view", CALLER);
    }
    return api_call(THIS_CALL, [&] {
        cudaTextureObject_t& created = required(texture, "the place for the texture");
        Texture described = texture_over(required(resource, "the resource"));
        described.sampling = required(sampling, "the texture's description");
        check_sampling(described);
        created = keep(std::move(described));
    });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface,
                                    const cudaResourceDesc* resource) {
    return api_call(THIS_CALL, [&] {
        cudaSurfaceObject_t& created = required(surface, "the place for the surface");
        if (required(resource, "the resource").resType != cudaResourceTypeArray) {
            refuse(cudaErrorInvalidValue, "invalid_argument", "the resource is not a CUDA array",
                   "Allocate one with cudaMallocArray, and set resType to cudaResourceTypeArray.");
        }
        created = keep(texture_over(*resource));
    });
}

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t* texels,
                                                 const cudaChannelFormatDesc* /*format*/,
                                                 int device) {
    return api_call(THIS_CALL, [&] {
        check_device(device);
        required(texels, "the place for the width") = device_properties().maxTexture1DLinear;
    });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
    return api_call(THIS_CALL, [&] { destroy(texture); });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
    return api_call(THIS_CALL, [&] { destroy(surface); });
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaTextureObject_t texture) {
    return api_call(THIS_CALL, [&] {
        required(resource, "the place for the resource") = checked_object(texture).resource;
    });
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaSurfaceObject_t surface) {
    return api_call(THIS_CALL, [&] {
        required(resource, "the place for the resource") = checked_object(surface).resource;
    });
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* sampling,
                                            cudaTextureObject_t texture) {
    return api_call(THIS_CALL, [&] {
        required(sampling, "the place for the description") = checked_object(texture).sampling;
    });
}

gpulab_emulator_texel gpulab_emulator_texture_fetch(cudaTextureObject_t texture, int index) {
    return in_kernel(texture).fetch(index);
}

gpulab_emulator_texel gpulab_emulator_texture_sample(cudaTextureObject_t texture, float x, float y,
                                                     float z, int layer, float level) {
    return in_kernel(texture).sample({x, y, z}, layer, level);
}

gpulab_emulator_texel gpulab_emulator_texture_gather(cudaTextureObject_t texture, float x, float y,
                                                     int channel) {
    return in_kernel(texture).gather(x, y, channel);
}

void* gpulab_emulator_surface_address(cudaSurfaceObject_t surface, int x_bytes, int y, int z,
                                      size_t bytes, cudaSurfaceBoundaryMode mode) {
    const Image& image = in_kernel(surface).levels.front();
    const int size = static_cast<int>(bytes);
    if (x_bytes % size != 0) {
        stop_thread(
            "invalid_argument",
            fmt::format("touches {} bytes of a surface at x = {}, which is not a multiple of {}",
                        size, x_bytes, size),
            "A surface's x is in bytes: multiply it by the size of an element.",
            cudaErrorMisalignedAddress);
    }
    const std::array wanted = {x_bytes / size, y, z};
    const std::array count = {static_cast<int>(image.pitch / bytes), image.size[1], image.size[2]};
    std::array<int, 3> nearest{};
    std::ranges::transform(wanted, count, nearest.begin(), [](int index, int all) {
        return std::min(std::max(index, 0), all - 1);
    });
    if (nearest == wanted || (mode == cudaBoundaryModeClamp && count[0] != 0)) {
        return image.row(nearest[1], nearest[2]) + nearest[0] * bytes;
    }
    if (mode == cudaBoundaryModeTrap) {
        stop_thread(
            "out_of_bounds",
            fmt::format("touches element ({}, {}, {}) of a surface of {} x {} x {}", wanted[0], y,
                        z, count[0], count[1], count[2]),
            "Check the coordinates first, or pass cudaBoundaryModeZero or cudaBoundaryModeClamp.");
    }
    return nullptr;
}
