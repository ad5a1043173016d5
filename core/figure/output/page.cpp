#include "core/figure/output/page.hpp"

#include "core/base/text.hpp"
#include "core/figure/drawing/camera.hpp"
#include "core/figure/drawing/cells.hpp"
#include "core/figure/model/guide.hpp"
#include "core/figure/model/inspection.hpp"
#include "core/figure/output/vector_surface.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace warplens {
namespace {

constexpr Size pageRoom{1000, 1000};
constexpr double maxCellHeight = 32;
constexpr double maxLabelledCells = 8192;

struct Budget {
    std::size_t texts;
    std::size_t shapes;
};

/// LaTeX's leaves more than half of pdflatex's memory to the document around the figure.
Budget budgetOf(Medium medium) {
    return medium == Medium::Latex ? Budget{17'000, 48'000} : Budget{60'000, 600'000};
}

std::string selectionText(const Figure& figure, const Selection& selection) {
    if (const std::shared_ptr<const Guide>& guide = figure.guide) {
        const Inspection own = selection.cell ? guide->explain(figure, *selection.cell)
                                              : guide->explainThread(figure, selection.thread.value_or(0));
        if (!own.heading.empty()) {
            return "Selected: " + own.heading + ".";
        }
    }
    std::vector<std::string> parts;
    if (selection.cell) {
        parts.push_back(cellName(figure, *selection.cell));
    }
    if (selection.thread) {
        parts.push_back("thread " + std::to_string(*selection.thread));
    }
    return "Selected: " + join(parts, ", and ") + ".";
}

class CountingSurface final : public VectorSurface {
public:
    using VectorSurface::VectorSurface;

    void fillRects(std::span<const Rect> rects, Rgb /*colour*/) override { used.shapes += rects.size(); }
    void strokeSegments(std::span<const Segment> segments, Rgb /*colour*/, double /*width*/) override {
        used.shapes += segments.size();
    }
    void drawText(Point /*baseline*/, std::string_view /*text*/, const TextStyle& /*style*/) override { ++used.texts; }
    void drawImage(const Raster& /*raster*/) override { hasImages = true; }

    Budget used{};
    bool hasImages = false;
};

} // namespace

Page::Page(const Figure& figure, const View& view, Medium medium, const PageOptions& options)
    : m_figure(figure), m_view(view), m_medium(medium), m_scale(options.scale) {
    const bool isZoomed = options.visible && options.visible->grid < figure.grids.size() && view.onlyGrids.empty();
    const std::optional<Viewpoint> visible = isZoomed ? options.visible : std::nullopt;
    if (medium == Medium::Pixels) {
        layOut(visible ? 1 : pixelsPerUnit(), visible);
    } else {
        layOutVectors(visible);
    }
    if (!figure.grids.empty() && isSampled(scene())) {
        m_remark += m_remark.empty() ? "" : " ";
        m_remark += "There are more cells than pixels, so the picture shows a sample of them.";
    }
}

void Page::layOut(double magnification, const std::optional<Viewpoint>& visible) {
    constexpr double margin = 18;
    constexpr double lineHeight = 16;
    const Selection& selection = m_view.selection;
    m_footer = {};
    if (visible) {
        m_arrangement = arrangeAt(m_figure, m_view, *visible);
        m_arrangement.magnification = magnification;
        m_visible = {0, 0, visible->width, visible->height};
        if (!std::exchange(m_arrangement.floatingLegend, {}).chips.empty()) {
            const Legend legend = Colouring(m_figure, m_view, m_arrangement.colourBy).legend(m_arrangement.detail);
            m_footer = layOutHeader(m_figure, m_view, legend, m_visible.width - 2 * margin);
            m_footer.moveBy({0, margin / 2});
        }
    } else {
        const Size room{pageRoom.width, pageRoom.height - (selection.empty() ? 0 : lineHeight + margin)};
        m_arrangement = arrangeToFit(m_figure, m_view, room, maxCellHeight, magnification);
        m_visible = m_arrangement.bounds;
    }
    if (!selection.empty()) {
        m_footer.area.height += lineHeight;
        m_footer.lines.push_back(
            {{0, m_footer.area.bottom() - 4}, selectionText(m_figure, selection), {11, coloursOf(m_view.theme).muted}});
    }
    m_footer.moveBy({margin, m_visible.height});
    m_size = {m_visible.width, m_footer.lines.empty() ? m_visible.height : m_footer.area.bottom() + margin};
}

void Page::layOutVectors(const std::optional<Viewpoint>& visible) {
    double cells = 0;
    for (std::size_t index = 0; index < m_figure.grids.size(); ++index) {
        const Grid& grid = m_figure.grids[index];
        const bool hasLabels = m_view.shows(index) && !grid.memory();
        cells += hasLabels ? static_cast<double>(grid.extent.rows) * static_cast<double>(grid.extent.cols) : 0;
    }
    std::vector<double> magnifications{1, 0.5, 0.25, 0.125};
    if (!visible) {
        magnifications.insert(magnifications.begin(), 2);
        layOut(2, visible);
        // Just short of the registers, which leaves room for the longest labels.
        if (const double labelled = 41 / m_arrangement.cellSide(); cells <= maxLabelledCells && labelled > 2) {
            magnifications.insert(magnifications.begin(), labelled);
        }
    }
    const Budget budget = budgetOf(m_medium);
    for (const double magnification : magnifications) {
        layOut(magnification, visible);
        CountingSurface counter(maxRectsOfARaster());
        draw(counter);
        m_remark = counter.hasImages ? "The cells are too many for shapes, so they are an image under the labels." : "";
        if (counter.used.texts <= budget.texts && counter.used.shapes <= budget.shapes) {
            if (magnification < (visible ? 1 : 2)) {
                m_remark = "The figure has too much detail for this format, so it shows less. " + m_remark;
            }
            return;
        }
    }
}

std::size_t Page::maxRectsOfARaster() const {
    const auto rasters =
        !m_view.onlyGrids.empty() ? m_view.onlyGrids.size() : std::max<std::size_t>(1, m_figure.grids.size());
    return budgetOf(m_medium).shapes * 2 / 3 / std::max<std::size_t>(2, rasters);
}

Scene Page::scene() const {
    return {m_figure,      m_view,
            m_arrangement, m_samples,
            m_visible,     m_medium == Medium::Pixels ? pixelsPerUnit() : std::max(2.0, m_arrangement.magnification)};
}

void Page::draw(Surface& surface) const {
    surface.fillRect({0, 0, m_size.width, m_size.height}, coloursOf(m_view.theme).paper);
    drawFigure(surface, scene());
    if (!m_footer.lines.empty()) {
        surface.fillRect({0, m_visible.height, m_size.width, m_size.height - m_visible.height},
                         coloursOf(m_view.theme).paper);
        drawHeader(surface, m_footer);
    }
}

} // namespace warplens
