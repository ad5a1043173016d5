#pragma once

#include "core/document/recipe.hpp"

#include <memory>
#include <string>

namespace warplens {

struct Claim;

/// What a verify button would do for a reading.
struct Prospect {
    std::shared_ptr<const Claim> claim; ///< Null if there is nothing that a probe can check.
    std::string whyNot;
    std::string routeIdentity; ///< Equal for two routes with the same values.
    bool takesLayouts = false;
    bool takesCopies = false;
};

/// Of the recipe's route it takes what applies to the subject. Only Cancelled is thrown.
[[nodiscard]] Prospect prospectOf(const Reading& reading, const Catalogue& catalogue);

} // namespace warplens
