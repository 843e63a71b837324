// Joins a file's host code to the runtime.
#include "steps.h"

#include <emulator/abi.h>
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/Regex.h>

#include <llvm/Transforms/Utils/ModuleUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <set>

namespace gpulab::emulator {
namespace {

using namespace llvm;

constexpr StringLiteral stub_mark = "__device_stub__";
constexpr StringLiteral shadow_mark = "gpulab.shadow";

// Clang gives the host a variable with no value for each of the device's. The runtime keeps the
// device's value in it, so it must be writable, and have margins.
void widen_shadows(Module& module) {
    std::set<const Value*> managed;
    if (GlobalVariable* annotations = module.getNamedGlobal("llvm.global.annotations")) {
        for (const Use& entry : annotations->getInitializer()->operands()) {
            managed.insert(cast<Constant>(entry)->getOperand(0));
        }
        annotations->eraseFromParent();
    }
    std::vector<GlobalValue*> kept;
    for (GlobalVariable* variable : to_vector(make_pointer_range(module.globals()))) {
        if (!variable->hasInitializer() || !isa<UndefValue>(variable->getInitializer()) ||
            variable->hasPrivateLinkage()) {
            continue;
        }
        const Align alignment = std::max(variable->getAlign().valueOrOne(), Align(256));
        const std::uint64_t bytes =
            module.getDataLayout().getTypeAllocSize(variable->getValueType());
        Type* const byte = Type::getInt8Ty(module.getContext());
        ArrayType* const type =
            ArrayType::get(byte, bytes + 2ULL * GPULAB_EMULATOR_VARIABLE_MARGIN);
        auto* const room = new GlobalVariable(
            module, type, false, GlobalValue::InternalLinkage, Constant::getNullValue(type),
            shadow_mark + (managed.contains(variable) ? ".managed" : ""));
        room->setAlignment(alignment);
        room->setExternallyInitialized(true);
        Constant* const start = ConstantExpr::getInBoundsGetElementPtr(
            byte, room,
            ConstantInt::get(Type::getInt64Ty(module.getContext()),
                             GPULAB_EMULATOR_VARIABLE_MARGIN));
        GlobalAlias* const alias = GlobalAlias::create(variable->getValueType(), 0,
                                                       variable->getLinkage(), "", start, &module);
        alias->setVisibility(variable->getVisibility());
        alias->takeName(variable);
        variable->replaceAllUsesWith(alias);
        variable->eraseFromParent();
        kept.push_back(alias);
    }
    for (Function& function : module) {
        if (function.getName().contains(stub_mark) && !function.isDeclaration()) {
            function.addFnAttr(Attribute::NoInline);
            function.setUnnamedAddr(GlobalValue::UnnamedAddr::None);
            kept.push_back(&function);
        }
    }
    appendToCompilerUsed(module, kept);
}

// "cudaMalloc", if the function is one of the runtime or the driver API.
std::string runtime_name(const Function& function) {
    StringRef name = function.getName();
    if (unsigned length = 0; name.consume_front("_Z") && !name.consumeInteger(10, length)) {
        name = name.take_front(length);
    }
    const bool is_of_api = name.size() > 4 && name.starts_with("cu") &&
                           isUpper(name[name.starts_with("cuda") ? 4 : 2]);
    return is_of_api && !function.getReturnType()->isVoidTy() &&
                   owner_of(function) != Owner::program
               ? name.str()
               : "";
}

void prepare_call(CallBase& call) {
    Function* const callee = call.getCalledFunction();
    if (callee == nullptr || callee->isIntrinsic()) {
        return;
    }
    // A finding names the line of a call, so two must not become one.
    if (callee->isDeclaration()) {
        call.addFnAttr(Attribute::NoMerge);
    }
    if (callee->getName() == "cudaLaunchKernel" &&
        call.getFunction()->getName().contains(stub_mark)) {
        call.setCalledFunction(call.getModule()->getOrInsertFunction("gpulab_emulator_launch",
                                                                     call.getFunctionType()));
    } else if (const std::string name = runtime_name(*callee);
               !name.empty() && call.use_empty() &&
               owner_of(*call.getFunction()) == Owner::program) {
        IRBuilder<> builder(&call);
        call_emulator(builder, "gpulab_emulator_ignore_result", {builder.CreateGlobalString(name)});
        auto* const invoke = dyn_cast<InvokeInst>(&call);
        builder.SetInsertPoint(invoke != nullptr ? invoke->getNormalDest()->getFirstInsertionPt()
                                                 : std::next(call.getIterator()));
        call_emulator(builder, "gpulab_emulator_ignore_result",
                      {ConstantPointerNull::get(builder.getPtrTy())});
    }
}

// A graph may keep the address of a variable of such a function.
void announce_ends_of_variables(Function& function) {
    const bool may_fill_graph = any_of(instructions(function), [](const Instruction& instruction) {
        const auto* const call = dyn_cast<CallBase>(&instruction);
        const std::string name = call != nullptr && call->getCalledFunction() != nullptr
                                     ? runtime_name(*call->getCalledFunction())
                                     : "";
        return name.find("Memcpy") != std::string::npos &&
               (name.ends_with("Async") || name.starts_with("cudaGraph"));
    });
    for (Instruction& instruction : instructions(function)) {
        auto* const end = dyn_cast<IntrinsicInst>(&instruction);
        if (may_fill_graph && end != nullptr && end->getIntrinsicID() == Intrinsic::lifetime_end) {
            auto* const variable = cast<AllocaInst>(end->getArgOperand(0));
            if (IRBuilder<> builder(end); !isAllocaPromotable(variable)) {
                call_emulator(
                    builder, "gpulab_emulator_variable_ends",
                    {variable, builder.getInt64(variable->getAllocationSize(end->getDataLayout())
                                                    .value_or(TypeSize::getZero()))});
            }
        }
    }
}

void announce_accesses(Instruction& instruction) {
    IRBuilder<> builder(&instruction);
    const auto announce = [&](Value* pointer, Value* bytes, unsigned flags) {
        const auto* const variable = dyn_cast<GlobalVariable>(getUnderlyingObject(pointer));
        if (pointer->getType()->getPointerAddressSpace() == 0 &&
            (variable == nullptr || !variable->isConstant())) {
            flags |=
                instruction.isAtomic() || instruction.isVolatile() ? GPULAB_EMULATOR_STRONG : 0;
            call_emulator(builder, "gpulab_emulator_host_access",
                          {pointer, builder.CreateZExt(bytes, builder.getInt64Ty()),
                           builder.getInt32(flags)});
        }
    };
    const auto size_of = [&](Type* type) {
        return builder.getInt64(instruction.getDataLayout().getTypeStoreSize(type));
    };
    if (Value* pointer = getLoadStorePointerOperand(&instruction)) {
        announce(pointer, size_of(getLoadStoreType(&instruction)),
                 isa<StoreInst>(instruction) ? GPULAB_EMULATOR_WRITES : 0);
    } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
        announce(instruction.getOperand(0), size_of(instruction.getOperand(1)->getType()),
                 GPULAB_EMULATOR_WRITES);
    } else if (auto* fill = dyn_cast<MemIntrinsic>(&instruction)) {
        if (auto* copy = dyn_cast<MemTransferInst>(fill)) {
            announce(copy->getRawSource(), copy->getLength(), GPULAB_EMULATOR_RANGE);
        }
        announce(fill->getRawDest(), fill->getLength(),
                 GPULAB_EMULATOR_RANGE | GPULAB_EMULATOR_WRITES);
    }
}

// So that the runtime knows how large the host's buffers are.
void use_emulators_allocators(Module& module) {
    constexpr std::pair<StringLiteral, StringLiteral> names[] = {
        {"malloc", "malloc"}, {"calloc", "calloc"}, {"realloc", "realloc"}, {"free", "free"},
        {"_Znwm", "new"},     {"_Znam", "new"},     {"_ZdlPv", "delete"},   {"_ZdlPvm", "delete"},
        {"_ZdaPv", "delete"}, {"_ZdaPvm", "delete"}};
    for (const auto& [name, own] : names) {
        if (Function* function = module.getFunction(name);
            function != nullptr && function->isDeclaration()) {
            function->replaceAllUsesWith(module
                                             .getOrInsertFunction(("gpulab_emulator_" + own).str(),
                                                                  function->getFunctionType())
                                             .getCallee());
        }
    }
}

// The mark is part of the kernel's own name, whose length is in the digits before it. The name of a
// namespace may end in digits too, so there may be several readings.
std::map<std::string, Function*> stubs_by_kernel(Module& module) {
    std::map<std::string, Function*> stubs;
    for (Function& function : module) {
        const auto [before, after] = function.getName().split(stub_mark);
        if (after.empty() || function.isDeclaration()) {
            continue;
        }
        stubs[after.str()] = &function;
        unsigned length = 0;
        for (std::size_t digits = 2;
             digits < before.size() && !before.take_back(digits).getAsInteger(10, length);
             ++digits) {
            stubs[(before.drop_back(digits) + Twine(length - stub_mark.size()) + after).str()] =
                &function;
        }
    }
    return stubs;
}

} // namespace

