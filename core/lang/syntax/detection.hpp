#pragma once

#include "core/lang/source/lexer.hpp"

#include <span>

namespace warplens {

/// What a text's tokens, read as C++, say about its language.
struct LanguageEvidence {
    int ofCpp = 0;
    int ofPython = 0;
    bool isProgram = false;       ///< It has C++ declarations or directives, and so is no log.
    bool hasPrintedForms = false; ///< A layout, tensor or block as CuTe prints it, if only in quotes.
    bool hasCode = false;         ///< It has more than comments.

    [[nodiscard]] Language language(Language otherwise) const;
};

[[nodiscard]] LanguageEvidence evidenceIn(std::string_view text, std::span<const Token> tokens);

} // namespace warplens
