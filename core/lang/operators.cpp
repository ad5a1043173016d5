#include "core/lang/operators.hpp"

#include "core/functions/function.hpp"
#include "core/lang/scope.hpp"
#include "core/layout/coordinates.hpp"
#include "core/syntax/arithmetic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace warplens {
namespace {

bool isNumber(const Term& term) {
    return term.integer() != nullptr || term.real() != nullptr;
}

double realOf(const Term& term) {
    return term.real() != nullptr ? *term.real() : static_cast<double>(asInteger(asValue(term)).value());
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

/// Unlike types, numbers are equal whether they are static or not.
bool isEqual(const Term& left, const Term& right) {
    if (isNumber(left) && isNumber(right)) {
        return left.real() != nullptr || right.real() != nullptr
                   ? realOf(left) == realOf(right)
                   : left.integer()->basis() == right.integer()->basis() &&
                         left.integer()->withBasis({}).value() == right.integer()->withBasis({}).value();
    }
    if (isTuple(left) && isTuple(right)) {
        return std::ranges::equal(itemsOf(left), itemsOf(right), isEqual);
    }
    const auto* const one = left.get<ComposedLayout>();
    const auto* const other = right.get<ComposedLayout>();
    if (one != nullptr && other != nullptr && !one->swizzling && !other->swizzling) {
        return isEqual(one->layout.shape(), other->layout.shape()) &&
               isEqual(one->layout.stride(), other->layout.stride());
    }
    if (left.get<Iterator>() != nullptr && right.get<Iterator>() != nullptr) {
        throw InputError("pointers are opaque, so they cannot be compared");
    }
    return isSameType(left, right);
}

Term ofTuples(Operator op, const Term& left, const Term& right) {
    std::vector<Term> items = itemsOf(isTuple(left) ? left : right);
    if (op == Operator::Add) {
        std::ranges::copy(itemsOf(isTuple(left) ? right : left), std::back_inserter(items));
        return Term::ofItems(std::move(items));
    }
    const std::int64_t times =
        std::min(asInteger(asValue(isTuple(left) ? right : left)).value(), std::int64_t{maxLeaves + 1});
    std::vector<Term> repeated;
    for (std::int64_t time = 0; time < times && repeated.size() <= maxLeaves; ++time) {
        std::ranges::copy(items, std::back_inserter(repeated));
    }
    return Term::ofItems(std::move(repeated));
}

Term asIntegerType(const Term& term, const ElementType& type) {
    if (type.cppName == "bool") {
        return Integer::dynamic(isTrue(term) ? 1 : 0);
    }
    const Integer number = term.real() != nullptr ? Integer::dynamic(truncated(*term.real())) : *term.integer();
    if (!number.isKnown() || !number.basis().empty()) {
        return term;
    }
    const std::int64_t values = std::int64_t{1} << std::min(type.bits, 62);
    if (type.bits < 64 && type.name.starts_with('u')) {
        return Integer::dynamic(number.value() & (values - 1));
    }
    if (type.bits < 64 && (number.value() < -values / 2 || number.value() >= values / 2)) {
        throw InputError(fmt::format("{} overflows a {}-bit integer", number.value(), type.bits));
    }
    return Integer::dynamic(number.value());
}

} // namespace

Term truth(bool isSo, Language language) {
    return Integer(isSo ? 1 : 0, language == Language::Python ? Integer::Kind::Static : Integer::Kind::Dynamic);
}

Term operate(Operator op, const Term& left, const Term& right, Language language) {
    if (op == Operator::In || op == Operator::NotIn) {
        const bool isKeyed = right.sequence() != nullptr && right.sequence()->kind == Sequence::Kind::Dictionary;
        const bool isThere =
            isKeyed ? itemAt(right, left).has_value()
                    : std::ranges::any_of(itemsOf(right), [&](const Term& item) { return isEqual(left, item); });
        return truth(isThere == (op == Operator::In), language);
    }
    const bool isNegativePower = op == Operator::Power && right.integer() != nullptr && right.integer()->number() < 0;
    if (left.integer() != nullptr && right.integer() != nullptr && op != Operator::RealDivide && !isNegativePower) {
        return calculate(op, *left.integer(), *right.integer());
    }
    if (op == Operator::Equal || op == Operator::Unequal) {
        return truth(isEqual(left, right) == (op == Operator::Equal), language);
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
    return ofReals(op, first, realOf(right), language);
}

Term operate(Operator op, const Term& operand, Language language) {
    if (op == Operator::Not && operand.integer() == nullptr) {
        return truth(!isTrue(operand), language);
    }
    if (op == Operator::Negate && operand.real() != nullptr) {
        return Term::ofReal(-*operand.real());
    }
    return calculate(op, asInteger(asValue(operand)));
}

Term converted(const Term& term, const Term& type) {
    if (const auto* pointer = type.get<Iterator>()) {
        const auto* const given = term.get<Iterator>();
        return given != nullptr && given->elementName == pointer->elementName ? term : type;
    }
    const auto* const element = type.get<ElementType>();
    if (element == nullptr || !isNumber(term)) {
        return term;
    }
    return element->one == 1 ? asIntegerType(term, *element) : Term::ofReal(realOf(term));
}

bool isSameType(const Term& left, const Term& right) {
    if (left.failure() != nullptr || right.failure() != nullptr) {
        return left.failure() != nullptr && right.failure() != nullptr && !left.failure()->path.empty() &&
               left.failure()->path == right.failure()->path;
    }
    const auto* const one = left.get<ElementType>();
    const auto* const other = right.get<ElementType>();
    if (one != nullptr && other != nullptr && one->bits == other->bits && (one->name.empty() || other->name.empty())) {
        throw InputError(fmt::format("of this element type only the width, {} bits, is known", one->bits));
    }
    // Two instructions may have the same layouts.
    const auto instructionOf = [](const Term& term) -> std::string {
        const auto* const mma = term.get<MmaAtom>();
        const auto* const copy = term.get<CopyAtom>();
        if (mma != nullptr && mma->instruction) {
            return mma->instruction->name;
        }
        return copy != nullptr && copy->instruction ? copy->instruction->name : "";
    };
    return kindOf(left) == kindOf(right) && toString(left) == toString(right) &&
           instructionOf(left) == instructionOf(right);
}

std::optional<Term> itemAt(const Term& items, const Term& index) {
    if (const Sequence* entries = items.sequence(); entries != nullptr && entries->kind == Sequence::Kind::Dictionary) {
        for (std::size_t key = 0; key < entries->items.size(); key += 2) {
            if (isEqual(entries->items[key], index)) {
                return entries->items[key + 1];
            }
        }
        return std::nullopt;
    }
    if (items.get<Iterator>() != nullptr) {
        throw InputError("there is no memory behind this pointer");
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
    return Term::ofItems(std::move(part));
}

} // namespace warplens
