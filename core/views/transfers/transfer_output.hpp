#pragma once

// The costs of a module's transfers, for the editor's margin and for `warplens costs`. `costs` has one for each
// transfer.

#include "core/views/common/remark.hpp"
#include "core/views/transfers/transfer_costs.hpp"

namespace warplens {

[[nodiscard]] std::vector<Remark> remarksOn(const std::shared_ptr<const Outline>& outline,
                                            std::span<const TransferCost> costs);
[[nodiscard]] std::string textOf(const Outline& outline, std::span<const TransferCost> costs);
[[nodiscard]] std::string jsonOf(const Outline& outline, std::span<const TransferCost> costs);

} // namespace warplens
