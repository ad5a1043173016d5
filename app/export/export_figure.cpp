#include "app/export/export_figure.hpp"

#include "app/canvas/qt_surface.hpp"
#include "core/base/text.hpp"
#include "core/drawing/latex.hpp"
#include "core/drawing/svg.hpp"

#include <QBuffer>
#include <QFileInfo>
#include <QImage>
#include <QPdfWriter>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace warplens {
namespace {

constexpr auto endings = std::to_array<std::string_view>({"png", "svg", "pdf", "tex"});

void paint(const Page& page, QPaintDevice& device, double pixelsPerUnit) {
    QPainter painter(&device);
    QtSurface surface(painter, pixelsPerUnit);
    page.draw(surface);
}

void writePng(const Page& page, double scale, QIODevice& out) {
    QImage image((QSizeF(page.size().width, page.size().height) * scale).toSize(), QImage::Format_RGB32);
    image.fill(Qt::white);
    paint(page, image, scale);
    const int dotsPerMetre = qRound(scale / Page::pointsPerUnit * 72 / 0.0254);
    image.setDotsPerMeterX(dotsPerMetre);
    image.setDotsPerMeterY(dotsPerMetre);
    image.save(&out, "PNG");
}

void writePdf(const Page& page, QIODevice& out) {
    // Fine enough that snapping to device pixels, and whole-pixel font sizes, cannot be seen.
    constexpr double pixelsPerUnit = 20;
    QPdfWriter writer(&out);
    writer.setTitle(QString::fromStdString(page.title()));
    writer.setCreator("warplens");
    writer.setResolution(qRound(pixelsPerUnit / Page::pointsPerUnit * 72));
    const QSizeF points(std::ceil(page.size().width * Page::pointsPerUnit),
                        std::ceil(page.size().height * Page::pointsPerUnit));
    writer.setPageSize(QPageSize(points, QPageSize::Point, {}, QPageSize::ExactMatch));
    writer.setPageMargins({});
    paint(page, writer, pixelsPerUnit);
}

} // namespace

Format formatFor(const std::string& path, const std::string& name) {
    const std::string wanted = name.empty() ? QFileInfo(QString::fromStdString(path)).suffix().toStdString() : name;
    if (wanted.empty()) {
        throw InputError(fmt::format("'{}' has no ending to take the format from", shortened(path, 100)),
                         "end it in .png, .svg, .pdf or .tex, or give --format");
    }
    const auto index = static_cast<std::size_t>(std::ranges::find(endings, lowercase(wanted)) - endings.begin());
    if (index == endings.size()) {
        throw InputError(fmt::format("'{}' is not a format", shortened(wanted, 40)), "choose png, svg, pdf or tex");
    }
    return static_cast<Format>(index);
}

std::string exportFigure(const Figure& figure, const View& view, Format format, double pngScale) {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    switch (format) {
    case Format::Svg:
        return toSvg(Page::forVectors(figure, view));
    case Format::Latex:
        return toLatex(Page::forVectors(figure, view, Page::maxLatexCells));
    case Format::Png:
        writePng(Page::forPixels(figure, view, pngScale), pngScale, buffer);
        break;
    case Format::Pdf:
        writePdf(Page::forVectors(figure, view), buffer);
        break;
    }
    return buffer.data().toStdString();
}

} // namespace warplens
