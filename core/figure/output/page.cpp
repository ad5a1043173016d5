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

constexpr double pointsPerCm = 72 / 2.54;
/// This makes the smallest type, that of the rulers, 6 points.
constexpr double printedPointsPerUnit = 0.6;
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
    if (selection.empty()) {
        return {};
    }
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
    : m_figure(figure), m_view(view), m_medium(medium), m_options(options) {
    m_options.scale = options.paper && medium != Medium::Pixels ? 1 : options.scale;
    if (const std::optional<Viewpoint> visible = options.visible;
        visible && fitFigure(figure, view, {{visible->width, visible->height}}).boxOf(visible->grid) == nullptr) {
        m_options.visible.reset();
    }
    if (medium == Medium::Pixels) {
        layOut(m_options.visible || m_options.paper ? 1 : pixelsPerUnit());
    } else {
        layOutVectors();
    }
    if (!figure.grids.empty() && isSampled(scene())) {
        m_remark += m_remark.empty() ? "" : " ";
        m_remark += "There are more cells than pixels, so the picture shows a sample of them.";
    }
}

double Page::pixelsPerUnit() const {
    return (m_options.paper && m_options.paper != Paper::Slide ? 3 : 2) * m_options.scale;
}

double Page::pointsPerUnit() const {
    if (!m_options.paper) {
        return 0.5 * m_options.scale;
    }
    return m_options.paper == Paper::Slide ? 1 : printedPointsPerUnit;
}

double Page::pixelsPerInch() const {
    return 72 * pixelsPerUnit() / (m_options.paper ? pointsPerUnit() : 0.5);
}

Room Page::roomAt(double magnification) const {
    const auto printed = [](double widthCm, double maxHeightCm) {
        constexpr double unitsPerCm = pointsPerCm / printedPointsPerUnit;
        return Room{.size = {widthCm * unitsPerCm, maxHeightCm * unitsPerCm},
                    .maxCellHeight = 40,
                    .minTextSize = chrome::rulerSize,
                    .margin = 2,
                    .isPrint = true};
    };
    Room room{.size = {1000, 1000}, .maxCellHeight = 32, .margin = 12, .headerWidth = 600};
    if (m_options.paper == Paper::Slide) {
        room = {.size = {960, 540}, .minTextSize = 8, .margin = 16};
    } else if (m_options.paper) {
        room = m_options.paper == Paper::Column ? printed(8.5, 19) : printed(17.6, 13);
    }
    room.magnification = magnification;
    room.minTextSize /= magnification;
    room.hasTitle = m_options.parts.hasTitle;
    room.hasLegend = m_options.parts.hasLegend;
    return room;
}

void Page::layOut(double magnification) {
    const Room room = roomAt(magnification);
    m_footer = {};
    if (m_options.visible) {
        layOutVisible(room, *m_options.visible);
    } else {
        layOutWhole(room);
    }
    m_footer.moveBy({room.margin, m_visible.height});
    m_size = {m_visible.width, m_visible.height + (m_footer.area.height > 0 ? m_footer.area.height + room.margin : 0)};
}

void Page::addFooter(Header part, double margin) {
    part.moveBy({0, m_footer.area.height > 0 || part.area.height == 0 ? m_footer.area.height : margin / 2});
    std::ranges::copy(part.lines, std::back_inserter(m_footer.lines));
    std::ranges::copy(part.chips, std::back_inserter(m_footer.chips));
    m_footer.area.height = part.area.bottom();
}

