#include "app/window/main_window.hpp"

#include "app/export/clipboard.hpp"
#include "app/export/export_dialog.hpp"
#include "app/model/preferences.hpp"
#include "app/panels/figure/figure_bar.hpp"
#include "app/panels/figure/zoom_bar.hpp"
#include "app/panels/gpu/gpu_panel.hpp"
#include "app/panels/kernel/kernel_pane.hpp"
#include "app/panels/library/atom_list.hpp"
#include "app/panels/library/builder_form.hpp"
#include "app/panels/library/lesson_bar.hpp"
#include "app/panels/memory/memory_pane.hpp"
#include "app/panels/names/names_pane.hpp"
#include "app/platform/files/files.hpp"
#include "app/widgets/appearance.hpp"
#include "app/widgets/dialogs.hpp"
#include "app/window/menus.hpp"
#include "app/window/tab.hpp"
#include "app/window/tabs.hpp"
#include "app/window/verify_all_dialog.hpp"
#include "app/window/worker_dialog.hpp"

#include <QCloseEvent>
#include <QDockWidget>
#include <QLabel>
#include <QMimeData>
#include <QScreen>
#include <QStackedWidget>
#include <QStatusBar>
#include <QTabBar>

namespace warplens {
namespace {

constexpr QSize preferredSize(1500, 980);

std::optional<Theme> storedTheme(const Preferences& preferences) {
    const std::string name = preferences.value("theme").toString().toStdString();
    return std::ranges::count(themeNames.words, name) > 0 ? std::optional(themeNames.parse(name)) : std::nullopt;
}

void bringForward(QDockWidget& dock) {
    dock.show();
    dock.raise();
}

} // namespace

MainWindow::MainWindow(const Catalogue& catalogue, Preferences& preferences, WorkerOptions workerOptions,
                       std::optional<Theme> theme)
    : m_catalogue(catalogue), m_preferences(preferences),
      m_session(std::make_unique<GpuSession>(preferences, std::move(workerOptions))),
      m_chosenTheme(theme ? theme : storedTheme(preferences)) {
    applyTheme(); // Before there are widgets to restyle.
    m_tabs = new Tabs(catalogue, preferences, *m_session);
    applyTheme();
    setCentralWidget(m_tabs);
    setAcceptDrops(true);
    resize(preferredSize);

    m_atoms = new AtomList(catalogue);
    auto* const builder = new BuilderForm(catalogue);
    m_inspectors = new QStackedWidget;
    m_gpuPanels = new QStackedWidget;
    m_namePanes = new QStackedWidget;
    m_memoryPanes = new QStackedWidget;
    m_kernelPanes = new QStackedWidget;
    m_atomsDock = makeDock(tr("Atoms"), "atomsDock", m_atoms);
    m_builderDock = makeDock(tr("Build"), "builderDock", builder);
    m_namesDock = makeDock(tr("Names"), "namesDock", m_namePanes);
    m_memoryDock = makeDock(tr("Memory"), "memoryDock", m_memoryPanes);
    m_kernelDock = makeDock(tr("Kernel"), "kernelDock", m_kernelPanes);
    m_inspectorDock = makeDock(tr("Inspector"), "inspectorDock", m_inspectors);
    m_gpuDock = makeDock(tr("GPU"), "gpuDock", m_gpuPanels);
    m_codePanes = new QStackedWidget;
    m_codeDock = makeDock(tr("Code"), "codeDock", m_codePanes);
    resetDocks();

    m_busy = new QLabel(tr("Working…"));
    m_busy->setObjectName("busy");
    m_zoom = new ZoomBar;
    statusBar()->setSizeGripEnabled(false);
    statusBar()->addPermanentWidget(m_busy);
    statusBar()->addPermanentWidget(m_zoom);
    addMenus(*this);

    connect(m_tabs, &Tabs::added, this, &MainWindow::adopt);
    connect(m_tabs, &Tabs::currentChanged, this, &MainWindow::showCurrentTab);
    connect(m_tabs, &Tabs::changed, this, &MainWindow::showState);
    connect(m_tabs, &Tabs::reported, this, [this](const QString& message) {
        statusBar()->showMessage(fontMetrics().elidedText(message, Qt::ElideRight, width() - m_zoom->width() - 16));
    });
    connect(m_codeDock, &QDockWidget::visibilityChanged, this, &MainWindow::fillCodeDock);
    connect(m_atoms, &AtomList::chosen, m_tabs, &Tabs::showStockSource);
    connect(m_builderDock, &QDockWidget::visibilityChanged, builder, [builder](bool isVisible) {
        if (isVisible) {
            builder->prepare();
        }
    });
    connect(builder, &BuilderForm::written, m_tabs, [this](const QString& source) { m_tabs->showSource(source); });
}

MainWindow::~MainWindow() {
    m_codeDock->disconnect(this);
    delete m_tabs; // First, since their panes are in the docks.
}

QDockWidget* MainWindow::makeDock(const QString& title, const char* name, QWidget* contents) {
    auto* const dock = new QDockWidget(title, this);
    dock->setObjectName(name);
    dock->setFeatures(QDockWidget::DockWidgetClosable | QDockWidget::DockWidgetMovable);
    dock->setWidget(contents);
    return dock;
}

void MainWindow::resetDocks() {
    for (QDockWidget* dock : docks()) {
        removeDockWidget(dock);
        const Qt::DockWidgetArea side =
            dock == m_inspectorDock || dock == m_gpuDock ? Qt::RightDockWidgetArea : Qt::LeftDockWidgetArea;
        addDockWidget(dock == m_codeDock ? Qt::BottomDockWidgetArea : side, dock);
        dock->setVisible(dock != m_codeDock);
    }
    tabifyDockWidget(m_atomsDock, m_builderDock);
    tabifyDockWidget(m_namesDock, m_memoryDock);
    tabifyDockWidget(m_memoryDock, m_kernelDock);
    m_atomsDock->raise();
    m_namesDock->raise();
    resizeDocks({m_atomsDock, m_inspectorDock}, {264, 344}, Qt::Horizontal);
    resizeDocks({m_atomsDock, m_namesDock}, {450, 550}, Qt::Vertical);
    shrinkGpuDock();
    for (QTabBar* bar : findChildren<QTabBar*>(Qt::FindDirectChildrenOnly)) {
        bar->setAccessibleName(tr("Panels"));
        bar->setDrawBase(false);
    }
}

void MainWindow::shrinkGpuDock() {
    if (dockWidgetArea(m_gpuDock) == dockWidgetArea(m_inspectorDock) && tabifiedDockWidgets(m_gpuDock).isEmpty()) {
        resizeDocks({m_inspectorDock, m_gpuDock}, {10'000, 1}, Qt::Vertical);
    }
}

void MainWindow::raiseFormDock(QDockWidget* dock) {
    constexpr int comfortableHeight = 440;
    bringForward(*dock);
    // Later, since a dock that was behind another has no size yet.
    QTimer::singleShot(0, this, [this, dock] {
        if (dock->height() < comfortableHeight) {
            resizeDocks({dock}, {comfortableHeight}, Qt::Vertical);
        }
    });
}

void MainWindow::restoreLayout() {
    if (!restoreGeometry(m_preferences.value("window/geometry").toByteArray())) {
        const QSize fitting = preferredSize.boundedTo(screen()->availableSize() * 0.96);
        resize(fitting);
        setWindowState(fitting == preferredSize ? Qt::WindowNoState : Qt::WindowMaximized);
    }
    restoreState(m_preferences.value("window/docks").toByteArray());
    if (m_tabs->count() > 0 && m_tabs->current().workspace().recipe().view != defaultView) {
        raiseFormDock(m_tabs->current().workspace().isTracing() ? m_kernelDock : m_memoryDock);
    }
}

void MainWindow::chooseTheme(std::optional<Theme> theme) {
    m_chosenTheme = theme;
    m_preferences.setValue("theme", theme ? QString::fromStdString(std::string(themeNames[*theme])) : "system");
    applyTheme();
}

void MainWindow::applyTheme() {
    const Theme theme = m_chosenTheme.value_or(systemTheme());
    applyAppearance(theme);
    if (m_tabs != nullptr) {
        m_tabs->setTheme(theme);
    }
}

void MainWindow::adopt(Tab* tab) {
    m_inspectors->addWidget(tab->inspector());
    m_gpuPanels->addWidget(tab->gpuPanel());
    m_namePanes->addWidget(tab->names());
    m_memoryPanes->addWidget(tab->memory());
    connect(tab->memory(), &MemoryPane::needed, this, [this] { raiseFormDock(m_memoryDock); });
    m_kernelPanes->addWidget(tab->kernel());
    connect(tab->kernel(), &KernelPane::needed, this, [this] { raiseFormDock(m_kernelDock); });
    connect(tab->gpuPanel(), &GpuPanel::heightChanged, this, &MainWindow::shrinkGpuDock, Qt::QueuedConnection);
    connect(&tab->lesson(), &LessonBar::lessonChosen, this, &MainWindow::startLesson);
    connect(&tab->lesson(), &LessonBar::codeWanted, this, &MainWindow::showCode);
    connect(&tab->bar(), &FigureBar::exportRequested, this, &MainWindow::exportFigure);
    connect(&tab->verifier(), &Verifier::started, this, [this] { bringForward(*m_gpuDock); });
}

void MainWindow::showCurrentTab() {
    const Tab& tab = m_tabs->current();
    m_inspectors->setCurrentWidget(tab.inspector());
    m_gpuPanels->setCurrentWidget(tab.gpuPanel());
    m_namePanes->setCurrentWidget(tab.names());
    m_memoryPanes->setCurrentWidget(tab.memory());
    m_kernelPanes->setCurrentWidget(tab.kernel());
    fillCodeDock();
    m_zoom->follow(tab.canvas());
    statusBar()->clearMessage();
}

void MainWindow::showState() {
    Tab& tab = m_tabs->current();
    // Qt puts its mark for unsaved changes at [*], and takes a doubled one literally.
    setWindowTitle(tab.file().title().replace("[*]", "[*][*]") + "[*] – warplens");
    setWindowModified(tab.file().isModified());
    m_busy->setVisible(tab.workspace().isBusy());
    m_atoms->follow(tab.workspace().source());
}

void MainWindow::searchAtoms() {
    bringForward(*m_atomsDock);
    m_atoms->focusSearch();
}

void MainWindow::showBuilder() {
    bringForward(*m_builderDock);
    m_builderDock->widget()->setFocus();
}

void MainWindow::showNames() {
    bringForward(*m_namesDock);
    m_tabs->current().names()->takeFocus();
}

void MainWindow::showMemory() {
    bringForward(*m_memoryDock);
    m_tabs->current().memory()->setFocus();
}

void MainWindow::showKernel() {
    bringForward(*m_kernelDock);
    m_tabs->current().kernel()->setFocus();
}

void MainWindow::fillCodeDock() {
    if (m_tabs->count() > 0 && !m_codeDock->isHidden()) {
        QWidget* const pane = m_tabs->current().code();
        m_codePanes->setCurrentIndex(m_codePanes->indexOf(pane) >= 0 ? m_codePanes->indexOf(pane)
                                                                     : m_codePanes->addWidget(pane));
    }
}

void MainWindow::showCode(bool isShown) {
    if (isShown == m_codeDock->isHidden()) {
        m_codeDock->setVisible(isShown);
        resizeDocks({m_codeDock}, {height() / 3}, Qt::Vertical);
    }
}

void MainWindow::startLesson(int number) {
    Tab& current = m_tabs->current();
    const bool isFree = current.file().path().isEmpty() && !current.file().isModified();
    (isFree ? current : m_tabs->add()).lesson().start(builtInLessons().at(number));
}

void MainWindow::chooseWorker() {
    WorkerDialog(*m_session, this).exec();
}

void MainWindow::verifyAll() {
    VerifyAllDialog(*m_session, m_catalogue, this).exec();
}

void MainWindow::saveReport() {
    Tab& tab = m_tabs->current();
    // Held here, since the file may be reloaded while the user is asked.
    const std::shared_ptr<const Verification> result = tab.verifier().result();
    const std::shared_ptr<const Figure> figure = tab.workspace().figure();
    if (result) {
        warplens::saveReport(this, *result, figure.get(), tab.workspace().headerFiles() << tab.file().path());
    } else {
        statusBar()->showMessage(tr("There is no report until the figure has been verified."));
    }
}

void MainWindow::exportFigure() {
    Tab& tab = m_tabs->current();
    if (tab.workspace().hasCells()) {
        ExportDialog dialog(tab.workspace(), m_preferences, tab.file().path(), this);
        dialog.exec();
        statusBar()->showMessage(dialog.outcome());
    }
}

void MainWindow::copyFigure(Format format) {
    const Workspace& workspace = m_tabs->current().workspace();
    if (workspace.hasCells()) {
        const WaitCursor waiting;
        View view = workspace.view();
        view.theme = Theme::Light;
        const auto [bytes, remark] =
            warplens::exportFigure(*workspace.figure(), view, {format, {}, LatexForm::Fragment});
        copyToClipboard(bytes, format);
        statusBar()->showMessage(tr("Copied the figure. %1").arg(QString::fromStdString(remark)));
    }
}

void MainWindow::closeEvent(QCloseEvent* event) {
    event->setAccepted(m_tabs->prepareToQuit());
    m_preferences.setValue("window/geometry", saveGeometry());
    m_preferences.setValue("window/docks", saveState());
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    const QMimeData& dragged = *event->mimeData();
    if (dragged.hasUrls() ? std::ranges::any_of(dragged.urls(), &QUrl::isLocalFile) : dragged.hasText()) {
        event->setDropAction(Qt::CopyAction); // A move would take the text or the file from where it was.
        event->accept();
    }
}

void MainWindow::dropEvent(QDropEvent* event) {
    event->setDropAction(Qt::CopyAction);
    event->accept();
    // Later, lest a message box keep the program that is dragging waiting.
    QTimer::singleShot(0, this, [this, urls = event->mimeData()->urls(), text = event->mimeData()->text()] {
        for (const QUrl& url : urls) {
            if (url.isLocalFile()) {
                m_tabs->openFile(url.toLocalFile());
            }
        }
        try {
            if (urls.isEmpty()) {
                Opened opened = openBytes(text.toStdString());
                grantAccess(opened, "", false);
                m_tabs->add(opened);
            }
        } catch (const InputError& error) {
            complain(this, tr("Could not open the dropped text"), error);
        }
    });
}

} // namespace warplens
