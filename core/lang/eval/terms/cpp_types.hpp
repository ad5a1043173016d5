#pragma once

// What a term is as a C++ type. CuTe's types are mostly their one value, but a run-time number is not part of its type,
// and CUDA has several types of one width.

#include "core/lang/eval/terms/term.hpp"

#include <optional>
#include <string_view>

namespace warplens {

/// The arithmetic type that a term names, or that a run-time number has. Nothing for any other term.
[[nodiscard]] std::optional<ElementType> arithmeticTypeOf(const Term& term);

/// `term` as a variable of `type` holds it. Only arithmetic and pointer types change anything.
/// `term` may be a failure: a pointer is opaque, and so needs no value.
[[nodiscard]] Term converted(const Term& term, const Term& type);

/// Whether two terms are the same type in C++. Two undeclared names are if they are spelt alike.
/// Throws InputError where that is not known.
[[nodiscard]] bool isSameType(const Term& left, const Term& right);

/// What CuTe prints of a value, and what it leaves out: the instruction, and the type of the elements.
[[nodiscard]] std::string identityOf(const Term& term);

/// Returns true if a C++ value has parts that can change while its type stays the same. A tensor's layout does not
/// count.
[[nodiscard]] bool hasChangeableParts(const Term& term);

/// Returns true for a pointer or a tensor. Writing to an element of either changes no value that warplens follows.
[[nodiscard]] bool refersToMemory(const Term& term);

} // namespace warplens
