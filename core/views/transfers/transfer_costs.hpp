#pragma once

#include "core/lang/eval/evaluator.hpp"
#include "core/linear/shared_access.hpp"
#include "core/views/compare/handover.hpp"

namespace warplens {

/// What one transfer of a Triton module takes.
struct TransferCost {
    std::optional<Movement> movement; ///< For a conversion.
    std::string instruction;          ///< For an access to shared memory. It is empty if that was not counted.
    linear::AccessCost cost;
    /// The best swizzle for all the accesses to this type of buffer, if this one has a conflict and that is better.
    std::optional<linear::Encoding> fix;
    int waysWithFix = 1;
    Diagnostic whyNot; ///< Why nothing was counted.
};

/// The least movement that gives each thread of `to` its elements from `from`. It agrees with Handover, but works on
/// the bases alone. Throws InputError unless both have the same shape and the same threads.
[[nodiscard]] Movement movementBetween(const linear::LinearLayout& from, const linear::LinearLayout& to);

/// One cost for each transfer. `architecture` holds if the module names no GPU, and one of AMD's refuses all banks.
[[nodiscard]] std::vector<TransferCost> costsOfTransfers(const Outline& outline, const Architecture& architecture);

} // namespace warplens
