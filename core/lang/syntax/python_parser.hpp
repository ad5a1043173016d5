#pragma once

#include "core/lang/syntax/syntax.hpp"
#include "core/lang/syntax/token_stream.hpp"

#include <vector>

namespace warplens {

/// Parses Python: a module, or any run of statements cut out of one, at any indent. A statement that is not understood
/// becomes a Broken value for the names that it would have set. `text` is what the tokens view.
/// With `readsPrinted`, lines of a log may stand between the statements.
[[nodiscard]] std::vector<Statement> parsePython(TokenStream& tokens, const CleanText& text, bool readsPrinted);

} // namespace warplens
