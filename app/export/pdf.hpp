#pragma once

#include "core/figure/output/page.hpp"

#include <string>

namespace warplens {

/// One page, cropped to the figure, with its fonts embedded. Needs a QGuiApplication.
[[nodiscard]] std::string toPdf(const Page& page);

} // namespace warplens
