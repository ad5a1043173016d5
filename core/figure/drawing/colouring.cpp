#include "core/figure/drawing/colouring.hpp"

#include "core/base/text.hpp"
#include "core/figure/model/registers.hpp"
#include "core/figure/model/selection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace warplens {
namespace {

constexpr Rgb white = 0xFFFFFF;
constexpr std::int64_t distinctColours = 32; ///< The swatches below this are numbers; the ramp's follow them.
constexpr int rampSteps = 48;

/// Paul Tol's "light" scheme, made for labelled cells and for colour-blind readers.
constexpr auto hues =
    std::to_array<Rgb>({0x77AADD, 0xEE8866, 0x44BB99, 0xEEDD88, 0xFFAABB, 0xBBCC33, 0x99DDFF, 0xAAAA00});
constexpr auto tints = std::to_array({0.16, 0.35, 0.53, 0.70});

/// Lightness falls steadily along it, so it reads without colour.
constexpr auto ramp = std::to_array<Rgb>({0xFFFBE0, 0xD5EEC0, 0x93D5C8, 0x6FA8DC});

/// What CuTe's `print_latex` gives to threads and to offsets, each mod 8.
constexpr auto classicThreads =
    std::to_array<Rgb>({0xAFAFFF, 0xAFFFAF, 0xFFFFAF, 0xFFAFAF, 0xD2D2FF, 0xD2FFD2, 0xFFFFD2, 0xFFD2D2});
constexpr auto classicOffsets =
    std::to_array<Rgb>({0xFFFFFF, 0x999999, 0xCCCCCC, 0x666666, 0xE6E6E6, 0x808080, 0xB3B3B3, 0x4D4D4D});

Rgb shade(std::size_t hue, std::size_t tint) {
    return mixed(hues[hue % hues.size()], white, tints[tint % tints.size()]);
}

} // namespace

ColourBy resolve(ColourBy wish, const Figure& figure, Detail detail) {
    if (lastThread(figure) < 0) {
        return ColourBy::Offset;
    }
    if (wish != ColourBy::Auto && figure.style.allows(wish)) {
        return wish;
    }
    return detail < Detail::Lanes && !figure.style.coloursByLane ? ColourBy::Warp : ColourBy::Thread;
}

Colouring::Colouring(const Figure& figure, const View& view, ColourBy by) : m_figure(figure), m_view(view), m_by(by) {
    bool isFirst = true;
    for (const Grid& grid : figure.grids) {
        m_isByTile = m_isByTile || (!grid.tiles.empty() && view.colourBy != ColourBy::Offset);
        const OffsetTable* const table = grid.offsets();
        if (grid.memory() || !grid.isShaded) {
            continue;
        }
        const std::int64_t lowest = table != nullptr ? table->lowest() : 0;
        const std::int64_t highest = table != nullptr ? table->highest() : grid.extent.rows * grid.extent.cols - 1;
        m_lowest = isFirst ? lowest : std::min(m_lowest, lowest);
        m_highest = isFirst ? highest : std::max(m_highest, highest);
        isFirst = false;
        if (const std::optional<Swizzle> swizzle = table != nullptr ? table->swizzle() : std::nullopt) {
            m_log2Chunk = log2ChunkOf(*swizzle);
        } else if (table != nullptr && figure.linearLayout) {
            m_log2Chunk = std::countr_zero(static_cast<std::uint64_t>(grid.run.rows * grid.run.cols));
        }
    }
    if (view.palette == Palette::Classic) {
        m_log2Chunk = 0;
    }
    m_stepsPerOffset = rampSteps / std::max(1.0, static_cast<double>(m_highest) - static_cast<double>(m_lowest));
}

std::int64_t Colouring::keyOf(const Grid& grid, Owner owner) const {
    switch (m_by) {
    case ColourBy::Warp:
        return grid.ownership() != nullptr ? grid.ownership()->warpOf(owner.thread)
                                           : owner.thread / grid.lanesPerWarp();
    case ColourBy::Register:
        return registerOf(grid, owner.value);
    case ColourBy::ValueIndex:
        return owner.value;
    case ColourBy::Atom:
        return grid.atoms.instructionOf(owner);
    default:
        return owner.thread;
    }
}

Swatch Colouring::ofOwner(const Grid& grid, Cell cell, Owner owner) const {
    return m_by == ColourBy::Offset ? ofOffset(grid.extent.indexOf(cell))
                                    : static_cast<Swatch>(keyOf(grid, owner) & (distinctColours - 1));
}

Swatch Colouring::ofOffset(std::int64_t offset) const {
    if (m_log2Chunk) {
        return static_cast<Swatch>(offset >> *m_log2Chunk & 7);
    }
    const double step = (static_cast<double>(offset) - static_cast<double>(m_lowest)) * m_stepsPerOffset;
    return static_cast<Swatch>(distinctColours + static_cast<int>(std::clamp<double>(step + 0.5, 0, rampSteps)));
}

Swatch Colouring::ofTile(std::int32_t tile) {
    return tile < 0 ? swatches::blank : static_cast<Swatch>(tile & (distinctColours - 1));
}

Rgb Colouring::fullColour(Swatch swatch) const {
    if (swatch >= distinctColours) {
        const double along =
            std::min(1.0, static_cast<double>(swatch - distinctColours) / rampSteps) * (ramp.size() - 1);
        const std::size_t stop = std::min(static_cast<std::size_t>(along), ramp.size() - 2);
        return mixed(ramp[stop], ramp[stop + 1], along - static_cast<double>(stop));
    }
    if (m_view.palette == Palette::Classic) {
        return (m_by == ColourBy::Offset && !m_isByTile ? classicOffsets : classicThreads)[swatch % 8];
    }
    return m_by == ColourBy::Thread ? shade(swatch / 4, swatch) : shade(swatch, swatch / hues.size() + 1);
}

