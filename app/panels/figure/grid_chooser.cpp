#include "app/panels/figure/grid_chooser.hpp"

#include "app/model/workspace.hpp"
#include "app/widgets/appearance.hpp"

#include <QBoxLayout>
#include <QComboBox>
#include <QToolButton>

namespace warplens {

GridChooser::GridChooser(Workspace& workspace) : m_workspace(workspace), m_list(new QComboBox) {
    constexpr int maxButtons = 5;
    QBoxLayout* const row = tightLayout(this, Qt::Horizontal);
    for (int choice = 0; choice < maxButtons; ++choice) {
        QToolButton* const button = flatButton(
            "", {}, choice == 0 ? tr("Shows all grids") : tr("Shows this grid alone, as a double click on it does"));
        button->setObjectName(QString("grid%1").arg(choice));
        button->setCheckable(true);
        button->setMinimumWidth(26);
        connect(button, &QToolButton::clicked, this, [this, choice] { choose(choice); });
        row->addWidget(button);
        m_buttons.append(button);
    }
    m_list->setObjectName("gridList");
    m_list->setAccessibleName(tr("Grids to show"));
    m_list->setPlaceholderText(tr("Some grids"));
    m_list->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_list->setMinimumWidth(60);
    row->addWidget(m_list);
    connect(m_list, &QComboBox::activated, this, &GridChooser::choose);
    connect(&workspace, &Workspace::viewChanged, this, &GridChooser::refresh);
    hide();
}

void GridChooser::choose(int choice) {
    m_workspace.showOnly(choice > 0 ? std::vector{static_cast<std::size_t>(choice - 1)} : std::vector<std::size_t>());
}

void GridChooser::refresh() {
    constexpr qsizetype maxLetters = 22;
    QStringList names{tr("All")};
    for (const Grid& grid : m_workspace.figure() ? std::span(m_workspace.figure()->grids) : std::span<const Grid>()) {
        names.append(QString::fromStdString(grid.name));
    }
    const bool hasButtons = names.size() <= m_buttons.size() && names.join("").size() <= maxLetters;
    if (std::exchange(m_names, names) != names) {
        m_list->clear();
        m_list->addItems(QStringList{tr("All grids")} + names.mid(1));
        m_list->setVisible(!hasButtons);
    }
    const std::vector<std::size_t>& only = m_workspace.view().onlyGrids;
    m_list->setCurrentIndex(only.size() == 1 ? static_cast<int>(only.front()) + 1 : -static_cast<int>(!only.empty()));
    for (qsizetype choice = 0; choice < m_buttons.size(); ++choice) {
        m_buttons[choice]->setText(toMenuText(names.value(choice)));
        m_buttons[choice]->setVisible(hasButtons && choice < names.size());
        m_buttons[choice]->setChecked(choice == 0 ? only.empty() : std::ranges::count(only, choice - 1) > 0);
    }
    setVisible(names.size() > 2);
}

} // namespace warplens
