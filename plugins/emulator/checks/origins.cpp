#include "origins.h"

#include "history.h"

#include "../engine/report.h"

#include <fmt/format.h>

namespace gpulab::emulator {
namespace {

constexpr std::size_t most_downloads = 16;

bool starts_unwritten(const Area& area) {
    const Use use = area.buffer ? area.buffer->use : Use::lab;
    return area.is_shared || use == Use::device || use == Use::managed || use == Use::heap;
}

bool is_poison_at(Region range) {
    return is_poison({range.data(), range.size});
}

Place origin_of(const Area& area) {
    return area.buffer ? area.buffer->allocated_at : Place();
}

const char* advice_for(const Area& area) {
    return area.is_shared ? "Shared memory does not start as zeros. Let the threads write every "
                            "element that is read, then call __syncthreads()."
                          : "New memory does not start as zeros. Clear it with cudaMemset, or "
                            "copy to it, before the launch.";
}

} // namespace

void Origins::mark_written(Area& area, Region range, std::uint8_t origin) {
    for (std::size_t at = range.start - area.base, end = at + range.size; at < end;) {
        const std::size_t words = at % 4 == 0 ? (end - at) / 4 : 0;
        if (words != 0) {
            std::fill_n(&area.origins[at / 4], words, written | origin);
        } else {
            area.origins[at / 4] = (area.origins[at / 4] & written) | 1 << at % 4 | origin;
        }
        at += words != 0 ? 4 * words : 1;
    }
}

// For a range that held poison. Where writes go unseen, one of them may have stored what looks like
// that. Eight bytes of it will not be chance. The margins of a buffer are poison too.
bool Origins::is_unwritten(const Area& area, Region range) const {
    if (!starts_unwritten(area)) {
        return false;
    }
    for (std::size_t at = range.start - area.base; at != range.end() - area.base; ++at) {
        if ((area.origins[at / 4] >> at % 4 & 1) != 0) {
            return false;
        }
    }
    const Region eight(range.start / 8 * 8, 8);
    return area.is_shared || (!has_unseen_writes_ && area.buffer->use != Use::managed) ||
           range.size >= 8 ||
           (is_poison_at(eight.beside(range, eight.start)) &&
            is_poison_at(eight.beside(range, eight.end() - 1)));
}

Lanes Origins::on(const Access& access, Area& area) {
    Lanes unwritten = 0;
    if (const std::uint64_t block = area.is_shared ? access.memory->owner->rank() + 1 : 0;
        std::exchange(area.origins_block, block) != block) {
        std::fill_n(area.origins.get(), area.span() / 4 + 1, 0);
    }
    // The padding of a struct is never written, and a library may load more than it uses.
    const bool is_used = access.values != nullptr && access.reads() &&
                         access.action != Action::exchange && !access.op.site->is_copy &&
                         (!access.op.site->is_in_library || access.writes());
    if (is_used && !has_failed_call_) {
        hardware::for_each_lane(access.lanes, [&](int lane) {
            if (is_poison({access.values + static_cast<std::size_t>(lane) * access.bytes,
                           access.bytes}) &&
                is_unwritten(area, access.range(lane))) {
                on_read({access, area, static_cast<unsigned>(lane), false});
                unwritten |= Lanes{area.is_shared} << lane;
            }
        });
    }
    if (access.writes()) {
        on_write(access, area);
    }
    return unwritten;
}

void Origins::on_write(const Access& access, Area& area) {
    if (area.has_unwritten_reads) {
        hardware::for_each_lane(access.lanes, [&](int lane) {
            on_update({access, area, static_cast<unsigned>(lane), false});
        });
    }
    if (const int first = std::countr_zero(access.lanes);
        access.is_consecutive && std::has_single_bit((std::uint64_t{access.lanes} >> first) + 1)) {
        return mark_written(area,
                            {access.addresses[first],
                             static_cast<std::size_t>(std::popcount(access.lanes)) * access.bytes},
                            0);
    }
    hardware::for_each_lane(access.lanes, [&](int lane) {
        if (access.bytes == 4) {
            area.origins[(access.addresses[lane] - area.base) / 4] = written;
        } else {
            mark_written(area, access.range(lane), 0);
        }
    });
}

// If the thread has just read there what nothing wrote.
void Origins::on_update(const LaneAccess& access) {
    const UnwrittenRead& read = last_reads_[access.lane];
    if (read.address != access.range().start || read.time != history.now() ||
        read.thread != access.thread()) {
        return;
    }
    if (const auto held = held_.find(read.site); held != held_.end()) {
        held->second.count = 0;
    }
    report().add_once({"unwritten", read.site->place}, [&] {
        return error("unwritten",
                     access.sentence() + " and updates it, but nothing has written it before",
                     {read.site->place, origin_of(access.area)}, advice_for(access.area));
    });
}

void Origins::on_read(const LaneAccess& access) {
    Area& area = access.area;
    const auto describe = [&](Severity severity) {
        return finding_of(severity, "unwritten",
                          access.sentence() +
                              (area.is_shared ? " before any thread of its block has written it"
                                              : ", but nothing has written it"),
                          {access.place().line != 0 ? access.place() : launch_, origin_of(area)},
                          advice_for(area));
    };
    if (access.is_atomic() && !area.is_shared) {
        report().add_once({"unwritten", access.place()}, [&] { return describe(Severity::error); });
        return;
    }
    // The value may go unused, unless the thread goes on to write it back.
    const Site* const site = access.whole.op.site;
    if (!area.is_shared) {
        area.has_unwritten_reads = true;
        last_reads_[access.lane] = {access.range().start, history.now(), access.thread(), site};
    }
    if (const auto known = held_.find(site); known != held_.end()) {
        ++known->second.count;
    } else {
        held_.emplace(site, describe(Severity::warning));
    }
}

void Origins::on(const GridStarts& event) {
    launch_ = event.launch.place;
}

void Origins::on(const GridEnds& /*event*/) {
    for (auto& [site, finding] : std::exchange(held_, {})) {
        if (finding.count != 0 && report().sticky_error() == cudaSuccess &&
            !report().has({"unwritten", site->place})) {
            report().add(std::move(finding));
        }
    }
}

void Origins::on(const MemoryReused& event) {
    Area& area = *areas().global_area(event.memory);
    std::fill_n(event.memory.data(), event.memory.size, poison);
    std::fill_n(&area.origins[(event.memory.start - area.base) / 4], event.memory.size / 4, 0);
}

void Origins::on(const Transfer& transfer) {
    const Area* source = transfer.from.size != 0 ? areas().global_area(transfer.from) : nullptr;
    Area* target = transfer.to.size != 0 ? areas().global_area(transfer.to) : nullptr;
    const bool is_word_for_word =
        source != nullptr && (transfer.to.start | transfer.from.start) % 4 == 0;
    if (transfer.to.size != 0 &&
        (target == nullptr || (target->buffer && target->buffer->is_on_host()))) {
        std::erase_if(downloads_,
                      [&](const Download& old) { return old.to.overlaps(transfer.to); });
        if (is_word_for_word && starts_unwritten(*source) && !has_failed_call_) {
            note_download(transfer, *source);
        }
    }
    if (transfer.to.size == 0 && source != nullptr && !has_failed_call_) {
        on_library_read(transfer.from, *source);
    }
    if (target == nullptr) {
        return;
    }
    const bool is_upload =
        transfer.from.size != 0 &&
        (source == nullptr || (source->buffer && source->buffer->host_may_touch()));
    if (!is_word_for_word) {
        mark_written(*target, transfer.to, is_upload ? from_host : 0);
        return;
    }
    // Where the host may write, what no kernel wrote is the host's.
    const std::uint8_t if_unseen = is_upload ? written | from_host
                                   : starts_unwritten(*source) && !has_unseen_writes_ ? 0
                                                                                      : written;
    const std::uint8_t* from = source->origins.get() + (transfer.from.start - source->base) / 4;
    const std::size_t words = transfer.to.size / 4;
    std::transform(
        from, from + words, target->origins.get() + (transfer.to.start - target->base) / 4,
        [&](std::uint8_t origin) { return (origin & written) != 0 ? origin : if_unseen; });
    mark_written(*target, {transfer.to.start + 4 * words, transfer.to.size % 4},
                 is_upload ? from_host : 0);
}

void Origins::on_library_read(Region range, const Area& area) const {
    for (Region word((range.start + 3) / 4 * 4, 4); word.end() <= range.end(); word.start += 4) {
        if (*word.data() == poison && is_poison_at(word) && is_unwritten(area, word)) {
            report().add_once({"unwritten", work_}, [&] {
                return warning("unwritten",
                               fmt::format("this call reads {}, but nothing has written it",
                                           describe_part(word, area, area.name)),
                               {work_, origin_of(area)}, advice_for(area));
            });
            return;
        }
    }
}

// Copying what nothing wrote is no mistake. Using it afterwards is.
void Origins::note_download(const Transfer& transfer, const Area& source) {
    Download download{transfer.to, {}, *source.buffer, work_, launch_};
    const std::size_t words = transfer.from.size / 4;
    for (std::size_t word = 0; word < words; ++word) {
        const Region range(transfer.from.start + 4 * word, 4);
        if (*range.data() == poison && is_poison_at(range) && is_unwritten(source, range)) {
            download.unwritten.resize(words);
            download.unwritten[word] = true;
        }
    }
    if (!download.unwritten.empty()) {
        host_zone = buffer_zone.holds(transfer.to) ? host_zone : host_zone.joined(transfer.to);
        downloads_.push_front(std::move(download));
        downloads_.resize(std::min(downloads_.size(), most_downloads));
    }
}

void Origins::on(HostAccess& access) {
    if (access.writes || !access.is_value || (access.buffer && access.buffer->freed_at) ||
        !is_poison_at(access.range)) {
        return;
    }
    for (const Download& download : downloads_) {
        const std::size_t word = (access.range.start - download.to.start) / 4;
        if (download.to.holds(access.range) && word < download.unwritten.size() &&
            download.unwritten[word] && is_poison_at({access.range.start / 4 * 4, 4})) {
            report().add_once({"unwritten", access.code, download.copy}, [&] {
                return error(
                    "unwritten",
                    fmt::format("host code reads {}, which was copied{} from a part of {} that "
                                "nothing wrote",
                                describe_part(access.range, download.to, "the host's copy"),
                                at(download.copy), name_of(download.source)),
                    {access.code, download.copy, download.launch},
                    "Make the kernel write every element. Often the grid is too small: round up, "
                    "as in (n + threads - 1) / threads.");
            });
        }
    }
}

} // namespace gpulab::emulator
