// What an instruction asks of a GPU, for estimates of time.
#pragma once

#include "flow.h"

namespace gpulab::emulator {

struct Effort {
    enum class Kind : std::uint8_t {
        none, // the op is only a part of an instruction
        plain,
        logic, // on integers, which not every unit can do
        floats,
        doubles,
        special, // a root, a logarithm, a conversion or the like
        shuffle,
        product, // of matrices
        double_product,
        warpgroup_product,
        load,
        read_only_load,
        store,
        atomic,
        float_atomic,
        copy, // an asynchronous one
        commit,
        wait_for_groups,
        wait_for_phase,
        branch,
        barrier,
        grid_barrier
    };

    Kind kind = Kind::none;
    float instructions = 0; // of a GPU's own
    // The turns in its unit; for a product, its multiplications of halves; for a wait, the groups
    // that it leaves.
    float amount = 0;
    float chain = 0; // the instructions that wait for each other
    boost::container::small_vector<Slot, 2> results{};
    boost::container::small_vector<Slot, 4> sources{}; // no_slot stands for the arguments of calls
};

} // namespace gpulab::emulator
