#include "worker/protocol.h"

#include "common/errors.h"
#include "common/files.h"
#include "common/names.h"
#include "common/numbers.h"
#include "process/tool.h"

#include <fmt/format.h>

namespace gpulab::host {

WorkerProcess::WorkerProcess(Confinement confinement)
    : ChildProcess({program_path(), "worker"}, {}, std::move(confinement)) {}

Json WorkerProcess::await_reply(TimeLimits limits, InterimReport& interim,
                                const std::function<Json(const Json&)>& answer_call) {
    while (true) {
        Json message =
            parse_json(receive(interim.phase == Phase::lab ? limits.lab : limits.variant));
        if (message.contains("error")) {
            throw RequestFailed(message.at("error").get<std::string>());
        }
        if (message.contains("findings")) {
            interim.backend = std::move(message.at("findings"));
            const std::chrono::nanoseconds claimed(
                interim.backend.value("/counts/kernel_ns"_json_pointer, std::int64_t{0}));
            const auto time = std::clamp(claimed, interim.kernel_time, limits.free_kernel_time);
            refund(time - std::exchange(interim.kernel_time, time));
        } else if (message.contains("phase")) {
            interim.phase = message.at("phase").get<Phase>();
        } else if (answer_call && message.contains("call")) {
            send(to_line(answer_call(message.at("call"))));
        } else {
            return std::move(message.at("reply"));
        }
    }
}

Json WorkerProcess::ask(const Json& request, std::chrono::milliseconds limit) {
    send(to_line(request));
    InterimReport unused;
    return await_reply({limit}, unused);
}

bool WorkerProcess::open(const Device& device) {
    const auto failure = [&](std::string_view cause) {
        const std::string output(trim(take_output()));
        return MachineError(fmt::format("cannot open {}: {}{}{}", device.identity.label, cause,
                                        output.empty() ? "" : "\n", output));
    };
    try {
        return ask(open_request(device), device_timeout).get<bool>();
    } catch (const ChildLost& lost) {
        throw failure(fmt::format("the worker {}", lost.what()));
    } catch (const RequestFailed& error) {
        throw failure(error.what());
    }
}

Json open_request(const Device& device) {
    return {{"op", "open"}, {"backend", device.identity.kind}, {"index", device.index}};
}

Json plugin_request(std::string_view op, const Plugin& plugin) {
    return {{"op", std::string(op)}, {"plugin", plugin.file.string()}, {"backend", plugin.backend}};
}

Json case_request(const Case& one) {
    Json request;
    request["variant"] = one.variant;
    request["params"] = one.params;
    request["given"] = Json::array();
    for (const auto& [name, value] : one.given) {
        request["given"].push_back(name);
    }
    return request;
}

std::chrono::milliseconds load_timeout() {
    const std::string text = environment_variable("GPULAB_LOAD_TIMEOUT");
    const auto limit = parse_duration(text.empty() ? "15s" : text);
    if (!limit) {
        throw UsageError("GPULAB_LOAD_TIMEOUT must be a duration such as 30s");
    }
    return *limit;
}

} // namespace gpulab::host
