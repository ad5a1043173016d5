#include "app/panels/gpu/gpu_panel.hpp"

#include "app/model/verifier.hpp"
#include "app/panels/gpu/route_button.hpp"
#include "app/widgets/appearance.hpp"
#include "app/widgets/fonts.hpp"
#include "core/base/display.hpp"
#include "core/base/text.hpp"
#include "core/figure/drawing/colours.hpp"
#include "core/figure/model/inspection.hpp"
#include "core/views/value/value_view.hpp"

#include <QComboBox>
#include <QLabel>
#include <QListWidget>
#include <QProgressBar>
#include <QPushButton>
#include <QVBoxLayout>

namespace warplens {
namespace {

QString line(std::string_view text, Rgb colour, Font face = Font::Regular) {
    return QString("<p style=\"margin: 3px 0; color: %1; font-family: '%2'; font-weight: %3\">%4</p>")
        .arg(cssColour(colour), embeddedFont(face, 12).family(), face == Font::Bold ? "600" : "400", toHtml(text));
}

std::string outlook(const Workspace& workspace) {
    const VerificationPlan plan = workspace.verificationPlan();
    if (!plan.claim && plan.whyNot.empty()) {
        return {};
    }
    return plan.claim ? "Verify on GPU runs " + plan.claim->atom + " to check it."
                      : "It cannot be verified: " + plan.whyNot + ".";
}

std::string detailsOf(const Evidence& evidence) {
    constexpr std::size_t maxListed = 3;
    if (evidence.ofTrace) {
        return evidence.matches ? evidence.scope : join(abridged(evidence.ofTrace->mismatches, maxListed), "\n");
    }
    return (evidence.timings.empty() ? "Checked against " : "Timed ") + evidence.atom + "." +
           (evidence.matches ? " " + caveat(evidence) : "");
}

QString verdictHtml(const Verifier& verifier, const Workspace& workspace) {
    const std::optional<Evidence>& evidence = workspace.view().evidence;
    const Colours& colours = coloursOf(workspace.view().theme);
    if (verifier.isRunning()) {
        return line("Measuring…", colours.ink, Font::Bold);
    }
    QString html;
    if (!verifier.whyNot().empty()) {
        html += line("Not measured now: " + verifier.whyNot() + ".", colours.warning, Font::Bold);
    } else if (!evidence) {
        html += line("Computed, not measured", colours.ink, Font::Bold) + line(outlook(workspace), colours.softInk);
    }
    if (evidence) {
        const std::string timing = timingLine(*workspace.figure(), workspace.view());
        html += line(summary(*evidence) + ".", colours.of(*evidence), Font::Bold) +
                (timing.empty() ? QString() : line(timing, colours.ink)) + line(detailsOf(*evidence), colours.softInk);
    }
    return html;
}

} // namespace

GpuPanel::GpuPanel(Workspace& workspace, const Verifier& verifier)
    : m_workspace(workspace), m_verifier(verifier), m_instruction(new QComboBox), m_verdict(new QLabel),
      m_progress(new QProgressBar), m_differences(new QListWidget),
      m_nextStep(new QPushButton(tr("Use a GPU on Another Machine…"))) {
    setAttribute(Qt::WA_StyledBackground);
    m_nextStep->setObjectName("nextStep");
    setObjectName("gpuPanel");
    m_instruction->setObjectName("instruction");
    m_instruction->setAccessibleName(tr("Instruction to check against"));
    m_instruction->setToolTip(tr("A printed block names no instruction. This is the one it is checked against."));
    m_instruction->setPlaceholderText(tr("Choose the instruction…"));
    m_instruction->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_instruction->setFont(embeddedFont(Font::Regular, 12));
    m_verdict->setObjectName("verdict");
    m_verdict->setFont(embeddedFont(Font::Regular, 12));
    m_verdict->setTextFormat(Qt::RichText);
    m_verdict->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_verdict->setWordWrap(true);
    m_verdict->setMinimumWidth(200);
    m_progress->setRange(0, 0);
    m_progress->setFixedHeight(6);
    m_differences->setObjectName("differences");
    m_differences->setAccessibleName(tr("Cells that differ"));
    m_differences->setFont(embeddedFont(Font::Regular, 12));
    m_differences->setFixedHeight(110);

    auto* const layout = new QVBoxLayout(this);
    layout->setContentsMargins(12, 8, 10, 8);
    layout->setSpacing(4);
    layout->addWidget(m_instruction);
    layout->addWidget(new RouteButton(workspace));
    layout->addWidget(m_verdict);
    layout->addWidget(m_progress);
    layout->addWidget(m_differences);
    layout->addWidget(m_nextStep);
    layout->addStretch();
    m_instruction->hide();
    m_differences->hide();
    refresh();

    connect(m_nextStep, &QPushButton::clicked, this, &GpuPanel::workerRequested);
    connect(&verifier, &Verifier::changed, this, &GpuPanel::refresh);
    connect(&verifier, &Verifier::changed, this, &GpuPanel::showDifferences);
    connect(&workspace, &Workspace::viewChanged, this, &GpuPanel::refresh);

    connect(&workspace, &Workspace::evaluated, this, &GpuPanel::showInstructions);
    connect(m_instruction, &QComboBox::textActivated, this,
            [this](const QString& name) { m_workspace.chooseAtom(name.toStdString()); });
    connect(m_differences, &QListWidget::currentRowChanged, this, [this](int row) {
        const std::optional<Evidence>& evidence = m_workspace.view().evidence;
        if (evidence && row >= 0 && row < std::ssize(evidence->differences)) {
            Q_EMIT differenceChosen(CellRef(evidence->differences[row].where));
        }
    });
}

void GpuPanel::refresh() {
    m_verdict->setText(verdictHtml(m_verifier, m_workspace));
    m_progress->setVisible(m_verifier.isRunning());
    m_nextStep->setVisible(!m_verifier.whyNot().empty() && m_workspace.verificationPlan().claim);
}

void GpuPanel::showInstructions() {
    if (m_instruction->count() > 0) {
        m_instruction->clear();
    }
    const auto* const value = m_workspace.result().analysisAs<ValueAnalysis>();
    for (const std::string& name : value != nullptr ? value->candidates : std::vector<std::string>()) {
        m_instruction->addItem(QString::fromStdString(name));
    }
    m_instruction->setCurrentIndex(m_instruction->findText(QString::fromStdString(m_workspace.recipe().atom)));
    m_instruction->setVisible(m_instruction->count() > 0);
}

void GpuPanel::showDifferences() {
    const std::optional<Evidence>& evidence = m_workspace.view().evidence;
    m_differences->clear();
    if (evidence) {
        constexpr std::size_t maxListed = 2000;
        for (const Difference& difference :
             std::span(evidence->differences).first(std::min(evidence->differences.size(), maxListed))) {
            m_differences->addItem(QString::fromStdString(describe(*m_workspace.figure(), difference)));
        }
        if (evidence->differences.size() > maxListed) {
            m_differences->addItem(
                tr("and %1 more; Save Report lists them").arg(evidence->differences.size() - maxListed));
            m_differences->item(maxListed)->setFlags(Qt::NoItemFlags);
        }
    }
    m_differences->setVisible(m_differences->count() > 0);
}

} // namespace warplens
