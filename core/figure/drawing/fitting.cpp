#include "core/figure/drawing/fitting.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

namespace warplens {
namespace {

constexpr double minCellLength = 1e-12;
// A cell's width over its height.
constexpr double narrowestLabelled = 0.9;
constexpr double narrowestInRuns = 0.35; ///< Where cells side by side share a label.
constexpr double widestLabelled = 3.4;
constexpr double widestUnlabelled = 1.6;
constexpr Size thumbnail{150, 84};

/// The largest length up to `most` at which `sizeAt` is within `room`. That is convex and piecewise linear, so Newton's
/// method ends after a step for each piece.
template <class SizeAt>
double largestWithin(double room, double most, const SizeAt& sizeAt) {
    constexpr int maxSteps = 16;
    double length = most;
    for (int step = 0; step < maxSteps; ++step) {
        const double size = sizeAt(length);
        if (size <= room + 1e-6) {
            return length;
        }
        const double slope = (size - sizeAt(0.999 * length)) / (0.001 * length);
        length = slope > 0 ? length - (size - room) / slope : 0;
        if (length <= minCellLength) {
            break;
        }
    }
    return minCellLength;
}

/// Rows of `perRow` boxes each.
Placement evenRows(std::size_t boxes, std::size_t perRow) {
    Placement placement;
    for (std::size_t i = 0; i < boxes; ++i) {
        placement.positions.push_back({static_cast<std::int64_t>(i / perRow), static_cast<std::int64_t>(i % perRow)});
    }
    return placement;
}

/// Every way to break a few boxes into rows, and of many the even ones. Fewer rows come first.
std::vector<Placement> alternativesFor(std::size_t boxes) {
    constexpr std::size_t few = 5;
    std::vector<Placement> all;
    for (std::size_t rows = 1, before = 0; boxes > few && rows <= boxes; ++rows) {
        if (const std::size_t perRow = (boxes + rows - 1) / rows; std::exchange(before, perRow) != perRow) {
            all.push_back(evenRows(boxes, perRow));
        }
    }
    for (unsigned breaks = 0; boxes <= few && breaks < 1U << (boxes - 1); ++breaks) {
        std::vector<Cell>& positions = all.emplace_back().positions;
        for (Cell next; positions.size() < boxes;) {
            const bool endsRow = (breaks >> positions.size() & 1U) != 0;
            positions.push_back(next);
            next = endsRow ? Cell{next.row + 1, 0} : Cell{next.row, next.col + 1};
        }
    }
    if (boxes == 3) {
        all.push_back({{{0, 0}, {1, 0}, {0, 1}}, true});
    }
    std::ranges::sort(all, {}, [](const Placement& placement) {
        return std::tuple(placement.positions.back().row, placement.isTable,
                          std::ranges::count(placement.positions, 0, &Cell::row));
    });
    return all;
}

/// How well a choice reads.
struct Legibility {
    int rank = 0;    ///< Summed over the grids.
    double size = 0; ///< Of the smallest label or, where there is none, of a cell.
    Size cell;
};

class Fitter {
public:
    Fitter(const Figure& figure, const Room& room, double headerHeight)
        : m_figure(figure), m_own(placementOf(figure)), m_fit{.room = room},
          m_inner{room.size.width - 2 * room.margin - 1, room.size.height - 2 * room.margin - headerHeight - 1} {}

