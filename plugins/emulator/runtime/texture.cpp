#include "texture.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace gpulab::emulator {
namespace {

using Texel = gpulab_emulator_texel;

// Weights have 8 fractional bits.
constexpr int full_weight = 256;
constexpr int outside = -1;

// Along one axis: two neighbours, and the weight of the second.
struct Span {
    std::array<int, 2> index;
    int weight = 0;
};

template <class T>
T read(const std::byte* address) {
    T value;
    std::memcpy(&value, address, sizeof value);
    return value;
}

float from_half(std::uint16_t bits) {
    const int exponent = bits >> 10 & 31;
    const auto fraction = static_cast<float>(bits & 1023);
    const float size = exponent == 31  ? (fraction == 0 ? INFINITY : NAN)
                       : exponent == 0 ? std::ldexp(fraction, -24)
                                       : std::ldexp(fraction + 1024, exponent - 25);
    return (bits & 0x8000) != 0 ? -size : size;
}

float from_srgb(float value) {
    return value <= 0.04045F ? value / 12.92F : std::pow((value + 0.055F) / 1.055F, 2.4F);
}

unsigned channel_at(const Texture& texture, const std::byte* element, int channel) {
    const int bits = texture.format.x;
    const std::byte* address = element + channel * bits / 8;
    if (bits == 32) {
        return read<unsigned>(address);
    }
    if (texture.format.f == cudaChannelFormatKindFloat) {
        return std::bit_cast<unsigned>(from_half(read<std::uint16_t>(address)));
    }
    const bool is_signed = texture.format.f == cudaChannelFormatKindSigned;
    const int plain = bits == 8 ? read<std::uint8_t>(address) : read<std::uint16_t>(address);
    const int value = is_signed && plain >> (bits - 1) != 0 ? plain - (1 << bits) : plain;
    if (texture.sampling.readMode == cudaReadModeElementType) {
        return value;
    }
    const int most = (1 << (is_signed ? bits - 1 : bits)) - 1;
    const float scaled = std::max(static_cast<float>(value) / static_cast<float>(most), -1.0F);
    const bool is_srgb = texture.sampling.sRGB != 0 && bits == 8 && !is_signed && channel < 3;
    return std::bit_cast<unsigned>(is_srgb ? from_srgb(scaled) : scaled);
}

Texel texel_at(const Texture& texture, const Image& image, int x, int y, int z) {
    Texel texel{};
    const int bytes = texture.element_bytes();
    const bool is_border = x == outside || y == outside || z == outside;
    for (int channel = 0; channel * texture.format.x < 8 * bytes; ++channel) {
        texel.channels[channel] =
            is_border ? std::bit_cast<unsigned>(texture.sampling.borderColor[channel])
                      : channel_at(texture, image.row(y, z) + std::ptrdiff_t{x} * bytes, channel);
    }
    return texel;
}

int addressed(std::int64_t index, std::int64_t size, cudaTextureAddressMode mode) {
    if (index >= 0 && index < size) {
        return static_cast<int>(index);
    }
    const std::int64_t in_pair = (index % (2 * size) + 2 * size) % (2 * size);
    switch (mode) {
    case cudaAddressModeWrap:
        return static_cast<int>(in_pair % size);
    case cudaAddressModeMirror:
        return static_cast<int>(in_pair < size ? in_pair : 2 * size - 1 - in_pair);
    case cudaAddressModeBorder:
        return outside;
    default:
        return index < 0 ? 0 : static_cast<int>(size - 1);
    }
}

// Wrapping and mirroring need normalised coordinates, and clamp without them.
Span span_at(const Texture& texture, const Image& image, int axis, float coordinate,
             bool is_linear) {
    const bool is_normalised =
        texture.sampling.normalizedCoords != 0 || texture.is_cubemap || texture.levels.size() > 1;
    cudaTextureAddressMode mode = texture.sampling.addressMode[axis];
    if (texture.is_cubemap || (!is_normalised && mode != cudaAddressModeBorder)) {
        mode = cudaAddressModeClamp;
    }
    const int size = image.size[axis];
    const double scaled =
        std::isnan(coordinate)
            ? 0
            : std::clamp(double{coordinate} * (is_normalised ? size : 1), -1e15, 1e15);
    if (!is_linear) {
        return {{addressed(static_cast<std::int64_t>(std::floor(scaled)), size, mode)}};
    }
    const auto fixed = static_cast<std::int64_t>(std::floor((scaled - 0.5) * full_weight + 0.5));
    return {{addressed(fixed >> 8, size, mode), addressed((fixed >> 8) + 1, size, mode)},
            static_cast<int>(fixed & (full_weight - 1))};
}

class Blend {
public:
    void add(const Texel& texel, double weight) {
        for (std::size_t i = 0; i < sums_.size(); ++i) {
            sums_[i] += weight * std::bit_cast<float>(texel.channels[i]);
        }
    }
    void round_to_16_bits() {
        for (double& sum : sums_) {
            sum = std::round(sum * 0xffff) / 0xffff;
        }
    }
    Texel result() const {
        Texel texel;
        std::ranges::transform(sums_, texel.channels, [](double sum) {
            return std::bit_cast<unsigned>(static_cast<float>(sum));
        });
        return texel;
    }

private:
    std::array<double, 4> sums_{};
};

// An H100 shares the whole weight out along z, then x, then y, and rounds each share to 8 bits.
int corner_weight(const std::array<Span, 3>& spans, int x, int y, int z) {
    const auto share = [](int total, int part) {
        return (total * part + full_weight / 2) / full_weight;
    };
    const int slice = z != 0 ? spans[2].weight : full_weight - spans[2].weight;
    const int right = share(slice, spans[0].weight);
    const int column = x != 0 ? right : slice - right;
    const int diagonal = share(column, x != 0 ? spans[1].weight : full_weight - spans[1].weight);
    return x == y ? diagonal : column - diagonal;
}

Texel sample_image(const Texture& texture, const Image& image, std::array<float, 3> place,
                   int layer) {
    const bool is_linear = texture.sampling.filterMode == cudaFilterModeLinear;
    std::array<Span, 3> spans{};
    spans[2].index[0] = static_cast<int>(std::min<unsigned>(layer, image.size[2] - 1));
    for (int axis = 0; axis < image.dimensions; ++axis) {
        spans[axis] = span_at(texture, image, axis, place[axis], is_linear);
    }
    const auto& [x, y, z] = spans;
    if (x.weight == 0 && y.weight == 0 && z.weight == 0) {
        return texel_at(texture, image, x.index[0], y.index[0], z.index[0]);
    }
    Blend blend;
    for (int corner = 0; corner < 1 << image.dimensions; ++corner) {
        const int i = corner & 1;
        const int j = corner >> 1 & 1;
        const int k = corner >> 2;
        // A NaN or an infinity with no weight must not spread.
        if (const int weight = corner_weight(spans, i, j, k); weight != 0) {
            blend.add(texel_at(texture, image, x.index[i], y.index[j], z.index[k]),
                      weight / double{full_weight});
        }
    }
    if (texture.format.f == cudaChannelFormatKindUnsigned) {
        blend.round_to_16_bits();
    }
    return blend.result();
}

// Turns a direction into a place on the face that it points at, and returns that face.
int project_on_cube(std::array<float, 3>& place) {
    const auto [x, y, z] = place;
    const float most = std::max({std::abs(x), std::abs(y), std::abs(z)});
    const int axis = std::abs(z) == most ? 2 : std::abs(y) == most ? 1 : 0;
    const int face = 2 * axis + (place[axis] < 0 ? 1 : 0);
    const std::array across = {-z, z, x, x, x, -x};
    const std::array down = {-y, -y, z, -z, -y, -y};
    place = {(across[face] / most + 1) / 2, (down[face] / most + 1) / 2, 0};
    return face;
}

} // namespace

