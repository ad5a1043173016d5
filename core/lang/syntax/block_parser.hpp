#pragma once

#include "core/lang/syntax/expression_parser.hpp"

namespace warplens {

/// Returns true if the tokens at `ahead` begin a printed block: its title or, where that was not copied, its first
/// line.
[[nodiscard]] bool seesBlock(const TokenStream& tokens, std::size_t ahead = 0);

/// Parses a block as CuTe's C++ or its Python DSL prints it. Title and keys get their C++ spellings.
/// What stands before a key or after a value on its line is stepped over.
[[nodiscard]] Node parseBlock(TokenStream& tokens, ExpressionParser& expressions);

} // namespace warplens
