// A trail is the steps that a lane has taken since it was last replayed. Trails that start alike
// share their start, so a lane records a step by moving a pointer, and lanes that have done the
// same hold the same pointer.
#pragma once

#include "paths.h"

#include <span>

namespace gpulab::emulator {

struct Trail {
    // The way on that was last taken, unless it leads to a pause.
    Instruction likely_instruction{nullptr, Action::compute};
    Trail* likely = nullptr;
    std::uint32_t accesses = 0;
    std::uint32_t length = 0;
    std::uint32_t steps_since_pause = 0;
    Position position;
    Trail* before = nullptr; // null for an empty trail
    Trail* first_next = nullptr;
    Trail* sibling = nullptr;
    Trail* emptied = nullptr;

    // Here the lane lets the others catch up, so that they can be replayed.
    bool ends_in_pause() const { return length != 0 && steps_since_pause == 0; }
    // Fills `way` with the trail up to each step, from the empty one on.
    void list(std::vector<Trail*>& way);
};

class Trails {
public:
    explicit Trails(Paths& paths) : paths_(&paths) {}

    Trail* empty_at(Position position);
    // The empty trail at the end of this one.
    Trail* emptied(Trail& trail) {
        return trail.emptied != nullptr ? trail.emptied : trail.emptied = empty_at(trail.position);
    }
    Trail* extend(Trail& trail, Instruction instruction);
    // The trail that starts at the end of `way[0]` and takes the steps of the rest.
    Trail* part(std::span<Trail* const> way);

    std::size_t size() const { return all_.size(); }

private:
    Paths* paths_;
    std::deque<Trail> all_;
    std::map<std::pair<const Step*, const Frame*>, Trail*> empty_;
};

} // namespace gpulab::emulator
