#pragma once

#include "core/drawing/surface.hpp"

#include <QString>

#include <string_view>

namespace warplens {

/// Sets the application's style, colours, font and icon.
void applyAppearance();

/// "#rrggbb".
[[nodiscard]] QString cssColour(Rgb colour);

/// `text` as rich text that shows exactly it.
[[nodiscard]] QString toHtml(std::string_view text);

} // namespace warplens
