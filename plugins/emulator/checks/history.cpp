// Nearly all accesses meet only what plainly came before them. So a warp's access is cut into
// stretches of neighbouring cells, each of which is tested and noted with vector instructions. Only
// a stretch that fails goes lane by lane.
#include "history.h"

#include "../engine/block.h"
#include "../engine/vectorised.h"

#include <limits>

namespace gpulab::emulator {
namespace {

using hardware::for_each_lane;
using hardware::warp_size;

constexpr Record never = std::numeric_limits<Record>::max();
constexpr Record one_thread = Record{1} << record::thread_shift;
constexpr std::size_t most_pending_reads = 2048;
constexpr std::size_t most_pending_with_writes = 64; // since each is compared with all others

constexpr std::array<Record, RecordTable::chunk_cells> no_records{};

constexpr auto thread_steps = [] {
    std::array<Record, warp_size> steps{};
    for (unsigned lane = 0; lane < warp_size; ++lane) {
        steps[lane] = lane * one_thread;
    }
    return steps;
}();

const Record* or_none(const Record* records) {
    return records != nullptr ? records : no_records.data();
}

std::pair<std::size_t, std::size_t> cells_of(const Area& area, Region range) {
    return {(range.start - area.base) >> area.shift,
            ((range.end() - 1 - area.base) >> area.shift) + 1};
}

// These give all ones for true, so that the loops have no branches.
Record all_if(bool is_true) {
    return -Record{is_true};
}

Record is_same_thread(Record a, Record b) {
    return all_if(((a ^ b) & record::thread_mask) == 0);
}

Record after_read(Record read, Record self) {
    return all_if(((read ^ self) & -one_thread) == 0) & record::after_read;
}

} // namespace

struct History::Horizon {
    Record floor; // nothing before it matters
    Record running_since;
    Record barrier;
    Record unsignalled_since;

    Record is_unordered(Record earlier, Record self) const {
        return all_if(earlier >= floor) &
               (all_if(earlier < running_since) |
                (all_if(earlier >= barrier) & ~is_same_thread(earlier, self)));
    }
    // Then any write conflicts with it, and no other read needs remembering.
    Record is_of_other_block(Record read) const {
        return all_if(read >= unsignalled_since) & all_if(read < running_since);
    }
    // No reader can tell whether a store that changes nothing came before it or after, unless it
    // repeats one of the thread's own that did change the value.
    Record unchanged_store(Record replaced, Record self) const {
        const Record repeats_own =
            all_if(replaced >= std::max(barrier, running_since)) & is_same_thread(replaced, self);
        return (replaced & repeats_own) | ((self | record::unchanged) & ~repeats_own);
    }
};

// Cells that lie side by side in one chunk, and belong to lanes that do.
struct History::Stretch {
    std::size_t cell;
    std::size_t count;
    Record first;
    int spread; // each lane has 2^spread cells
    Lanes lanes;

    Record self(std::size_t i) const {
        return first + (spread == 0 ? thread_steps[i]
                                    : static_cast<Record>(i >> spread << record::thread_shift));
    }
    Record last() const { return first | (record::epoch - 1); }

