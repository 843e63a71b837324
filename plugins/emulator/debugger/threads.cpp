#include "threads.h"

#include "../engine/cluster.h"
#include "../runtime/memory.h"

#include <fmt/format.h>

#include <cstring>

namespace gpulab::emulator::debug {
namespace {

const Path* path_of(Thread thread) {
    const auto& paths = thread.warp().paths;
    const auto found = std::ranges::find_if(
        paths, [&](const Path& path) { return (path.lanes >> thread.lane() & 1) != 0; });
    return found == paths.end() ? nullptr : &*found;
}

// The innermost that is not a library's.
const Frame* frame_of(Thread thread) {
    if (thread.block == nullptr || thread.state() == Thread::State::not_started) {
        return nullptr;
    }
    const Path* const path = path_of(thread);
    const Frame* frame = path != nullptr                          ? path->frame
                         : thread.state() == Thread::State::ended ? &thread.warp().root()
                                                                  : thread.warp().frame;
    while (frame != nullptr && !frame->variables) {
        frame = frame->caller;
    }
    return frame;
}

std::uint32_t statement_in(Thread thread, std::uint32_t variables) {
    std::uint32_t number = 0;
    thread.warp().read_stack(thread.lane(), variables,
                             std::as_writable_bytes(std::span(&number, 1)));
    return number;
}

const Block& holder_of(const Block* block, std::uint64_t pointer) {
    const std::uint64_t tag = (pointer & block_mask) >> block_shift;
    return tag != 0 && tag <= block->cluster().size() ? block->cluster().block(tag - 1) : *block;
}

std::string why_unreadable(const Block* block, std::uint64_t pointer, Region range) {
    if (block != nullptr && is_in_window(pointer, shared_window)) {
        const Memory& nearest = holder_of(block, pointer).nearest_shared(range.start);
        return "that is out of bounds: " + describe_part(range, nearest, nearest.name);
    }
    const std::optional<Buffer> buffer = buffer_near(pointer);
    return !buffer ? fmt::format("no device buffer holds the address {:#x}", pointer)
           : buffer->freed_at
               ? name_of(*buffer) + " has been freed"
               : "that is out of bounds: " + describe_part(range, *buffer, name_of(*buffer));
}

} // namespace

Thread::State Thread::state() const {
    const Path* const path = path_of(*this);
    if (path == nullptr) {
        return (warp().live >> lane() & 1) != 0 ? State::running : State::ended;
    }
    const Program& program = block->program();
    constexpr State states[] = {State::ready, State::polling, State::at_barrier,
                                State::in_warp_call, State::in_warp_call};
    return path->at == &program.ops[program.kernel->entry] && path->state == Path::State::ready
               ? State::not_started
               : states[static_cast<int>(path->state)];
}

Place Thread::waiting_place() const {
    return state() == State::at_barrier || state() == State::in_warp_call
               ? path_of(*this)->at->site->place
               : Place();
}

std::optional<std::uint32_t> Thread::statement() const {
    const Frame* const frame = frame_of(*this);
    const std::uint32_t number = frame != nullptr ? statement_in(*this, *frame->variables) : ~0U;
    return number < statements().size() ? std::optional(number) : std::nullopt;
}

std::vector<Call> calls_of(Thread thread) {
    std::vector<Call> calls;
    for (const Frame* frame = frame_of(thread); frame != nullptr; frame = frame->caller) {
        const std::uint32_t number =
            frame->variables ? statement_in(thread, *frame->variables) : ~0U;
        for (const Position* at = number < statements().size() ? &statements()[number] : nullptr;
             at != nullptr;) {
            calls.push_back({at, *frame->variables});
            const std::optional<Position>& call = at->scope->of_function().call;
            at = call ? &*call : nullptr;
        }
    }
    return calls;
}

std::uintptr_t host_address(const Block* block, std::uint64_t pointer) {
    return block != nullptr && is_in_window(pointer, shared_window)
               ? holder_of(block, pointer).shared_base() + ((pointer - shared_window) & ~block_mask)
               : pointer;
}

const Memory* memory_of(const Block* block, std::uint64_t pointer) {
    if (block == nullptr) {
        static auto& found = *new std::optional<Memory>;
        found = find_memory(pointer);
        return found ? &*found : nullptr;
    }
    const bool is_shared = is_in_window(pointer, shared_window);
    // All that this changes is a cache.
    return const_cast<Block&>(is_shared ? holder_of(block, pointer) : *block)
        .memory_at(host_address(block, pointer), is_shared);
}

void read_memory(Thread thread, std::uint64_t pointer, std::span<std::byte> bytes) {
    if (thread.block != nullptr && is_in_window(pointer, local_window)) {
        if (!thread.warp().stack_region().holds({pointer - local_window, bytes.size()})) {
            throw BadRequest("that is outside the thread's local variables");
        }
        return thread.warp().read_stack(thread.lane(), pointer - local_window, bytes);
    }
    const Region range(host_address(thread.block, pointer), bytes.size());
    if (const Memory* memory = memory_of(thread.block, pointer);
        memory == nullptr || !memory->holds(range)) {
        throw BadRequest(why_unreadable(thread.block, pointer, range));
    }
    std::memcpy(bytes.data(), range.data(), range.size);
}

} // namespace gpulab::emulator::debug
