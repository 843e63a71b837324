// The CUDA backend's entry point: turns its exceptions into statuses and its findings into JSON.
#include "buffers.h"
#include "ceilings.h"
#include "devices.h"
#include "nvml.h"

#include <backend.h>

#include <nlohmann/json.hpp>
#include <nvtx3/nvToolsExt.h>

#include <chrono>

namespace gpulab::backend {

namespace {

using Json = nlohmann::json;
using Clock = std::chrono::steady_clock;

// Asking the driver after every sample of a short kernel would take longer than the samples.
constexpr std::chrono::milliseconds throttle_poll_interval{20};

struct State {
    std::string pci;
    std::string last_error;
    std::string throttled_by;
    Clock::time_point next_throttle_poll;
} state;

// Never destroyed: the CUDA runtime may be gone by the time that statics are.
Stopwatch& stopwatch() {
    static auto* const instance = new Stopwatch();
    return *instance;
}

template <class Action>
gpulab_status guarded(Action action) {
    try {
        action();
        return GPULAB_OK;
    } catch (const std::exception& error) {
        state.last_error = error.what();
        return GPULAB_ERROR;
    }
}

void send(const gpulab_reply* reply, const Json& json) {
    reply->send(reply->context, json.dump().c_str());
}

gpulab_status allocation_status(cudaError_t status, const char* call) {
    const gpulab_status result = guarded([&] { check(status, call); });
    return status == cudaErrorMemoryAllocation ? GPULAB_OUT_OF_MEMORY : result;
}

gpulab_status allocate(std::uint64_t bytes, void** memory) {
    return allocation_status(cudaMalloc(memory, bytes), "cudaMalloc");
}

gpulab_status allocate_pinned(std::uint64_t bytes, void** memory) {
    return allocation_status(cudaMallocHost(memory, bytes), "cudaMallocHost");
}

gpulab_status copy_and_wait(void* to, const void* from, std::uint64_t bytes) {
    return guarded([&] {
        check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), "cudaMemcpy");
        // cudaMemcpy may return while a copy to the device is still under way.
        check(cudaStreamSynchronize(nullptr), "cudaStreamSynchronize");
    });
}

std::uint64_t free_bytes() {
    std::size_t free = 0;
    std::size_t total = 0;
    cudaMemGetInfo(&free, &total);
    return free;
}

const gpulab_device device{
    .size = sizeof(gpulab_device),
    .allocate = allocate,
    .release = [](void* memory) { cudaFree(memory); },
    .copy = copy_and_wait,
    .fill = [](void* memory, std::uint32_t word,
               std::uint64_t bytes) { return guarded([&] { fill(memory, word, bytes); }); },
    .digest = [](const void* memory, std::uint64_t bytes,
                 std::uint64_t* hash) { return guarded([&] { *hash = digest(memory, bytes); }); },
    .synchronize = [] { return guarded(synchronize); },
    .free_bytes = free_bytes,
    .last_error = [] { return state.last_error.c_str(); },
    .allocate_pinned = allocate_pinned,
    .release_pinned = [](void* memory) { cudaFreeHost(memory); },
};

void list_devices(const gpulab_reply* reply) {
    reply->send(reply->context, describe_devices().c_str());
}

// Each plugin has its own copy of the runtime. They all take up the context made current here.
gpulab_status open_device(std::int32_t index) {
    return guarded([&] {
        check(cudaSetDevice(index), "cudaSetDevice");
        state.pci = pci_address(index);
        synchronize();
    });
}

void begin_case(const char* request) {
    state.throttled_by.clear();
    state.next_throttle_poll = {};
    nvtxRangePushA(Json::parse(request).value("id", "").c_str());
}

void end_case(const gpulab_reply* reply) {
    const cudaError_t status = cudaDeviceSynchronize();
    nvtxRangePop();
    Json json = Json::object();
    if (guarded([&] { check(status, "the GPU reported"); }) != GPULAB_OK) {
        json["fault"] = {{"status", "crashed"}, {"reason", state.last_error}};
        json["broken"] = true;
    }
    if (!state.throttled_by.empty()) {
        json["warnings"] = Json::array({"the GPU's clock was throttled by " + state.throttled_by});
    }
    send(reply, json);
}

void watch_for_throttling() {
    if (state.throttled_by.empty() && Clock::now() >= state.next_throttle_poll) {
        state.throttled_by = throttle_reason(state.pci);
        state.next_throttle_poll = Clock::now() + throttle_poll_interval;
    }
}

gpulab_status time_once(std::int32_t method, gpulab_work start, void* context, double* ms) {
    const Work work = [&] {
        if (start(context) != GPULAB_OK) {
            throw std::runtime_error("the variant failed while it was timed");
        }
    };
    return guarded([&] {
        *ms =
            method == GPULAB_TIMING_WALL ? stopwatch().wall_ms(work) : stopwatch().events_ms(work);
        watch_for_throttling();
    });
}

gpulab_status send_ceilings(const gpulab_reply* reply) {
    return guarded([&] {
        const Ceilings ceilings = measure_ceilings(stopwatch());
        send(reply, {{"read_gbps", ceilings.read_gbps},
                     {"write_gbps", ceilings.write_gbps},
                     {"copy_gbps", ceilings.copy_gbps},
                     {"launch_us", ceilings.launch_us}});
    });
}

constexpr gpulab_backend entry{.list_devices = list_devices,
                               .open = open_device,
                               .device = &device,
                               .begin_case = begin_case,
                               .end_case = end_case,
                               .time_once = time_once,
                               .measure_ceilings = send_ceilings};

} // namespace
} // namespace gpulab::backend

const gpulab_backend gpulab_backend_entry = gpulab::backend::entry;
