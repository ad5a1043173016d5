#pragma once

#include "core/lang/eval/evaluator.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace warplens {

/// What to draw for a caret that was put at `caret`: the name under it, if that has a picture, or "" for the last
/// statement if the caret is elsewhere in that. Nothing if the figure should stay.
/// A name that is set several times means what was set last before the caret, in the same struct if possible.
[[nodiscard]] std::optional<std::string> nameToDrawAt(const Outline& outline, std::string_view source,
                                                      std::size_t caret);

/// True if typing at `caret` works on the last statement, or adds one.
[[nodiscard]] bool isInLastStatement(const Outline& outline, std::size_t caret);

/// A name of the outline as the struct or function that holds it, with its separator, and the rest.
[[nodiscard]] std::pair<std::string_view, std::string_view> ownerAndWord(std::string_view name);

} // namespace warplens
