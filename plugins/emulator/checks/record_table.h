// A record for each cell of an area.
//
// Records are larger than the cells that they describe. But neighbouring cells mostly have those of
// neighbouring threads, so the chunks that are not in use are packed into runs.
#pragma once

#include "record.h"

#include <memory>

namespace gpulab::emulator {

class RecordTable {
public:
    static constexpr std::size_t chunk_cells = 1024;

    RecordTable() = default;
    RecordTable(const RecordTable&) = delete;
    RecordTable& operator=(const RecordTable&) = delete;
    ~RecordTable();

    void set_size(std::size_t cells, bool is_ever_packed);
    // Each cell becomes 2^shift cells with its record.
    void split_cells(int shift);

    // No record is later.
    Record latest() const { return latest_; }

    // The pointers below are to a cell, and reach to the end of its chunk. They last until
    // `pack_some`.

    // Null if the chunk has no record from `since` on.
    const Record* find(std::size_t cell, Record since) {
        return latest_ < since || chunks_[cell / chunk_cells].latest < since ? nullptr : open(cell);
    }
    Record at(std::size_t cell, Record since) {
        const Record* found = find(cell, since);
        return found != nullptr ? *found : 0;
    }
    // For writing records up to `latest`.
    Record* change(std::size_t cell, Record latest) {
        if (chunks_.empty()) [[unlikely]] {
            chunks_.resize(cells_ / chunk_cells + 1);
        }
        Record* const found = open(cell);
        chunks_[cell / chunk_cells].latest = latest_ = std::max(latest_, latest);
        return found;
    }

    // Nothing will ask about records before this one.
    static inline constinit Record forgotten = 0;
    // Keeps the open chunks of all tables within their budget.
    static void pack_some() {
        if (std::exchange(has_opened_, false)) {
            pack_oldest();
        }
    }

private:
    struct Run {
        Record first;
        std::int32_t step;
        std::uint32_t count;
    };

    // So that a vector of records lies in one line of the cache.
    struct alignas(64) Line {
        Record records[8];
    };

    struct Chunk {
        Record* records() const { return reinterpret_cast<Record*>(lines.get()); }

        std::unique_ptr<Line[]> lines; // null while it is packed
        Record latest = 0;
        std::vector<Run> runs;
        unsigned openings = 0;
    };

    struct OpenChunks;
    static OpenChunks& open_chunks();
    static void pack_oldest();
    static inline constinit bool has_opened_ = false;

    Record* open(std::size_t cell) {
        Chunk& chunk = chunks_[cell / chunk_cells];
        if (chunk.lines == nullptr) [[unlikely]] {
            unpack(cell / chunk_cells);
        }
        return &chunk.records()[cell % chunk_cells];
    }
    std::size_t cells_in_chunk() const { return std::min(cells_, chunk_cells); }
    [[gnu::noinline]] void unpack(std::size_t index);
    void pack(std::size_t index);

    std::vector<Chunk> chunks_;
    std::size_t cells_ = 0;
    Record latest_ = 0;
    // Empty once the table is gone. Null if its chunks stay open.
    std::shared_ptr<RecordTable*> handle_;
};

} // namespace gpulab::emulator
