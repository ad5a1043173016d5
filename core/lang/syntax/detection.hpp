#pragma once

#include "core/lang/source/lexer.hpp"

#include <span>

namespace warplens {

/// The evidence that a text's tokens, read as C++, give about its language.
struct LanguageEvidence {
    int ofCpp = 0;
    int ofPython = 0;
    bool isProgram = false; ///< The text has C++ declarations or directives, and so is not a log.
    /// The text has a layout, a tensor or a block as CuTe prints it, even if only inside quotes.
    bool hasPrintedForms = false;
    bool hasCode = false; ///< The text has more than comments.

    [[nodiscard]] Language language(Language otherwise) const;
};

[[nodiscard]] LanguageEvidence evidenceIn(std::string_view text, std::span<const Token> tokens);

} // namespace warplens
