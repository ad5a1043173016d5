#include "core/figure/drawing/cells.hpp"

#include "core/figure/drawing/labels.hpp"
#include "core/figure/drawing/outlines.hpp"
#include "core/figure/model/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace warplens {
namespace {

constexpr double minBandHeight = 3;
constexpr double plainBandHeight = 8;

/// The exponent of the smallest power of two that is at least `number`.
int log2Ceiling(double number) {
    return number > 1 ? static_cast<int>(std::ceil(std::log2(std::min(number, 1e18)))) : 0;
}

int log2StepFor(const Scene& scene, double cellLength) {
    return log2Ceiling(0.7 * scene.pixel() / cellLength);
}

bool hasSharedCells(const Grid& grid) {
    return grid.ownership() != nullptr && grid.ownership()->maxOwners() > 1;
}

class CellPainter {
public:
    CellPainter(Surface& surface, const Scene& scene, std::size_t index)
        : m_surface(surface), m_scene(scene), m_colours(scene.colours()), m_index(index),
          m_grid(scene.figure.grids[index]), m_area(scene.arrangement.grids[index]),
          m_window(scene.visibleCells(index)), m_look(scene.arrangement.looks[index]), m_cell(m_look.cell),
          m_isMarkable(scene.arrangement.cellPx(index) >= minLegiblePx),
          m_hasBands((scene.arrangement.cellPx(index) >= minBandedPx || m_look.labels.rank > 0) &&
                     hasSharedCells(m_grid)) {}

    void paint() {
        if (const std::optional<Storage> memory = m_grid.memory()) {
            m_grid.parts.empty() ? paintMemory(*memory) : paintParts(*memory);
            return;
        }
        const Sampler sampler(m_scene.figure, m_scene.view,
                              {m_index, m_scene.arrangement.colourBy, log2StepFor(m_scene, m_cell.height),
                               log2StepFor(m_scene, m_cell.width),
                               !m_hasBands && hasSharedCells(m_grid) ? bandRows() : 0,
                               !m_isMarkable && (hasMiscountedCells(m_grid) || !m_grid.marks.empty())});
        Raster raster = rasterOf(sampler);
        Outlines outlines = outlinesOf(m_scene, m_index);
        // Under the names of blocks, fine lines are only noise.
        if (m_isMarkable && (m_look.blockLabels.size == 0 || m_cell.height >= 10)) {
            outlines.rulings.insert(outlines.rulings.begin(), separators());
        }
        if (m_hasBands) {
            m_surface.fillRaster(raster);
            paintBands(sampler);
            m_surface.drawRulings(windowRect(), outlines.rulings);
        } else {
            raster.rulings = std::move(outlines.rulings);
            m_surface.fillRaster(raster);
        }
        for (const auto& [colour, rects] : outlines.pieces) {
            m_surface.fillRects(rects, colour);
        }
        if (m_isMarkable) {
            markUnownedAndMiscounted();
            drawMarks();
            markDifferent(raster, sampler.colouring());
        }
        drawLabels(m_surface, m_scene, sampler, raster);
    }

private:
    [[nodiscard]] Rect rectOfWindow(CellWindow window) const {
        return {m_area.x + static_cast<double>(window.first.col) * m_cell.width,
                m_area.y + static_cast<double>(window.first.row) * m_cell.height,
                static_cast<double>(window.end.col - window.first.col) * m_cell.width,
                static_cast<double>(window.end.row - window.first.row) * m_cell.height};
    }

    [[nodiscard]] Rect windowRect() const { return rectOfWindow(m_window); }

    /// Each block of warps has one band for each owner. Without such blocks, bands have a height of their own.
    [[nodiscard]] std::int64_t bandRows() const {
        const std::int64_t owners = m_grid.ownership()->maxOwners();
        const std::vector<Cut>& cuts = m_grid.isTransposed ? m_grid.blocks.cols : m_grid.blocks.rows;
        const bool hasBlocks = !m_grid.isFootprint && !(m_grid.blocks.rows.empty() && m_grid.blocks.cols.empty());
        const std::int64_t blockRows = cuts.empty() ? drawnExtent(m_grid).rows : cuts.front().at;
        const std::int64_t rows = hasBlocks && blockRows >= owners ? blockRows : owners;
        const double wanted = static_cast<double>(owners) * (hasBlocks ? minBandHeight : plainBandHeight);
        return rows << std::min(24, log2Ceiling(wanted / (static_cast<double>(rows) * m_cell.height)));
    }

