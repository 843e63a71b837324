// One side of an asynchronous copy or product, and the waits that end it.
#pragma once

#include "record.h"

#include <boost/container/small_vector.hpp>

#include <deque>

namespace gpulab::emulator {

// Who has waited for each phase of an mbarrier. The last has not ended.
struct PhaseWaits {
    struct Waiter {
        Record record;
        const Block* block;
    };
    std::deque<std::vector<Waiter>> phases{1};
};

class AsyncCopy {
public:
    // How the copy stands, for a thread of the running block.
    struct Status {
        bool is_over = false;
        Record wait = 0; // that some thread has made, if it is not over for this one
    };

    explicit AsyncCopy(const Access& access);

    // These are for lanes of the warp that started it.
    void commit(Lanes lanes);
    void await(const GroupsAwaited& event);
    void end_with_phase(Lanes lanes, std::shared_ptr<const PhaseWaits> barrier);

    // The lane that has started the piece that overlaps the range, if there is one.
    std::optional<unsigned> starter_of(Region range, unsigned likely_piece) const;
    Status status(unsigned starter, const Block& own, unsigned thread) const;
    // A quick test, which may say no where `status` would say yes for each piece.
    bool is_all_over(const Block& own, unsigned thread) const;
    // Those that no thread of this block has waited for.
    Lanes unawaited_in(const Block& own) const;
    bool is_committed(unsigned starter) const { return ages_[starter] != 0; }
    bool ends_with_phase() const { return !bindings_.empty(); }
    Lanes unawaited() const { return starters_ & ~awaited_; }

    const Op& op;
    const Block& block;
    const unsigned warp;
    const AsyncKind kind;
    const bool writes;
    Region hull;

private:
    struct Wait {
        Lanes lanes;
        Record record; // of lane 0
    };
    struct Binding {
        Lanes lanes;
        std::shared_ptr<const PhaseWaits> barrier;
        std::size_t phase;

        // Calls `visit(waiter)` for that phase and the next ones, until it returns true.
        template <class Visit>
        bool any_waiter(Visit visit) const;
    };

    std::array<std::uintptr_t, hardware::warp_size> addresses_;
    const Lanes pieces_;
    const unsigned bytes_;
    const int issuer_;
    const Lanes starters_;
    Lanes awaited_ = 0;
    std::array<std::uint8_t, hardware::warp_size> ages_{}; // the commits since, by lane
    boost::container::small_vector<Wait, 1> waits_;
    boost::container::small_vector<Binding, 1> bindings_;
};

} // namespace gpulab::emulator