Texel Texture::fetch(int index) const {
    const Image& image = levels.front();
    return index >= 0 && index < image.size[0] ? texel_at(*this, image, index, 0, 0) : Texel{};
}

Texel Texture::sample(std::array<float, 3> place, int layer, float level) const {
    if (is_cubemap) {
        layer = 6 * static_cast<int>(std::min<unsigned>(layer, levels.front().size[2] / 6 - 1)) +
                project_on_cube(place);
    }
    if (levels.size() == 1) {
        return sample_image(*this, levels.front(), place, layer);
    }
    level = std::fmin(std::fmax(level + sampling.mipmapLevelBias, sampling.minMipmapLevelClamp),
                      sampling.maxMipmapLevelClamp);
    level = std::fmin(std::fmax(level, 0.0F), static_cast<float>(levels.size() - 1));
    const bool is_linear = sampling.mipmapFilterMode == cudaFilterModeLinear && gives_floats();
    const long fixed =
        is_linear ? std::lround(level * full_weight) : std::lround(level) * full_weight;
    const Texel finer = sample_image(*this, levels[fixed / full_weight], place, layer);
    if (fixed % full_weight == 0) {
        return finer;
    }
    const double weight = static_cast<double>(fixed % full_weight) / full_weight;
    Blend blend;
    blend.add(finer, 1 - weight);
    blend.add(sample_image(*this, levels[fixed / full_weight + 1], place, layer), weight);
    return blend.result();
}

Texel Texture::gather(float x, float y, int channel) const {
    const Image& image = levels.front();
    const auto [left, right] = span_at(*this, image, 0, x, true).index;
    const auto [top, bottom] = span_at(*this, image, 1, y, true).index;
    const auto at = [&](int column, int row) {
        return texel_at(*this, image, column, row, 0).channels[channel & 3];
    };
    return {{at(left, bottom), at(right, bottom), at(right, top), at(left, top)}};
}

} // namespace gpulab::emulator
