// The loops are the strongly connected parts of the graph. They are put in the order of the flow,
// and each is ordered in the same way once the branches to its head are cut.
#include "passes.h"

#include <algorithm>
#include <ranges>

namespace gpulab::ptx {
namespace {

using Indices = std::vector<std::size_t>;

class Orderer {
public:
    explicit Orderer(BasicBlocks& blocks) : blocks_(blocks) {}

    Indices run() {
        Indices all(blocks_.size());
        std::ranges::generate(all, [next = std::size_t{0}]() mutable { return next++; });
        // A stack of what is still to order. A loop's latch waits below its other blocks.
        for (std::vector<Indices> pending = parts_of(all); !pending.empty();) {
            Indices part = std::move(pending.back());
            pending.pop_back();
            const std::size_t head = part.front();
            if (part.size() == 1) {
                order_.push_back(head);
                continue;
            }
            pending.push_back({add_latch(part)});
            for (Indices& inner : parts_of(part)) {
                pending.push_back(std::move(inner));
            }
        }
        return order_;
    }

private:
    // All lanes of a round pass it, so none starts the next round before the others.
    std::size_t add_latch(const Indices& loop) {
        const std::size_t latch = blocks_.size();
        blocks_.push_back({.next = loop.front()});
        for (const std::size_t member : loop) {
            for (std::size_t* target : {&blocks_[member].taken, &blocks_[member].next}) {
                *target = *target == loop.front() ? latch : *target;
            }
        }
        return latch;
    }

    // Tarjan's algorithm, from the first of the members. The last part of the flow comes first, and
    // each part starts with the block at which it is entered.
    std::vector<Indices> parts_of(const Indices& members) {
        constexpr std::size_t outside = BasicBlock::none;
        number_.resize(blocks_.size(), outside);
        for (const std::size_t member : members) {
            number_[member] = 0;
        }
        struct Visit {
            std::size_t block;
            std::size_t lowest;
            int edges_done = 0;
        };
        std::vector<Indices> parts;
        Indices open = {members.front()};
        number_[members.front()] = 1;
        for (std::vector<Visit> path = {{members.front(), 1}}; !path.empty();) {
            Visit& visit = path.back();
            if (visit.edges_done < 2) {
                const BasicBlock& block = blocks_[visit.block];
                const std::size_t to = visit.edges_done++ == 0 ? block.taken : block.next;
                if (to != BasicBlock::none && number_[to] == 0) {
                    open.push_back(to);
                    path.push_back({to, number_[to] = open.size()});
                } else if (to != BasicBlock::none) {
                    visit.lowest = std::min(visit.lowest, number_[to]);
                }
                continue;
            }
            const Visit done = visit;
            path.pop_back();
            if (done.lowest < number_[done.block]) {
                path.back().lowest = std::min(path.back().lowest, done.lowest);
                continue;
            }
            parts.emplace_back(open.begin() + static_cast<std::ptrdiff_t>(done.lowest) - 1,
                               open.end());
            open.resize(done.lowest - 1);
            for (const std::size_t member : parts.back()) {
                number_[member] = outside;
            }
        }
        std::ranges::for_each(members, [&](std::size_t member) { number_[member] = outside; });
        return parts;
    }

    BasicBlocks& blocks_;
    Indices order_;
    Indices number_; // a block's place among those that are open, from 1
};

} // namespace

BasicBlocks order_blocks(BasicBlocks blocks) {
    const Indices order = Orderer(blocks).run();
    Indices place(blocks.size());
    for (std::size_t i = 0; i < order.size(); ++i) {
        place[order[i]] = i;
    }
    BasicBlocks ordered;
    for (const std::size_t index : order) {
        BasicBlock& block = ordered.emplace_back(std::move(blocks[index]));
        for (std::size_t* target : {&block.taken, &block.next}) {
            *target = *target == BasicBlock::none ? *target : place[*target];
        }
    }
    return ordered;
}

} // namespace gpulab::ptx
