#pragma once

#include "core/views/common/view_type.hpp"

namespace warplens {

/// Draws every place that an element passes between one writer of shared memory and one reader.
extern const ViewType wayView;

} // namespace warplens
