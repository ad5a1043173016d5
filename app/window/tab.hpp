#pragma once

#include "app/model/document_file.hpp"
#include "app/model/verifier.hpp"

#include <QPointer>
#include <QWidget>

namespace warplens {

class Canvas;
class FigureArea;
class FigureBar;
class GpuPanel;
class KernelPane;
class LessonBar;
class MemoryPane;
class NamesPane;
class RegisterPane;
class SourceEditor;
class SourcePane;
class Vocabulary;

/// One open document: its source above its figure, and its panes for the window's docks.
class Tab : public QWidget {
    Q_OBJECT

public:
    Tab(const Catalogue& catalogue, const Vocabulary& vocabulary, GpuSession& session, Preferences& preferences);
    Tab(const Tab&) = delete;
    Tab& operator=(const Tab&) = delete;
    ~Tab() override;

    [[nodiscard]] Workspace& workspace() { return m_workspace; }
    [[nodiscard]] Verifier& verifier() { return m_verifier; }
    [[nodiscard]] DocumentFile& file() { return m_file; }

    [[nodiscard]] SourceEditor& editor() const;
    [[nodiscard]] Canvas& canvas() const;
    [[nodiscard]] FigureBar& bar() const { return *m_bar; }
    [[nodiscard]] RegisterPane& registers() const { return *m_registers; }
    [[nodiscard]] LessonBar& lesson() const { return *m_lesson; }
    /// These go wherever the window puts them, and are deleted with the tab.
    [[nodiscard]] QWidget* inspector() const { return m_inspector; }
    [[nodiscard]] GpuPanel* gpuPanel() const;
    [[nodiscard]] NamesPane* names() const;
    [[nodiscard]] MemoryPane* memory() const;
    [[nodiscard]] KernelPane* kernel() const;
    /// Made when it is first asked for.
    [[nodiscard]] QWidget* code();

    /// Selects `target` and brings it into view.
    void goTo(const Selection& target);

Q_SIGNALS:
    /// For the status bar.
    void reported(const QString& message);

private:
    [[nodiscard]] QWidget* makeNotice();
    [[nodiscard]] QWidget* makeTrustBar();
    void makeSidePanes();

    const Catalogue& m_catalogue;
    const Vocabulary& m_vocabulary;
    Workspace m_workspace;
    Verifier m_verifier;
    DocumentFile m_file;
    SourcePane* m_source;
    FigureBar* m_bar;
    FigureArea* m_figures;
    RegisterPane* m_registers;
    LessonBar* m_lesson;
    QPointer<QWidget> m_inspector;
    QPointer<QWidget> m_gpuPanel;
    QPointer<QWidget> m_names;
    QPointer<QWidget> m_memory;
    QPointer<QWidget> m_kernel;
    QPointer<QWidget> m_code;
};

} // namespace warplens
