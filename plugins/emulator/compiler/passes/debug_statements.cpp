// Finds where the lines of the source start in the code.
#include "debugging.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/Support/MemoryBuffer.h>

namespace gpulab::emulator {
namespace {

using namespace llvm;

constexpr StringLiteral mark_text = "// statement ";
constexpr unsigned starts_line = 1, first_of_line = 2, starts_function = 4, follows_call = 8;

StringRef text_of_asm(const CallInst* call) {
    return call != nullptr && call->isInlineAsm()
               ? cast<InlineAsm>(call->getCalledOperand())->getAsmString()
               : "";
}

class SourceTexts {
public:
    // Clang gives the end of a scope code of its own, at which nobody wants to stop.
    bool is_closing_brace(const DILocation& at) {
        const auto [entry, is_new] = files_.try_emplace(at.getFile());
        auto& [text, lines] = entry->second;
        if (auto read = is_new ? MemoryBuffer::getFile(path_of(*at.getScope())) : nullptr;
            read && *read != nullptr) {
            text = std::move(*read);
            text->getBuffer().split(lines, '\n');
        }
        return at.getLine() <= lines.size() &&
               lines[at.getLine() - 1].substr(at.getColumn() - 1).starts_with("}");
    }

private:
    std::map<const DIFile*, std::pair<std::unique_ptr<MemoryBuffer>, SmallVector<StringRef, 0>>>
        files_;
};

bool is_part_of_statement(const Instruction& instruction, SourceTexts& texts) {
    const DILocation* at = instruction.getDebugLoc();
    return at != nullptr && at->getLine() != 0 && !isa<PHINode, AllocaInst>(instruction) &&
           !instruction.isLifetimeStartOrEnd() &&
           (isa<ReturnInst>(instruction) || !texts.is_closing_brace(*at));
}

// Its marks then come between those of this function.
bool may_run_own_code(const Instruction& instruction) {
    const auto* const call = dyn_cast<CallInst>(&instruction);
    const Function* const callee = call != nullptr ? call->getCalledFunction() : nullptr;
    return callee != nullptr ? owner_of(*callee) != Owner::cuda
                             : call != nullptr && call->isIndirectCall();
}

void mark_statements_of(Function& function, SourceTexts& texts) {
    using Position = std::pair<unsigned, const DIScope*>;
    const DominatorTree dominators(function);
    const LoopInfo loops(dominators);
    std::map<const BasicBlock*, Position> ends;
    std::map<unsigned, std::vector<const BasicBlock*>> marked; // by line
    bool has_called = false;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
        const auto before = to_vector(
            map_range(predecessors(block), [&](const BasicBlock* other) { return ends[other]; }));
        Position now = !before.empty() && all_equal(before) ? before[0] : Position();
        for (Instruction& instruction : *block) {
            if (!is_part_of_statement(instruction, texts)) {
                continue;
            }
            const DILocation& at = *instruction.getDebugLoc();
            if (const Position own{at.getLine(), at.getScope()}; std::exchange(now, own) != own) {
                unsigned flags =
                    starts_line | first_of_line | (marked.empty() ? starts_function : 0);
                flags |= std::exchange(has_called, false) ? follows_call : 0;
                // Each round of a loop starts its line afresh.
                for (const BasicBlock* earlier : marked[at.getLine()]) {
                    if (dominators.dominates(earlier, block)) {
                        flags &= ~first_of_line;
                        flags &= loops[earlier] == loops[block] ? ~starts_line : ~0U;
                    }
                }
                marked[at.getLine()].push_back(block);
                IRBuilder<> builder(&instruction);
                builder
                    .CreateCall(InlineAsm::get(FunctionType::get(builder.getVoidTy(), false),
                                               mark_text.str() + utostr(flags), "", true))
                    ->setDoesNotThrow();
            }
            has_called = may_run_own_code(instruction);
            now = has_called ? Position() : now;
        }
        ends[block] = now;
    }
}

} // namespace

void mark_statements(Module& module) {
    SourceTexts texts;
    for (Function& function : module) {
        if (!function.isDeclaration() && owner_of(function) == Owner::program) {
            mark_statements_of(function, texts);
        }
    }
}

std::vector<StatementMark> statement_marks(Function& function) {
    std::vector<StatementMark> marks;
    for (Instruction& instruction : instructions(function)) {
        auto* const call = dyn_cast<CallInst>(&instruction);
        StringRef text = text_of_asm(call);
        if (unsigned flags = 0; text.consume_front(mark_text) && !text.getAsInteger(10, flags)) {
            marks.push_back({call, (flags & starts_line) != 0, (flags & first_of_line) != 0,
                             (flags & starts_function) != 0, (flags & follows_call) != 0});
        }
    }
    return marks;
}

void erase_statement_marks(Module& module) {
    for (Function& function : module) {
        for (const StatementMark& mark : statement_marks(function)) {
            mark.call->eraseFromParent();
        }
    }
}

void lighten_statements(Module& module) {
    CallInst* last = nullptr;
    for (Instruction* instruction : all_of_kind<Instruction>(module)) {
        auto* const call = dyn_cast<CallInst>(instruction);
        const Value* const pointer = getLoadStorePointerOperand(instruction);
        if (!text_of_asm(call).starts_with("statement ")) {
            const bool may_stop =
                (call != nullptr && (!isa<IntrinsicInst>(call) || call->mayHaveSideEffects())) ||
                instruction->isTerminator() || instruction->isIntDivRem() ||
                instruction->isAtomic() ||
                (pointer != nullptr && !isa<AllocaInst>(pointer->stripInBoundsConstantOffsets()));
            last = may_stop ? nullptr : last;
            continue;
        }
        if (const StringRef text = text_of_asm(last); text.ends_with(optional_statement)) {
            last->eraseFromParent();
        } else if (last != nullptr) {
            last->setCalledOperand(InlineAsm::get(
                last->getFunctionType(), ("statement.brief " + text.split(' ').second).str(),
                "l,~{memory}", true));
        }
        last = call;
    }
}

void keep_only_lines(Module& module) {
    const DICompileUnit& full = **module.debug_compile_units_begin();
    module.getNamedMetadata("llvm.dbg.cu")->eraseFromParent();
    DIBuilder builder(module);
    DICompileUnit* const unit =
        builder.createCompileUnit(full.getSourceLanguage(), full.getFile(), "", true, "", 0, "",
                                  DICompileUnit::DebugDirectivesOnly);
    builder.finalize();
    for (Function& function : module) {
        if (function.isDeclaration()) {
            function.setSubprogram(nullptr);
        } else if (function.getSubprogram() != nullptr) {
            function.getSubprogram()->replaceUnit(unit);
        }
        for (Instruction& instruction : instructions(function)) {
            instruction.dropDbgRecords();
        }
    }
    for (GlobalVariable& variable : module.globals()) {
        variable.eraseMetadata(LLVMContext::MD_dbg);
    }
}

} // namespace gpulab::emulator
