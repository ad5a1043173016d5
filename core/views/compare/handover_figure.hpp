#pragma once

#include "core/views/compare/operand_handover.hpp"

namespace warplens {

/// The holders beside the receivers, whose cells are marked by how far they have to reach.
[[nodiscard]] Figure handoverFigure(const std::shared_ptr<const OperandHandover>& handover);

} // namespace warplens
