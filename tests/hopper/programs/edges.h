// What the examples of edges.cu share.
#pragma once

#include "../../emulator/programs/example.h"

#include <cuda.h>

#include <string>

inline void tell(const std::string& name, long long answer) {
    std::printf("%s = %lld\n", name.c_str(), answer);
    cudaGetLastError();
}

static __global__ void nothing() {}
static __global__ void put(int* place, int value) {
    *place = value;
}

// -1 if it cannot be read.
inline int value_at(const int* place) {
    int value = -1;
    cudaDeviceSynchronize();
    cudaMemcpy(&value, place, sizeof value, cudaMemcpyDeviceToHost);
    return value;
}

inline cudaStream_t new_stream(unsigned flags = 0) {
    cudaStream_t stream = nullptr;
    EXPECT_OK(cudaStreamCreateWithFlags(&stream, flags));
    return stream;
}

// Blocks of one thread, in clusters unless that size is 0.
class Configuration {
public:
    Configuration(unsigned blocks, unsigned cluster, cudaStream_t stream = nullptr)
        : launch_{blocks, 1, 0, stream, &size_, cluster != 0 ? 1U : 0U} {
        size_.val.clusterDim = {cluster, 1, 1};
    }
    Configuration(const Configuration&) = delete;
    const cudaLaunchConfig_t* get() const { return &launch_; }

private:
    cudaLaunchAttribute size_{cudaLaunchAttributeClusterDimension};
    cudaLaunchConfig_t launch_;
};
