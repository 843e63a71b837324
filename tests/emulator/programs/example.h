// A program of named examples that builds with nvcc and with gpulab-emulator-cc.
#pragma once

#include <cstdio>
#include <cstdlib>

struct Example {
    const char* name;
    void (*run)();
    const Example* next;

    static inline const Example* all = nullptr;
    Example(const char* title, void (*body)()) : name(title), run(body), next(all) { all = this; }
};

#define EXAMPLE(name)                                                                              \
    static void run_##name();                                                                      \
    static const Example example_##name(#name, run_##name);                                        \
    static void run_##name()

#define EXPECT(condition)                                                                          \
    if (!(condition)) {                                                                            \
        std::fprintf(stderr, "%s:%d: expected %s\n", __FILE__, __LINE__, #condition);              \
        std::exit(2);                                                                              \
    }

#define EXPECT_OK(...) EXPECT((__VA_ARGS__) == cudaSuccess)
// It also takes the error back from cudaGetLastError.
#define EXPECT_ERROR(code, ...) EXPECT((__VA_ARGS__) == (code) && cudaGetLastError() == (code))

constexpr unsigned all_lanes = 0xffffffff;

// Device memory, which starts as zeros.
template <class T>
class Array {
public:
    explicit Array(size_t count) {
        EXPECT(cudaMalloc(&data_, count * sizeof(T)) == cudaSuccess);
        EXPECT(cudaMemset(data_, 0, count * sizeof(T)) == cudaSuccess);
    }
    ~Array() { cudaFree(data_); }
    Array(const Array&) = delete;

    T* data() const { return data_; }
    T operator[](size_t index) const {
        T value;
        EXPECT(cudaMemcpy(&value, data_ + index, sizeof value, cudaMemcpyDeviceToHost) ==
               cudaSuccess);
        return value;
    }

private:
    T* data_ = nullptr;
};

// Blocks that wait for each other must all be resident, and on the smallest GPU too.
template <class Kernel, class... Arguments>
cudaError_t launch_together(Kernel* kernel, int blocks, int threads, Arguments... arguments) {
    void* addresses[] = {&arguments...};
    return cudaLaunchCooperativeKernel(kernel, blocks, threads, addresses);
}
