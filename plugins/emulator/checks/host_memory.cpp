#include "host_memory.h"

#include "../engine/debug_info.h"
#include "../engine/report.h"
#include "../runtime/variables.h"

#include <fmt/format.h>

namespace gpulab::emulator {

void HostMemory::on(HostAccess& access) {
    if (!access.buffer) {
        return;
    }
    const Buffer& buffer = *access.buffer;
    const auto fail = [&](FindingKind kind, const std::string& problem, Place other,
                          const char* advice) {
        report().fail(
            {error(kind,
                   fmt::format("host code {} {}{}", access.writes ? "writes" : "reads",
                               describe_part(access.range, buffer, name_of(buffer)), problem),
                   {access.code, other}, advice),
             cudaErrorIllegalAddress, FaultKind::crash});
    };
    if (buffer.freed_at) {
        fail("use_after_free", " after it was freed" + at(*buffer.freed_at), *buffer.freed_at,
             "Free the buffer after its last use.");
    } else if (!buffer.holds(access.range) && buffer.use != Use::registered) {
        fail("out_of_bounds", ", which is out of bounds", buffer.allocated_at,
             "Keep the index below the size, or make the buffer larger.");
    } else if (!buffer.host_may_touch()) {
        fail("device_pointer", ", which only a kernel can reach", buffer.allocated_at,
             "Copy the data with cudaMemcpy, and use the host's copy.");
    }
}

// Host and device variables look alike here, but the host has the device address of neither.
void HostMemory::on(const GridStarts& event) {
    const Launch& launch = event.launch;
    for (const void* pointer : launch.is_from_kernel ? std::vector<const void*>()
                                                     : launch.arguments.pointers(*launch.kernel)) {
        const auto address = reinterpret_cast<std::uintptr_t>(pointer);
        if (pointer == nullptr || buffer_near(address) || !static_data_at(address)) {
            continue;
        }
        const std::optional<Variable> variable = variable_near(address);
        if (!variable || !variable->is_published) {
            report().add_once({"host_pointer", launch.place}, [&] {
                const std::string name =
                    variable ? plain_name(variable->symbol.c_str()) : name_at(pointer);
                return warning(
                    "host_pointer",
                    fmt::format(
                        "a kernel is given the host's address of {}, which crashes on most GPUs",
                        name.empty() ? "a static variable" : "'" + name + "'"),
                    {launch.place},
                    variable ? "Use the variable by name in the kernel, or get its address with "
                               "cudaGetSymbolAddress."
                             : "Copy it to memory from cudaMalloc, and give the kernel that.");
            });
        }
    }
}

} // namespace gpulab::emulator