void optimise_host_code(Module& module, bool is_cuda) {
    if (is_cuda) {
        widen_shadows(module);
        for (CallBase* call : all_of_kind<CallBase>(module)) {
            prepare_call(*call);
        }
        for_each(module, announce_ends_of_variables);
    }
    run_passes(module, is_cuda ? "default<O1>" : "default<O2>");
    for (Instruction* instruction :
         is_cuda ? all_of_kind<Instruction>(module) : std::vector<Instruction*>()) {
        announce_accesses(*instruction);
    }
    use_emulators_allocators(module);
    // Otherwise the C++ library would use the program's own copies of std::string's functions,
    // which are checked, while the emulator writes a message.
    for (Function& function : module) {
        if (function.hasLinkOnceLinkage() &&
            (function.getName().starts_with("_ZNSt7__cxx1112basic_string") ||
             function.getName().starts_with("_ZNKSt7__cxx1112basic_string"))) {
            function.setVisibility(GlobalValue::HiddenVisibility);
        }
    }
}

std::string link_symbols_of(const Module& device) {
    std::string text;
    for (const GlobalObject& object : device.global_objects()) {
        const StringRef name = object.getName();
        // The engine has the functions of C and of the C++ library, and variables such as
        // threadIdx.
        const bool is_programs =
            isa<Function>(object)
                ? Regex("^_Z(NK?)?[0-9]").match(name) && !name.contains("gpulab")
                : object.getAddressSpace() != 3 && // which is `extern __shared__`
                      !Regex("^(__|_ZT|(thread|block)Idx$|(block|grid)Dim$)").match(name);
        const bool is_needed = is_programs && object.isDeclaration() && !object.use_empty();
        const std::string symbol = ("\"gpulab.device." + name + "\"").str();
        if (is_needed) {
            text += ".globl " + symbol + "\n";
        } else if (!object.isDeclaration() && object.hasExternalLinkage()) {
            text += fmt::format(".weak {0}\n.set {0}, 0\n", symbol);
        }
    }
    return text;
}

