#pragma once

// These functions treat a term as a C++ type. Most of CuTe's types have only one value, but a dynamic number is not
// part of its type, and CUDA has several types of one width.

#include "core/lang/eval/terms/term.hpp"

#include <optional>
#include <string_view>

namespace warplens {

/// Returns the arithmetic type that a term names, or that a run-time number has. Nothing for any other term.
[[nodiscard]] std::optional<ElementType> arithmeticTypeOf(const Term& term);

/// Converts `term` to the `type` of a variable. Only arithmetic and pointer types change its value. `term` may be a
/// failure, since a pointer is opaque and needs no value.
[[nodiscard]] Term converted(const Term& term, const Term& type);

/// Returns true if two terms are the same type in C++. Two undeclared names count as the same if they are spelt alike.
/// Throws InputError if the answer is not known.
[[nodiscard]] bool isSameType(const Term& left, const Term& right);

/// Returns a text that is equal for two terms of one type, apart from their qualifiers and details. Throws InputError
/// if the type is not known.
[[nodiscard]] std::string typeNameOf(const Term& term);

/// Returns a text that identifies a value. It has what CuTe prints, and also the instruction and the element type,
/// which CuTe leaves out.
[[nodiscard]] std::string identityOf(const Term& term);

/// Returns true if a C++ value has parts that can change while its type stays the same. A tensor's layout does not
/// count.
[[nodiscard]] bool hasChangeableParts(const Term& term);

/// Returns true for a pointer or a tensor. Writing to an element of either changes no value that warplens follows.
[[nodiscard]] bool refersToMemory(const Term& term);

/// Returns true for a function of the source, even one that has some of its arguments already.
[[nodiscard]] bool isFunctionValue(const Term& term);

/// Returns the struct that a pointer points at, if that only describes storage. Returns null if it has a member with an
/// initialiser, which raw memory would not hold.
[[nodiscard]] Scope* storageBehind(const Term& pointer);

/// Returns the value that any variable of this CuTe type has, with `?` for its run-time integers. Returns nothing for
/// an arithmetic type, and for what is not one of CuTe's.
[[nodiscard]] std::optional<Term> valueOfType(const Term& type);

} // namespace warplens
