#include "app/panels/memory/stepper.hpp"

#include "app/model/workspace.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/views/banks/banks_view.hpp"
#include "core/views/banks/wording.hpp"

#include <QComboBox>
#include <QHBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QSpinBox>

namespace warplens {
namespace {

void showStep(QSpinBox& box, int value, std::size_t count) {
    const QSignalBlocker blocker(box);
    box.setMaximum(static_cast<int>(count) - 1);
    box.setSuffix(QString(" / %1").arg(box.maximum()));
    box.setValue(value);
}

} // namespace

Stepper::Stepper(Workspace& workspace) : m_workspace(workspace), m_copy(new QComboBox) {
    setObjectName("stepper");
    m_copy->setObjectName("stepCopy");
    m_copy->setAccessibleName(tr("Copy"));
    m_copy->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_copy->setMinimumWidth(60);
    auto* const row = new QHBoxLayout(this);
    row->setContentsMargins(10, 0, 8, 5);
    row->setSpacing(5);
    row->addWidget(m_copy);
    m_warp = addBox("stepWarp", tr("Warp"));
    m_instruction = addBox("stepInstruction", tr("Instruction"));
    m_phase = addBox("stepPhase", tr("Phase"));
    m_phase->setMinimum(-1);
    m_phase->setSpecialValueText(tr("all"));
    auto* const worst = new QPushButton(tr("Worst"));
    worst->setObjectName("stepWorst");
    worst->setToolTip(tr("Goes to this copy's costliest instruction"));
    row->addSpacing(3);
    row->addWidget(worst);
    row->addStretch(1);
    hide();

    const auto goToWorst = [this] {
        m_workspace.editOptions<BanksOptions>([this](BanksOptions& options) { options.goTo(m_copy->currentIndex()); });
    };
    connect(m_copy, &QComboBox::activated, this, goToWorst);
    connect(worst, &QPushButton::clicked, this, goToWorst);
    for (const QSpinBox* box : {m_warp, m_instruction, m_phase}) {
        connect(box, &QSpinBox::valueChanged, this, &Stepper::apply);
    }
    connect(&workspace, &Workspace::evaluated, this, &Stepper::refresh);
}

QSpinBox* Stepper::addBox(const char* name, const QString& label) {
    auto* const box = new QSpinBox;
    box->setObjectName(name);
    box->setAccessibleName(label);
    box->setWrapping(true);
    auto* const title = new QLabel(label);
    title->setContentsMargins(4, 0, 0, 0);
    layout()->addWidget(title);
    layout()->addWidget(box);
    return box;
}

void Stepper::refresh() {
    const Result& result = m_workspace.result();
    const std::optional<InstructionRef> which = result.figure ? result.figure->instruction : std::nullopt;
    setVisible(which.has_value());
    setEnabled(!result.error);
    if (!which || result.error) {
        return;
    }
    const MemoryReport& report = *memoryReportOf(result);
    m_copy->clear();
    for (const CopyReport& copy : report.copies) {
        m_copy->addItem(QString::fromStdString(shortened(shortNameOf(copy), 32)));
    }
    m_copy->setCurrentIndex(static_cast<int>(which->copy));
    const Traffic& traffic = report.trafficOf(which->layout, which->copy);
    const std::size_t perWarp = traffic.instructionsPerWarp();
    showStep(*m_warp, static_cast<int>(which->instruction / perWarp), traffic.warps());
    showStep(*m_instruction, static_cast<int>(which->instruction % perWarp), perWarp);
    const std::optional<std::size_t> phase = result.viewOptions.get<BanksOptions>().phase;
    showStep(*m_phase, phase ? static_cast<int>(*phase) : -1, scheduleOf(report.accessOf(*which)).phases.size());
}

void Stepper::apply() {
    m_workspace.editOptions<BanksOptions>([this](BanksOptions& options) {
        options.copy = m_copy->currentIndex();
        options.warp = m_warp->value();
        options.instruction = m_instruction->value();
        options.phase = m_phase->value() < 0 ? std::nullopt : std::optional<std::size_t>(m_phase->value());
    });
}

} // namespace warplens
