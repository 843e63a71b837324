#include "tally.h"

#include "../engine/block.h"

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

Totals Tally::totals_of(const Program& program, std::size_t index, OpCount count) const {
    const Op& op = program.ops[index];
    Totals totals = index < ops_.size() && ops_[index] != nullptr ? ops_[index]->totals : Totals();
    totals[Count::warp_steps] = count.warps;
    totals[Count::active_lane_steps] = count.lanes;
    totals[Count::barriers] = op.tally == Op::Tally::barrier ? count.warps : 0;
    totals[Count::shuffles] = op.tally == Op::Tally::shuffle ? count.warps : 0;
    if (const Effort& effort = program.efforts[index];
        effort.kind >= Effort::Kind::product && effort.kind <= Effort::Kind::warpgroup_product) {
        totals[Count::tensor_multiply_adds] =
            count.warps * static_cast<std::uint64_t>(effort.amount);
    }
    return totals;
}

void Tally::add(const Access& access) {
    const std::vector<Op>& program = access.block.program().ops;
    if (ops_.empty()) {
        ops_.resize(program.size());
    }
    std::unique_ptr<AtOp>& kept = ops_[&access.op - program.data()];
    AtOp& at = kept != nullptr ? *kept : *(kept = std::make_unique<AtOp>());
    const unsigned lanes = std::popcount(access.lanes);
    if (access.memory->kind == Memory::Kind::constant) {
        at.totals[Count::constant_loads] += lanes;
        return;
    }
    const Request request{access.lanes, access.bytes, access.addresses, access.is_consecutive};
    const Action action = std::min(access.action, Action::update);
    const bool is_shared = access.memory->kind == Memory::Kind::shared;
    const detail::AccessCounts& kind =
        detail::access_counts[(is_shared ? 3 : 0) + static_cast<int>(action)];
    const Cost cost = is_shared ? wavefronts(request, action == Action::load)
                                : sectors(request, action == Action::update);
    unsigned waste = cost.actual - cost.ideal;
    at.totals[kind.accesses] += lanes;
    ++at.totals[kind.requests];
    at.totals[kind.cost] += cost.actual;
    at.totals[kind.ideal] += cost.ideal;
    at.totals[Count::bank_conflicts] += is_shared ? waste : 0;
    if (kind.bytes) {
        at.totals[*kind.bytes] += std::uint64_t{lanes} * request.bytes;
    }
    if (!is_shared && action == Action::load && access.async != AsyncKind::none) {
        at.totals[Count::async_copy_bytes] += std::uint64_t{lanes} * request.bytes;
    }
    if (kind.collisions) {
        const unsigned waiting = collisions(request);
        at.totals[*kind.collisions] += waiting;
        waste += waiting;
    }

    if (int& most = at.most_waste[is_shared ? 1 : 0]; std::cmp_greater(waste, most)) {
        most = static_cast<int>(waste);
        Example& example = at.totals.examples[kind.name] = {
            request.lanes, request.bytes, {}, cost, waste, access.block.rank(), access.warp};
        // Whole rows of banks, so that each address keeps its bank and its place in a sector.
        constexpr std::uintptr_t row = 128;
        for_each_lane(request.lanes, [&](int lane) {
            example.offsets[lane] = static_cast<std::int64_t>(request.addresses[lane] -
                                                              access.memory->start / row * row);
        });
    }
}

} // namespace gpulab::emulator
