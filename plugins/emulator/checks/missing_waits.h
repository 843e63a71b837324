// Finds work, or host code, that uses memory while other work might still be using it.
#pragma once

#include "areas.h"

#include "../runtime/events.h"

namespace gpulab::emulator {

struct MissingWaits {
    static void on(const Access& access, Area& area) {
        if (!area.is_shared) {
            check(access, area);
        }
    }
    static void on(const Conflict& conflict);
    static void on(const Transfer& transfer);
    static void on(const FreedInOrder& event);
    static void on(HostAccess& access);
    static void on(const LabResumes& event);
    static void on(const TimeRead& event);

private:
    static void check(const Access& access, Area& area);
};

} // namespace gpulab::emulator
