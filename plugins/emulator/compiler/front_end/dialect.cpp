#include "dialect.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/ParsedAttrInfo.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Sema/Sema.h>
#include <source_owner.h>

namespace gpulab::emulator {
namespace {

using namespace clang;

constexpr const char* shared_mark = "gpulab_shared";

// What __shared__ stands for. Clang refuses a shared variable with a constructor, which nvcc
// accepts and does not run. So one that may have such is parsed as a __device__ variable.
struct SharedAttribute : ParsedAttrInfo {
    SharedAttribute() {
        static constexpr Spelling spellings[] = {{AttributeCommonInfo::AS_GNU, shared_mark}};
        Spellings = spellings;
    }

    AttrHandling handleDeclAttribute(Sema& sema, Decl* declaration,
                                     const ParsedAttr& /*attribute*/) const override {
        auto* variable = dyn_cast<VarDecl>(declaration);
        if (variable == nullptr || isa<ParmVarDecl>(variable)) {
            return AttributeNotApplied;
        }
        ASTContext& context = variable->getASTContext();
        const QualType element = context.getBaseElementType(variable->getType());
        if (variable->hasExternalStorage() && variable->getType()->isPointerType()) {
            sema.Diag(variable->getLocation(),
                      sema.getDiagnostics().getCustomDiagID(
                          DiagnosticsEngine::Error,
                          "dynamic shared memory is declared as an array with "
                          "no size, as in: extern __shared__ float values[];"));
        }
        if (variable->isLocalVarDecl() && variable->getStorageClass() == SC_None) {
            variable->setStorageClass(SC_Static);
        }
        if (variable->hasExternalStorage() ||
            !(element->isDependentType() || element->isRecordType())) {
            variable->addAttr(CUDASharedAttr::CreateImplicit(context));
        } else {
            variable->addAttr(CUDADeviceAttr::CreateImplicit(context));
            variable->addAttr(AnnotateAttr::CreateImplicit(context, shared_mark, nullptr, 0));
        }
        return AttributeApplied;
    }
};

const ParsedAttrInfoRegistry::Add<SharedAttribute> shared_attribute(shared_mark, "");

bool has_no_first_value(const VarDecl& variable) {
    const auto* construction = dyn_cast_or_null<CXXConstructExpr>(variable.getInit());
    const bool is_left_alone = construction != nullptr && construction->getNumArgs() == 0 &&
                               construction->getConstructor()->isTrivial() &&
                               !construction->requiresZeroInitialization();
    return variable.hasLocalStorage() && !variable.isNRVOVariable() &&
           variable.getType()->isConstantSizeType() && (!variable.hasInit() || is_left_alone);
}

// "out" for (void**)&out, and nothing for what is no name with members and plain subscripts.
std::string pointer_name(const Expr& argument, const ASTContext& context) {
    const auto* address = dyn_cast<UnaryOperator>(argument.IgnoreParenCasts());
    if (address == nullptr || address->getOpcode() != UO_AddrOf) {
        return "";
    }
    PrintingPolicy policy = context.getPrintingPolicy();
    policy.SuppressImplicitBase = true;
    std::string name;
    llvm::raw_string_ostream stream(name);
    address->getSubExpr()->IgnoreParens()->printPretty(stream, nullptr, policy);
    return name.find_first_of(" (*") == std::string::npos ? name : "";
}

class Annotator : public ASTConsumer {
public:
    void Initialize(ASTContext& context) override { context_ = &context; }
    bool HandleTopLevelDecl(DeclGroupRef group) override {
        std::ranges::for_each(group, [&](Decl* declaration) { visit(*declaration); });
        return true;
    }
    void HandleCXXStaticMemberVarInstantiation(VarDecl* variable) override { visit(*variable); }

