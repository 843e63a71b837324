// From a file's device code to its two texts of PTX, and the names that they share with the host.
#include "debugging.h"

#include <emulator/abi.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InlineAsm.h>

#include <future>
#include <set>

namespace gpulab::emulator {
namespace {

using namespace llvm;

enum : unsigned { shared_space = 3, constant_space = 4 };

bool is_kernel(const Function& function) {
    return function.getCallingConv() == CallingConv::PTX_Kernel && !function.isDeclaration();
}

// With -rdc, Clang adds the file's identity to the names of what is static.
std::string host_name_of(const GlobalValue& value) {
    const StringRef name = value.getName();
    return name.take_front(std::min(name.rfind("__static__"), name.rfind("__intern__"))).str();
}

// What has an address keeps its name in both compilations, since a program may mix them.
void set_linkage(GlobalObject& object, bool is_visible) {
    object.setComdat(nullptr);
    object.setLinkage(is_visible ? GlobalValue::ExternalLinkage : GlobalValue::InternalLinkage);
    object.setVisibility(GlobalValue::DefaultVisibility);
    if (is_visible) {
        std::string name = object.getName().str();
        std::ranges::replace(name, '.', '$');
        object.setName(name);
    }
}

// Clang leaves its own attribute for clusters out of PTX, so __cluster_dims__ is an annotation. An
// entry has what is annotated first, and the arguments last.
void give_clusters(Module& module) {
    const GlobalVariable* annotations = module.getNamedGlobal("llvm.global.annotations");
    for (unsigned i = 0;
         annotations != nullptr && i < annotations->getInitializer()->getNumOperands(); ++i) {
        const Constant* entry = annotations->getInitializer()->getAggregateElement(i);
        auto* kernel = dyn_cast<Function>(entry->getOperand(0)->stripPointerCasts());
        const auto* arguments = dyn_cast<GlobalVariable>(entry->getOperand(4)->stripPointerCasts());
        std::vector<std::string> sizes;
        for (unsigned j = 0; kernel != nullptr && arguments != nullptr &&
                             j < arguments->getInitializer()->getNumOperands();
             ++j) {
            if (const auto* size =
                    dyn_cast<ConstantInt>(arguments->getInitializer()->getOperand(j))) {
                sizes.push_back(std::to_string(size->getZExtValue()));
            }
        }
        if (!sizes.empty()) {
            kernel->addFnAttr("nvvm.cluster_dim", join(sizes, ","));
        }
    }
}

void prepare_functions(Module& module, const Job& job) {
    for (Function& function : module) {
        if (!function.isDeclaration()) {
            const bool is_for_others = job.has_device_launches && (function.hasExternalLinkage() ||
                                                                   function.hasWeakODRLinkage());
            set_linkage(function,
                        is_kernel(function) || is_for_others || function.hasAddressTaken());
        }
        function.addFnAttr("no-jump-tables", "true");
        if (!function.isDeclaration() && owner_of(function) != Owner::program &&
            !function.hasFnAttribute(Attribute::NoInline)) {
            function.addFnAttr(Attribute::AlwaysInline);
        }
    }
}

// All lanes of a warp must be in one call of such a function, and its matrices in registers.
void inline_tensor_code(Module& module) {
    std::vector<Function*> found;
    for (CallInst* call : all_of_kind<CallInst>(module)) {
        const auto* const text = dyn_cast<InlineAsm>(call->getCalledOperand());
        if (text != nullptr &&
            (text->getAsmString().contains(".aligned") || text->getAsmString() == "gather;")) {
            found.push_back(call->getFunction());
        }
    }
    for (std::set<Function*> seen; !found.empty();) {
        Function* const function = found.back();
        found.pop_back();
        if (!seen.insert(function).second || function->hasFnAttribute(Attribute::NoInline) ||
            is_kernel(*function)) {
            continue;
        }
        function->addFnAttr(Attribute::AlwaysInline);
        for (User* user : function->users()) {
            if (auto* call = dyn_cast<CallInst>(user)) {
                found.push_back(call->getFunction());
            }
        }
    }
}

// As in nvcc, nothing would run them.
void refuse_constructors(Module& module) {
    for (const Instruction* instruction : all_of_kind<Instruction>(module)) {
        const DILocation* at = instruction->getDebugLoc();
        if (at != nullptr && at->getLine() != 0 &&
            instruction->getFunction()->getName().starts_with("__cxx_global_var_init")) {
            throw CompileError(at->getFilename().str() + ':' + std::to_string(at->getLine()) +
                               ": error: a __device__ or __constant__ variable must start with a "
                               "value that is known when compiling\n");
        }
    }
}

std::vector<DeviceSymbol> prepare_variables(Module& module) {
    std::vector<DeviceSymbol> symbols;
    for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
        if (variable.getName().starts_with("llvm.")) {
            variable.eraseFromParent();
        } else if (variable.hasInitializer()) {
            // What is private is a string, or the data of one of Clang's checks.
            const bool may_change = !variable.isConstant() || variable.isExternallyInitialized();
            const bool is_variable = variable.getAddressSpace() != shared_space &&
                                     !variable.hasPrivateLinkage() &&
                                     (may_change || variable.hasExternalLinkage());
            const std::string host_name = host_name_of(variable);
            set_linkage(variable, is_variable);
            variable.setExternallyInitialized(is_variable && may_change);
            if (is_variable) {
                symbols.push_back(
                    {variable.getName().str(), host_name,
                     variable.getAddressSpace() == constant_space
                         ? GPULAB_EMULATOR_CONSTANT_VARIABLE
                         : GPULAB_EMULATOR_DEVICE_VARIABLE,
                     module.getDataLayout().getTypeAllocSize(variable.getValueType())});
            }
        }
    }
    return symbols;
}

DeviceSymbol symbol_of_kernel(const Function& kernel) {
    const DISubprogram& source = *kernel.getSubprogram();
    return {kernel.getName().str(),
            host_name_of(kernel),
            GPULAB_EMULATOR_KERNEL,
            0,
            source.getName().split('<').first.str(),
            path_of(source),
            owner_of(kernel) == Owner::program ? source.getLine() : 0};
}

// abi.h says what becomes of an instruction's place.
void name_own_lines(Module& module) {
    std::map<const DIFile*, Owner> owners;
    const auto owner_at = [&](const DILocation& at) {
        const auto [entry, is_new] = owners.try_emplace(at.getFile());
        return is_new ? entry->second = gpulab::owner_of(path_of(*at.getScope())) : entry->second;
    };
    for (Instruction* instruction : all_of_kind<Instruction>(module)) {
        const DILocation* at = instruction->getDebugLoc();
        DISubprogram* const function = instruction->getFunction()->getSubprogram();
        instruction->setMetadata(LLVMContext::MD_loop, nullptr);
        if (at == nullptr || function == nullptr) {
            continue;
        }
        unsigned flags = at->getColumn() & GPULAB_EMULATOR_IN_COPY;
        for (; owner_at(*at) != Owner::program && at->getInlinedAt() != nullptr;
             at = at->getInlinedAt()) {
            flags |= owner_at(*at) == Owner::library ? GPULAB_EMULATOR_IN_LIBRARY : 0;
        }
        flags |= owner_at(*at) != Owner::program ? GPULAB_EMULATOR_NO_LINE : 0;
        instruction->setDebugLoc(DILocation::get(
            module.getContext(), at->getLine(), at->getColumn() % GPULAB_EMULATOR_NO_LINE | flags,
            DILexicalBlockFile::get(module.getContext(), function, at->getFile(), 0)));
    }
}

// As nvcc's PTX does, this lists every file that code comes from. That shows which libraries are
// used.
std::string list_of_files(const Module& module) {
    std::set<std::string> paths;
    for (const Function& function : module) {
        if (function.getSubprogram() != nullptr && owner_of(function) != Owner::program) {
            paths.insert(path_of(*function.getSubprogram()));
        }
    }
    std::string text;
    for (const std::string& path : paths) {
        text += path.find('\n') == std::string::npos ? "// .file \"" + path + "\"\n" : "";
    }
    return text;
}

// A context serves one thread, so the other gets the code as bytes.
void compile_checked(const std::string& bitcode, const Job& job, DeviceCode& device) {
    LLVMContext context;
    const std::unique_ptr<Module> module = cantFail(parseBitcodeFile({bitcode, ""}, context));
    device.debug_tables = make_checked(*module, job.is_for_debugger);
    name_own_lines(*module);
    device.checked_ptx = generate_code(*module);
}

} // namespace

DeviceCode compile_device_code(Code code, const Job& job) {
    Module& module = *code.module;
    refuse_constructors(module);
    give_clusters(module);
    DeviceCode device{.symbols = prepare_variables(module)};
    prepare_functions(module, job);
    run_passes(module, "globaldce");
    inline_tensor_code(module);
    for (const Function& function : module) {
        if (is_kernel(function)) {
            device.symbols.push_back(symbol_of_kernel(function));
        }
    }
    const std::string files = list_of_files(module);
    if (job.is_for_debugger) {
        mark_statements(module);
    }
    lower_device_code(module);
    std::string bitcode;
    raw_string_ostream stream(bitcode);
    WriteBitcodeToFile(module, stream);
    auto checked = std::async(std::launch::async, [&] { compile_checked(bitcode, job, device); });
    if (job.is_for_debugger) {
        erase_statement_marks(module);
        keep_only_lines(module);
    }
    make_optimised(module);
    name_own_lines(module);
    device.optimised_ptx = generate_code(module) + files;
    checked.get();
    return device;
}

} // namespace gpulab::emulator