    /// One sample a cell, or about one a device pixel where cells are smaller than that.
    [[nodiscard]] Raster rasterOf(const Sampler& sampler) const {
        const int down = sampler.sampling().log2Rows;
        const int across = sampler.sampling().log2Cols;
        const auto samplesFor = [&](std::int64_t rows, std::int64_t cols) {
            return Extent{((rows - 1) >> down) + 1, ((cols - 1) >> across) + 1};
        };
        const Extent whole = drawnExtent(m_grid);
        const Extent reached = samplesFor(m_window.end.row, m_window.end.col);
        const Cell first{m_window.first.row >> down, m_window.first.col >> across};
        const Cell end{reached.rows, reached.cols};
        return {.area =
                    rectOfWindow({{first.row << down, first.col << across},
                                  {std::min(end.row << down, whole.rows), std::min(end.col << across, whole.cols)}}),
                .width = end.col - first.col,
                .height = end.row - first.row,
                .swatches = m_scene.samples.sample(sampler, {first, end}, samplesFor(whole.rows, whole.cols)),
                .colours = sampler.colouring().fills()};
    }

    [[nodiscard]] Ruling separators() const {
        const double side = m_look.cellSide();
        // Lines in the paper's colour would not tell a shared cell's bands from rows.
        Ruling ruling{m_hasBands && m_scene.view.theme == Theme::Light ? m_colours.faint : m_colours.paper,
                      std::max(m_scene.pixel(), side >= 14 ? 1 : 0.04 * side)};
        if (m_scene.view.palette == Palette::Classic && m_scene.view.theme == Theme::Light) {
            ruling.colour = m_colours.faint; // Some of its cells are white.
        }
        for (std::int64_t col = m_window.first.col + 1; col < m_window.end.col; ++col) {
            if (col % m_look.labels.span.cols == 0) {
                ruling.xs.push_back(m_area.x + static_cast<double>(col) * m_cell.width);
            }
        }
        for (std::int64_t row = m_window.first.row + 1; row < m_window.end.row; ++row) {
            if (row % m_look.labels.span.rows == 0) {
                ruling.ys.push_back(m_area.y + static_cast<double>(row) * m_cell.height);
            }
        }
        return ruling;
    }

    /// The first outlined block if that is roomy and in view, so that the name hides no line; else all that is in view.
    [[nodiscard]] Rect placeForName() const {
        const Periods& periods = m_grid.periods;
        const Rect inView = m_area.within(m_scene.visible);
        if (periods.rows.empty() || periods.cols.empty()) {
            return inView;
        }
        const Cell last{std::min(periods.rows.back(), m_grid.extent.rows) - 1,
                        std::min(periods.cols.back(), m_grid.extent.cols) - 1};
        const Rect block = rectOf(m_scene.figure, m_scene.arrangement, Region{m_index, {}, last});
        const bool isInView = m_scene.visible.contains({block.x, block.y}) && m_scene.visible.contains(block.centre());
        return isInView && std::min(block.width, block.height) >= 32 ? block : inView;
    }

    /// A flat field with the memory's name on it.
    void paintMemory(Storage memory) {
        const Rgb field = memory == Storage::Shared ? m_colours.sharedMemory : m_colours.tensorMemory;
        Raster raster{windowRect(), 1, 1, {0}, {field}, outlinesOf(m_scene, m_index).rulings};
        if (m_cell.height >= minLegiblePx && m_isMarkable) {
            raster.rulings.insert(raster.rulings.begin(), separators());
        }
        m_surface.fillRaster(raster);
        const Rect area = placeForName();
        const std::string name = memoryName(memory);
        const double size = std::min({14.0, 0.85 * area.width / textWidth("memory", 1, Font::Bold), area.height / 2.6});
        if (!m_scene.isLegible(size)) {
            const double least = m_scene.arrangement.minTextSize;
            const std::string_view brief = memory == Storage::Shared ? "smem" : "tmem";
            const std::string_view text =
                textWidth(name, least, Font::Bold) <= area.width ? std::string_view(name) : brief;
            if (textWidth(text, least, Font::Bold) <= area.width && least <= area.height) {
                m_surface.drawText({area.centre().x, baselineFor(area.centre().y, least)}, text,
                                   {least, m_colours.softInk, Font::Bold, Align::Centre});
            }
            return;
        }
        const auto [x, y] = area.centre();
        const Rect plate = Rect{x, y, 0, 0}.grown(1.25 * size);
        const double overhang = (textWidth("memory", size, Font::Bold) * 1.15 - plate.width) / 2;
        m_surface.fillRect({plate.x - overhang, plate.y, plate.width + 2 * overhang, plate.height}, field);
        const TextStyle style{size, m_colours.softInk, Font::Bold, Align::Centre};
        m_surface.drawText({x, baselineFor(y - 0.58 * size, size)}, name.substr(0, name.find(' ')), style);
        m_surface.drawText({x, baselineFor(y + 0.52 * size, size)}, name.substr(name.find(' ') + 1), style);
    }

