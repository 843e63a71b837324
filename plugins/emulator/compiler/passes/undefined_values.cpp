// Marks where a value is undefined, so that the checks can follow it. The mark is an instruction of
// the emulator's own, which the optimiser removes where the value is never used.
#include "steps.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/Regex.h>

namespace gpulab::emulator {
namespace {

using namespace llvm;

// The arguments of an annotation are the variable, its name, its file and its line. A name that
// starts with = is of a variable that has a first value.
StringRef name_in(const IntrinsicInst& annotation) {
    return cast<ConstantDataArray>(
               cast<GlobalVariable>(annotation.getArgOperand(1)->stripPointerCasts())
                   ->getInitializer())
        ->getAsCString();
}

bool is_annotation(const User* user) {
    const auto* const call = dyn_cast<IntrinsicInst>(user);
    return call != nullptr && call->getIntrinsicID() == Intrinsic::var_annotation &&
           isa<AllocaInst>(call->getArgOperand(0));
}

// The same value, which is defined in every `period`th thread, or with 0 in none.
Value* marked(IRBuilder<>& builder, Value* value, unsigned period, const DILocation& at,
              unsigned line, const std::string& what) {
    Type* const type = value->getType();
    for (unsigned i = 0; type->isStructTy() && i < type->getStructNumElements(); ++i) {
        value = builder.CreateInsertValue(
            value, marked(builder, builder.CreateExtractValue(value, i), period, at, line, what),
            i);
    }
    const unsigned bits = type->getScalarSizeInBits();
    if (type->isVectorTy() || (bits != 16 && bits != 32 && bits != 64)) {
        return value;
    }
    Type* const word = builder.getIntNTy(bits);
    const std::string text = "undefined.b" + utostr(bits) + " $0, $1, " + utostr(period) + ", x" +
                             toHex(path_of(*at.getScope()) + '\n' + utostr(line) + '\n' + what) +
                             ';';
    CallInst* const call =
        builder.CreateCall(InlineAsm::get(FunctionType::get(word, {word}, false), text,
                                          bits == 16   ? "=h,h"
                                          : bits == 32 ? "=r,r"
                                                       : "=l,l",
                                          false),
                           {builder.CreateBitCast(value, word)});
    call->setDoesNotAccessMemory();
    call->setDoesNotThrow();
    call->addFnAttr(Attribute::WillReturn);
    return builder.CreateBitCast(call, type);
}

void mark_variable(IntrinsicInst& annotation) {
    auto& variable = cast<AllocaInst>(*annotation.getArgOperand(0));
    IRBuilder<> builder(&annotation);
    Value* const poison =
        marked(builder, builder.getInt16(0xcdcd), 0, *annotation.getDebugLoc(),
               cast<ConstantInt>(annotation.getArgOperand(3))->getZExtValue(),
               ("the local variable '" + name_in(annotation) + "', which has no value yet").str());
    builder.CreateMemSet(&variable, builder.CreateTrunc(poison, builder.getInt8Ty()),
                         *variable.getAllocationSize(annotation.getDataLayout()),
                         variable.getAlign());
}

// CUB gives the result of a block's or a warp's reduction only to the first thread.
void mark_if_reduction(CallInst& call) {
    static const Regex of_reduction("cub::[^<(]*(Block|Warp)Reduce<.*>::(Sum|Reduce|Max|Min)[<(]");
    static const Regex of_width("WarpReduce<[^(]*, ([0-9]+)>::");
    const Function* const callee = call.getCalledFunction();
    SmallVector<StringRef> parts;
    if (callee == nullptr || call.use_empty() || !call.getDebugLoc() ||
        !callee->getName().contains("Reduce") || owner_of(*call.getFunction()) != Owner::program) {
        return;
    }
    const std::string name = demangle(callee->getName());
    if (!of_reduction.match(name, &parts)) {
        return;
    }
    const std::string group = parts[1].str();
    unsigned period = 1024;
    if (group == "Warp" && (!of_width.match(name, &parts) || parts[1].getAsInteger(10, period))) {
        return;
    }
    std::string what = "the result of " + group + "Reduce";
    const std::vector<User*> users(call.user_begin(), call.user_end());
    if (auto* const store = dyn_cast<StoreInst>(users[0])) {
        for (const User* user : store->getPointerOperand()->users()) {
            what = is_annotation(user)
                       ? ("'" + name_in(*cast<IntrinsicInst>(user)).ltrim('=') + "', " + what).str()
                       : what;
        }
    }
    IRBuilder<> builder(call.getNextNode());
    Value* const result =
        marked(builder, &call, period, *call.getDebugLoc(), call.getDebugLoc().getLine(),
               what + (group == "Warp" ? ", which only the first lane gets"
                                       : ", which only thread 0 gets"));
    for (User* user : users) {
        user->replaceUsesOfWith(&call, result);
    }
}

} // namespace

void mark_undefined_values(Module& module) {
    for (CallInst* call : all_of_kind<CallInst>(module)) {
        if (!is_annotation(call)) {
            mark_if_reduction(*call);
        } else if (call->getDebugLoc() && !name_in(cast<IntrinsicInst>(*call)).starts_with("=")) {
            mark_variable(cast<IntrinsicInst>(*call));
        }
    }
}

} // namespace gpulab::emulator
