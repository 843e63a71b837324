// When each byte was last written. A run repeats exactly, so that moment is enough to go back to.
#pragma once

#include "../runtime/events.h"

#include <map>

namespace gpulab::emulator::debug {

class Writers {
public:
    struct Write {
        std::uint64_t moment = 0; // 0 for none
        unsigned lane = 0;
        std::string call{}; // of the host's, if no thread wrote it
    };

    void add(const Access& access, std::uint64_t moment);
    void add(Region range, std::uint64_t moment, const std::string& call);
    // What was written there is still known, until the memory is used again.
    void release(Region buffer);

    // The latest to any byte of the range, after `since`.
    Write last(Region range, std::uint64_t since) const;
    // How many elements away the nearest is that a thread has written; 0 if there is none.
    std::int64_t distance_to_written(Region element, std::uint64_t since) const;

private:
    struct Table {
        Region memory;
        int shift = 2; // a cell stands for 2^shift bytes
        bool is_released = false;
        // Pages that nothing writes cost no memory.
        std::unique_ptr<std::uint64_t[], decltype(&std::free)> cells{nullptr, std::free};

        void make_cells(int new_shift);
        std::uint64_t latest(Region range) const;
    };
    const Table* table_of(Region range) const;

    std::map<std::uintptr_t, Table> tables_; // by their starts
    std::map<std::pair<std::uintptr_t, std::size_t>, Write> by_host_;
};

} // namespace gpulab::emulator::debug
