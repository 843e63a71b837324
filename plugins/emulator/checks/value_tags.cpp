#include "value_tags.h"

#include "../engine/block.h"
#include "../engine/instructions/non_finite.h"

namespace gpulab::emulator {
namespace {

constexpr LaneTags no_tags;
constexpr unsigned least_slot_bytes = 32;

const Op& main_op(const Flow& flow, const Warp& warp) {
    return warp.block.program().ops[flow.last_op];
}

bool holds_in(const Warp& warp, Slot truth, unsigned lane) {
    return (warp.predicate(truth) >> lane & 1) != 0;
}

} // namespace

ValueTags::WarpTags& ValueTags::of_warp(const Warp& warp) {
    if (last_.first != &warp) {
        last_ = {&warp, &warps_[{&warp.block, warp.index}]};
    }
    return *last_.second;
}

const LaneTags& ValueTags::of_register(const Warp& warp, Slot slot) {
    const auto& frames = of_warp(warp).registers;
    const unsigned depth = warp.frame->depth;
    return depth < frames.size() && slot / least_slot_bytes < frames[depth].size()
               ? frames[depth][slot / least_slot_bytes]
               : no_tags;
}

void ValueTags::set_register(const Warp& warp, Slot slot, Lanes lanes, const LaneTags& tags) {
    lanes &= of_register(warp, slot).tagged | tags.tagged;
    if (lanes == 0 || slot == no_slot) {
        return;
    }
    auto& frames = of_warp(warp).registers;
    frames.resize(std::max<std::size_t>(frames.size(), warp.frame->depth + 1));
    std::vector<LaneTags>& frame = frames[warp.frame->depth];
    frame.resize(std::max<std::size_t>(frame.size(), slot / least_slot_bytes + 1));
    hardware::for_each_lane(
        lanes, [&](int lane) { frame[slot / least_slot_bytes].set(lane, tags.of[lane]); });
}

void ValueTags::set_register(const Warp& warp, Slot slot, Lanes lanes, Tag tag) {
    LaneTags tags{tag != 0 ? lanes : 0};
    tags.of.fill(tag);
    set_register(warp, slot, lanes, tags);
}

Tag ValueTags::join(std::span<const Tag> parts) const {
    if (std::ranges::count(parts, 0) == 0) {
        return parts.empty() ? 0 : parts[0];
    }
    const auto found = std::ranges::find_if(
        parts, [&](Tag tag) { return tag != 0 && !value(tag).is_undefined(); });
    return found != parts.end() ? *found : 0;
}

// A function of the emulator's may have set a variable unseen, which is then no longer poison.
Tag ValueTags::of_stack(const Warp& warp, unsigned lane, std::uint64_t offset, unsigned bytes) {
    const std::vector<Tag>& stack = of_warp(warp).stack;
    std::array<Tag, 8> parts{};
    bytes = std::min<unsigned>(bytes, parts.size());
    for (unsigned i = 0; i < bytes && offset < warp.frame->stack_end() - i &&
                         (offset + i) * hardware::warp_size < stack.size();
         ++i) {
        const Tag tag = stack[(offset + i) * hardware::warp_size + lane];
        const bool is_set = tag != 0 && value(tag).cause == BadValue::Cause::variable &&
                            !value(tag).computed && warp.stack_value(offset + i, lane) != poison;
        parts[i] = is_set ? 0 : tag;
    }
    return join(std::span(parts).first(bytes));
}

void ValueTags::set_stack(const Warp& warp, unsigned lane, std::uint64_t offset, unsigned bytes,
                          Tag tag) {
    std::vector<Tag>& stack = of_warp(warp).stack;
    if (offset >= Warp::most_stack_bytes) {
        return;
    }
    stack.resize(std::max(stack.size(), tag != 0 ? (offset + bytes) * hardware::warp_size : 0));
    for (std::size_t at = offset; at < offset + bytes && at * hardware::warp_size < stack.size();
         ++at) {
        stack[at * hardware::warp_size + lane] = tag;
    }
}

void ValueTags::copy_stack(const Warp& warp, unsigned lane, std::uint32_t to, std::uint32_t from,
                           unsigned bytes) {
    for (unsigned i = 0; i < bytes; ++i) {
        set_stack(warp, lane, to + i, 1, of_stack(warp, lane, from + i, 1));
    }
}

Tag ValueTags::computed(Tag tag, const Op& op) {
    if (tag == 0 || !value(tag).is_undefined() || value(tag).computed) {
        return tag;
    }
    return tag_for(op.site, tag, [&] {
        BadValue result = value(tag);
        result.computed = op.site->place;
        return result;
    });
}

Tag ValueTags::result_of(const Flow& flow, const Warp& warp, unsigned lane) {
    using enum Flow::Kind;
    boost::container::small_vector<Tag, 4> tags;
    for (const Slot source : flow.sources) {
        tags.push_back(of_register(warp, source).of[lane]);
    }
    const Op& op = main_op(flow, warp);
    if (flow.kind == copies) {
        return tags[0];
    }
    if (flow.kind == mixes) {
        return join({tags.data(), tags.size()});
    }
    if (flow.kind == selects) {
        return tags[2] != 0                 ? tags[2]
               : flow.sources[2] == no_slot ? 0
                                            : tags[holds_in(warp, flow.sources[2], lane) ? 0 : 1];
    }
    // One truth that is known can decide the result.
    for (std::size_t i = 0; i < tags.size() && (flow.kind == both || flow.kind == either); ++i) {
        if (tags[i] == 0 && (flow.sources[i] == no_slot ||
                             holds_in(warp, flow.sources[i], lane) == (flow.kind == either))) {
            return 0;
        }
    }
    Tag first = 0;
    for (const Tag tag : tags) {
        const bool is_undefined = tag != 0 && value(tag).is_undefined();
        first = is_undefined && (first == 0 || !value(first).is_undefined()) ? tag
                : first == 0 && flow.kind != tests                           ? tag
                                                                             : first;
    }
    // The compiler spreads a byte of poison over a word by shifts and products with constants.
    const bool only_spreads =
        flow.type.is_integer() && flow.kind == computes &&
        std::ranges::count(flow.sources, no_slot) + 1 == std::ssize(flow.sources);
    return only_spreads ? first : computed(first, op);
}

void ValueTags::follow_on_stack(const Flow& flow, const Warp& warp) {
    const bool loads = flow.kind == Flow::Kind::loads;
    const std::span<const Slot> values = loads
                                             ? std::span(flow.results.data(), flow.results.size())
                                             : std::span(flow.sources.data(), flow.sources.size());
    const bool has_tags =
        !of_warp(warp).stack.empty() || (!loads && std::ranges::any_of(values, [&](Slot slot) {
            return of_register(warp, slot).tagged != 0;
        }));
    const bool is_generic = flow.space == ptx::Space::generic;
    for (const Slot result : flow.results) {
        set_register(warp, result, warp.lanes, no_tags);
    }
    hardware::for_each_lane(
        has_tags && (is_generic || flow.space == ptx::Space::local) ? warp.lanes : 0,
        [&](int lane) {
            const std::uint64_t pointer =
                (flow.address != no_slot ? warp.values<std::uint64_t>(flow.address)[lane]
                                         : warp.frame->stack) +
                flow.offset;
            std::uint64_t offset = pointer - (is_generic ? local_window : 0);
            for (std::size_t i = 0; i < values.size() && offset < Warp::most_stack_bytes;
                 ++i, offset += flow.type.bytes()) {
                if (loads) {
                    set_register(warp, values[i], 1U << lane,
                                 of_stack(warp, lane, offset, flow.type.bytes()));
                } else {
                    set_stack(warp, lane, offset, flow.type.bytes(),
                              of_register(warp, values[i]).of[lane]);
                }
            }
        });
}

// A bad element of A spoils its row of the result, and one of B its column.
void ValueTags::follow_product(const Flow& flow, const Warp& warp) {
    std::array<Tag, 16> rows{};
    std::array<Tag, 8> columns{};
    const std::size_t factors = flow.registers_of_a + flow.registers_of_b;
    for (std::size_t i = 0; i < factors; ++i) {
        const LaneTags& tags = of_register(warp, flow.sources[i]);
        hardware::for_each_lane(tags.tagged, [&](int lane) {
            (i < flow.registers_of_a ? rows[i % flow.bands * 8 + lane / 4] : columns[lane / 4]) =
                tags.of[lane];
        });
    }
    const bool adds =
        (flow.adds_if == no_slot || (warp.predicate(flow.adds_if) & warp.lanes) != 0) &&
        flow.sources.size() - factors == flow.results.size();
    const bool has_bad_factor = std::ranges::max(rows) != 0 || std::ranges::max(columns) != 0;
    const std::size_t in_band = flow.results.size() / flow.bands;
    for (std::size_t i = 0; i < flow.results.size(); ++i) {
        LaneTags tags = adds ? of_register(warp, flow.sources[factors + i]) : no_tags;
        hardware::for_each_lane(has_bad_factor ? all_lanes : tags.tagged, [&](int lane) {
            const Tag of_factors =
                has_bad_factor ? std::max(rows[i / in_band * 8 + lane / 4],
                                          columns[std::size_t{2} * (lane % 4) + i % in_band % 2])
                               : 0;
            tags.set(lane, computed(tags.of[lane] != 0 ? tags.of[lane] : of_factors,
                                    main_op(flow, warp)));
        });
        set_register(warp, flow.results[i], warp.lanes, tags);
    }
}

// exp(-infinity) and 1 / (1 + exp(100)) are right answers. A division by a sum that has overflowed
// is not.
void ValueTags::follow_rounding(const Flow& flow, const Warp& warp) {
    using enum BadValue::Cause;
    const Slot slot = flow.results[0];
    const LaneTags tags = of_register(warp, slot);
    hardware::for_each_lane(
        tags.tagged != 0 ? tags.tagged & warp.lanes & ~non_finite_lanes(warp, slot, flow.type) : 0,
        [&](int lane) {
            const BadValue& old = value(tags.of[lane]);
            if (old.cause == overflow && flow.is_of_division) {
                set_register(warp, slot, 1U << lane, tag_for(nullptr, tags.of[lane], [&] {
                                 return BadValue{absorbed, old.what, old.made};
                             }));
            } else if (old.cause == overflow || old.cause == non_finite) {
                set_register(warp, slot, 1U << lane, no_tags);
            }
        });
}

void ValueTags::follow_call(const Op& op, const Warp& warp) {
    if (op.details == nullptr || of_warp(warp).stack.empty()) {
        return;
    }
    const std::uint32_t own = warp.frame->stack;
    const auto& functions = warp.block.program().functions;
    const bool is_maths = gives_float(op.details->text);
    hardware::for_each_lane(warp.lanes, [&](int lane) {
        const auto callee = op.details->text.empty()
                                ? functions.find(warp.values<std::uint64_t>(op.slots[0])[lane])
                                : functions.end();
        Tag result = 0;
        for (std::size_t i = 0; i < op.details->arguments.size(); ++i) {
            const auto [offset, bytes] = op.details->arguments[i];
            if (callee != functions.end() && i < callee->second.parameters.size()) {
                copy_stack(warp, lane,
                           warp.frame->stack_end() + callee->second.parameters[i].offset,
                           own + offset, bytes);
            }
            result = result == 0 && is_maths
                         ? computed(of_stack(warp, lane, own + offset, bytes), op)
                         : result;
        }
        set_stack(warp, lane, own + op.details->result.offset, op.details->result.bytes, result);
    });
}

void ValueTags::follow(const Flow& flow, const Warp& warp) {
    using enum Flow::Kind;
    switch (flow.kind) {
    case loads:
    case stores:
        return follow_on_stack(flow, warp);
    case multiplies:
        return follow_product(flow, warp);
    case rounds:
        return follow_rounding(flow, warp);
    case calls:
        return follow_call(main_op(flow, warp), warp);
    case returns:
        return hardware::for_each_lane(
            warp.frame->caller != nullptr && !of_warp(warp).stack.empty() ? warp.lanes : 0,
            [&](int lane) {
                const StackPart to = warp.frame->call->details->result,
                                from = warp.frame->function->result;
                copy_stack(warp, lane, warp.frame->caller->stack + to.offset,
                           warp.frame->stack + from.offset, std::min(to.bytes, from.bytes));
            });
    case shuffles: // once the lanes have met
        return;
    default:
        break;
    }
    Lanes tagged = 0;
    for (const Slot source : flow.sources) {
        tagged |= of_register(warp, source).tagged;
    }
    LaneTags tags;
    hardware::for_each_lane(flow.kind == forgets || flow.results.empty() ? 0 : tagged & warp.lanes,
                            [&](int lane) { tags.set(lane, result_of(flow, warp, lane)); });
    for (const Slot result : flow.results) {
        set_register(warp, result, warp.lanes, tags);
    }
}

void ValueTags::shuffle(const Flow& flow, const LanesShuffle& event) {
    const LaneTags& sources = of_register(event.warp, flow.sources[0]);
    LaneTags tags;
    hardware::for_each_lane(sources.tagged != 0 ? event.lanes : 0, [&](int lane) {
        tags.set(lane, (event.lanes >> event.sources[lane] & 1) != 0
                           ? sources.of[event.sources[lane]]
                           : 0);
    });
    for (std::size_t i = 0; i < flow.results.size(); ++i) {
        set_register(event.warp, flow.results[i], event.lanes, i == 0 ? tags : no_tags);
    }
}

} // namespace gpulab::emulator
