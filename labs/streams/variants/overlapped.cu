// The floats go through the three steps in chunks, and each step has a stream of its own. While one
// chunk comes back, the next is in the kernel, and the one after it is on its way to the device.
// Events keep the three steps of one chunk in order.
#include "recorder.cuh"
#include "transform.cuh"

namespace {

// Chunks are multiples of this many floats, so that each starts on a cache line of 128 bytes.
constexpr std::uint64_t line_floats = 32;

struct Streams {
    Stream to_device = make_stream();
    Stream kernels = make_stream();
    Stream to_host = make_stream();
    Event event = make_event(cudaEventDisableTiming);

    // What `later` gets from now on waits for all that `earlier` has got so far. A wait is for the
    // event as it was last recorded, so the event can be used again at once.
    void order(cudaStream_t earlier, cudaStream_t later) const {
        gpulab::check(cudaEventRecord(event.get(), earlier), "cudaEventRecord");
        gpulab::check(cudaStreamWaitEvent(later, event.get()), "cudaStreamWaitEvent");
    }
};

} // namespace

void solve(const Problem& p) {
    const Streams& streams = gpulab::once_per_case([] { return Streams(); });
    cudaStream_t to_device = streams.to_device.get();
    cudaStream_t kernels = streams.kernels.get();
    cudaStream_t to_host = streams.to_host.get();
    const std::uint64_t lines = (p.n + line_floats - 1) / line_floats;
    const auto start_of = [&](unsigned chunk) {
        return std::min(lines * chunk / p.chunks * line_floats, p.n);
    };

    Recorder recorder(p);
    for (unsigned chunk = 0; chunk < p.chunks; ++chunk) {
        const std::uint64_t first = start_of(chunk);
        const std::uint64_t count = start_of(chunk + 1) - first;
        if (count == 0) {
            continue;
        }
        const std::size_t bytes = count * sizeof(float);
        float* items = p.buffer + first;
        recorder.add(Step::to_device, to_device, [&] {
            gpulab::check(
                cudaMemcpyAsync(items, p.x + first, bytes, cudaMemcpyHostToDevice, to_device),
                "cudaMemcpyAsync");
        });
        streams.order(to_device, kernels);
        recorder.add(Step::kernel, kernels, [&] { launch_transform(items, count, kernels); });
        streams.order(kernels, to_host);
        recorder.add(Step::to_host, to_host, [&] {
            gpulab::check(
                cudaMemcpyAsync(p.y + first, items, bytes, cudaMemcpyDeviceToHost, to_host),
                "cudaMemcpyAsync");
        });
    }
    // The last copy back has waited for everything else.
    gpulab::check(cudaStreamSynchronize(to_host), "cudaStreamSynchronize");
    recorder.report();
}
