#include "core/lang/eval/terms/cpp_types.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/lang/eval/terms/scope.hpp"
#include "core/lang/syntax/arithmetic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace warplens {
namespace {

bool isRunTimeInteger(const Term& term) {
    return term.integer() != nullptr && !term.integer()->isStatic() && term.integer()->basis().empty();
}

Term asIntegerType(const Term& term, const ElementType& type) {
    const NumberType native = numberTypeNamed(type.cppName);
    if (native == NumberType::Bool) {
        return Term(Integer::dynamic(isTrue(term) ? 1 : 0)).with(native);
    }
    const Integer number = term.real() != nullptr ? Integer::dynamic(truncated(*term.real())) : *term.integer();
    if (!number.isKnown() || !number.basis().empty()) {
        return term;
    }
    const std::int64_t values = std::int64_t{1} << std::min(type.bits, 62);
    const bool isUnsigned = type.name.starts_with('u');
    const bool fits = type.bits >= 64 || (number.value() >= -values / 2 && number.value() < values / 2);
    // A conversion wraps around, but a number of no stated type that does not fit would have overflowed before it.
    const bool isConversion =
        native != NumberType::Unspecified && term.integer() != nullptr && term.numberType() != NumberType::Unspecified;
    if (!fits && !isUnsigned && !isConversion) {
        throw InputError(fmt::format("{} overflows a {}-bit integer", number.value(), type.bits));
    }
    if (native == NumberType::Unspecified) {
        return Integer::dynamic(isUnsigned && type.bits < 64 ? number.value() & (values - 1) : number.value());
    }
    return Term(Integer::dynamic(wrapped(number.value(), native))).with(native);
}

IntTuple withoutRunTimeValues(const IntTuple& tuple) {
    return tuple.map(
        [](const Integer& leaf) { return leaf.isStatic() ? leaf : Integer::unknown().withBasis(leaf.basis()); });
}

/// Returns the items of a tuple, or the template arguments of a struct.
std::vector<Term> partsOfType(const Term& term) {
    if (isTuple(term)) {
        return itemsOf(term);
    }
    const Scope* type = term.scope();
    while (type != nullptr && type->kind == Scope::Kind::Object && type->bases.size() == 1) {
        type = type->bases.front().scope();
    }
    return type != nullptr ? type->arguments : std::vector<Term>();
}

/// Compares the details of two types that print alike. Throws InputError if the details of one have been lost.
bool haveSameDetails(const Term& left, const Term& right) {
    const TypeDetails& one = left.details();
    const TypeDetails& other = right.details();
    const bool areTuples =
        left.get<IntTuple>() != nullptr && right.get<IntTuple>() != nullptr && left.integer() == nullptr;
    if ((&one == &other && (left.hasDetails() || areTuples)) ||
        (left.scope() != nullptr && left.scope() == right.scope())) {
        return true;
    }
    if (one.family == TypeFamily::Unknown || other.family == TypeFamily::Unknown) {
        throw InputError("these two types have the same value, but whether they are the same type is not known",
                         "compare their values with ==");
    }
    if (one.family != other.family || one.bytes != other.bytes || one.alignment != other.alignment ||
        one.constantType != other.constantType || (one.record == nullptr) != (other.record == nullptr)) {
        return false;
    }
    if (one.record != nullptr && one.record->description != other.record->description) {
        return false;
    }
    // `F<1>` and `F<1u>` differ if F takes an `auto`. An integer of no stated type could be either.
    const auto isStated = [](const Term& term) {
        return term.numberType() != NumberType::Unspecified && term.numberType() != NumberType::EitherSign;
    };
    if (left.integer() != nullptr && isStated(left) && isStated(right)) {
        return left.numberType() == right.numberType();
    }
    return std::ranges::equal(partsOfType(left), partsOfType(right), haveSameDetails);
}

bool hasRunTimeValue(const IntTuple& tuple) {
    return std::ranges::count(tuple.leaves(), Integer::Kind::Dynamic, &Integer::kind) > 0;
}

} // namespace

