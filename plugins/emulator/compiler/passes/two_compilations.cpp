// Checks see what the student wrote, and counts see what a GPU runs.
#include "debugging.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InlineAsm.h>

#include <set>

namespace gpulab::emulator {
namespace {

using namespace llvm;

constexpr unsigned shared_address_space = 3;

bool is_private(const Value* pointer) {
    const Value* const object = getUnderlyingObject(pointer, 0);
    const auto* const argument = dyn_cast<Argument>(object);
    const auto* const variable = dyn_cast<GlobalVariable>(object);
    return isa<AllocaInst>(object) || (argument != nullptr && argument->hasByValAttr()) ||
           (variable != nullptr && variable->isConstant() && !variable->isExternallyInitialized());
}

// An empty asm that may touch any memory, and uses what was loaded. No optimiser can then remove,
// join or move the access. `text` is for the engine.
void pin(Instruction& access, const std::string& text = "") {
    IRBuilder<> builder(access.getNextNode());
    builder.SetCurrentDebugLocation(access.getDebugLoc());
    const unsigned bits =
        isa<LoadInst>(access) && access.getType()->isSingleValueType()
            ? access.getDataLayout().getTypeSizeInBits(access.getType()).getFixedValue()
            : 0;
    std::vector<Value*> operands;
    std::string constraints;
    if (bits != 0 && bits <= 64 && access.getType()->isPointerTy()) {
        operands = {&access};
        constraints = "l,";
    } else if (bits == 8 || bits == 16) {
        operands = {builder.CreateZExt(builder.CreateBitCast(&access, builder.getIntNTy(bits)),
                                       builder.getInt16Ty())};
        constraints = "h,";
    } else if (bits == 32 || (bits == 64 && !access.getType()->isVectorTy())) {
        operands = {builder.CreateBitCast(&access, builder.getIntNTy(bits))};
        constraints = bits == 32 ? "r," : "l,";
    } else if (bits % 32 == 0 && access.getType()->isVectorTy()) {
        Value* const words =
            builder.CreateBitCast(&access, FixedVectorType::get(builder.getInt32Ty(), bits / 32));
        for (unsigned word = 0; word < bits / 32; ++word) {
            operands.push_back(builder.CreateExtractElement(words, word));
            constraints += "r,";
        }
    }
    const auto types =
        to_vector(map_range(operands, [](const Value* operand) { return operand->getType(); }));
    builder
        .CreateCall(InlineAsm::get(FunctionType::get(builder.getVoidTy(), types, false), text,
                                   constraints + "~{memory}", true),
                    operands)
        ->setDoesNotThrow();
}

// Says which of a kernel's arguments the pointer comes from, if any of those is __restrict__.
std::string base_of(const Value* pointer, const std::set<const Argument*>& restricted) {
    SmallVector<const Value*> objects;
    getUnderlyingObjects(pointer, objects, nullptr, 0);
    const auto* const argument = objects.size() == 1 ? dyn_cast<Argument>(objects[0]) : nullptr;
    if (argument == nullptr || none_of(argument->getParent()->args(), [&](const Argument& one) {
            return restricted.contains(&one);
        })) {
        return "";
    }
    return "based_on " + std::to_string(argument->getArgNo()) +
           (restricted.contains(argument) ? ", 1;" : ", 0;");
}

// A GPU joins the loads of a float4's members into one, which has to be aligned as the whole is.
void check_alignment(Instruction& access) {
    const std::uint64_t needed =
        std::min<std::uint64_t>(getLoadStoreAlignment(&access).value(), 16);
    Value* const pointer = getLoadStorePointerOperand(&access);
    if (needed < 8 ||
        needed <= access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access)) ||
        pointer->getType()->getPointerAddressSpace() != 0) {
        return;
    }
    IRBuilder<> builder(&access);
    Value* const address = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
    builder.SetInsertPoint(
        branch_if(builder.CreateIsNotNull(builder.CreateAnd(address, needed - 1)), access));
    builder.SetCurrentDebugLocation(access.getDebugLoc());
    call_emulator(builder, "gpulab_emulator_misaligned", {address, builder.getInt64(needed)});
}

