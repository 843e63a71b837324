// CUDA arrays, textures and surfaces.
#include "example.h"

#include <vector>

namespace {

enum class Fetch { index, line, plane, volume, layer, cube, level, gather };

__global__ void look_up(float4* out, cudaTextureObject_t texture, Fetch how, float x, float y,
                        float z) {
    switch (how) {
    case Fetch::index:
        out->x = tex1Dfetch<float>(texture, int(x));
        break;
    case Fetch::line:
        out->x = tex1D<float>(texture, x);
        break;
    case Fetch::plane:
        tex2D(&out->x, texture, x, y);
        break;
    case Fetch::volume:
        out->x = tex3D<float>(texture, x, y, z);
        break;
    case Fetch::layer:
        out->x = tex2DLayered<float>(texture, x, y, int(z));
        break;
    case Fetch::cube:
        out->x = texCubemap<float>(texture, x, y, z);
        break;
    case Fetch::level:
        out->x = tex2DLod<float>(texture, x, y, z);
        break;
    case Fetch::gather:
        *out = tex2Dgather<float4>(texture, x, y);
        break;
    }
}

__global__ void look_up_bytes(char4* out, cudaTextureObject_t texture) {
    *out = tex1D<char4>(texture, 1.5f);
}

__global__ void transpose(cudaSurfaceObject_t from, cudaSurfaceObject_t to) {
    const int x = threadIdx.x, y = threadIdx.y;
    const float value = surf2Dread<float>(from, 4 * y, x) +
                        surf2Dread<float>(from, 400, 0, cudaBoundaryModeZero) +
                        100 * surf2Dread<float>(from, 400, -1, cudaBoundaryModeClamp);
    surf2Dwrite(value, to, 4 * x, y);
}

// Its elements are first, first + 1, ... in the order of memory.
void count_into(cudaArray_t array, float first = 0) {
    cudaMemcpy3DParms copy = {};
    EXPECT_OK(cudaArrayGetInfo(nullptr, &copy.extent, nullptr, array));
    auto& [width, height, depth] = copy.extent;
    height += height == 0;
    depth += depth == 0;
    std::vector<float> values(width * height * depth);
    for (float& value : values) {
        value = first++;
    }
    copy.srcPtr = make_cudaPitchedPtr(values.data(), width * sizeof(float), width, height);
    copy.dstArray = array;
    copy.kind = cudaMemcpyHostToDevice;
    EXPECT_OK(cudaMemcpy3D(&copy));
}

struct Counting {
    cudaResourceDesc resource = {};
    explicit Counting(cudaExtent size, unsigned flags = 0) {
        const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
        EXPECT_OK(cudaMalloc3DArray(&resource.res.array.array, &format, size, flags));
        count_into(resource.res.array.array);
    }
    ~Counting() { cudaFreeArray(resource.res.array.array); }
};

cudaTextureDesc sampling(cudaTextureFilterMode filter,
                         cudaTextureAddressMode mode = cudaAddressModeClamp,
                         bool is_normalised = false) {
    cudaTextureDesc description = {};
    description.addressMode[0] = description.addressMode[1] = description.addressMode[2] = mode;
    description.filterMode = description.mipmapFilterMode = filter;
    description.normalizedCoords = is_normalised;
    description.maxMipmapLevelClamp = 8;
    description.borderColor[0] = -8;
    return description;
}

struct Texture {
    cudaTextureObject_t handle;
    Array<float4> out{1};
    Texture(const cudaResourceDesc& resource, const cudaTextureDesc& description) {
        EXPECT_OK(cudaCreateTextureObject(&handle, &resource, &description, nullptr));
    }
    ~Texture() { cudaDestroyTextureObject(handle); }
    float operator()(Fetch how, float x, float y = 0, float z = 0) const {
        look_up<<<1, 1>>>(out.data(), handle, how, x, y, z);
        return out[0].x;
    }
};

constexpr cudaTextureFilterMode point = cudaFilterModePoint, linear = cudaFilterModeLinear;

} // namespace

