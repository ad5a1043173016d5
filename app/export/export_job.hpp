#pragma once

#include "app/export/export_figure.hpp"
#include "app/model/latest_job.hpp"

#include <QImage>
#include <QThreadPool>

#include <functional>
#include <memory>

namespace warplens {

struct PreviewScreen {
    double dotsPerInch = 96; ///< In logical pixels, as `width` is.
    double pixelRatio = 1;
    double width = 0; ///< A wider page is shown smaller.
};

struct Preview {
    QImage image; ///< Null if it could not be made, and then the remark says why.
    QSizeF cm;
    QSize pixels;    ///< Empty unless it is a PNG.
    double zoom = 1; ///< Against the true size.
    std::string remark;
};

/// Makes exports and their previews off the UI thread, and answers on it. A new request drops the one before.
class ExportJob {
public:
    void run(std::shared_ptr<const Figure> figure, View view, ExportOptions options,
             std::function<void(const Exported&)> finish, std::function<void(const Diagnostic&)> fail);
    void preview(std::shared_ptr<const Figure> figure, View view, ExportOptions options, PreviewScreen screen,
                 std::function<void(const Preview&)> show);
    void cancel() { m_job.cancel(); }

private:
    QThreadPool m_threads;
    LatestJob m_job; ///< Cancelled before the threads are waited for.
};

} // namespace warplens
