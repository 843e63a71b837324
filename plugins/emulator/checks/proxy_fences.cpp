#include "proxy_fences.h"

#include "ordering.h"

#include "../engine/block.h"
#include "../engine/report.h"

#include <fmt/format.h>

namespace gpulab::emulator {

void ProxyFences::on(const ProxyFence& event) {
    blocks_[&event.warp.block].last[event.warp.index] = history.next_epoch();
}

// The writer may fence before the barrier, or the reader after it. Libraries do the first. The
// first piece of an access stands for the others.
void ProxyFences::check(const Access& access, Area& area) {
    const Site& site = *access.op.site;
    if (access.writes()) {
        bulk_sites_[site.number] = true;
        return;
    }
    const Fences& fences = blocks_[&access.block];
    const unsigned lane = std::countr_zero(access.lanes);
    History::search(
        area, access.range(lane), std::max(fences.start, fences.last[access.warp]), false,
        [&](Record write, bool) {
            const Site& writing = record::site_of(write);
            if (bulk_sites_[writing.number] ||
                fences.last[record::thread_of(write) / hardware::warp_size] > write ||
                ordering().block_of(write) != access.block.rank() ||
                ordering().order_of(write, access.thread(lane)) != Order::certain) {
                return false;
            }
            report().add_once({"proxy_fence", site.place}, [&] {
                return warning(
                    "proxy_fence",
                    fmt::format("{} reads {}, which {} writes{}, with no proxy fence between them",
                                access.async == AsyncKind::product ? "wgmma" : "a bulk copy",
                                area.name, access.block.thread_name(record::thread_of(write)),
                                at(writing.place)),
                    {site.place, writing.place},
                    "It may get the old contents. Let each writer run fence.proxy.async before the "
                    "barrier.");
            });
            return true;
        });
}

} // namespace gpulab::emulator
