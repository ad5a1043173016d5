#pragma once

#include <QWidget>

class QLabel;

namespace warplens {

class FindingsList;
class SourceEditor;
class TraceFiles;
class Vocabulary;
class Workspace;

/// The live editor. Errors and warnings are underlined in it and spelt out below it.
class SourcePane : public QWidget {
public:
    SourcePane(Workspace& workspace, const Vocabulary& vocabulary);

    [[nodiscard]] SourceEditor& editor() const { return *m_editor; }

    [[nodiscard]] int comfortableHeight() const;
    void openFindBar();

private:
    void showProblems();
    void revealSubject();

    Workspace& m_workspace;
    TraceFiles* m_files;
    SourceEditor* m_editor;
    QLabel* m_problems;
    FindingsList* m_findings;
    bool m_isExchanging = false; ///< True while text is on its way between the editor and the workspace.
    bool m_wasEdited = false;
    bool m_isNewText = true;            ///< Other text has come in whole, and has not been scrolled to its subject yet.
    bool m_hasChangedSinceMove = false; ///< The text has changed since the caret last moved.
};

} // namespace warplens
