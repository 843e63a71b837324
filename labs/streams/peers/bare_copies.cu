// What the bus can do: one copy in each direction at the same time, and no kernel. The copy back
// cannot wait for the other, so it starts from a second buffer that already holds x.
#include "variants/recorder.cuh"

namespace {

using DeviceFloats = std::unique_ptr<float, cudaError_t (*)(void*)>;

// Not scratch memory, which would be poisoned again before the timed runs.
DeviceFloats copy_of_x(const Problem& p) {
    void* memory = nullptr;
    gpulab::check(cudaMalloc(&memory, p.n * sizeof(float)), "cudaMalloc");
    DeviceFloats floats(static_cast<float*>(memory), cudaFree);
    gpulab::copy(floats.get(), p.x, p.n);
    return floats;
}

} // namespace

void solve(const Problem& p) {
    const std::size_t bytes = p.n * sizeof(float);
    const float* source = gpulab::once_per_case([&] { return copy_of_x(p); }).get();
    cudaStream_t to_device = gpulab::once_per_case([] { return make_stream(); }).get();
    cudaStream_t to_host = gpulab::once_per_case([] { return make_stream(); }).get();
    Recorder recorder(p);
    recorder.add(Step::to_device, to_device, [&] {
        gpulab::check(cudaMemcpyAsync(p.buffer, p.x, bytes, cudaMemcpyHostToDevice, to_device),
                      "cudaMemcpyAsync");
    });
    recorder.add(Step::to_host, to_host, [&] {
        gpulab::check(cudaMemcpyAsync(p.y, source, bytes, cudaMemcpyDeviceToHost, to_host),
                      "cudaMemcpyAsync");
    });
    gpulab::check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
    recorder.report();
}
