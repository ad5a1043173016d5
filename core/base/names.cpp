#include "core/base/names.hpp"

#include "core/base/diagnostic.hpp"
#include "core/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {

std::size_t indexOfName(std::string_view name, std::span<const std::string_view> names, std::string_view what) {
    const auto found = std::ranges::find(names, lowercase(name));
    if (found == names.end()) {
        const std::vector<std::string> others(names.begin(), names.end() - 1);
        throw InputError(fmt::format("'{}' is not {}", shortened(name, 40), what),
                         fmt::format("choose {} or {}", join(others, ", "), names.back()));
    }
    return static_cast<std::size_t>(found - names.begin());
}

} // namespace warplens