    /// `shown` is in the figure's order.
    Fit fit(const View& view, std::vector<std::size_t> shown) {
        m_fit.labels.resize(m_figure.grids.size());
        if (!m_own.isTable) {
            std::ranges::sort(shown, {}, [&](std::size_t grid) {
                return std::pair(m_own.positions[grid].row, m_own.positions[grid].col);
            });
        }
        // Grids that were asked for by name are all drawn large.
        const bool hasShelf = view.onlyGrids.empty() &&
                              std::ranges::any_of(shown, [&](std::size_t i) { return !m_figure.grids[i].isMinor; });
        for (const std::size_t grid : shown) {
            const bool isMinor = hasShelf && m_figure.grids[grid].isMinor;
            (isMinor ? m_fit.minor : m_fit.major)
                .boxes.push_back(boxOf(m_figure, grid, m_inner.width, m_fit.room.isPrint));
            m_fit.labels[grid] = labelOptionsOf(m_figure, view, m_figure.grids[grid]);
        }
        if (shown.empty()) {
            return m_fit;
        }
        std::vector<GridBox>& boxes = m_fit.major.boxes;
        const bool areAlike = std::ranges::count(boxes, boxes.front().extent, &GridBox::extent) == std::ssize(boxes);
        for (GridBox& box : boxes) {
            box.isThin = areAlike;
            box.scale = boxes.size() == 1 ? Size{1, 1} : box.scale;
        }
        fillShelf();
        choosePlacement();
        for (GridBox& box : m_fit.minor.boxes) {
            box.scale = {std::min(1.0, box.scale.width / m_fit.cell.width),
                         std::min(1.0, box.scale.height / m_fit.cell.height)};
        }
        return m_fit;
    }

    [[nodiscard]] const Legibility& legibility() const { return m_best; }

private:
    /// The size of a minor grid depends on no other grid, so that it stays put while the others change. Until the
    /// figure's cell is known, its scale is the size of its cells.
    void fillShelf() {
        std::vector<GridBox>& boxes = m_fit.minor.boxes;
        if (boxes.empty()) {
            return;
        }
        // Many of them share one column, as long as each can still be seen.
        const double each = m_inner.height / static_cast<double>(boxes.size()) - boxes.front().top - chrome::gap;
        const Size most{std::min(thumbnail.width, m_inner.width / 6), std::clamp(each, 16.0, thumbnail.height)};
        for (GridBox& box : boxes) {
            const double width = std::min(24.0, most.width / static_cast<double>(box.extent.cols));
            const double height = std::min(20.0, most.height / static_cast<double>(box.extent.rows));
            const bool isLine = box.extent.rows == 1;
            box.scale = {snapped(std::min(width, 1.2 * height)),
                         snapped(isLine ? std::max(8.0, std::min(width, height)) : std::min(height, width))};
        }
        m_fit.isShelfBelow = m_inner.width < m_inner.height;
        m_fit.isShelfPinned =
            !m_figure.lines.empty() && !m_fit.isShelfBelow && !m_fit.room.isPrint && !m_fit.room.headerWidth;
        Size shelf;
        for (std::size_t count = 1; count <= boxes.size(); ++count) {
            m_fit.minor.placement = evenRows(boxes.size(), m_fit.isShelfBelow ? boxes.size() + 1 - count : count);
            shelf = pack(boxes, m_fit.minor.placement, {1, 1});
            if (m_fit.isShelfBelow ? shelf.width <= m_inner.width : shelf.height <= m_inner.height) {
                break;
            }
        }
        (m_fit.isShelfBelow ? m_inner.height : m_inner.width) -=
            (m_fit.isShelfBelow ? shelf.height : shelf.width) + 2 * chrome::gap;
    }

    /// The figure's placement without the grids that are not there.
    [[nodiscard]] std::optional<Placement> ownPlacement() const {
        const std::vector<GridBox>& boxes = m_fit.major.boxes;
        if (m_own.isTable) {
            return boxes.size() == m_figure.grids.size() ? std::optional(m_own) : std::nullopt;
        }
        Placement placement;
        Cell next{-1, 0};
        for (std::size_t i = 0; i < boxes.size(); ++i) {
            const bool startsRow =
                i == 0 || m_own.positions[boxes[i].grid].row != m_own.positions[boxes[i - 1].grid].row;
            next = startsRow ? Cell{next.row + 1, 0} : Cell{next.row, next.col + 1};
            placement.positions.push_back(next);
        }
        return placement;
    }

