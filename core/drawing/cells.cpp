#include "core/drawing/cells.hpp"

#include "core/drawing/labels.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace warplens {
namespace {

constexpr double dimming = 0.72;
constexpr std::size_t mostStripes = 8;

class CellPainter {
public:
    CellPainter(Surface& surface, const Scene& scene, std::size_t index)
        : m_surface(surface), m_scene(scene), m_index(index), m_grid(scene.figure.grids[index]),
          m_window(visibleCells(scene, index)), m_cell(scene.arrangement.cell),
          m_inputs(scene.view.selection.cell ? inputsOf(scene.figure, *scene.view.selection.cell)
                                             : std::vector<Region>()) {}

    void paint() {
        if (m_window.empty()) {
            return;
        }
        fill();
        const double cellPx = m_cell.height * m_scene.pixelsPerUnit;
        if (cellPx >= 7) {
            markSharedAndUnowned();
            separate();
        }
        if (const CellLabels labels(m_scene, m_grid); labels.areLegible()) {
            forEachVisibleCell(m_scene, m_index, [&](const CellRef& ref, const Rect& rect) {
                labels.draw(m_surface, ref.cell, rect, isDimmed(ref.cell));
            });
        }
    }

private:
    /// While a thread is selected, only its cells and the inputs of the selected cell keep their colour.
    [[nodiscard]] bool isDimmed(Cell cell) const {
        const std::optional<std::int32_t> thread = m_scene.view.selection.thread;
        const Ownership* const ownership = m_grid.ownership();
        return thread && ownership != nullptr &&
               !std::ranges::binary_search(ownership->ownersOf(cell), *thread, {}, &Owner::thread) &&
               std::ranges::none_of(m_inputs, [&](const Region& region) { return region.contains({m_index, cell}); });
    }

    [[nodiscard]] Rgb ownerColour(Cell cell, Owner owner) const {
        const Rgb colour = colourOf(m_grid, owner, m_scene.arrangement.colourBy);
        return isDimmed(cell) ? tinted(colour, dimming) : colour;
    }

    [[nodiscard]] Rgb cellColour(Cell cell) const {
        if (const OffsetTable* table = m_grid.offsets()) {
            return colourOf(*table, table->offsetOf(cell));
        }
        const std::span<const Owner> owners = m_grid.ownership()->ownersOf(cell);
        return owners.empty() ? colours::blank : ownerColour(cell, owners.front());
    }

    [[nodiscard]] Rect windowRect() const {
        const Cell last{m_window.end.row - 1, m_window.end.col - 1};
        return rectOf(m_scene.figure, m_scene.arrangement,
                      Region{m_index, flipped(m_grid, m_window.first), flipped(m_grid, last)});
    }

    /// One sample a cell, or one a device pixel where cells are smaller than that.
    void fill() {
        const Rect area = windowRect();
        const std::int64_t cols = m_window.end.col - m_window.first.col;
        const std::int64_t rows = m_window.end.row - m_window.first.row;
        const auto pixels = [&](double length) {
            return static_cast<std::int64_t>(std::ceil(length * m_scene.pixelsPerUnit));
        };
        Raster raster{std::min(cols, pixels(area.width)), std::min(rows, pixels(area.height))};
        raster.colours.reserve(raster.width * raster.height);
        for (std::int64_t y = 0; y < raster.height; ++y) {
            const std::int64_t row = m_window.first.row + y * rows / raster.height;
            for (std::int64_t x = 0; x < raster.width; ++x) {
                raster.colours.push_back(
                    cellColour(flipped(m_grid, {row, m_window.first.col + x * cols / raster.width})));
            }
        }
        m_surface.fillRaster(area, raster);
    }

    /// A shared cell gets a band for each owner, and a cell with no owner a slash.
    void markSharedAndUnowned() {
        const Ownership* const ownership = m_grid.ownership();
        if (ownership == nullptr || (ownership->mostOwners() < 2 && ownership->unownedCells() == 0)) {
            return;
        }
        std::map<Rgb, std::vector<Rect>> bands;
        std::vector<Segment> slashes;
        forEachVisibleCell(m_scene, m_index, [&](const CellRef& ref, const Rect& rect) {
            const std::span<const Owner> owners = ownership->ownersOf(ref.cell);
            if (owners.empty()) {
                const Rect inner = rect.grown(-0.2 * rect.height);
                slashes.push_back({{inner.x, inner.bottom()}, {inner.right(), inner.y}});
                return;
            }
            const std::size_t count = std::min(owners.size(), mostStripes);
            const double height = rect.height / static_cast<double>(count);
            for (std::size_t i = 1; i < count; ++i) {
                bands[ownerColour(ref.cell, owners[i])].push_back(
                    {rect.x, rect.y + static_cast<double>(i) * height, rect.width, height});
            }
        });
        for (const auto& [colour, rects] : bands) {
            m_surface.fillRects(rects, colour);
        }
        m_surface.strokeSegments(slashes, colours::faint, 1);
    }

    void separate() {
        const Rect area = windowRect();
        const double width = std::max(1 / m_scene.pixelsPerUnit, m_cell.height >= 14 ? 1 : 0.04 * m_cell.height);
        std::vector<Rect> lines;
        for (std::int64_t col = 1; col < m_window.end.col - m_window.first.col; ++col) {
            lines.push_back({area.x + static_cast<double>(col) * m_cell.width - width / 2, area.y, width, area.height});
        }
        for (std::int64_t row = 1; row < m_window.end.row - m_window.first.row; ++row) {
            lines.push_back({area.x, area.y + static_cast<double>(row) * m_cell.height - width / 2, area.width, width});
        }
        // White lines would not tell a shared cell's bands from rows.
        const bool hasBands = m_grid.ownership() != nullptr && m_grid.ownership()->mostOwners() > 1;
        m_surface.fillRects(lines, hasBands && m_cell.height >= 14 ? colours::muted : colours::paper);
    }

    Surface& m_surface;
    const Scene& m_scene;
    std::size_t m_index;
    const Grid& m_grid;
    CellWindow m_window;
    Size m_cell;
    std::vector<Region> m_inputs;
};

} // namespace

CellWindow visibleCells(const Scene& scene, std::size_t grid) {
    const Rect& area = scene.arrangement.grids[grid];
    const Size cell = scene.arrangement.cell;
    const Extent extent = drawnExtent(scene.figure.grids[grid]);
    const auto within = [](double position, std::int64_t count) {
        return static_cast<std::int64_t>(std::clamp(position, 0.0, static_cast<double>(count)));
    };
    return {{within(std::floor((scene.visible.y - area.y) / cell.height), extent.rows),
             within(std::floor((scene.visible.x - area.x) / cell.width), extent.cols)},
            {within(std::ceil((scene.visible.bottom() - area.y) / cell.height), extent.rows),
             within(std::ceil((scene.visible.right() - area.x) / cell.width), extent.cols)}};
}

Rect clipped(const Rect& rect, const Scene& scene) {
    const Rect bounds = scene.visible.grown(16);
    const double x = std::clamp(rect.x, bounds.x, bounds.right());
    const double y = std::clamp(rect.y, bounds.y, bounds.bottom());
    return {x, y, std::clamp(rect.right(), bounds.x, bounds.right()) - x,
            std::clamp(rect.bottom(), bounds.y, bounds.bottom()) - y};
}

void drawCells(Surface& surface, const Scene& scene, std::size_t grid) {
    CellPainter(surface, scene, grid).paint();
}

} // namespace warplens
