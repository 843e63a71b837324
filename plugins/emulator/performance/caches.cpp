#include "caches.h"

#include "requests.h"

#include <boost/container/static_vector.hpp>

#include <cmath>

namespace gpulab::emulator {
namespace {

constexpr unsigned line_bytes = 128;

} // namespace

void Caches::start_launch(double l1_bytes_of_a_warp, double warps_in_wave, bool keeps_l2) {
    l1_.resize(32'749); // primes, so that no stride is unlucky
    l2_.resize(524'287);
    l1_sectors_ = static_cast<std::uint32_t>(l1_bytes_of_a_warp / sector_bytes);
    l2_sectors_ = gpu_.l2_bytes / 2 / sector_bytes / warps_in_wave;
    l2_clock_ += keeps_l2 ? 0 : static_cast<std::uint32_t>(gpu_.l2_bytes / sector_bytes);
    traffic_.clear();
    if (!keeps_l2) {
        numbers_.clear();
    }
    queues_ = {};
    first_block_ = 0;
}

// What all multiprocessors read may be held twice, so only half of the cache is counted on.
Caches::InL2& Caches::in_l2(std::uintptr_t line, const Requester& from) {
    InL2& entry = l2_[line % l2_.size()];
    if (entry.line != line || l2_clock_ - entry.used > gpu_.l2_bytes / 2 / sector_bytes) {
        entry = {line};
    }
    if (entry.first_block < first_block_) {
        entry.first_block = from.block;
        entry.queue = 0;
    }
    entry.used = l2_clock_;
    return entry;
}

double Caches::fetch(InL2& line, unsigned sectors, const Requester& from, Demand& demand) {
    const int missing = std::popcount(sectors & ~unsigned{line.sectors});
    if (missing == 0) {
        return line.wave == from.wave ? std::clamp(line.ready - from.time, gpu_.l2_latency,
                                                   std::max(gpu_.l2_latency, gpu_.dram_latency))
                                      : gpu_.l2_latency;
    }
    const double bytes =
        std::max<double>(missing * sector_bytes, gpu_.dram_scattered_ns * gpu_.dram_bytes_per_ns);
    // Memory is read in pairs of sectors.
    const unsigned pairs = sectors | (sectors & 5) << 1 | (sectors & 10) >> 1;
    l2_clock_ += std::popcount(pairs & ~unsigned{line.sectors});
    line.sectors |= pairs;
    line.wave = from.wave;
    line.ready = static_cast<float>(from.time + gpu_.dram_latency);
    current_->read += bytes;
    demand[Unit::dram] += bytes / gpu_.dram_bytes_per_ns * gpu_.clock_ghz;
    return gpu_.dram_latency;
}

double Caches::load(const Access& access, const Piece& piece, const Requester& from,
                    Demand& demand) {
    InL1& near = l1_[piece.line % l1_.size()];
    const auto distance =
        static_cast<std::uint32_t>(std::abs(std::int64_t{from.sectors} - near.position));
    // Other warps are at about the same place in their own work, give or take much.
    const std::uint32_t reach = near.warp == access.warp ? l1_sectors_ : 8 * l1_sectors_;
    // While this warp was away from the line, all the others filled the L2 cache too.
    const bool has_left_l2 = near.line == piece.line && near.block == from.block &&
                             near.warp == access.warp && distance > l2_sectors_ &&
                             current_->size > gpu_.l2_bytes / 2;
    if (near.line != piece.line || near.block != from.block || distance > reach ||
        access.strength.is_strong) {
        near = {piece.line, from.block};
    }
    const unsigned missing = piece.sectors & ~unsigned{near.sectors};
    from.sectors += std::popcount(near.warp == access.warp ? missing : piece.sectors);
    near.position = from.sectors;
    near.warp = access.warp;
    if (missing == 0) {
        return std::min(near.ready - from.time, gpu_.dram_latency);
    }
    const double bytes = std::popcount(missing) * sector_bytes;
    demand[Unit::port] += bytes / gpu_.l2_bytes_per_cycle;
    demand[Unit::l2] +=
        std::max(bytes / gpu_.l2_bytes_per_ns, gpu_.l2_scattered_load_ns) * gpu_.clock_ghz;
    InL2& far = in_l2(piece.line, from);
    const bool is_read_again = has_left_l2 && far.first_block == from.block;
    const double read = current_->read;
    far.sectors &= is_read_again ? ~missing : ~0U;
    const double latency = fetch(far, missing, from, demand);
    current_->read_again += is_read_again ? current_->read - read : 0;
    near.sectors |= missing;
    near.ready = static_cast<float>(from.time + latency);
    return latency;
}

void Caches::write(InL2& line, unsigned sectors, Demand& demand) {
    const int fresh = std::popcount(sectors & ~unsigned{line.dirty});
    l2_clock_ += std::popcount(sectors & ~unsigned{line.sectors});
    line.sectors |= sectors;
    line.dirty |= sectors;
    current_->written += fresh * sector_bytes;
    demand[Unit::dram] += fresh * sector_bytes / gpu_.dram_bytes_per_ns * gpu_.clock_ghz;
    demand[Unit::port] += std::popcount(sectors) * sector_bytes / gpu_.l2_bytes_per_cycle;
}

// The atomics of one line wait for each other.
double Caches::update(const Piece& piece, unsigned turns, const Requester& from, Demand& demand) {
    InL2& line = in_l2(piece.line, from);
    const double latency = fetch(line, piece.sectors, from, demand),
                 sectors = std::popcount(piece.sectors);
    write(line, piece.sectors, demand);
    const double wait = turns *
                        std::max(gpu_.address_atomic_ns, gpu_.line_atomic_ns * sectors / 4) *
                        gpu_.clock_ghz;
    line.queue += static_cast<float>(wait);
    double& longest = queues_[line.first_block == from.block ? 0 : 1];
    longest = std::max<double>(longest, line.queue);
    demand[Unit::atomics] += (sectors + turns - 1) * gpu_.scattered_atomic_ns * gpu_.clock_ghz;
    return latency + wait;
}

double Caches::serve(const Access& access, const Requester& from, Demand& demand) {
    first_block_ = first_block_ == 0 ? from.block : first_block_;
    current_ = &traffic_[access.memory->start];
    current_->size = static_cast<double>(access.memory->size);
    // Buffers lie elsewhere in each run, and an estimate must repeat.
    const std::uintptr_t number =
        numbers_.try_emplace(access.memory->start, numbers_.size() + 1).first->second;
    const std::uintptr_t shift =
        number * 0x3'779b'9780 - access.memory->start / line_bytes * line_bytes;
    boost::container::static_vector<std::uintptr_t, hardware::warp_size> addresses;
    hardware::for_each_lane(access.lanes,
                            [&](int lane) { addresses.push_back(access.addresses[lane] + shift); });
    if (!std::ranges::is_sorted(addresses)) {
        std::sort(addresses.begin(), addresses.end());
    }
    boost::container::static_vector<Piece, hardware::warp_size> pieces;
    for (unsigned i = 0, repeats = 0; i < addresses.size(); ++i) {
        if (i == 0 || addresses[i] / line_bytes != pieces.back().line) {
            pieces.push_back({addresses[i] / line_bytes});
        }
        repeats = i != 0 && addresses[i] == addresses[i - 1] ? repeats + 1 : 1;
        pieces.back().sectors |= 1 << addresses[i] % line_bytes / sector_bytes;
        pieces.back().turns = std::max(pieces.back().turns, repeats);
    }
    double cycles = 0, latency = gpu_.l1_latency;
    if (access.issuer < 0) {
        const Request request{access.lanes, access.bytes, access.addresses, access.is_consecutive};
        cycles = std::max<double>(wavefronts(request, !access.writes()).actual,
                                  static_cast<double>(pieces.size()) * gpu_.l1_line_cycles);
        demand[Unit::l1] += cycles;
    }
    for (const Piece& piece : pieces) {
        if (!access.writes()) {
            latency = std::max(latency, load(access, piece, from, demand));
        } else if (access.reads()) {
            const bool are_joined = from.joins_atomics && addresses.front() == addresses.back();
            latency = std::max(latency, update(piece, are_joined ? 1 : piece.turns, from, demand));
        } else {
            write(in_l2(piece.line, from), piece.sectors, demand);
            demand[Unit::l2] +=
                std::max(std::popcount(piece.sectors) * sector_bytes / gpu_.l2_bytes_per_ns,
                         gpu_.l2_scattered_store_ns) *
                gpu_.clock_ghz;
        }
    }
    // A request waits for the slowest of its lines.
    const double spread =
        std::log2(pieces.size()) / 5 * (gpu_.scattered_latency / gpu_.dram_latency - 1);
    return latency * (latency >= gpu_.l2_latency ? 1 + spread : 1) + cycles;
}

// A sample cannot see all that blocks share. If it seems that a buffer is read many times over, the
// blocks of a wave are taken to share it as the rows and columns of a square.
double Caches::dram_bytes(double scale, double wave) const {
    double read = 0, written = 0;
    for (const auto& [start, traffic] : traffic_) {
        const auto whole = [&, size = traffic.size](double seen) {
            const double shared = size < gpu_.l2_bytes / 2 ? 0 : seen * scale / std::sqrt(wave);
            return std::min(seen * scale, std::max({seen, size, shared}));
        };
        read += whole(traffic.read - traffic.read_again) + traffic.read_again * scale;
        written += whole(traffic.written);
    }
    return read + std::max(written - gpu_.unwritten_bytes, 0.0);
}

double Caches::longest_queue(double scale) const {
    return std::max(queues_[0], queues_[1] * scale);
}

} // namespace gpulab::emulator
