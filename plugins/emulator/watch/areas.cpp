#include "areas.h"

#include "../runtime/block.h"
#include "../runtime/registry.h"
#include "../runtime/stray_access.h"

#include <fmt/format.h>
#include <sys/mman.h>

namespace gpulab::emulator {
namespace {

std::uint64_t launches = 0;

} // namespace

ZeroPages::ZeroPages(std::size_t bytes) {
    void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages != MAP_FAILED) {
        madvise(pages, bytes, MADV_HUGEPAGE);
        pages_ = {pages, Unmap{bytes}};
    }
}

void ZeroPages::Unmap::operator()(void* pages) const {
    munmap(pages, bytes);
}

std::string Area::name() const {
    if (kind == Kind::buffer) {
        return name_of(buffer);
    }
    return kind == Kind::dynamic_shared ? "dynamic shared memory"
                                        : Variable{*this,
                                                   is_shared() ? GPULAB_EMULATOR_SHARED_VARIABLE
                                                               : GPULAB_EMULATOR_DEVICE_VARIABLE,
                                                   symbol}
                                              .name();
}

std::string Access::sentence() const {
    return fmt::format("{} {} {}", block->thread_name(record::thread_of(record)), verb(),
                       describe_part(range, *area, area->name()));
}

Area& Areas::area_at(Region region, Area::Kind kind) {
    const auto [entry, is_new] =
        areas_.try_emplace({region.start, region.size}, Area{region, kind, region.start / 4 * 4});
    Area& area = entry->second;
    if (is_new) {
        area.origin_pages = ZeroPages(area.span() / 4 + 4);
        area.origins = area.origin_pages.as<std::uint8_t>();
    }
    return area;
}

Area* Areas::global_area(Region range) {
    if (const std::optional<Buffer> buffer = buffer_near(range.start)) {
        if (buffer->freed_at || !buffer->holds(range)) {
            return nullptr;
        }
        Area& area = area_at(*buffer, Area::Kind::buffer);
        area.buffer = *buffer;
        return &area;
    }
    const std::optional<Variable> variable = variable_near(range.start);
    if (!variable || !variable->holds(range)) {
        return nullptr;
    }
    const bool is_shared = variable->kind == GPULAB_EMULATOR_SHARED_VARIABLE;
    Area& area = area_at(*variable, is_shared ? Area::Kind::shared_variable : Area::Kind::variable);
    area.symbol = variable->symbol;
    return &area;
}

Area* Areas::area_for(const Block& block, Region range) {
    const Region dynamic = block.dynamic_shared();
    return dynamic.holds(range) ? &area_at(dynamic, Area::Kind::dynamic_shared)
                                : global_area(range);
}

Area* Areas::known_area(const Buffer& buffer) {
    const auto found = areas_.find({buffer.start, buffer.size});
    return found == areas_.end() ? nullptr : &found->second;
}

std::vector<Area*>& Areas::shared_in_use() {
    thread_local std::vector<Area*> in_use;
    thread_local std::uint64_t launch = 0;
    if (std::exchange(launch, launches) != launches) {
        in_use.clear();
    }
    return in_use;
}

void Areas::on(const BufferShared& event) {
    if (Area* area = global_area(event.buffer)) {
        area->is_shared_with_host = true;
    }
}

void Areas::on(const BufferReleased& event) {
    areas_.erase({event.buffer.start, event.buffer.size});
}

void Areas::on(const GridStarts& /*event*/) {
    ++launches;
}

Areas& areas() {
    static auto* instance = new Areas;
    return *instance;
}

} // namespace gpulab::emulator
