#include "front_end.h"

#include "dialect.h"
#include "files.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

namespace gpulab::emulator {
namespace {

namespace diag = clang::diag;

// "name" or "scope::name", as it is written there.
std::string name_at(const clang::SourceManager& sources, clang::SourceLocation location) {
    const auto [file, offset] = sources.getDecomposedSpellingLoc(location);
    const llvm::StringRef text = sources.getBufferData(file);
    const auto is_in_name = [](char letter) { return llvm::isAlnum(letter) || letter == '_'; };
    std::size_t start = offset;
    if (text.take_front(start).ends_with("::")) {
        for (start -= 2; start > 0 && is_in_name(text[start - 1]);) {
            --start;
        }
    }
    return text.slice(start, offset + text.drop_front(offset).take_while(is_in_name).size()).str();
}

bool is_about_unknown_name(unsigned id) {
    return llvm::is_contained<unsigned>(
        {diag::err_undeclared_var_use, diag::err_undeclared_var_use_suggest,
         diag::err_undeclared_use, diag::err_undeclared_use_suggest, diag::err_unknown_typename,
         diag::err_unknown_typename_suggest, diag::err_no_member, diag::err_no_member_suggest,
         diag::err_no_template, diag::err_no_template_suggest, diag::err_no_member_template,
         diag::err_no_member_template_suggest, diag::err_typename_nested_not_found,
         diag::err_unknown_nested_typename_suggest, diag::err_expected_namespace_name,
         diag::err_using_directive_suggest, diag::err_using_directive_member_suggest,
         diag::ext_implicit_function_decl_c99},
        id);
}

// Prints the messages, and keeps what the errors are about.
class Listener : public clang::TextDiagnosticPrinter {
public:
    Listener(llvm::raw_ostream& stream, clang::DiagnosticOptions& options,
             std::vector<SourceError>& errors)
        : TextDiagnosticPrinter(stream, options), errors_(errors) {}

    void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                          const clang::Diagnostic& diagnostic) override {
        TextDiagnosticPrinter::HandleDiagnostic(level, diagnostic);
        const unsigned id = diagnostic.getID();
        if (id == diag::note_ovl_candidate_bad_target && !errors_.empty()) {
            errors_.back().kind = SourceError::Kind::other_side;
        }
        if (level < clang::DiagnosticsEngine::Error) {
            return;
        }
        SourceError& error = errors_.emplace_back();
        if (!diagnostic.hasSourceManager() || diagnostic.getLocation().isInvalid()) {
            return;
        }
        const clang::SourceManager& sources = diagnostic.getSourceManager();
        const clang::PresumedLoc place = sources.getPresumedLoc(diagnostic.getLocation());
        error.place = std::string(place.getFilename()) + ':' + std::to_string(place.getLine());
        error.name = name_at(sources, diagnostic.getLocation());
        if (id == diag::err_pp_file_not_found) {
            error = {SourceError::Kind::absent_header, error.place, diagnostic.getArgStdStr(0)};
        } else if (id == diag::err_ref_bad_target) {
            error.kind = SourceError::Kind::other_side;
        } else if (is_about_unknown_name(id) || error.name.starts_with("__")) { // such as a keyword
            error.kind = SourceError::Kind::unknown_name;
        }
    }

private:
    std::vector<SourceError>& errors_;
};

template <class Action>
class Annotated : public Action {
public:
    using Action::Action;

protected:
    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                          llvm::StringRef file) override {
        if (compiler.getLangOpts().CUDA) {
            accept_plain_registers(compiler.getPreprocessor());
        }
        std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
        consumers.push_back(make_annotator());
        consumers.push_back(Action::CreateASTConsumer(compiler, file));
        return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
    }
};

void run(clang::FrontendAction& action, const Arguments& command,
         const UnsupportedNames& unsupported, const std::string& output, Parsed& parsed) {
    std::vector<const char*> words = {"clang++"};
    for (const std::string& word : command) {
        words.push_back(word.c_str());
    }
    llvm::raw_string_ostream messages(parsed.messages);
    const auto files = files_for_clang(unsupported);
    clang::DiagnosticOptions plain;
    Listener of_command(messages, plain, parsed.errors);
    clang::CreateInvocationOptions options;
    options.Diags = clang::CompilerInstance::createDiagnostics(*files, plain, &of_command, false);
    options.Diags->setIgnoreAllWarnings(true);
    const std::shared_ptr<clang::CompilerInvocation> invocation =
        clang::createInvocation(words, options);
    if (invocation == nullptr || !parsed.errors.empty()) {
        throw CompileError(parsed.messages);
    }
    invocation->getLangOpts().GPUAllowDeviceInit = true; // see SharedAttribute
    invocation->getCodeGenOpts().DisableLLVMPasses = true;
    invocation->getPreprocessorOutputOpts().ShowCPP = true;
    invocation->getFrontendOpts().SkipFunctionBodies = true; // those that the annotator names
    invocation->getFrontendOpts().OutputFile = output;
    clang::CompilerInstance compiler(invocation);
    compiler.setVirtualFileSystem(files);
    compiler.createDiagnostics(
        new Listener(messages, invocation->getDiagnosticOpts(), parsed.errors));
    compiler.setVerboseOutputStream(std::make_unique<llvm::raw_null_ostream>());
    compiler.ExecuteAction(action);
}

} // namespace

Code::Code() = default;
Code::Code(Code&&) noexcept = default;
Code& Code::operator=(Code&& other) noexcept {
    module = std::move(other.module);
    context = std::move(other.context);
    return *this;
}
Code::~Code() = default;

Parsed parse(const Arguments& command, const UnsupportedNames& unsupported) {
    Parsed parsed;
    parsed.code.context = std::make_unique<llvm::LLVMContext>();
    Annotated<clang::EmitLLVMOnlyAction> action(parsed.code.context.get());
    run(action, command, unsupported, "", parsed);
    parsed.code.module = action.takeModule();
    return parsed;
}

Parsed precompile(const Arguments& command, const UnsupportedNames& unsupported,
                  const std::string& output) {
    Parsed parsed;
    Annotated<clang::GeneratePCHAction> action;
    run(action, command, unsupported, output, parsed);
    return parsed;
}

Parsed preprocess(const Arguments& command, const UnsupportedNames& unsupported,
                  const std::string& output) {
    Parsed parsed;
    clang::PrintPreprocessedAction action;
    run(action, command, unsupported, output, parsed);
    return parsed;
}

} // namespace gpulab::emulator
