#include "app/widgets/popover.hpp"

#include <QScreen>
#include <QVBoxLayout>

#include <algorithm>

namespace warplens {

Popover::Popover(const char* name, QWidget* contents, QSize size, QWidget* parent)
    : QFrame(parent, Qt::Popup), m_size(size) {
    setObjectName(name);
    setProperty("popover", true);
    setAttribute(Qt::WA_NoMouseReplay); // Or a click on its button would close it, and open it again.
    auto* const column = new QVBoxLayout(this);
    column->setContentsMargins(1, 5, 1, 5);
    column->addWidget(contents);
}

void Popover::showBelow(const QWidget& anchor) {
    const QPoint corner = anchor.mapToGlobal(QPoint(0, anchor.height() + 3));
    const QRect room = anchor.screen()->availableGeometry();
    const int height = std::clamp(room.bottom() - corner.y(), m_size.height() / 2, m_size.height());
    setGeometry(std::max(room.left(), std::min(corner.x(), room.right() - m_size.width())), corner.y(), m_size.width(),
                height);
    show();
}

} // namespace warplens