    void choosePlacement() {
        const std::optional<Placement> own = ownPlacement();
        std::vector<Placement> candidates = alternativesFor(m_fit.major.boxes.size());
        if (own) {
            candidates.insert(candidates.begin(), *own);
        }
        // The places of bare grids have a meaning, as in a diagram, and memories have no labels to gain.
        const bool isDiagram =
            own && (std::ranges::any_of(m_figure.grids, &Grid::isBare) ||
                    std::ranges::all_of(m_figure.grids, [](const Grid& grid) { return grid.memory().has_value(); }));
        double margin = 0;
        for (const Placement& candidate : candidates) {
            const Legibility found = legibilityOf(candidate);
            if (found.rank > m_best.rank || (found.rank == m_best.rank && found.size >= margin * m_best.size)) {
                m_best = found;
                m_fit.major.placement = candidate;
                const bool isTraditional = own && m_own.isTable && &candidate == candidates.data();
                margin = isTraditional && found.rank == 0 && m_fit.room.isPrint ? 1.4 : 1.15;
            }
            if (isDiagram && m_best.cell.width > minCellLength * 1e6) {
                break;
            }
        }
        m_fit.cell = m_best.cell;
    }

    [[nodiscard]] Legibility legibilityOf(const Placement& placement) const {
        const std::vector<GridBox>& boxes = m_fit.major.boxes;
        const double most = m_fit.room.maxCellHeight;
        // Titles do not shrink, so the cells get a little height even where those take it all.
        const double height = std::max(m_inner.height, pack(boxes, placement, {}).height + 24);
        const Size largest{
            largestWithin(m_inner.width, widestLabelled * most,
                          [&](double length) { return pack(boxes, placement, {length, 1}).width; }),
            largestWithin(height, most, [&](double length) { return pack(boxes, placement, {1, length}).height; })};
        const double narrowest = m_figure.placement.cellAspect.value_or(narrowestLabelled);
        Legibility labelled = withLabels(shaped(largest, narrowest, widestLabelled));
        if (labelled.rank == 0 && m_figure.grids[boxes.front().grid].run.cols >= 4) {
            labelled = withLabels(shaped(largest, narrowestInRuns, widestLabelled));
        }
        if (labelled.rank > 0 && m_fit.room.isPrint) {
            // One line a cell takes less paper, if it reads as well.
            const double line = std::min(labelled.cell.height, 1.6 * m_fit.room.minTextSize);
            const Legibility low = withLabels({std::min(largest.width, widestLabelled * line), line});
            labelled = low.rank >= labelled.rank && low.size >= labelled.size ? low : labelled;
        }
        if (labelled.rank > 0) {
            return labelled;
        }
        // Where a pixel or two show a cell, it is the grid whose shape is seen.
        const bool stretches = largest.height >= 2 && !m_fit.room.isPrint;
        const Size cell = shaped(largest, 1, stretches ? widestUnlabelled : 1);
        return {0, std::sqrt(cell.width * cell.height), cell};
    }

    [[nodiscard]] Size shaped(Size largest, double narrowest, double widest) const {
        const auto whole = [&](double length) { return m_fit.room.isPrint ? length : snapped(length); };
        const double height = whole(std::min(largest.height, largest.width / narrowest));
        return {whole(std::min(largest.width, height * std::max(narrowest, widest))), height};
    }

