#include "app/widgets/expression_box.hpp"

#include "app/widgets/appearance.hpp"

#include <QAbstractItemView>
#include <QLineEdit>

#include <utility>

namespace warplens {

ExpressionBox::ExpressionBox(const char* name, const QString& label, std::function<void(std::string)> choose) {
    setObjectName(name);
    setAccessibleName(label);
    setEditable(true);
    setInsertPolicy(NoInsert);
    setCompleter(nullptr);
    setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
    view()->setTextElideMode(Qt::ElideLeft);
    const auto commit = [this, choose = std::move(choose)] {
        if (std::string text = currentText().trimmed().toStdString(); text != m_chosen) {
            choose(std::move(text));
        }
    };
    connect(this, &QComboBox::activated, this, commit);
    connect(lineEdit(), &QLineEdit::editingFinished, this, commit);
}

void ExpressionBox::offer(const std::vector<std::string>& names, const std::string& chosen) {
    if (names == m_names && chosen == m_chosen) {
        return;
    }
    const QSignalBlocker blocker(this);
    if (std::exchange(m_names, names) != names) {
        clear();
        for (const std::string& name : names) {
            addItem(QString::fromStdString(name));
        }
    }
    m_chosen = chosen;
    setCurrentIndex(findText(QString::fromStdString(chosen)));
    setEditText(QString::fromStdString(chosen));
    setToolTip(toToolTip(currentText()));
}

} // namespace warplens
