#pragma once

#include "app/export/export_figure.hpp"
#include "app/platform/process/worker_process.hpp"

#include <QMainWindow>

class QLabel;
class QStackedWidget;

namespace warplens {

class AtomList;
class GpuSession;
class Preferences;
class Tab;
class Tabs;
class ZoomBar;

/// The tabs, and the docks around them. It has no tab until one is added.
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
    [[nodiscard]] QList<QDockWidget*> docks() const {
        return {m_atomsDock,  m_builderDock,   m_namesDock, m_memoryDock,
                m_kernelDock, m_inspectorDock, m_gpuDock,   m_codeDock};
    }

    /// The size and the docks of the last run, or those that suit the screen.
    void restoreLayout();
    void resetDocks();

    /// Nothing stands for the desktop's.
    [[nodiscard]] std::optional<Theme> chosenTheme() const { return m_chosenTheme; }
    void chooseTheme(std::optional<Theme> theme);

    void searchAtoms();
    void showBuilder();
    void showNames();
    void showMemory();
    void showKernel();
    void showCode(bool isShown);
    /// In a tab of its own, unless the current one has nothing to lose.
    void startLesson(int number);
    void chooseWorker();
    void verifyAll();
    void saveReport();
    void exportFigure();
    /// The whole figure on white paper, without asking.
    void copyFigure(Format format);

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    [[nodiscard]] QDockWidget* makeDock(const QString& title, const char* name, QWidget* contents);
    void shrinkGpuDock();
    /// Those of forms need more height than a list does.
    void raiseFormDock(QDockWidget* dock);
    void applyTheme();
    void adopt(Tab* tab);
    void showCurrentTab();
    void showState();
    void fillCodeDock();

    const Catalogue& m_catalogue;
    Preferences& m_preferences;
    std::unique_ptr<GpuSession> m_session;
    std::optional<Theme> m_chosenTheme;
    Tabs* m_tabs = nullptr;
    AtomList* m_atoms = nullptr;
    QStackedWidget* m_inspectors = nullptr;
    QStackedWidget* m_gpuPanels = nullptr;
    QStackedWidget* m_namePanes = nullptr;
    QStackedWidget* m_memoryPanes = nullptr;
    QStackedWidget* m_kernelPanes = nullptr;
    QStackedWidget* m_codePanes = nullptr;
    QDockWidget* m_atomsDock = nullptr;
    QDockWidget* m_builderDock = nullptr;
    QDockWidget* m_namesDock = nullptr;
    QDockWidget* m_memoryDock = nullptr;
    QDockWidget* m_kernelDock = nullptr;
    QDockWidget* m_inspectorDock = nullptr;
    QDockWidget* m_gpuDock = nullptr;
    QDockWidget* m_codeDock = nullptr;
    QLabel* m_busy = nullptr;
    ZoomBar* m_zoom = nullptr;
};

} // namespace warplens
