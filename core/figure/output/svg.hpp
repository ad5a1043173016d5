#pragma once

#include "core/figure/output/page.hpp"

#include <string>
#include <string_view>

namespace warplens {

/// A standalone SVG document whose labels are text. `metadata` is XML, and is put in as it is.
[[nodiscard]] std::string toSvg(const Page& page, std::string_view metadata = {});

} // namespace warplens
