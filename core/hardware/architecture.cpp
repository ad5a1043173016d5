#include "core/hardware/architecture.hpp"

#include "core/base/diagnostic.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"

#include <algorithm>
#include <array>

namespace warplens {

namespace {

/// The spellings of each AmdFamily.
constexpr auto amdSpellings =
    std::to_array<std::string_view>({"", "cdna1 cdna gfx908", "cdna2 gfx90a", "cdna3 gfx940 gfx941 gfx942",
                                     "rdna3 rdna3-wave32 gfx1100 gfx1101 gfx1102 gfx1103", "rdna3-wave64 rdna3_wave64",
                                     "rdna4 rdna4-wave32 gfx1200 gfx1201", "rdna4-wave64 rdna4_wave64"});

} // namespace

std::optional<AmdFamily> amdFamilyNamed(std::string_view name) {
    const auto* const found =
        std::ranges::find_if(amdSpellings, [&](std::string_view words) { return isAmong(name, words); });
    return found != amdSpellings.end() ? std::optional(static_cast<AmdFamily>(found - amdSpellings.begin()))
                                       : std::nullopt;
}

std::string_view toString(AmdFamily family) {
    const std::string_view words = amdSpellings.at(static_cast<std::size_t>(family));
    return words.substr(0, words.find(' '));
}

void requireNvidia(const Architecture& architecture) {
    if (architecture.amd != AmdFamily::None) {
        throw InputError("warplens cannot compile or trace code for AMD's " + toString(architecture),
                         "name one of NVIDIA's architectures, such as 90a");
    }
}

Architecture parseArchitecture(std::string_view text) {
    if (const std::optional<AmdFamily> family = amdFamilyNamed(lowercase(text))) {
        return {.amd = *family};
    }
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
        throw InputError(
            "'" + shortened(text, 40) + "' is not an architecture",
            "write one such as 80, 90, 90a or 100a, or for AMD's atoms cdna1 to cdna3, rdna3, rdna4 or rdna4-wave64");
    }
    architecture.sm = static_cast<int>(sm);
    return architecture;
}

std::string toString(const Architecture& architecture) {
    if (architecture.amd != AmdFamily::None) {
        return std::string(toString(architecture.amd));
    }
    constexpr std::array suffixes{"", "f", "a"};
    return std::to_string(architecture.sm) + suffixes.at(static_cast<std::size_t>(architecture.features));
}

} // namespace warplens
