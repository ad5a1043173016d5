#pragma once

#include <QTextBrowser>

namespace warplens {

class Workspace;

/// Explains the selection, and shows the figure's notes.
class Inspector : public QTextBrowser {
public:
    explicit Inspector(const Workspace& workspace);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();

    const Workspace& m_workspace;
    QString m_html;
};

} // namespace warplens
