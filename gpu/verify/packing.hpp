#pragma once

#include "gpu/probes/probe.hpp"

#include <string>
#include <string_view>

namespace warplens {

/// Writes a table as short text, without loss. Hardware is regular, so most tables are a layout or a swizzled layout:
///
///     "+ 5 2:1 3:10"   5 plus the layout (2,3):(1,10)     5 6 15 16 25 26
///     "^ 0 1 3"        0, XORed with one for each bit     0 1 3 2
///     "= 4 1 7"        as they are                        4 1 7
[[nodiscard]] std::string packed(const Table& table);

/// The inverse of packed(). Throws std::invalid_argument for text that packed() did not write.
[[nodiscard]] Table unpacked(std::string_view text);

} // namespace warplens
