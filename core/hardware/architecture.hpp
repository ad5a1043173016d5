#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace warplens {

/// What a compiler's `-arch` names. By default it is Hopper with all its features, `sm_90a`.
struct Architecture {
    enum class Features : std::uint8_t {
        Portable, ///< `sm_90`: only what later GPUs have too.
        Family,   ///< `sm_100f`: also what the GPUs of its family share.
        Specific, ///< `sm_90a`: all of them.
    };

    int sm = 90;
    Features features = Features::Specific;

    [[nodiscard]] static constexpr Architecture portable(int number) { return {number, Features::Portable}; }

    bool operator==(const Architecture&) const = default;
};

/// Takes `90a`, `sm_90a` or `compute_90a`. Throws InputError for anything else.
[[nodiscard]] Architecture parseArchitecture(std::string_view text);

/// "90a".
[[nodiscard]] std::string toString(const Architecture& architecture);

} // namespace warplens
