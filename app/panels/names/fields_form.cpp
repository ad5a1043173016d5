#include "app/panels/names/fields_form.hpp"

#include "app/model/workspace.hpp"
#include "app/widgets/appearance.hpp"
#include "app/widgets/fonts.hpp"
#include "core/document/pipeline.hpp"
#include "core/linear/shape.hpp"

#include <QApplication>
#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>
#include <QStyle>

#include <algorithm>

namespace warplens {
namespace {

constexpr int nameRowHeightPx = 24;
constexpr int rowGapPx = 2;
constexpr int nameWidthPx = 116;
constexpr int maxRowsShown = 6;

} // namespace

FieldsForm::FieldsForm(Workspace& workspace, Scope scope)
    : m_workspace(workspace), m_scope(scope), m_form(new QGridLayout) {
    setObjectName("fields");
    setAccessibleName(tr("Values for names that the source leaves open"));
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::NoFocus);
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    m_form->setContentsMargins(scope == Scope::All ? QMargins() : QMargins(10, 0, 8, 0));
    m_form->setColumnStretch(scope == Scope::All ? 1 : 2 * perRow(), 1);
    m_form->setVerticalSpacing(rowGapPx);
    m_form->setHorizontalSpacing(4);
    setWidget(new QWidget);
    widget()->setLayout(m_form);
    widget()->setAutoFillBackground(false);
    viewport()->setAutoFillBackground(false);
    setMinimumHeight(nameRowHeightPx);
    hide();
}

QSize FieldsForm::sizeHint() const {
    // Half a row shows that there are more.
    const int rows = (static_cast<int>(m_rows.size()) + perRow() - 1) / perRow();
    const int halves = std::min(2 * rows, 2 * (m_scope == Scope::All ? maxRowsShown : 2) + 1);
    return {nameWidthPx, halves * (nameRowHeightPx + rowGapPx) / 2};
}

FieldsForm::Row FieldsForm::makeRow(const std::string& name) {
    const QString text = QString::fromStdString(name);
    const Row row{name, new QLabel, new QLineEdit};
    row.label->setFont(embeddedFont(Font::Regular, 12));
    row.label->setTextFormat(Qt::PlainText);
    row.label->setText(row.label->fontMetrics().elidedText(text, Qt::ElideLeft, nameWidthPx));
    row.label->setToolTip(toToolTip(text));
    row.label->setFixedHeight(nameRowHeightPx);
    if (m_scope == Scope::InUse) {
        row.field->setProperty("plain", true);
        row.field->setMaximumWidth(76);
        row.label->setIndent(m_rows.size() % perRow() == 0 ? 0 : 8);
    }
    row.field->setObjectName((m_scope == Scope::InUse ? "field " : "listed field ") + text);
    row.field->setAccessibleName(text);
    row.field->setFont(embeddedFont(Font::Regular, 12));
    row.field->setFixedHeight(nameRowHeightPx);
    connect(row.field, &QLineEdit::textEdited, this,
            [this, name](const QString& value) { m_workspace.define(name, value.toStdString()); });
    return row;
}

std::vector<Field> FieldsForm::fieldsToShow() const {
    std::vector<Field> fields = fieldsOf(m_workspace.result());
    std::erase_if(fields, [&](const Field& field) {
        return m_scope == Scope::InUse && !field.isNeeded &&
               !(field.name == linear::shapeName && m_workspace.result().outline->hasBareLayout) &&
               definitionOf(m_workspace.recipe().options, field.name).empty();
    });
    return fields;
}

void FieldsForm::refresh() {
    const std::vector<Field> fields = fieldsToShow();
    // While the user fills them in, fields keep their places.
    const bool isInUse = isAncestorOf(QApplication::focusWidget());
    const bool isInOrder = std::ranges::equal(m_rows, fields, {}, &Row::name, &Field::name);
    while (!isInUse && !isInOrder && !m_rows.empty()) {
        delete m_rows.back().label;
        delete m_rows.back().field;
        m_rows.pop_back();
    }
    for (const Field& field : fields) {
        auto row = std::ranges::find(m_rows, field.name, &Row::name);
        if (row == m_rows.end()) {
            row = m_rows.insert(row, makeRow(field.name));
            const auto [line, place] = std::div(static_cast<int>(row - m_rows.begin()), perRow());
            m_form->addWidget(row->label, line, 2 * place);
            m_form->addWidget(row->field, line, 2 * place + 1);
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
