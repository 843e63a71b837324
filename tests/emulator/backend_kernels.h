// Kernels that are compiled as a lab's variants are, and a way to launch them from plain C++.
#pragma once

#include <cuda_runtime.h>

__global__ void store(int* data, long index);
__global__ void take_tickets(int* data);
__global__ void sum_ranks(int* totals, int rounds);
__global__ void split_in_one_block(int block);
__global__ void overflow(int* data);
__global__ void store_shared(int index);
__global__ void count_forever(int* data);

struct Shape {
    dim3 blocks;
    dim3 threads;
    std::size_t shared_bytes = 0;
    bool is_cooperative = false;
};

template <class... Params>
cudaError_t run_kernel(const Shape& shape, void (*kernel)(Params...),
                       std::type_identity_t<Params>... values) {
    void* arguments[] = {static_cast<void*>(&values)...};
    return shape.is_cooperative ? cudaLaunchCooperativeKernel(kernel, shape.blocks, shape.threads,
                                                              arguments, shape.shared_bytes)
                                : cudaLaunchKernel(kernel, shape.blocks, shape.threads, arguments,
                                                   shape.shared_bytes);
}
