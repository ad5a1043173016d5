#pragma once

#include "app/window/verifier.hpp"

#include <QMainWindow>

namespace warplens {

class AtomList;
class Canvas;
class FigureBar;

/// Arranges the panes around one workspace, and holds the menus.
class MainWindow : public QMainWindow {
public:
    MainWindow(Workspace& workspace, WorkerOptions workerOptions);

private:
    void arrangePanes();
    void addMenus();
    void openFile();
    void exportToFile();
    void complain(const QString& title, const InputError& error);

    Workspace& m_workspace;
    Verifier m_verifier;
    Canvas* m_canvas;
    AtomList* m_atoms;
    FigureBar* m_bar;
    QString m_lastExport = "figure.png";
};

} // namespace warplens
