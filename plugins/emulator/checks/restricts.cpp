#include "restricts.h"

#include "../engine/block.h"
#include "../engine/report.h"

#include <fmt/format.h>

#include <set>

namespace gpulab::emulator {

void Restricts::on(const GridStarts& event) {
    launch_ = event.launch.place;
    std::set<std::uintptr_t> buffers;
    for (const void* pointer : event.launch.arguments.pointers(*event.launch.kernel)) {
        const std::optional<Buffer> buffer = buffer_near(reinterpret_cast<std::uintptr_t>(pointer));
        may_overlap_ |= buffer && !buffers.insert(buffer->start).second;
    }
}

// To read an element and then overwrite it is forbidden too, but gives the right answer wherever
// the new value depends on the old.
void Restricts::check(const Access& access, Area& area) {
    constexpr std::size_t most_pages = 16'384;
    const Op& op = access.op;
    const std::size_t number = std::ranges::find(ops_, &op) - ops_.begin();
    if (number == ops_.size()) {
        ops_.push_back(&op);
    }
    const auto clashes = [&](std::uint16_t use) {
        return use != 0 && ops_[use]->pointer != op.pointer &&
               (op.is_restricted || ops_[use]->is_restricted);
    };
    hardware::for_each_lane(access.lanes, [&](int lane) {
        const Region range = access.range(lane);
        const std::span bytes =
            std::span(pages_[range.start / page]).subspan(range.start % page, range.size);
        const bool is_certain = clashes(bytes[0].write);
        if ((is_certain || (access.writes() && clashes(bytes[0].read))) &&
            (!finding_ || (is_certain && finding_->severity == Severity::warning))) {
            const Op& other = *ops_[is_certain ? bytes[0].write : bytes[0].read];
            finding_ = finding_of(
                is_certain ? Severity::error : Severity::warning, "overlapping_pointers",
                fmt::format("{} through the kernel's argument {}, and it is {} through argument "
                            "{}{}, although __restrict__ promises that the two do not overlap",
                            LaneAccess{access, area, static_cast<unsigned>(lane), access.writes()}
                                .sentence(),
                            unsigned{op.pointer}, is_certain ? "written" : "read",
                            unsigned{other.pointer}, at(other.site->place)),
                {op.site->place, other.site->place, launch_},
                "The compiler may reorder or drop these accesses. Remove __restrict__, or pass "
                "separate buffers.");
        }
        for (Uses& uses : bytes) {
            (access.writes() ? uses.write : uses.read) = number;
        }
    });
    if (pages_.size() > most_pages) {
        pages_.clear();
    }
}

void Restricts::on(const GridEnds& /*event*/) {
    if (finding_) {
        report().add(std::move(*finding_));
    }
    *this = {};
}

} // namespace gpulab::emulator
