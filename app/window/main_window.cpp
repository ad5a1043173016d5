#include "app/window/main_window.hpp"

#include "app/export/clipboard.hpp"
#include "app/export/export_dialog.hpp"
#include "app/model/preferences.hpp"
#include "app/panels/figure/mode_bar.hpp"
#include "app/panels/figure/zoom_bar.hpp"
#include "app/panels/gpu/gpu_panel.hpp"
#include "app/panels/gpu/verdict_chip.hpp"
#include "app/panels/inspector/side_panel.hpp"
#include "app/panels/library/atom_list.hpp"
#include "app/panels/library/builder_form.hpp"
#include "app/panels/library/lesson_column.hpp"
#include "app/panels/library/start_panel.hpp"
#include "app/platform/files/files.hpp"
#include "app/widgets/appearance.hpp"
#include "app/widgets/dialogs.hpp"
#include "app/widgets/popover.hpp"
#include "app/window/capture_dialog.hpp"
#include "app/window/menus.hpp"
#include "app/window/tab.hpp"
#include "app/window/tabs.hpp"
#include "app/window/verify_all_dialog.hpp"
#include "app/window/worker_dialog.hpp"

#include <QCloseEvent>
#include <QLabel>
#include <QMenuBar>
#include <QMimeData>
#include <QScreen>
#include <QStatusBar>

