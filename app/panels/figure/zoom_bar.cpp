#include "app/panels/figure/zoom_bar.hpp"

#include "app/canvas/canvas.hpp"

#include <QHBoxLayout>
#include <QLabel>
#include <QToolButton>

#include <algorithm>

namespace warplens {

ZoomBar::ZoomBar() {
    auto* const row = new QHBoxLayout(this);
    row->setContentsMargins(16, 0, 6, 0);
    row->setSpacing(2);
    auto* const label = new QLabel(tr("Zoom "));
    label->setProperty("quiet", true);
    row->addWidget(label);
    for (const std::string_view word : detailNames.words) {
        const QString name = QString::fromStdString(std::string(word));
        QToolButton* const button =
            addButton(name, tr("Zooms until the %1 show (Ctrl+%2)").arg(name).arg(m_levels.size() + 1));
        button->setCheckable(true);
        connect(button, &QToolButton::clicked, this,
                [this, detail = static_cast<Detail>(m_levels.size())] { m_canvas->zoomTo(detail); });
        m_levels.append(button);
    }
    connect(addButton(tr("fit"), tr("Shows the whole figure (Ctrl+0)")), &QToolButton::clicked, this,
            [this] { m_canvas->fit(); });
}

QToolButton* ZoomBar::addButton(const QString& text, const QString& tip) {
    auto* const button = new QToolButton;
    button->setObjectName(text);
    button->setText(text);
    button->setToolTip(tip);
    button->setProperty("flat", true);
    layout()->addWidget(button);
    return button;
}

void ZoomBar::follow(Canvas& canvas) {
    if (m_canvas != nullptr) {
        m_canvas->disconnect(this);
    }
    m_canvas = &canvas;
    connect(&canvas, &Canvas::arranged, this, &ZoomBar::refresh);
    refresh();
}

void ZoomBar::refresh() {
    const Camera& camera = m_canvas->camera();
    const std::vector<Detail> details = camera.figure() ? detailsOf(*camera.figure()) : std::vector<Detail>();
    for (qsizetype level = 0; level < m_levels.size(); ++level) {
        const auto detail = static_cast<Detail>(level);
        m_levels[level]->setVisible(std::ranges::count(details, detail) > 0);
        m_levels[level]->setChecked(detail == camera.arrangement().detail);
    }
}

} // namespace warplens