EXAMPLE(address_modes) {
    const Counting line({4, 0, 0});
    const auto at = [&](cudaTextureAddressMode mode, bool is_normalised, float x) {
        return Texture(line.resource, sampling(point, mode, is_normalised))(Fetch::line, x);
    };
    EXPECT(at(cudaAddressModeClamp, false, 2.99f) == 2 && at(cudaAddressModeClamp, false, 9) == 3);
    EXPECT(at(cudaAddressModeWrap, true, 1.3f) == 1 && at(cudaAddressModeWrap, true, -0.1f) == 3);
    EXPECT(at(cudaAddressModeMirror, true, 1.3f) == 2 &&
           at(cudaAddressModeMirror, true, -0.3f) == 1);
    EXPECT(at(cudaAddressModeBorder, false, 4) == -8 && at(cudaAddressModeWrap, false, 5) == 3);
}

EXAMPLE(linear_filtering) {
    const Counting line({4, 0, 0}), plane({4, 4, 0}), volume({4, 4, 4});
    const Texture clamped(line.resource, sampling(linear));
    EXPECT(clamped(Fetch::line, 1.6f) == 1 + 26 / 256.0f && clamped(Fetch::line, 0.1f) == 0);
    EXPECT(Texture(line.resource, sampling(linear, cudaAddressModeWrap, true))(Fetch::line, 0) ==
           1.5f);
    EXPECT(Texture(plane.resource, sampling(linear, cudaAddressModeBorder))(Fetch::plane, 4,
                                                                            0.5f) == -2.5f);
    EXPECT(Texture(plane.resource, sampling(linear))(Fetch::plane, 1.75f, 2) == 7.25f);
    EXPECT(Texture(volume.resource, sampling(linear))(Fetch::volume, 1, 1.75f, 3) == 45.5f);
    // Products of weights are rounded too: 251/256 x 179/256 to 176/256.
    EXPECT(Texture(plane.resource, sampling(linear, cudaAddressModeBorder))(
               Fetch::plane, 3.5f + 5 / 256.0f, 3.5f + 77 / 256.0f) ==
           (176 * 15 - 80 * 8) / 256.0f);
}

EXAMPLE(layers_cubes_and_gathering) {
    const Counting layers({2, 2, 3}, cudaArrayLayered), cube({2, 2, 6}, cudaArrayCubemap),
        plane({4, 4, 0}, cudaArrayTextureGather);
    const Texture layered(layers.resource, sampling(linear));
    EXPECT(layered(Fetch::layer, 1, 0.5f, 1) == 4.5f && layered(Fetch::layer, 0, 0, 7) == 8);
    const Texture faces(cube.resource, sampling(point, cudaAddressModeClamp, true));
    EXPECT(faces(Fetch::cube, 2, 1, -1) == 1 && faces(Fetch::cube, -2, -1, -1) == 6);
    EXPECT(faces(Fetch::cube, 1, 2, -1) == 9 && faces(Fetch::cube, -1, -2, -1) == 14);
    EXPECT(faces(Fetch::cube, 1, 1, 2) == 17 && faces(Fetch::cube, 1, -1, -2) == 22);
    const Texture gathered(plane.resource, sampling(point));
    gathered(Fetch::gather, 2, 1);
    const float4 four = gathered.out[0];
    EXPECT(four.x == 5 && four.y == 6 && four.z == 2 && four.w == 1);
}

EXAMPLE(mipmaps) {
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc resource = {cudaResourceTypeMipmappedArray};
    cudaMipmappedArray_t& mipmap = resource.res.mipmap.mipmap;
    EXPECT_OK(cudaMallocMipmappedArray(&mipmap, &format, {2, 2, 0}, 2));
    for (int level : {0, 1}) {
        cudaArray_t array;
        EXPECT_OK(cudaGetMipmappedArrayLevel(&array, mipmap, level));
        count_into(array, 11.0f * level);
    }
    {
        const Texture texture(resource, sampling(linear, cudaAddressModeClamp, true));
        EXPECT(texture(Fetch::level, 0.75f, 0.75f, 0) == 3 &&
               texture(Fetch::level, 0.75f, 0.75f, 5) == 11);
        EXPECT(texture(Fetch::level, 0.75f, 0.75f, 0.5f) == 7);
    }
    EXPECT_OK(cudaFreeMipmappedArray(mipmap));
}

