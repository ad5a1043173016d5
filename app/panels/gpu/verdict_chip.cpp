#include "app/panels/gpu/verdict_chip.hpp"

#include "app/model/verifier.hpp"
#include "app/widgets/appearance.hpp"

namespace warplens {

VerdictChip::VerdictChip() {
    setObjectName("verdictChip");
    setToolTip(tr("Shows or hides what the GPU said"));
}

void VerdictChip::follow(const Workspace& workspace, const Verifier& verifier) {
    for (const QObject* followed : std::initializer_list<const QObject*>{m_workspace, m_verifier}) {
        if (followed != nullptr) {
            followed->disconnect(this);
        }
    }
    m_workspace = &workspace;
    m_verifier = &verifier;
    connect(&workspace, &Workspace::viewChanged, this, &VerdictChip::refresh);
    connect(&verifier, &Verifier::changed, this, &VerdictChip::refresh);
    refresh();
}

void VerdictChip::refresh() {
    const Colours& colours = coloursOf(m_workspace->view().theme);
    QString words = m_verifier->isRunning() ? tr("Measuring…") : tr("Computed, not measured");
    Rgb colour = m_verifier->whyNot().empty() ? colours.muted : colours.warning;
    if (const std::optional<Evidence>& evidence = m_workspace->view().evidence) {
        const bool isFresh = evidence->source == Evidence::Source::MeasuredNow;
        const QString agreeing = isFresh ? tr("Confirmed on %1") : tr("Agrees with a recording of %1");
        const QString differing = isFresh ? tr("Differs from %1") : tr("Differs from a recording of %1");
        words = (evidence->matches ? agreeing : differing).arg(toMenuText(QString::fromStdString(evidence->device)));
        colour = colours.of(*evidence);
    }
    setText(words);
    const QString sheet =
        QString("QToolButton { color: %1; background: %2; border: none; border-radius: 9px; padding: 1px 7px; }"
                "QToolButton:hover, QToolButton:focus { background: %3; }")
            .arg(cssColour(colour), cssColour(colours.faded(colour, 0.86)), cssColour(colours.faded(colour, 0.74)));
    if (sheet != styleSheet()) {
        setStyleSheet(sheet);
    }
    setVisible(m_workspace->hasCells());
}

} // namespace warplens