std::optional<ElementType> arithmeticTypeOf(const Term& term) {
    if (const auto* type = term.get<ElementType>()) {
        return *type;
    }
    if (!isRunTimeInteger(term) && term.real() == nullptr) {
        return std::nullopt;
    }
    const std::string_view usual = term.real() != nullptr ? "double" : "int32_t";
    const std::string_view name = nameOf(term.numberType()).empty() ? usual : nameOf(term.numberType());
    return findCudaType(name) ? findCudaType(name) : findElementType(name);
}

Term converted(const Term& term, const Term& type) {
    if (isFunctionValue(term)) {
        return term;
    }
    if (const auto* pointer = type.get<Iterator>()) {
        const auto* const given = term.get<Iterator>();
        return given != nullptr && given->elementName == pointer->elementName ? term.with(type.details())
                                                                              : type.with(Qualifiers());
    }
    if (term.failure() != nullptr && type.scope() != nullptr) {
        return term.with(TypeDetails{.record = type.scope()});
    }
    if (term.integer() == nullptr && term.real() == nullptr) {
        return term;
    }
    if (type.failure() != nullptr || type.numberType() == NumberType::EitherSign) {
        return isRunTimeInteger(term) ? term.with(NumberType::EitherSign) : term;
    }
    const std::optional<ElementType> element = arithmeticTypeOf(type);
    if (!element ||
        (isRunTimeInteger(type) && type.numberType() == NumberType::Unspecified && isRunTimeInteger(term))) {
        return term;
    }
    if (element->one == 1) {
        return asIntegerType(term, *element);
    }
    const double real = term.real() != nullptr ? *term.real() : static_cast<double>(asInteger(asValue(term)).value());
    return element->cppName == "float" ? Term::ofReal(static_cast<float>(real)).with(NumberType::Float)
                                       : Term::ofReal(real);
}

std::string typeNameOf(const Term& term) {
    if (term.numberType() == NumberType::EitherSign && term.get<IntTuple>() != nullptr) {
        throw InputError("the type of this integer is not known");
    }
    if (const std::optional<ElementType> type = arithmeticTypeOf(term)) {
        return toString(Value(*type));
    }
    if (const auto* tuple = term.get<IntTuple>()) {
        return toString(withoutRunTimeValues(*tuple));
    }
    if (term.value() != nullptr && (hasLayout(*term.value()) || term.get<Iterator>() != nullptr)) {
        Tensor tensor = term.get<Iterator>() != nullptr ? Tensor{*term.get<Iterator>(), {Layout(Integer::fixed(1))}}
                                                        : asTensor(*term.value());
        const Layout& layout = tensor.layout.layout;
        tensor.iterator.position = tensor.iterator.position.map([](const Integer&) { return Integer(); });
        return kindOf(term) + std::string(tensor.iterator.elementName) +
               toString(
                   tensor.with(Layout(withoutRunTimeValues(layout.shape()), withoutRunTimeValues(layout.stride()))));
    }
    if (const Collection* collection = term.collection()) {
        std::vector<std::string> items;
        std::ranges::transform(collection->items, std::back_inserter(items), typeNameOf);
        return "(" + join(items, ",") + ")";
    }
    const Scope* type = term.scope();
    while (type != nullptr && type->kind == Scope::Kind::Object && type->bases.size() == 1 &&
           type->bases.front().scope() != nullptr) {
        type = type->bases.front().scope();
    }
    // A template may have been instantiated twice with the same arguments.
    return type == nullptr
               ? identityOf(term)
               : fmt::format("{} {}", type->overloads != nullptr ? type->overloads->env.time : type->created,
                             type->description);
}

std::string identityOf(const Term& term) {
    const auto* const tiledMma = term.get<TiledMma>();
    const auto* const tiledCopy = term.get<TiledCopy>();
    const MmaAtom* const mma = tiledMma != nullptr ? &tiledMma->atom : term.get<MmaAtom>();
    const CopyAtom* const copy = tiledCopy != nullptr ? &tiledCopy->atom : term.get<CopyAtom>();
    std::string identity = kindOf(term) + toString(term);
    if (mma != nullptr && mma->instruction) {
        const PerOperand<bool>& isMnMajor = mma->instruction->isMnMajor;
        identity += fmt::format("{} {} {}", mma->instruction->name, isMnMajor[Operand::A], isMnMajor[Operand::B]);
    }
    if (copy != nullptr && copy->instruction) {
        identity += copy->instruction->name + std::string(copy->type.value_or(ElementType()).cppName);
    }
    return identity;
}

