#include "core/lang/eval/terms/operators.hpp"

#include "core/cute/layout/coordinates.hpp"
#include "core/lang/eval/terms/cpp_types.hpp"
#include "core/lang/eval/terms/scope.hpp"
#include "core/lang/syntax/arithmetic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace warplens {
namespace {

bool isNumber(const Term& term) {
    return term.integer() != nullptr || term.real() != nullptr;
}

Term ofReals(Operator op, double left, double right, Language language) {
    if (isComparison(op)) {
        return truth(compare(op, left, right), language);
    }
    if (right == 0 && op >= Operator::Divide && op <= Operator::RealDivide) {
        throw InputError("cannot divide by 0");
    }
    switch (op) {
    case Operator::Add:
    case Operator::Subtract:
        return Term::ofReal(op == Operator::Add ? left + right : left - right);
    case Operator::Multiply:
        return Term::ofReal(left * right);
    case Operator::Divide:
    case Operator::RealDivide:
        return Term::ofReal(left / right);
    case Operator::FloorDivide:
        return Term::ofReal(std::floor(left / right));
    case Operator::Power:
        return Term::ofReal(std::pow(left, right));
    default:
        throw InputError("expected an integer, found a real number");
    }
}

/// A `std::integral_constant` has no operators of its own, so it takes part in arithmetic as its plain value.
Term asOperand(const Term& term) {
    return term.details().family == TypeFamily::StdConstant ? asDynamic(term) : term;
}

/// The DSL's unsigned integers are not followed, so they are refused where their sign would matter.
Term ofIntegers(Operator op, const Term& left, const Term& right, Language language) {
    const auto operandOf = [&](const Term& term) -> TypedInteger {
        const bool mayBeUnsigned = wrapsAround(term.numberType()) || term.numberType() == NumberType::EitherSign;
        const NumberType inPython = mayBeUnsigned ? NumberType::EitherSign : NumberType::Unspecified;
        return {*asOperand(term).integer(), language == Language::Cpp ? term.numberType() : inPython};
    };
    const auto [number, type] = calculate(op, operandOf(left), operandOf(right));
    // In Python, `&`, `|` and `^` of two bools give a bool.
    const bool staysBool = language == Language::Python && op >= Operator::BitAnd && op <= Operator::BitXor &&
                           left.numberType() == NumberType::Bool && right.numberType() == NumberType::Bool;
    return integerOfType(number, staysBool ? NumberType::Bool : type);
}

bool isIn(const Term& key, const Term& holder) {
    if (isCollectionOf(holder, Collection::Kind::Dictionary)) {
        return itemAt(holder, key).has_value();
    }
    return std::ranges::any_of(holder.collection() != nullptr ? holder.collection()->items : itemsOf(holder),
                               [&](const Term& other) { return isEqual(key, other); });
}

bool isIdentical(const Term& left, const Term& right) {
    if (left.container() != nullptr && right.container() != nullptr) {
        return left.container()->cell == right.container()->cell;
    }
    if (left.scope() != nullptr || right.scope() != nullptr) {
        return left.scope() == right.scope();
    }
    if (left.callable() != nullptr && right.callable() != nullptr) {
        return left.callable()->overloads == right.callable()->overloads;
    }
    const bool isBool = left.numberType() == NumberType::Bool;
    if (isBool != (right.numberType() == NumberType::Bool) || (left.real() == nullptr) != (right.real() == nullptr) ||
        !isEqual(left, right)) {
        return false;
    }
    // None, a bool, a type and an enumerator exist only once, and so do CPython's integers from -5 to 256.
    const Integer* const number = left.integer();
    const bool isSmall = number != nullptr && number->isStatic() && right.integer()->isStatic() &&
                         number->number() >= -5 && number->number() <= 256;
    if (isBool || isSmall || left.isNone() || left.get<ElementType>() != nullptr || left.get<Symbol>() != nullptr) {
        return true;
    }
    throw InputError("these two values are equal, but whether they are the same object is not known",
                     "compare them with ==");
}

/// Returns true for a `range`, a generator, an iterator or a dictionary view. All are held as the tuple of their items.
bool onlyYieldsItems(const Term& term) {
    return term.details().family == TypeFamily::Range || term.details().family == TypeFamily::Lazy;
}

Collection::Kind kindOfItems(const Term& term) {
    return isCollectionOf(term, Collection::Kind::List) ? Collection::Kind::List : Collection::Kind::Tuple;
}

bool areEqualSequences(const Term& left, const Term& right) {
    if (left.details().family == TypeFamily::Lazy && right.details().family == TypeFamily::Lazy) {
        throw InputError("comparing generators, iterators or dictionary views is not understood",
                         "make them tuples first");
    }
    return kindOfItems(left) == kindOfItems(right) &&
           ((!onlyYieldsItems(left) && !onlyYieldsItems(right)) || left.details().family == right.details().family) &&
           std::ranges::equal(itemsOf(left), itemsOf(right), isEqual);
}

Term ofTuples(Operator op, const Term& left, const Term& right) {
    if (onlyYieldsItems(left) || onlyYieldsItems(right)) {
        throw InputError("a range or an iterator cannot be added or repeated", "make it a tuple first");
    }
    std::vector<Term> items = itemsOf(isTuple(left) ? left : right);
    const Collection::Kind kind = kindOfItems(isTuple(left) ? left : right);
    if (op == Operator::Add) {
        std::ranges::copy(itemsOf(isTuple(left) ? right : left), std::back_inserter(items));
        if (kindOfItems(right) != kind) {
            throw InputError("a list and a tuple cannot be added");
        }
        return Term::ofItems(std::move(items), kind);
    }
    const std::int64_t times =
        std::min(asInteger(asValue(isTuple(left) ? right : left)).value(), std::int64_t{maxLeaves + 1});
    std::vector<Term> repeated;
    for (std::int64_t time = 0; time < times && repeated.size() <= maxLeaves; ++time) {
        std::ranges::copy(items, std::back_inserter(repeated));
    }
    return Term::ofItems(std::move(repeated), kind);
}

std::optional<bool> comparedSymbols(Operator op, const Symbol* left, const Symbol* right) {
    if (!isComparison(op) || left == nullptr || right == nullptr || !left->order || !right->order) {
        return std::nullopt;
    }
    return compare(op, static_cast<double>(*left->order), static_cast<double>(*right->order));
}

} // namespace

