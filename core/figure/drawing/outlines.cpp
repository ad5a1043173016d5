#include "core/figure/drawing/outlines.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace warplens {
namespace {

/// Thin, medium and thick.
constexpr std::size_t weights = 3;

std::size_t weightOf(Border border) {
    return static_cast<std::size_t>(border) - 1;
}

/// Between the borders of at least this strength. It is infinite if there are none.
double spacingOf(const Grid& grid, const Rect& area, Border border) {
    const Size block = blockSize(grid, {area.width, area.height}, border);
    return std::min(block.width < area.width ? block.width : HUGE_VAL,
                    block.height < area.height ? block.height : HUGE_VAL);
}

class Outliner {
public:
    Outliner(const Scene& scene, std::size_t grid)
        : m_scene(scene), m_index(grid), m_grid(scene.figure.grids[grid]), m_area(scene.arrangement.grids[grid]),
          m_cell(scene.arrangement.looks[grid].cell), m_window(scene.visibleCells(grid)) {
        const double side = scene.arrangement.looks[grid].cellSide();
        const Size block = blockSize(m_grid, {m_area.width, m_area.height}, Border::Warp);
        // In whole pixels, or snapping would make two weights look alike.
        const double thin = std::max(1.0, std::round(std::min(side / 12, 1.0) * scene.pixelsPerUnit)) * scene.pixel();
        const double medium = side >= 12 ? 2 * thin : thin;
        const double thick = medium + (std::min(block.width, block.height) >= 28 ? 2 : 1) * thin;
        const Colours& colours = scene.colours();
        m_outlines.rulings = {{colours.muted, thin}, {colours.ink, medium}, {colours.ink, thick}};
        if (m_grid.ownership() != nullptr && m_grid.blocks.atoms.values == 0) {
            m_outlines.rulings.front() = {colours.ink, 2 * thin}; // Warps are all that is outlined.
        }
        for (const Ruling& ruling : m_outlines.rulings) {
            m_outlines.pieces.emplace_back(ruling.colour, std::vector<Rect>());
        }
    }

    [[nodiscard]] Outlines find() && {
        for (const Border border : {Border::Repeat, Border::Atom, Border::Warp}) {
            m_isDrawn[weightOf(border)] =
                spacingOf(m_grid, m_area, border) * m_scene.arrangement.magnification >= minBlockPx;
        }
        for (const bool isUpright : {true, false}) {
            const bool partsRows = isUpright == m_grid.isTransposed;
            if (m_grid.tiles.empty()) {
                addPeriods(partsRows ? m_grid.periods.rows : m_grid.periods.cols, isUpright);
            } else {
                addTileBorders(isUpright);
            }
            addCuts(partsRows ? m_grid.blocks.rows : m_grid.blocks.cols, isUpright);
        }
        return std::move(m_outlines);
    }

private:
    /// The visible columns if `isUpright`, else the rows.
    [[nodiscard]] std::pair<std::int64_t, std::int64_t> visible(bool isUpright) const {
        return isUpright ? std::pair(m_window.first.col, m_window.end.col)
                         : std::pair(m_window.first.row, m_window.end.row);
    }

    [[nodiscard]] double positionOf(std::int64_t line, bool isUpright) const {
        return isUpright ? m_area.x + static_cast<double>(line) * m_cell.width
                         : m_area.y + static_cast<double>(line) * m_cell.height;
    }

    void addLine(std::size_t weight, std::int64_t line, bool isUpright) {
        Ruling& ruling = m_outlines.rulings[weight];
        (isUpright ? ruling.xs : ruling.ys).push_back(positionOf(line, isUpright));
    }

    /// The outermost two.
    void addPeriods(const std::vector<std::int64_t>& periods, bool isUpright) {
        const auto [first, end] = visible(isUpright);
        for (std::size_t level = 0; level < std::min<std::size_t>(periods.size(), 2); ++level) {
            const std::int64_t period = periods[periods.size() - 1 - level];
            if (static_cast<double>(period) * m_scene.arrangement.cellPx(m_index) < minBlockPx) {
                return;
            }
            for (std::int64_t line = (first / period + 1) * period; line < end; line += period) {
                addLine(1 - level, line, isUpright);
            }
        }
    }

