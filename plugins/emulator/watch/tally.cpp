#include "tally.h"

#include "../runtime/block.h"

namespace gpulab::emulator {

using hardware::for_each_lane;

void Totals::add(const Totals& other) {
    const std::uint64_t busiest =
        std::max((*this)[Count::busiest_thread_accesses], other[Count::busiest_thread_accesses]);
    std::ranges::transform(values, other.values, values.begin(), std::plus());
    (*this)[Count::busiest_thread_accesses] = busiest;
    for (const auto& [name, example] : other.examples) {
        Example& kept = examples.try_emplace(name, example).first->second;
        kept = example.waste > kept.waste ? example : kept;
    }
}

const Totals* Tally::totals_of(const Step& step) const {
    return step.number < steps_.size() && steps_[step.number].totals[Count::warp_steps] != 0
               ? &steps_[step.number].totals
               : nullptr;
}

Tally::Memory Tally::memory_at(std::uintptr_t address, const Block& block) {
    if (const auto known = memories_.upper_bound(address);
        known != memories_.end() && known->second.holds(address)) {
        return known->second;
    }
    // The rest is the compiler's constants and the like, which lie well away from all variables.
    constexpr std::size_t chunk = 256;
    Memory memory{{address / chunk * chunk, chunk}};
    if (block.dynamic_shared().holds(address)) {
        memory = {block.dynamic_shared(), Space::shared};
    } else if (const auto buffer = buffer_near(address); buffer && buffer->holds(address)) {
        memory = {*buffer, Space::global};
    } else if (const auto variable = variable_near(address); variable && variable->holds(address)) {
        memory = {*variable, variable->kind == GPULAB_EMULATOR_SHARED_VARIABLE     ? Space::shared
                             : variable->kind == GPULAB_EMULATOR_CONSTANT_VARIABLE ? Space::constant
                                                                                   : Space::global};
    } else if (buffer || variable) { // out of bounds
        return {{address, 1}};
    }
    return memories_[memory.end()] = memory;
}

void Tally::add(const Step& step, Request& request, const Block& block, unsigned warp) {
    const Action action = step.instruction.action();
    if (action == Action::call || action == Action::leave) {
        return;
    }
    if (step.number >= steps_.size()) {
        steps_.resize(step.number + 1);
    }
    AtStep& at = steps_[step.number];
    ++at.totals[Count::warp_steps];
    at.totals[Count::active_lane_steps] += std::popcount(request.lanes);
    at.totals[Count::barriers] += action == Action::barrier ? 1 : 0;
    at.totals[Count::shuffles] += action == Action::shuffle ? 1 : 0;

    // A pointer may lead some lanes to global memory, and others to shared.
    for (unsigned left = step.instruction.bytes() != 0 ? request.lanes : 0; left != 0;
         left &= ~request.lanes) {
        if (const auto first = request.addresses[std::countr_zero(left)]; !at.memory.holds(first)) {
            at.memory = memory_at(first, block);
        }
        // A piece divides the size, and every lane's address is aligned to it.
        std::uintptr_t bits = step.instruction.bytes() | step.instruction.piece();
        unsigned lanes = left;
        for_each_lane(left, [&, usual = Region(at.memory)](int lane) {
            const std::uintptr_t address = request.addresses[lane];
            bits |= address;
            if (!usual.holds(address) && memory_at(address, block).space != at.memory.space)
                [[unlikely]] {
                lanes &= ~(1U << lane);
            }
        });
        request.lanes = lanes;
        request.bytes = 1U << std::countr_zero(bits);
        for (unsigned done = 0; at.memory.space != Space::other;) {
            add_request(at, action, request, block.rank(), warp);
            done += request.bytes;
            if (done == step.instruction.bytes()) {
                break;
            }
            for_each_lane(lanes, [&](int lane) { request.addresses[lane] += request.bytes; });
        }
    }
}

void Tally::add_request(AtStep& at, Action action, const Request& request, std::uint64_t block,
                        unsigned warp) {
    const unsigned lanes = std::popcount(request.lanes);
    if (at.memory.space == Space::constant) {
        at.totals[Count::constant_loads] += lanes;
        return;
    }
    const bool is_shared = at.memory.space == Space::shared;
    const detail::AccessCounts& kind =
        detail::access_counts[(is_shared ? 3 : 0) + static_cast<int>(action) -
                              static_cast<int>(Action::load)];
    const Cost cost = is_shared ? wavefronts(request, action == Action::load)
                                : sectors(request, action == Action::atomic);
    unsigned waste = cost.actual - cost.ideal;
    at.totals[kind.accesses] += lanes;
    ++at.totals[kind.requests];
    at.totals[kind.cost] += cost.actual;
    at.totals[kind.ideal] += cost.ideal;
    at.totals[Count::bank_conflicts] += is_shared ? waste : 0;
    if (kind.bytes) {
        at.totals[*kind.bytes] += std::uint64_t{lanes} * request.bytes;
    }
    if (kind.collisions) {
        const unsigned waiting = collisions(request);
        at.totals[*kind.collisions] += waiting;
        waste += waiting;
    }

    if (int& most = at.most_waste[is_shared ? 1 : 0]; std::cmp_greater(waste, most)) {
        most = static_cast<int>(waste);
        Example& example = at.totals.examples[kind.name] = {request, cost, waste, block, warp};
        // Whole rows of banks, so that each address keeps its bank and its place in a sector.
        constexpr std::uintptr_t row = 128;
        for_each_lane(request.lanes, [&](int lane) {
            example.request.addresses[lane] -= at.memory.start / row * row;
        });
    }
}

} // namespace gpulab::emulator
