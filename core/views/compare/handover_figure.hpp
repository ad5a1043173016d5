#pragma once

#include "core/views/compare/operand_handover.hpp"

namespace warplens {

/// Draws the holders beside the receivers, whose cells are marked by the data movement that they need.
[[nodiscard]] Figure handoverFigure(const std::shared_ptr<const OperandHandover>& handover);

} // namespace warplens
