// Copies, arrays and pinned memory.
#pragma once

#include "edges.h"

#include <cstring>

static __device__ int first_variable = 11, second_variable = 22, two_words[2];

static __global__ void put_addresses(int** table) {
    table[0] = &first_variable;
    table[1] = &second_variable;
}

EXAMPLE(pitches) {
    const Array<char> device(4096);
    static char host[4096];
    char* const to = device.data();
    tell("copying rows with a pitch of 0",
         cudaMemcpy2D(to, 64, host, 0, 16, 4, cudaMemcpyHostToDevice));
    tell("copying one such row", cudaMemcpy2D(to, 64, host, 0, 16, 1, cudaMemcpyHostToDevice));
    tell("copying one row with a small pitch",
         cudaMemcpy2D(to, 64, host, 8, 16, 1, cudaMemcpyHostToDevice));
    tell("filling rows with a pitch of 0", cudaMemset2D(to, 0, 0, 16, 4));
    tell("filling one row with a small pitch", cudaMemset2D(to, 8, 0, 16, 1));
    tell("the same in 3D",
         cudaMemset3D(make_cudaPitchedPtr(to, 8, 8, 1), 0, make_cudaExtent(16, 1, 1)));
    cudaMemcpy3DParms box{};
    box.srcPtr = make_cudaPitchedPtr(host, 32, 32, 4);
    box.dstPtr = make_cudaPitchedPtr(to, 32, 32, 4);
    box.kind = cudaMemcpyHostToDevice;
    box.extent = make_cudaExtent(16, 2, 2);
    box.dstPos = make_cudaPos(24, 0, 0);
    tell("a box past the end of a row", cudaMemcpy3D(&box));
    box.dstPos = make_cudaPos(0, 3, 0);
    tell("a box past the end of a slice", cudaMemcpy3D(&box));
}

EXAMPLE(variables) {
    const Array<int*> table(2);
    const Array<int> device(16);
    int* addresses[2] = {};
    put_addresses<<<1, 1>>>(table.data());
    EXPECT_OK(cudaMemcpy(static_cast<void*>(addresses), table.data(), sizeof addresses,
                         cudaMemcpyDeviceToHost));
    tell("at an address from a kernel", value_at(addresses[1]));
    int three_words[3] = {}, row[16] = {};
    row[15] = 15;
    tell("too much for a variable", cudaMemcpyToSymbol(two_words, three_words, sizeof three_words));
    tell("the next copy", cudaMemcpy2D(device.data(), 64, row, 64, 64, 1, cudaMemcpyHostToDevice));
    tell("its last word", device[15]);
}

EXAMPLE(arrays) {
    const cudaChannelFormatDesc words = cudaCreateChannelDesc<int>(),
                                bytes = cudaCreateChannelDesc<unsigned char>();
    cudaArray_t of_words = nullptr, of_bytes = nullptr, deep = nullptr;
    EXPECT_OK(cudaMallocArray(&of_words, &words, 16, 4));
    EXPECT_OK(cudaMallocArray(&of_bytes, &bytes, 64, 4));
    cudaMemcpy3DParms box{};
    box.srcArray = of_words;
    box.dstArray = of_bytes;
    box.extent = make_cudaExtent(4, 1, 1);
    box.kind = cudaMemcpyDeviceToDevice;
    tell("a copy between elements of two sizes", cudaMemcpy3D(&box));
    tell("a narrow and deep array", cudaMalloc3DArray(&deep, &bytes, make_cudaExtent(2, 2, 20000)));
    cudaResourceDesc resource{cudaResourceTypeArray};
    resource.res.array.array = of_words;
    cudaSurfaceObject_t surface = 0;
    tell("a surface on a plain array", cudaCreateSurfaceObject(&surface, &resource));
    const Array<int> linear(16);
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {linear.data(), words, 64};
    cudaTextureDesc filtered{};
    filtered.filterMode = cudaFilterModeLinear;
    cudaTextureObject_t texture = 0;
    tell("a filter on linear integers",
         cudaCreateTextureObject(&texture, &resource, &filtered, nullptr));
}

EXAMPLE(pinned_memory) {
    alignas(4096) static char pages[8192];
    int* pinned = nullptr;
    void* mapped = nullptr;
    unsigned flags = 0;
    size_t bytes = 0;
    EXPECT_OK(cudaMallocHost(&pinned, 64, cudaHostAllocWriteCombined));
    cudaHostGetFlags(&flags, pinned);
    tell("the flags from cudaMallocHost", flags);
    tell("flags for the device's pointer", cudaHostGetDevicePointer(&mapped, pinned, 1));
    tell("unknown flags for registering", cudaHostRegister(pages, 4096, 0x80));
    EXPECT_OK(cudaHostRegister(pages + 4096, 4096, cudaHostRegisterPortable));
    cudaHostGetFlags(&flags, pages + 4096);
    tell("the flags from cudaHostRegister", flags);
    tell("no place for the total", cudaMemGetInfo(&bytes, nullptr));
    cudaMemPoolProps properties{};
    properties.location.type = cudaMemLocationTypeDevice;
    cudaMemPool_t pool = nullptr;
    tell("a pool of no type", cudaMemPoolCreate(&pool, &properties));
}
