#include "meetings.h"

#include "lanes.h"

#include "../block.h"
#include "../report.h"

#include <fmt/format.h>

namespace gpulab::emulator {
namespace {

// Lanes meet if their instructions have the same mode, wherever they are in the code.
struct MeetingMode {
    enum Kind : u8 { sync, shuffle, vote, match, reduction, election };

    Kind kind;
    u8 variant = 0;
    bool is_wide = false;
    bool is_signed = false;

    static MeetingMode of(const Op& op) { return std::bit_cast<MeetingMode>(op.mode); }
};

// The slots of all of them. Those that one has no use for are harmless ones.
enum { result_slot, truth_slot, mask_slot, value_slot, lane_slot, limit_slot };

// Of all lanes, wherever their registers are.
struct Meeting {
    LaneArray<u32> value;
    LaneArray<u32> lane; // or the upper half of a wide value
    LaneArray<u32> limit;
    Lanes votes = 0;

    LaneArray<u32> results;
    Lanes truths = 0;
    Lanes misled = 0; // by a shuffle from a lane that takes no part

    void take_from(const Path& path, Lanes lanes) {
        const Op& op = *path.at;
        const MeetingMode mode = MeetingMode::of(op);
        if (mode.kind == MeetingMode::vote) {
            set_predicate(votes, lanes, *path.values<Lanes>(op.slots[value_slot]));
        } else if (mode.is_wide) {
            for_each_lane(lanes, [&](int i) {
                value[i] = static_cast<u32>(path.values<u64>(op.slots[value_slot])[i]);
                lane[i] = path.values<u64>(op.slots[value_slot])[i] >> 32;
            });
        } else if (mode.kind != MeetingMode::sync) {
            set_lanes(value.data(), lanes, path.values<u32>(op.slots[value_slot]));
            set_lanes(lane.data(), lanes, path.values<u32>(op.slots[lane_slot]));
            set_lanes(limit.data(), lanes, path.values<u32>(op.slots[limit_slot]));
        }
    }

