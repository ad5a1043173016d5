#pragma once

#include <QWidget>

class QLabel;
class QSpinBox;
class QTextBrowser;

namespace warplens {

class Workspace;

/// Shows one thread at the present step of a trace: its indices with the numbers filled in, and its variables.
class WatchPane : public QWidget {
public:
    explicit WatchPane(Workspace& workspace);

private:
    void refresh();

    Workspace& m_workspace;
    QSpinBox* m_thread;
    QLabel* m_who;
    QTextBrowser* m_text;
    QString m_html; ///< What that shows.
};

} // namespace warplens
