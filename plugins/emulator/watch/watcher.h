// Hands each event to every analysis that listens for it.
#pragma once

#include "history.h"
#include "origins.h"
#include "sites.h"

#include "../runtime/block.h"
#include "../runtime/settings.h"

namespace gpulab::emulator {

// For the running thread of a watched block. It does not return from a fault.
void watch_access(Access access);
void watch_host_access(HostAccess access);

// Nearly all accesses are of no interest to any analysis, and only need to be noted.
template <std::size_t bytes, bool writes>
[[gnu::always_inline]] inline bool try_quiet_access(std::uintptr_t address, const void* code) {
    const AccessSite& site = recent_site(code);
    if (site.code != code || address - site.start >= site.starts ||
        address % std::min<std::size_t>(bytes, 8) != 0) {
        return false;
    }
    if (site.area == nullptr) {
        return true;
    }
    Area& area = *site.area;
    const Record self =
        history.now() | Record{Block::thread()} << record::thread_shift | site.number;
    if (coverage.steps >= coverage.last_step || !Origins::is_quiet<bytes, writes>(area, address) ||
        !(writes ? history.try_write<bytes>(area, address, self)
                 : history.try_read<bytes>(area, address, self))) {
        return false;
    }
    if constexpr (writes) {
        Origins::note_write<bytes>(area, address);
    }
    ++coverage.steps;
    return true;
}

} // namespace gpulab::emulator