Rgb Colouring::fill(Swatch swatch) const {
    const Colours& colours = coloursOf(m_view.theme);
    const bool isDark = m_view.theme == Theme::Dark;
    if (swatch >= swatches::dimmed) {
        return colours.faded(fill(static_cast<Swatch>(swatch - swatches::dimmed)), isDark ? 0.8 : 0.76);
    }
    if (swatch == swatches::selected) {
        return selectionColour;
    }
    if (swatch >= swatches::blank) {
        return swatch == swatches::blank ? colours.blank : colours.miscounted;
    }
    // At full strength the pale tints would glare out of a dark window.
    return isDark ? colours.faded(fullColour(swatch), 0.16) : fullColour(swatch);
}

SwatchColours Colouring::fills() const {
    SwatchColours all{};
    for (std::size_t swatch = 0; swatch < all.size(); ++swatch) {
        all[swatch] = fill(static_cast<Swatch>(swatch));
    }
    return all;
}

SwatchColours Colouring::inks() const {
    SwatchColours all = fills();
    std::ranges::transform(all, all.begin(), inkOn);
    std::fill(all.begin() + swatches::dimmed, all.end(),
              mixed(coloursOf(m_view.theme).faint, coloursOf(m_view.theme).muted, 0.6));
    return all;
}

Legend Colouring::offsetLegend(const Grid& shown) const {
    const OffsetTable* const table = shown.offsets();
    std::string subject = table != nullptr && !shown.holdsIndices ? "offset" : "index";
    subject = table != nullptr && table->holdsCoordinates() ? "first part" : subject;
    Legend legend{subject};
    const auto add = [&](std::int64_t label, std::int64_t offset) {
        legend.entries.push_back({std::to_string(label), fill(ofOffset(offset))});
    };
    if (m_log2Chunk) {
        const std::int64_t elements = std::int64_t{1} << *m_log2Chunk;
        const std::int64_t bytes = table != nullptr ? elements * table->elementBits() / 8 : 0;
        const std::string chunk = "chunk of " + (bytes > 0 ? counted(bytes, "byte") : counted(elements, "element"));
        legend.caption = (elements > 1 ? chunk : subject) + ", mod 8";
        for (std::int64_t number = 0; number < 8; ++number) {
            add(number, number * elements);
        }
        return legend;
    }
    const double range = static_cast<double>(m_highest) - static_cast<double>(m_lowest);
    const int steps = static_cast<int>(std::min(range, 7.0));
    for (int step = 0; step <= steps; ++step) {
        const std::int64_t offset =
            step == steps ? m_highest : std::llround(static_cast<double>(m_lowest) + range * step / steps);
        add(offset, offset);
    }
    return legend;
}

Legend Colouring::tileLegend(std::span<const std::size_t> grids) const {
    std::int32_t tiles = 0;
    for (const std::size_t grid : grids) {
        tiles = std::max(tiles, m_figure.grids[grid].tiles.count);
    }
    const std::int64_t cycle = m_view.palette == Palette::Classic ? 8 : distinctColours;
    const std::string noun(m_figure.grids[grids.front()].tiles.noun);
    Legend legend{tiles > cycle ? fmt::format("{}, mod {}", noun, cycle) : noun};
    for (std::int32_t tile = 0; tile < std::min<std::int64_t>(tiles, cycle); ++tile) {
        legend.entries.push_back({std::to_string(tile), fill(ofTile(tile))});
    }
    return tiles > 0 ? legend : Legend();
}

Legend Colouring::ownerLegend(std::span<const std::size_t> grids) const {
    std::int64_t lastKey = 0;
    for (const std::size_t index : grids) {
        const Grid& grid = m_figure.grids[index];
        const std::int64_t values =
            grid.ownership() != nullptr ? grid.ownership()->valuesPerThread() : grid.extent.cols;
        lastKey = std::max(lastKey, keyOf(grid, {lastThread(m_figure), static_cast<std::int32_t>(values - 1)}));
    }
    const std::int64_t cycle = m_view.palette == Palette::Classic && m_by != ColourBy::Thread ? 8 : distinctColours;
    const bool lacksRegisters = m_by == ColourBy::Register && !m_figure.grids[grids.back()].type;
    Legend legend{fmt::format("{}{}", colourByNames[lacksRegisters ? ColourBy::ValueIndex : m_by],
                              lastKey >= cycle ? fmt::format(" mod {}", cycle) : "")};
    if (m_by == ColourBy::Thread && lastKey >= cycle && lanesPerWarp(m_figure) == cycle) {
        legend.caption = "lane (T mod 32)";
    }
    for (std::int32_t key = 0; key <= std::min(lastKey, cycle - 1); ++key) {
        LegendEntry entry{std::to_string(key), fill(static_cast<Swatch>(key))};
        entry.thread = m_by == ColourBy::Thread && hasThread(m_figure, key) ? std::optional(key) : std::nullopt;
        entry.warp = m_by == ColourBy::Warp ? std::optional(key) : std::nullopt;
        if (m_by != ColourBy::Thread || entry.thread || lastKey >= cycle) {
            legend.entries.push_back(std::move(entry));
        }
    }
    return legend;
}

Legend Colouring::legend(std::span<const std::size_t> grids) const {
    if (m_isByTile) {
        return tileLegend(grids);
    }
    return m_by == ColourBy::Offset ? offsetLegend(m_figure.grids[grids.front()]) : ownerLegend(grids);
}

} // namespace warplens