    /// Cells of at most that size, and no more out of square than their labels need.
    [[nodiscard]] Legibility withLabels(Size cell) const {
        const Room& room = m_fit.room;
        // Past this size, larger labels are no reason to give up a table or to spend paper.
        const double onScreen = m_own.isTable ? 2 : 3;
        const double comfortable = (room.isPrint ? 1.15 : onScreen) * room.minTextSize;
        Legibility found{.size = comfortable};
        Size needed;
        for (const GridBox& box : m_fit.major.boxes) {
            const LabelStyle style = chooseLabels(m_fit.labels[box.grid], box.cellFor(cell), room.minTextSize);
            if (style.rank == 1 && !room.isPrint && style.largest < 1.2 * room.minTextSize) {
                continue; // A part of a label that can barely be read is not worth distorting the cells.
            }
            found.rank += style.rank;
            found.size = style.rank > 0 ? std::min(found.size, style.largest) : found.size;
            const Size span{box.scale.width * static_cast<double>(style.span.cols),
                            box.scale.height * static_cast<double>(style.span.rows)};
            const double size =
                std::min(style.largest, std::max(std::min(comfortable, 2 * room.minTextSize), style.size));
            needed = {std::max(needed.width, 1.2 * size * style.widthEms / labelFill / span.width),
                      std::max(needed.height, 1.05 * size * style.heightEms / span.height)};
        }
        cell.height = room.isPrint ? std::min(cell.height, std::max(needed.height, 0.5 * cell.width)) : cell.height;
        const double plain = std::max(cell.height * m_figure.placement.cellAspect.value_or(1),
                                      std::min(widestUnlabelled * cell.height, 48.0));
        cell.width = std::min(cell.width, std::ceil(std::max(needed.width, plain)));
        found.cell = cell;
        return found;
    }

    const Figure& m_figure;
    Placement m_own;
    Fit m_fit;
    Size m_inner; ///< What is left for the major grids.
    Legibility m_best{.rank = -1};
};

} // namespace

Size Fit::cellOfHeight(double height) const {
    if (height == cell.height) {
        return cell;
    }
    return {snapped(snapped(height) * cell.width / cell.height), snapped(height)};
}

const GridBox* Fit::boxOf(std::size_t grid) const {
    for (const GridGroup* group : {&major, &minor}) {
        if (const auto found = std::ranges::find(group->boxes, grid, &GridBox::grid); found != group->boxes.end()) {
            return &*found;
        }
    }
    return nullptr;
}

Placement Fit::placement() const {
    Placement all{std::vector(labels.size(), Placement::nowhere), major.placement.isTable};
    Cell shelf;
    for (std::size_t i = 0; i < major.boxes.size(); ++i) {
        const Cell position = major.placement.positions[i];
        all.positions[major.boxes[i].grid] = position;
        shelf = {std::max(shelf.row, position.row + 1), 0};
    }
    // Whichever side the shelf is on, it is reached as a further row.
    for (const GridBox& box : minor.boxes) {
        all.positions[box.grid] = {shelf.row, shelf.col++};
        all.isTable = false;
    }
    return all;
}

Fit fitGrids(const Figure& figure, const View& view, const Room& room, double headerHeight) {
    std::vector<std::size_t> shown(figure.grids.size());
    std::iota(shown.begin(), shown.end(), 0);
    const auto isChosen = [&](std::size_t grid) { return view.shows(grid); };
    const bool hasChoice = !view.onlyGrids.empty() && std::ranges::any_of(shown, isChosen);
    // Two figures side by side need the room, and nothing is compared with a companion.
    std::erase_if(shown, [&](std::size_t grid) {
        return hasChoice ? !isChosen(grid) : view.comparison && figure.grids[grid].isCompanion;
    });
    Fitter ofAll(figure, room, headerHeight);
    Fit fit = ofAll.fit(view, shown);
    const auto isDispensable = [&](std::size_t grid) {
        return figure.grids[grid].isOptional && figure.grids[grid].isCompanion;
    };
    if (hasChoice || std::erase_if(shown, isDispensable) == 0) {
        return fit;
    }
    Fitter ofFewer(figure, room, headerHeight);
    const Fit fewer = ofFewer.fit(view, shown);
    const bool keepsLabels = ofAll.legibility().rank * std::ssize(fewer.major.boxes) >=
                             std::min(ofFewer.legibility().rank * std::ssize(fit.major.boxes),
                                      2 * std::ssize(fit.major.boxes) * std::ssize(fewer.major.boxes));
    return keepsLabels && fit.cell.height * room.magnification >= 1.5 ? fit : fewer;
}

} // namespace warplens
