// Makes a Program of a kernel's PTX.
#pragma once

#include "program.h"

#include "../ptx/program.h"

namespace gpulab::emulator {

class Module;

// What a name in PTX stands for.
struct Symbol {
    std::uintptr_t address = 0; // 0 if nothing has the name
    // Only for a function:
    const Module* module = nullptr;
    const ptx::Function* function = nullptr;
};

// One compilation of one file, among the others of its program.
class Module {
public:
    explicit Module(std::string_view text) : ptx(ptx::parse_module(text)) {}
    Module(const Module&) = delete;
    Module& operator=(const Module&) = delete;
    virtual ~Module() = default;

    // Not for shared variables, which have a place in each block.
    virtual Symbol find(std::string_view name) const = 0;
    // All that its code may call through a pointer.
    virtual std::vector<Symbol> functions() const = 0;

    const ptx::Module ptx;
    std::uint32_t first_statement = 0; // added to their numbers, for the debugger
};

Program load_program(const Symbol& kernel, bool is_checked);

// Where each parameter of a kernel is, among its arguments.
std::vector<StackPart> lay_out_parameters(const ptx::Function& kernel);

} // namespace gpulab::emulator