    // Reading headers takes most of the time, and each side needs only its own code of them. A
    // template may call the program's code, which the device's side has to see.
    bool shouldSkipFunctionBody(Decl* declaration) override {
        const FunctionDecl* function = declaration->getAsFunction();
        const SourceManager& sources = context_->getSourceManager();
        if (!context_->getLangOpts().CUDA || function == nullptr ||
            function->hasAttr<CUDAGlobalAttr>() ||
            !sources.isInSystemHeader(function->getLocation())) {
            return false;
        }
        const llvm::StringRef file =
            sources.getFilename(sources.getExpansionLoc(function->getLocation()));
        const bool is_for_device = function->hasAttr<CUDADeviceAttr>();
        if (!context_->getLangOpts().CUDAIsDevice) {
            return is_for_device && !function->hasAttr<CUDAHostAttr>() &&
                   owner_of(file) == Owner::cuda;
        }
        const bool is_special_function =
            file.contains("/c++/") && (file.contains("/tr1/") || file.ends_with("/specfun.h"));
        return is_special_function ||
               (!is_for_device && !function->isTemplated() && file.contains("/c++/"));
    }

private:
    void visit(Decl& declaration) {
        if (declaration.isTemplated() || declaration.isInvalidDecl()) {
            return;
        }
        if (auto* variable = dyn_cast<VarDecl>(&declaration)) {
            finish_shared(*variable);
            leave_to_host(*variable);
        } else if (auto* scope = dyn_cast<DeclContext>(&declaration)) {
            std::ranges::for_each(scope->noload_decls(), [&](Decl* inner) { visit(*inner); });
        }
        auto* function = dyn_cast<FunctionDecl>(&declaration);
        if (function == nullptr) {
            return;
        }
        const SourceManager& sources = context_->getSourceManager();
        if (function->doesThisDeclarationHaveABody() && function->getLocation().isValid() &&
            !sources.isInSystemHeader(function->getLocation()) &&
            owner_of(sources.getPresumedLoc(function->getLocation()).getFilename()) ==
                Owner::program) {
            visit(function->getBody());
        }
    }

    void finish_shared(VarDecl& variable) const {
        if (const auto* mark = variable.getAttr<AnnotateAttr>();
            mark != nullptr && mark->getAnnotation() == shared_mark) {
            variable.dropAttrs<AnnotateAttr, CUDADeviceAttr>();
            variable.addAttr(CUDASharedAttr::CreateImplicit(*context_));
        }
    }

    // Since device variables may have constructors here, Clang takes every const global for one.
    void leave_to_host(VarDecl& variable) const {
        const auto* constant = variable.getAttr<CUDAConstantAttr>();
        if (constant != nullptr && constant->isImplicit() && !variable.isConstexpr() &&
            ((variable.hasInit() && variable.evaluateValue() == nullptr) ||
             variable.needsDestruction(*context_) != QualType::DK_none)) {
            variable.dropAttr<CUDAConstantAttr>();
        }
    }

    // A long chain of operators is a deep tree, so this does not recurse.
    void visit(Stmt* body) {
        for (std::vector<Stmt*> pending = {body}; !pending.empty();) {
            Stmt* const statement = pending.back();
            pending.pop_back();
            if (statement == nullptr) {
                continue;
            }
            llvm::copy(statement->children(), std::back_inserter(pending));
            if (!context_->getLangOpts().CUDAIsDevice) {
                name_buffer(dyn_cast<CallExpr>(statement));
            } else if (auto* declarations = dyn_cast<DeclStmt>(statement)) {
                std::ranges::for_each(declarations->decls(),
                                      [&](Decl* one) { mark_if_unset(dyn_cast<VarDecl>(one)); });
            } else {
                unbind_first_row(dyn_cast<ArraySubscriptExpr>(statement));
                mark_if_assigned(dyn_cast<BinaryOperator>(statement));
            }
        }
    }

    // The annotation shows the pass over the code where the variable starts, and what it is called.
    void mark_if_unset(VarDecl* variable) const {
        if (variable != nullptr && !variable->isTemplated() && !variable->isInvalidDecl()) {
            mark(*variable, variable->getInit());
        }
    }

    void mark_if_assigned(BinaryOperator* operation) const {
        auto* const target = operation != nullptr && operation->getOpcode() == BO_Assign
                                 ? dyn_cast<DeclRefExpr>(operation->getLHS())
                                 : nullptr;
        if (auto* variable = target != nullptr ? dyn_cast<VarDecl>(target->getDecl()) : nullptr) {
            mark(*variable, operation->getRHS());
        }
    }

    // One that is given what a member function returns is named too, in case that is a reduction.
    void mark(VarDecl& variable, const Expr* value) const {
        const bool is_unset = !isa<ParmVarDecl>(variable) && has_no_first_value(variable);
        const bool is_result = value != nullptr && variable.hasLocalStorage() &&
                               isa<CXXMemberCallExpr>(value->IgnoreImplicit());
        if ((is_unset || is_result) && variable.getIdentifier() != nullptr &&
            !variable.hasAttr<AnnotateAttr>()) {
            variable.addAttr(AnnotateAttr::CreateImplicit(
                *context_, ((is_unset ? "" : "=") + variable.getName()).str(), nullptr, 0));
        }
    }

