#pragma once

#include "core/views/common/view_options.hpp"

#include <cstdint>
#include <functional>
#include <string>

namespace warplens {

/// A few words that stand beside a line of the source.
struct Remark {
    std::int32_t line = 0;
    std::string text;
    std::string detail;
    bool isCostly = false;
    std::string_view view; ///< The view that shows more, or empty if there is none.
    /// Sets that view's options.
    std::function<void(ViewOptions&)> choose;
};

} // namespace warplens
