#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace warplens {

/// An NVIDIA architecture, as a compiler's `-arch` names it. By default it is Hopper with all its features, `sm_90a`.
struct Architecture {
    enum class Features : std::uint8_t {
        Portable, ///< Only the features that later GPUs have too, as with `sm_90`.
        Family,   ///< Also the features that the GPUs of its family share, as with `sm_100f`.
        Specific, ///< All features of the architecture, as with `sm_90a`.
    };

    int sm = 90;
    Features features = Features::Specific;

    [[nodiscard]] static constexpr Architecture portable(int number) { return {number, Features::Portable}; }

    bool operator==(const Architecture&) const = default;
};

/// Takes `90a`, `sm_90a` or `compute_90a`. Throws InputError for anything else.
[[nodiscard]] Architecture parseArchitecture(std::string_view text);

/// Writes an architecture without its prefix, as in "90a".
[[nodiscard]] std::string toString(const Architecture& architecture);

} // namespace warplens
