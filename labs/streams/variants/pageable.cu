// The three steps as most programs make them, with x and y in ordinary host memory. A GPU cannot
// read that directly, so the driver passes every byte through a pinned buffer of its own.
#include "recorder.cuh"
#include "transform.cuh"

void solve(const Problem& p) {
    const std::size_t bytes = p.n * sizeof(float);
    Recorder recorder(p);
    recorder.add(Step::to_device, nullptr, [&] {
        gpulab::check(cudaMemcpy(p.buffer, p.x, bytes, cudaMemcpyHostToDevice), "cudaMemcpy");
    });
    recorder.add(Step::kernel, nullptr, [&] { launch_transform(p.buffer, p.n, nullptr); });
    recorder.add(Step::to_host, nullptr, [&] {
        gpulab::check(cudaMemcpy(p.y, p.buffer, bytes, cudaMemcpyDeviceToHost), "cudaMemcpy");
    });
    recorder.report();
}
