#pragma once

#include "core/figure/drawing/surface.hpp"

#include <QFont>

namespace warplens {

/// One of the fonts that are compiled in. Needs a QGuiApplication.
[[nodiscard]] QFont embeddedFont(Font face, int sizePx);

} // namespace warplens