namespace warplens {
namespace {

constexpr QSize preferredSize(1500, 980);

std::optional<Theme> storedTheme(const Preferences& preferences) {
    const std::string name = preferences.value("theme").toString().toStdString();
    return std::ranges::count(themeNames.words, name) > 0 ? std::optional(themeNames.parse(name)) : std::nullopt;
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

    // One row for menus and tabs leaves a laptop more height for the figure.
    m_menus = new QMenuBar;
    m_menus->setContentsMargins(0, 0, 18, 0);
    m_tabs->setCornerWidget(m_menus, Qt::TopLeftCorner);
    m_library = new LibraryPane(catalogue);
    m_popover = new Popover("libraryPopover", m_library, {380, 560}, this);
    m_verdict = new VerdictChip;
    m_busy = new QLabel(tr("Working…"));
    m_busy->setObjectName("busy");
    m_zoom = new ZoomBar;
    statusBar()->setSizeGripEnabled(false);
    statusBar()->addPermanentWidget(m_busy);
    statusBar()->addPermanentWidget(m_verdict);
    statusBar()->addPermanentWidget(m_zoom);
    addMenus(*this);

    connect(m_tabs, &Tabs::added, this, &MainWindow::adopt);
    connect(m_tabs, &Tabs::currentChanged, this, &MainWindow::showCurrentTab);
    connect(m_tabs, &Tabs::changed, this, &MainWindow::showState);
    connect(m_tabs, &Tabs::reported, this, [this](const QString& message) {
        statusBar()->showMessage(
            fontMetrics().elidedText(message, Qt::ElideRight, width() - m_zoom->width() - m_verdict->width() - 24));
    });
    connect(m_verdict, &VerdictChip::clicked, this, [this] { m_tabs->current().side().toggleVerdict(); });
    connect(&m_library->atoms(), &AtomList::chosen, m_tabs, &Tabs::showStockSource);
    connect(&m_library->builder(), &BuilderForm::written, m_tabs,
            [this](const QString& source) { m_tabs->showSource(source); });
    connect(m_library, &LibraryPane::lessonChosen, this, &MainWindow::startLesson);
    connect(m_library, &LibraryPane::done, m_popover, &QWidget::hide);
}

MainWindow::~MainWindow() {
    delete m_tabs; // The tabs go first, since they use the GPU's session.
}

void MainWindow::restoreLayout() {
    if (!restoreGeometry(m_preferences.value("window/geometry").toByteArray())) {
        const QSize fitting = preferredSize.boundedTo(screen()->availableSize() * 0.96);
        resize(fitting);
        setWindowState(fitting == preferredSize ? Qt::WindowNoState : Qt::WindowMaximized);
    }
}

void MainWindow::chooseTheme(std::optional<Theme> theme) {
    m_chosenTheme = theme;
    m_preferences.setValue("theme", theme ? QString::fromStdString(std::string(themeNames[*theme])) : "system");
    applyTheme();
}

void MainWindow::applyTheme() {
    const Theme theme = m_chosenTheme.value_or(systemTheme());
    applyAppearance(*this, theme);
    if (m_tabs != nullptr) {
        m_tabs->setTheme(theme);
    }
}

void MainWindow::adopt(Tab* tab) {
    const auto opening = [this](LibraryPane::Section section) { return [this, section] { showLibrary(section); }; };
    connect(&tab->modes(), &ModeBar::libraryRequested, this, opening(LibraryPane::Section::Atoms));
    connect(&tab->modes(), &ModeBar::exportRequested, this, &MainWindow::exportFigure);
    connect(&tab->start(), &StartPanel::openChosen, m_tabs, &Tabs::askToOpen, Qt::QueuedConnection);
    connect(&tab->start(), &StartPanel::buildChosen, this, opening(LibraryPane::Section::Builder));
    connect(&tab->start(), &StartPanel::learnChosen, this, opening(LibraryPane::Section::Lessons));
    connect(&tab->lesson(), &LessonColumn::finished, this, opening(LibraryPane::Section::Lessons));
    connect(&tab->side().gpu(), &GpuPanel::workerRequested, this, &MainWindow::chooseWorker);
}

void MainWindow::showCurrentTab() {
    Tab& tab = m_tabs->current();
    m_verdict->follow(tab.workspace(), tab.verifier());
    m_zoom->follow(tab.canvas());
    statusBar()->clearMessage();
}

void MainWindow::showState() {
    Tab& tab = m_tabs->current();
    // Qt puts its mark for unsaved changes at [*], and takes a doubled one literally.
    setWindowTitle(tab.file().title().replace("[*]", "[*][*]") + "[*] – warplens");
    setWindowModified(tab.file().isModified());
    m_busy->setVisible(tab.workspace().isBusy());
    m_library->atoms().follow(tab.workspace().source());
}

void MainWindow::showLibrary(LibraryPane::Section section) {
    m_popover->showBelow(m_tabs->current().modes().libraryButton());
    m_library->open(section);
}

void MainWindow::startLesson(int number) {
    Tab& current = m_tabs->current();
    const bool isFree = current.file().path().isEmpty() && !current.file().isModified();
    (isFree ? current : m_tabs->add()).lesson().start(builtInLessons().at(number));
}

void MainWindow::chooseWorker() {
    WorkerDialog(*m_session, this).exec();
}

void MainWindow::capture() {
    m_capture = m_capture != nullptr ? m_capture : new CaptureDialog(*m_tabs, m_catalogue, this);
    m_capture->present();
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
    if (tab.workspace().canExport()) {
        ExportDialog dialog(tab.workspace(), m_preferences, tab.file().path(), this);
        dialog.exec();
        statusBar()->showMessage(dialog.outcome());
    }
}

void MainWindow::copyFigure(Format format) {
    const Workspace& workspace = m_tabs->current().workspace();
    if (workspace.canExport()) {
        View view = workspace.view();
        view.theme = Theme::Light;
        statusBar()->showMessage(tr("Copying the figure…"));
        m_copying.run(
            workspace.figure(), view, {format, {}, LatexForm::Fragment},
            [this, format](const Exported& exported) {
                copyToClipboard(exported.bytes, format);
                statusBar()->showMessage(tr("Copied the figure. %1").arg(QString::fromStdString(exported.remark)));
            },
            [this](const Diagnostic& error) { statusBar()->showMessage(QString::fromStdString(describe(error))); });
    }
}

void MainWindow::closeEvent(QCloseEvent* event) {
    event->setAccepted(m_tabs->prepareToQuit());
    m_preferences.setValue("window/geometry", saveGeometry());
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
    // This is deferred, so that a message box does not keep the program that is dragging waiting.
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
