#pragma once

// What text needs before it is shown.

#include <string>
#include <vector>

namespace warplens {

/// Unicode's C0 and C1 sets and DEL, which terminals obey.
[[nodiscard]] constexpr bool isControl(char32_t code) {
    return code < 0x20 || (code >= 0x7F && code < 0xA0);
}

/// The first `maxListed` of `items`, and in place of the others one that says "and 5 more".
[[nodiscard]] inline std::vector<std::string> abridged(std::vector<std::string> items, std::size_t maxListed) {
    if (const std::size_t count = items.size(); count > maxListed) {
        items.resize(maxListed);
        items.push_back("and " + std::to_string(count - maxListed) + " more");
    }
    return items;
}

} // namespace warplens