    // `tile[0][i]` is a common way to walk all of `tile`. A cast hides the row's bound from Clang.
    void unbind_first_row(ArraySubscriptExpr* element) const {
        const auto* row =
            element != nullptr
                ? dyn_cast<ArraySubscriptExpr>(element->getLHS()->IgnoreParenImpCasts())
                : nullptr;
        const auto* index = row != nullptr
                                ? dyn_cast<IntegerLiteral>(row->getIdx()->IgnoreParenImpCasts())
                                : nullptr;
        if (index != nullptr && index->getValue() == 0 &&
            element->getLHS()->getType()->isPointerType()) {
            element->setLHS(cast_to(element->getLHS()->getType(), CK_NoOp, element->getLHS()));
        }
    }

    // cudaMalloc(&out, n) becomes cudaMalloc((gpulab_emulator_name_buffer("out"), &out), n).
    void name_buffer(CallExpr* call) const {
        const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
        if (callee == nullptr || callee->getIdentifier() == nullptr || call->getNumArgs() == 0 ||
            !(callee->getName().starts_with("cudaMalloc") ||
              callee->getName() == "cudaHostAlloc") ||
            callee->getName().ends_with("Array")) {
            return;
        }
        Expr* const argument = call->getArg(0);
        const std::string name = pointer_name(*argument, *context_);
        auto* const namer = context_->getTranslationUnitDecl()
                                ->lookup(&context_->Idents.get("gpulab_emulator_name_buffer"))
                                .find_first<FunctionDecl>();
        if (name.empty() || namer == nullptr) {
            return;
        }
        const SourceLocation at = call->getExprLoc();
        Expr* text = StringLiteral::Create(
            *context_, name, StringLiteralKind::Ordinary, false,
            context_->getStringLiteralArrayType(context_->CharTy, name.size()), at);
        Expr* function =
            DeclRefExpr::Create(*context_, {}, {}, namer, false, at, namer->getType(), VK_LValue);
        Expr* naming = CallExpr::Create(
            *context_,
            cast_to(context_->getPointerType(function->getType()), CK_FunctionToPointerDecay,
                    function),
            {cast_to(namer->getParamDecl(0)->getType(), CK_ArrayToPointerDecay, text)},
            context_->VoidTy, VK_PRValue, at, {});
        call->setArg(0, BinaryOperator::Create(*context_, naming, argument, BO_Comma,
                                               argument->getType(), argument->getValueKind(),
                                               OK_Ordinary, at, {}));
    }

    Expr* cast_to(QualType type, CastKind kind, Expr* operand) const {
        return ImplicitCastExpr::Create(*context_, type, kind, operand, nullptr, VK_PRValue, {});
    }

    ASTContext* context_ = nullptr;
};

// %0 and %[name] are operands, and the other signs have meanings of their own.
std::string with_registers_escaped(std::string_view literal) {
    std::string escaped;
    for (std::size_t at = 0; at < literal.size(); ++at) {
        escaped += literal[at];
        if (literal[at] == '%' && at + 1 < literal.size()) {
            const char next = literal[++at];
            escaped += llvm::isAlpha(next) || next == '_' ? "%" : "";
            escaped += next;
        }
    }
    return escaped;
}

} // namespace

void accept_plain_registers(Preprocessor& preprocessor) {
    preprocessor.setTokenWatcher([&preprocessor, is_in_text = false](const Token& token) mutable {
        is_in_text = token.is(tok::kw_asm) ||
                     (is_in_text && !token.isOneOf(tok::colon, tok::coloncolon, tok::r_paren));
        if (!is_in_text || !token.is(tok::string_literal) ||
            preprocessor.getSourceManager().isInSystemHeader(
                preprocessor.getSourceManager().getSpellingLoc(token.getLocation()))) {
            return;
        }
        // The host's own assembly has such escapes, as in %k0, and no statement of it ends in a ;.
        const std::string text = preprocessor.getSpelling(token),
                          escaped = with_registers_escaped(text);
        if (escaped != text && text.find(';') != std::string::npos) {
            preprocessor.CreateString(escaped, const_cast<Token&>(token), token.getLocation(),
                                      token.getLocation());
        }
    });
}

std::unique_ptr<ASTConsumer> make_annotator() {
    return std::make_unique<Annotator>();
}

} // namespace gpulab::emulator
