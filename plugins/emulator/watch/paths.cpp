#include "paths.h"

#include <algorithm>
#include <utility>

namespace gpulab::emulator {

Step* Paths::find(Step& from, Step* call, Instruction instruction) {
    // A recursive call is treated as a loop, so that the graph stays as small as the code.
    for (Step* outer = call; instruction.action() == Action::call && outer != nullptr;
         outer = outer->call) {
        call = outer->instruction == instruction ? outer->call : call;
    }
    for (Step* next : from.next) {
        if (next->instruction == instruction && next->call == call) {
            return next;
        }
    }
    Step*& step = known_[{call, instruction}];
    if (step == nullptr) {
        step = &steps_.emplace_back(instruction, call);
        step->number = steps_.size() - 1;
    }
    from.next.push_back(step);
    are_ranked_ = false;
    return step;
}

Position Paths::follow(Position from, Instruction instruction) {
    Step* step = find(*from.step, from.frame != nullptr ? from.frame->call : nullptr, instruction);
    switch (instruction.action()) {
    case Action::call:
        return {step, &*frames_.insert({step, from.frame}).first};
    case Action::leave:
        return {step, from.frame->outer};
    default:
        return {step, from.frame};
    }
}

// In this order, the only ways that lead backwards are those to the start of a loop. It runs on a
// thread's small stack, so it does not recurse.
std::vector<Step*> Paths::in_reverse_postorder() {
    std::vector<Step*> order;
    std::vector<bool> is_seen(steps_.size());
    for (std::vector<std::pair<Step*, std::size_t>> open{{start().step, 0}}; !open.empty();) {
        auto& [step, tried] = open.back();
        if (tried == step->next.size()) {
            order.push_back(step);
            open.pop_back();
        } else if (Step* next = step->next[tried++]; !is_seen[next->number]) {
            is_seen[next->number] = true;
            open.emplace_back(next, 0);
        }
    }
    std::ranges::reverse(order);
    return order;
}

// Each step gets a key that lists the starts of the loops around it, from the outermost in, and
// then the step itself. Sorting by the keys puts all of a loop before whatever follows the loop.
void Paths::rank_steps() {
    if (std::exchange(are_ranked_, true)) {
        return;
    }
    using Indices = std::vector<std::uint32_t>;
    const std::vector<Step*> order = in_reverse_postorder();
    const auto count = static_cast<std::uint32_t>(order.size());
    std::vector<Indices> sources(count);
    for (std::uint32_t i = 0; i < count; ++i) {
        order[i]->rank = i;
    }
    for (const Step* step : order) {
        for (const Step* next : step->next) {
            sources[next->rank].push_back(step->rank);
        }
    }

    std::vector<Indices> keys(count);
    std::vector<std::pair<Indices, std::uint32_t*>> ranks;
    for (std::uint32_t head = 0; head < count; ++head) {
        keys[head].push_back(head);
        ranks.emplace_back(keys[head], &order[head]->rank);
        ranks.emplace_back(keys[head], &order[head]->rank_of_repeat).first.push_back(count);
        // The loop's body is all that comes later and leads back here.
        for (Indices open = sources[head]; !open.empty();) {
            const std::uint32_t at = open.back();
            open.pop_back();
            if (at > head && (keys[at].empty() || keys[at].back() != head)) {
                keys[at].push_back(head);
                open.insert(open.end(), sources[at].begin(), sources[at].end());
            }
        }
    }
    std::ranges::sort(ranks);
    for (std::uint32_t i = 0; i < ranks.size(); ++i) {
        *ranks[i].second = i;
    }
}

} // namespace gpulab::emulator
