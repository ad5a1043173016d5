#pragma once

#include <QWidget>

class QLabel;
class QPlainTextEdit;

namespace warplens {

class Workspace;

/// The live editor. Errors and warnings are underlined in it and spelt out below it.
class SourcePane : public QWidget {
public:
    explicit SourcePane(Workspace& workspace);

private:
    void showSource();
    void showProblems();

    Workspace& m_workspace;
    QPlainTextEdit* m_editor;
    QLabel* m_problems;
};

} // namespace warplens
