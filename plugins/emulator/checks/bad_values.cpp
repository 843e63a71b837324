#include "bad_values.h"

#include "../engine/block.h"
#include "../engine/report.h"

#include <fmt/format.h>

#include <sstream>

namespace gpulab::emulator {

Finding BadValues::explain(Severity severity, Tag tag, const std::string& use, Place place) const {
    const BadValue& value = tags_.value(tag);
    if (!value.is_undefined()) {
        return warning(
            "not_finite",
            fmt::format(
                "{} makes an infinity or a NaN from finite numbers, and {} a value that {}{}",
                value.what, use,
                value.cause == Cause::absorbed ? "was divided by it" : "comes from it", at(place)),
            {value.made, place},
            value.cause == Cause::non_finite
                ? "Look for a division by zero, a root or a logarithm of a negative number, or a "
                  "result that is too large. In a softmax, subtract the largest value first."
                : "The result is too large for its type. A half ends at 65,504, so keep sums in a "
                  "float.");
    }
    const Place first =
        value.cause == Cause::unwritten ? value.made : value.computed.value_or(place);
    return finding_of(
        severity, "unwritten",
        fmt::format("{} a value{} that {} {}", use, first == place ? "" : at(place),
                    value.computed ? "is computed from" : "comes from", value.what),
        {first, value.made, place},
        value.cause == Cause::variable
            ? "A local variable does not start as zero. Give it a value where it is declared, "
              "or a fragment with fill_fragment."
        : value.cause == Cause::other_thread
            ? "Use the result only in that thread. For the others, let it store the result in "
              "shared memory before a barrier."
            : "Shared memory does not start as zeros, and zero times what it holds may be a "
              "NaN. Write every element that is read, with a zero where there is no data.");
}

template <class Use>
void BadValues::hold(Severity severity, Tag tag, Place place, Use use) {
    const BadValue& value = tags_.value(tag);
    const std::tuple key(value.made.file, value.made.line, value.is_undefined());
    const auto known = held_.find(key);
    const bool is_first_of_kind =
        value.is_undefined() ||
        std::ranges::all_of(held_, [](const auto& one) { return std::get<2>(one.first); });
    if (value.made.line != 0 &&
        (known == held_.end() ? is_first_of_kind : known->second.severity < severity)) {
        held_.insert_or_assign(key, explain(severity, tag, use(), place));
    }
}

void BadValues::on(const UndefinedValue& event) {
    event.warp.block.follows_values = true;
    const Tag tag = tags_.tag_for(&event.op, 0, [&] {
        std::istringstream lines(event.op.details->text);
        std::string path, what;
        unsigned line = 0;
        std::getline(std::getline(lines, path) >> line >> std::ws, what);
        return BadValue{event.is_of_variable ? Cause::variable : Cause::other_thread, what,
                        Site::at(path, line, 0).place};
    });
    tags_.set_register(event.warp, event.op.slots[0], event.lanes, tag);
}

// Poison is large, so what is computed from an undefined value may well overflow.
void BadValues::on(const NonFiniteValue& event) {
    event.warp.block.follows_values = true;
    const Lanes lanes = event.lanes & ~tags_.of_register(event.warp, event.slot).tagged;
    const Tag tag = lanes == 0 ? 0 : tags_.tag_for(&event.op, 0, [&] {
        return BadValue{event.is_overflow ? Cause::overflow : Cause::non_finite, "this line",
                        event.op.site->place};
    });
    tags_.set_register(event.warp, event.slot, lanes, tag);
}

void BadValues::on(const Flow& flow, const Warp& warp) {
    const bool branches = flow.kind == Flow::Kind::branches;
    const bool has_address = flow.kind == Flow::Kind::loads || flow.kind == Flow::Kind::stores;
    const LaneTags& tags = tags_.of_register(warp, branches      ? flow.sources[0]
                                                   : has_address ? flow.address
                                                                 : no_slot);
    if (const Lanes lanes = tags.tagged & warp.lanes; lanes != 0) {
        const int lane = std::countr_zero(lanes);
        const Tag tag = tags.of[lane];
        const Site& site = *warp.block.program().ops[flow.last_op].site;
        const Cause cause = tags_.value(tag).cause;
        // A library may sort or compare items that it then leaves unused.
        if (cause < Cause::unwritten && !site.is_in_library && site.place.line != 0) {
            if (branches) {
                hold(Severity::warning, tag, site.place,
                     [&] { return warp.thread_name(lane) + " branches on"; });
            } else {
                report().fail(
                    {explain(Severity::error, tag,
                             warp.thread_name(lane) + " takes an address from", site.place)});
            }
        }
    }
    tags_.follow(flow, warp);
}

void BadValues::on(const LanesShuffle& event) {
    tags_.shuffle(*event.warp.block.program().flow_of(event.op), event);
}

void BadValues::on(const StackRead& event) {
    const Tag tag = tags_.of_stack(event.warp, event.lane, event.offset, 4);
    if (tag != 0 && event.op.details->text == "vprintf") {
        hold(tags_.value(tag).is_undefined() ? Severity::error : Severity::warning, tag,
             event.op.site->place, [&] { return event.warp.thread_name(event.lane) + " prints"; });
    }
}

void BadValues::load(const Flow& flow, const Access& access, Area& area, Lanes unwritten) {
    const Warp& warp = access.block.warp(access.warp);
    if (unwritten != 0) {
        access.block.follows_values = true;
        const Tag tag = tags_.tag_for(&access.op, 0, [&] {
            return BadValue{Cause::unwritten,
                            fmt::format("a part of {} that no thread has written", area.name),
                            access.op.site->place};
        });
        for (const Slot result : flow.results) {
            tags_.set_register(warp, result, unwritten, tag);
        }
    }
    const auto known = shared_.find(&area);
    hardware::for_each_lane(
        known != shared_.end() && access.block.follows_values ? access.lanes & ~unwritten : 0,
        [&](int lane) {
            const std::span bytes = std::span(known->second.bytes)
                                        .subspan(access.addresses[lane] - area.start, access.bytes);
            const std::size_t size = access.bytes / flow.results.size();
            for (std::size_t i = 0; i < flow.results.size(); ++i) {
                tags_.set_register(warp, flow.results[i], 1U << lane,
                                   tags_.join(bytes.subspan(i * size, size)));
            }
        });
}

// A struct may have padding, and a member that is not used. And a read of unwritten shared memory
// has its own warning.
void BadValues::judge_output(const LaneAccess& access, std::span<const Tag> parts) {
    const bool is_whole = std::ranges::count(parts, 0) == 0 && !access.whole.op.site->is_copy;
    for (const Tag tag : parts) {
        const BadValue& value = tags_.value(tag);
        if (tag != 0 && (!value.is_undefined() || value.computed ||
                         (is_whole && value.cause != Cause::unwritten))) {
            hold(value.is_undefined() ? Severity::error : Severity::warning, tag, access.place(),
                 [&] {
                     return fmt::format(
                         "{} gives {}", access.whole.block.blame(access.thread()),
                         describe_part(access.range(), access.area, access.area.name));
                 });
        }
    }
}

// With no flow, what is stored is good.
Lanes BadValues::store(const Flow* flow, const Access& access, Area& area) {
    const Warp& warp = access.block.warp(access.warp);
    const std::size_t count =
        flow != nullptr && access.action == Action::store
            ? std::min<std::size_t>(flow->sources.size(),
                                    std::max(access.bytes / std::max(flow->type.bytes(), 1U), 1U))
            : 1;
    Lanes tagged = 0, undefined = 0;
    for (std::size_t i = 0; flow != nullptr && i < count; ++i) {
        tagged |= tags_.of_register(warp, flow->sources[i]).tagged & access.lanes;
    }
    if (area.is_shared && tagged != 0) {
        shared_.try_emplace(&area, access.memory->owner).first->second.bytes.resize(area.size);
    }
    const auto known = shared_.find(&area);
    hardware::for_each_lane(
        known != shared_.end() && access.action != Action::update ? access.lanes : tagged,
        [&](int lane) {
            std::array<Tag, 4> parts{};
            for (std::size_t i = 0, size = access.bytes / count; i < count; ++i) {
                parts[i] = flow != nullptr ? tags_.of_register(warp, flow->sources[i]).of[lane] : 0;
                undefined |= Lanes{parts[i] != 0 && tags_.value(parts[i]).cause < Cause::unwritten}
                             << lane;
                if (known != shared_.end()) {
                    std::fill_n(
                        &known->second.bytes[access.addresses[lane] - area.start + i * size], size,
                        parts[i]);
                }
            }
            if (!area.is_shared) {
                judge_output({access, area, static_cast<unsigned>(lane), true},
                             std::span(parts).first(count));
            }
        });
    return undefined;
}

Lanes BadValues::follow(const Access& access, Area& area, Lanes unwritten) {
    const Flow* const flow = access.block.program().flow_of(access.op);
    const auto is = [&](Flow::Kind kind) { return flow != nullptr && flow->kind == kind; };
    if (access.writes()) {
        return store(is(Flow::Kind::stores) && access.block.follows_values ? flow : nullptr, access,
                     area);
    }
    if (area.is_shared && is(Flow::Kind::loads)) {
        load(*flow, access, area, unwritten);
    }
    return 0;
}

void BadValues::on(const BlockEnds& event) {
    tags_.forget(event.block);
    std::erase_if(shared_, [&](const auto& entry) { return entry.second.owner == &event.block; });
}

void BadValues::on(const GridEnds& /*event*/) {
    for (auto& [key, finding] : held_) {
        if (report().sticky_error() == cudaSuccess) {
            const Place place = finding.places[0];
            report().add_once({finding.kind, place},
                              [made = &finding] { return std::move(*made); });
        }
    }
    *this = {};
}

} // namespace gpulab::emulator
