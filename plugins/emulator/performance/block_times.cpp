#include "block_times.h"

#include "requests.h"

#include "../engine/block.h"

namespace gpulab::emulator {
namespace {

// The same in every generation since 2017.
constexpr double schedulers = 4;
constexpr double plain_latency = 4;
constexpr double logic_cycles = 0.5;
constexpr double branch_latency = 12;

std::size_t place_of_slot(Slot slot) {
    return slot == no_slot ? 0 : slot / 32 + 1;
}

bool is_ordered_access(Effort::Kind kind) {
    return kind >= Effort::Kind::load && kind <= Effort::Kind::copy &&
           kind != Effort::Kind::read_only_load;
}

} // namespace

void BlockTimes::start(const Program& program, std::uint64_t blocks_in_wave) {
    program_ = &program;
    blocks_in_wave_ = blocks_in_wave;
    first_number_ = block_number_ + 1;
    timed_ = {std::vector<Demand>(program.ops.size())};
}

BlockTimes::BlockState& BlockTimes::state_of(const Block& block) {
    last_ = last_.first == &block ? last_ : std::pair(&block, &blocks_[&block]);
    BlockState& state = *last_.second;
    if (state.number != 0 && state.rank == block.rank()) {
        return state;
    }
    end_block(state);
    state = {block.rank(), ++block_number_};
    state.warps.resize(hardware::warps_for(block.launch().shape.threads.volume()));
    // The engine runs these once for all blocks, and a GPU for each.
    for (std::size_t i = program_->kernel->prologue; i < program_->kernel->entry; ++i) {
        timed_.ops[i][Unit::issue] += program_->efforts[i].instructions / schedulers *
                                      static_cast<double>(state.warps.size());
    }
    return state;
}

void BlockTimes::end_phase(BlockState& block, double arrival) {
    block.phase_start = std::max(
        arrival, block.phase_start + block.phase.of_hardware(block.phase.busiest(Unit::l2)));
    block.phase = {};
}

void BlockTimes::end_block(BlockState& block) {
    if (block.number != 0) {
        end_phase(block, std::ranges::max(block.warps, {}, &WarpState::latest).latest);
        timed_.blocks += 1;
        timed_.cycles += block.phase_start;
        timed_.longest = std::max(timed_.longest, block.phase_start);
    }
}

TimedBlocks BlockTimes::finish() {
    for (auto& [address, block] : blocks_) {
        end_block(block);
    }
    blocks_.clear();
    last_ = {};
    return std::move(timed_);
}

double BlockTimes::start_of(const Effort& effort, const WarpState& warp,
                            std::uint32_t& cause) const {
    double start = std::max(
        warp.next, is_ordered_access(effort.kind) ? warp.stores[is_in_shared_ ? 1 : 0] : 0);
    for (const Slot slot : effort.sources) {
        if (const std::size_t at = place_of_slot(slot);
            at < warp.results.size() && warp.results[at].time > start) {
            start = warp.results[at].time;
            cause = warp.results[at].op;
        }
    }
    return start;
}

void BlockTimes::add(const Access& access) {
    BlockState& block = state_of(access.block);
    WarpState& warp = block.warps[access.warp];
    const auto effort =
        std::find_if(program_->efforts.begin() + (&access.op - program_->ops.data()),
                     program_->efforts.end() - 1,
                     [](const Effort& one) { return one.kind != Effort::Kind::none; });
    const Request request{access.lanes, access.bytes, access.addresses, access.is_consecutive};
    is_in_shared_ = access.memory->kind == Memory::Kind::shared;
    double latency = gpu_.shared_latency;
    if (warp.barrier != nullptr && access.block.warp(access.warp).paths.empty()) {
        pass_barrier(block, warp);
    }
    if (access.memory->kind == Memory::Kind::global) {
        std::uint32_t cause = 0;
        const auto wave =
            static_cast<std::uint32_t>(first_number_ + access.block.rank() / blocks_in_wave_);
        latency =
            caches_.serve(access,
                          {block.number, wave, start_of(*effort, warp, cause), warp.sectors,
                           effort->kind == Effort::Kind::atomic && access.action == Action::update},
                          accesses_);
    } else if (!is_in_shared_) { // constant memory serves one address at a time
        accesses_[Unit::l1] += 2.0 * (std::popcount(access.lanes) - collisions(request) - 1);
    } else if (access.reads() && access.writes() && !access.is_to_barrier) {
        const double turn = effort->kind == Effort::Kind::float_atomic
                                ? gpu_.shared_float_atomic_cycles
                                : gpu_.shared_atomic_cycles;
        const double cycles =
            turn * (wavefronts(request, false).actual + most_at_one_address(request) - 1);
        accesses_[Unit::shared_atomics] += cycles;
        latency += cycles;
    } else if (access.async <= AsyncKind::copy) {
        const double cycles = wavefronts(request, !access.writes()).actual;
        accesses_[Unit::shared] += cycles;
        latency += 2 * (cycles - 1);
    }
    latency_ = std::max(latency_, latency);
}

// Returns the latency.
double BlockTimes::use_unit(const Effort& effort, Demand& demand) {
    using enum Effort::Kind;
    const double amount = effort.amount, chain = effort.chain * plain_latency;
    switch (effort.kind) {
    case logic:
        demand[Unit::logic] += amount * logic_cycles;
        return chain;
    case floats:
        demand[Unit::floats] += amount * gpu_.float_cycles;
        timed_.flops += 2 * amount * hardware::warp_size;
        return chain;
    case doubles:
        demand[Unit::doubles] += amount * gpu_.double_cycles;
        timed_.flops += 2 * amount * hardware::warp_size;
        return effort.chain * gpu_.double_latency;
    case special:
        demand[Unit::special] += amount * gpu_.special_cycles;
        return chain + gpu_.special_latency;
    case shuffle:
        demand[Unit::shared] += 1;
        return gpu_.shared_latency;
    case product:
    case double_product:
    case warpgroup_product:
        demand[Unit::tensor] += amount / (effort.kind == product ? gpu_.tensor_products
                                          : effort.kind == warpgroup_product
                                              ? gpu_.warpgroup_products
                                              : std::max(gpu_.double_tensor_products,
                                                         hardware::warp_size / gpu_.double_cycles));
        timed_.flops += 2 * amount;
        return chain;
    default:
        break;
    }
    if (latency_ == 0 && effort.kind >= load && effort.kind <= store) { // of a local array
        demand[Unit::l1] += 1;
        return gpu_.l1_latency;
    }
    return latency_ != 0 ? latency_ : chain;
}

void BlockTimes::stall(WarpState& warp, double until, std::uint32_t cause) {
    if (program_->efforts[cause].kind == Effort::Kind::atomic &&
        timed_.ops[cause][Unit::atomics] > 0 && until > std::max(warp.latest, warp.next)) {
        timed_.most_tickets = std::max(timed_.most_tickets, ++warp.tickets);
    }
    timed_.ops[cause][Unit::stall] += std::max(until - std::max(warp.latest, warp.next), 0.0);
    warp.latest = std::max(warp.latest, until);
}

// The first warp to go on ends the phase, since all have come by then.
void BlockTimes::pass_barrier(BlockState& block, WarpState& warp) {
    const auto index =
        static_cast<std::uint32_t>(std::exchange(warp.barrier, nullptr) - program_->ops.data());
    const double latency = program_->efforts[index].kind == Effort::Kind::grid_barrier
                               ? gpu_.grid_barrier_cycles
                               : gpu_.barrier_latency;
    if (++warp.barriers > block.barriers) {
        block.barriers = warp.barriers;
        end_phase(block, block.arrival);
        block.phase_start += latency;
    }
    timed_.ops[index][Unit::stall] += latency;
    warp.next = warp.latest = std::max(warp.latest, block.phase_start);
}

void BlockTimes::follow_order(const Op& op, BlockState& block, WarpState& warp, Result start,
                              Result end) {
    using enum Effort::Kind;
    const Effort& effort = program_->efforts[end.op];
    if (effort.kind >= store && effort.kind <= float_atomic) {
        warp.stores[is_in_shared_ ? 1 : 0] = start.time;
    } else if (effort.kind == copy) {
        warp.groups.back() =
            std::max(warp.groups.back(), end, [](Result a, Result b) { return a.time < b.time; });
        block.first_copy = block.first_copy.time == 0 ? end : block.first_copy;
    } else if (effort.kind == commit) {
        warp.groups.emplace_back();
    } else if (effort.kind == wait_for_groups) {
        for (; static_cast<float>(warp.groups.size()) > effort.amount + 1;
             warp.groups.pop_front()) {
            stall(warp, warp.groups.front().time, warp.groups.front().op);
        }
        warp.next = std::max(warp.next, warp.latest);
    } else if (effort.kind ==
               wait_for_phase) { // a pipeline is taken to hide all but its first copy
        stall(warp, block.first_copy.time, block.first_copy.op);
        warp.next = std::max(warp.next, warp.latest);
    } else if (effort.kind == branch) {
        warp.next = op.number <= 0 ? std::max(warp.next, warp.latest) + branch_latency
                                   : std::max<double>(warp.next, start.time);
    } else if (effort.kind >= barrier) {
        warp.barrier = &op;
        block.arrival = std::max(block.arrival, warp.latest);
    }
}

void BlockTimes::step(const Op& op, const Warp& running) {
    const auto index = static_cast<std::uint32_t>(&op - program_->ops.data());
    const Effort& effort = program_->efforts[index];
    if (effort.kind == Effort::Kind::none) {
        return;
    }
    BlockState& block = state_of(running.block);
    WarpState& warp = block.warps[running.index];
    timed_.steps += 1;
    timed_.lanes += std::popcount(running.lanes);
    if (warp.barrier != nullptr && running.paths.empty()) {
        pass_barrier(block, warp);
    }
    Demand demand = latency_ != 0 ? std::exchange(accesses_, {}) : Demand();
    demand[Unit::issue] += effort.instructions / schedulers;
    std::uint32_t cause = index;
    const double start = start_of(effort, warp, cause);
    const Result end{static_cast<float>(start + use_unit(effort, demand)), index};
    stall(warp, start, cause);
    for (const Slot slot : effort.results) {
        warp.results.resize(std::max(warp.results.size(), place_of_slot(slot) + 1));
        warp.results[place_of_slot(slot)] =
            effort.instructions == 0 ? Result{end.time, cause} : end;
    }
    // A warp has one scheduler, with that one's part of the units.
    const double own = effort.kind == Effort::Kind::warpgroup_product
                           ? 0
                           : *std::max_element(demand.cycles.begin(), &demand[Unit::l1]);
    warp.next += std::max({schedulers * own, demand[Unit::l1], demand[Unit::shared]});
    follow_order(op, block, warp, {static_cast<float>(start), cause}, end);
    block.phase.add(demand);
    timed_.ops[index].add(demand);
    latency_ = 0;
    is_in_shared_ = false;
}

} // namespace gpulab::emulator
