#pragma once

#include "core/views/common/view_type.hpp"

#include <span>

namespace warplens {

/// Every view, in the order in which the window offers them.
[[nodiscard]] std::span<const ViewType* const> viewTypes();

/// Throws InputError, which lists the views, if there is none of that name.
[[nodiscard]] const ViewType& viewNamed(std::string_view name);

} // namespace warplens
