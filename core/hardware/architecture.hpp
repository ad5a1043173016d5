#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace warplens {

/// The AMD architectures whose matrix instructions the catalogue has. RDNA runs waves of 32 or of 64 lanes.
enum class AmdFamily : std::uint8_t { None, Cdna1, Cdna2, Cdna3, Rdna3, Rdna3Wave64, Rdna4, Rdna4Wave64 };

/// Takes a name such as `cdna3`, `rdna4-wave64` or `rdna4_wave64`, or a processor such as `gfx942`.
[[nodiscard]] std::optional<AmdFamily> amdFamilyNamed(std::string_view name);

/// Gives a name such as "rdna4-wave64".
[[nodiscard]] std::string_view toString(AmdFamily family);

/// An NVIDIA architecture, as a compiler's `-arch` names it. By default it is Hopper with all its features, `sm_90a`.
struct Architecture {
    enum class Features : std::uint8_t {
        Portable, ///< Only the features that later GPUs have too, as with `sm_90`.
        Family,   ///< Also the features that the GPUs of its family share, as with `sm_100f`.
        Specific, ///< All features of the architecture, as with `sm_90a`.
    };

    int sm = 90;
    Features features = Features::Specific;
    AmdFamily amd = AmdFamily::None; ///< Where the user has named one of AMD's instead, it chooses among AMD's atoms.

    [[nodiscard]] static constexpr Architecture portable(int number) { return {number, Features::Portable}; }

    bool operator==(const Architecture&) const = default;
};

/// Throws InputError for one of AMD's, which warplens cannot compile for or simulate.
void requireNvidia(const Architecture& architecture);

/// Takes `90a`, `sm_90a`, `compute_90a`, or one of AMD's names. Throws InputError for anything else.
[[nodiscard]] Architecture parseArchitecture(std::string_view text);

/// Writes an architecture without its prefix, as in "90a".
[[nodiscard]] std::string toString(const Architecture& architecture);

} // namespace warplens
