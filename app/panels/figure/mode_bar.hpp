#pragma once

#include <QWidget>

class QPushButton;
class QTabBar;
class QToolButton;

namespace warplens {

class Verifier;
class Workspace;

/// The top row of a tab: the library, the views and the code, and what can be done with any figure.
class ModeBar : public QWidget {
    Q_OBJECT

public:
    ModeBar(Workspace& workspace, Verifier& verifier);

    [[nodiscard]] bool showsCode() const { return m_showsCode; }
    void setShowsCode(bool isShown);
    /// Leaves the code, and goes to the view of that name.
    void chooseView(std::string_view name);
    /// Says which of the panes beside the figure are open.
    void showPanes(bool hasSource, bool hasInspector);

    [[nodiscard]] const QWidget& libraryButton() const;

Q_SIGNALS:
    void libraryRequested();
    void exportRequested();
    void sourceToggled(bool isShown);
    void inspectorToggled(bool isShown);
    void codeToggled(bool isShown);

private:
    void connectControls();
    void refresh();

    Workspace& m_workspace;
    Verifier& m_verifier;
    QPushButton* m_library;
    QTabBar* m_modes;
    QToolButton* m_source;
    QToolButton* m_inspector;
    QPushButton* m_pin;
    QPushButton* m_export;
    QPushButton* m_verify;
    bool m_showsCode = false;
};

} // namespace warplens
