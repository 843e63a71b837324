#include "debugging.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfo.h>

namespace gpulab::emulator {
namespace {

using namespace llvm;

// Without its typedefs and qualifiers.
const DIType* underlying(const DIType* type) {
    for (const auto* derived = dyn_cast_or_null<DIDerivedType>(type);
         derived != nullptr &&
         !is_contained({dwarf::DW_TAG_pointer_type, dwarf::DW_TAG_reference_type,
                        dwarf::DW_TAG_rvalue_reference_type},
                       derived->getTag());
         derived = dyn_cast_or_null<DIDerivedType>(type)) {
        type = derived->getBaseType();
    }
    return type;
}

const char* kind_of_number(const DIBasicType& type) {
    return type.getEncoding() == dwarf::DW_ATE_boolean ? "bool"
           : type.getEncoding() == dwarf::DW_ATE_float
               ? type.getName() == "__bf16" ? "bfloat" : "float"
           : type.getSignedness() == DIBasicType::Signedness::Signed ? "signed"
                                                                     : "unsigned";
}

} // namespace

std::int64_t TypeTable::add(json::Object type) {
    types.push_back(std::move(type));
    return std::ssize(types) - 1;
}

json::Object TypeTable::describe_array(const DICompositeType& array, unsigned dimension) {
    const DINodeArray ranges = array.getElements();
    const auto* count =
        dyn_cast_if_present<ConstantInt*>(cast<DISubrange>(ranges[dimension])->getCount());
    return json::Object{
        {"kind", "array"},
        {"count", count != nullptr ? std::max<std::int64_t>(count->getSExtValue(), 0) : 0},
        {"target", dimension + 1 < ranges.size() ? add(describe_array(array, dimension + 1))
                                                 : number_of(array.getBaseType())}};
}

// Those of a base class, or of a union with no name, count as the type's own.
void TypeTable::add_members(const DICompositeType& type, std::uint64_t first_bit,
                            json::Array& members) {
    for (const DINode* element : type.getElements()) {
        const auto* const member = dyn_cast<DIDerivedType>(element);
        if (member == nullptr || member->isStaticMember() || member->isVirtual() ||
            !is_contained({dwarf::DW_TAG_member, dwarf::DW_TAG_inheritance}, member->getTag())) {
            continue;
        }
        const std::uint64_t bit = first_bit + member->getOffsetInBits();
        if (!member->getName().empty()) {
            members.push_back(
                json::Object{{"name", member->getName()},
                             {"type", number_of(member->getBaseType())},
                             {"bit", bit},
                             {"bits", member->isBitField() ? member->getSizeInBits() : 0}});
        } else if (const auto* inner =
                       dyn_cast_or_null<DICompositeType>(underlying(member->getBaseType()))) {
            add_members(*inner, bit, members);
        }
    }
}

std::int64_t TypeTable::number_of(const DIType* type) {
    type = underlying(type);
    const auto [entry, is_new] = numbers_.try_emplace(type, std::ssize(types));
    if (!is_new) {
        return entry->second;
    }
    add({}); // first, as a struct may point to itself
    json::Object described{{"kind", "void"},
                           {"name", type != nullptr ? type->getName() : "void"},
                           {"bytes", type != nullptr ? type->getSizeInBits() / 8 : 0}};
    const auto* const composite = dyn_cast_or_null<DICompositeType>(type);
    if (const auto* number = dyn_cast_or_null<DIBasicType>(type)) {
        described["kind"] = kind_of_number(*number);
    } else if (const auto* pointer = dyn_cast_or_null<DIDerivedType>(type)) {
        described["kind"] = type->getTag() == dwarf::DW_TAG_pointer_type ? "pointer" : "reference";
        described["bytes"] = 8;
        described["target"] = number_of(pointer->getBaseType());
    } else if (composite == nullptr) { // NOLINT(bugprone-branch-clone): void, or a function
    } else if (type->getTag() == dwarf::DW_TAG_array_type) {
        described = describe_array(*composite, 0);
    } else if (type->getTag() == dwarf::DW_TAG_enumeration_type) {
        json::Object names;
        bool is_signed = true;
        for (const DINode* element : composite->getElements()) {
            const auto& named = cast<DIEnumerator>(*element);
            is_signed = !named.isUnsigned();
            names[named.getName()] = named.getValue().getSExtValue();
        }
        described["kind"] = is_signed ? "signed" : "unsigned";
        described["names"] = std::move(names);
    } else if (type->getName() == "__half" || type->getName() == "__nv_bfloat16") {
        described["kind"] = type->getName() == "__half" ? "float" : "bfloat";
    } else {
        json::Array members;
        add_members(*composite, 0, members);
        described["kind"] = "struct";
        described["members"] = std::move(members);
    }
    types[entry->second] = std::move(described);
    return entry->second;
}

std::int64_t TypeTable::array_of(Type& element) {
    const std::uint64_t bytes = module_.getDataLayout().getTypeAllocSize(&element);
    std::optional<std::int64_t> target;
    if (auto* inner = dyn_cast<ArrayType>(&element)) {
        target = array_of(*inner->getElementType());
        (*types[*target].getAsObject())["count"] = inner->getNumElements();
    } else if (element.isStructTy()) {
        DebugInfoFinder finder;
        finder.processModule(module_);
        for (const DIType* type : finder.types()) {
            if (type->getName() == element.getStructName().split('.').second &&
                type->getSizeInBits() == 8 * bytes) {
                target = number_of(type);
            }
        }
    }
    if (!target) {
        const bool is_real = element.isFloatingPointTy(), is_int = element.isIntegerTy(32);
        target = add(json::Object{{"kind", is_real     ? "float"
                                           : is_int    ? "signed"
                                           : bytes > 8 ? "void"
                                                       : "unsigned"},
                                  {"name", element.isDoubleTy() ? "double"
                                           : is_real            ? "float"
                                           : is_int             ? "int"
                                                    : "uint" + std::to_string(8 * bytes) + "_t"},
                                  {"bytes", bytes}});
    }
    return add(json::Object{{"kind", "array"}, {"count", 0}, {"target", *target}});
}

} // namespace gpulab::emulator