    void give_to(const Path& path, Lanes lanes) const {
        if (MeetingMode::of(*path.at).kind != MeetingMode::sync) {
            set_lanes(path.values<void>(path.at->slots[result_slot]), lanes, results.data());
            set_predicate(*path.values<Lanes>(path.at->slots[truth_slot]), lanes, truths);
        }
    }
};

enum { up, down, butterfly, by_index };

void shuffle(Meeting& meeting, Lanes lanes, u8 variant) {
    Lanes truths = 0, misled = 0;
    for (s32 lane = 0; lane < s32{warp_size}; ++lane) {
        const auto given = static_cast<s32>(meeting.lane[lane] % warp_size);
        const auto segment = static_cast<s32>(meeting.limit[lane] >> 8) & 31;
        const s32 limit =
            (lane & segment) | (static_cast<s32>(meeting.limit[lane]) & 31 & ~segment);
        const s32 wanted = variant == up          ? lane - given
                           : variant == down      ? lane + given
                           : variant == butterfly ? lane ^ given
                                                  : (lane & segment) | (given & ~segment);
        const bool is_in_range = variant == up ? wanted >= limit : wanted <= limit;
        meeting.lane[lane] = is_in_range ? wanted : lane;
        truths |= (0 - u32{is_in_range}) & lane_bits<u32>[lane];
    }
    for (unsigned lane = 0; lane < warp_size; ++lane) {
        meeting.results[lane] = meeting.value[meeting.lane[lane]];
    }
    // Reading a lane that takes no part is allowed, but the value is undefined.
    for_each_lane(lanes == all_lanes ? 0 : lanes, [&](int lane) {
        if ((lanes >> meeting.lane[lane] & 1) == 0) {
            meeting.results[lane] = static_cast<u32>(poison_word);
            misled |= 1U << lane;
        }
    });
    meeting.truths = truths;
    meeting.misled = misled;
}

void vote(Meeting& meeting, Lanes lanes, u8 variant) {
    const Lanes ayes = meeting.votes & lanes;
    const bool outcomes[] = {ayes == lanes, ayes != 0, ayes == lanes || ayes == 0, false};
    meeting.results.fill(ayes);
    meeting.truths = outcomes[variant] ? all_lanes : 0;
}

void match(Meeting& meeting, Lanes lanes, bool needs_all) {
    for (Lanes left = lanes, same = 0; left != 0; left &= ~same) {
        const int first = std::countr_zero(left);
        same = 0;
        for_each_lane(left, [&](int lane) {
            same |= Lanes{meeting.value[lane] == meeting.value[first] &&
                          meeting.lane[lane] == meeting.lane[first]}
                    << lane;
        });
        for_each_lane(
            same, [&](int lane) { meeting.results[lane] = needs_all && same != lanes ? 0 : same; });
        meeting.truths = same == lanes ? all_lanes : 0;
    }
}

void reduce(Meeting& meeting, Lanes lanes, MeetingMode mode) {
    u32 total = meeting.value[std::countr_zero(lanes)];
    for_each_lane(lanes & (lanes - 1), [&](int lane) {
        const u32 value = meeting.value[lane];
        const bool is_lower =
            mode.is_signed ? static_cast<s32>(value) < static_cast<s32>(total) : value < total;
        const u32 outcomes[] = {total + value,
                                is_lower ? value : total,
                                is_lower ? total : value,
                                total & value,
                                total | value,
                                total ^ value};
        total = outcomes[mode.variant];
    });
    meeting.results.fill(total);
}

[[gnu::noinline]] void check_meeting(const Meeting& meeting, const Op& op, const Warp& warp,
                                     Lanes lanes, Lanes mask) {
    notify(LanesMeet{warp.index, lanes, lanes == warp.live,
                     MeetingMode::of(op).kind == MeetingMode::sync});
    if (warp.block.follows_values && MeetingMode::of(op).kind == MeetingMode::shuffle) {
        notify(LanesShuffle{op, warp, lanes, meeting.lane.data()});
    }
    const Place place = op.site->place;
    if (op.site->is_in_library) {
        return;
    }
    if (mask == warp.active) {
        report().add_once({"active_mask", place}, [&] {
            return warning(
                "active_mask",
                fmt::format("the mask {:#010x} of this call comes from __activemask(){}, in code "
                            "that only some lanes run",
                            mask, at(warp.active_at)),
                {place, warp.active_at},
                "A GPU may split those lanes into several groups. If all of them must take part, "
                "make the mask before the branch: __ballot_sync(0xffffffff, condition).");
        });
    }
    if (meeting.misled != 0) {
        const int lane = std::countr_zero(meeting.misled);
        report().add_once({"absent_lane", place}, [&] {
            return warning("absent_lane",
                           fmt::format("{} shuffles from lane {}, which takes no part",
                                       warp.thread_name(lane), meeting.lane[lane]),
                           {place},
                           "The value is undefined and must not be used. Let all 32 lanes take "
                           "part, with a neutral value for the idle ones.");
        });
    }
}

void conclude(Meeting& meeting, const Op& op, const Warp& warp, Lanes lanes, Lanes mask) {
    const MeetingMode mode = MeetingMode::of(op);
    if (mode.kind == MeetingMode::shuffle) {
        shuffle(meeting, lanes, mode.variant);
    } else if (mode.kind == MeetingMode::vote) {
        vote(meeting, lanes, mode.variant);
    } else if (mode.kind == MeetingMode::match) {
        match(meeting, lanes, mode.variant != 0);
    } else if (mode.kind == MeetingMode::reduction) {
        reduce(meeting, lanes, mode);
    } else if (mode.kind == MeetingMode::election) {
        meeting.results.fill(std::countr_zero(lanes));
        meeting.truths = lanes & (0 - lanes);
    }
    if (warp.block.is_checked()) {
        check_meeting(meeting, op, warp, lanes, mask);
    }
}

[[gnu::noinline]] const Op* wait_for_others(const Op& op, Warp& warp) {
    for_each_lane(warp.lanes, [&](int lane) {
        if (const Lanes mask = warp.values<Lanes>(op.slots[mask_slot])[lane];
            (mask >> lane & 1) == 0) {
            throw Fault{error("wrong_mask",
                              fmt::format("{} is in {}, which omits its own lane {}",
                                          warp.thread_name(lane), meeting_name(op, mask), lane),
                              {warp.place_of(op)},
                              "The mask must name every lane that makes the call.")};
        }
    });
    warp.wait(op, Path::State::at_meeting);
    hold_meetings(warp);
    return leave_path;
}

const Op* meet(const Op& op, Warp& warp) {
    const Lanes* const masks = warp.values<Lanes>(op.slots[mask_slot]);
    const Lanes lanes = warp.lanes, live = warp.live;
    Lanes differences = 0;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
        differences |= (lanes & lane_bits<u32>[lane]) != 0 ? (masks[lane] & live) ^ lanes : 0;
    }
    if (differences != 0) {
        return wait_for_others(op, warp);
    }
    Meeting meeting;
    const Path path{&op, warp.frame, lanes};
    meeting.take_from(path, all_lanes);
    conclude(meeting, op, warp, lanes, masks[std::countr_zero(lanes)]);
    meeting.give_to(path, lanes);
    return &op + 1;
}

struct MeetingSlots {
    Slot result;
    Slot truth;
    Slot value = 0;
    std::optional<Slot> lane{};
    std::optional<Slot> limit{};
};

// The mask is the last operand.
void emit_meeting(Decoder& d, MeetingMode mode, const MeetingSlots& slots) {
    require(d.has("sync"));
    const Slot zero = d.constant(0, b32);
    Op& op = d.emit(vectorised<meet>(),
                    {slots.result, slots.truth, d.source(d.operand_count() - 1, b32), slots.value,
                     slots.lane.value_or(zero), slots.limit.value_or(zero)},
                    std::bit_cast<u32>(mode));
    op.tally = mode.kind == MeetingMode::shuffle ? Op::Tally::shuffle : Op::Tally::none;
}

void decode_shuffle(Decoder& d) {
    const auto variant = static_cast<u8>(d.choice({"up", "down", "bfly", "idx"}));
    require(d.type() == b32 && d.operand_count() == 5);
    emit_meeting(
        d, {MeetingMode::shuffle, variant},
        {d.result(b32), d.second_result(), d.source(1, b32), d.source(2, b32), d.source(3, b32)});
}

void decode_vote(Decoder& d) {
    const auto variant = static_cast<u8>(d.choice({"all", "any", "uni", "ballot"}));
    const bool is_ballot = d.type() != pred;
    emit_meeting(d, {MeetingMode::vote, variant},
                 {is_ballot ? d.result(b32) : d.temporary(),
                  is_ballot ? d.temporary() : d.result(pred), d.source(1, pred)});
}

void decode_match(Decoder& d) {
    const auto variant = static_cast<u8>(d.choice({"any", "all"}));
    const Type type = d.type();
    emit_meeting(d, {MeetingMode::match, variant, type == b64},
                 {d.result(b32), d.second_result(), d.source(1, type == b64 ? b64 : b32)});
}

void decode_reduction(Decoder& d) {
    const auto variant = static_cast<u8>(d.choice({"add", "min", "max", "and", "or", "xor"}));
    const Type type = d.type();
    require(type.is_integer());
    emit_meeting(d, {MeetingMode::reduction, variant, false, type.is_signed()},
                 {d.result(b32), d.temporary(), d.source(1, b32)});
}

void decode_election(Decoder& d) {
    emit_meeting(d, {MeetingMode::election},
                 {d.result(b32), d.second_result(), d.constant(0, b32)});
}

const Op* read_active_lanes(const Op& op, Warp& warp) {
    warp.active =
        warp.lanes != warp.all && !op.site->is_in_library && op.mode == 0 ? warp.lanes : 0;
    warp.active_at = op.site->place;
    return give_all(op, warp, warp.lanes);
}

void decode_active_mask(Decoder& d) {
    d.program().keeps_lanes_together = true;
    // The emulator's own form, for coalesced_threads(), whose users mean any group of lanes.
    const bool is_any_group = d.has("any_group");
    d.emit_simple(read_active_lanes, d.type(), {}, is_any_group ? 1 : 0);
}

} // namespace

