#include "app/window/form_pane.hpp"

#include "app/model/workspace.hpp"
#include "app/panels/kernel/kernel_pane.hpp"
#include "app/panels/memory/banks_form.hpp"
#include "app/panels/memory/compare_form.hpp"
#include "app/widgets/appearance.hpp"
#include "core/views/banks/banks_options.hpp"
#include "core/views/compare/compare_view.hpp"
#include "core/views/view_table.hpp"

#include <QBoxLayout>
#include <QScrollArea>

#include <algorithm>

namespace warplens {

FormPane::FormPane(Workspace& workspace)
    : m_workspace(workspace), m_banks(new BanksForm(workspace)), m_compare(new CompareForm(workspace)),
      m_scroller(scrollerOver(new QWidget)), m_kernel(new KernelPane(workspace)) {
    setObjectName("form");
    auto* const forms = new QVBoxLayout(static_cast<QScrollArea*>(m_scroller)->widget());
    forms->setContentsMargins(10, 8, 8, 6);
    forms->addWidget(m_banks);
    forms->addWidget(m_compare);
    forms->addStretch(1);
    QBoxLayout* const column = tightLayout(this, Qt::Vertical);
    column->addWidget(m_scroller);
    column->addWidget(m_kernel);
    chooseForm();

    connect(m_banks, &BanksForm::applied, this, &FormPane::edited);
    connect(m_banks, &BanksForm::reported, this, &FormPane::reported);
    connect(&workspace, &Workspace::busyChanged, this, &FormPane::chooseForm);
    connect(&workspace, &Workspace::viewRested, this, &FormPane::refresh);
}

int FormPane::heightForWidth(int width) const {
    return m_workspace.isTracing() ? m_kernel->comfortableHeight(width) : -1;
}

bool FormPane::hasForm() const {
    return m_workspace.isTracing() || viewNamed(m_workspace.recipe().view).options != nullptr;
}

void FormPane::chooseForm() {
    const OptionsType* const options = viewNamed(m_workspace.recipe().view).options;
    m_banks->setVisible(options == &banksOptionsType);
    m_compare->setVisible(options == &compareOptionsType);
    m_scroller->setVisible(options != nullptr);
    m_kernel->setVisible(m_workspace.isTracing());
}

void FormPane::refresh() {
    if (!m_banks->isHidden()) {
        m_banks->refresh();
    }
    if (!m_compare->isHidden()) {
        m_compare->refresh();
    }
}

QList<QWidget*> FormPane::fieldsInReadingOrder() const {
    QList<QWidget*> fields = findChildren<QWidget*>();
    fields.removeIf([this](const QWidget* widget) {
        return !widget->isVisible() || !widget->isEnabled() || widget->window() != window() ||
               (widget->focusPolicy() & Qt::TabFocus) == 0 || widget->focusProxy() != nullptr;
    });
    const auto placeOf = [this](const QWidget* widget) { return QRect(widget->mapTo(this, QPoint()), widget->size()); };
    std::ranges::sort(fields, {}, [&](const QWidget* widget) { return placeOf(widget).top(); });
    // Widgets of one row differ a little in height.
    for (auto row = fields.begin(); row != fields.end();) {
        const auto end = std::find_if(
            row, fields.end(), [&](const QWidget* widget) { return placeOf(widget).top() > placeOf(*row).top() + 8; });
        std::ranges::sort(row, end, {}, [&](const QWidget* widget) { return placeOf(widget).left(); });
        row = end;
    }
    return fields;
}

void FormPane::focusFirstField() {
    if (const QList<QWidget*> fields = fieldsInReadingOrder(); !fields.isEmpty()) {
        fields.front()->setFocus(Qt::TabFocusReason);
    }
}

bool FormPane::focusNextPrevChild(bool next) {
    const QList<QWidget*> fields = fieldsInReadingOrder();
    const qsizetype at = fields.indexOf(window()->focusWidget());
    QWidget* const target = at < 0 ? nullptr : fields.value(at + (next ? 1 : -1));
    if (target != nullptr) {
        target->setFocus(next ? Qt::TabFocusReason : Qt::BacktabFocusReason);
        return true;
    }
    // From either end it goes on to the first widget outside.
    do {
        if (!QWidget::focusNextPrevChild(next)) {
            return false;
        }
    } while (at >= 0 && isAncestorOf(window()->focusWidget()) && window()->focusWidget() != fields[at]);
    return true;
}

} // namespace warplens