void Page::layOutWhole(Room room) {
    const std::string selected = room.hasLegend ? selectionText(m_figure, m_view.selection) : "";
    const double width = room.size.width;
    addFooter(layOutNote(m_view, selected, width - 2 * room.margin), 0);
    room.size.height -= selected.empty() ? 0 : m_footer.area.height + room.margin;
    m_arrangement = arrange(m_figure, m_view, fitFigure(m_figure, m_view, room));
    const Rect bounds = m_arrangement.bounds;
    const double least =
        m_options.paper ? width
                        : std::min(width, textWidth(selected, chrome::captionSize, Font::Regular) + 2 * room.margin);
    m_visible = {0, 0, std::max(bounds.width, least),
                 std::max(bounds.height, m_options.paper == Paper::Slide ? room.size.height : 0)};
    if (m_options.paper) {
        m_arrangement.moveBy(
            {std::floor((m_visible.width - bounds.width) / 2), std::floor((m_visible.height - bounds.height) / 2)});
    }
}

void Page::layOutVisible(const Room& room, Viewpoint viewpoint) {
    // The grids stand as they do in the window, and on a paper they shrink or grow to its width.
    Fit fit = fitFigure(m_figure, m_view, {{viewpoint.width, viewpoint.height}});
    const double factor = m_options.paper ? room.size.width / viewpoint.width : 1;
    viewpoint.cellHeight *= factor;
    viewpoint.width *= factor;
    viewpoint.height *= factor;
    fit.room.size = {viewpoint.width, viewpoint.height};
    fit.room.magnification = room.magnification;
    fit.room.minTextSize = room.minTextSize;
    fit.room.hasTitle = room.hasTitle;
    fit.room.hasLegend = room.hasLegend;
    m_arrangement = arrangeAt(m_figure, m_view, fit, viewpoint);
    const double width = viewpoint.width - 2 * room.margin;
    if (!std::exchange(m_arrangement.floatingLegend, {}).chips.empty()) {
        addFooter(layOutHeader(m_figure, m_view, m_arrangement.legend, m_options.parts, width), room.margin);
    }
    addFooter(layOutNote(m_view, room.hasLegend ? selectionText(m_figure, m_view.selection) : "", width), room.margin);
    m_visible = {0, 0, viewpoint.width, viewpoint.height};
    if (m_options.paper == Paper::Slide) {
        m_visible.height = room.size.height - (m_footer.area.height > 0 ? m_footer.area.height + room.margin : 0);
        m_arrangement.moveBy({0, std::round((m_visible.height - viewpoint.height) / 2)});
    }
}

void Page::layOutVectors() {
    const bool hasOwnSize = m_options.visible || m_options.paper;
    double cells = 0;
    for (std::size_t index = 0; index < m_figure.grids.size(); ++index) {
        const Grid& grid = m_figure.grids[index];
        const bool hasLabels =
            m_view.shows(index) && !grid.memory() && (!grid.isCompanion || !m_view.onlyGrids.empty());
        cells += hasLabels ? static_cast<double>(grid.extent.rows) * static_cast<double>(grid.extent.cols) : 0;
    }
    std::vector<double> magnifications{1, 0.5, 0.25, 0.125};
    if (!hasOwnSize) {
        magnifications.insert(magnifications.begin(), 2);
        layOut(2);
        // Just short of the registers, which leaves room for the longest labels.
        if (const double labelled = 41 / std::min(m_arrangement.cell.width, m_arrangement.cell.height);
            cells <= maxLabelledCells && labelled > 2) {
            magnifications.insert(magnifications.begin(), labelled);
        }
    }
    const Budget budget = budgetOf(m_medium);
    for (const double magnification : magnifications) {
        layOut(magnification);
        CountingSurface counter(maxRectsOfARaster());
        draw(counter);
        m_remark = counter.hasImages ? "The cells are too many for shapes, so they are an image under the labels." : "";
        if (counter.used.texts <= budget.texts && counter.used.shapes <= budget.shapes) {
            if (magnification < (hasOwnSize ? 1 : 2)) {
                m_remark = "The figure has too much detail for this format, so it shows less. " + m_remark;
            }
            return;
        }
    }
}

std::size_t Page::maxRectsOfARaster() const {
    const auto rasters = static_cast<std::size_t>(std::ranges::count_if(m_arrangement.looks, &GridLook::isShown));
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