Term truth(bool isSo, Language language) {
    const Integer::Kind kind = language == Language::Python ? Integer::Kind::Static : Integer::Kind::Dynamic;
    return integerOfType(Integer(isSo ? 1 : 0, kind), NumberType::Bool);
}

Term operate(Operator op, const Term& left, const Term& right, Language language) {
    if (op == Operator::In || op == Operator::NotIn) {
        return truth(isIn(left, right) == (op == Operator::In), language);
    }
    if (op == Operator::Is || op == Operator::IsNot) {
        return truth(isIdentical(left, right) == (op == Operator::Is), language);
    }
    const bool isNegativePower = op == Operator::Power && right.integer() != nullptr && right.integer()->number() < 0;
    if (left.integer() != nullptr && right.integer() != nullptr && op != Operator::RealDivide && !isNegativePower) {
        return ofIntegers(op, left, right, language);
    }
    if (op == Operator::Equal || op == Operator::Unequal) {
        return truth(isEqual(left, right) == (op == Operator::Equal), language);
    }
    if (const std::optional<bool> isSo = comparedSymbols(op, left.get<Symbol>(), right.get<Symbol>())) {
        return truth(*isSo, language);
    }
    if (const auto* pointer = left.get<Iterator>();
        pointer != nullptr && (op == Operator::Add || op == Operator::Subtract)) {
        Iterator moved = *pointer;
        moved.position =
            sum(moved.position, op == Operator::Add ? asValue(right).as<IntTuple>() : -asInteger(asValue(right)));
        return moved;
    }
    if (language == Language::Python && (isTuple(left) || isTuple(right)) &&
        (op == Operator::Add || op == Operator::Multiply)) {
        return ofTuples(op, left, right);
    }
    const double first = realOf(left);
    const Term result = ofReals(op, first, realOf(right), language);
    const auto isDouble = [](const Term& term) {
        return term.real() != nullptr && term.numberType() != NumberType::Float;
    };
    const bool isFloat = result.real() != nullptr && language == Language::Cpp && !isDouble(left) && !isDouble(right);
    return isFloat ? converted(result, left.real() != nullptr ? left : right) : result;
}

