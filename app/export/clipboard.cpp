#include "app/export/clipboard.hpp"

#include <QClipboard>
#include <QGuiApplication>
#include <QImage>
#include <QMimeData>

namespace warplens {

void copyToClipboard(const std::string& bytes, Format format) {
    constexpr std::array types{"image/png", "image/svg+xml", "application/pdf", "text/x-tex"};
    const QByteArray data = QByteArray::fromStdString(bytes);
    auto* const mime = new QMimeData;
    mime->setData(types[static_cast<std::size_t>(format)], data);
    if (format == Format::Png) {
        mime->setImageData(QImage::fromData(data, "PNG"));
    } else if (format != Format::Pdf) {
        mime->setText(QString::fromUtf8(data));
    }
    QGuiApplication::clipboard()->setMimeData(mime);
}

} // namespace warplens
