// Who last read and wrote each piece of memory. It is kept from launch to launch.
#pragma once

#include "areas.h"

#include <functional>

namespace gpulab::emulator {

class History {
public:
    using OnConflict = void (*)(const Conflict&);

    Record now() const { return now_; }
    // The record of something other than an access, which the thread does now.
    Record stamp(const Op& op, unsigned thread) const {
        return now_ | Record{thread} << record::thread_shift | op.site->number;
    }
    // Returns the start of the new epoch.
    Record next_epoch() { return now_ += record::epoch; }
    // All accesses before `settled` are by work that is known to have finished.
    void start_launch(Record settled, bool is_cooperative);
    // A block runs from now on, whose last barrier, or start, was at `barrier`. If its cluster
    // has other blocks, that started at `cluster_start`, which is otherwise 0.
    void start_running(Record barrier, Record cluster_start);
    void set_barrier(Record barrier) { barrier_ = barrier; }

    // For an access that is neither volatile nor atomic.
    void add_plain(const Access& access, Area& area, OnConflict on_conflict);
    // For one lane of any access. It sets the record, and returns the last strong write there.
    Record add(LaneAccess& access, OnConflict on_conflict);

    // Calls `visit(record, wrote)` for the accesses to the range from `since` on, until it returns
    // true.
    static void search(Area& area, Region range, Record since, bool with_reads,
                       const std::function<bool(Record, bool)>& visit);
    static void forget(Area& area, Region range);

private:
    struct Horizon;
    struct Stretch;

    Horizon horizon_of(const Area& area) const;
    Record record_of(const Access& access, unsigned lane) const;
    void prepare(const Access& access, Area& area);
    bool may_put_off(const Access& access, const Area& area,
                     const Area::Pending::Outline& outline) const;
    void note_pending(Area& area);
    static void note_reads(Area& area, const Stretch& stretch, const Horizon& horizon);
    static void note_writes(Area& area, const Stretch& stretch, Lanes changing,
                            const Horizon& horizon);
    static Lanes try_reads(const Access& access, Area& area, Record first_lane,
                           const Horizon& given);
    static Lanes try_writes(const Access& access, Area& area, Record first_lane,
                            const Horizon& given);
    static void note_all(const Area::Pending& access, Area& area, const Horizon& given);

    Record now_ = record::epoch;
    Record settled_ = record::epoch;
    Record running_since_ = 0;
    Record barrier_ = 0;
    Record cluster_start_ = 0;
    // Nothing can order a read from here on with a later block, until the launch signals.
    Record unsignalled_since_ = 0;
};

inline constinit History history;

} // namespace gpulab::emulator
