#include "core/drawing/palette.hpp"

#include "core/base/text.hpp"
#include "core/figure/selection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace warplens {
namespace {

constexpr std::int32_t warpSize = 32;
constexpr std::int64_t distinctColours = 32;
constexpr double smallestCellByLane = 22;

/// Paul Tol's "light" scheme, made for labelled cells and for colour-blind readers.
constexpr auto hues =
    std::to_array<Rgb>({0x77AADD, 0xEE8866, 0x44BB99, 0xEEDD88, 0xFFAABB, 0xBBCC33, 0x99DDFF, 0xAAAA00});
constexpr auto tints = std::to_array({0.16, 0.35, 0.53, 0.70});

/// Lightness falls steadily along it, so it reads without colour.
constexpr auto ramp = std::to_array<Rgb>({0xFFFBE0, 0xD5EEC0, 0x93D5C8, 0x6FA8DC});

Rgb mixed(Rgb from, Rgb to, double amount) {
    Rgb result = 0;
    for (const unsigned shift : {0U, 8U, 16U}) {
        const double channel = std::lerp(from >> shift & 0xFFU, to >> shift & 0xFFU, amount);
        result |= static_cast<Rgb>(std::lround(channel)) << shift;
    }
    return result;
}

Rgb shade(std::int64_t hue, std::int64_t tint) {
    static const auto shades = [] {
        std::array<Rgb, distinctColours> all{};
        for (std::size_t i = 0; i < all.size(); ++i) {
            all[i] = tinted(hues[i / tints.size()], tints[i % tints.size()]);
        }
        return all;
    }();
    return shades[hue % hues.size() * tints.size() + tint % tints.size()];
}

/// Neighbouring numbers get different hues.
Rgb numberColour(std::int64_t number) {
    return shade(number, number / std::ssize(hues) + 1);
}

Rgb threadColour(std::int64_t thread) {
    return shade(thread / 4, thread);
}

/// The number that decides an owner's colour.
std::int64_t keyOf(const Grid& grid, Owner owner, ColourBy by) {
    switch (by) {
    case ColourBy::Warp:
        return owner.thread / warpSize;
    case ColourBy::Register:
        return grid.type ? std::int64_t{owner.value} * grid.type->bits / grid.type->registerBits : owner.value;
    case ColourBy::ValueIndex:
        return owner.value;
    default:
        return owner.thread;
    }
}

Legend threadLegend(const Figure& figure) {
    const bool isOneWarp = lastThread(figure) < warpSize;
    Legend legend{isOneWarp ? "T is the thread, V its value. Colour by thread:"
                            : "T is the thread, V its value. Colour by lane (T mod 32):"};
    for (std::int32_t lane = 0; lane < warpSize; ++lane) {
        if (!isOneWarp || hasThread(figure, lane)) {
            legend.entries.push_back({std::to_string(lane), threadColour(lane),
                                      hasThread(figure, lane) ? std::optional(lane) : std::nullopt});
        }
    }
    return legend;
}

} // namespace

Rgb tinted(Rgb colour, double amount) {
    return mixed(colour, colours::paper, amount);
}

Rgb colourOf(const Evidence& evidence) {
    if (!evidence.matches) {
        return colours::wrong;
    }
    return evidence.source == Evidence::Source::MeasuredNow ? colours::confirmed : colours::recorded;
}

ColourBy resolve(ColourBy wish, const Figure& figure, double cellHeight) {
    if (wish != ColourBy::Auto) {
        return wish;
    }
    return lastThread(figure) >= warpSize && cellHeight < smallestCellByLane ? ColourBy::Warp : ColourBy::Thread;
}

Rgb colourOf(const Grid& grid, Owner owner, ColourBy by) {
    return by == ColourBy::Thread ? threadColour(owner.thread) : numberColour(keyOf(grid, owner, by));
}

OffsetColours::OffsetColours(const Figure& figure) {
    const OffsetTable* const result = figure.grids.back().offsets();
    if (result == nullptr) {
        return;
    }
    m_lowest = result->lowest();
    m_highest = result->highest();
    m_elementBits = result->elementBits();
    m_holdsCoordinates = result->holdsCoordinates();
    if (const std::optional<Swizzle> swizzle = result->swizzle()) {
        m_log2Chunk = std::countr_zero(static_cast<std::uint64_t>(swizzle->changedMask()));
    }
    const OffsetTable& first = *figure.grids.front().offsets();
    m_lowest = std::min(m_lowest, first.lowest());
    m_highest = std::max(m_highest, first.highest());
}

Rgb OffsetColours::operator()(std::int64_t offset) const {
    if (m_log2Chunk) {
        return shade(offset >> *m_log2Chunk & 7, 1);
    }
    const auto lowest = static_cast<double>(m_lowest);
    const double range = std::max(1.0, static_cast<double>(m_highest) - lowest);
    // In 48 steps, so that vector formats can batch cells by colour.
    const double along =
        std::round(std::clamp((static_cast<double>(offset) - lowest) / range, 0.0, 1.0) * 48) / 48 * (ramp.size() - 1);
    const std::size_t stop = std::min(static_cast<std::size_t>(along), ramp.size() - 2);
    return mixed(ramp[stop], ramp[stop + 1], along - static_cast<double>(stop));
}

Legend OffsetColours::legend() const {
    Legend legend{m_holdsCoordinates ? "Each cell shows its coordinate. Colour by its first part:"
                                     : "Each cell shows its offset"};
    if (m_log2Chunk) {
        const std::int64_t elements = std::int64_t{1} << *m_log2Chunk;
        const std::int64_t bytes = elements * m_elementBits / 8;
        legend.caption += fmt::format(". Colour by chunk of {}, mod 8:",
                                      bytes > 0 ? counted(bytes, "byte") : counted(elements, "element"));
        for (std::int64_t chunk = 0; chunk < 8; ++chunk) {
            legend.entries.push_back({std::to_string(chunk), (*this)(chunk * elements)});
        }
        return legend;
    }
    const double range = static_cast<double>(m_highest) - static_cast<double>(m_lowest);
    const int steps = static_cast<int>(std::min(range, 7.0));
    for (int step = 0; step <= steps; ++step) {
        const std::int64_t offset =
            step == steps ? m_highest : std::llround(static_cast<double>(m_lowest) + range * step / steps);
        legend.entries.push_back({std::to_string(offset), (*this)(offset)});
    }
    return legend;
}

Legend legendOf(const Figure& figure, ColourBy by) {
    if (lastThread(figure) < 0) {
        return !figure.grids.empty() && figure.grids.back().offsets() != nullptr ? OffsetColours(figure).legend()
                                                                                 : Legend();
    }
    if (by == ColourBy::Thread) {
        return threadLegend(figure);
    }
    std::int64_t lastKey = 0;
    for (const Grid& grid : figure.grids) {
        if (const Ownership* ownership = grid.ownership()) {
            const Owner last{lastThread(figure), static_cast<std::int32_t>(ownership->valuesPerThread() - 1)};
            lastKey = std::max(lastKey, keyOf(grid, last, by));
        }
    }
    const bool knowsRegisters = by == ColourBy::Register && figure.grids.back().type;
    const char* const ofValue = knowsRegisters ? "register" : "value";
    Legend legend{fmt::format("T is the thread, V its value. Colour by {}{}:", by == ColourBy::Warp ? "warp" : ofValue,
                              lastKey >= distinctColours ? " mod 32" : "")};
    for (std::int64_t key = 0; key <= std::min(lastKey, distinctColours - 1); ++key) {
        legend.entries.push_back({std::to_string(key), numberColour(key)});
    }
    return legend;
}

} // namespace warplens
