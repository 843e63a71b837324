// How kernels read textures, and read and write surfaces.
#pragma once

#include "channels.h"

namespace gpulab::emulator {

template <class T>
GPULAB_INLINE T from_texel(gpulab_emulator_texel texel) {
    using Channel = typename Channels<T>::Type;
    constexpr size_t count = sizeof(T) / sizeof(Channel);
    static_assert(std::is_arithmetic_v<Channel> && sizeof(Channel) <= 4 && count != 3 && count <= 4,
                  "a texture has 1, 2 or 4 channels, of floats or of integers of up to 32 bits");
    struct {
        Channel channels[count];
    } value;
    for (size_t i = 0; i < count; ++i) {
        if constexpr (std::is_floating_point_v<Channel>) {
            value.channels[i] = __builtin_bit_cast(float, texel.channels[i]);
        } else {
            value.channels[i] = static_cast<Channel>(texel.channels[i]);
        }
    }
    return __builtin_bit_cast(T, value);
}

// The kernel's own code touches a surface, so that races on it are seen.
template <class T>
GPULAB_INLINE T* surface_element(cudaSurfaceObject_t surface, int x, int y, int z,
                                 cudaSurfaceBoundaryMode mode) {
    return static_cast<T*>(gpulab_emulator_surface_address(surface, x, y, z, sizeof(T), mode));
}

} // namespace gpulab::emulator

#define GPULAB_LIST(...) __VA_ARGS__

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists
#define GPULAB_TEXTURE(name, parameters, function, arguments)                                      \
    template <class T>                                                                             \
    GPULAB_INLINE T name(cudaTextureObject_t texture, GPULAB_LIST parameters) {                    \
        return gpulab::emulator::from_texel<T>(                                                    \
            gpulab_emulator_texture_##function(texture, GPULAB_LIST arguments));                   \
    }                                                                                              \
    template <class T>                                                                             \
    GPULAB_INLINE void name(T* value, cudaTextureObject_t texture, GPULAB_LIST parameters) {       \
        *value = gpulab::emulator::from_texel<T>(                                                  \
            gpulab_emulator_texture_##function(texture, GPULAB_LIST arguments));                   \
    }
#define GPULAB_SAMPLED(name, parameters, place)                                                    \
    GPULAB_TEXTURE(name, parameters, sample, (GPULAB_LIST place, 0))                               \
    GPULAB_TEXTURE(name##Lod, (GPULAB_LIST parameters, float level), sample,                       \
                   (GPULAB_LIST place, level))

#define GPULAB_SURFACE(name, parameters, place)                                                    \
    template <class T>                                                                             \
    GPULAB_INLINE T name##read(cudaSurfaceObject_t surface, GPULAB_LIST parameters,                \
                               cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {              \
        const T* element = gpulab::emulator::surface_element<T>(surface, GPULAB_LIST place, mode); \
        return element != nullptr ? *element : T{};                                                \
    }                                                                                              \
    template <class T>                                                                             \
    GPULAB_INLINE void name##read(T* value, cudaSurfaceObject_t surface, GPULAB_LIST parameters,   \
                                  cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {           \
        const T* element = gpulab::emulator::surface_element<T>(surface, GPULAB_LIST place, mode); \
        *value = element != nullptr ? *element : T{};                                              \
    }                                                                                              \
    template <class T>                                                                             \
    GPULAB_INLINE void name##write(T value, cudaSurfaceObject_t surface, GPULAB_LIST parameters,   \
                                   cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {          \
        if (T *element = gpulab::emulator::surface_element<T>(surface, GPULAB_LIST place, mode)) { \
            *element = value;                                                                      \
        }                                                                                          \
    }
// NOLINTEND(bugprone-macro-parentheses)

GPULAB_TEXTURE(tex1Dfetch, (int x), fetch, (x))
GPULAB_TEXTURE(tex2Dgather, (float x, float y, int channel = 0), gather, (x, y, channel))
GPULAB_SAMPLED(tex1D, (float x), (x, 0, 0, 0))
GPULAB_SAMPLED(tex2D, (float x, float y), (x, y, 0, 0))
GPULAB_SAMPLED(tex3D, (float x, float y, float z), (x, y, z, 0))
GPULAB_SAMPLED(tex1DLayered, (float x, int layer), (x, 0, 0, layer))
GPULAB_SAMPLED(tex2DLayered, (float x, float y, int layer), (x, y, 0, layer))
GPULAB_SAMPLED(texCubemap, (float x, float y, float z), (x, y, z, 0))
GPULAB_SAMPLED(texCubemapLayered, (float x, float y, float z, int layer), (x, y, z, layer))

GPULAB_SURFACE(surf1D, (int x), (x, 0, 0))
GPULAB_SURFACE(surf2D, (int x, int y), (x, y, 0))
GPULAB_SURFACE(surf3D, (int x, int y, int z), (x, y, z))
GPULAB_SURFACE(surf1DLayered, (int x, int layer), (x, 0, layer))
GPULAB_SURFACE(surf2DLayered, (int x, int y, int layer), (x, y, layer))
GPULAB_SURFACE(surfCubemap, (int x, int y, int face), (x, y, face))
GPULAB_SURFACE(surfCubemapLayered, (int x, int y, int face), (x, y, face))

#undef GPULAB_SURFACE
#undef GPULAB_SAMPLED
#undef GPULAB_TEXTURE
#undef GPULAB_LIST
