// Lays out each function's block of variables, and describes its scopes and statements.
#include "debugging.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InlineAsm.h>

#include <deque>
#include <set>

namespace gpulab::emulator {
namespace {

using namespace llvm;

bool is_programs(const DIScope* scope) {
    return scope != nullptr && gpulab::owner_of(path_of(*scope)) == Owner::program;
}

void find_globals(Value& value, SetVector<GlobalVariable*>& found) {
    if (auto* variable = dyn_cast<GlobalVariable>(&value)) {
        found.insert(variable);
    } else if (auto* expression = dyn_cast<ConstantExpr>(&value)) {
        find_globals(*expression->getOperand(0), found);
    }
}

class Describer {
public:
    explicit Describer(Module& module) : module_(module), types_(module) {}

    std::string run() {
        const DICompileUnit& unit = **module_.debug_compile_units_begin();
        add_scope(-1);
        add_constants(unit);
        add_macros(unit.getMacros(), false);
        for (Function& function : module_) {
            if (const auto marks = statement_marks(function); !marks.empty()) {
                describe(function, marks);
            }
        }
        mirror_variables(module_, mirrors_);
        for (Function& function : module_) {
            if (!function.isDeclaration()) {
                unroll_loops_over_arrays(function);
            }
        }
        json::Array scopes;
        for (json::Object& scope : scopes_) {
            scopes.push_back(std::move(scope));
        }
        return formatv("{0}", json::Value(json::Object{{"types", std::move(types_.types)},
                                                       {"scopes", std::move(scopes)},
                                                       {"statements", std::move(statements_)},
                                                       {"macros", std::move(macros_)}}));
    }

private:
    std::int64_t add_scope(std::int64_t parent) {
        scopes_.push_back(json::Object{{"parent", parent}, {"variables", json::Array()}});
        return std::ssize(scopes_) - 1;
    }

    void add_variable(std::int64_t scope, json::Object variable) {
        scopes_[scope].getArray("variables")->push_back(std::move(variable));
    }

    void add_constant(std::int64_t scope, StringRef name, const DIType* type, std::uint64_t bits) {
        add_variable(
            scope, json::Object{{"name", name}, {"type", types_.number_of(type)}, {"bits", bits}});
    }

    void add_constants(const DICompileUnit& unit) {
        for (const DIGlobalVariableExpression* global : unit.getGlobalVariables()) {
            const DIGlobalVariable& variable = *global->getVariable();
            if (global->getExpression()->isConstant() && is_programs(variable.getFile())) {
                add_constant(0, variable.getName(), variable.getType(),
                             global->getExpression()->getElement(1));
            }
        }
        for (const DICompositeType* type : unit.getEnumTypes()) {
            for (const DINode* element : is_programs(type) ? type->getElements() : DINodeArray()) {
                const auto& named = cast<DIEnumerator>(*element);
                add_constant(0, named.getName(), type, named.getValue().getSExtValue());
            }
        }
    }

    // Those outside any file are the compiler's own, or come from -D.
    void add_macros(DIMacroNodeArray nodes, bool is_in_header) {
        for (const DIMacroNode* node : nodes) {
            if (const auto* file = dyn_cast<DIMacroFile>(node)) {
                add_macros(file->getElements(), !is_programs(file->getFile()));
            } else if (const auto& macro = cast<DIMacro>(*node);
                       !is_in_header && !macro.getValue().empty() &&
                       !macro.getName().starts_with("_") && !macro.getName().contains('(')) {
                macros_[macro.getName()] = json::fixUTF8(macro.getValue());
            }
        }
    }

    void add_template_values(std::int64_t scope, DITemplateParameterArray parameters) {
        for (const DITemplateParameter* parameter : parameters) {
            const auto* const given = dyn_cast<DITemplateValueParameter>(parameter);
            if (const auto* value = mdconst::dyn_extract_or_null<ConstantInt>(
                    given != nullptr ? given->getValue() : nullptr)) {
                add_constant(scope, given->getName(), given->getType(), value->getSExtValue());
            }
        }
    }

