#pragma once

#include "core/views/common/view_type.hpp"

namespace warplens {

struct Claim;

/// What a GPU could check of a result that has no error. Throws InputError if that is nothing, or not clear.
[[nodiscard]] Claim claimOf(const Result& result, const Tools& tools);

/// What the verify button would do.
struct VerificationPlan {
    std::shared_ptr<const Claim> claim; ///< Null if there is nothing that a probe can check.
    std::string whyNot;
    std::string routeIdentity; ///< Equal for two routes with the same values.
    bool takesLayouts = false; ///< The user may choose the shared-memory layouts that the data goes through.
    bool takesCopies = false;  ///< The same for the copies that move it.
};

/// Of the recipe's route it takes only what applies to the value. Only Cancelled is thrown.
[[nodiscard]] VerificationPlan planVerification(const Result& result, const Tools& tools);

} // namespace warplens
