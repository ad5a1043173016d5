#include "app/panels/figure/mode_bar.hpp"

#include "app/model/verifier.hpp"
#include "app/widgets/appearance.hpp"
#include "core/views/view_table.hpp"

#include <QHBoxLayout>
#include <QPushButton>
#include <QTabBar>
#include <QToolButton>

#include <algorithm>

namespace warplens {

ModeBar::ModeBar(Workspace& workspace, Verifier& verifier)
    : m_workspace(workspace), m_verifier(verifier), m_library(new QPushButton(tr("Library ▾"))), m_modes(new QTabBar),
      m_source(flatButton("showSource", tr("Source"), tr("Shows or folds away the source (Ctrl+U)"))),
      m_inspector(flatButton("showInspector", tr("Inspector"), tr("Shows or hides the inspector (Ctrl+I)"))),
      m_pin(new QPushButton(tr("Pin"))), m_export(new QPushButton(tr("Export…"))),
      m_verify(new QPushButton(tr("Verify on GPU"))) {
    setObjectName("modeBar");
    setAttribute(Qt::WA_StyledBackground);
    m_library->setObjectName("library");
    m_library->setToolTip(tr("Atoms, examples, the builder and lessons (Ctrl+Shift+F)"));
    m_modes->setObjectName("modes");
    m_modes->setAccessibleName(tr("What to show"));
    m_modes->setUsesScrollButtons(false);
    for (const ViewType* view : viewTypes()) {
        m_modes->setTabToolTip(m_modes->addTab(QString::fromUtf8(view->title)), QString::fromUtf8(view->summary));
    }
    m_modes->setTabToolTip(m_modes->addTab(tr("Code")),
                           tr("Code shows the CUDA, PTX and SASS of a kernel or an atom."));
    m_source->setCheckable(true);
    m_inspector->setCheckable(true);
    m_pin->setObjectName("pin");
    m_pin->setCheckable(true);
    m_pin->setToolTip(tr("Keeps this figure beside the live one, and marks the cells that differ"));
    m_export->setObjectName("export");
    m_verify->setObjectName("verify");
    m_verify->setProperty("primary", true);

    auto* const row = new QHBoxLayout(this);
    row->setContentsMargins(8, 1, 8, 1);
    row->setSpacing(6);
    row->addWidget(m_library);
    row->addSpacing(6);
    row->addWidget(m_modes, 0, Qt::AlignBottom);
    row->addStretch(1);
    row->addWidget(m_source);
    row->addWidget(m_inspector);
    row->addSpacing(10);
    for (QPushButton* button : {m_pin, m_export, m_verify}) {
        row->addWidget(button);
    }
    refresh();
    connectControls();
}

void ModeBar::connectControls() {
    connect(m_library, &QPushButton::clicked, this, &ModeBar::libraryRequested);
    connect(m_modes, &QTabBar::currentChanged, this, [this](int index) {
        index < std::ssize(viewTypes()) ? chooseView(viewTypes()[index]->name) : setShowsCode(true);
    });
    connect(m_source, &QToolButton::clicked, this, &ModeBar::sourceToggled);
    connect(m_inspector, &QToolButton::clicked, this, &ModeBar::inspectorToggled);
    connect(m_pin, &QPushButton::clicked, &m_workspace, &Workspace::setPinned);
    connect(m_export, &QPushButton::clicked, this, &ModeBar::exportRequested);
    connect(m_verify, &QPushButton::clicked, &m_verifier, &Verifier::toggle);
    connect(&m_workspace, &Workspace::busyChanged, this, &ModeBar::refresh);
    connect(&m_verifier, &Verifier::changed, this, [this] {
        m_verify->setMinimumWidth(m_verifier.isRunning() ? m_verify->width() : 0);
        m_verify->setText(m_verifier.isRunning() ? tr("Cancel") : tr("Verify on GPU"));
    });
}

void ModeBar::setShowsCode(bool isShown) {
    if (std::exchange(m_showsCode, isShown) != isShown) {
        Q_EMIT codeToggled(isShown);
    }
    refresh();
}

void ModeBar::chooseView(std::string_view name) {
    if (name != m_workspace.recipe().view) {
        m_workspace.chooseView(name);
    }
    setShowsCode(false);
}

void ModeBar::showPanes(bool hasSource, bool hasInspector) {
    m_source->setChecked(hasSource);
    m_inspector->setChecked(hasInspector);
}

const QWidget& ModeBar::libraryButton() const {
    return *m_library;
}

void ModeBar::refresh() {
    const auto views = viewTypes();
    const auto current =
        m_showsCode ? views.end() : std::ranges::find(views, m_workspace.recipe().view, &ViewType::name);
    const QSignalBlocker blocker(m_modes);
    m_modes->setCurrentIndex(static_cast<int>(current - views.begin()));
    m_pin->setChecked(m_workspace.isPinned());
    m_pin->setEnabled(m_workspace.hasCells() || m_workspace.isPinned());
    m_export->setEnabled(m_workspace.canExport());
    m_verify->setEnabled(m_verifier.isRunning() || m_workspace.canExport());
}

} // namespace warplens
