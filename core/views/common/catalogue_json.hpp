#pragma once

#include "core/cute/atoms/catalogue.hpp"

namespace warplens {

/// Lists atoms as `atoms --json` prints them.
[[nodiscard]] std::string catalogueJson(std::span<const CatalogueEntry* const> entries);

} // namespace warplens
