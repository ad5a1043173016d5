#pragma once

#include "core/views/common/recipe.hpp"

#include <memory>
#include <string>

namespace warplens {

struct Claim;

/// What a verify button would do for a reading.
struct VerificationPlan {
    std::shared_ptr<const Claim> claim; ///< Null if there is nothing that a probe can check.
    std::string whyNot;
    std::string routeIdentity; ///< Equal for two routes with the same values.
    bool takesLayouts = false;
    bool takesCopies = false;
};

/// Of the recipe's route it takes what applies to the subject. Only Cancelled is thrown.
[[nodiscard]] VerificationPlan prospectOf(const Result& result, const Catalogue& catalogue);

} // namespace warplens
