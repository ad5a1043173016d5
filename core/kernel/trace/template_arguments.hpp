#pragma once

// The template arguments in a name such as "sum<float, 256>". One that the user has not given yet is blank.

#include <span>
#include <string>
#include <vector>

namespace warplens::trace {

[[nodiscard]] constexpr std::string_view withoutTemplateArguments(std::string_view name) {
    return name.substr(0, name.find('<'));
}

[[nodiscard]] std::vector<std::string> templateArgumentsOf(std::string_view name);

/// Blanks at the end are left out, and so are the brackets if nothing else remains.
[[nodiscard]] std::string withTemplateArguments(std::string_view name, std::span<const std::string> arguments);

} // namespace warplens::trace
