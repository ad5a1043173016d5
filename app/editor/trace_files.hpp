#pragma once

#include "app/editor/source_editor.hpp"
#include "core/kernel/ptx/source_lines.hpp"

#include <QWidget>

class QStackedWidget;
class QTabBar;

namespace warplens {

class FindBar;
class Workspace;

/// The source's editor with the marks of a trace. If the trace has lines in other files, each gets a tab beside the
/// source's, in which it can be read. The tab follows the step.
class TraceFiles : public QWidget {
public:
    TraceFiles(Workspace& workspace, const Vocabulary& vocabulary);

    [[nodiscard]] SourceEditor& sourceEditor() const { return *m_source; }
    /// The height that its tabs and its find bar take.
    [[nodiscard]] int heightOfBars() const;

    void refresh();
    void showSource();
    void openFindBar();

private:
    void listFiles(const std::vector<std::size_t>& files);
    void showFile(std::size_t file);
    void mark();
    /// Scrolls to a line of the trace, in whichever file it is.
    void reveal(std::int32_t line);
    [[nodiscard]] std::size_t shownFile() const;
    /// The lines of a file that stand for some lines of the trace.
    [[nodiscard]] std::vector<std::int32_t> linesIn(std::size_t file, std::span<const std::int32_t> lines) const;
    [[nodiscard]] LineMarks marksOf(std::size_t file) const;

    Workspace& m_workspace;
    QTabBar* m_tabs;
    QStackedWidget* m_editors;
    SourceEditor* m_source;
    SourceEditor* m_other; ///< It has the file of the last tab that was shown, other than the source's.
    FindBar* m_findInSource;
    FindBar* m_findInOther;
    ptx::SourceLines m_lines;
    std::vector<std::size_t> m_files; ///< For each tab, its file among `m_lines`.
    std::string m_identity;           ///< Of the trace that the tabs are for.
    std::string m_tracedSource;
    std::vector<std::int32_t> m_lit;
};

} // namespace warplens
