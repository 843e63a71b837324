// The pieces of memory that kernels touch, with room for what is known about each of their words.
#pragma once

#include "access.h"

#include "../runtime/events.h"

#include <map>
#include <memory>

namespace gpulab::emulator {

// Zeros that cost memory only where they are written.
class ZeroPages {
public:
    ZeroPages() = default;
    explicit ZeroPages(std::size_t bytes);

    // Null if there was no room.
    template <class T>
    T* as() const {
        return static_cast<T*>(pages_.get());
    }

private:
    struct Unmap {
        std::size_t bytes;
        void operator()(void* pages) const;
    };
    std::unique_ptr<void, Unmap> pages_;
};

struct Area : Region {
    enum class Kind { buffer, variable, shared_variable, dynamic_shared };

    Kind kind;
    std::uintptr_t base; // the start of its first word
    Buffer buffer{};
    const char* symbol = "";
    bool is_shared_with_host = false;

    // For History: a cell for every 2^shift bytes, as fine as the smallest access so far.
    int shift = 2;
    const Record* floor = nullptr;
    Record* writes = nullptr;
    Record* reads = nullptr;
    Record* other_reads = nullptr;
    Record* strong_writes = nullptr; // apart, so that they do not hide a plain write
    Record last_strong_write = 0;
    ZeroPages cell_pages{};

    // For Origins: a byte for each word.
    std::uint8_t* origins = nullptr;
    ZeroPages origin_pages{};

    bool is_shared() const { return kind >= Kind::shared_variable; }
    std::size_t span() const { return end() - base; }
    std::string name() const;
};

class Areas {
public:
    // The buffer or variable that holds all of the range, if any.
    Area* global_area(Region range);
    // The same, or the running block's shared memory.
    Area* area_for(const Block& block, Region range);
    // Null unless something has asked for it before.
    Area* known_area(const Buffer& buffer);

    // The shared variables that the calling thread has used in this launch.
    static std::vector<Area*>& shared_in_use();

    void on(const BufferShared& event);
    void on(const BufferReleased& event);
    void on(const GridStarts& event);

private:
    Area& area_at(Region region, Area::Kind kind);

    std::map<std::pair<std::uintptr_t, std::size_t>, Area> areas_;
};

Areas& areas();

} // namespace gpulab::emulator