// It makes the structs of abi.h, all of whose members have 64 bits.
void add_device_code(Module& module, const DeviceCode& device, const Job& job) {
    Function* const start =
        Function::Create(FunctionType::get(Type::getVoidTy(module.getContext()), false),
                         GlobalValue::InternalLinkage, "gpulab.register", module);
    IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", start));
    const auto text = [&](StringRef letters) { return builder.CreateGlobalString(letters); };
    const auto stored = [&](ArrayRef<Constant*> members) {
        Constant* const value = ConstantStruct::getAnon(module.getContext(), members);
        return new GlobalVariable(module, value->getType(), true, GlobalValue::PrivateLinkage,
                                  value);
    };
    const std::map<std::string, Function*> stubs = stubs_by_kernel(module);
    std::vector<Constant*> symbols;
    for (const DeviceSymbol& symbol : device.symbols) {
        const auto stub = stubs.find(symbol.host_name);
        // As with nvcc, a file of plain C++ can name a kernel, to give it to cudaLaunchKernel.
        if (stub != stubs.end() && !stub->second->isDiscardableIfUnused()) {
            GlobalAlias::create(symbol.host_name, stub->second)
                ->setVisibility(stub->second->getVisibility());
        }
        GlobalAlias* const shadow = module.getNamedAlias(symbol.host_name);
        if (symbol.kind == GPULAB_EMULATOR_KERNEL || shadow != nullptr) {
            const bool is_managed =
                shadow != nullptr && shadow->getAliaseeObject()->getName().contains(".managed");
            symbols.push_back(ConstantStruct::getAnon(
                {text(symbol.ptx_name),
                 stub != stubs.end() ? static_cast<Constant*>(stub->second)
                 : shadow != nullptr ? shadow
                                     : Constant::getNullValue(builder.getPtrTy()),
                 builder.getInt64(is_managed ? std::uint64_t{GPULAB_EMULATOR_MANAGED_VARIABLE}
                                             : symbol.kind),
                 builder.getInt64(symbol.bytes), text(symbol.name), text(symbol.file),
                 builder.getInt64(symbol.line)}));
        }
    }
    const unsigned flags =
        (job.per_thread_default_stream ? GPULAB_EMULATOR_PER_THREAD_DEFAULT_STREAM : 0) |
        (job.is_always_checked ? GPULAB_EMULATOR_ALWAYS_CHECKED : 0) |
        (job.has_device_launches ? GPULAB_EMULATOR_RELOCATABLE : 0);
    call_emulator(builder, "gpulab_emulator_register_file",
                  {stored({builder.getInt64(GPULAB_EMULATOR_ABI_VERSION), text(device.checked_ptx),
                           text(device.optimised_ptx), stored(symbols),
                           builder.getInt64(symbols.size()), builder.getInt64(job.architecture),
                           builder.getInt64(flags), text(device.debug_tables)})});
    builder.CreateRetVoid();
    module.appendModuleInlineAsm(device.link_symbols);
    appendToGlobalCtors(module, start, 101); // before the program's own
    if (job.is_for_debugger) {
        appendToGlobalCtors(module,
                            cast<Function>(module
                                               .getOrInsertFunction("gpulab_emulator_meet_debugger",
                                                                    start->getFunctionType())
                                               .getCallee()),
                            102);
    }
}

std::string object_file_of(Module& module) {
    return generate_code(module);
}

} // namespace gpulab::emulator
