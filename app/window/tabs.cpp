#include "app/window/tabs.hpp"

#include "app/editor/source_editor.hpp"
#include "app/model/preferences.hpp"
#include "app/panels/kernel/kernel_pane.hpp"
#include "app/platform/files/files.hpp"
#include "app/platform/files/project_settings.hpp"
#include "app/widgets/appearance.hpp"
#include "app/widgets/dialogs.hpp"
#include "app/window/form_pane.hpp"
#include "app/window/tab.hpp"
#include "core/base/text.hpp"

#include <QFileDialog>
#include <QTabBar>
#include <QToolButton>

namespace warplens {
namespace {

/// How often unsaved work is written out, and so the most typing that a crash can lose.
constexpr int keepingMilliseconds = 1000;

} // namespace

Tabs::Tabs(const Catalogue& catalogue, Preferences& preferences, GpuSession& session)
    : m_catalogue(catalogue), m_preferences(preferences), m_session(session), m_vocabulary(catalogue),
      m_recovery(preferences.recoveryFolder()) {
    setAccessibleName(tr("Documents"));
    tabBar()->setAccessibleName(tr("Documents"));

    tabBar()->setObjectName("documents");
    tabBar()->setDrawBase(false);
    tabBar()->setExpanding(false);
    setTabsClosable(true);
    setMovable(true);
    setElideMode(Qt::ElideNone);
    auto* const plus = new QToolButton;
    plus->setText("+");
    plus->setProperty("flat", true);
    plus->setAccessibleName(tr("New tab"));
    plus->setToolTip(tr("New tab (Ctrl+T)"));
    setCornerWidget(plus);
    m_keeping.setSingleShot(true);
    m_keeping.setInterval(keepingMilliseconds);

    connect(plus, &QToolButton::clicked, this, [this] { add(); });
    connect(&m_keeping, &QTimer::timeout, this, &Tabs::keepUnsaved);
    connect(this, &QTabWidget::tabCloseRequested, this, &Tabs::closeTab);
    connect(this, &QTabWidget::currentChanged, this, &Tabs::changed);
}

Tabs::~Tabs() {
    blockSignals(true);
    while (count() > 0) {
        delete widget(0); // While the vocabulary that it refers to is still there.
    }
}

Tab& Tabs::at(int index) const {
    return *static_cast<Tab*>(widget(index));
}

Tab& Tabs::addEmpty() {
    auto* const tab = new Tab(m_catalogue, m_vocabulary, m_session, m_preferences);
    tab->workspace().setTheme(m_theme);
    Q_EMIT added(tab);
    setCurrentIndex(addTab(tab, {}));
    connect(&tab->file(), &DocumentFile::changed, this, &Tabs::noteChange);
    // A new title repaints the whole window, so it waits for a pause in typing.
    connect(&tab->workspace(), &Workspace::viewRested, tab, [this, tab] { showTitle(*tab); });
    const auto showTitleAtRest = [this, tab] {
        if (tab->workspace().isAtRest() || tabText(indexOf(tab)).isEmpty()) {
            showTitle(*tab);
        }
    };
    connect(&tab->file(), &DocumentFile::changed, tab, showTitleAtRest, Qt::QueuedConnection);
    connect(&tab->workspace(), &Workspace::busyChanged, this, &Tabs::changed);
    connect(tab, &Tab::reported, this, &Tabs::reported);
    tab->setFocus();
    return *tab;
}

Tab& Tabs::add(const Opened& opened, const QString& path) {
    Tab& tab = addEmpty();
    tab.file().adopt(opened, path);
    if (!tab.file().path().isEmpty()) {
        m_preferences.addRecentFile(tab.file().path());
    }
    return tab;
}

void Tabs::recover() {
    for (const UnsavedWork& work : m_recovery.takeOver()) {
        addEmpty().file().recover(work);
    }
    if (count() > 0) {
        setCurrentIndex(std::clamp(m_preferences.value("window/tab").toInt(), 0, count() - 1));
    }
}

void Tabs::closeUnmodified(const QString& path, const Tab& other) {
    for (int index = count() - 1; index >= 0; --index) {
        if (Tab& tab = at(index);
            &tab != &other && !path.isEmpty() && tab.file().path() == path && !tab.file().isModified()) {
            closeTab(index);
        }
    }
}

void Tabs::openFile(const QString& path) {
    const QString canonical = QFileInfo(path).canonicalFilePath();
    for (int index = 0; !canonical.isEmpty() && index < count(); ++index) {
        if (QFileInfo(at(index).file().path()).canonicalFilePath() == canonical) {
            setCurrentIndex(index);
            return;
        }
    }
    try {
        const QFileInfo file(path);
        if (file.exists() && !file.isFile()) {
            throw InputError("it is not an ordinary file");
        }
        Opened opened = openBytes(readBytes(file.absoluteFilePath().toStdString()), path.toStdString());
        grantAccess(opened, file.absolutePath().toStdString(), false);
        addProjectSettings(opened, path.toStdString());
        const bool replacesBlank = current().isBlank();
        const int previous = currentIndex();
        add(opened, path);
        if (replacesBlank) {
            closeTab(previous);
        }
    } catch (const InputError& error) {
        complain(this, tr("Could not open %1").arg(QFileInfo(path).fileName()), error);
    }
}

void Tabs::askToOpen() {
    const QString folder = QFileInfo(m_preferences.recentFiles().value(0)).path();
    for (const QString& path : QFileDialog::getOpenFileNames(
             this, tr("Open"), folder, tr("All files (*);;Documents (*.warplens);;Exported pictures (*.png *.svg)"))) {
        openFile(path);
    }
}

void Tabs::showSource(const QString& source, const QString& view) {
    Recipe recipe{source.toStdString()};
    recipe.view = view.isEmpty() ? recipe.view : view.toStdString();
    if (!current().file().path().isEmpty()) {
        QWidget* const asking = window()->focusWidget();
        const Document document = current().workspace().document();
        add().workspace().open(
            {std::move(recipe), document.colourBy, document.palette, document.focus, {}, {}, document.pinned});
        if (asking != nullptr) {
            asking->setFocus();
        }
    } else {
        current().workspace().replaceRecipe(std::move(recipe));
    }
}

void Tabs::showStockSource(const QString& source, const QString& view) {
    // Text that was typed stays only an Undo away, so closing its tab must still ask.
    const bool isAtStake = current().file().path().isEmpty() && current().file().isModified();
    showSource(source, view);
    current().editor().markAsSample();
    if (!isAtStake && !current().workspace().isPinned()) {
        current().file().markClean();
    }
}

bool Tabs::save(Tab& tab) {
    return tab.file().canSaveInPlace() ? write(tab, tab.file().path()) : saveAs(tab);
}

bool Tabs::saveAs(Tab& tab) {
    const QFileInfo from(tab.file().path().isEmpty() ? m_preferences.recentFiles().value(0) : tab.file().path());
    const QString name = tab.file().path().isEmpty() ? "figure" : from.completeBaseName();
    const QString path = askWhereToSave(this, tr("Save As"), from.dir().filePath(name), tr("Documents"), "warplens");
    if (!path.isEmpty() && !path.endsWith(".warplens", Qt::CaseInsensitive)) {
        // It might be the user's own header, which JSON would ruin.
        complain(this, tr("Could not save %1").arg(QFileInfo(path).fileName()),
                 InputError("a document's name ends in .warplens"));
        return false;
    }
    return !path.isEmpty() && write(tab, path);
}

bool Tabs::write(Tab& tab, const QString& path) {
    tab.form().kernel().apply();
    try {
        tab.file().save(path);
    } catch (const InputError& error) {
        complain(this, tr("Could not save %1").arg(QFileInfo(path).fileName()), error);
        return false;
    }
    showTitle(tab);
    m_preferences.addRecentFile(tab.file().path());
    Q_EMIT reported(tr("Saved %1").arg(tab.file().path()));
    keepUnsaved();
    return true;
}

bool Tabs::mayDiscard(Tab& tab) {
    tab.form().kernel().apply(); // A field counts even if the caret is still in it.
    if (!tab.file().isModified()) {
        return true;
    }
    setCurrentWidget(&tab);
    const Unsaved answer = askAboutUnsaved(this, tab.file().title());
    return answer == Unsaved::Discard || (answer == Unsaved::Save && save(tab));
}

bool Tabs::closeTab(int index) {
    Tab& tab = at(index);
    if (!mayDiscard(tab)) {
        return false;
    }
    if (count() == 1) {
        add();
    }
    removeTab(indexOf(&tab));
    delete &tab;
    keepUnsaved();
    return true;
}

bool Tabs::keepAll() {
    std::vector<UnsavedWork> work;
    for (int index = 0; index < count(); ++index) {
        Tab& tab = at(index);
        tab.form().kernel().apply();
        if (index == currentIndex()) {
            m_preferences.setValue("window/tab", static_cast<int>(work.size()));
        }
        // Samples, lessons and empty tabs are nothing to come back to.
        if (tab.file().isModified() || !tab.file().path().isEmpty()) {
            work.emplace_back(tab.file().unsavedWork()).wasClosed = true;
        }
    }
    try {
        m_recovery.keep(work);
    } catch (const InputError&) {
        return false;
    }
    return m_recovery.keepsAnything();
}

bool Tabs::prepareToQuit() {
    if (keepAll()) {
        m_keeping.stop();
        m_hasQuit = true;
        return true;
    }
    for (int index = 0; index < count(); ++index) {
        if (!mayDiscard(at(index))) {
            return false;
        }
    }
    for (int index = 0; index < count(); ++index) {
        at(index).file().markClean();
    }
    m_keeping.stop();
    m_recovery.keep({});
    return true;
}

void Tabs::setTheme(Theme theme) {
    m_theme = theme;
    for (int index = 0; index < count(); ++index) {
        at(index).workspace().setTheme(theme);
    }
}

void Tabs::showTitle(Tab& tab) {
    const DocumentFile& file = tab.file();
    const int index = indexOf(&tab);
    if (const QString text = toMenuText(file.title()) + (file.isModified() ? " •" : ""); text != tabText(index)) {
        setTabText(index, text);
    }
    setTabToolTip(index, toToolTip(file.path()));
}

void Tabs::noteChange() {
    if (!m_keeping.isActive()) {
        m_keeping.start();
    }
    Q_EMIT changed();
}

void Tabs::keepUnsaved() {
    if (m_hasQuit) {
        return;
    }
    std::vector<UnsavedWork> work;
    for (int index = 0; index < count(); ++index) {
        if (Tab& tab = at(index); tab.file().isModified()) {
            work.push_back(tab.file().unsavedWork());
        }
    }
    try {
        m_recovery.keep(work);
    } catch (const InputError& error) {
        Q_EMIT reported(tr("Unsaved work is not safe from a crash: %1").arg(error.what()));
    }
}

} // namespace warplens
