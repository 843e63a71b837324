#include "replay.h"

namespace gpulab::emulator {

using hardware::for_each_lane;

std::span<Replay::Group> Replay::form_groups(const WarpRecord& record) {
    std::size_t count = 0;
    for (unsigned left = ~0U; left != 0;) {
        Trail* const trail = record.trails[std::countr_zero(left)];
        unsigned lanes = 0;
        for_each_lane(left,
                      [&](int lane) { lanes |= (record.trails[lane] == trail ? 1U : 0) << lane; });
        left &= ~lanes;
        if (trail->length != 0) {
            Group& group = groups_[count++];
            group.lanes = lanes;
            group.done = 0;
            trail->list(group.way);
        }
    }
    return {groups_.data(), count};
}

unsigned Replay::furthest_behind(unsigned groups) {
    if ((groups & (groups - 1)) == 0) {
        return groups;
    }
    paths_.rank_steps();
    unsigned found = 0;
    std::uint32_t lowest = ~0U;
    for_each_lane(groups, [&](int index) {
        const std::uint32_t rank = groups_[index].rank();
        found = (rank < lowest ? 0 : found) | (rank <= lowest ? 1U << index : 0);
        lowest = std::min(lowest, rank);
    });
    return found;
}

void Replay::run(WarpRecord& record, unsigned warp, unsigned running) {
    const std::span<Group> groups = form_groups(record);
    unsigned groups_left = (std::uint64_t{1} << groups.size()) - 1;
    unsigned lanes_left = 0;
    for (const Group& group : groups) {
        lanes_left |= group.lanes;
    }
    for (Request request; groups_left != 0 && (running & ~lanes_left) == 0;) {
        const unsigned chosen = furthest_behind(groups_left);
        const Step& step = groups[std::countr_zero(chosen)].next();
        request.lanes = 0;
        for_each_lane(chosen, [&](int index) {
            Group& group = groups[index];
            if (step.instruction.bytes() != 0) {
                const auto& addresses = record.addresses[group.way[group.done]->accesses];
                if (request.lanes == 0) {
                    request.addresses = addresses;
                } else {
                    for_each_lane(group.lanes,
                                  [&](int lane) { request.addresses[lane] = addresses[lane]; });
                }
            }
            request.lanes |= group.lanes;
            ++group.done;
            if (group.is_done()) {
                groups_left &= ~(1U << index);
                lanes_left &= ~group.lanes;
            }
        });
        tally_.add(step, request, block_, warp);
    }
    for (const Group& group : groups) {
        drop_done_steps(group, record);
    }
}

void Replay::drop_done_steps(const Group& group, WarpRecord& record) {
    if (group.done == 0) {
        return;
    }
    Trail& reached = *group.way[group.done];
    const std::uint32_t dropped = reached.accesses;
    const bool has_ended = reached.position.frame == nullptr;
    Trail* const rest = has_ended         ? trails_.empty_at(paths_.start())
                        : group.is_done() ? trails_.emptied(reached)
                                          : trails_.part(std::span(group.way).subspan(group.done));
    for_each_lane(group.lanes, [&](int lane) {
        record.trails[lane] = rest;
        record.tallied_accesses[lane] += dropped;
    });
    for (std::uint32_t i = 0; dropped != 0 && i < rest->accesses; ++i) {
        for_each_lane(group.lanes, [&](int lane) {
            record.addresses[i][lane] = record.addresses[i + dropped][lane];
        });
    }
    for_each_lane(has_ended ? group.lanes : 0, [&](int lane) {
        tally_.end_thread(std::exchange(record.tallied_accesses[lane], 0));
    });
}

} // namespace gpulab::emulator
