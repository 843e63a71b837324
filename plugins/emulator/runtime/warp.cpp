// The part of Block that lanes of a warp do together: shuffles, votes and reductions.
#include "block.h"

#include "events.h"

namespace gpulab::emulator {
namespace {

using hardware::for_each_lane;

template <class Test>
unsigned lanes_where(const Warp& warp, unsigned lanes, Test test) {
    unsigned found = 0;
    for_each_lane(lanes, [&](int lane) { found |= test(warp.calls[lane]) ? 1U << lane : 0; });
    return found;
}

std::int64_t combine(int operation, std::int64_t a, std::int64_t b) {
    switch (operation) {
    case GPULAB_EMULATOR_ADD:
        return a + b;
    case GPULAB_EMULATOR_MIN:
        return std::min(a, b);
    case GPULAB_EMULATOR_MAX:
        return std::max(a, b);
    case GPULAB_EMULATOR_AND:
        return a & b;
    case GPULAB_EMULATOR_OR:
        return a | b;
    default:
        return a ^ b;
    }
}

// The result of an operation that gives every lane the same.
std::uint64_t common_result(int operation, const Warp& warp, unsigned lanes) {
    if (operation < GPULAB_EMULATOR_ADD) {
        return lanes_where(warp, lanes, [](const Collective& call) { return call.value != 0; });
    }
    auto total = static_cast<std::int64_t>(warp.calls[std::countr_zero(lanes)].value);
    for_each_lane(lanes & (lanes - 1), [&](int lane) {
        total = combine(operation, total, static_cast<std::int64_t>(warp.calls[lane].value));
    });
    return total;
}

void deal_results(int operation, Warp& warp, unsigned lanes) {
    if (operation == GPULAB_EMULATOR_SHUFFLE) {
        // Reading a lane that takes no part is allowed, but the value is undefined.
        for_each_lane(lanes, [&](int lane) {
            const unsigned source = warp.calls[lane].source;
            warp.threads[lane].result =
                (lanes >> source & 1) != 0 ? warp.calls[source].value : junk_word;
        });
    } else if (operation == GPULAB_EMULATOR_MATCH) {
        for_each_lane(lanes, [&](int lane) {
            warp.threads[lane].result = lanes_where(warp, lanes, [&](const Collective& other) {
                return other.value == warp.calls[lane].value;
            });
        });
    } else {
        const std::uint64_t result = common_result(operation, warp, lanes);
        for_each_lane(lanes, [&](int lane) { warp.threads[lane].result = result; });
    }
}

} // namespace

void Block::join_collective() {
    if (is_in_loop_) {
        leave_loop();
    }
    const unsigned own_lane = 1U << lane();
    const Collective& call = warp_->calls[lane()];
    if ((call.mask & own_lane) == 0) {
        stop(explain_missing_caller(call));
    }
    if (call.operation == GPULAB_EMULATOR_ACTIVE) {
        warp_->asking |= own_lane;
    } else {
        warp_->waiting |= own_lane;
        try_collective(lane());
    }
}

// Completes the lane's operation if every live lane of its mask has come with the same mask.
void Block::try_collective(unsigned lane) {
    Warp& warp = *warp_;
    const Collective& call = warp.calls[lane];
    const unsigned lanes = call.mask & warp.live;
    const auto agrees = [&](const Collective& other) {
        return other.operation == call.operation && (other.mask & warp.live) == lanes;
    };
    if ((warp.waiting & lanes) != lanes || lanes_where(warp, lanes, agrees) != lanes) {
        return;
    }
    deal_results(call.operation, warp, lanes);
    warp.waiting &= ~lanes;
    warp.ready |= lanes;
    count_steps(std::popcount(lanes));
    if (!is_watched_) {
        return;
    }
    notify(LanesMeet{static_cast<unsigned>(warp_ - warps_.data()), lanes, lanes == warp.live,
                     call.operation == GPULAB_EMULATOR_SYNCWARP});
    if (call.mask == warp.active) {
        warn_of_active_mask(call);
    }
    if (call.operation == GPULAB_EMULATOR_SHUFFLE) {
        const unsigned misled = lanes_where(warp, lanes, [&](const Collective& reader) {
            return (lanes >> reader.source & 1) == 0;
        });
        if (misled != 0) {
            warn_of_absent_source(std::countr_zero(misled));
        }
    }
}

void Block::retry_collectives() {
    for_each_lane(warp_->waiting, [&](int lane) {
        if ((warp_->waiting >> lane & 1) != 0) {
            try_collective(lane);
        }
    });
}

// Called when no other lane can come. The lanes furthest up the file go first, which gives them
// the chance to join the rest again, as they would on a GPU.
void Block::answer_active_mask() {
    Warp& warp = *warp_;
    const Collective* first = &warp.calls[std::countr_zero(warp.asking)];
    for_each_lane(warp.asking, [&](int lane) {
        first = warp.calls[lane].place.line < first->place.line ? &warp.calls[lane] : first;
    });
    const unsigned lanes = lanes_where(
        warp, warp.asking, [&](const Collective& call) { return call.place == first->place; });
    for_each_lane(lanes, [&](int lane) { warp.threads[lane].result = lanes; });
    warp.active = first->value != 0 && lanes != warp.all() ? lanes : 0;
    warp.active_at = first->place;
    warp.asking &= ~lanes;
    warp.ready |= lanes;
}

} // namespace gpulab::emulator
