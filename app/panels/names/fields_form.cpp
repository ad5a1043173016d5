#include "app/panels/names/fields_form.hpp"

#include "app/model/workspace.hpp"
#include "app/widgets/appearance.hpp"
#include "app/widgets/fonts.hpp"

#include <QApplication>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QStyle>

#include <algorithm>

namespace warplens {
namespace {

constexpr int rowHeightPx = 24;
constexpr int rowGapPx = 2;
constexpr int nameWidthPx = 116;
constexpr int maxRowsShown = 6;

} // namespace

FieldsForm::FieldsForm(Workspace& workspace) : m_workspace(workspace), m_form(new QFormLayout) {
    setObjectName("fields");
    setAccessibleName(tr("Values for names that the source leaves open"));
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::NoFocus);
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    m_form->setContentsMargins({});
    m_form->setVerticalSpacing(rowGapPx);
    m_form->setHorizontalSpacing(4);
    setWidget(new QWidget);
    widget()->setLayout(m_form);
    hide();
}

QSize FieldsForm::sizeHint() const {
    // Half a row shows that there are more.
    const int halves = std::min(2 * static_cast<int>(m_rows.size()), 2 * maxRowsShown + 1);
    return {nameWidthPx, halves * (rowHeightPx + rowGapPx) / 2};
}

FieldsForm::Row FieldsForm::makeRow(const std::string& name) {
    const QString text = QString::fromStdString(name);
    const Row row{name, new QLabel, new QLineEdit};
    row.label->setFont(embeddedFont(Font::Regular, 12));
    row.label->setTextFormat(Qt::PlainText);
    row.label->setText(row.label->fontMetrics().elidedText(text, Qt::ElideLeft, nameWidthPx));
    row.label->setToolTip(toToolTip(text));
    row.label->setFixedSize(nameWidthPx, rowHeightPx);
    row.field->setObjectName("field " + text);
    row.field->setAccessibleName(text);
    row.field->setFont(embeddedFont(Font::Regular, 12));
    row.field->setFixedHeight(rowHeightPx);
    connect(row.field, &QLineEdit::textEdited, this,
            [this, name](const QString& value) { m_workspace.define(name, value.toStdString()); });
    return row;
}

void FieldsForm::refresh() {
    static const Outline none;
    const std::vector<Field>& fields =
        m_workspace.result().outline ? m_workspace.result().outline->fields : none.fields;
    // While the user fills them in, fields keep their places.
    const bool isInUse = isAncestorOf(QApplication::focusWidget());
    const bool isInOrder = std::ranges::equal(m_rows, fields, {}, &Row::name, &Field::name);
    while (!isInUse && !isInOrder && !m_rows.empty()) {
        m_rows.pop_back();
        m_form->removeRow(static_cast<int>(m_rows.size()));
    }
    for (const Field& field : fields) {
        auto row = std::ranges::find(m_rows, field.name, &Row::name);
        if (row == m_rows.end()) {
            row = m_rows.insert(row, makeRow(field.name));
            m_form->addRow(row->label, row->field);
        }
        const QString otherwise = field.fallback.empty() ? tr("no value") : QString::fromStdString(field.fallback);
        row->field->setPlaceholderText(field.isNeeded ? tr("needed") : otherwise);
        if (row->field->property("needed").toBool() != field.isNeeded) {
            row->field->setProperty("needed", field.isNeeded);
            row->field->style()->polish(row->field);
        }
        const QString value = QString::fromStdString(definitionOf(m_workspace.recipe().options, field.name));
        if (row->field->text().trimmed() != value) {
            row->field->setText(value);
        }
    }
    setVisible(!m_rows.empty());
    updateGeometry();
}

bool FieldsForm::focusNeeded() {
    const auto row =
        std::ranges::find_if(m_rows, [](const Row& one) { return one.field->property("needed").toBool(); });
    if (row != m_rows.end()) {
        row->field->setFocus();
        ensureWidgetVisible(row->field);
    }
    return row != m_rows.end();
}

} // namespace warplens
