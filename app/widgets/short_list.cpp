#include "app/widgets/short_list.hpp"

#include "app/widgets/appearance.hpp"
#include "app/widgets/fonts.hpp"

#include <QHeaderView>

namespace warplens {
namespace {

constexpr int rowHeightPx = 20;

} // namespace

ShortList::ShortList(const char* name, const QString& label, int maxRows) : m_maxRows(maxRows) {
    setObjectName(name);
    setAccessibleName(label);
    setProperty("short", true);
    setFont(embeddedFont(Font::Regular, 12));
    setColumnCount(2);
    setHeaderHidden(true);
    setRootIsDecorated(false);
    setUniformRowHeights(true);
    setAllColumnsShowFocus(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    header()->setStretchLastSection(false);
    header()->setSectionResizeMode(0, QHeaderView::Stretch);
    header()->setSectionResizeMode(1, QHeaderView::ResizeToContents);
}

void ShortList::setRowCount(std::size_t count) {
    const auto rows = static_cast<int>(count);
    while (topLevelItemCount() > rows) {
        delete takeTopLevelItem(topLevelItemCount() - 1);
    }
    while (topLevelItemCount() < rows) {
        auto* const item = new QTreeWidgetItem(this);
        item->setSizeHint(0, {0, rowHeightPx});
        item->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
    }
    setFixedHeight(std::min(rows, m_maxRows) * rowHeightPx + 2 * frameWidth());
    setVisible(rows > 0);
}

QTreeWidgetItem& ShortList::setRow(std::size_t row, const std::string& first, const std::string& second) {
    QTreeWidgetItem& item = *topLevelItem(static_cast<int>(row));
    item.setText(0, QString::fromStdString(first));
    item.setToolTip(0, toToolTip(item.text(0)));
    item.setText(1, QString::fromStdString(second));
    return item;
}

} // namespace warplens
