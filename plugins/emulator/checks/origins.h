// Where the contents of memory came from. It finds reads of what nothing wrote, and notes the
// words that a copy from the host wrote.
//
// New memory is full of poison, so only a read that finds poison needs a look.
#pragma once

#include "areas.h"

#include <deque>

namespace gpulab::emulator {

class Origins {
public:
    static bool is_from_host(const Area& area, std::uintptr_t address) {
        return (area.origins[(address - area.base) / 4] & from_host) != 0;
    }

    // Returns the lanes that read shared memory which nothing has written.
    Lanes on(const Access& access, Area& area);
    void on(HostAccess& access);
    void on(const Transfer& transfer);
    void on(const MemoryReused& event);
    void on(const GridStarts& event);
    void on(const GridUnchecked& /*event*/) { has_unseen_writes_ = true; }
    void on(const GridEnds& event);
    void on(const WorkStarts& event) { work_ = event.place; }
    void on(const CallFails& /*event*/) { has_failed_call_ = true; }
    void on(const RunStarts& /*event*/) { *this = {}; }

private:
    // The bits of a word's byte.
    static constexpr std::uint8_t written = 0x0f; // one for each of its bytes
    static constexpr std::uint8_t from_host = 0x80;

    // Host memory that a copy has filled, partly with words that nothing wrote.
    struct Download {
        Region to;
        std::vector<bool> unwritten;
        Buffer source;
        Place copy;
        Place launch;
    };

    struct UnwrittenRead {
        std::uintptr_t address;
        Record time;
        unsigned thread;
        const Site* site;
    };

    static void mark_written(Area& area, Region range, std::uint8_t origin);
    bool is_unwritten(const Area& area, Region range) const;
    void on_read(const LaneAccess& access);
    void on_write(const Access& access, Area& area);
    void on_update(const LaneAccess& access);
    void on_library_read(Region range, const Area& area) const;
    void note_download(const Transfer& transfer, const Area& source);

    // What a failed call left unwritten is no mistake of its own.
    bool has_failed_call_ = false;
    bool has_unseen_writes_ = false;
    Place work_;
    Place launch_;
    std::deque<Download> downloads_;
    // Warnings wait for the end of the launch, as a race or an error may explain them better.
    std::map<const Site*, Finding> held_;
    std::array<UnwrittenRead, hardware::warp_size> last_reads_{}; // by lane
};

} // namespace gpulab::emulator
