#pragma once

#include "core/lang/eval/evaluator.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace warplens {

/// Chooses what to draw for a caret. That is the name under it, if the name has a picture, or "" for the last statement
/// if the caret is elsewhere in that statement. Returns nothing if the figure should stay. For a name that is set
/// several times, it chooses the last setting before the caret, in the same struct if possible.
[[nodiscard]] std::optional<std::string> nameToDrawAt(const Outline& outline, std::string_view source,
                                                      std::size_t caret);

/// Returns true if typing at `caret` works on the last statement, or adds one.
[[nodiscard]] bool isInLastStatement(const Outline& outline, std::size_t caret);

/// Splits a name of the outline into the struct or function that holds it, with its separator, and the rest.
[[nodiscard]] std::pair<std::string_view, std::string_view> ownerAndWord(std::string_view name);

} // namespace warplens
