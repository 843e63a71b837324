#include "worker/devices.h"
#include "cli/commands.h"
#include "common/numbers.h"
#include "gate/gate.h"
#include "model/json.h"
#include "report/text_table.h"

#include <fmt/format.h>

namespace gpulab::host {

namespace {

Json devices_json(const Named<DeviceList>& backends) {
    Json json{{"devices", Json::array()}};
    for (const auto& [kind, list] : backends) {
        for (const Device& device : list.devices) {
            Json entry = device.identity;
            entry["capabilities"] = list_capabilities(device.capabilities);
            json["devices"].push_back(std::move(entry));
        }
        json["backends"][kind] = {
            {"state", list.state}, {"reason", list.reason}, {"toolkit", list.toolkit}};
    }
    return json;
}

std::string device_view(const Device& device) {
    std::vector<Row> rows;
    for (const auto& [name, value] : list_capabilities(device.capabilities)) {
        const bool is_size = name.find("memory") != std::string::npos;
        rows.push_back(
            {{name}, {is_size ? format_bytes(std::get<std::uint64_t>(value)) : to_text(value)}});
    }
    const DeviceIdentity& identity = device.identity;
    if (identity.kind == "cuda") {
        rows.push_back({{"uuid"}, {identity.uuid}});
        rows.push_back({{"pci"}, {identity.pci}});
        rows.push_back({{"driver"}, {identity.driver}});
    }
    return fmt::format("{}  {}\n{}", styled(identity.label, Style::bold), identity.name,
                       text_table({{}, {}}, rows));
}

std::string devices_view(const Named<DeviceList>& backends) {
    std::string text;
    for (const auto& [kind, list] : backends) {
        for (const Device& device : list.devices) {
            text += device_view(device) + '\n';
        }
        if (list.state != "ready") {
            text +=
                fmt::format("{}  {}: {}\n\n", styled(kind, Style::bold),
                            styled(list.state, list.state == "failed" ? Style::red : Style::yellow),
                            list.reason);
        }
    }
    text.pop_back();
    return text;
}

ExitCode devices(const CommandLine& line) {
    Named<DeviceList> backends;
    bool has_fault = false;
    for (const char* kind : {"cuda", "emulator"}) {
        backends.emplace_back(kind, list_devices(kind));
        has_fault = has_fault || backends.back().second.state == "failed";
    }
    fmt::print("{}", line.has("json") ? to_indented(devices_json(backends)) + '\n'
                                      : devices_view(backends));
    return has_fault ? ExitCode::no_verdict : ExitCode::passed;
}

} // namespace

Command devices_command() {
    return {"devices",
            "",
            "List the devices and their capabilities",
            {{"json", "", "print JSON"}},
            devices};
}

} // namespace gpulab::host
