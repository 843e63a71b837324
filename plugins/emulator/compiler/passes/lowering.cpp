#include "steps.h"

#include <emulator/abi.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/ReplaceConstant.h>

namespace gpulab::emulator {
namespace {

using namespace llvm;

void replace(Instruction& old, Value* with) {
    old.replaceAllUsesWith(with);
    old.eraseFromParent();
}

// As with nvcc, threadIdx and its kin are plain structs. Each function gets a copy of its own.
void read_special_registers(Module& module, StringRef variable_name, StringRef registers) {
    GlobalVariable* variable = module.getNamedGlobal(variable_name);
    if (variable == nullptr) {
        return;
    }
    convertUsersOfConstantsToInstructions({variable});
    std::map<Function*, Value*> copies;
    for (User* user : make_early_inc_range(variable->users())) {
        auto* use = dyn_cast<AddrSpaceCastInst>(user);
        if (use == nullptr) {
            continue;
        }
        Value*& copy = copies[use->getFunction()];
        if (copy == nullptr) {
            IRBuilder<> builder(&use->getFunction()->getEntryBlock().front());
            builder.SetCurrentDebugLocation(use->getDebugLoc());
            copy = builder.CreateAlloca(ArrayType::get(builder.getInt32Ty(), 3));
            for (unsigned axis = 0; axis < 3; ++axis) {
                const Intrinsic::ID read = Intrinsic::lookupIntrinsicID(
                    ("llvm.nvvm.read.ptx.sreg." + registers + "." + Twine("xyz"[axis])).str());
                builder.CreateStore(builder.CreateIntrinsic(read, {}),
                                    builder.CreateConstGEP1_32(builder.getInt32Ty(), copy, axis));
            }
        }
        replace(*use, copy);
    }
}

// A GPU stops a shift at the width of the value.
void clamp_shift(BinaryOperator& shift) {
    const unsigned width = shift.getType()->getScalarSizeInBits();
    if (const auto* fixed = dyn_cast<ConstantInt>(shift.getOperand(1));
        fixed != nullptr && fixed->getValue().ult(width)) {
        return;
    }
    IRBuilder<> builder(&shift);
    Value* const value = shift.getOperand(0);
    Value* const count = shift.getOperand(1);
    Value* const beyond = shift.getOpcode() == Instruction::AShr
                              ? builder.CreateAShr(value, width - 1)
                              : Constant::getNullValue(shift.getType());
    replace(shift, builder.CreateSelect(
                       builder.CreateICmpULT(count, ConstantInt::get(shift.getType(), width)),
                       builder.CreateBinOp(shift.getOpcode(), value, count), beyond));
}

// A GPU clamps what does not fit: to 32 bits for the narrower types too, which keep the low bits.
void clamp_conversion(CastInst& conversion) {
    const Type* const from = conversion.getSrcTy();
    const unsigned width = conversion.getDestTy()->getScalarSizeInBits();
    if ((!from->isFloatTy() && !from->isDoubleTy()) || width > 64) {
        return;
    }
    const std::string name = std::string("llvm.nvvm.") + (from->isFloatTy() ? "f2" : "d2") +
                             (isa<FPToUIInst>(conversion) ? "u" : "") + (width == 64 ? "ll" : "i") +
                             ".rz";
    IRBuilder<> builder(&conversion);
    replace(conversion,
            builder.CreateTrunc(builder.CreateIntrinsic(Intrinsic::lookupIntrinsicID(name),
                                                        {conversion.getOperand(0)}),
                                conversion.getDestTy()));
}

// A float4 is one access, however little of it is used. Other structs may have padding.
void lower_copy(MemCpyInst& copy) {
    const auto* length = dyn_cast<ConstantInt>(copy.getLength());
    const std::uint64_t bytes = length != nullptr ? length->getZExtValue() : 0;
    const Align alignment =
        std::min(copy.getSourceAlign().valueOrOne(), copy.getDestAlign().valueOrOne());
    if (!isPowerOf2_64(bytes) || bytes > 16 || alignment.value() < bytes) {
        if (const DILocation* at = copy.getDebugLoc()) {
            copy.setDebugLoc(DILocation::get(copy.getContext(), at->getLine(),
                                             at->getColumn() | GPULAB_EMULATOR_IN_COPY,
                                             at->getScope()));
        }
    } else if (!isa<AllocaInst>(copy.getSource()) || !isa<AllocaInst>(copy.getDest())) {
        IRBuilder<> builder(&copy);
        Type* const type = bytes <= 4 ? static_cast<Type*>(builder.getIntNTy(8 * bytes))
                                      : FixedVectorType::get(builder.getInt32Ty(), bytes / 4);
        builder.CreateAlignedStore(
            builder.CreateAlignedLoad(type, copy.getRawSource(), alignment, copy.isVolatile()),
            copy.getRawDest(), alignment, copy.isVolatile());
        copy.eraseFromParent();
    }
}

// The engine has C's maths functions under their own names, but a few are instructions.
void lower_maths_call(CallInst& call) {
    Function* const callee = call.getCalledFunction();
    IRBuilder<> builder(&call);
    const StringRef name = callee->getName();
    const std::vector<Value*> arguments(call.arg_begin(), call.arg_end());
    if (name == "sqrt" || name == "sqrtf" || name == "fma" || name == "fmaf") {
        replace(call, builder.CreateIntrinsic(call.getType(),
                                              name[0] == 's' ? Intrinsic::sqrt : Intrinsic::fma,
                                              arguments));
    } else if (callee->getIntrinsicID() == Intrinsic::modf) {
        Value* const whole = builder.CreateUnaryIntrinsic(Intrinsic::trunc, arguments[0]);
        Value* const rest = builder.CreateSelect(builder.CreateFCmpOEQ(whole, arguments[0]),
                                                 Constant::getNullValue(whole->getType()),
                                                 builder.CreateFSub(arguments[0], whole));
        replace(call, builder.CreateInsertValue(
                          builder.CreateInsertValue(PoisonValue::get(call.getType()),
                                                    builder.CreateCopySign(rest, arguments[0]), 0),
                          whole, 1));
    } else if (callee->getIntrinsicID() == Intrinsic::sincos) {
        const auto part = [&](const std::string& function) {
            Type* const type = arguments[0]->getType();
            return builder.CreateCall(call.getModule()->getOrInsertFunction(
                                          function + (type->isFloatTy() ? "f" : ""), type, type),
                                      arguments);
        };
        replace(call,
                builder.CreateInsertValue(
                    builder.CreateInsertValue(PoisonValue::get(call.getType()), part("sin"), 0),
                    part("cos"), 1));
    } else if (call.getType()->isFloatingPointTy() && !name.starts_with("_Z") &&
               !callee->isIntrinsic() && llvm::none_of(arguments, [](const Value* argument) {
                   return argument->getType()->isPointerTy();
               })) {
        call.setDoesNotAccessMemory();
        call.addFnAttr(Attribute::WillReturn);
    }
}

} // namespace

void lower_device_code(Module& module) {
    for (const auto& [variable, registers] : {std::pair("threadIdx", "tid"),
                                              {"blockIdx", "ctaid"},
                                              {"blockDim", "ntid"},
                                              {"gridDim", "nctaid"}}) {
        read_special_registers(module, variable, registers);
    }
    for (Instruction* instruction : all_of_kind<Instruction>(module)) {
        auto* const call = dyn_cast<CallInst>(instruction);
        if (instruction->isShift()) {
            clamp_shift(cast<BinaryOperator>(*instruction));
        } else if (isa<FPToSIInst, FPToUIInst>(instruction)) {
            clamp_conversion(cast<CastInst>(*instruction));
        } else if (auto* copy = dyn_cast<MemCpyInst>(instruction)) {
            lower_copy(*copy);
        } else if (call != nullptr && call->getCalledFunction() != nullptr &&
                   call->getCalledFunction()->isDeclaration()) {
            lower_maths_call(*call);
        }
    }
}

} // namespace gpulab::emulator