    json::Object place_of(const DILocation& at) {
        return json::Object{{"file", json::fixUTF8(path_of(*at.getScope()))},
                            {"line", at.getLine()},
                            {"scope", scope_of(at.getScope(), at.getInlinedAt())}};
    }

    // Each inlined call has scopes of its own.
    std::int64_t scope_of(const DILocalScope* scope, const DILocation* call) {
        scope = scope->getNonLexicalBlockFileScope();
        if (const auto known = numbers_.find({scope, call}); known != numbers_.end()) {
            return known->second;
        }
        const auto* const function = dyn_cast<DISubprogram>(scope);
        const std::int64_t parent = function != nullptr
                                        ? add_scope(globals_)
                                        : scope_of(cast<DILexicalBlock>(scope)->getScope(), call);
        const std::int64_t number = numbers_[{scope, call}] = add_scope(parent);
        if (function != nullptr) {
            scopes_[number]["function"] = function->getName().empty() ? "?" : function->getName();
            scopes_[number]["line"] = function->getLine();
            add_template_values(parent, function->getTemplateParams());
            if (const auto* owner = dyn_cast_or_null<DICompositeType>(function->getScope())) {
                add_template_values(parent, owner->getTemplateParams());
            }
            if (call != nullptr) {
                json::Object caller = place_of(*call);
                scopes_[number]["call"] = std::move(caller);
            }
        }
        return number;
    }

    std::pair<std::uint64_t, Instruction*> reserve(std::uint64_t bytes, Align alignment) {
        const std::uint64_t offset = alignTo(block_bytes_, std::max(alignment, Align(4)));
        block_bytes_ = offset + bytes;
        block_->setAlignment(std::max(block_->getAlign(), alignment));
        IRBuilder<> builder(block_->getNextNode());
        return {offset, cast<Instruction>(builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(),
                                                                             block_, offset))};
    }

    // For what has its storage elsewhere, the block holds the address.
    std::uint64_t keep_address(Value& address, Instruction* before) {
        const auto [offset, place] = reserve(8, Align(8));
        IRBuilder<> builder(before != nullptr ? before : place->getNextNode());
        builder.CreateStore(builder.CreateAddrSpaceCast(&address, builder.getPtrTy()), place);
        return offset;
    }

    void add_local(const DbgVariableRecord& record, Instruction& before,
                   std::map<const Value*, std::uint64_t>& offsets) {
        const DILocalVariable& variable = *record.getVariable();
        Value* const address = record.getAddress();
        if (!is_programs(variable.getScope()) || address == nullptr || isa<Constant>(address) ||
            variable.getName().empty() || variable.getName().starts_with("__") ||
            record.getExpression()->isComplex()) {
            return;
        }
        auto* const storage = dyn_cast<AllocaInst>(address);
        const bool is_own = storage != nullptr && storage->isStaticAlloca();
        if (!is_own) {
            offsets[address] = keep_address(*address, &before);
        } else if (!offsets.contains(address)) {
            const auto [offset, place] =
                reserve(*storage->getAllocationSize(module_.getDataLayout()), storage->getAlign());
            offsets[address] = offset;
            mirrors_.push_back({storage, place});
        }
        add_variable(scope_of(variable.getScope(), record.getDebugLoc().getInlinedAt()),
                     json::Object{{"name", variable.getName()},
                                  {"type", types_.number_of(variable.getType())},
                                  {"offset", offsets[address]},
                                  {"is_elsewhere", !is_own},
                                  {"is_argument", variable.isParameter()},
                                  {"line", variable.getLine()}});
    }

