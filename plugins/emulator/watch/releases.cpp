#include "releases.h"

#include "history.h"

#include "../runtime/hardware.h"

namespace gpulab::emulator {
namespace {

constexpr std::uint64_t most_cost = 20'000'000; // nodes made and visited
constexpr unsigned whole_block = ~0U;
constexpr std::uint64_t no_block = ~0ULL;

} // namespace

Releases::Node Releases::push(const Release& release) {
    if (++cost_ <= most_cost) {
        nodes_.push_back(release);
    }
    return nodes_.size() - 1;
}

Releases::Node Releases::add(std::uint64_t block, unsigned warp, Record barrier, Node parent) {
    return push({block, warp, history.next_epoch(), barrier, {parent, 0}});
}

Releases::Node Releases::join(Node a, Node b) {
    const auto [older, newer] = std::minmax(a, b);
    const Node(&parents)[2] = nodes_[newer].parents;
    if (older == 0 || older == newer || parents[0] == older || parents[1] == older) {
        return newer;
    }
    return push({no_block, 0, history.now(), 0, {older, newer}});
}

bool Releases::covers(Node root, std::uint64_t block, Record access) {
    if (root == 0 || cost_ > most_cost) {
        return root != 0;
    }
    Search* search = std::ranges::find(searches_, root, &Search::root);
    if (search == std::end(searches_)) {
        search = &searches_[next_search_++ % std::size(searches_)];
        *search = {root};
        search->frontier.push(root);
    }
    const auto is_covered_by = [&](unsigned warp) {
        const auto found = search->covered.find({block, warp});
        return found != search->covered.end() && access < found->second;
    };
    auto& frontier = search->frontier;
    while (!is_covered_by(whole_block) &&
           !is_covered_by(record::thread_of(access) / hardware::warp_size)) {
        if (frontier.empty() || nodes_[frontier.top()].time <= access) {
            return false;
        }
        const Node node = frontier.top();
        for (; !frontier.empty() && frontier.top() == node; ++cost_) {
            frontier.pop();
        }
        const Release& release = nodes_[node];
        // The first node of a warp or block that is met is its latest.
        search->covered.try_emplace({release.block, release.warp}, release.time);
        search->covered.try_emplace({release.block, whole_block}, release.barrier);
        for (const Node parent : release.parents) {
            if (parent != 0) {
                frontier.push(parent);
            }
        }
    }
    return true;
}

} // namespace gpulab::emulator
