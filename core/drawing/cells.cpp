#include "core/drawing/cells.hpp"

#include "core/drawing/labels.hpp"
#include "core/drawing/outlines.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace warplens {
namespace {

constexpr double dimming = 0.72;
constexpr std::size_t mostBands = 8;
constexpr double smallestMarkedPx = 7;

constexpr double stripeWidth = 12;

class CellPainter {
public:
    CellPainter(Surface& surface, const Scene& scene, std::size_t index)
        : m_surface(surface), m_scene(scene), m_index(index), m_grid(scene.figure.grids[index]),
          m_window(visibleCells(scene, index)), m_cell(scene.arrangement.cell), m_offsetColours(scene.figure),
          m_inputs(scene.view.selection.cell ? inputsOf(scene.figure, *scene.view.selection.cell)
                                             : std::vector<Region>()) {}

    void paint() {
        if (m_window.empty()) {
            return;
        }
        if (const std::optional<Storage> memory = m_grid.memory()) {
            paintMemory(*memory);
            return;
        }
        fill();
        if (m_cell.height * m_scene.pixelsPerUnit >= smallestMarkedPx) {
            markSharedAndUnowned();
            separate();
            markMiscounted();
        }
        drawOutlines(m_surface, m_scene, m_index);
        if (const CellLabels labels(m_scene, m_grid); labels.areLegible()) {
            forEachVisibleCell(m_scene, m_index, [&](const CellRef& ref, const Rect& rect) {
                labels.draw(m_surface, ref.cell, rect, isDimmed(ref.cell));
            });
        }
    }

private:
    /// The first outlined block if that is roomy and in view, so that the name hides no line; else all that is in view.
    [[nodiscard]] Rect placeForName() const {
        const Outlines& outlines = m_grid.outlines;
        if (outlines.rowPeriods.empty() || outlines.colPeriods.empty()) {
            return windowRect();
        }
        const Cell last{std::min(outlines.rowPeriods.back(), m_grid.extent.rows) - 1,
                        std::min(outlines.colPeriods.back(), m_grid.extent.cols) - 1};
        const Rect block = rectOf(m_scene.figure, m_scene.arrangement, Region{m_index, {}, last});
        const bool isInView = m_scene.visible.contains({block.x, block.y}) && m_scene.visible.contains(block.centre());
        return isInView && std::min(block.width, block.height) >= 32 ? block : windowRect();
    }

    /// A flat field with the memory's name on it.
    void paintMemory(Storage memory) {
        const Rgb field = memory == Storage::Shared ? colours::sharedMemory : colours::tensorMemory;
        m_surface.fillRect(windowRect(), field);
        if (m_cell.height >= smallestMarkedPx) {
            separate();
        }
        drawOutlines(m_surface, m_scene, m_index);
        const Rect area = placeForName();
        const std::string name = memoryName(memory);
        const double size = std::min({14.0, 0.85 * area.width / textWidth("memory", 1, Font::Bold), area.height / 2.6});
        const auto [x, y] = area.centre();
        const Rect plate = Rect{x, y, 0, 0}.grown(1.25 * size);
        const double overhang = (textWidth("memory", size, Font::Bold) * 1.15 - plate.width) / 2;
        m_surface.fillRect({plate.x - overhang, plate.y, plate.width + 2 * overhang, plate.height}, field);
        const TextStyle style{size, colours::softInk, Font::Bold, Align::Centre};
        m_surface.drawText({x, baselineFor(y - 0.58 * size, size)}, name.substr(0, name.find(' ')), style);
        m_surface.drawText({x, baselineFor(y + 0.52 * size, size)}, name.substr(name.find(' ') + 1), style);
    }

    void markMiscounted() {
        std::vector<Rect> rects;
        if (hasMiscountedCells(m_grid)) {
            forEachVisibleCell(m_scene, m_index, [&](const CellRef& ref, const Rect& rect) {
                if (isMiscounted(m_grid, ref.cell)) {
                    rects.push_back(rect);
                }
            });
        }
        m_surface.frameRects(rects, colours::miscounted,
                             std::max(std::min(0.05 * m_cell.height, 2.0), 1 / m_scene.pixelsPerUnit));
    }

    /// While a thread is selected, only its cells and the inputs of the selected cell keep their colour.
    [[nodiscard]] bool isDimmed(Cell cell) const {
        const std::optional<std::int32_t> thread = m_scene.view.selection.thread;
        const Ownership* const ownership = m_grid.ownership();
        return thread && ownership != nullptr &&
               !std::ranges::binary_search(ownership->ownersOf(cell), *thread, {}, &Owner::thread) &&
               std::ranges::none_of(m_inputs, [&](const Region& region) { return region.contains({m_index, cell}); });
    }

    [[nodiscard]] bool hasBands() const {
        return m_cell.height * m_scene.pixelsPerUnit >= smallestBandedPx && m_grid.ownership() != nullptr &&
               m_grid.ownership()->mostOwners() > 1;
    }

    [[nodiscard]] Rgb ownerColour(Cell cell, Owner owner) const {
        const Rgb colour = colourOf(m_grid, owner, m_scene.arrangement.colourBy);
        return isDimmed(cell) ? tinted(colour, dimming) : colour;
    }

    [[nodiscard]] Rgb cellColour(Cell cell) const {
        if (const OffsetTable* table = m_grid.offsets()) {
            return m_grid.isShaded ? m_offsetColours(table->offsetOf(cell)) : colours::blank;
        }
        if (isMiscounted(m_grid, cell) && m_cell.height * m_scene.pixelsPerUnit < smallestMarkedPx) {
            return colours::miscounted;
        }
        const std::span<const Owner> owners = m_grid.ownership()->ownersOf(cell);
        if (owners.empty()) {
            return colours::blank;
        }
        if (const std::optional<std::int32_t> thread = m_scene.view.selection.thread;
            thread && owners.size() > 1 && !hasBands()) {
            const auto selected = std::ranges::lower_bound(owners, *thread, {}, &Owner::thread);
            if (selected != owners.end() && selected->thread == *thread) {
                return ownerColour(cell, *selected);
            }
        }
        // Where bands would be too fine, the owners take turns in diagonal stripes.
        const auto cellsPerStripe = static_cast<std::int64_t>(std::ceil(stripeWidth / m_cell.height));
        return ownerColour(
            cell,
            owners[owners.size() == 1 || hasBands() ? 0 : (cell.row + cell.col) / cellsPerStripe % owners.size()]);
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
        if (ownership == nullptr || (!hasBands() && ownership->unownedCells() == 0)) {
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
            const std::size_t count = hasBands() ? std::min(owners.size(), mostBands) : 1;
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
        m_surface.fillRects(lines, hasBands() ? colours::faint : colours::paper);
    }

    Surface& m_surface;
    const Scene& m_scene;
    std::size_t m_index;
    const Grid& m_grid;
    CellWindow m_window;
    Size m_cell;
    OffsetColours m_offsetColours;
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
