// What a program calls its buffers, for findings.
#pragma once

#include <cstdint>
#include <string>

namespace gpulab::emulator {

struct BufferName {
    std::string text;
    std::uintptr_t latest_buffer = 0;
    // By buffers that were live together, as in a loop or a helper. It then tells none of them.
    bool is_shared = false;
};

// The name of the pointer that an allocation is about to set. Null if unknown. It lives for ever.
BufferName* take_buffer_name();

// After the allocation.
void note_use(BufferName& name, const void* buffer);

} // namespace gpulab::emulator
