#pragma once

// What goes into a picture whose user asks for the source.

#include "core/document/document.hpp"

namespace warplens {

/// `document` with only the headers and include folders that its figures need.
[[nodiscard]] Document forEmbedding(Document document);

/// All that a reader could learn from `document` and not from its figure, as a line for each thing.
[[nodiscard]] std::vector<std::string> inventoryOf(const Document& document);

} // namespace warplens