bool isSameType(const Term& left, const Term& right) {
    if (left.failure() != nullptr || right.failure() != nullptr) {
        return left.failure() != nullptr && right.failure() != nullptr && !left.failure()->path.empty() &&
               left.failure()->path == right.failure()->path;
    }
    const auto* const one = left.get<ElementType>();
    const auto* const other = right.get<ElementType>();
    if (one != nullptr && other != nullptr && one->bits == other->bits && (one->name.empty() || other->name.empty())) {
        throw InputError(fmt::format("only the width of this element type is known, which is {} bits", one->bits));
    }
    const bool areOtherIntegers = isTuple(left) && left.numberType() != right.numberType() &&
                                  std::min(left.numberType(), right.numberType()) != NumberType::Unspecified;
    if (typeNameOf(left) != typeNameOf(right) || areOtherIntegers || !haveSameDetails(left, right)) {
        return false;
    }
    if (isTuple(left) && left.numberType() != right.numberType() && holds(typeNameOf(left), "?")) {
        throw InputError("the types of this tuple's integers are not known");
    }
    if (left.qualifiers().areUncertain || right.qualifiers().areUncertain) {
        throw InputError("whether this type is const or a reference is not known", "wrap it in remove_cvref_t");
    }
    return left.qualifiers() == right.qualifiers();
}

bool hasChangeableParts(const Term& term) {
    if (const auto* layout = term.get<ComposedLayout>()) {
        return hasRunTimeValue(layout->layout.shape()) || hasRunTimeValue(layout->layout.stride());
    }
    if (const Scope* object = term.scope()) {
        const auto isData = [&](const auto& named) {
            const Statement* const member = named.second.back()->statement;
            return member != nullptr && !member->isStatic && !member->namesType && !member->value.isAbsent();
        };
        return (object->kind == Scope::Kind::Object && !object->partial) ||
               std::ranges::any_of(object->bindings, isData) || std::ranges::any_of(object->bases, hasChangeableParts);
    }
    return term.collection() != nullptr || (term.get<IntTuple>() != nullptr && hasRunTimeValue(*term.get<IntTuple>()));
}

bool refersToMemory(const Term& term) {
    return term.get<Tensor>() != nullptr || term.get<Iterator>() != nullptr;
}

bool isFunctionValue(const Term& term) {
    return term.callable() != nullptr || (term.scope() != nullptr && term.scope()->partial);
}

Scope* storageBehind(const Term& pointer) {
    Scope* const record = pointer.get<Iterator>() != nullptr ? pointer.details().record : nullptr;
    return record != nullptr && record->kind == Scope::Kind::Struct && !hasChangeableParts(*record) ? record : nullptr;
}

std::optional<Term> valueOfType(const Term& type) {
    const Value* const value = type.value();
    if (value == nullptr || arithmeticTypeOf(type)) {
        return std::nullopt;
    }
    if (const auto* tuple = type.get<IntTuple>(); tuple != nullptr && hasRunTimeValue(*tuple)) {
        return Term(withoutRunTimeValues(*tuple)).with(type.numberType());
    }
    if (!hasLayout(*value)) {
        return type.with(Qualifiers{.isArray = type.qualifiers().isArray});
    }
    Tensor tensor = asTensor(*value);
    const Layout& layout = tensor.layout.layout;
    tensor = tensor.with(Layout(withoutRunTimeValues(layout.shape()), withoutRunTimeValues(layout.stride())));
    return Term(type.get<Tensor>() != nullptr ? Value(tensor) : Value(tensor.layout))
        .with(type.numberType())
        .with(type.details());
}

} // namespace warplens
