// Where a GPU would find what a request asks for, and what that costs.
//
// Here warps run one after another, and on a GPU side by side. So a line stays in the L1 cache for
// a number of each warp's requests, and a load may wait for one that another warp has started.
#pragma once

#include "demand.h"

#include "../engine/events.h"

#include <gpu_figures.h>

#include <map>

namespace gpulab::emulator {

// Who makes a request. Times count from the start of its block.
struct Requester {
    std::uint32_t block; // a new number for each
    std::uint32_t wave;  // blocks of one wave run at the same time
    double time;
    std::uint32_t& sectors; // that its warp has brought into the L1 cache
    bool joins_atomics;
};

class Caches {
public:
    explicit Caches(const GpuFigures& gpu) : gpu_(gpu) {}

    void start_launch(double l1_bytes_of_a_warp, double warps_in_wave, bool keeps_l2);
    // Of global memory. Returns its latency.
    double serve(const Access& access, const Requester& from, Demand& demand);

    // For a launch that is `scale` times what was seen, in waves of this many blocks.
    double dram_bytes(double scale, double wave) const;
    double longest_queue(double scale) const;

private:
    struct Piece {
        std::uintptr_t line;
        unsigned sectors = 0; // a bit for each
        unsigned turns = 0;   // the most lanes at one address
    };
    struct InL1 {
        std::uintptr_t line;
        std::uint32_t block, position;
        float ready;
        std::uint8_t sectors, warp;
    };
    struct InL2 {
        std::uintptr_t line;
        std::uint32_t used, wave, first_block;
        float ready, queue;
        std::uint8_t sectors, dirty;
    };
    struct Traffic {
        double size = 0, read = 0, written = 0;
        double read_again = 0; // the part of `read` that a warp had already read itself
    };

    InL2& in_l2(std::uintptr_t line, const Requester& from);
    double fetch(InL2& line, unsigned sectors, const Requester& from, Demand& demand);
    double load(const Access& access, const Piece& piece, const Requester& from, Demand& demand);
    void write(InL2& line, unsigned sectors, Demand& demand);
    double update(const Piece& piece, unsigned turns, const Requester& from, Demand& demand);

    const GpuFigures& gpu_;
    std::vector<InL1> l1_;
    std::vector<InL2> l2_;
    std::uint32_t l1_sectors_ = 0; // for each warp
    double l2_sectors_ = 0;        // the same
    std::uint32_t l2_clock_ = 1;   // counts the sectors that have come in
    std::uint32_t first_block_ = 0;
    std::map<std::uintptr_t, Traffic> traffic_;        // by buffer
    std::map<std::uintptr_t, std::uintptr_t> numbers_; // of the buffers, in the order of first use
    Traffic* current_ = nullptr;
    std::array<double, 2> queues_{}; // at a line of one block, and at one that several share
};

} // namespace gpulab::emulator
