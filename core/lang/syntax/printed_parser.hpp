#pragma once

#include "core/lang/syntax/cpp_expressions.hpp"

namespace warplens {

/// Parses a line of a log: any prefix and label, a value as CuTe prints it, and any note after that.
/// The label names the value. Gives nothing, and takes nothing, if the line has no such value outside brackets.
[[nodiscard]] std::optional<Statement> parsePrintedLine(TokenStream& tokens, CppExpressions& expressions,
                                                        CppLookahead& lookahead);

/// Skips a line of prose, and returns a Prose statement for it.
[[nodiscard]] Statement skipProse(TokenStream& tokens);

} // namespace warplens
