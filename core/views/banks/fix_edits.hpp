#pragma once

#include "core/lang/eval/evaluator.hpp"
#include "core/views/banks/fixes.hpp"

namespace warplens {

/// Text to put in place of a part of the source.
struct SourceEdit {
    Span span;
    std::string text;
};

/// Lists edits that may give the name `tile` the layout of `fix`, with those first that keep most of what the user
/// wrote. They are read off the text alone, so each must be checked by evaluating the edited source.
[[nodiscard]] std::vector<SourceEdit> editsToward(const Fix& fix, const NamedValue& tile, int elementBits,
                                                  std::string_view source, const Outline& outline);

} // namespace warplens
