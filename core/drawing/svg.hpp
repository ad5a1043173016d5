#pragma once

#include "core/drawing/page.hpp"

#include <string>

namespace warplens {

/// A standalone SVG document whose labels are text.
[[nodiscard]] std::string toSvg(const Page& page);

} // namespace warplens
