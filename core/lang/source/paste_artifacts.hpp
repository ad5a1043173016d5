#pragma once

#include "core/lang/source/clean_text.hpp"

#include <vector>

namespace warplens {

/// Takes out what came along with the text: code fences, quotation and diff markers, prompts, line numbers, the table
/// of `print_layout`, and a compiler's words around its types.
void removePasteArtifacts(CleanText& text);

/// Takes the comment marks off a text that has nothing but comments.
void uncomment(CleanText& text);

/// For printed output: takes the quotes off layouts, and rejoins words that a terminal wrapped.
/// Gives a warning for each number that it joined.
[[nodiscard]] std::vector<Diagnostic> repairPrinted(CleanText& text);

/// If the text is a compiler's message, leaves only the CuTe types in it, each as a statement.
void keepCompilerTypes(CleanText& text);

} // namespace warplens
