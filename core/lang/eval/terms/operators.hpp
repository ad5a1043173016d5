#pragma once

#include "core/lang/eval/terms/term.hpp"
#include "core/lang/syntax/syntax.hpp"

namespace warplens {

// These functions apply the operators of C++ and Python to terms that are not failures. Each throws InputError if the
// operator does not apply.

[[nodiscard]] Term operate(Operator op, const Term& left, const Term& right, Language language);
[[nodiscard]] Term operate(Operator op, const Term& operand, Language language);

/// Returns an integer or a floating-point number as a double.
[[nodiscard]] double realOf(const Term& term);

/// Returns a bool. In Python it is static, as every integer is.
[[nodiscard]] Term truth(bool isSo, Language language);

/// Implements Python's `==`. Two numbers of the same value are equal, whether they are static or not.
[[nodiscard]] bool isEqual(const Term& left, const Term& right);

/// Returns `items[index]` of a tuple, a dictionary or a layout, or nothing if there is no such item.
[[nodiscard]] std::optional<Term> itemAt(const Term& items, const Term& index);
/// Implements Python's `items[begin:end:step]`. A bound that is left out is None.
[[nodiscard]] Term sliced(const Term& items, std::span<const Term> bounds);

} // namespace warplens
