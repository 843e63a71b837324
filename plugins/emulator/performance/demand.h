// How much of each part of a GPU some work takes up, in cycles.
#pragma once

#include <algorithm>
#include <array>
#include <functional>

namespace gpulab::emulator {

// Each multiprocessor has its own of those before `l2`. A stall is a wait for a result.
enum class Unit {
    issue,
    logic,
    floats,
    doubles,
    special,
    tensor,
    l1,
    shared,
    shared_atomics,
    port,
    l2,
    dram,
    atomics,
    stall
};

struct Demand {
    std::array<double, static_cast<int>(Unit::stall) + 1> cycles{};

    double& operator[](Unit unit) { return cycles[static_cast<int>(unit)]; }
    double operator[](Unit unit) const { return cycles[static_cast<int>(unit)]; }
    void add(const Demand& other, double times = 1) {
        std::ranges::transform(cycles, other.cycles, cycles.begin(),
                               [&](double own, double more) { return own + times * more; });
    }

    // The L1 cache and shared memory are one piece of hardware.
    double of_hardware(Unit unit) const {
        const double all =
            (*this)[Unit::l1] + (*this)[Unit::shared] + (*this)[Unit::shared_atomics];
        const bool is_most = (*this)[unit] == std::max({(*this)[Unit::l1], (*this)[Unit::shared],
                                                        (*this)[Unit::shared_atomics]});
        return unit >= Unit::l1 && unit <= Unit::shared_atomics && is_most ? all : (*this)[unit];
    }
    // Of the units before `end`.
    Unit busiest(Unit end) const {
        Unit found = Unit::issue;
        for (int i = 1; i < static_cast<int>(end); ++i) {
            found = of_hardware(static_cast<Unit>(i)) > of_hardware(found) ? static_cast<Unit>(i)
                                                                           : found;
        }
        return found;
    }
};

} // namespace gpulab::emulator
