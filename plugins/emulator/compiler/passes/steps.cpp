#include "steps.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace gpulab::emulator {
namespace {

// The PTX is for one GPU, whichever the program names, so that counts do not depend on that.
std::unique_ptr<llvm::TargetMachine> machine_for(const llvm::Module& module) {
    std::string failure;
    const llvm::Triple& triple = module.getTargetTriple();
    const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, failure);
    if (target == nullptr) {
        throw std::runtime_error(failure);
    }
    llvm::TargetOptions options;
    options.UseInitArray = true;
    options.MCOptions.MCUseDwarfDirectory = llvm::MCTargetOptions::DisableDwarfDirectory;
    return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
        triple, triple.isNVPTX() ? "sm_90" : "", triple.isNVPTX() ? "+ptx83" : "", options,
        llvm::Reloc::PIC_, std::nullopt, llvm::CodeGenOptLevel::Less));
}

void note_error(const llvm::DiagnosticInfo* diagnostic, void* errors) {
    if (diagnostic->getSeverity() == llvm::DS_Error) {
        llvm::raw_string_ostream stream(*static_cast<std::string*>(errors));
        llvm::DiagnosticPrinterRawOStream printer(stream);
        stream << "error: ";
        diagnostic->print(printer);
        stream << '\n';
    }
}

} // namespace

void prepare_llvm(std::function<void(const char*)> give_up) {
    static const auto handler = std::move(give_up);
    llvm::install_fatal_error_handler([](void*, const char* reason, bool) { handler(reason); });
    // A kernel has no library to convert 128-bit integers.
    const char* const options[] = {"", "-expand-fp-convert-bits=64"};
    llvm::cl::ParseCommandLineOptions(std::size(options), options);
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    llvm::InitializeNativeTargetAsmParser();
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
}

void run_passes(llvm::Module& module, llvm::StringRef pipeline) {
    const std::unique_ptr<llvm::TargetMachine> machine = machine_for(module);
    llvm::PipelineTuningOptions tuning;
    tuning.LoopVectorization = tuning.LoopInterleaving = tuning.SLPVectorization = false;
    tuning.LoopUnrolling = module.getTargetTriple().isNVPTX();
    llvm::LoopAnalysisManager loops;
    llvm::FunctionAnalysisManager functions;
    llvm::CGSCCAnalysisManager call_graph;
    llvm::ModuleAnalysisManager modules;
    llvm::PassBuilder builder(machine.get(), tuning);
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(call_graph);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, call_graph, modules);
    llvm::ModulePassManager passes;
    if (llvm::Error error = builder.parsePassPipeline(passes, pipeline)) {
        throw std::logic_error(llvm::toString(std::move(error)));
    }
    module.getContext().setDiagnosticHandlerCallBack([](const llvm::DiagnosticInfo*, void*) {});
    passes.run(module, modules);
}

std::string generate_code(llvm::Module& module) {
    std::string errors;
    module.getContext().setDiagnosticHandlerCallBack(note_error, &errors);
    llvm::SmallString<0> bytes;
    llvm::raw_svector_ostream stream(bytes);
    const std::unique_ptr<llvm::TargetMachine> machine = machine_for(module);
    {
        llvm::legacy::PassManager passes;
        passes.add(new llvm::TargetLibraryInfoWrapperPass(module.getTargetTriple()));
        machine->addPassesToEmitFile(passes, stream, nullptr,
                                     module.getTargetTriple().isNVPTX()
                                         ? llvm::CodeGenFileType::AssemblyFile
                                         : llvm::CodeGenFileType::ObjectFile);
        passes.run(module);
    }
    if (!errors.empty()) {
        throw CompileError(module.getSourceFileName() + ": " + errors);
    }
    return std::string(bytes);
}

std::string path_of(const llvm::DIScope& scope) {
    return std::filesystem::path(scope.getDirectory().str()) / scope.getFilename().str();
}

Owner owner_of(const llvm::Function& function) {
    return function.getSubprogram() != nullptr
               ? gpulab::owner_of(path_of(*function.getSubprogram()))
               : Owner::cuda;
}

llvm::CallInst* call_emulator(llvm::IRBuilder<>& builder, llvm::StringRef name,
                              llvm::ArrayRef<llvm::Value*> arguments) {
    std::vector<llvm::Type*> types;
    for (const llvm::Value* argument : arguments) {
        types.push_back(argument->getType());
    }
    llvm::CallInst* call =
        builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(
                               name, llvm::FunctionType::get(builder.getVoidTy(), types, false)),
                           arguments);
    call->addFnAttr(llvm::Attribute::NoUnwind);
    call->addFnAttr(llvm::Attribute::NoMerge);
    return call;
}

llvm::Instruction* branch_if(llvm::Value* condition, llvm::Instruction& before) {
    return llvm::SplitBlockAndInsertIfThen(
        condition, before.getIterator(), false,
        llvm::MDBuilder(before.getContext()).createUnlikelyBranchWeights());
}

} // namespace gpulab::emulator
