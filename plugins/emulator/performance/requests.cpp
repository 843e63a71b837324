#include "requests.h"

#include <algorithm>

namespace gpulab::emulator {
namespace {

using hardware::for_each_lane;
using hardware::warp_size;

constexpr unsigned banks = 32;
constexpr unsigned bank_bytes = 4;

struct Spread {
    unsigned addresses = 1;
    unsigned sectors = 1;
    unsigned most_at_address = 1;
    unsigned repeats = 0; // summed over the sectors: the lanes on its busiest address, less one
};

Spread spread_of(const Request& request) {
    std::array<std::uintptr_t, warp_size> sorted;
    std::size_t count = 0;
    for_each_lane(request.lanes, [&](int lane) { sorted[count++] = request.addresses[lane]; });
    if (!std::is_sorted(sorted.begin(), sorted.begin() + count)) {
        std::sort(sorted.begin(), sorted.begin() + count);
    }
    Spread spread;
    unsigned at_address = 0;
    unsigned most_in_sector = 0;
    for (std::size_t i = 1; i < count; ++i) {
        if (sorted[i] != sorted[i - 1]) {
            const bool is_new_sector = sorted[i] / sector_bytes != sorted[i - 1] / sector_bytes;
            ++spread.addresses;
            spread.sectors += is_new_sector ? 1 : 0;
            most_in_sector = is_new_sector ? 0 : most_in_sector;
            at_address = 0;
        } else if (++at_address > most_in_sector) {
            ++most_in_sector;
            ++spread.repeats;
            spread.most_at_address = std::max(spread.most_at_address, at_address + 1);
        }
    }
    return spread;
}

// The most different words that these lanes ask of one bank. A wide access is aligned, so its first
// word stands for the others.
unsigned ways(const Request& request, unsigned lanes) {
    std::array<std::array<std::uintptr_t, banks>, warp_size> words;
    std::array<std::uint8_t, banks> counts{};
    unsigned most = 0;
    for_each_lane(lanes, [&](int lane) {
        const std::uintptr_t word = request.addresses[lane] / bank_bytes;
        const unsigned bank = word % banks;
        unsigned at = 0;
        while (at < counts[bank] && words[at][bank] != word) {
            ++at;
        }
        if (at == counts[bank]) {
            words[at][bank] = word;
            most = std::max<unsigned>(most, ++counts[bank]);
        }
    });
    return most;
}

// The usual request of shared memory, in which no two words can have the same bank.
bool is_within_one_row(const Request& request) {
    const std::uintptr_t first =
        request.addresses[std::countr_zero(request.lanes)] / bank_bytes * bank_bytes;
    std::uintptr_t offsets = 0;
    for (std::size_t lane = 0; lane < warp_size; ++lane) {
        offsets |= request.addresses[lane] - first;
    }
    return offsets < std::uintptr_t{banks} * bank_bytes;
}

bool pairs_share_addresses(const Request& request, int distance) {
    bool share = true;
    for_each_lane(request.lanes, [&](int lane) {
        const int other = lane ^ distance;
        share &= (request.lanes >> other & 1) == 0 ||
                 request.addresses[other] == request.addresses[lane];
    });
    return share;
}

} // namespace

Cost sectors(const Request& request, bool is_atomic) {
    if (request.is_consecutive && request.lanes == ~0U) {
        const unsigned whole = warp_size * request.bytes / sector_bytes;
        return {whole + (request.addresses[0] % sector_bytes != 0 ? 1 : 0), whole};
    }
    const Spread spread = spread_of(request);
    const unsigned ideal = (spread.addresses * request.bytes + sector_bytes - 1) / sector_bytes;
    const unsigned repeats = is_atomic ? spread.repeats : 0;
    return {spread.sectors + repeats, std::min(ideal, spread.sectors) + repeats};
}

// A wavefront carries 128 bytes, so wide accesses are served half or a quarter of a warp at a time.
// Two lanes that load the same address need only one place in it.
Cost wavefronts(const Request& request, bool is_load) {
    if (request.bytes <= bank_bytes &&
        ((request.is_consecutive && request.bytes == bank_bytes) || is_within_one_row(request))) {
        return {1, 1};
    }
    unsigned width = banks * bank_bytes / std::max(request.bytes, bank_bytes);
    if (is_load && width < warp_size &&
        (pairs_share_addresses(request, 1) || pairs_share_addresses(request, 2))) {
        width *= 2;
    }
    Cost cost;
    for (unsigned first = 0; first < warp_size; first += width) {
        if (const unsigned lanes = request.lanes & ~0U >> (warp_size - width) << first;
            lanes != 0) {
            cost.actual += ways(request, lanes);
            ++cost.ideal;
        }
    }
    return cost;
}

unsigned most_at_one_address(const Request& request) {
    return spread_of(request).most_at_address;
}

unsigned collisions(const Request& request) {
    return std::popcount(request.lanes) - spread_of(request).addresses;
}

} // namespace gpulab::emulator
