#include "core/hardware/architecture.hpp"

#include "core/base/diagnostic.hpp"
#include "core/base/text.hpp"

#include <array>

namespace warplens {

Architecture parseArchitecture(std::string_view text) {
    std::string_view digits =
        text.substr(text.starts_with("sm_") || text.starts_with("compute_") ? text.find('_') + 1 : 0);
    Architecture architecture = Architecture::portable(0);
    int lowest = 50;
    if (digits.ends_with('a') || digits.ends_with('f')) {
        architecture.features =
            digits.ends_with('a') ? Architecture::Features::Specific : Architecture::Features::Family;
        lowest = digits.ends_with('a') ? 90 : 100;
        digits.remove_suffix(1);
    }
    const std::int64_t sm = parseNumber(digits).value_or(0);
    if (sm < lowest || sm > 999) {
        throw InputError("'" + shortened(text, 40) + "' is not an architecture",
                         "write one such as 80, 90, 90a or 100a");
    }
    architecture.sm = static_cast<int>(sm);
    return architecture;
}

std::string toString(const Architecture& architecture) {
    constexpr std::array suffixes{"", "f", "a"};
    return std::to_string(architecture.sm) + suffixes.at(static_cast<std::size_t>(architecture.features));
}

} // namespace warplens
