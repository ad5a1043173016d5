#pragma once

#include <QWidget>

class QComboBox;
class QHBoxLayout;
class QLabel;
class QLineEdit;
class QPushButton;

namespace warplens {

class TraceBar;
class Verifier;
class Workspace;

/// The controls above the canvas. Each shows only for input that it applies to.
class FigureBar : public QWidget {
    Q_OBJECT

public:
    FigureBar(Workspace& workspace, Verifier& verifier);

    void editFocus();
    [[nodiscard]] TraceBar& trace() const { return *m_trace; }

Q_SIGNALS:
    void exportRequested();

private:
    /// Adds a control with its label. The control's parent holds both.
    void addField(const QString& label, QWidget* control);
    void connectControls();
    void refresh();

    Workspace& m_workspace;
    Verifier& m_verifier;
    QHBoxLayout* m_row;
    QComboBox* m_colour;
    QLineEdit* m_focus;
    QLineEdit* m_tile;
    QPushButton* m_pin;
    QPushButton* m_export;
    QPushButton* m_verify;
    QLabel* m_focusProblem;
    TraceBar* m_trace;
};

} // namespace warplens