    // Of lanes that share an address, `skips_repeats` leaves only the first and the last.
    template <bool skips_repeats, class Visit>
    static void cut(const Area& area, const std::uintptr_t* addresses, Lanes lanes, unsigned bytes,
                    bool is_consecutive, Record first_lane, Visit visit) {
        if (const std::size_t cell = (addresses[0] - area.base) >> area.shift;
            is_consecutive && lanes == all_lanes && bytes >> area.shift == 1 &&
            cell % RecordTable::chunk_cells <= RecordTable::chunk_cells - warp_size) {
            return visit(Stretch{cell, warp_size, first_lane, 0, lanes});
        }
        const bool follows_first = is_consecutive && is_one_run(lanes);
        Lanes follows = all_lanes, repeats = 0;
        if (!is_consecutive) {
            follows = 0;
            for (unsigned lane = 1; lane < warp_size; ++lane) {
                follows |= Lanes{addresses[lane] - addresses[lane - 1] == bytes} << lane;
                repeats |= Lanes{addresses[lane] == addresses[lane - 1]} << lane;
            }
            repeats &= lanes & lanes << 1;
            lanes &= skips_repeats ? ~(repeats & repeats >> 1) : all_lanes;
        }
        follows &= lanes;
        const int spread = std::countr_zero(bytes) - area.shift;
        while (lanes != 0) {
            const int lane = std::countr_zero(lanes);
            const std::size_t cell =
                ((follows_first ? addresses[0] + std::size_t{bytes} * lane : addresses[lane]) -
                 area.base) >>
                area.shift;
            const std::size_t room =
                (RecordTable::chunk_cells - cell % RecordTable::chunk_cells) >> spread;
            const std::size_t count =
                std::min<std::size_t>(1 + std::countr_one(follows >> lane >> 1), room);
            // A lane that straddles two chunks gets a stretch with no cells.
            const Lanes taken = all_lanes >> (warp_size - std::max<std::size_t>(count, 1)) << lane;
            const Stretch stretch{cell, count << spread, first_lane + lane * one_thread, spread,
                                  taken};
            // With sizes that it knows, the compiler makes far shorter code.
            if (spread == 0 && count == warp_size / 2) {
                visit(Stretch{cell, warp_size / 2, stretch.first, 0, taken});
            } else if (spread == 0 && count == warp_size / 4) {
                visit(Stretch{cell, warp_size / 4, stretch.first, 0, taken});
            } else if (spread == 0 && count == 1) {
                visit(Stretch{cell, 1, stretch.first, 0, taken});
            } else {
                visit(stretch);
            }
            lanes &= ~taken;
        }
    }

