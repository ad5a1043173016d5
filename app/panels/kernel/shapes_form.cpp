#include "app/panels/kernel/shapes_form.hpp"

#include "app/model/workspace.hpp"
#include "app/panels/kernel/named_field.hpp"
#include "app/widgets/appearance.hpp"
#include "core/views/trace/sheets.hpp"

#include <QCheckBox>
#include <QLabel>
#include <QVBoxLayout>

namespace warplens {

ShapesForm::ShapesForm(Workspace& workspace)
    : m_workspace(workspace), m_fields(new FieldRows), m_problem(plainLabel("shapeProblem")),
      m_whole(new QCheckBox(tr("Whole: draw all of each large array"))) {
    m_whole->setObjectName("traceWhole");
    QLabel* const help = plainLabel("shapeHelp");
    help->setText(tr("Give a shape such as 16x128, or the length of a row."));
    help->setProperty("quiet", true);
    auto* const contents = new QWidget;
    auto* const column = new QVBoxLayout(contents);
    column->addWidget(help);
    column->addWidget(m_fields);
    column->addWidget(m_whole);
    column->addWidget(m_problem);
    column->addStretch(1);
    tightLayout(this, Qt::Vertical)->addWidget(scrollerOver(contents));
    connect(m_whole, &QCheckBox::clicked, this, [this](bool showsWhole) {
        TracePlace place = m_workspace.recipe().plan.place;
        place.showsWhole = showsWhole;
        m_workspace.setPlace(place);
    });
}

void ShapesForm::open() {
    m_fields->clear();
    showProblem(*m_problem, {});
    const std::shared_ptr<const trace::Timeline>& timeline = traceOf(m_workspace.result()).timeline;
    TracePlace place = m_workspace.recipe().plan.place;
    m_whole->setChecked(place.showsWhole);
    m_whole->setVisible(timeline && trace::hasLargeArrays(timeline->trace()));
    std::map<std::string, std::string> chosen = std::exchange(place.shapes, {});
    for (std::size_t index = 0; timeline && index < timeline->trace().arrays.size(); ++index) {
        const trace::Array& array = timeline->trace().arrays[index];
        if (array.isInternal || array.elements() < 2) {
            continue;
        }
        const QString name = QString::fromStdString(array.name);
        auto* const field = new NamedField("shape-" + name, name);
        field->fill(chosen[array.name], trace::wholeSheetOf(*timeline, index, place).shapeText(), "00x00x000");
        m_fields->add(field);
        connect(field, &QLineEdit::textEdited, this, [this, field, index] { take(*field, index); });
    }
    m_fields->updateGeometry();
    if (!m_fields->fields().isEmpty()) {
        m_fields->fields().front()->setFocus();
    }
}

void ShapesForm::take(const NamedField& field, std::size_t array) {
    const std::shared_ptr<const trace::Timeline> timeline = traceOf(m_workspace.result()).timeline;
    if (!timeline || array >= timeline->trace().arrays.size()) {
        return;
    }
    const trace::Array& shaped = timeline->trace().arrays[array];
    TracePlace place = m_workspace.recipe().plan.place;
    place.shapes.erase(shaped.name);
    try {
        if (const std::string text = field.text().trimmed().toStdString(); !text.empty()) {
            static_cast<void>(trace::parseInnerShape(text, shaped));
            place.shapes[shaped.name] = text;
        }
        showProblem(*m_problem, {});
        m_workspace.setPlace(place);
    } catch (const InputError& error) {
        showProblem(*m_problem, QString::fromStdString(describe(error.diagnostic(), asFields)), Severity::Warning);
    }
}

} // namespace warplens
