#pragma once

#include "app/export/export_job.hpp"
#include "app/panels/library/library_pane.hpp"
#include "app/platform/process/worker_process.hpp"

#include <QMainWindow>

class QLabel;
class QMenuBar;

namespace warplens {

class CaptureDialog;
class GpuSession;
class Popover;
class Preferences;
class Tab;
class Tabs;
class VerdictChip;
class ZoomBar;

/// The tabs, with the menus beside them and the status bar below. It has no tab until one is added.
class MainWindow : public QMainWindow {
public:
    /// `theme` overrides the one that the user has chosen.
    MainWindow(const Catalogue& catalogue, Preferences& preferences, WorkerOptions workerOptions,
               std::optional<Theme> theme = {});
    MainWindow(const MainWindow&) = delete;
    MainWindow& operator=(const MainWindow&) = delete;
    ~MainWindow() override;

    [[nodiscard]] Tabs& tabs() const { return *m_tabs; }
    [[nodiscard]] Preferences& preferences() const { return m_preferences; }
    [[nodiscard]] QMenuBar& menus() const { return *m_menus; }

    /// Gives the window the size of the last run, or one that suits the screen.
    void restoreLayout();

    /// Sets the theme. Without one, the window follows the desktop.
    [[nodiscard]] std::optional<Theme> chosenTheme() const { return m_chosenTheme; }
    void chooseTheme(std::optional<Theme> theme);

    void showLibrary(LibraryPane::Section section);
    /// Starts a lesson in a new tab, or in the current one if that has no file and no unsaved work.
    void startLesson(int number);
    void capture();
    void chooseWorker();
    void verifyAll();
    void saveReport();
    void exportFigure();
    /// Copies the whole figure to the clipboard, in the light theme.
    void copyFigure(Format format);

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void applyTheme();
    void adopt(Tab* tab);
    void showCurrentTab();
    void showState();

    const Catalogue& m_catalogue;
    Preferences& m_preferences;
    std::unique_ptr<GpuSession> m_session;
    std::optional<Theme> m_chosenTheme;
    Tabs* m_tabs = nullptr;
    QMenuBar* m_menus = nullptr;
    LibraryPane* m_library = nullptr;
    Popover* m_popover = nullptr;
    CaptureDialog* m_capture = nullptr;
    VerdictChip* m_verdict = nullptr;
    QLabel* m_busy = nullptr;
    ZoomBar* m_zoom = nullptr;
    ExportJob m_copying;
};

} // namespace warplens
