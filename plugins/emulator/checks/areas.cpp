#include "areas.h"

#include "../engine/block.h"
#include "../runtime/variables.h"

#include <fmt/format.h>

namespace gpulab::emulator {

// A large block from calloc costs memory only where it is written.
Area::Area(Region region, std::string its_name, bool is_shared_memory)
    : Region(region), base(region.start / 4 * 4), name(std::move(its_name)),
      is_shared(is_shared_memory),
      origins(static_cast<std::uint8_t*>(std::calloc(span() / 4 + 1, 1)), std::free) {
    if (origins == nullptr) {
        throw std::bad_alloc();
    }
    for (RecordTable* table : {&writes, &reads, &other_reads, &strong_writes}) {
        table->set_size(span() / 4 + 1, !is_shared);
    }
}

std::string LaneAccess::sentence() const {
    return fmt::format("{} {} {}", whole.block.blame(thread()), verb(),
                       describe_part(range(), area, area.name));
}

Area& Areas::new_area_of(const Memory& memory) {
    return memory.kind == Memory::Kind::shared ? shared_.emplace_back(memory, memory.name, true)
                                               : *global_area(memory);
}

Area* Areas::global_area(Region range) {
    if (const std::optional<Buffer> buffer = buffer_near(range.start)) {
        if (buffer->freed_at || !buffer->holds(range)) {
            return nullptr;
        }
        Area& area =
            global_.try_emplace(buffer->start, *buffer, name_of(*buffer), false).first->second;
        area.buffer = buffer;
        area.name = name_of(*buffer); // it changes once its variable is used for another
        return &area;
    }
    const std::optional<Variable> variable = variable_near(range.start);
    if (!variable || !variable->holds(range)) {
        return nullptr;
    }
    return &global_.try_emplace(variable->start, *variable, variable->name(), false).first->second;
}

Area* Areas::known_area(const Buffer& buffer) {
    const auto found = global_.find(buffer.start);
    return found == global_.end() ? nullptr : &found->second;
}

Areas& areas() {
    static auto* instance = new Areas;
    return *instance;
}

} // namespace gpulab::emulator
