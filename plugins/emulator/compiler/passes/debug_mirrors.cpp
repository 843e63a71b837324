// Keeps a copy of each local variable where the debugger can read it.
#include "debugging.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace gpulab::emulator {
namespace {

using namespace llvm;

// A use that keeps the variable out of registers until it has been mirrored.
CallInst* hold(AllocaInst& storage) {
    IRBuilder<> builder(storage.getNextNode());
    return builder.CreateCall(
        InlineAsm::get(FunctionType::get(builder.getVoidTy(), {storage.getType()}, false), "", "l",
                       true),
        {&storage});
}

// A pointer that is stored in the block is only for the debugger to see.
bool are_all_writes_known(const Value& pointer, const Value* block, const Value* holder) {
    return all_of(pointer.users(), [&](const User* user) {
        if (const auto* store = dyn_cast<StoreInst>(user)) {
            return store->getValueOperand() != &pointer ||
                   getUnderlyingObject(store->getPointerOperand(), 0) == block;
        }
        return isa<GetElementPtrInst>(user)
                   ? are_all_writes_known(*user, block, holder)
                   : user == holder || isa<LoadInst, MemIntrinsic, LifetimeIntrinsic>(user);
    });
}

// The checks would otherwise follow every variable that has no first value, even if it is not read.
void forget_undefined_mark(Instruction& copy) {
    auto* const fill = dyn_cast<MemSetInst>(&copy);
    const auto* const byte = fill != nullptr ? dyn_cast<TruncInst>(fill->getValue()) : nullptr;
    const auto* const mark = byte != nullptr ? dyn_cast<CallInst>(byte->getOperand(0)) : nullptr;
    if (mark != nullptr && mark->isInlineAsm() && isa<Constant>(mark->getArgOperand(0))) {
        fill->setValue(
            ConstantExpr::getTrunc(cast<Constant>(mark->getArgOperand(0)), byte->getType()));
    }
}

void repeat_writes(Value& pointer, Value& mirrored) {
    for (User* user : to_vector(pointer.users())) {
        auto* const use = cast<Instruction>(user);
        auto* const store = dyn_cast<StoreInst>(use);
        const auto* const fill = dyn_cast<MemIntrinsic>(use);
        if (store != nullptr && store->getValueOperand() == &pointer) {
            store->setOperand(0, &mirrored);
        } else if (store != nullptr || isa<GetElementPtrInst>(use) ||
                   (fill != nullptr && fill->getRawDest() == &pointer)) {
            Instruction* const copy = use->clone();
            copy->insertAfter(use);
            copy->replaceUsesOfWith(&pointer, &mirrored);
            forget_undefined_mark(*copy);
            if (auto* transfer = dyn_cast<MemTransferInst>(copy)) {
                transfer->setSource(&pointer); // the checks must see the true source read once
            } else if (isa<GetElementPtrInst>(use)) {
                repeat_writes(*use, *copy);
            }
        }
    }
}

void unroll_loops_behind(const Value* index, const LoopInfo& loops, unsigned depth) {
    const auto* const step = dyn_cast<Instruction>(index);
    if (step != nullptr && isa<PHINode>(step) && loops.isLoopHeader(step->getParent())) {
        Loop* const loop = loops.getLoopFor(step->getParent());
        if (hasUnrollTransformation(loop) == TM_Unspecified) {
            addStringMetadataToLoop(loop, "llvm.loop.unroll.full", 1);
        }
    } else if (step != nullptr && depth > 0 && isa<BinaryOperator, CastInst>(step)) {
        for (const Value* operand : step->operands()) {
            unroll_loops_behind(operand, loops, depth - 1);
        }
    }
}

} // namespace

void unroll_loops_over_arrays(Function& function) {
    constexpr unsigned deepest_index = 6;
    const LoopInfo loops{DominatorTree(function)};
    for (const Instruction& instruction : instructions(function)) {
        if (isa<GetElementPtrInst>(instruction) &&
            isa<AllocaInst>(getUnderlyingObject(&instruction, 0))) {
            for (const Value* index : drop_begin(instruction.operands())) {
                unroll_loops_behind(index, loops, deepest_index);
            }
        }
    }
}

// A variable that is passed by reference shows its writes only once that reference, which is a
// variable too, has gone into a register.
void mirror_variables(Module& module, const std::vector<Mirror>& mirrors) {
    std::vector<std::pair<Mirror, CallInst*>> left;
    left.reserve(mirrors.size());
    for (const Mirror& mirror : mirrors) {
        left.emplace_back(mirror, hold(*mirror.storage));
    }
    const auto try_mirror = [](const std::pair<Mirror, CallInst*>& entry) {
        const auto& [mirror, holder] = entry;
        if (!are_all_writes_known(*mirror.storage, getUnderlyingObject(mirror.place), holder)) {
            return false;
        }
        holder->eraseFromParent();
        repeat_writes(*mirror.storage, *mirror.place);
        return true;
    };
    do {
        run_passes(module, "function(sroa<preserve-cfg>)");
    } while (std::erase_if(left, try_mirror) != 0);
    for (const auto& [mirror, holder] : left) {
        holder->eraseFromParent();
        for (User* user : to_vector(mirror.storage->users())) {
            if (auto* lifetime = dyn_cast<LifetimeIntrinsic>(user)) {
                lifetime->eraseFromParent();
            }
        }
        mirror.storage->replaceAllUsesWith(mirror.place);
        mirror.storage->eraseFromParent();
    }
}

} // namespace gpulab::emulator
