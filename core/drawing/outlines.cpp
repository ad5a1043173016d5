#include "core/drawing/outlines.hpp"

#include "core/drawing/cells.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace warplens {
namespace {

enum class Weight : std::uint8_t { None, Thin, Medium, Thick };

/// Lines closer together than this many units would hide what they part.
constexpr double closestLines = 5;

/// Finds how strong a line belongs between a cell and the one before it, down or across as drawn.
class Boundaries {
public:
    Boundaries(const Grid& grid, Size cell) : m_grid(grid), m_cell(cell) {}

    [[nodiscard]] Weight before(Cell drawn, bool isAcross) const {
        const Cell cell = flipped(m_grid, drawn);
        const bool alongRows = isAcross == m_grid.isTransposed;
        if (m_grid.ownership() != nullptr) {
            return betweenOwners(cell, alongRows ? Cell{cell.row - 1, cell.col} : Cell{cell.row, cell.col - 1});
        }
        const std::vector<std::int64_t>& periods = alongRows ? m_grid.outlines.rowPeriods : m_grid.outlines.colPeriods;
        for (std::size_t level = 0; level < std::min<std::size_t>(periods.size(), 2); ++level) {
            const std::int64_t period = periods[periods.size() - 1 - level];
            if ((alongRows ? cell.row : cell.col) % period == 0 &&
                static_cast<double>(period) * m_cell.height >= closestLines) {
                return level == 0 ? Weight::Medium : Weight::Thin;
            }
        }
        return Weight::None;
    }

private:
    [[nodiscard]] Weight betweenOwners(Cell one, Cell other) const {
        const std::span<const Owner> first = m_grid.ownership()->ownersOf(one);
        const std::span<const Owner> second = m_grid.ownership()->ownersOf(other);
        if (first.empty() || second.empty()) {
            return Weight::None;
        }
        const Owner a = first.front();
        const Owner b = second.front();
        const std::vector<std::int32_t>& atoms = m_grid.outlines.atomOfThread;
        // An atom of one element would be parted from every neighbour.
        if (!atoms.empty() && m_grid.valueModes.front().extent > 1) {
            const std::int64_t perAtom = m_grid.valueModes.front().extent;
            if (a.value / perAtom != b.value / perAtom) {
                return Weight::Thick;
            }
            if (atoms[a.thread] != atoms[b.thread]) {
                return Weight::Medium;
            }
        }
        return a.thread / 32 != b.thread / 32 ? Weight::Thin : Weight::None;
    }

    const Grid& m_grid;
    Size m_cell;
};

/// A stretch of one weight along the line before column or row `line`, in cells.
struct Run {
    std::int64_t line;
    std::int64_t from;
    std::int64_t to;
    Weight weight;
};

/// The runs of the upright lines if `isAcross`, else of the level ones.
std::vector<Run> runsOf(const Boundaries& boundaries, CellWindow window, bool isAcross, bool isPeriodic) {
    if (!isAcross) {
        window = {{window.first.col, window.first.row}, {window.end.col, window.end.row}};
    }
    std::vector<Run> runs;
    for (std::int64_t line = std::max<std::int64_t>(1, window.first.col); line < window.end.col; ++line) {
        const auto weightAt = [&](std::int64_t along) {
            return boundaries.before(isAcross ? Cell{along, line} : Cell{line, along}, isAcross);
        };
        for (std::int64_t from = window.first.row; from < window.end.row; from = runs.back().to) {
            Run run{line, from, isPeriodic ? window.end.row : from + 1, weightAt(from)};
            while (run.to < window.end.row && weightAt(run.to) == run.weight) {
                ++run.to;
            }
            runs.push_back(run);
        }
    }
    return runs;
}

} // namespace

void drawOutlines(Surface& surface, const Scene& scene, std::size_t grid) {
    const Grid& drawn = scene.figure.grids[grid];
    const Size cell = scene.arrangement.cell;
    const bool isPeriodic = drawn.ownership() == nullptr;
    if (cell.height < (isPeriodic ? 0.25 : 2)) {
        return;
    }
    // In whole pixels, or snapping would make two weights look alike.
    const double pixel = 1 / scene.pixelsPerUnit;
    const double thin = std::max(1.0, std::round(std::min(cell.height / 12, 1.0) / pixel)) * pixel;
    const double medium = cell.height >= 12 ? 2 * thin : thin;
    const std::array widths{0.0, thin, medium, medium + 2 * thin};

    const Rect& area = scene.arrangement.grids[grid];
    std::array<std::vector<Rect>, 4> lines;
    for (const bool isAcross : {true, false}) {
        for (const Run& run : runsOf(Boundaries(drawn, cell), visibleCells(scene, grid), isAcross, isPeriodic)) {
            const double width = widths[static_cast<std::size_t>(run.weight)];
            const auto at = static_cast<double>(run.line);
            const auto start = static_cast<double>(run.from);
            const auto length = static_cast<double>(run.to - run.from);
            lines[static_cast<std::size_t>(run.weight)].push_back(
                isAcross ? Rect{area.x + at * cell.width - width / 2, area.y + start * cell.height, width,
                                length * cell.height}
                         : Rect{area.x + start * cell.width, area.y + at * cell.height - width / 2, length * cell.width,
                                width});
        }
    }
    surface.fillRects(lines[static_cast<std::size_t>(Weight::Thin)], colours::muted);
    surface.fillRects(lines[static_cast<std::size_t>(Weight::Medium)], colours::ink);
    surface.fillRects(lines[static_cast<std::size_t>(Weight::Thick)], colours::ink);
}

} // namespace warplens
