#include "record_table.h"

#include "../engine/vectorised.h"

#include <deque>

namespace gpulab::emulator {
namespace {

// Most chunks are used once, and are best packed while they are still in the processor's cache.
// Those that are opened again get more room, as packing them would be in vain.
constexpr std::size_t most_new_chunks = 64;
constexpr std::size_t most_reopened_chunks = 12'000;
constexpr std::size_t most_runs = RecordTable::chunk_cells / 4;

void fill_run(Record* records, std::size_t count, Record first, Record step) {
    for (std::size_t i = 0; i < count; ++i, first += step) {
        records[i] = first;
    }
}

std::size_t run_length(const Record* records, std::size_t most, Record step) {
    constexpr std::size_t stride = 16;
    std::size_t length = 1;
    for (Record differences = 0; length + stride <= most; length += stride) {
        for (std::size_t i = length; i < length + stride; ++i) {
            differences |= records[i] - records[i - 1] - step;
        }
        if (differences != 0) {
            break;
        }
    }
    while (length < most && records[length] - records[length - 1] == step) {
        ++length;
    }
    return length;
}

} // namespace

struct RecordTable::OpenChunks {
    using Queue = std::deque<std::pair<std::shared_ptr<RecordTable*>, std::size_t>>;

    Queue opened_once;
    Queue reopened;
    std::vector<std::unique_ptr<Line[]>> spare;
    std::vector<Run> runs;
};

RecordTable::OpenChunks& RecordTable::open_chunks() {
    static auto* instance = new OpenChunks;
    return *instance;
}

RecordTable::~RecordTable() {
    if (handle_ != nullptr) {
        *handle_ = nullptr;
    }
}

void RecordTable::set_size(std::size_t cells, bool is_ever_packed) {
    cells_ = cells;
    if (handle_ != nullptr) {
        *handle_ = nullptr;
    }
    handle_ =
        is_ever_packed && cells >= chunk_cells ? std::make_shared<RecordTable*>(this) : nullptr;
}

void RecordTable::split_cells(int shift) {
    RecordTable old;
    old.chunks_ = std::exchange(chunks_, {});
    old.cells_ = cells_;
    old.latest_ = latest_;
    set_size(cells_ << shift, handle_ != nullptr);
    for (std::size_t first = 0; first < old.cells_; first += chunk_cells) {
        const Record* const records = old.find(first, std::max<Record>(forgotten, 1));
        for (std::size_t cell = first;
             records != nullptr && cell < std::min(first + chunk_cells, old.cells_); ++cell) {
            std::fill_n(change(cell << shift, latest_), 1 << shift, records[cell - first]);
        }
        if (records != nullptr) {
            old.chunks_[first / chunk_cells] = {};
            pack_some();
        }
    }
    latest_ = chunks_.empty() ? 0 : latest_;
}

void RecordTable::unpack(std::size_t index) {
    static const auto fill = vectorised<fill_run>();
    OpenChunks& all = open_chunks();
    Chunk& chunk = chunks_[index];
    if (handle_ != nullptr && !all.spare.empty()) {
        chunk.lines = std::move(all.spare.back());
        all.spare.pop_back();
    } else {
        chunk.lines = std::make_unique_for_overwrite<Line[]>((cells_in_chunk() + 7) / 8);
    }
    if (chunk.latest < forgotten || chunk.runs.empty()) {
        std::fill_n(chunk.records(), cells_in_chunk(), 0);
        chunk.openings = 0;
    } else {
        for (Record* next = chunk.records(); const auto& [first, step, count] : chunk.runs) {
            fill(std::exchange(next, next + count), count, first, step);
        }
    }
    if (handle_ != nullptr) {
        has_opened_ = true;
        (++chunk.openings > 2 ? all.reopened : all.opened_once).emplace_back(handle_, index);
    }
}

// A chunk with no pattern stays open.
void RecordTable::pack(std::size_t index) {
    static const auto length_of = vectorised<run_length>();
    OpenChunks& all = open_chunks();
    Chunk& chunk = chunks_[index];
    all.runs.clear();
    for (std::size_t at = 0; at < chunk_cells && chunk.latest >= forgotten;
         at += all.runs.back().count) {
        if (all.runs.size() == most_runs) {
            chunk.runs = std::vector<Run>();
            return;
        }
        const Record* const records = &chunk.records()[at];
        const auto step =
            static_cast<std::int32_t>(at + 1 < chunk_cells ? records[1] - records[0] : 0);
        all.runs.push_back(
            {records[0], step,
             static_cast<std::uint32_t>(length_of(records, chunk_cells - at, step))});
    }
    chunk.runs = all.runs;
    all.spare.push_back(std::move(chunk.lines));
}

void RecordTable::pack_oldest() {
    OpenChunks& all = open_chunks();
    for (const auto& [queue, most] :
         {std::pair(&all.opened_once, most_new_chunks), {&all.reopened, most_reopened_chunks}}) {
        for (; queue->size() > most; queue->pop_front()) {
            if (RecordTable* table = *queue->front().first) {
                table->pack(queue->front().second);
            }
        }
    }
}

} // namespace gpulab::emulator