    /// Each CTA's part has a colour of its own, and says whose it is.
    void paintParts(Storage memory) {
        const Colouring colouring(m_scene.figure, m_scene.view, ColourBy::Warp);
        for (const CtaPart& part : m_grid.parts) {
            const Cell first = flipped(m_grid, part.first);
            const Cell end = flipped(m_grid, {part.first.row + part.extent.rows, part.first.col + part.extent.cols});
            const CellWindow visible{{std::max(first.row, m_window.first.row), std::max(first.col, m_window.first.col)},
                                     {std::min(end.row, m_window.end.row), std::min(end.col, m_window.end.col)}};
            if (visible.first.row < visible.end.row && visible.first.col < visible.end.col) {
                const Rgb hue = colouring.fill(static_cast<Swatch>(part.cta));
                m_surface.fillRect(rectOfWindow(visible),
                                   mixed(hue, m_colours.paper, memory == Storage::Tensor ? 0.25 : 0.6));
                namePart(rectOfWindow(visible), part, memory);
            }
        }
        m_surface.drawRulings(windowRect(), outlinesOf(m_scene, m_index).rulings);
    }

    /// Writes the fullest name that fits the area.
    void namePart(const Rect& area, const CtaPart& part, Storage memory) {
        const std::string cta = "CTA " + std::to_string(part.cta);
        const std::string brief = memory == Storage::Shared ? "smem" : "tmem";
        const std::vector<std::vector<std::string>> forms{{cta, memoryName(memory), part.lanes},
                                                          {cta, brief, part.lanes},
                                                          {cta + ", " + memoryName(memory)},
                                                          {cta, brief},
                                                          {cta},
                                                          {"CTA", std::to_string(part.cta)},
                                                          {std::to_string(part.cta)}};
        constexpr double leading = 1.3;
        for (std::vector<std::string> lines : forms) {
            std::erase(lines, "");
            const auto count = static_cast<double>(lines.size());
            double size = std::min(14.0, area.height / (leading * count));
            for (const std::string& line : lines) {
                size = std::min(size, 0.9 * area.width / textWidth(line, 1, Font::Bold));
            }
            if (!m_scene.isLegible(size)) {
                continue;
            }
            double y = area.centre().y - (count - 1) * leading * size / 2;
            for (const std::string& line : lines) {
                m_surface.drawText(
                    {area.centre().x, baselineFor(y, size)}, line,
                    {size, m_colours.ink, &line == lines.data() ? Font::Bold : Font::Regular, Align::Centre});
                y += leading * size;
            }
            return;
        }
    }

    /// The raster has the first owner's colour, and each further owner gets a band over it.
    void paintBands(const Sampler& sampler) {
        std::map<Swatch, std::vector<Rect>> bands;
        m_scene.forEachVisibleCell(m_index, [&](Cell cell, const Rect& rect) {
            const std::span<const Owner> owners = m_grid.ownership()->ownersOf(cell);
            const std::size_t count = std::min(owners.size(), maxBands);
            for (std::size_t i = 1; i < count; ++i) {
                const double height = rect.height / static_cast<double>(count);
                if (const Swatch swatch = sampler.ofOwner(cell, owners[i]);
                    swatch != sampler.ofOwner(cell, owners[0])) {
                    bands[swatch].push_back({rect.x, rect.y + static_cast<double>(i) * height, rect.width, height});
                }
            }
        });
        for (const auto& [swatch, rects] : bands) {
            m_surface.fillRects(rects, sampler.colouring().fill(swatch));
        }
    }

