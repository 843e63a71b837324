#include "worker/devices.h"

#include "common/errors.h"
#include "common/files.h"
#include "common/names.h"
#include "common/numbers.h"
#include "model/json.h"
#include "process/tool.h"
#include "worker/cuda_build.h"
#include "worker/protocol.h"

#include <fmt/format.h>
#include <sys/utsname.h>

namespace gpulab::host {

namespace {

std::string host_name() {
    utsname machine{};
    uname(&machine);
    return machine.nodename;
}

Device read_device(const Json& json, const std::string& kind, bool is_alone) {
    Device device{json.get<DeviceIdentity>(), json.at("index").get<int>(), {kind}};
    device.identity.kind = kind;
    device.identity.host = host_name();
    device.identity.label =
        kind == "emulator" && is_alone ? kind : fmt::format("{}:{}", kind, device.index);
    Capabilities& value = device.capabilities;
    REQUIRED_KEYS(compute_capability, cooperative_launch, max_threads_per_block);
    REQUIRED_KEYS(shared_memory_per_block, memory, multiprocessors);
    return device;
}

DeviceChoice all_of(const std::string& kind, DeviceList list) {
    if (list.state != "ready" || list.devices.empty()) {
        const bool is_gpu = kind == "cuda";
        throw MachineError(fmt::format("cannot use {}: {}{}", is_gpu ? "a GPU" : "the emulator",
                                       list.reason,
                                       is_gpu ? "; --device emulator runs without one" : ""));
    }
    return {std::move(list.devices), false, list.toolkit};
}

DeviceChoice one_of(const std::string& kind, DeviceList list, std::uint64_t index) {
    DeviceChoice choice = all_of(kind, std::move(list));
    std::vector<std::string> labels;
    for (const Device& device : choice.devices) {
        if (static_cast<std::uint64_t>(device.index) == index) {
            return {{device}, false, choice.toolkit};
        }
        labels.push_back(device.identity.label);
    }
    throw MachineError(fmt::format("there is no {}:{}; this machine has {}", kind, index,
                                   join_words(labels, "and")));
}

std::optional<std::uint64_t> device_index(std::string_view name) {
    const std::size_t colon = name.find(':');
    return parse_unsigned(colon == std::string_view::npos ? "0" : name.substr(colon + 1));
}

DeviceChoice choose_automatically() {
    DeviceList gpus = list_devices("cuda");
    if (gpus.state != "absent") {
        return one_of("cuda", std::move(gpus), 0);
    }
    DeviceChoice choice = one_of("emulator", list_devices("emulator"), 0);
    choice.remark = fmt::format(
        "No GPU: {}.\nUsing the emulator, which checks answers and estimates times.", gpus.reason);
    return choice;
}

} // namespace

std::filesystem::path backend_library(std::string_view kind) {
    const std::string name = fmt::format("libgpulab_{}.so", kind);
    const std::filesystem::path own = tree_root() / "lib/gpulab" / name;
    const std::filesystem::path built_here = environment_variable(cuda_build_variable);
    return kind != "cuda" || built_here.empty() || exists(own) ? own : built_here / name;
}

DeviceList list_devices(const std::string& kind) {
    if (kind == "cuda" && !std::filesystem::exists(backend_library(kind))) {
        try {
            build_cuda_backend();
        } catch (const MachineError& error) {
            return {"absent", error.what()};
        }
    }
    try {
        WorkerProcess worker;
        const Json reply = worker.ask({{"op", "list_devices"}, {"backend", kind}}, device_timeout);
        DeviceList list{reply.at("state").get<std::string>()};
        read_optional(reply, "reason", list.reason);
        read_optional(reply, "toolkit", list.toolkit);
        const Json devices = reply.value("devices", Json::array());
        for (const Json& device : devices) {
            list.devices.push_back(read_device(device, kind, devices.size() == 1));
        }
        return list;
    } catch (const ChildLost& lost) {
        return {"failed", fmt::format("the search for devices {}", lost.what())};
    } catch (const RequestFailed& error) {
        return {"failed", error.what()};
    }
}

std::string backend_for(std::string_view wanted) {
    const std::string name = lower_case(wanted);
    if (name == "auto") {
        return "cuda";
    }
    if (name == "all" || name == "each") {
        return environment_variable("GPULAB_EMULATOR_DEVICES").empty() ? "cuda" : "emulator";
    }
    std::string kind = name.substr(0, name.find(':'));
    if ((kind != "cuda" && kind != "emulator") || !device_index(name)) {
        const std::vector<std::string> names{"auto", "emulator", "cuda", "cuda:N", "all", "each"};
        throw UsageError(
            fmt::format("--device cannot be {}{}", in_quotes(wanted), suggestion(wanted, names)));
    }
    return kind;
}

DeviceChoice choose_devices(std::string_view wanted, bool needs_variants) {
    const std::string name = lower_case(wanted);
    if (needs_variants && lacks_gpu_variants()) {
        DeviceChoice choice = choose_devices(wanted);
        if (choice.devices.front().is_emulator()) {
            return choice;
        }
        const std::string why = "this gpulab was made without the CUDA Toolkit, so only your own "
                                "code can run on the GPU, and not its labs' variants";
        if (name != "auto") {
            throw MachineError(why + "; see docs/installing.md");
        }
        choice = choose_devices("emulator");
        choice.remark = fmt::format("Using the emulator: {}.", why);
        return choice;
    }
    if (name == "auto") {
        return choose_automatically();
    }
    const std::string kind = backend_for(wanted);
    if (name == "all" || name == "each") {
        DeviceChoice choice = all_of(kind, list_devices(kind));
        choice.each = name == "each";
        return choice;
    }
    return one_of(kind, list_devices(kind), *device_index(name));
}

} // namespace gpulab::host
