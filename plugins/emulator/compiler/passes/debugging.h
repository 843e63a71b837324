// With -G, the checked code lets the debugger find each thread's line and variables.
//
// Every function gets one block of its stack for them. The block's first word is the statement that
// the thread has reached. Each write to a variable is repeated in the block, so that the code
// itself can still keep the variable in a register.
#pragma once

#include "steps.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/JSON.h>

namespace gpulab::emulator {

// Puts a mark before each line of the program's own functions.
void mark_statements(llvm::Module& module);

struct StatementMark {
    llvm::CallInst* call;
    bool starts_line;      // and does not come back to the middle of it
    bool is_first_of_line; // so what the line declares has no value yet
    bool starts_function;
    bool follows_call;
};
std::vector<StatementMark> statement_marks(llvm::Function& function);
// The end of the text of an instruction that `lighten_statements` may drop.
constexpr llvm::StringLiteral optional_statement = " // optional";
void erase_statement_marks(llvm::Module& module);

// After inlining: makes the blocks, and turns the marks into the engine's `statement` instructions.
// Returns the JSON that debugger/tables.cpp reads.
std::string describe_for_debugger(llvm::Module& module);

// A local variable's own storage, and its place in the block.
struct Mirror {
    llvm::AllocaInst* storage;
    llvm::Instruction* place;
};
// Repeats the writes there. A variable whose writes cannot all be found moves there instead.
void mirror_variables(llvm::Module& module, const std::vector<Mirror>& mirrors);
// The marks and the copies make such loops look too long to unroll, and the arrays would then stay
// out of registers.
void unroll_loops_over_arrays(llvm::Function& function);
// Last of all. If no thread can stop or wait before the next statement, one in the middle of a line
// is dropped, and any other is made `brief`.
void lighten_statements(llvm::Module& module);

// Leaves no more than a compilation without -G has, which is the lines.
void keep_only_lines(llvm::Module& module);

// Numbers the types, and describes each as JSON.
class TypeTable {
public:
    explicit TypeTable(const llvm::Module& module) : module_(module) {}

    std::int64_t number_of(const llvm::DIType* type);
    // For `extern __shared__`, of which Clang describes nothing.
    std::int64_t array_of(llvm::Type& element);

    llvm::json::Array types;

private:
    std::int64_t add(llvm::json::Object type);
    llvm::json::Object describe_array(const llvm::DICompositeType& array, unsigned dimension);
    void add_members(const llvm::DICompositeType& type, std::uint64_t first_bit,
                     llvm::json::Array& members);

    const llvm::Module& module_;
    std::map<const llvm::DIType*, std::int64_t> numbers_;
};

} // namespace gpulab::emulator
