#include "releases.h"

#include "history.h"

#include "../engine/hardware.h"

namespace gpulab::emulator {
namespace {

constexpr std::uint64_t most_cost = 20'000'000; // nodes made and visited
// The parts of a block are its threads, its warps after those, and all of it.
constexpr unsigned first_warp = hardware::max_threads_per_block;
constexpr unsigned whole_block = ~0U;
constexpr std::uint64_t no_block = ~0ULL;

} // namespace

Releases::Node Releases::push(const Release& release) {
    if (++cost_ <= most_cost) {
        nodes_.push_back(release);
    }
    return nodes_.size() - 1;
}

Releases::Node Releases::add(const Reach& reach, Node parent) {
    return push({reach, history.next_epoch(), {parent, 0}});
}

Releases::Node Releases::join(Node a, Node b) {
    const auto [older, newer] = std::minmax(a, b);
    const Node(&parents)[2] = nodes_[newer].parents;
    if (older == 0 || older == newer || parents[0] == older || parents[1] == older) {
        return newer;
    }
    return push({{no_block}, history.now(), {older, newer}});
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
    const auto is_covered_by = [&](unsigned part) {
        const auto found = search->covered.find({block, part});
        return found != search->covered.end() && access < found->second;
    };
    auto& frontier = search->frontier;
    const unsigned thread = record::thread_of(access);
    while (!is_covered_by(whole_block) &&
           !is_covered_by(first_warp + thread / hardware::warp_size) && !is_covered_by(thread)) {
        if (frontier.empty() || nodes_[frontier.top()].time <= access) {
            return false;
        }
        const Node node = frontier.top();
        for (; !frontier.empty() && frontier.top() == node; ++cost_) {
            frontier.pop();
        }
        const Release& release = nodes_[node];
        const Reach& reach = release.reach;
        const auto cover = [&](unsigned part, Record until) {
            Record& known = search->covered[{reach.block, part}];
            known = std::max(known, until);
        };
        cover(whole_block, reach.barrier);
        cover(first_warp + reach.warp, reach.lanes == all_lanes ? release.time : reach.meeting);
        hardware::for_each_lane(reach.lanes == all_lanes ? 0 : reach.lanes, [&](int lane) {
            cover(reach.warp * hardware::warp_size + lane, release.time);
        });
        for (const Node parent : release.parents) {
            if (parent != 0) {
                frontier.push(parent);
            }
        }
    }
    return true;
}

} // namespace gpulab::emulator
