#include "core/lang/builtin_names.hpp"

#include "core/atoms/instantiate.hpp"
#include "core/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace warplens {
namespace {

struct Alias {
    std::string_view name;
    std::string_view meaning;
};

constexpr auto tags = std::to_array<Alias>({
    {"LayoutLeft", "LayoutLeft"},
    {"GenColMajor", "LayoutLeft"},
    {"LayoutRight", "LayoutRight"},
    {"GenRowMajor", "LayoutRight"},
});

constexpr auto membersOfTags = std::to_array<Alias>({
    {"Major", "K, MN"},
    {"ScaleIn", "One, Neg"},
    {"Saturate", "False, True"},
    {"SparseSel", "Zero, One"},
    {"threadIdx", "x, y, z"},
    {"blockIdx", "x, y, z"},
});

constexpr auto typeAliases = std::to_array<Alias>({
    {"half", "f16"},     {"__half", "f16"}, {"nv_bfloat16", "bf16"}, {"__nv_bfloat16", "bf16"}, {"int", "s32"},
    {"unsigned", "u32"}, {"long", "s64"},   {"size_t", "u64"},       {"short", "s16"},          {"char", "s8"},
    {"bool", "u8"},      {"half2", "u32"},  {"float2", "u64"},       {"int2", "u64"},           {"uint2", "u64"},
    {"float4", "u128"},  {"int4", "u128"},  {"uint4", "u128"},       {"double2", "u128"},
});

std::string_view meaningOf(std::span<const Alias> aliases, std::string_view name) {
    const auto found = std::ranges::find(aliases, name, &Alias::name);
    return found == aliases.end() ? std::string_view() : found->meaning;
}

std::string spellingOf(const Value& argument) {
    if (const auto* type = argument.get<ElementType>()) {
        return std::string(type->name);
    }
    return argument.get<Symbol>() != nullptr ? toString(argument) : std::to_string(asInteger(argument).value());
}

void warnOfErratum(Call& call, const std::optional<Erratum>& erratum, const std::string& part) {
    if (erratum) {
        call.warn(Diagnostic{fmt::format("this is the layout of {} that the hardware confirms; CuTe 4.3.5 has {}", part,
                                         erratum->printed),
                             erratum->cause});
    }
}

/// `Layout_K_SW128_Atom_Bits` and `Layout_SW128_Atom<T, Major::K>` are other ways to name `Layout_K_SW128_Atom<T>`.
const CatalogueEntry* findRespeltLayoutAtom(Call& call, const Catalogue& catalogue) {
    constexpr std::string_view prefix = "Layout_";
    constexpr std::string_view ending = "_Bits";
    std::vector<Value>& arguments = call.templateArguments;
    if (!call.name.starts_with(prefix)) {
        return nullptr;
    }
    if (call.name.ends_with(ending)) {
        arguments = {findElementType("b1").value_or(ElementType())};
        return catalogue.find(call.name.substr(0, call.name.size() - ending.size()));
    }
    if (arguments.size() != 2) {
        return nullptr;
    }
    const std::string major = toString(arguments.back());
    arguments.pop_back();
    return catalogue.find(
        fmt::format("{}{}_{}", prefix, major.substr(major.rfind(':') + 1), call.name.substr(prefix.size())));
}

} // namespace

Value valueOfEntry(const CatalogueEntry& entry, Call& call) {
    std::vector<std::string> arguments(call.templateArguments.size());
    std::ranges::transform(call.templateArguments, arguments.begin(), spellingOf);
    if (arguments.empty() && needsArguments(entry)) {
        call.warn(Diagnostic{
            fmt::format("{} was given no template arguments, so it is taken as {}", entry.name, exampleOf(entry))});
    }
    if (entry.kind == AtomKind::Layout) {
        return layoutAtomOf(entry, arguments);
    }
    if (entry.kind == AtomKind::Copy) {
        CopyAtom atom = copyAtomOf(entry, arguments);
        warnOfErratum(call, atom.instruction ? atom.instruction->erratum : std::nullopt, "the destination, in bits,");
        return atom;
    }
    MmaAtom atom = mmaAtomOf(entry, arguments);
    if (atom.instruction && atom.instruction->erratum) {
        warnOfErratum(call, atom.instruction->erratum, toString(atom.instruction->erratum->operand));
    }
    return atom;
}

std::optional<Value> builtinValue(Call& call, const Catalogue& catalogue) {
    const std::string_view name = call.name;
    if (name == "_" || name == "X" || name == "Underscore") {
        return underscore();
    }
    if (name == "nullptr" || name == "DescriptorIterator") {
        return Iterator{name == "nullptr" ? Iterator::Kind::Pointer : Iterator::Kind::GmmaDescriptor};
    }
    if (const std::string_view tag = meaningOf(tags, name); !tag.empty()) {
        return Symbol{std::string(tag)};
    }
    if (!meaningOf(membersOfTags, name).empty()) {
        return Symbol{std::string(name)};
    }
    for (const ElementType& type : elementTypes()) {
        if (type.cppName == name || type.name == meaningOf(typeAliases, name)) {
            return type;
        }
    }
    const CatalogueEntry* entry = catalogue.find(name);
    entry = entry != nullptr ? entry : findRespeltLayoutAtom(call, catalogue);
    return entry != nullptr ? std::optional(valueOfEntry(*entry, call)) : std::nullopt;
}

std::optional<Value> memberOfTag(Call& call) {
    const auto* const tag = call[0].get<Symbol>();
    if (tag == nullptr) {
        return std::nullopt;
    }
    const std::string_view members = meaningOf(membersOfTags, tag->name);
    if (std::ranges::count(split(members, ", "), call.name) == 0) {
        throw InputError(fmt::format("{} has no member '{}'", tag->name, shortened(call.name, 40)),
                         members.empty() ? "" : fmt::format("it has {}", members));
    }
    if (tag->name.ends_with("Idx")) {
        call.warn(Diagnostic{fmt::format("{}.{} is taken as 0", tag->name, call.name)});
        return Integer::dynamic(0);
    }
    return Symbol{fmt::format("{}::{}", tag->name, call.name)};
}

std::vector<std::string_view> tagAndTypeNames() {
    std::vector<std::string_view> names;
    std::ranges::transform(tags, std::back_inserter(names), &Alias::name);
    std::ranges::transform(elementTypes(), std::back_inserter(names), &ElementType::cppName);
    return names;
}

std::vector<std::string_view> builtinNames(const Catalogue& catalogue) {
    std::vector<std::string_view> names = catalogue.names();
    std::ranges::copy(tagAndTypeNames(), std::back_inserter(names));
    return names;
}

} // namespace warplens
