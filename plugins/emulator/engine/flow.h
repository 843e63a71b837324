// How an instruction passes values on. With that, a check can follow a bad value to where it
// matters.
#pragma once

#include "../ptx/program.h"

#include <boost/container/small_vector.hpp>

namespace gpulab::emulator {

// Where a value of each lane is, as an offset among a warp's registers.
using Slot = std::uint32_t;
constexpr Slot no_slot = ~0U; // for an operand that is not a register

struct Flow {
    enum class Kind : std::uint8_t {
        forgets, // its results owe nothing to its sources, or nothing that is followed
        copies,
        mixes, // the bits of its sources, of which it may use only some
        computes,
        tests, // it computes a truth or an integer from floats
        selects,
        both,   // of two truths
        either, // the same
        loads,
        stores,
        shuffles,
        multiplies, // matrices. The sources are A, B and C
        rounds,     // it stands after a computation with floats, and has its result
        branches,
        calls,
        returns
    };

    Kind kind = Kind::forgets;
    std::size_t first_op = 0;
    std::size_t last_op = 0;
    boost::container::small_vector<Slot, 2> results{};
    boost::container::small_vector<Slot, 4> sources{};
    ptx::Type type{};

    // For an access. With no register, the offset is on the function's part of the stack.
    Slot address = no_slot;
    ptx::Space space = ptx::Space::generic;
    std::int64_t offset = 0;

    // For a product.
    unsigned registers_of_a = 0;
    unsigned registers_of_b = 0;
    unsigned bands = 0;     // of 8 rows
    Slot adds_if = no_slot; // a truth that says whether C counts

    // For a rounding.
    bool is_of_division = false;
};

} // namespace gpulab::emulator
