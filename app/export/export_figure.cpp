#include "app/export/export_figure.hpp"

#include "app/canvas/pixel_surface.hpp"
#include "app/export/pdf.hpp"
#include "core/base/large_buffer.hpp"
#include "core/base/png.hpp"
#include "core/base/text.hpp"
#include "core/document/containers.hpp"
#include "core/figure/output/svg.hpp"

#include <QFileInfo>
#include <fmt/core.h>

namespace warplens {
namespace {

constexpr double maxPixels = 150e6;

std::string toPng(const Page& page, const std::optional<Document>& document) {
    const QImage image = imageOf(page, page.pixelsPerUnit());
    const std::string json = document ? toJson(*document, JsonStyle::Embedded) : "";
    return encodePng({image.width(), pixelsOf(image), page.pixelsPerInch(), pngKeyword, json});
}

} // namespace

Format formatFor(const std::string& path, const std::string& name) {
    const std::string wanted = name.empty() ? QFileInfo(QString::fromStdString(path)).suffix().toStdString() : name;
    if (wanted.empty()) {
        throw InputError(fmt::format("'{}' has no ending to take the format from", shortened(path, 100)),
                         "end it in .png, .svg, .pdf or .tex, or give --format");
    }
    return formatNames.parse(wanted);
}

Exported exportFigure(const Figure& figure, const View& view, const ExportOptions& options) {
    const Page page(figure, view, mediumOf(options.format), options.page);
    switch (options.format) {
    case Format::Svg:
        return {toSvg(page, options.document ? svgMetadataOf(*options.document) : ""), page.remark()};
    case Format::Latex:
        return {toLatex(page, options.latexForm), page.remark()};
    case Format::Pdf:
        return {toPdf(page), page.remark()};
    case Format::Png:
        break;
    }
    return {toPng(page, options.document), page.remark()};
}

QImage imageOf(const Page& page, double pixelsPerUnit) {
    // Rounded down, so that the page covers every pixel.
    const QSize size =
        QSize(static_cast<int>(page.size().width * pixelsPerUnit), static_cast<int>(page.size().height * pixelsPerUnit))
            .expandedTo({1, 1});
    if (static_cast<double>(size.width()) * size.height() > maxPixels) {
        throw InputError(fmt::format("a picture of {}×{} pixels is past the limit of {:g} million", size.width(),
                                     size.height(), maxPixels / 1e6),
                         "choose a smaller scale");
    }
    auto* const pixels = new LargeBuffer(sizeof(QRgb) * size.width() * size.height());
    QImage image(
        pixels->bytes().data(), size.width(), size.height(), QImage::Format_RGB32,
        [](void* own) { delete static_cast<LargeBuffer*>(own); }, pixels);
    if (image.isNull()) {
        delete pixels;
        throw std::bad_alloc();
    }
    Faces faces;
    {
        PixelSurface surface(image, pixelsPerUnit, faces);
        page.draw(surface);
    }
    return image;
}

} // namespace warplens
