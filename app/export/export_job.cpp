#include "app/export/export_job.hpp"

#include <algorithm>

namespace warplens {
namespace {

constexpr std::string_view outOfMemory = "there is not enough memory for this picture";

Preview previewOf(const Figure& figure, const View& view, const ExportOptions& options, PreviewScreen screen) {
    const Page page(figure, view, mediumOf(options.format), options.page);
    const QSizeF units(page.size().width, page.size().height);
    const bool isPng = options.format == Format::Png;
    const double inchesPerUnit = isPng ? page.pixelsPerUnit() / page.pixelsPerInch() : page.pointsPerUnit() / 72;
    const double zoom = std::min(1.0, screen.width / (units.width() * inchesPerUnit * screen.dotsPerInch));
    const double pixelsPerUnit = zoom * inchesPerUnit * screen.dotsPerInch * screen.pixelRatio;
    // Drawn larger and then shrunk, since lines and letters are at least a pixel wide.
    QImage image = imageOf(page, std::max(2.0, 2 * pixelsPerUnit))
                       .scaled((units * pixelsPerUnit).toSize(), Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
    image.setDevicePixelRatio(screen.pixelRatio);
    const QSizeF pixels = isPng ? units * page.pixelsPerUnit() : QSizeF();
    return {image, units * inchesPerUnit * 2.54,
            QSize(static_cast<int>(pixels.width()), static_cast<int>(pixels.height())), zoom, page.remark()};
}

} // namespace

void ExportJob::run(std::shared_ptr<const Figure> figure, View view, ExportOptions options,
                    std::function<void(const Exported&)> finish, std::function<void(const Diagnostic&)> fail) {
    m_job.start(m_threads, [figure = std::move(figure), view = std::move(view), options = std::move(options),
                            finish = std::move(finish), fail = std::move(fail)](const LatestJob::Context& context) {
        try {
            context.reply([finish, exported = exportFigure(*figure, view, options)] { finish(exported); });
        } catch (const InputError& error) {
            context.reply([fail, diagnostic = error.diagnostic()] { fail(diagnostic); });
        } catch (const std::bad_alloc&) {
            context.reply([fail] { fail({std::string(outOfMemory)}); });
        }
    });
}

void ExportJob::preview(std::shared_ptr<const Figure> figure, View view, ExportOptions options, PreviewScreen screen,
                        std::function<void(const Preview&)> show) {
    m_job.start(m_threads, [figure = std::move(figure), view = std::move(view), options = std::move(options), screen,
                            show = std::move(show)](const LatestJob::Context& context) {
        Preview preview;
        try {
            preview = previewOf(*figure, view, options, screen);
        } catch (const InputError& error) {
            preview.remark = describe(error.diagnostic());
        } catch (const std::bad_alloc&) {
            preview.remark = outOfMemory;
        }
        context.reply([show, preview] { show(preview); });
    });
}

} // namespace warplens
