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
// `shift` is that of the area's cells.
template <std::size_t bytes, bool writes>
[[gnu::always_inline]] inline bool try_quiet_access(const AccessSite& site, std::uintptr_t address,
                                                    int shift) {
    const std::size_t offset = address - site.start;
    if (offset % std::min<std::size_t>(bytes, 4) != 0 || coverage.steps >= coverage.last_step ||
        !Origins::is_quiet<bytes, writes>(site.origins + offset / 4, address)) {
        return false;
    }
    const Record self =
        history.now() | Record{Block::thread()} << record::thread_shift | site.number;
    if constexpr (writes) {
        history.settle();
        if (!history.try_write(site.cells, offset >> shift, bytes >> shift, self,
                               {address, bytes})) {
            return false;
        }
        Origins::note_write<bytes>(site.origins + offset / 4, address);
    } else if (!history.try_read(site.cells, offset >> shift, bytes >> shift, self)) {
        return false;
    }
    ++coverage.steps;
    return true;
}

// The cells are as wide as the access, or as a word, unless narrower accesses have been made too.
constexpr int usual_shift(std::size_t bytes) {
    return std::countr_zero(std::min<std::size_t>(bytes, 4));
}

} // namespace gpulab::emulator
