#pragma once

#include "core/figure/drawing/colours.hpp"
#include "core/figure/drawing/detail.hpp"

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace warplens {

struct LegendEntry {
    std::string label;
    Rgb colour = 0;
    std::optional<std::int32_t> thread; ///< The thread that pointing at the entry selects.
    std::optional<std::int32_t> warp;   ///< The warp that a click on it focuses.
};

struct Legend {
    std::string caption;
    std::vector<LegendEntry> entries;
    std::vector<std::string> notes; ///< About bands and lines.
};

namespace swatches {
inline constexpr Swatch selected = 125;
inline constexpr Swatch blank = 126;
inline constexpr Swatch miscounted = 127;
inline constexpr Swatch dimmed = 128; ///< A bit that any other swatch can have.
} // namespace swatches

/// Auto is by warp until the lanes show, and then by thread. A figure without owners is always coloured by offset.
[[nodiscard]] ColourBy resolve(ColourBy wish, const Figure& figure, Detail detail);

/// Gives a figure's owners and offsets their swatches, and the swatches their colours.
///
/// By thread, the four lanes of a quad are tints of one hue. Swizzled offsets take a hue for each chunk that the
/// swizzle moves whole, since a ramp would hide it. Others run from pale for the lowest to deep for the highest.
class Colouring {
public:
    /// `by` is resolved.
    Colouring(const Figure& figure, const View& view, ColourBy by);

    [[nodiscard]] Swatch ofOwner(const Grid& grid, Cell cell, Owner owner) const;
    [[nodiscard]] Swatch ofOffset(std::int64_t offset) const;
    [[nodiscard]] static Swatch ofTile(std::int32_t tile);
    /// True if the grids that have tiles are coloured by them.
    [[nodiscard]] bool isByTile() const { return m_isByTile; }

    [[nodiscard]] Rgb fill(Swatch swatch) const;
    [[nodiscard]] SwatchColours fills() const;
    /// For text on each fill.
    [[nodiscard]] SwatchColours inks() const;

    /// For the colours of these grids, of which there is at least one. Its caption is what they stand for.
    [[nodiscard]] Legend legend(std::span<const std::size_t> grids) const;

private:
    [[nodiscard]] std::int64_t keyOf(const Grid& grid, Owner owner) const;
    [[nodiscard]] Rgb fullColour(Swatch swatch) const;
    [[nodiscard]] Legend offsetLegend(const Grid& shown) const;
    [[nodiscard]] Legend ownerLegend(std::span<const std::size_t> grids) const;
    [[nodiscard]] Legend tileLegend(std::span<const std::size_t> grids) const;

    const Figure& m_figure;
    const View& m_view;
    ColourBy m_by;
    bool m_isByTile = false;
    std::int64_t m_lowest = 0;
    std::int64_t m_highest = 0;
    double m_stepsPerOffset = 0;
    std::optional<int> m_log2Chunk; ///< Present where offsets are coloured in a cycle of eight.
};

} // namespace warplens
