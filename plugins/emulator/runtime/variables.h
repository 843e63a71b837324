// The __device__, __constant__ and __managed__ variables, and the other data beside a program's
// code.
#pragma once

#include "../engine/region.h"

#include <emulator/abi.h>

#include <optional>
#include <string>
#include <vector>

namespace gpulab::emulator {

// It has GPULAB_EMULATOR_VARIABLE_MARGIN unused bytes on either side.
struct Variable : Region {
    std::uint64_t kind; // a GPULAB_EMULATOR_..._VARIABLE
    std::string symbol;
    bool is_published = false; // the host has been given its address on the device

    // "the variable 'total'"
    std::string name() const;
};

void add_variable(Variable variable);
// The variable that the address is in, or in the margins of.
std::optional<Variable> variable_near(std::uintptr_t address);
std::vector<Region> managed_variables();
void publish_variable(std::uintptr_t address);

// Memory for what the compiler has made, such as a string or a table of virtual functions.
Region add_table(std::size_t bytes);
std::optional<Region> table_at(std::uintptr_t address);

// The part of a program or a shared object that holds the address.
std::optional<Region> static_data_at(std::uintptr_t address);

} // namespace gpulab::emulator
