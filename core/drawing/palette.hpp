#pragma once

#include "core/drawing/surface.hpp"
#include "core/figure/figure.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace warplens {

namespace colours {
inline constexpr Rgb paper = 0xFFFFFF;
inline constexpr Rgb ink = 0x1B2430;
inline constexpr Rgb softInk = 0x46505E;
inline constexpr Rgb muted = 0x667080;
inline constexpr Rgb faint = 0x98A0AC;
inline constexpr Rgb blank = 0xF1F3F5;
inline constexpr Rgb accent = 0x1F5FD6;
inline constexpr Rgb confirmed = 0x0F7B45;
inline constexpr Rgb recorded = 0x4A5FA8;
inline constexpr Rgb wrong = 0xC4162A;
inline constexpr Rgb wrongFill = 0xFFF1F1;
inline constexpr Rgb warning = 0x9A6200;
inline constexpr Rgb miscounted = 0xE86A00;
inline constexpr Rgb sharedMemory = 0xE2EAF5;
inline constexpr Rgb tensorMemory = 0xEDE6F5;
} // namespace colours

/// A shared cell of at least this many pixels has a band for each owner.
inline constexpr double smallestBandedPx = 16;

/// `colour` moved towards white by `amount`, from 0 to 1.
[[nodiscard]] Rgb tinted(Rgb colour, double amount);

/// The colour of a verdict.
[[nodiscard]] Rgb colourOf(const Evidence& evidence);

/// Auto colours by thread, and by warp where cells are too small to tell threads apart.
[[nodiscard]] ColourBy resolve(ColourBy wish, const Figure& figure, double cellHeight);

/// For a resolved `by`. By thread, the four lanes of a quad are tints of one hue.
[[nodiscard]] Rgb colourOf(const Grid& grid, Owner owner, ColourBy by);

struct LegendEntry {
    std::string label;
    Rgb colour = 0;
    std::optional<std::int32_t> thread; ///< The thread that pointing at the entry selects.
};

struct Legend {
    std::string caption;
    std::vector<LegendEntry> entries;
};

/// The colours of a figure's offsets. Swizzled ones take a hue for each chunk that the swizzle moves whole, since
/// a ramp would hide it. Others run from pale for the lowest to deep for the highest.
class OffsetColours {
public:
    explicit OffsetColours(const Figure& figure);

    [[nodiscard]] Rgb operator()(std::int64_t offset) const;
    [[nodiscard]] Legend legend() const;

private:
    std::int64_t m_lowest = 0;
    std::int64_t m_highest = 0;
    std::optional<int> m_log2Chunk;
    int m_elementBits = 0;
    bool m_holdsCoordinates = false;
};

[[nodiscard]] Legend legendOf(const Figure& figure, ColourBy by);

} // namespace warplens