    /// A slash for a cell with no owner, and a frame for one with too few or too many.
    void markUnownedAndMiscounted() {
        const Ownership* const ownership = m_grid.ownership();
        if (ownership == nullptr || m_grid.isFootprint ||
            (ownership->unownedCells() == 0 && !hasMiscountedCells(m_grid))) {
            return;
        }
        std::vector<Segment> slashes;
        std::vector<Rect> frames;
        m_scene.forEachVisibleCell(m_index, [&](Cell cell, const Rect& rect) {
            if (ownership->ownersOf(cell).empty()) {
                const Rect inner = rect.grown(-0.2 * rect.height);
                slashes.push_back({{inner.x, inner.bottom()}, {inner.right(), inner.y}});
            }
            if (isMiscounted(m_grid, cell)) {
                frames.push_back(rect);
            }
        });
        m_surface.strokeSegments(slashes, m_colours.faint, std::min(1.0, m_cell.height / 7));
        m_surface.frameRects(frames, m_colours.miscounted,
                             std::max(std::min(0.05 * m_cell.height, 2.0), m_scene.pixel()));
    }

    /// A dot in an upper corner keeps clear of the label.
    [[nodiscard]] double dotSide(double share, double most) const {
        const double wanted = std::min({share * m_look.cellSide(), most, m_look.labels.freeAbove - 1});
        return std::max(wanted, 2.5 / m_scene.arrangement.magnification);
    }

    [[nodiscard]] double dotInset(double side) const {
        return std::clamp(m_look.labels.freeAbove - side, 0.0, side / 2);
    }

    void drawMarks() {
        if (m_grid.marks.empty()) {
            return;
        }
        const double side = dotSide(0.16, 7);
        std::vector<Rect> dots;
        std::vector<Rect> frames;
        std::vector<Rect> holes;
        m_scene.forEachVisibleCell(m_index, [&](Cell cell, const Rect& rect) {
            if (m_grid.markOf(cell) == Mark::Mild) {
                dots.push_back({rect.right() - side - dotInset(side), rect.y + dotInset(side), side, side});
            } else if (m_grid.markOf(cell) == Mark::Severe) {
                frames.push_back(rect);
            } else if (m_grid.markOf(cell) == Mark::Absent) {
                holes.push_back(rect);
            }
        });
        m_surface.fillRects(holes, m_colours.paper);
        m_surface.fillRects(dots, coloursOf(Theme::Light).ink); // The cells are pale in either theme.
        m_surface.frameRects(frames, m_colours.miscounted,
                             std::max(std::min(0.08 * m_cell.height, 2.0), m_scene.pixel()));
    }

    /// A dot in the corner, so that dimming is not all that tells a difference.
    void markDifferent(const Raster& raster, const Colouring& colouring) {
        const Comparison* const comparison = m_scene.view.comparison.get();
        if (comparison == nullptr || comparison->differingCells(m_index) == 0) {
            return;
        }
        const double side = dotSide(0.1, 6);
        const SwatchColours inks = colouring.inks();
        std::map<Rgb, std::vector<Rect>> dots;
        auto swatch = raster.swatches.begin();
        m_scene.forEachVisibleCell(m_index, [&](Cell cell, const Rect& rect) {
            const Rgb ink = inks[*swatch++];
            if (comparison->differs({m_index, cell})) {
                dots[ink].push_back({rect.x + dotInset(side), rect.y + dotInset(side), side, side});
            }
        });
        for (const auto& [ink, rects] : dots) {
            m_surface.fillRects(rects, ink);
        }
    }

    Surface& m_surface;
    const Scene& m_scene;
    const Colours& m_colours;
    std::size_t m_index;
    const Grid& m_grid;
    Rect m_area;
    CellWindow m_window;
    const GridLook& m_look;
    Size m_cell;
    bool m_isMarkable;
    bool m_hasBands;
};

} // namespace

void drawCells(Surface& surface, const Scene& scene, std::size_t grid) {
    CellPainter(surface, scene, grid).paint();
}

bool isSampled(const Scene& scene) {
    return std::ranges::any_of(scene.arrangement.looks, [&](const GridLook& look) {
        return look.isShown && log2StepFor(scene, look.cellSide()) > 0;
    });
}

} // namespace warplens
