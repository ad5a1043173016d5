#pragma once

#include "app/model/recovery.hpp"
#include "core/document/containers.hpp"
#include "core/lang/editing/vocabulary.hpp"

#include <QTabWidget>
#include <QTimer>

namespace warplens {

class GpuSession;
class Preferences;
class Tab;

/// The open documents: opens, saves and closes them, and keeps what is unsaved safe from a crash.
class Tabs : public QTabWidget {
    Q_OBJECT

public:
    Tabs(const Catalogue& catalogue, Preferences& preferences, GpuSession& session);
    Tabs(const Tabs&) = delete;
    Tabs& operator=(const Tabs&) = delete;
    ~Tabs() override;

    /// The current tab. Once a tab has been added, there always is one.
    [[nodiscard]] Tab& current() const { return at(currentIndex()); }
    [[nodiscard]] Tab& at(int index) const;

    Tab& add(const Opened& opened = {}, const QString& path = {});
    /// Brings back the tabs of the last run, or what a crash left.
    void recover();
    /// Closes the tab of that file, unless it has unsaved work.
    void closeUnmodified(const QString& path, const Tab& other);
    /// Goes to the file's tab if it has one. Tells the user if it cannot be opened.
    void openFile(const QString& path);
    void askToOpen();
    /// Shows what the form wrote, in a new tab if the current one belongs to a file.
    void showSource(const QString& source, const QString& view = {});
    /// Shows an example or an atom in the same way, but does not count it as unsaved work.
    void showStockSource(const QString& source, const QString& view);

    /// These are false if the user cancelled, or if saving failed.
    bool save(Tab& tab);
    bool saveAs(Tab& tab);
    bool closeTab(int index);
    /// It keeps all tabs for the next start, and asks about unsaved work only if that fails.
    bool prepareToQuit();

    void setTheme(Theme theme);

Q_SIGNALS:
    /// A tab was added, and is about to become the current one.
    void added(warplens::Tab* tab);
    /// The current tab's title or state may have changed.
    void changed();
    void reported(const QString& message);

private:
    Tab& addEmpty();
    bool write(Tab& tab, const QString& path);
    bool mayDiscard(Tab& tab);
    void showTitle(Tab& tab);
    void noteChange();
    void keepUnsaved();
    /// Writes all tabs out for the next start. Returns false if that fails.
    [[nodiscard]] bool keepAll();

    const Catalogue& m_catalogue;
    Preferences& m_preferences;
    GpuSession& m_session;
    Vocabulary m_vocabulary;
    Theme m_theme = Theme::Light;
    Recovery m_recovery;
    QTimer m_keeping;
    bool m_hasQuit = false;
};

} // namespace warplens
