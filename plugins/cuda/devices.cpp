#include "devices.h"

#include "nvml.h"

#include <gpulab/kernel.h>

#include <nlohmann/json.hpp>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

namespace gpulab::backend {

namespace {

using Json = nlohmann::json;

struct Trouble {
    const char* state;
    std::string reason;
};

std::string version_text(int version) {
    return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

int driver_cuda_version() {
    int version = 0;
    cudaDriverGetVersion(&version);
    return version;
}

// As nvidia-smi prints it.
std::string uuid_text(const cudaUUID_t& uuid) {
    std::string text = "GPU";
    for (int i = 0; i < 16; ++i) {
        const bool starts_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
        std::array<char, 4> digits{};
        std::snprintf(digits.data(), digits.size(), starts_group ? "-%02x" : "%02x",
                      static_cast<unsigned char>(uuid.bytes[i]));
        text += digits.data();
    }
    return text;
}

Trouble explain_no_device() {
    if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) {
        return {"absent", "CUDA_VISIBLE_DEVICES='" + std::string(visible) + "' names no GPU"};
    }
    std::error_code no_kernel_driver;
    if (!std::filesystem::is_empty("/proc/driver/nvidia/gpus", no_kernel_driver) &&
        !no_kernel_driver) {
        return {"failed", "the NVIDIA driver lists a GPU, but CUDA cannot open it; try nvidia-smi"};
    }
    return {"absent", "the NVIDIA driver finds no GPU"};
}

// The runtime calls a missing driver "insufficient", just as it does an old one.
Trouble explain(cudaError_t status) {
    if (status == cudaErrorStubLibrary ||
        (status == cudaErrorInsufficientDriver && driver_cuda_version() == 0)) {
        return {"absent", "no NVIDIA driver is installed"};
    }
    if (status == cudaErrorInsufficientDriver) {
        return {"failed",
                "the NVIDIA driver supports CUDA " + version_text(driver_cuda_version()) +
                    ", and gpulab was built with " + version_text(CUDART_VERSION) +
                    "; update the driver, or build with an older toolkit. A GPU below compute "
                    "capability 7.5, such as a GTX 1080 or a V100, needs CUDA 12"};
    }
    if (status == cudaErrorNoDevice) {
        return explain_no_device();
    }
    return {"failed", std::string("the NVIDIA driver does not work: ") +
                          cudaGetErrorString(status) + " (" + cudaGetErrorName(status) + ")"};
}

Json describe_device(int index) {
    cudaDeviceProp device{};
    check(cudaGetDeviceProperties(&device, index), "cudaGetDeviceProperties");
    int cooperative = 0;
    check(cudaDeviceGetAttribute(&cooperative, cudaDevAttrCooperativeLaunch, index),
          "cudaDeviceGetAttribute");
    const std::string release = driver_release();
    const std::string cuda = "CUDA " + version_text(driver_cuda_version());
    return {{"index", index},
            {"name", std::string(device.name)},
            {"uuid", uuid_text(device.uuid)},
            {"pci", pci_address(index)},
            {"driver", release.empty() ? cuda : release + " (" + cuda + ")"},
            {"kind", "cuda"},
            {"compute_capability", (device.major * 10 + device.minor) / 10.0},
            {"cooperative_launch", cooperative != 0},
            {"max_threads_per_block", device.maxThreadsPerBlock},
            {"shared_memory_per_block", device.sharedMemPerBlockOptin},
            {"memory", device.totalGlobalMem},
            {"multiprocessors", device.multiProcessorCount}};
}

} // namespace

std::string pci_address(int index) {
    std::array<char, 32> address{};
    check(cudaDeviceGetPCIBusId(address.data(), int{address.size()}, index),
          "cudaDeviceGetPCIBusId");
    return address.data();
}

std::string describe_devices() {
    Json devices = Json::array();
    Trouble trouble{"ready", ""};
    int count = 0;
    if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
        trouble = explain(status);
    }
    for (int index = 0; index < count; ++index) {
        try {
            devices.push_back(describe_device(index));
        } catch (const std::runtime_error& error) {
            trouble = {"failed", "cuda:" + std::to_string(index) + ": " + error.what()};
        }
    }
    const Json reply{{"state", trouble.state},
                     {"reason", trouble.reason},
                     {"toolkit", version_text(CUDART_VERSION)},
                     {"devices", devices}};
    return reply.dump(-1, ' ', false, Json::error_handler_t::replace);
}

} // namespace gpulab::backend
