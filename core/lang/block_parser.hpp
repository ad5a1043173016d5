#pragma once

#include "core/lang/expression_parser.hpp"

namespace warplens {

/// True if the tokens ahead begin a printed block: its title or, where that was not copied, its first line.
[[nodiscard]] bool seesBlock(const TokenStream& tokens);

/// Parses a block as CuTe's C++ or its Python DSL prints it. Title and keys get their C++ spellings.
[[nodiscard]] Node parseBlock(TokenStream& tokens, ExpressionParser& expressions);

} // namespace warplens