void decode_warp_barrier(Decoder& d) {
    emit_meeting(d, {MeetingMode::sync}, {});
}

Lanes member_mask(const Path& path, unsigned lane) {
    return path.values<Lanes>(path.at->slots[mask_slot])[lane];
}

std::string meeting_name(const Op& op, Lanes mask) {
    constexpr const char* names[] = {"__syncwarp()", "a shuffle",        "a vote",
                                     "a match",      "a warp reduction", "an election"};
    return fmt::format("{} with mask {:#010x}", names[MeetingMode::of(op).kind], mask);
}

void hold_meetings(Warp& warp) {
    LaneArray<const Op*> ops{};
    LaneArray<Lanes> masks{};
    Lanes waiting = 0;
    for (const Path& path : warp.paths) {
        for_each_lane(path.state == Path::State::at_meeting ? path.lanes : 0, [&](int lane) {
            ops[lane] = path.at;
            masks[lane] = member_mask(path, lane);
            waiting |= 1U << lane;
        });
    }
    for (Lanes left = waiting, agreed = 0; left != 0; left &= ~agreed) {
        const int first = std::countr_zero(left);
        const Lanes members = masks[first] & warp.live;
        agreed = 0;
        for_each_lane(members & left, [&](int lane) {
            agreed |=
                Lanes{ops[lane]->mode == ops[first]->mode && (masks[lane] & warp.live) == members}
                << lane;
        });
        if (agreed != members) {
            continue;
        }
        Meeting meeting{};
        for (const Path& path : warp.paths) {
            if ((path.lanes & members) != 0) {
                meeting.take_from(path, path.lanes & members);
            }
        }
        conclude(meeting, *ops[first], warp, members, masks[first]);
        for (std::size_t i = warp.paths.size(); i-- > 0;) {
            if (const Path path = warp.paths[i]; (path.lanes & members) != 0) {
                meeting.give_to(path, path.lanes & members);
                warp.paths[i].lanes &= ~members;
                warp.paths.push_back({path.at + 1, path.frame, path.lanes & members});
            }
        }
        warp.paths.erase(std::ranges::remove(warp.paths, 0U, &Path::lanes).begin(),
                         warp.paths.end());
    }
}

InstructionTable meeting_instructions() {
    return {{"shfl", decode_shuffle},   {"vote", decode_vote},
            {"match", decode_match},    {"redux", decode_reduction},
            {"elect", decode_election}, {"activemask", decode_active_mask}};
}

} // namespace gpulab::emulator
