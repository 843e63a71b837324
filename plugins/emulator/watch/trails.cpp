#include "trails.h"

namespace gpulab::emulator {
namespace {

constexpr std::uint32_t steps_between_pauses = 256;

} // namespace

void Trail::list(std::vector<Trail*>& way) {
    way.resize(length + 1);
    for (Trail* at = this; at != nullptr; at = at->before) {
        way[at->length] = at;
    }
}

Trail* Trails::empty_at(Position position) {
    Trail*& trail = empty_[{position.step, position.frame}];
    return trail != nullptr ? trail : trail = &all_.emplace_back(Trail{.position = position});
}

Trail* Trails::extend(Trail& trail, Instruction instruction) {
    Trail* next = trail.first_next;
    while (next != nullptr && next->position.step->instruction != instruction) {
        next = next->sibling;
    }
    if (next == nullptr) {
        // A pause between the announcement of a store and the store would mislead the checks.
        const bool pauses = instruction.action() == Action::compute &&
                            trail.steps_since_pause >= steps_between_pauses;
        next = trail.first_next = &all_.emplace_back(
            Trail{.accesses = trail.accesses + (instruction.bytes() != 0 ? 1 : 0),
                  .length = trail.length + 1,
                  .steps_since_pause = pauses ? 0 : trail.steps_since_pause + 1,
                  .position = paths_->follow(trail.position, instruction),
                  .before = &trail,
                  .sibling = trail.first_next});
    }
    if (!next->ends_in_pause()) {
        trail.likely_instruction = instruction;
        trail.likely = next;
    }
    return next;
}

Trail* Trails::part(std::span<Trail* const> way) {
    Trail* trail = empty_at(way[0]->position);
    for (const Trail* step : way.subspan(1)) {
        trail = extend(*trail, step->position.step->instruction);
    }
    return trail;
}

} // namespace gpulab::emulator
