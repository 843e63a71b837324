// A vector's elements are in the host's memory.
#include <vector>

__global__ void clear(int* data) {
    data[threadIdx.x] = 0; // error: host_pointer
}

int main() {
    std::vector<int> values(4);
    clear<<<1, 4>>>(values.data());
}
