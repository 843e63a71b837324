// Each such variable gets a twin, whose bytes say which of its own have been set. Where the twin's
// value is plain to see, the optimiser removes both it and the tests.
#include "steps.h"

#include <llvm/IR/DataLayout.h>

namespace gpulab::emulator {
namespace {

using namespace llvm;

// The first step of a computation with this value, if it is used for one. Copying it is harmless,
// and so is the masking with which a bit field is set.
Instruction* computation_with(Value& value) {
    for (User* user : value.users()) {
        auto* const use = cast<Instruction>(user);
        const auto* intrinsic = dyn_cast<IntrinsicInst>(use);
        if (Instruction* later = use->isCast() ? computation_with(*use) : nullptr) {
            return later;
        }
        if ((use->isBinaryOp() && use->getOpcode() != Instruction::And) ||
            isa<UnaryOperator, CmpInst, GetElementPtrInst>(use) ||
            (intrinsic != nullptr && intrinsic->getIntrinsicID() == Intrinsic::fmuladd)) {
            return use;
        }
    }
    return nullptr;
}

bool is_stored_to(const Value& value, const Value* pointer) {
    return any_of(value.users(), [&](const User* user) {
        const auto* store = dyn_cast<StoreInst>(user);
        return store != nullptr
                   ? store->getPointerOperand() == pointer
                   : isa<CastInst, BinaryOperator>(user) && is_stored_to(*user, pointer);
    });
}

class Twin {
public:
    // The arguments of the annotation are the variable, its name, its file and its line.
    explicit Twin(IntrinsicInst& annotation)
        : start_(annotation), variable_(cast<AllocaInst>(*annotation.getArgOperand(0))),
          bytes_(*variable_.getAllocationSize(annotation.getDataLayout())),
          twin_(*IRBuilder<>(&variable_).CreateAlloca(variable_.getAllocatedType())) {}

    void add() {
        follow(variable_, twin_);
        IRBuilder<> builder(&start_);
        builder.CreateMemSet(&variable_, builder.getInt8(0xcd), bytes_, variable_.getAlign());
        builder.CreateMemSet(&twin_, builder.getInt8(is_lost_ ? 1 : 0), bytes_, twin_.getAlign());
    }

private:
    void follow(Value& pointer, Value& twin) {
        for (User* user : std::vector(pointer.user_begin(), pointer.user_end())) {
            auto* const use = cast<Instruction>(user);
            auto* const store = dyn_cast<StoreInst>(use);
            const auto* const copy = dyn_cast<MemTransferInst>(use);
            IRBuilder<> builder(use);
            if (auto* load = dyn_cast<LoadInst>(use)) {
                test(*load, twin);
            } else if (store != nullptr && store->getValueOperand() != &pointer) {
                builder.CreateStore(
                    Constant::getAllOnesValue(bits_of(*store->getValueOperand(), builder)), &twin);
            } else if (isa<GetElementPtrInst>(use)) {
                Instruction* const part = builder.Insert(use->clone());
                part->setOperand(0, &twin);
                follow(*use, *part);
            } else if (isa<PHINode>(use)) {
                is_lost_ = true;
            } else if (use != &start_ && !use->isLifetimeStartOrEnd() &&
                       (copy == nullptr || copy->getRawDest() == &pointer)) {
                // Other code has its address now, and may set any of it.
                builder.CreateMemSet(&twin_, builder.getInt8(1), bytes_, twin_.getAlign());
            }
        }
    }

    Type* bits_of(const Value& value, IRBuilder<>& builder) const {
        return builder.getIntNTy(start_.getDataLayout().getTypeStoreSizeInBits(value.getType()));
    }

    void test(LoadInst& load, Value& twin) const {
        const Instruction* const computation = computation_with(load);
        if (computation == nullptr) {
            return;
        }
        IRBuilder<> builder(&load);
        builder.SetInsertPoint(branch_if(
            builder.CreateIsNull(builder.CreateLoad(bits_of(load, builder), &twin)), load));
        builder.SetCurrentDebugLocation(load.getDebugLoc());
        const StringRef name =
            cast<ConstantDataArray>(
                cast<GlobalVariable>(start_.getArgOperand(1)->stripPointerCasts())
                    ->getInitializer())
                ->getAsCString();
        call_emulator(
            builder, "gpulab_emulator_unset_variable",
            {builder.CreateAddrSpaceCast(builder.CreateGlobalString(name, "name", 1),
                                         builder.getPtrTy()),
             start_.getArgOperand(3),
             builder.getInt32(is_stored_to(*computation, load.getPointerOperand()) ? 1 : 0)});
    }

    IntrinsicInst& start_;
    AllocaInst& variable_;
    const std::uint64_t bytes_;
    AllocaInst& twin_;
    bool is_lost_ = false;
};

} // namespace

void check_unset_variables(Module& module) {
    for (IntrinsicInst* call : all_of_kind<IntrinsicInst>(module)) {
        if (call->getIntrinsicID() == Intrinsic::var_annotation &&
            isa<AllocaInst>(call->getArgOperand(0))) {
            Twin(*call).add();
        }
    }
}

} // namespace gpulab::emulator