    bool meets(const Record* records, const Horizon& horizon) const {
        Record found = 0;
        for (std::size_t i = 0; records != nullptr && i < count; ++i) {
            found |= horizon.is_unordered(records[i], self(i));
        }
        return found != 0;
    }
};

void History::start_launch(Record settled, bool is_cooperative) {
    settled_ = settled;
    unsignalled_since_ = is_cooperative ? never : now_;
}

void History::start_running(Record barrier, Record cluster_start) {
    cluster_start_ = cluster_start;
    running_since_ = next_epoch();
    barrier_ = barrier;
}

// Blocks that run one after another use the same addresses for their shared memory.
History::Horizon History::horizon_of(const Area& area) const {
    return {!area.is_shared                                  ? settled_
            : area.is_used_by_cluster && cluster_start_ != 0 ? cluster_start_
                                                             : barrier_,
            running_since_, barrier_, area.is_shared ? never : unsignalled_since_};
}

inline Record History::record_of(const Access& access, unsigned lane) const {
    const Strength strength = access.strength;
    return now_ | access.thread(lane) * one_thread | access.op.site->number |
           (strength.is_strong ? record::strong : 0) | (strength.is_atomic ? record::atomic : 0) |
           (strength.is_atomic && strength.is_block_scope ? record::block_scope : 0);
}

// The first and the last of the reads that nothing orders are kept.
void History::note_reads(Area& area, const Stretch& stretch, const Horizon& horizon) {
    const bool is_first = area.reads.find(stretch.cell, horizon.floor) == nullptr;
    Record* const reads = area.reads.change(stretch.cell, stretch.last());
    if (is_first) {
        for (std::size_t i = 0; i < stretch.count; ++i) {
            reads[i] = stretch.self(i);
        }
        return;
    }
    Record has_others = 0;
    for (std::size_t i = 0; i < stretch.count; ++i) {
        const Record read = reads[i], is_kept = horizon.is_unordered(read, stretch.self(i));
        has_others |= is_kept & ~horizon.is_of_other_block(read);
        reads[i] = (read & is_kept) | (stretch.self(i) & ~is_kept);
    }
    if (has_others != 0) {
        Record* const others = area.other_reads.change(stretch.cell, stretch.last());
        for (std::size_t i = 0; i < stretch.count; ++i) {
            const Record is_first_read = all_if(reads[i] == stretch.self(i));
            others[i] = (others[i] & is_first_read) | (stretch.self(i) & ~is_first_read);
        }
    }
}

void History::note_writes(Area& area, const Stretch& stretch, Lanes changing,
                          const Horizon& horizon) {
    const Record* const reads = or_none(area.reads.find(stretch.cell, horizon.floor));
    Record* const writes = area.writes.change(stretch.cell, stretch.last());
    changing &= stretch.lanes;
    if (changing == stretch.lanes) {
        for (std::size_t i = 0; i < stretch.count; ++i) {
            writes[i] = stretch.self(i) | after_read(reads[i], stretch.self(i));
        }
        return;
    }
    const Record by_lane = changing >> std::countr_zero(stretch.lanes);
    for (std::size_t i = 0; i < stretch.count; ++i) {
        const Record self = stretch.self(i) | after_read(reads[i], stretch.self(i));
        const Record changes =
            -static_cast<Record>(static_cast<std::uint64_t>(by_lane) >> (i >> stretch.spread) & 1);
        writes[i] = (self & changes) | (horizon.unchanged_store(writes[i], self) & ~changes);
    }
}

// These two return the lanes that they have left out.
Lanes History::try_reads(const Access& access, Area& area, Record first_lane,
                         const Horizon& given) {
    const Horizon horizon = given;
    Lanes left_out = 0;
    const bool may_meet =
        std::max(area.writes.latest(), area.strong_writes.latest()) >= horizon.floor;
    Stretch::cut<true>(
        area, access.addresses, access.lanes, access.bytes, access.is_consecutive, first_lane,
        [&](const Stretch& stretch) {
            if (stretch.count == 0 ||
                (may_meet &&
                 (stretch.meets(area.writes.find(stretch.cell, horizon.floor), horizon) ||
                  stretch.meets(area.strong_writes.find(stretch.cell, horizon.floor), horizon)))) {
                left_out |= stretch.lanes;
            } else {
                note_reads(area, stretch, horizon);
            }
        });
    return left_out;
}

Lanes History::try_writes(const Access& access, Area& area, Record first_lane,
                          const Horizon& given) {
    const Horizon horizon = given;
    Lanes left_out = 0;
    Stretch::cut<false>(
        area, access.addresses, access.lanes, access.bytes, access.is_consecutive, first_lane,
        [&](const Stretch& stretch) {
            if (stretch.count == 0 ||
                stretch.meets(area.reads.find(stretch.cell, horizon.floor), horizon) ||
                stretch.meets(area.writes.find(stretch.cell, horizon.floor), horizon) ||
                stretch.meets(area.other_reads.find(stretch.cell, horizon.floor), horizon) ||
                stretch.meets(area.strong_writes.find(stretch.cell, horizon.floor), horizon)) {
                left_out |= stretch.lanes;
                return;
            }
            note_writes(area, stretch, access.changing, horizon);
        });
    return left_out;
}

void History::note_all(const Area::Pending& access, Area& area, const Horizon& given) {
    const Horizon horizon = given;
    Stretch::cut<true>(area, access.addresses.data(), access.lanes, access.outline.bytes,
                       access.is_consecutive, access.record, [&](const Stretch& stretch) {
                           access.outline.writes
                               ? note_writes(area, stretch, access.changing, horizon)
                               : note_reads(area, stretch, horizon);
                       });
}

void History::note_pending(Area& area) {
    static const auto note = vectorised<note_all>();
    for (const Area::Pending& access : area.pending) {
        note(access, area, horizon_of(area));
    }
    area.pending.clear();
    area.has_pending_write = false;
}

inline void History::prepare(const Access& access, Area& area) {
    area.is_used_by_cluster |= area.is_shared && access.memory->owner != &access.block;
    if (!area.is_shared) {
        RecordTable::pack_some();
    } else if (!area.pending.empty() && area.pending.back().record < barrier_) {
        area.pending.clear();
        area.has_pending_write = false;
    }
    const int shift = std::countr_zero(access.bytes);
    if (!std::exchange(area.is_touched, true) && area.base % access.bytes == 0) {
        area.shift = std::max(area.shift, shift);
    }
    if (shift < area.shift) [[unlikely]] {
        for (RecordTable* table :
             {&area.writes, &area.reads, &area.other_reads, &area.strong_writes}) {
            table->split_cells(area.shift - shift);
        }
        area.shift = shift;
    }
}

// Between two barriers, shared memory is mostly only read, or each thread writes a place of its
// own. Such accesses are just listed, and matter only if another comes that may conflict with them.
inline bool History::may_put_off(const Access& access, const Area& area,
                                 const Area::Pending::Outline& outline) const {
    if (cluster_start_ != 0 || access.issuer >= 0 ||
        std::max(area.writes.latest(), area.strong_writes.latest()) >= barrier_) {
        return false;
    }
    if (!outline.writes && !area.has_pending_write) {
        return area.pending.size() < most_pending_reads;
    }
    // A missing proxy fence is found from writes that lie several barriers back.
    return access.is_consecutive && area.reads.latest() < barrier_ &&
           area.pending.size() < most_pending_with_writes &&
           !access.block.program().has_async_proxy &&
           std::ranges::none_of(
               area.pending,
               [&](const Area::Pending& earlier) { return outline.may_meet(earlier.outline); });
}

void History::add_plain(const Access& access, Area& area, OnConflict on_conflict) {
    prepare(access, area);
    const Record first_lane = record_of(access, 0);
    if (area.is_shared) {
        if (const Area::Pending::Outline outline(access); may_put_off(access, area, outline)) {
            area.pending.emplace_back(access, outline, first_lane);
            area.has_pending_write |= outline.writes;
            return;
        }
        note_pending(area);
    }
    static const std::array tries{vectorised<try_reads>(), vectorised<try_writes>()};
    if (const Lanes left_out = access.issuer >= 0 ? access.lanes
                                                  : tries[access.writes() ? 1 : 0](
                                                        access, area, first_lane, horizon_of(area));
        left_out != 0) [[unlikely]] {
        for_each_lane(left_out, [&](int lane) {
            LaneAccess one{access, area, static_cast<unsigned>(lane), access.writes()};
            add(one, on_conflict);
        });
    }
}

Record History::add(LaneAccess& access, OnConflict on_conflict) {
    Area& area = access.area;
    if (access.is_strong()) {
        prepare(access.whole, area);
        note_pending(area);
        unsignalled_since_ = never;
    }
    const Horizon horizon = horizon_of(area);
    const Record self = access.record = record_of(access.whole, access.lane);
    const auto [first, end] = cells_of(area, access.range());
    Record last[4] = {};
    for (std::size_t cell = first; cell != end; ++cell) {
        const std::array reads = {area.reads.at(cell, horizon.floor),
                                  area.other_reads.at(cell, horizon.floor)};
        const Record earlier[] = {reads[0], reads[1], area.writes.at(cell, horizon.floor),
                                  area.strong_writes.at(cell, horizon.floor)};
        for (std::size_t i = access.writes ? 0 : 2; i < 4 && !access.changes_nothing(); ++i) {
            const bool is_invisible = !access.writes && (earlier[i] & record::unchanged) != 0;
            const bool are_atomic = (earlier[i] & self & record::atomic) != 0 &&
                                    ((earlier[i] | self) & record::block_scope) == 0;
            if (earlier[i] != last[i] && !is_invisible && !are_atomic &&
                horizon.is_unordered(earlier[i], self) != 0) {
                on_conflict({access, last[i] = earlier[i], i >= 2, reads});
            }
        }
        if (!access.writes) {
            note_reads(area, {cell, 1, self, 0, 0}, horizon);
            continue;
        }
        Record& written = *(access.is_strong() ? area.strong_writes : area.writes)
                               .change(cell, self | (record::epoch - 1));
        const Record marked =
            self |
            (access.is_atomic() ? 0 : after_read(reads[0], self) | after_read(reads[1], self));
        written = access.changes_nothing() ? horizon.unchanged_store(written, marked) : marked;
    }
    return area.strong_writes.at(first, settled_);
}

void History::search(Area& area, Region range, Record since, bool with_reads,
                     const std::function<bool(Record, bool)>& visit) {
    const auto [first, end] = cells_of(area, range);
    for (RecordTable* table : {&area.writes, &area.strong_writes, &area.reads, &area.other_reads}) {
        const bool wrote = table == &area.writes || table == &area.strong_writes;
        Record last_epoch = 0;
        for (std::size_t cell = first, stop = 0;
             (wrote || with_reads) && table->latest() >= since && cell != end; cell = stop) {
            stop = std::min(end, (cell / RecordTable::chunk_cells + 1) * RecordTable::chunk_cells);
            RecordTable::pack_some();
            const Record* const records = table->find(cell, since);
            for (const Record found : std::span(records, records != nullptr ? stop - cell : 0)) {
                if (found >= since && (found & record::unchanged) == 0 &&
                    std::exchange(last_epoch, found / record::epoch) != found / record::epoch &&
                    visit(found, wrote)) {
                    return;
                }
            }
        }
    }
}

void History::forget(Area& area, Region range) {
    const auto [first, end] = cells_of(area, range);
    for (RecordTable* table : {&area.writes, &area.reads, &area.other_reads, &area.strong_writes}) {
        for (std::size_t cell = first; cell != end; ++cell) {
            if (table->find(cell, 1) != nullptr) {
                *table->change(cell, 0) = 0;
            }
        }
    }
}

} // namespace gpulab::emulator
