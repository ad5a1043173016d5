#pragma once

#include "core/base/names.hpp"
#include "core/figure/model/evidence.hpp"
#include "core/figure/model/focus.hpp"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace warplens {

class Comparison;

enum class ColourBy : std::uint8_t { Auto, Thread, Warp, ValueIndex, Register, Atom, Offset };
inline constexpr Names<ColourBy, 7> colourByNames{"something to colour by",
                                                  {"auto", "thread", "warp", "value", "register", "atom", "offset"}};

enum class Palette : std::uint8_t { ColourBlindSafe, Classic };
inline constexpr Names<Palette, 2> paletteNames{"a palette", {"safe", "classic"}};

enum class Theme : std::uint8_t { Light, Dark };
inline constexpr Names<Theme, 2> themeNames{"a theme", {"light", "dark"}};

/// What the user points at. A cell brings one of its owners along as the thread.
struct Selection {
    std::optional<CellRef> cell;
    std::optional<std::int32_t> thread;

    [[nodiscard]] bool empty() const { return !cell && !thread; }
    bool operator==(const Selection&) const = default;
};

/// How a figure is being looked at.
struct View {
    ColourBy colourBy = ColourBy::Auto;
    Selection selection;
    std::optional<Evidence> evidence;
    Focus focus;
    Palette palette = Palette::ColourBlindSafe;
    Theme theme = Theme::Light;
    std::shared_ptr<const Comparison> comparison; ///< Of this figure with another, whose differences are marked.
    std::vector<std::size_t> onlyGrids;           ///< Unless it is empty, the other grids are left out.

    [[nodiscard]] bool shows(std::size_t grid) const {
        return onlyGrids.empty() || std::ranges::count(onlyGrids, grid) > 0;
    }
};

/// Where a zoomed view stands: the place in the middle of it, in a grid's rows and columns as drawn.
struct Viewpoint {
    static constexpr double maxCellHeight = 160;

    std::size_t grid = 0;
    double row = 0;
    double col = 0;
    double cellHeight = 1;
    double width = 0; ///< Of the view, which the export of its visible part needs.
    double height = 0;

    bool operator==(const Viewpoint&) const = default;
};

} // namespace warplens
