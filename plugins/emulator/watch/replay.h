// Runs the recorded lanes of a warp side by side, as a GPU would have run them.
#pragma once

#include "tally.h"
#include "trails.h"

namespace gpulab::emulator {

template <class T>
using ForEachLane = std::array<T, hardware::warp_size>;

// What a warp's lanes have done and is not yet tallied.
struct WarpRecord {
    ForEachLane<Trail*> trails;
    std::vector<ForEachLane<std::uintptr_t>> addresses{}; // of each lane's first access, and so on
    ForEachLane<std::uint64_t> tallied_accesses{};        // of each lane's present thread
};

class Replay {
public:
    Replay(const Block& block, Paths& paths, Trails& trails, Tally& tally)
        : block_(block), paths_(paths), trails_(trails), tally_(tally) {}

    // Tallies steps and drops them, until a lane of `running` has none left: such a lane may yet
    // take a step that the others have to wait for.
    void run(WarpRecord& record, unsigned warp, unsigned running);

private:
    // Lanes with the same trail. Most warps have one or two such groups.
    struct Group {
        unsigned lanes;
        std::vector<Trail*> way;
        std::size_t done;

        bool is_done() const { return done + 1 == way.size(); }
        const Step& next() const { return *way[done + 1]->position.step; }
        std::uint32_t rank() const {
            return way[done]->position.step->rank < next().rank ? next().rank
                                                                : next().rank_of_repeat;
        }
    };

    std::span<Group> form_groups(const WarpRecord& record);
    // Takes and returns a set of the groups' indices.
    unsigned furthest_behind(unsigned groups);
    void drop_done_steps(const Group& group, WarpRecord& record);

    const Block& block_;
    Paths& paths_;
    Trails& trails_;
    Tally& tally_;
    ForEachLane<Group> groups_{};
};

} // namespace gpulab::emulator
