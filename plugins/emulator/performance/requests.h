// What it costs a GPU to serve one request: the accesses that a warp's lanes make together.
#pragma once

#include "../engine/hardware.h"

#include <array>

namespace gpulab::emulator {

constexpr unsigned sector_bytes = 32;

struct Request {
    unsigned lanes = 0;
    unsigned bytes = 0;              // of each lane: 1, 2, 4, 8 or 16
    const std::uintptr_t* addresses; // by lane; one that takes no part has that of one that does
    bool is_consecutive;
};

struct Cost {
    unsigned actual = 0;
    unsigned ideal = 0;
};

// Of global memory. Ideally the bytes lie side by side, from the start of a sector. Atomics that
// collide send their sector again for each turn, which no layout would change.
Cost sectors(const Request& request, bool is_atomic);
// Of shared memory. Ideally no bank is asked for two different words.
Cost wavefronts(const Request& request, bool is_load);
// Atomics on one address take turns. These are the lanes that have to wait for another.
unsigned collisions(const Request& request);
unsigned most_at_one_address(const Request& request);

} // namespace gpulab::emulator
