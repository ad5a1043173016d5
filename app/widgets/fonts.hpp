#pragma once

#include "core/figure/drawing/surface.hpp"

#include <QFont>

namespace warplens {

/// Returns the path of a font among the resources, where it is not compressed.
[[nodiscard]] const char* resourceOf(Font face);

/// One of the fonts that are compiled in. Needs a QGuiApplication.
[[nodiscard]] QFont embeddedFont(Font face, int sizePx);

} // namespace warplens
