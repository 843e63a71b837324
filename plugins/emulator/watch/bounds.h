// Finds accesses to memory that the code making them may not touch.
#pragma once

#include "access.h"

#include "../runtime/events.h"

namespace gpulab::emulator {

class Bounds {
public:
    // For an access that is in no area. Returns the constants or the like that it is in, or else
    // ends the launch.
    static Region allow_outside_areas(const Access& access);

    void on(Access& access);
    static void on(HostAccess& access);
    static void on(const GridStarts& event);

private:
    std::uint64_t idle_reads_ = 0;
};

} // namespace gpulab::emulator
