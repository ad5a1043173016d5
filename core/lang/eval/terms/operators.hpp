#pragma once

#include "core/lang/eval/terms/term.hpp"
#include "core/lang/syntax/syntax.hpp"

namespace warplens {

// What the operators of C++ and Python do to terms that are no failures. Each throws InputError where it does not
// apply.

[[nodiscard]] Term operate(Operator op, const Term& left, const Term& right, Language language);
[[nodiscard]] Term operate(Operator op, const Term& operand, Language language);

/// An integer or a floating-point number, as the latter.
[[nodiscard]] double realOf(const Term& term);

/// A truth, which is static in Python as every integer is.
[[nodiscard]] Term truth(bool isSo, Language language);

/// Python's `==`. Unlike types, numbers are equal whether they are static or not.
[[nodiscard]] bool isEqual(const Term& left, const Term& right);

/// `items[index]` of a tuple, a dictionary, a layout or a tensor.
[[nodiscard]] std::optional<Term> itemAt(const Term& items, const Term& index);
/// Python's `items[begin:end:step]`; a bound that is left out is None.
[[nodiscard]] Term sliced(const Term& items, std::span<const Term> bounds);

} // namespace warplens
