// Allocating and freeing in a call of the runtime API. These wait for nothing.
#pragma once

#include "../memory.h"

namespace gpulab::emulator {

void allocate_into(void** memory, std::size_t bytes, Use use);
void free_buffer(void* memory, bool is_on_host);
bool is_from_pool(void* memory);
// Does nothing for memory that came from no pool.
void return_to_pool(void* memory);

} // namespace gpulab::emulator
