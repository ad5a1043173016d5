#include "app/window/figure_bar.hpp"

#include "app/window/slicer.hpp"
#include "app/window/verifier.hpp"
#include "core/figure/selection.hpp"

#include <QAbstractItemView>
#include <QComboBox>
#include <QHBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>

namespace warplens {

FigureBar::FigureBar(Workspace& workspace, Verifier& verifier)
    : m_workspace(workspace), m_verifier(verifier), m_layout(new QHBoxLayout(this)), m_colour(new QComboBox),
      m_thread(new QSpinBox), m_tile(new QLineEdit), m_instruction(new QComboBox),
      m_export(new QPushButton(tr("Export…"))), m_verify(new QPushButton(tr("Verify on GPU"))) {
    m_colour->setObjectName("colour");
    m_colour->addItems({tr("auto"), tr("thread"), tr("warp"), tr("value"), tr("register")});
    m_thread->setObjectName("thread");
    m_thread->setSpecialValueText(tr("all"));
    m_thread->setKeyboardTracking(false);
    m_tile->setObjectName("tile");
    m_tile->setPlaceholderText(tr("e.g. 16x8"));
    m_tile->setToolTip(tr("Reads the layout as (thread, value) over a tile of this size"));

    m_tile->setFixedWidth(84);
    m_instruction->setObjectName("instruction");
    m_instruction->setToolTip(tr("A printed block names no instruction. This is the one it is checked against."));
    m_instruction->setPlaceholderText(tr("choose…"));
    m_instruction->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_instruction->setMinimumWidth(120);
    m_export->setObjectName("export");
    m_verify->setObjectName("verify");

    m_layout->setContentsMargins(10, 5, 8, 5);
    m_layout->setSpacing(8);
    addField(tr("Colour"), m_colour);
    addField(tr("Thread"), m_thread);
    addField(tr("Thread/value tile"), m_tile);
    m_layout->addWidget(new Slicer(workspace, this));
    m_layout->addStretch();
    addField(tr("Atom"), m_instruction);
    m_layout->addWidget(m_verify);
    m_layout->addWidget(m_export);
    showChoices();
    showView();
    connectControls();
}

void FigureBar::addField(const QString& label, QWidget* control) {
    auto* const field = new QWidget;
    auto* const row = new QHBoxLayout(field);
    row->setContentsMargins({});
    row->setSpacing(5);
    row->addWidget(new QLabel(label));
    row->addWidget(control);
    control->setAccessibleName(label);
    m_layout->addWidget(field);
}

void FigureBar::connectControls() {
    connect(m_colour, &QComboBox::activated, this,
            [this](int index) { m_workspace.setColourBy(static_cast<ColourBy>(index)); });
    connect(m_thread, &QSpinBox::valueChanged, this, &FigureBar::chooseThread);
    connect(m_tile, &QLineEdit::textEdited, this,
            [this](const QString& text) { m_workspace.setTile(text.toStdString()); });
    connect(m_instruction, &QComboBox::textActivated, this,
            [this](const QString& name) { m_workspace.chooseAtom(name.toStdString()); });
    connect(m_export, &QPushButton::clicked, this, &FigureBar::exportRequested);
    connect(m_verify, &QPushButton::clicked, this, &FigureBar::toggleVerification);
    connect(&m_workspace, &Workspace::evaluated, this, &FigureBar::showChoices);
    connect(&m_workspace, &Workspace::viewChanged, this, &FigureBar::showView);
    connect(&m_verifier, &Verifier::changed, this, [this] {
        m_verify->setMinimumWidth(m_verify->width());
        m_verify->setText(m_verifier.isRunning() ? tr("Cancel") : tr("Verify on GPU"));
    });
}

void FigureBar::toggleVerification() {
    if (m_verifier.isRunning()) {
        m_verifier.cancel();
    } else {
        m_verifier.start();
    }
}

void FigureBar::chooseThread(int thread) {
    const bool isRising = thread > m_workspace.view().selection.thread.value_or(-1);
    m_workspace.select({std::nullopt, nearestThread(*m_workspace.figure(), thread, isRising)});
}

void FigureBar::showChoices() {
    const Figure* const figure = m_workspace.figure().get();
    const bool hasThreads = figure != nullptr && lastThread(*figure) >= 0;
    const QSignalBlocker blocker(m_thread);
    m_thread->setRange(-1, hasThreads ? lastThread(*figure) : -1);
    m_thread->parentWidget()->setVisible(hasThreads);
    m_colour->parentWidget()->setVisible(hasThreads);
    if (const QString tile = QString::fromStdString(m_workspace.tile()); tile != m_tile->text()) {
        m_tile->setText(tile);
    }
    m_tile->parentWidget()->setVisible(m_workspace.acceptsTile());
    m_export->setEnabled(figure != nullptr);

    m_instruction->clear();
    for (const std::string& name : m_workspace.candidates()) {
        m_instruction->addItem(QString::fromStdString(name));
    }
    m_instruction->setCurrentIndex(m_instruction->findText(QString::fromStdString(m_workspace.chosenAtom())));
    m_instruction->view()->setMinimumWidth(m_instruction->sizeHint().width());
    m_instruction->parentWidget()->setVisible(m_instruction->count() > 0);
}

void FigureBar::showView() {
    const QSignalBlocker blocker(m_thread);
    m_thread->setValue(m_workspace.view().selection.thread.value_or(-1));
    m_colour->setCurrentIndex(static_cast<int>(m_workspace.view().colourBy));
}

} // namespace warplens