Term operate(Operator op, const Term& operand, Language language) {
    if (op == Operator::Not && operand.integer() == nullptr) {
        return truth(!isTrue(operand), language);
    }
    if (op == Operator::Negate && operand.real() != nullptr) {
        return Term::ofReal(-*operand.real()).with(operand.numberType());
    }
    const Integer number = operand.integer() != nullptr ? *asOperand(operand).integer() : asInteger(asValue(operand));
    const auto [result, type] = calculate(op, TypedInteger{number, operand.numberType()});
    return integerOfType(result, type);
}

bool isEqual(const Term& left, const Term& right) {
    if (isNumber(left) && isNumber(right)) {
        return left.real() != nullptr || right.real() != nullptr
                   ? realOf(left) == realOf(right)
                   : left.integer()->basis() == right.integer()->basis() &&
                         left.integer()->withBasis({}).value() == right.integer()->withBasis({}).value();
    }
    if (isTuple(left) && isTuple(right)) {
        return areEqualSequences(left, right);
    }
    const auto* const one = left.get<ComposedLayout>();
    const auto* const other = right.get<ComposedLayout>();
    if (one != nullptr && other != nullptr && !one->swizzling && !other->swizzling) {
        return isEqual(one->layout.shape(), other->layout.shape()) &&
               isEqual(one->layout.stride(), other->layout.stride());
    }
    if (left.get<Iterator>() != nullptr && right.get<Iterator>() != nullptr) {
        throw RunTimeValue("pointers are opaque, so they cannot be compared");
    }
    const auto isEnumerator = [](const Term& term) {
        return term.scope() != nullptr && term.scope()->member("_value_") != nullptr;
    };
    if (isEnumerator(left) || isEnumerator(right)) {
        return left.scope() == right.scope();
    }
    const auto isOpaque = [](const Term& term) {
        return (term.collection() != nullptr && !isTuple(term)) ||
               (term.scope() != nullptr && term.scope()->kind == Scope::Kind::Object);
    };
    if (isOpaque(left) && isOpaque(right) && (left.scope() == nullptr || left.scope() != right.scope())) {
        throw InputError("comparing objects, sets or dictionaries is not understood");
    }
    const bool areTypes = left.get<ElementType>() != nullptr && right.get<ElementType>() != nullptr;
    return areTypes ? isSameType(left, right) : identityOf(left) == identityOf(right);
}

std::optional<Term> itemAt(const Term& items, const Term& index) {
    if (isCollectionOf(items, Collection::Kind::Dictionary)) {
        const Collection* const entries = items.collection();
        for (std::size_t key = 0; key < entries->items.size(); key += 2) {
            if (isEqual(entries->items[key], index)) {
                return entries->items[key + 1];
            }
        }
        return std::nullopt;
    }
    if (items.get<Iterator>() != nullptr) {
        throw RunTimeValue("there is no memory behind this pointer");
    }
    std::vector<Term> all = itemsOf(items);
    const std::int64_t given = asInteger(asValue(index)).value();
    const std::int64_t at = given < 0 ? given + std::ssize(all) : given;
    return at >= 0 && at < std::ssize(all) ? std::optional(std::move(all[static_cast<std::size_t>(at)])) : std::nullopt;
}

Term sliced(const Term& items, std::span<const Term> bounds) {
    const std::vector<Term> all = itemsOf(items);
    const std::int64_t count = std::ssize(all);
    const std::int64_t step =
        bounds[2].isNone() ? 1 : std::clamp(asInteger(asValue(bounds[2])).value(), -count - 1, count + 1);
    if (step == 0) {
        throw InputError("a slice cannot have the step 0");
    }
    const std::int64_t lowest = step > 0 ? 0 : -1;
    const auto bound = [&](const Term& given, bool isHigh) {
        if (given.isNone()) {
            return isHigh ? count + lowest : lowest;
        }
        const std::int64_t at = asInteger(asValue(given)).value();
        return std::clamp(at < 0 ? at + count : at, lowest, count + lowest);
    };
    std::vector<Term> part;
    const std::int64_t end = bound(bounds[1], step > 0);
    for (std::int64_t at = bound(bounds[0], step < 0); step > 0 ? at < end : at > end; at += step) {
        part.push_back(all[static_cast<std::size_t>(at)]);
    }
    const Term result = Term::ofItems(std::move(part), kindOfItems(items));
    return onlyYieldsItems(items) ? inFamily(result, items.details().family) : result;
}

double realOf(const Term& term) {
    return term.real() != nullptr ? *term.real() : static_cast<double>(asInteger(asValue(term)).value());
}

} // namespace warplens
