#include "core/lang/library/atom_values.hpp"

#include "core/base/scoped.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/cute/atoms/instantiate.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

std::string spellingOf(const Value& argument) {
    if (const auto* type = argument.get<ElementType>()) {
        if (type->name.empty()) {
            throw InputError(fmt::format("only the width of this element type is known, which is {} bits", type->bits));
        }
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

Value atomNamed(std::string_view name, std::vector<Value> templateArguments, Call& call) {
    const CatalogueEntry* const entry = call.context->catalogue.find(name);
    if (entry == nullptr) {
        throw InputError(fmt::format("there is no instruction for these types and sizes: it would be {}", name));
    }
    const Scoped arguments(call.templateArguments, std::move(templateArguments));
    return valueOfEntry(*entry, call);
}

std::string_view enumeratorAt(const Call& call, std::size_t index, std::string_view family) {
    const std::string& name = call.as<Symbol>(index).name;
    if (!name.starts_with(family) || !holds(name, "::")) {
        throw InputError(call.spans[index], fmt::format("expected a member of {}, found {}", family, name));
    }
    return unqualified(name);
}

Value majorTag(bool isMnMajor) {
    return Symbol{isMnMajor ? "Major::MN" : "Major::K"};
}

bool isMnMajor(const Value& major) {
    const std::string& name = major.as<Symbol>().name;
    if (!name.starts_with("Major::")) {
        throw InputError("expected the major mode K or MN, found " + name);
    }
    return name == "Major::MN";
}

std::string widestSwizzleFor(bool isMnMajor, std::int64_t extent, const ElementType& type) {
    const std::int64_t bits = checkedProduct(extent, type.bits);
    for (const std::int64_t bytes : {128, 64, 32, 16}) {
        if (bits % (bytes * 8) == 0) {
            return fmt::format("{}_{}", isMnMajor ? "MN" : "K", bytes == 16 ? "INTER" : fmt::format("SW{}", bytes));
        }
    }
    throw InputError(
        fmt::format("{} elements of {} are not a multiple of the 16 bytes that a row of a core matrix takes", extent,
                    type.cppName));
}

Value wgmmaAtom(const PerOperand<ElementType>& types, std::int64_t n, bool readsAFromRegisters, const Value& majorOfA,
                const Value& majorOfB, bool isSparse, Call& call) {
    const int bits = types[Operand::A].bits;
    if ((isMnMajor(majorOfA) && readsAFromRegisters) || (bits != 16 && (isMnMajor(majorOfA) || isMnMajor(majorOfB)))) {
        throw InputError(bits == 16 ? "an operand A in registers must be K-major"
                                    : "only 16-bit operands of wgmma can be MN-major");
    }
    const std::string name = fmt::format(
        "{}_64x{}x{}_{}_{}S{}", isSparse ? "GMMA" : "SM90", n, (isSparse ? 512 : 256) / bits,
        uppercase(fmt::format("{}{}{}", types[Operand::C].name, types[Operand::A].name, types[Operand::B].name)),
        readsAFromRegisters ? "R" : "S", bits == 16 ? "" : "_TN");
    return atomNamed(name, bits == 16 ? std::vector{majorOfA, majorOfB} : std::vector<Value>(), call);
}

} // namespace warplens
