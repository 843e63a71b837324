#include "copy.h"

#include "../engine/natives.h"
#include "../engine/report.h"
#include "call.h"
#include "events.h"
#include "heaps.h"
#include "streams.h"

#include <fmt/format.h>

#include <cstring>

namespace gpulab::emulator {
namespace {

enum class Side { pageable, pinned, managed, device };

// Rows are counted through all slices.
Region row_of(const Rows& rows, CopySize size, std::size_t row) {
    const std::size_t rows_before = row / size.rows * rows.slice_rows + row % size.rows;
    return {static_cast<const std::byte*>(rows.start) + rows_before * rows.pitch, size.row_bytes};
}

Region extent(const Rows& rows, CopySize size) {
    return row_of(rows, size, 0).joined(row_of(rows, size, size.rows * size.slices - 1));
}

[[noreturn]] void refuse_overrun(Region range, Region whole, const std::string& name, Place origin,
                                 const char* role) {
    refuse(cudaErrorInvalidValue, "out_of_bounds",
           fmt::format("{} is {} bytes from byte {} of {}, which has only {}", role, range.size,
                       static_cast<std::intptr_t>(range.start - whole.start), name, whole.size),
           "Sizes are in bytes, here and where the memory is allocated: n * sizeof(type).",
           {origin});
}

Side classify(Region range, const char* role, bool is_symbol = false) {
    if (range.start == 0) {
        refuse(cudaErrorInvalidValue, "null_pointer", fmt::format("{} is a null pointer", role),
               "Allocate it first, and check that this succeeded.");
    }
    if (const std::optional<Buffer> buffer = buffer_near(range.start)) {
        if (buffer->freed_at) {
            refuse(cudaErrorInvalidValue, "use_after_free",
                   fmt::format("{} is {}, which was freed{}", role, name_of(*buffer),
                               at(*buffer->freed_at)),
                   "Free the buffer after its last use.", {*buffer->freed_at});
        }
        if (!buffer->holds(range)) {
            refuse_overrun(range, *buffer, name_of(*buffer), buffer->allocated_at, role);
        }
        if (buffer->use == Use::heap && !is_in_kernel()) {
            refuse(cudaErrorInvalidValue, "invalid_argument",
                   fmt::format(
                       "{} is from malloc or new in a kernel, and only kernels can use that", role),
                   "Let a kernel copy it to or from memory that the host has allocated.");
        }
        return buffer->is_on_host()       ? Side::pinned
               : buffer->host_may_touch() ? Side::managed
                                          : Side::device;
    }
    const std::optional<Variable> variable = variable_near(range.start);
    if (!variable) {
        return Side::pageable;
    }
    if (!variable->is_published && !is_symbol && !is_in_kernel()) {
        refuse(cudaErrorInvalidValue, "device_symbol",
               fmt::format("{} is {}, and host code has no address for a device variable", role,
                           variable->name()),
               "Use cudaMemcpyToSymbol or cudaMemcpyFromSymbol, or get the address with "
               "cudaGetSymbolAddress.");
    }
    if (!variable->holds(range)) {
        refuse_overrun(range, *variable, variable->name(), {}, role);
    }
    return variable->kind == GPULAB_EMULATOR_MANAGED_VARIABLE ? Side::managed : Side::device;
}

// CUDA takes any memory that it knows of for the device's side, and any at all for the host's.
void check_direction(cudaMemcpyKind direction, Side to, Side from) {
    constexpr const char* names[] = {"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice",
                                     "cudaMemcpyDeviceToHost", "cudaMemcpyDeviceToDevice"};
    const bool to_device =
        direction == cudaMemcpyHostToDevice || direction == cudaMemcpyDeviceToDevice;
    const bool from_device =
        direction == cudaMemcpyDeviceToHost || direction == cudaMemcpyDeviceToDevice;
    const bool is_destination = to_device && to == Side::pageable;
    if (!is_destination && (!from_device || from != Side::pageable)) {
        return;
    }
    const char* fitting = names[(to >= Side::managed ? 1 : 0) + (from >= Side::managed ? 2 : 0)];
    refuse(cudaErrorInvalidValue, "wrong_direction",
           fmt::format("the direction is {}, but the {} is host memory", names[direction],
                       is_destination ? "destination" : "source"),
           to == from
               ? "Neither pointer is to device memory. Pass the one that cudaMalloc gave, not its "
                 "address."
               : fmt::format(
                     "The destination comes first. For these two pointers, the direction is {}.",
                     fitting));
}

// CUDA cannot know the size of the program's own memory, and would overrun it. Returns what fits.
std::size_t fitting_bytes(Region range, std::size_t known_size, const char* verb) {
    const std::optional<HostBlock> block = host_block_at(range.start);
    const std::size_t room = std::min(known_size, block ? block->end() - range.start : range.size);
    if (room >= range.size) {
        return range.size;
    }
    const Call& call = Call::current();
    report().add(
        error("out_of_bounds",
              fmt::format("{} {} {} bytes of host memory, where there are only {}", call.function,
                          verb, range.size, room),
              {call.place, block ? block->allocated_at : Place()},
              "Make the host's array as large as the copy, or copy less. Sizes are in bytes."));
    return room;
}

// A single row needs no pitch.
void check_pitch(const Rows& rows, CopySize size, cudaError_t code) {
    const bool is_single = size.rows * size.slices == 1;
    if (rows.pitch < size.row_bytes && (rows.pitch != 0 || !is_single)) {
        refuse(is_single ? cudaErrorInvalidValue : code, "invalid_argument",
               fmt::format("a row has {} bytes, but the pitch is {}", size.row_bytes, rows.pitch),
               "The pitch is the number of bytes from the start of one row to that of the next.");
    }
    if (size.slices > 1 && rows.slice_rows < size.rows) {
        refuse(cudaErrorInvalidValue, "invalid_argument",
               fmt::format("it is asked for {} rows of each slice, but a slice has {}", size.rows,
                           rows.slice_rows),
               "The last argument of make_cudaPitchedPtr is the number of rows in a slice.");
    }
}

// As one range, they take the analyses less time and room.
void join_rows_without_gaps(const Rows& to, const Rows& from, CopySize& size) {
    const auto has_no_gaps = [&](const Rows& rows) {
        return rows.pitch == size.row_bytes && (size.slices == 1 || rows.slice_rows == size.rows);
    };
    if (has_no_gaps(to) && has_no_gaps(from)) {
        size = {size.row_bytes * size.rows * size.slices};
    }
}

cudaPitchedPtr pitched(const Rows& rows, CopySize size) {
    return {const_cast<void*>(rows.start), rows.pitch, size.row_bytes, rows.slice_rows};
}

Rows part_of(const void* symbol, std::size_t offset, std::size_t bytes, bool is_direction_right) {
    const KnownSizes known = std::exchange(known_sizes, {}); // a refusal must not leave them behind
    const Variable variable = checked_symbol(symbol);
    if (!is_direction_right) {
        refuse(cudaErrorInvalidMemcpyDirection, "wrong_direction",
               "the direction puts the symbol on the host's side",
               "Leave the direction out: the default is right.");
    }
    if (offset > variable.size || bytes > variable.size - offset) {
        refuse(cudaErrorInvalidValue, "out_of_bounds",
               fmt::format("it is asked for {} bytes from byte {} of {}, which has only {}", bytes,
                           offset, variable.name(), variable.size),
               "Make the variable larger, or copy less. Sizes are in bytes.");
    }
    known_sizes = known;
    return {.start = variable.data() + offset, .is_symbol = true};
}

// A graph keeps the addresses of a copy, and uses them whenever it is launched.
bool is_still_there(Region range, const LentMemory* lent, const Call& copy, const char* verb) {
    const std::optional<Buffer> buffer = buffer_near(range.start);
    const std::optional<Place> end = buffer            ? buffer->freed_at
                                     : lent != nullptr ? lent->ended_at
                                                       : std::nullopt;
    if (!end) {
        return true;
    }
    const bool is_variable = lent != nullptr && lent->is_variable;
    report().fail(
        {error("use_after_free",
               fmt::format("the graph's {}{} {} {} that {}{}", copy.function, at(copy.place), verb,
                           buffer        ? name_of(*buffer)
                           : is_variable ? "a local variable"
                                         : "host memory",
                           is_variable ? "has gone out of scope" : "was freed", at(*end)),
               {Call::current().place, copy.place, *end,
                buffer ? buffer->allocated_at : lent->allocated_at},
               "A graph keeps the address, and not the data. Keep the memory until the graph's "
               "last launch has ended."),
         cudaErrorIllegalAddress, FaultKind::crash});
    return false;
}

void move_rows(Rows to, Rows from, CopySize size) {
    join_rows_without_gaps(to, from, size);
    for (std::size_t row = 0; row < size.rows * size.slices; ++row) {
        const Transfer transfer{row_of(to, size, row), row_of(from, size, row)};
        notify(transfer);
        std::memmove(transfer.to.data(), transfer.from.data(), size.row_bytes);
    }
}

// A pointer, or a small table of them, may be how the host learns a variable's address.
void publish_addresses_in(Region copied) {
    constexpr std::size_t largest_table = 4096;
    std::uintptr_t value = 0;
    for (std::size_t at = 0; copied.size <= largest_table && at + sizeof value <= copied.size;
         at += sizeof value) {
        std::memcpy(&value, copied.data() + at, sizeof value);
        publish_variable(value);
    }
}

void fill_rows(Rows to, int value, unsigned value_bytes, CopySize size) {
    join_rows_without_gaps(to, to, size);
    for (std::size_t row = 0; row < size.rows * size.slices; ++row) {
        const Region range = row_of(to, size, row);
        notify(Transfer{range, {}});
        std::memset(range.data(), value, range.size);
        for (std::size_t i = 0; value_bytes > 1 && i < range.size; i += value_bytes) {
            std::memcpy(range.data() + i, &value, value_bytes);
        }
    }
}

} // namespace

void require_device_memory(Region range, const char* role) {
    if (classify(range, role) == Side::pageable) {
        refuse(cudaErrorInvalidValue, "host_pointer", fmt::format("{} is host memory", role),
               "Pass the pointer that cudaMalloc gave: not the host's array, nor the address of "
               "the pointer.");
    }
}

// The waits are those of NVIDIA's page "API synchronization behavior". Where it says that a call
// may wait, it does here: a doubt never counts against a program.
void copy(Rows to, Rows from, CopySize size, cudaMemcpyKind direction, Async stream) {
    const KnownSizes known = std::exchange(known_sizes, {});
    if (direction < cudaMemcpyHostToHost || direction > cudaMemcpyDefault) {
        refuse(cudaErrorInvalidMemcpyDirection, "wrong_direction",
               "the direction is no cudaMemcpyKind", "Pass one such as cudaMemcpyHostToDevice.");
    }
    if (size.is_empty()) {
        return;
    }
    check_pitch(to, size, cudaErrorInvalidPitchValue);
    check_pitch(from, size, cudaErrorInvalidPitchValue);
    const Side to_side = classify(extent(to, size), "the destination", to.is_symbol);
    const Side from_side = classify(extent(from, size), "the source", from.is_symbol);
    check_direction(direction, to_side, from_side);
    for (const bool is_destination : {true, false}) {
        if ((is_destination ? to_side : from_side) == Side::pageable) {
            const Region range = extent(is_destination ? to : from, size);
            const std::size_t room = is_destination
                                         ? fitting_bytes(range, known.at_destination, "writes")
                                         : fitting_bytes(range, known.at_source, "reads");
            size = room == range.size ? size : CopySize{std::min(room, size.row_bytes)};
        }
    }
    const Call call = Call::current();
    const bool is_for_graph = stream && !is_in_kernel() && is_captured(*stream);
    const auto lent = [&](const Rows& rows, Side side) {
        return is_for_graph && side == Side::pageable ? lend_host_memory(extent(rows, size))
                                                      : nullptr;
    };
    const cudaMemcpy3DParms parameters{.srcPtr = pitched(from, size),
                                       .dstPtr = pitched(to, size),
                                       .extent = {size.row_bytes, size.rows, size.slices},
                                       .kind = direction};
    const auto run = [=, lent_to = lent(to, to_side), lent_from = lent(from, from_side)] {
        if (is_for_graph && (!is_still_there(extent(from, size), lent_from.get(), call, "reads") ||
                             !is_still_there(extent(to, size), lent_to.get(), call, "writes"))) {
            return;
        }
        notify(BytesCopied{size.row_bytes * size.rows * size.slices, to_side >= Side::managed,
                           from_side >= Side::managed,
                           to_side == Side::pageable || from_side == Side::pageable});
        move_rows(to, from, size);
        if (from_side != Side::pageable) {
            publish_addresses_in(row_of(to, size, 0));
        }
    };
    submit(stream.value_or(nullptr),
           {call.function, call.place, run, cudaGraphNodeTypeMemcpy, parameters});
    const bool is_within_device = to_side == Side::device && from_side == Side::device;
    const bool is_within_host = to_side <= Side::pinned && from_side <= Side::pinned;
    if (stream ? (to_side == Side::pageable || is_within_host) && !is_captured(*stream)
               : !is_within_device) {
        wait_for(stream.value_or(nullptr));
    }
}

void fill(Rows to, int value, CopySize size, Async stream, unsigned value_bytes) {
    if (size.is_empty()) {
        return;
    }
    if (size.rows * size.slices > 1) {
        check_pitch(to, size, cudaErrorInvalidValue);
    }
    if (reinterpret_cast<std::uintptr_t>(to.start) % value_bytes != 0) {
        refuse(
            cudaErrorInvalidValue, "misaligned",
            fmt::format("the destination is not aligned to its elements of {} bytes", value_bytes),
            "Start at a whole element.");
    }
    require_device_memory(extent(to, size), "the destination");
    const Call call = Call::current();
    const cudaMemsetParams parameters{const_cast<void*>(to.start),  to.pitch,
                                      static_cast<unsigned>(value), value_bytes,
                                      size.row_bytes / value_bytes, size.rows};
    submit(stream.value_or(nullptr),
           {call.function, call.place,
            [=] {
                if (is_still_there(extent(to, size), nullptr, call, "writes")) {
                    fill_rows(to, value, value_bytes, size);
                }
            },
            cudaGraphNodeTypeMemset, parameters});
    if (!stream && classify(extent(to, size), "the destination") != Side::device) {
        wait_for(nullptr);
    }
}

Variable checked_symbol(const void* symbol) {
    const std::optional<Variable> variable =
        variable_near(reinterpret_cast<std::uintptr_t>(symbol));
    if (!variable || variable->data() != symbol) {
        refuse(
            cudaErrorInvalidSymbol, "device_symbol",
            "the symbol is not a __device__ or __constant__ variable",
            "Pass the variable itself: with no & before it, no index after it, and not in quotes.");
    }
    return *variable;
}

void copy_to_symbol(const void* symbol, const void* from, std::size_t bytes, std::size_t offset,
                    cudaMemcpyKind direction, Async stream) {
    const bool is_right = direction != cudaMemcpyHostToHost && direction != cudaMemcpyDeviceToHost;
    copy(part_of(symbol, offset, bytes, is_right), {from}, {bytes}, direction, stream);
}

void copy_from_symbol(void* to, const void* symbol, std::size_t bytes, std::size_t offset,
                      cudaMemcpyKind direction, Async stream) {
    const bool is_right = direction != cudaMemcpyHostToHost && direction != cudaMemcpyHostToDevice;
    copy({to}, part_of(symbol, offset, bytes, is_right), {bytes}, direction, stream);
}

} // namespace gpulab::emulator
