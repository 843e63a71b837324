// The parts of those passes.
#pragma once

#include "passes.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <source_owner.h>

#include <map>

namespace gpulab::emulator {

// `pipeline` is in the notation of LLVM's opt.
void run_passes(llvm::Module& module, llvm::StringRef pipeline);
// PTX text, or the host's object file.
std::string generate_code(llvm::Module& module);

std::string path_of(const llvm::DIScope& scope);
Owner owner_of(const llvm::Function& function);

// A copy, so that the caller may change the code as it goes.
template <class Kind>
std::vector<Kind*> all_of_kind(llvm::Module& module) {
    std::vector<Kind*> found;
    for (llvm::Function& function : module) {
        for (llvm::Instruction& instruction : llvm::instructions(function)) {
            if (auto* wanted = llvm::dyn_cast<Kind>(&instruction)) {
                found.push_back(wanted);
            }
        }
    }
    return found;
}

// Calls a function of the emulator that returns nothing.
llvm::CallInst* call_emulator(llvm::IRBuilder<>& builder, llvm::StringRef name,
                              llvm::ArrayRef<llvm::Value*> arguments);
// Adds a rarely taken branch before the instruction, and returns the end of that.
llvm::Instruction* branch_if(llvm::Value* condition, llvm::Instruction& before);

// Gives the code a GPU's meaning, where C++ or LLVM would leave it open.
void lower_device_code(llvm::Module& module);
// The two compilations. Each starts from a copy of the lowered code.
// With -G, the first returns the debugger's tables.
std::string make_checked(llvm::Module& module, bool is_for_debugger);
void make_optimised(llvm::Module& module);
void mark_undefined_values(llvm::Module& module);

} // namespace gpulab::emulator
