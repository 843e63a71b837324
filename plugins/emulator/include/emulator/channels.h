// The channels of a texel's type: one for float, four for uchar4.
#pragma once

#include "../cuda_runtime_api.h"

#include <type_traits>

namespace gpulab::emulator {

template <class T, class = void>
struct Channels {
    using Type = T;
};
template <class T>
struct Channels<T, decltype(void(sizeof(T::x)))> {
    using Type = decltype(T::x);
};

} // namespace gpulab::emulator

template <class T>
cudaChannelFormatDesc cudaCreateChannelDesc() {
    using Channel = typename gpulab::emulator::Channels<T>::Type;
    constexpr int bits = 8 * sizeof(Channel);
    constexpr int count = 8 * sizeof(T) / bits;
    if (!std::is_arithmetic<Channel>::value || bits > 32 || count == 3) {
        return {0, 0, 0, 0, cudaChannelFormatKindNone};
    }
    return {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 2 ? bits : 0,
            std::is_floating_point<Channel>::value ? cudaChannelFormatKindFloat
            : std::is_signed<Channel>::value       ? cudaChannelFormatKindSigned
                                                   : cudaChannelFormatKindUnsigned};
}

inline cudaChannelFormatDesc cudaCreateChannelDescHalf() {
    return {16, 0, 0, 0, cudaChannelFormatKindFloat};
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf1() {
    return cudaCreateChannelDescHalf();
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf2() {
    return {16, 16, 0, 0, cudaChannelFormatKindFloat};
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf4() {
    return {16, 16, 16, 16, cudaChannelFormatKindFloat};
}
