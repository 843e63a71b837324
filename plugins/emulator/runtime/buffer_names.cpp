#include "buffer_names.h"

#include "memory.h"

#include <emulator/abi.h>

#include <map>
#include <utility>

namespace gpulab::emulator {
namespace {

constinit thread_local const char* next_name = nullptr;

} // namespace

BufferName* take_buffer_name() {
    static auto& names = *new std::map<std::string, BufferName>;
    const char* const name = std::exchange(next_name, nullptr);
    return name != nullptr ? &names.try_emplace(name, BufferName{name}).first->second : nullptr;
}

void note_use(BufferName& name, const void* buffer) {
    const auto start = reinterpret_cast<std::uintptr_t>(buffer);
    const std::optional<Buffer> earlier = buffer_near(std::exchange(name.latest_buffer, start));
    name.is_shared = name.is_shared || (earlier && !earlier->freed_at && earlier->start != start);
}

} // namespace gpulab::emulator

void gpulab_emulator_name_buffer(const char* name) {
    gpulab::emulator::next_name = name;
}
