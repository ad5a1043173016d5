#include "app/window/gpu_panel.hpp"

#include "app/canvas/fonts.hpp"
#include "app/window/appearance.hpp"
#include "app/window/verifier.hpp"
#include "core/drawing/palette.hpp"
#include "core/figure/inspection.hpp"

#include <QLabel>
#include <QListWidget>
#include <QProgressBar>
#include <QVBoxLayout>

namespace warplens {
namespace {

QString line(std::string_view text, Rgb colour, Font face = Font::Regular) {
    return QString("<p style=\"margin: 3px 0; color: %1; font-family: '%2'; font-weight: %3\">%4</p>")
        .arg(cssColour(colour), embeddedFont(face, 12).family(), face == Font::Bold ? "600" : "400", toHtml(text));
}

std::string prospects(const Workspace& workspace) {
    try {
        return "Verify on GPU checks it against " + workspace.claim().atom + " by running the real instruction.";
    } catch (const InputError& error) {
        return "It cannot be verified: " + describe(error.diagnostic()) + ".";
    } catch (const GpuError& error) {
        return std::string("It cannot be verified: ") + error.what() + ".";
    }
}

QString verdictHtml(const Verifier& verifier, const Workspace& workspace) {
    const std::optional<Evidence>& evidence = workspace.view().evidence;
    if (verifier.isRunning()) {
        return line("Measuring…", colours::ink, Font::Bold);
    }
    QString html;
    if (!verifier.whyNot().empty()) {
        html += line("Not measured now: " + verifier.whyNot() + ".", colours::warning, Font::Bold);
    } else if (!evidence) {
        html += line("Not measured", colours::ink, Font::Bold) +
                line("This picture is computed. " + prospects(workspace), colours::softInk);
    }
    if (evidence) {
        html += line(summary(*evidence) + ".", colourOf(*evidence), Font::Bold) +
                line("Checked against " + evidence->atom + "." + (evidence->matches ? " " + caveat(*evidence) : ""),
                     colours::softInk);
    }
    return html;
}

} // namespace

GpuPanel::GpuPanel(const Workspace& workspace, const Verifier& verifier)
    : m_workspace(workspace), m_verifier(verifier), m_verdict(new QLabel), m_progress(new QProgressBar),
      m_differences(new QListWidget) {
    setObjectName("gpuPanel");
    setAttribute(Qt::WA_StyledBackground);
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
    m_differences->setFixedHeight(112);

    auto* const layout = new QVBoxLayout(this);
    layout->setContentsMargins(12, 8, 12, 10);
    layout->addWidget(m_verdict);
    layout->addWidget(m_progress);
    layout->addWidget(m_differences);
    refresh();

    connect(&verifier, &Verifier::changed, this, &GpuPanel::refresh);
    connect(&workspace, &Workspace::evaluated, this, &GpuPanel::refresh);
    connect(m_differences, &QListWidget::currentRowChanged, this, [this](int row) {
        const std::optional<Evidence>& evidence = m_workspace.view().evidence;
        if (evidence && row >= 0 && row < std::ssize(evidence->differences)) {
            Q_EMIT differenceChosen(CellRef(evidence->differences[row].where));
        }
    });
}

void GpuPanel::refresh() {
    const std::optional<Evidence>& evidence = m_workspace.view().evidence;
    m_verdict->setText(verdictHtml(m_verifier, m_workspace));
    m_progress->setVisible(m_verifier.isRunning());
    m_differences->clear();
    if (evidence) {
        for (const Difference& difference : evidence->differences) {
            m_differences->addItem(QString::fromStdString(describe(*m_workspace.figure(), difference)));
        }
    }
    m_differences->setVisible(m_differences->count() > 0);
}

} // namespace warplens
