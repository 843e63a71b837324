// What the libraries' examples share. They build with nvcc and with gpulab-emulator-cc.
#pragma once

#undef NDEBUG

#include "../../emulator/programs/example.h"

#include <cassert>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

// A copy of a vector in device memory.
template <class T>
class Device : public Array<T> {
public:
    explicit Device(size_t count) : Array<T>(count), count_(count) {}
    Device(const std::vector<T>& values) : Device(values.size()) {
        EXPECT(cudaMemcpy(this->data(), values.data(), count_ * sizeof(T),
                          cudaMemcpyHostToDevice) == cudaSuccess);
    }
    Device(std::initializer_list<T> values) : Device(std::vector<T>(values)) {}

    std::vector<T> values() const {
        std::vector<T> copy(count_);
        EXPECT(cudaMemcpy(copy.data(), this->data(), count_ * sizeof(T), cudaMemcpyDeviceToHost) ==
               cudaSuccess);
        return copy;
    }
    bool is(const std::vector<T>& expected) const { return values() == expected; }

private:
    size_t count_;
};

template <class T, class Make>
std::vector<T> tabulate(int count, Make make) {
    std::vector<T> values;
    for (int index = 0; index < count; ++index) {
        values.push_back(static_cast<T>(make(index)));
    }
    return values;
}

__host__ __device__ inline bool is_near(double found, double expected, double tolerance) {
    return fabs(found - expected) <= tolerance * fabs(expected);
}

// Prints a digest of the values' bits, which the test compares with a GPU's in digests.txt. To see
// which value differs, set GPULAB_PRINT_VALUES.
template <class T>
void print_digest(const char* name, const T* values, size_t count) {
    uint64_t digest = 0;
    for (size_t index = 0; index < count; ++index) {
        uint64_t bits = 0;
        std::memcpy(&bits, values + index, sizeof(T));
        digest = (digest ^ digest >> 29 ^ bits) * 0x9e3779b97f4a7c15 + 1;
        if (std::getenv("GPULAB_PRINT_VALUES") != nullptr) {
            std::printf("%s[%zu] is %llx\n", name, index, static_cast<unsigned long long>(bits));
        }
    }
    std::printf("%s = %016llx\n", name, static_cast<unsigned long long>(digest));
}
