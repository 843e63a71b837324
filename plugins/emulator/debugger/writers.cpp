#include "writers.h"

namespace gpulab::emulator::debug {

using hardware::warp_size;

void Writers::Table::make_cells(int new_shift) {
    const std::size_t count = (memory.size >> new_shift) + 1;
    decltype(cells) finer(static_cast<std::uint64_t*>(std::calloc(count, sizeof cells[0])),
                          std::free);
    if (finer == nullptr) {
        throw std::bad_alloc();
    }
    for (std::size_t i = 0; cells != nullptr && i < count; ++i) {
        finer[i] = cells[i >> (shift - new_shift)];
    }
    cells = std::move(finer);
    shift = new_shift;
}

std::uint64_t Writers::Table::latest(Region range) const {
    return *std::max_element(&cells[(range.start - memory.start) >> shift],
                             &cells[(range.end() - 1 - memory.start) >> shift] + 1);
}

void Writers::add(const Access& access, std::uint64_t moment) {
    const Region memory = *access.memory;
    const int shift = std::min(std::countr_zero(access.bytes), 2);
    Table& table = tables_[memory.start];
    if (table.is_released || table.memory.size != memory.size) {
        tables_.erase(tables_.upper_bound(memory.start), tables_.lower_bound(memory.end()));
        table = {memory};
    }
    if (table.cells == nullptr || shift < table.shift) {
        table.make_cells(shift);
    }
    // A compare-and-swap that fails writes nothing.
    const Lanes lanes = access.action == Action::compare_and_swap ? access.changing : access.lanes;
    const unsigned count = access.bytes >> table.shift;
    hardware::for_each_lane(lanes, [&](int lane) {
        std::uint64_t* const first =
            &table.cells[(access.addresses[lane] - memory.start) >> table.shift];
        *first = moment * warp_size + lane;
        std::fill_n(first + 1, count - 1, *first);
    });
}

void Writers::add(Region range, std::uint64_t moment, const std::string& call) {
    by_host_[{range.start, range.size}] = {moment, 0, call};
}

void Writers::release(Region buffer) {
    if (const auto found = tables_.find(buffer.start); found != tables_.end()) {
        found->second.is_released = true;
    }
}

const Writers::Table* Writers::table_of(Region range) const {
    const auto after = tables_.upper_bound(range.start);
    return after != tables_.begin() && std::prev(after)->second.memory.holds(range)
               ? &std::prev(after)->second
               : nullptr;
}

Writers::Write Writers::last(Region range, std::uint64_t since) const {
    const Table* const table = table_of(range);
    const std::uint64_t cell = table != nullptr ? table->latest(range) : 0;
    Write latest{cell / warp_size, static_cast<unsigned>(cell % warp_size)};
    for (const auto& [place, write] : by_host_) {
        if (write.moment > latest.moment && range.overlaps({place.first, place.second})) {
            latest = write;
        }
    }
    return latest.moment > since ? latest : Write();
}

std::int64_t Writers::distance_to_written(Region element, std::uint64_t since) const {
    const Table* const table = table_of(element);
    for (std::int64_t away = 1; table != nullptr && away * element.size < table->memory.size;
         ++away) {
        for (const std::int64_t distance : {-away, away}) {
            const Region other(element.start + distance * element.size, element.size);
            if (table->memory.holds(other) && table->latest(other) / warp_size > since) {
                return distance;
            }
        }
    }
    return 0;
}

} // namespace gpulab::emulator::debug