    void addTileBorders(bool isUpright) {
        const auto [first, end] = visible(isUpright);
        const std::int64_t from = visible(!isUpright).first;
        const std::int64_t to = visible(!isUpright).second;
        const double width = m_outlines.rulings[1].width;
        std::vector<Rect> pieces;
        double length = 0;
        for (std::int64_t line = first + 1; line < end; ++line) {
            const auto isBorder = [&](std::int64_t along) {
                const auto tile = [&](std::int64_t at) {
                    return m_grid.tileOf(flipped(m_grid, isUpright ? Cell{along, at} : Cell{at, along}));
                };
                return along < to && tile(line - 1) != tile(line);
            };
            for (std::int64_t start = from, stop = from; start < to; start = ++stop) {
                while (isBorder(stop)) {
                    ++stop;
                }
                if (stop > start) {
                    pieces.push_back(pieceOf(line, start, stop, width, isUpright));
                    length += static_cast<double>(stop - start);
                }
            }
        }
        const double spacing = static_cast<double>((end - first) * (to - from)) / std::max(1.0, length) *
                               (isUpright ? m_cell.width : m_cell.height);
        if (spacing * m_scene.arrangement.magnification >= minBlockPx) {
            std::ranges::copy(pieces, std::back_inserter(m_outlines.pieces[1].second));
        }
    }

    [[nodiscard]] Rect pieceOf(std::int64_t line, std::int64_t from, std::int64_t to, double width,
                               bool isUpright) const {
        const double side = positionOf(line, isUpright) - width / 2;
        const double start = positionOf(from, !isUpright);
        const double length = positionOf(to, !isUpright) - start;
        return isUpright ? Rect{side, start, width, length} : Rect{start, side, length, width};
    }

    void addCuts(std::span<const Cut> cuts, bool isUpright) {
        const auto [first, end] = visible(isUpright);
        for (const Cut& cut : cutsWithin(cuts, first, end)) {
            if (!m_isDrawn[weightOf(cut.strongest)]) {
                continue;
            }
            if (cut.isUniform) {
                addLine(weightOf(cut.strongest), cut.at, isUpright);
            } else if (m_scene.arrangement.cellPx(m_index) >= 2) {
                addPieces(cut.at, isUpright);
            }
        }
    }

    void addPieces(std::int64_t line, bool isUpright) {
        const auto borderAt = [&](std::int64_t along) {
            const auto cell = [&](std::int64_t at) {
                return flipped(m_grid, isUpright ? Cell{along, at} : Cell{at, along});
            };
            return borderBetween(*m_grid.ownership(), m_grid.blocks.atoms, cell(line - 1), cell(line));
        };
        const auto [first, end] = visible(!isUpright);
        for (std::int64_t from = first, to = first; from < end; from = to) {
            const Border border = borderAt(from);
            while (to < end && borderAt(to) == border) {
                ++to;
            }
            if (border != Border::None && m_isDrawn[weightOf(border)]) {
                const double width = m_outlines.rulings[weightOf(border)].width;
                m_outlines.pieces[weightOf(border)].second.push_back(pieceOf(line, from, to, width, isUpright));
            }
        }
    }

    const Scene& m_scene;
    std::size_t m_index;
    const Grid& m_grid;
    Rect m_area;
    Size m_cell;
    CellWindow m_window;
    std::array<bool, weights> m_isDrawn{};
    Outlines m_outlines;
};

} // namespace

Outlines outlinesOf(const Scene& scene, std::size_t grid) {
    return Outliner(scene, grid).find();
}

bool hasOutlines(const Figure& figure, const Arrangement& arrangement, std::size_t grid) {
    const Grid& drawn = figure.grids[grid];
    const auto isRoomy = [&](const std::vector<std::int64_t>& periods) {
        return !periods.empty() && static_cast<double>(periods.back()) * arrangement.cellPx(grid) >= minBlockPx;
    };
    const double spacing = spacingOf(drawn, arrangement.grids[grid], Border::Repeat) * arrangement.magnification;
    return (drawn.offsets() != nullptr && drawn.tiles.empty() &&
            (isRoomy(drawn.periods.rows) || isRoomy(drawn.periods.cols))) ||
           (std::isfinite(spacing) && spacing >= minBlockPx);
}

std::span<const Cut> cutsWithin(std::span<const Cut> cuts, std::int64_t first, std::int64_t end) {
    return {std::ranges::upper_bound(cuts, first, {}, &Cut::at), std::ranges::lower_bound(cuts, end, {}, &Cut::at)};
}

} // namespace warplens
