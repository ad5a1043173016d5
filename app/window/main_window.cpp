#include "app/window/main_window.hpp"

#include "app/canvas/canvas.hpp"
#include "app/export/export_figure.hpp"
#include "app/files/files.hpp"
#include "app/window/atom_list.hpp"
#include "app/window/figure_bar.hpp"
#include "app/window/gpu_panel.hpp"
#include "app/window/inspector.hpp"
#include "app/window/source_pane.hpp"
#include "core/figure/inspection.hpp"

#include <QFileDialog>
#include <QMenuBar>
#include <QMessageBox>
#include <QSplitter>
#include <QStatusBar>
#include <QVBoxLayout>

namespace warplens {
namespace {

constexpr double zoomStep = 1.3;

/// `stretched` takes all the height that the other does not need.
QWidget* stacked(QWidget* upper, QWidget* lower, const QWidget* stretched) {
    auto* const column = new QWidget;
    auto* const layout = new QVBoxLayout(column);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    for (QWidget* widget : {upper, lower}) {
        layout->addWidget(widget, widget == stretched ? 1 : 0);
    }
    return column;
}

QSplitter* splitter(Qt::Orientation orientation, const QList<QWidget*>& panes, const QList<int>& sizes) {
    auto* const split = new QSplitter(orientation);
    split->setHandleWidth(1);
    for (QWidget* pane : panes) {
        split->addWidget(pane);
    }
    split->setStretchFactor(1, 1);
    split->setCollapsible(1, false);
    split->setSizes(sizes);
    return split;
}

} // namespace

MainWindow::MainWindow(Workspace& workspace, WorkerOptions workerOptions)
    : m_workspace(workspace), m_verifier(workspace, std::move(workerOptions)), m_canvas(new Canvas),
      m_atoms(new AtomList(workspace)), m_bar(new FigureBar(workspace, m_verifier)) {
    setWindowTitle("warplens");
    arrangePanes();
    addMenus();
    statusBar()->setSizeGripEnabled(false);

    const auto display = [this] { m_canvas->display(m_workspace.figure(), m_workspace.view()); };
    display();
    connect(&workspace, &Workspace::viewChanged, this, display);
    connect(m_canvas, &Canvas::picked, &workspace, &Workspace::select);
    connect(m_canvas, &Canvas::hovered, this, [this](const Selection& selection) {
        statusBar()->showMessage(
            selection.empty() ? QString() : QString::fromStdString(statusLine(*m_workspace.figure(), selection)));
    });
    connect(m_bar, &FigureBar::exportRequested, this, &MainWindow::exportToFile);
}

void MainWindow::arrangePanes() {
    auto* const source = new SourcePane(m_workspace);
    auto* const inspector = new Inspector(m_workspace);
    auto* const gpuPanel = new GpuPanel(m_workspace, m_verifier);
    QSplitter* const middle = splitter(Qt::Vertical, {source, stacked(m_bar, m_canvas, m_canvas)}, {128, 600});
    setCentralWidget(
        splitter(Qt::Horizontal, {m_atoms, middle, stacked(inspector, gpuPanel, inspector)}, {256, 700, 344}));
    source->setFocus();
    connect(gpuPanel, &GpuPanel::differenceChosen, this, [this](const CellRef& cell) {
        m_workspace.select(selectCell(*m_workspace.figure(), cell));
        m_canvas->reveal(cell);
    });
}

void MainWindow::addMenus() {
    QMenu* const file = menuBar()->addMenu(tr("&File"));
    file->addAction(tr("&Open…"), QKeySequence::Open, this, &MainWindow::openFile);
    file->addAction(tr("&Export…"), QKeySequence("Ctrl+E"), this, &MainWindow::exportToFile);
    file->addSeparator();
    file->addAction(tr("&Quit"), QKeySequence("Ctrl+Q"), this, &QWidget::close);

    QMenu* const view = menuBar()->addMenu(tr("&View"));
    view->addAction(tr("Zoom &In"), this, [this] { m_canvas->zoomBy(zoomStep); })
        ->setShortcuts({QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")});
    view->addAction(tr("Zoom &Out"), QKeySequence::ZoomOut, this, [this] { m_canvas->zoomBy(1 / zoomStep); });
    view->addAction(tr("&Fit"), QKeySequence("Ctrl+0"), m_canvas, &Canvas::fit);
    view->addSeparator();
    view->addAction(tr("&Search Atoms"), QKeySequence::Find, m_atoms, &AtomList::focusSearch);

    menuBar()
        ->addMenu(tr("&GPU"))
        ->addAction(tr("&Verify or Cancel"), QKeySequence("F5"), m_bar, &FigureBar::toggleVerification);
}

void MainWindow::openFile() {
    const QString path = QFileDialog::getOpenFileName(this, tr("Open"));
    if (path.isEmpty()) {
        return;
    }
    try {
        m_workspace.open(readSource(path.toStdString()));
    } catch (const InputError& error) {
        complain(tr("Could not open the file"), error);
    }
}

void MainWindow::exportToFile() {
    if (!m_workspace.figure()) {
        return;
    }
    const QStringList endings{"png", "svg", "pdf", "tex"};
    const QStringList filters{tr("PNG image (*.png)"), tr("SVG drawing (*.svg)"), tr("PDF (*.pdf)"),
                              tr("LaTeX (*.tex)")};
    const QFileInfo last(m_lastExport);
    QFileDialog dialog(this, tr("Export Figure"), last.path());
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setNameFilters(filters);
    dialog.selectNameFilter(filters.value(endings.indexOf(last.suffix())));
    dialog.setDefaultSuffix(last.suffix());
    dialog.selectFile(last.fileName());
    connect(&dialog, &QFileDialog::filterSelected, &dialog,
            [&](const QString& filter) { dialog.setDefaultSuffix(endings.value(filters.indexOf(filter))); });
    if (dialog.exec() != QDialog::Accepted) {
        return;
    }
    const QString path = dialog.selectedFiles().value(0);
    try {
        writeFile(path.toStdString(),
                  exportFigure(*m_workspace.figure(), m_workspace.view(), formatFor(path.toStdString())));
        m_lastExport = path;
        statusBar()->showMessage(tr("Exported %1").arg(path));
    } catch (const InputError& error) {
        complain(tr("Could not export the figure"), error);
    }
}

void MainWindow::complain(const QString& title, const InputError& error) {
    QMessageBox box(QMessageBox::Warning, title, QString::fromStdString(describe(error.diagnostic())), QMessageBox::Ok,
                    this);
    box.setTextFormat(Qt::PlainText);
    box.exec();
}

} // namespace warplens
