#include "lockstep.h"

namespace gpulab::emulator {
namespace {

using hardware::warp_size;

// These two bound the memory. A lane that is this far ahead of a slow one stops waiting for it.
constexpr std::size_t longest_trail = std::size_t{1} << 15;
constexpr std::size_t most_old_trails = std::size_t{1} << 16;

} // namespace

Lockstep::Lockstep(Block& block, Paths& paths, Tally& tally)
    : block_(block), paths_(paths), trails_(paths), replay_(block, paths, trails_, tally) {
    const std::uint64_t threads = block.launch().shape.threads.volume();
    for (std::uint64_t first = 0; first < threads; first += warp_size) {
        WarpState& warp = warps_.emplace_back();
        warp.record.trails.fill(trails_.empty_at(paths.start()));
        warp.all = ~0U >> (warp_size - std::min<std::uint64_t>(threads - first, warp_size));
    }
}

void Lockstep::add(Instruction instruction, std::uintptr_t address) {
    Trail*& trail = running_trail();
    // The loop that starts each thread is outside any call, and is none of the thread's work.
    if (trail->position.frame == nullptr && instruction.action() != Action::call) {
        return;
    }
    if (instruction.bytes() != 0) {
        auto& addresses = running_warp().record.addresses;
        addresses.resize(std::max<std::size_t>(addresses.size(), trail->accesses + 1));
        addresses[trail->accesses][lane()] = address;
    }
    trail = trails_.extend(*trail, instruction);
    if (trail->ends_in_pause()) {
        pause();
    }
}

void Lockstep::call(const void* code) {
    // The compiler may start the first thread from another place than the rest.
    const Instruction instruction(running_trail()->position.frame != nullptr ? code : nullptr,
                                  Action::call);
    if (!try_add(instruction)) {
        add(instruction);
    }
}

void Lockstep::leave(const void* code) {
    if (!try_add({code, Action::leave})) {
        add({code, Action::leave});
    }
    if (running_trail()->position.frame == nullptr) {
        stop(&WarpState::ended);
    }
}

void Lockstep::replay_stopped(WarpState& warp) {
    replay(warp, 0);
    warp.at_barrier = 0;
    warp.ended = warp.ended == warp.all ? 0 : warp.ended;
}

// By a lane's second pause, all the others have had their chance.
void Lockstep::pause() {
    WarpState& warp = running_warp();
    if ((warp.paused >> lane() & 1) != 0) {
        const bool is_far_ahead = running_trail()->length > longest_trail;
        replay(warp, is_far_ahead ? 0 : warp.all & ~(warp.at_barrier | warp.ended));
    }
    warp.paused |= 1U << lane();
    block_.yield(0);
}

void Lockstep::finish() {
    for (WarpState& warp : warps_) {
        replay(warp, 0);
    }
}

void Lockstep::replay(WarpState& warp, unsigned running) {
    replay_.run(warp.record, static_cast<unsigned>(&warp - warps_.data()), running);
    warp.paused = 0;
    if (trails_.size() > 2 * trails_in_use_ + most_old_trails) {
        drop_old_trails();
    }
}

void Lockstep::drop_old_trails() {
    const Trails old = std::exchange(trails_, Trails(paths_));
    std::vector<Trail*> way;
    for (WarpState& warp : warps_) {
        for (Trail*& trail : warp.record.trails) {
            trail->list(way);
            trail = trails_.part(way);
        }
    }
    trails_in_use_ = trails_.size();
}

} // namespace gpulab::emulator