    // One that a function declares, as a __shared__ array, belongs to each call of that.
    void add_global(GlobalVariable& global) {
        constexpr unsigned shared_space = 3;
        SmallVector<DIGlobalVariableExpression*> described;
        global.getDebugInfo(described);
        const DIGlobalVariable* variable =
            described.empty() ? nullptr : described[0]->getVariable();
        auto* const array = dyn_cast<ArrayType>(global.getValueType());
        if (variable != nullptr ? !is_programs(variable->getFile()) || variable->getName().empty()
                                : global.getAddressSpace() != shared_space ||
                                      !global.isDeclaration() || array == nullptr) {
            return;
        }
        const std::string symbol = demangle(global.getName());
        json::Object entry{{"name", variable != nullptr ? variable->getName().str()
                                                        : symbol.substr(symbol.rfind(':') + 1)},
                           {"type", variable != nullptr
                                        ? types_.number_of(variable->getType())
                                        : types_.array_of(*array->getElementType())},
                           {"offset", keep_address(global, nullptr)},
                           {"is_elsewhere", true}};
        bool is_local = false;
        for (const auto& [key, number] : numbers_) {
            if (variable != nullptr && key.first == variable->getScope()) {
                add_variable(number, entry);
                is_local = true;
            }
        }
        if (!is_local) {
            add_variable(globals_, std::move(entry));
        }
    }

    void describe(Function& function, const std::vector<StatementMark>& marks) {
        IRBuilder<> builder(&function.getEntryBlock().front());
        block_ = builder.CreateAlloca(builder.getInt32Ty());
        block_bytes_ = 4;
        numbers_.clear();
        globals_ = add_scope(0);
        SetVector<GlobalVariable*> globals;
        std::vector<std::pair<const DbgVariableRecord*, Instruction*>> locals;
        for (Instruction& instruction : instructions(function)) {
            for (const DbgVariableRecord& record : filterDbgVars(instruction.getDbgRecordRange())) {
                if (record.isDbgDeclare()) {
                    locals.emplace_back(&record, &instruction);
                }
            }
            for (Value* operand : instruction.operands()) {
                find_globals(*operand, globals);
            }
        }
        std::map<const Value*, std::uint64_t> offsets;
        for (const auto& [record, before] : locals) {
            add_local(*record, *before, offsets);
        }
        for (const StatementMark& mark : marks) {
            add_statement(mark);
        }
        for (GlobalVariable* global : globals) {
            add_global(*global);
        }
        block_->setAllocatedType(ArrayType::get(builder.getInt8Ty(), alignTo(block_bytes_, 4)));
    }

    // The instruction may read the block, so no optimiser drops or delays a write to that.
    void add_statement(const StatementMark& mark) {
        IRBuilder<> builder(mark.call);
        builder
            .CreateCall(
                InlineAsm::get(
                    FunctionType::get(builder.getVoidTy(), {block_->getType()}, false),
                    "statement " + utostr(statements_.size()) + ", $0;" +
                        (mark.starts_line || mark.follows_call ? "" : optional_statement.str()),
                    "l,~{memory}", true),
                {block_})
            ->setDoesNotThrow();
        json::Object statement = place_of(*mark.call->getDebugLoc());
        statement["starts_line"] = mark.starts_line;
        statement["is_first_of_line"] = mark.is_first_of_line;
        statement["starts_function"] = mark.starts_function;
        statements_.push_back(std::move(statement));
        mark.call->eraseFromParent();
    }

    Module& module_;
    TypeTable types_;
    std::deque<json::Object> scopes_; // the first is the file's
    json::Array statements_;
    json::Object macros_;
    std::vector<Mirror> mirrors_;

    // Of the function in hand:
    AllocaInst* block_ = nullptr;
    std::uint64_t block_bytes_ = 0;
    std::int64_t globals_ = 0; // the scope of those that it uses
    std::map<std::pair<const DIScope*, const DILocation*>, std::int64_t> numbers_;
};

} // namespace

std::string describe_for_debugger(Module& module) {
    return Describer(module).run();
}

} // namespace gpulab::emulator