EXAMPLE(textures_over_buffers) {
    const Array<unsigned char> bytes(64);
    EXPECT_OK(cudaMemset(bytes.data() + 33, 51, 1));
    cudaTextureDesc scaled = sampling(point);
    scaled.readMode = cudaReadModeNormalizedFloat;
    cudaResourceDesc flat = {cudaResourceTypeLinear}, rows = {cudaResourceTypePitch2D};
    flat.res.linear = {bytes.data(), cudaCreateChannelDesc<unsigned char>(), 34};
    rows.res.pitch2D = {bytes.data(), cudaCreateChannelDesc<unsigned char>(), 2, 2, 32};
    const Texture texture(flat, scaled);
    EXPECT(texture(Fetch::index, 33) == 0.2f && texture(Fetch::index, 1000) == 0);
    EXPECT(Texture(rows, scaled)(Fetch::plane, 7, 1) == 0.2f);

    cudaTextureObject_t none;
    const cudaTextureDesc filtered = sampling(linear);
    EXPECT_ERROR(cudaErrorInvalidFilterSetting,
                 cudaCreateTextureObject(&none, &rows, &filtered, nullptr));
    rows.res.pitch2D.desc = cudaCreateChannelDesc<float>();
    EXPECT_ERROR(cudaErrorInvalidNormSetting,
                 cudaCreateTextureObject(&none, &rows, &scaled, nullptr));
    rows.res.pitch2D.pitchInBytes = 8;
    EXPECT_ERROR(cudaErrorInvalidValue, cudaCreateTextureObject(&none, &rows, &filtered, nullptr));
}

EXAMPLE(arrays_of_vectors) {
    const char4 values[] = {{1, 2, 3, 4}, {-5, 6, -7, 8}};
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<char4>(),
                                three = cudaCreateChannelDesc<float3>();
    cudaResourceDesc resource = {};
    cudaArray_t& array = resource.res.array.array;
    EXPECT_ERROR(cudaErrorInvalidChannelDescriptor, cudaMallocArray(&array, &three, 2));
    EXPECT_ERROR(cudaErrorInvalidValue, cudaMallocArray(&array, &format, 1 << 20));
    EXPECT_OK(cudaMallocArray(&array, &format, 2));
    EXPECT_ERROR(cudaErrorInvalidValue,
                 cudaMemcpy2DToArray(array, 4, 0, values, 8, 8, 1, cudaMemcpyHostToDevice));
    EXPECT_OK(cudaMemcpy2DToArray(array, 0, 0, values, 8, 8, 1, cudaMemcpyHostToDevice));
    const Array<char4> out(1);
    {
        const Texture texture(resource, sampling(point));
        look_up_bytes<<<1, 1>>>(out.data(), texture.handle);
        EXPECT(out[0].x == -5 && out[0].y == 6 && out[0].z == -7 && out[0].w == 8);
    }
    EXPECT_OK(cudaFreeArray(array));
}

EXAMPLE(surfaces) {
    const Counting from({3, 2, 0}, cudaArraySurfaceLoadStore),
        to({2, 3, 0}, cudaArraySurfaceLoadStore);
    cudaSurfaceObject_t source, destination;
    EXPECT_OK(cudaCreateSurfaceObject(&source, &from.resource));
    EXPECT_OK(cudaCreateSurfaceObject(&destination, &to.resource));
    transpose<<<1, dim3(2, 3)>>>(source, destination);
    float seen[3][2];
    EXPECT_OK(cudaMemcpy2DFromArray(seen, 8, to.resource.res.array.array, 0, 0, 8, 3,
                                    cudaMemcpyDeviceToHost));
    EXPECT(seen[0][1] == 203 && seen[2][0] == 202 && seen[2][1] == 205);
    EXPECT_OK(cudaDestroySurfaceObject(source));
    EXPECT_OK(cudaDestroySurfaceObject(destination));
}
