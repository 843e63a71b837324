#include "async_copy.h"

#include "history.h"
#include "ordering.h"

#include "../engine/block.h"

namespace gpulab::emulator {

AsyncCopy::AsyncCopy(const Access& access)
    : op(access.op), block(access.block), warp(access.warp), kind(access.async),
      writes(access.writes()), pieces_(access.lanes), bytes_(access.bytes), issuer_(access.issuer),
      starters_(issuer_ < 0 ? pieces_ : 1U << issuer_) {
    std::copy_n(access.addresses, addresses_.size(), addresses_.begin());
    const auto [lowest, highest] = std::ranges::minmax(addresses_);
    hull = {lowest, highest - lowest + bytes_};
}

void AsyncCopy::commit(Lanes lanes) {
    hardware::for_each_lane(lanes & starters_,
                            [&](int lane) { ages_[lane] = std::min(ages_[lane] + 1, 255); });
}

void AsyncCopy::await(const GroupsAwaited& event) {
    Lanes ending = 0;
    hardware::for_each_lane(event.only_reads && writes ? 0 : event.warp.lanes & unawaited(),
                            [&](int lane) { ending |= Lanes{ages_[lane] > event.left} << lane; });
    if (ending != 0) {
        awaited_ |= ending;
        waits_.push_back({ending, history.stamp(event.op, event.warp.thread(0))});
    }
}

// A later phase of a barrier stands for the earlier ones too, so only a few are searched.
template <class Visit>
bool AsyncCopy::Binding::any_waiter(Visit visit) const {
    constexpr std::size_t most_phases = 64;
    for (std::size_t i = phase; i < std::min(barrier->phases.size(), phase + most_phases); ++i) {
        if (std::ranges::any_of(barrier->phases[i], visit)) {
            return true;
        }
    }
    return false;
}

// A bulk copy names one barrier. cp.async ends with every one that its thread arrives at later.
void AsyncCopy::end_with_phase(Lanes lanes, std::shared_ptr<const PhaseWaits> barrier) {
    lanes &= unawaited();
    for (const Binding& binding : bindings_) {
        if (kind != AsyncKind::copy || binding.barrier == barrier ||
            binding.any_waiter([](const auto&) { return true; })) {
            lanes &= ~binding.lanes;
        }
    }
    if (lanes != 0) {
        const std::size_t phase = barrier->phases.size() - 1;
        bindings_.push_back({lanes, std::move(barrier), phase});
    }
}

std::optional<unsigned> AsyncCopy::starter_of(Region range, unsigned likely_piece) const {
    for (unsigned i = 0; i < hardware::warp_size && hull.overlaps(range); ++i) {
        const unsigned piece = (likely_piece + i) % hardware::warp_size;
        if ((pieces_ >> piece & 1) != 0 && range.overlaps({addresses_[piece], bytes_})) {
            return issuer_ < 0 ? piece : issuer_;
        }
    }
    return std::nullopt;
}

AsyncCopy::Status AsyncCopy::status(unsigned starter, const Block& own, unsigned thread) const {
    Status status;
    const auto comes_after = [&](Record wait) {
        status.wait = wait;
        return ordering().order_of(wait, thread) >= Order::observed;
    };
    for (const auto& [lanes, record] : waits_) {
        status.is_over =
            status.is_over || ((lanes >> starter & 1) != 0 &&
                               comes_after(record | Record{starter} << record::thread_shift));
    }
    const auto is_own_warp = [&](const PhaseWaits::Waiter& waiter) {
        return waiter.block == &own && record::thread_of(waiter.record) / hardware::warp_size ==
                                           thread / hardware::warp_size;
    };
    for (const Binding& binding : bindings_) {
        status.is_over =
            status.is_over || ((binding.lanes >> starter & 1) != 0 &&
                               (binding.any_waiter(is_own_warp) ||
                                binding.any_waiter([&](const PhaseWaits::Waiter& waiter) {
                                    return comes_after(waiter.record);
                                })));
    }
    return status;
}

// The pieces of one cp.async have different starters, whose waits a thread may know of one by one.
bool AsyncCopy::is_all_over(const Block& own, unsigned thread) const {
    const bool ends_at_once = kind != AsyncKind::copy || (waits_.empty() && !bindings_.empty() &&
                                                          bindings_[0].lanes == starters_);
    return ends_at_once && status(std::countr_zero(starters_), own, thread).is_over;
}

Lanes AsyncCopy::unawaited_in(const Block& own) const {
    Lanes left = &own == &block ? unawaited() : starters_;
    for (const Binding& binding : bindings_) {
        left &= binding.any_waiter(
                    [&](const PhaseWaits::Waiter& waiter) { return waiter.block == &own; })
                    ? ~binding.lanes
                    : all_lanes;
    }
    return left;
}

} // namespace gpulab::emulator