// Clang has put a call before each index that is outside its array. The call's data holds the
// place, the array's type and the index's, and a type is a kind, a size with a sign, and a name.
void lower_index_checks(Module& module, bool are_kept) {
    Function* const handler = module.getFunction("__ubsan_handle_out_of_bounds");
    for (User* user : handler != nullptr ? std::vector(handler->user_begin(), handler->user_end())
                                         : std::vector<User*>()) {
        auto* const call = cast<CallInst>(user);
        if (are_kept && owner_of(*call->getFunction()) == Owner::program) {
            const auto part = [](Value* of, unsigned index) {
                return cast<GlobalVariable>(of->stripPointerCasts())
                    ->getInitializer()
                    ->getAggregateElement(index);
            };
            const std::uint64_t size_and_sign =
                cast<ConstantInt>(part(part(call->getArgOperand(0), 2), 1))->getZExtValue();
            const StringRef array =
                cast<ConstantDataArray>(part(part(call->getArgOperand(0), 1), 2))->getAsCString();
            IRBuilder<> builder(call);
            Value* const index = builder.CreateTrunc(
                call->getArgOperand(1), builder.getIntNTy(std::min(1U << size_and_sign / 2, 64U)));
            call_emulator(
                builder, "gpulab_emulator_index_out_of_bounds",
                {builder.CreateAddrSpaceCast(builder.CreateGlobalString(array, "type", 1),
                                             builder.getPtrTy()),
                 builder.CreateIntCast(index, builder.getInt64Ty(), size_and_sign % 2 != 0)})
                ->setDoesNotReturn();
        }
        call->eraseFromParent();
    }
}

void remove_annotations(Module& module) {
    for (IntrinsicInst* call : all_of_kind<IntrinsicInst>(module)) {
        if (call->getIntrinsicID() == Intrinsic::var_annotation) {
            call->eraseFromParent();
        }
    }
}

} // namespace

std::string make_checked(Module& module, bool is_for_debugger) {
    lower_index_checks(module, true);
    mark_undefined_values(module);
    remove_annotations(module);
    std::set<const Argument*> restricted;
    for (Function& function : module) {
        for (Argument& argument : function.args()) {
            if (argument.hasNoAliasAttr() && function.getCallingConv() == CallingConv::PTX_Kernel) {
                restricted.insert(&argument);
            }
            argument.removeAttr(Attribute::NoAlias);
        }
    }
    for (Instruction* instruction : all_of_kind<Instruction>(module)) {
        instruction->dropPoisonGeneratingFlags(); // integers wrap, as they do on a GPU
        // It would go with the variable, if that is never read.
        auto* const load = dyn_cast<LoadInst>(instruction);
        if (load != nullptr && !is_private(load->getPointerOperand()) && load->hasOneUser() &&
            isa<StoreInst>(load->user_back()) && owner_of(*load->getFunction()) == Owner::program) {
            pin(*load);
        }
    }
    std::string tables;
    if (is_for_debugger) {
        run_passes(module, "always-inline,cgscc(inline),globaldce");
        tables = describe_for_debugger(module);
        keep_only_lines(module);
    }
    // Only then is it known which accesses are to a thread's own variables.
    run_passes(module, is_for_debugger
                           ? "function(sroa<preserve-cfg>)"
                           : "always-inline,cgscc(inline,function(sroa<preserve-cfg>)),globaldce");
    for (Instruction* instruction : all_of_kind<Instruction>(module)) {
        if (const Value* pointer = getLoadStorePointerOperand(instruction);
            pointer != nullptr && !is_private(pointer)) {
            check_alignment(*instruction);
            pin(*instruction, restricted.empty() ? "" : base_of(pointer, restricted));
        } else if (auto* copy = dyn_cast<MemIntrinsic>(instruction);
                   copy != nullptr && (!is_private(copy->getDest()) ||
                                       (isa<MemTransferInst>(copy) &&
                                        !is_private(cast<MemTransferInst>(copy)->getSource())))) {
            pin(*instruction);
        }
    }
    run_passes(
        module,
        "function(early-cse,simplifycfg,instcombine<no-verify-fixpoint>,loop-mssa(loop-rotate,licm)"
        ",loop(indvars),loop-unroll<O3;no-partial;no-runtime;no-peeling;no-upperbound>,"
        "sroa<preserve-cfg>,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,adce),globaldce");
    if (is_for_debugger) {
        lighten_statements(module);
    }
    return tables;
}

void make_optimised(Module& module) {
    lower_index_checks(module, false);
    remove_annotations(module);
    // NVIDIA's assembler places them so, and then joins neighbouring loads.
    for (GlobalVariable& variable : module.globals()) {
        if (variable.getAddressSpace() == shared_address_space) {
            variable.setAlignment(std::max(variable.getAlign().valueOrOne(), Align(16)));
        }
    }
    run_passes(module, "default<O3>");
}

} // namespace gpulab::emulator
