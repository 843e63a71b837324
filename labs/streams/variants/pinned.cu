// With x and y in pinned memory, the GPU makes the copies by itself. The host only queues the three
// steps, and waits once. They are all in one stream, so they still run one after another.
#include "recorder.cuh"
#include "transform.cuh"

void solve(const Problem& p) {
    const std::size_t bytes = p.n * sizeof(float);
    cudaStream_t stream = gpulab::once_per_case([] { return make_stream(); }).get();
    Recorder recorder(p);
    recorder.add(Step::to_device, stream, [&] {
        gpulab::check(cudaMemcpyAsync(p.buffer, p.x, bytes, cudaMemcpyHostToDevice, stream),
                      "cudaMemcpyAsync");
    });
    recorder.add(Step::kernel, stream, [&] { launch_transform(p.buffer, p.n, stream); });
    recorder.add(Step::to_host, stream, [&] {
        gpulab::check(cudaMemcpyAsync(p.y, p.buffer, bytes, cudaMemcpyDeviceToHost, stream),
                      "cudaMemcpyAsync");
    });
    gpulab::check(cudaStreamSynchronize(stream), "cudaStreamSynchronize");
    recorder.report();
}
