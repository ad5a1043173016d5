#pragma once

#include "core/lang/term.hpp"
#include "core/syntax/syntax.hpp"

namespace warplens {

// What the operators of C++ and Python do to terms that are no failures. Each throws InputError where it does not
// apply.

[[nodiscard]] Term operate(Operator op, const Term& left, const Term& right, Language language);
[[nodiscard]] Term operate(Operator op, const Term& operand, Language language);

/// A truth, which is static in Python as every integer is.
[[nodiscard]] Term truth(bool isSo, Language language);

/// `term` as a variable of `type` holds it. Only arithmetic and pointer types change anything.
/// `term` may be a failure: a pointer is opaque, and so needs no value.
[[nodiscard]] Term converted(const Term& term, const Term& type);

/// Whether two terms are the same type in C++. Two undeclared names are if they are spelt alike.
[[nodiscard]] bool isSameType(const Term& left, const Term& right);

/// `items[index]` of a tuple, a dictionary, a layout or a tensor.
[[nodiscard]] std::optional<Term> itemAt(const Term& items, const Term& index);
/// Python's `items[begin:end:step]`; a bound that is left out is None.
[[nodiscard]] Term sliced(const Term& items, std::span<const Term> bounds);

} // namespace warplens
