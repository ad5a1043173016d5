#include "core/lang/eval/builtins/result_types.hpp"

#include "core/base/words.hpp"
#include "core/lang/eval/terms/cpp_types.hpp"

#include <algorithm>

namespace warplens {
namespace {

constexpr std::string_view tupleMakers =
    "make_shape make_stride make_coord make_step make_tile Shape Stride Coord Step Tile tuple ArithmeticTuple";

/// Chooses a family by the namespace that the name was reached through.
TypeFamily familyByNamespace(const CallSite& site, TypeFamily ofCute, TypeFamily ofStd) {
    if (site.path.starts_with("std::")) {
        return ofStd;
    }
    return site.path.starts_with("cute::") || !holds(site.path, "::") ? ofCute : TypeFamily::Unknown;
}

std::vector<Term> operandsOf(const CallSite& site) {
    std::vector<Term> operands = site.arguments.terms;
    std::ranges::copy(site.templateArguments.terms, std::back_inserter(operands));
    return operands;
}

/// Returns the type of the dynamic integers in the result.
NumberType numberTypeOfResult(const CallSite& site) {
    if (site.name.starts_with("tuple_size")) {
        return NumberType::UnsignedLong;
    }
    std::vector<Term> operands = site.arguments.terms;
    for (const Term& type :
         isAmong(site.name, "Shape Stride Coord tuple") ? site.templateArguments.terms : std::vector<Term>()) {
        operands.push_back(type.get<ElementType>() != nullptr ? converted(Integer::fixed(0), type) : type);
    }
    const bool meetsUnsignedConstant =
        std::ranges::any_of(operands, hasUnsignedConstant) && site.name != "get" && !isAmong(site.name, tupleMakers);
    const NumberType shared = meetsUnsignedConstant ? NumberType::EitherSign : sharedNumberType(operands);
    const auto isNegative = [](const Term& term) { return term.integer() != nullptr && term.integer()->number() < 0; };
    if (shared == NumberType::EitherSign && isAmong(site.name, "min max ceil_div round_up") &&
        std::ranges::any_of(operands, isNegative)) {
        throw InputError("a negative number is combined here with one that may be unsigned", "cast them to one type");
    }
    if (isAmong(site.name,
                "get min max ceil_div round_up make_shape make_stride make_coord Shape Stride Coord tuple")) {
        return shared;
    }
    return wrapsAround(shared) || shared == NumberType::EitherSign ? NumberType::EitherSign : NumberType::Unspecified;
}

bool isAtom(const Term& term) {
    return term.get<MmaAtom>() != nullptr || term.get<CopyAtom>() != nullptr;
}

/// Marks the type of `result` as unknown if it was computed from integers or tuples of an unusual type.
Term derivedFrom(const Term& result, std::span<const Term> operands) {
    const auto isUnusual = [](const Term& operand) {
        return operand.hasDetails() && !isAtom(operand) && operand.details().record == nullptr &&
               operand.details().bytes == 0;
    };
    const bool holdsIntegers = result.get<ElementType>() == nullptr && result.get<Symbol>() == nullptr &&
                               (result.integer() == nullptr || result.integer()->isStatic());
    if (!holdsIntegers || std::ranges::none_of(operands, isUnusual)) {
        return result;
    }
    const bool mayBeUnsigned = std::ranges::any_of(operands, hasUnsignedConstant);
    return result.with(
        TypeDetails{TypeFamily::Unknown, mayBeUnsigned ? NumberType::EitherSign : NumberType::Unspecified});
}

/// Handles `C<v>`, `integral_constant<T, v>`, `bool_constant<v>` and their aliases.
Term typedConstant(const Integer& number, const CallSite& site) {
    const std::vector<Term>& inAngles = site.templateArguments.terms;
    if (site.name == "C") {
        return integerOfType(number, operandsOf(site).front().numberType());
    }
    const NumberType type = isAmong(site.name, "integral_constant constant")
                                ? converted(Integer::dynamic(0), inAngles.front()).numberType()
                                : NumberType::Bool;
    const TypeFamily ofCute = site.name == "integral_constant" ? TypeFamily::IntegralConstant : TypeFamily::Plain;
    return inFamily(integerOfType(number, type), familyByNamespace(site, ofCute, TypeFamily::StdConstant));
}

Term typedTuple(const Term& tuple, const CallSite& site) {
    const std::vector<Term>& given =
        site.templateArguments.size() > 0 ? site.templateArguments.terms : site.arguments.terms;
    TypeDetails details{site.name == "ArithmeticTuple" ? TypeFamily::ArithmeticTuple : TypeFamily::Plain};
    details.family = site.name == "tuple" ? familyOfTuple(site) : details.family;
    if (std::ranges::any_of(given, &Term::hasDetails)) {
        details.items = itemsOf(tuple);
        for (std::size_t i = 0; i < std::min(given.size(), details.items.size()); ++i) {
            details.items[i] = given[i].hasDetails() ? given[i].with(Qualifiers()) : details.items[i];
        }
    }
    return tuple.with(std::move(details));
}

/// Handles `get<modes…>(tuple)`, whose result has the type of that item.
Term typedItem(const Term& result, const CallSite& site) {
    Term item = site[0];
    for (const Term& mode : site.templateArguments.terms) {
        if (!isTuple(item)) {
            return derivedFrom(result, {&item, 1});
        }
        item = itemsOf(item).at(static_cast<std::size_t>(asInteger(asValue(mode)).value()));
    }
    return item.with(Qualifiers());
}

TypeFamily familyOfAtom(const CallSite& site) {
    const std::vector<Term> operands = operandsOf(site);
    if (isAmong(site.name, "MMA_Traits Copy_Traits")) {
        return TypeFamily::Traits;
    }
    if (isAmong(site.name, "MMA_Atom Copy_Atom") && !operands.empty() && isAtom(operands.front())) {
        const TypeFamily inner = operands.front().details().family;
        if (inner == TypeFamily::Plain || inner == TypeFamily::Traits) {
            return inner == TypeFamily::Plain ? TypeFamily::Atom : TypeFamily::AtomOfTraits;
        }
    }
    // A name of the catalogue and a selector give an operation. A member of a tiled MMA does not say what it gives.
    return site.arguments.size() == 0 && std::ranges::none_of(operands, isAtom) ? TypeFamily::Plain
                                                                                : TypeFamily::Unknown;
}

} // namespace

TypeFamily familyOfTuple(const CallSite& site) {
    return familyByNamespace(site, TypeFamily::Plain,
                             site.name == "make_pair" ? TypeFamily::StdPair : TypeFamily::StdTuple);
}

Term typedResult(const Value& result, const CallSite& site) {
    if (result.get<ElementType>() != nullptr) {
        return result; // The arguments are those of a cast such as `int(n)`, and do not change the type itself.
    }
    Term term = Term(result).with(numberTypeOfResult(site));
    if (site.language == Language::Python || site.name == "Int") {
        return term;
    }
    if (isAtom(term)) {
        return inFamily(term, familyOfAtom(site));
    }
    if (term.integer() != nullptr &&
        isAmong(site.name, "C integral_constant constant bool_constant true_type false_type")) {
        return typedConstant(*term.integer(), site);
    }
    if (isTuple(term) && isAmong(site.name, tupleMakers)) {
        return typedTuple(term, site);
    }
    if (site.name == "value" && site[0].hasDetails()) {
        return asDynamic(site[0]);
    }
    if (site.name == "get" && site[0].hasDetails() && isTuple(site[0])) {
        return typedItem(term, site);
    }
    return derivedFrom(term, operandsOf(site));
}

Term typedResultOfValue(const Value& result, const Term& callee, bool isType, const CallSite& site) {
    Term term =
        Term(result).with(hasUnsignedConstant(callee) && !isType ? NumberType::EitherSign : numberTypeOfResult(site));
    if (callee.numberType() != NumberType::Unspecified) {
        term = term.with(sharedNumberType(std::vector{callee, term}));
    }
    if (isType && callee.details().items.empty()) {
        return term.with(callee.details());
    }
    std::vector<Term> operands = site.arguments.terms;
    operands.push_back(callee);
    return site.language == Language::Python ? term : derivedFrom(term, operands);
}

} // namespace warplens
