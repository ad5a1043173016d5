#pragma once

#include <QWidget>

class QComboBox;
class QHBoxLayout;
class QLineEdit;
class QPushButton;
class QSpinBox;

namespace warplens {

class Verifier;
class Workspace;

/// The controls above the canvas. Each shows only for input that it applies to.
class FigureBar : public QWidget {
    Q_OBJECT

public:
    FigureBar(Workspace& workspace, Verifier& verifier);

    /// Starts a verification, or cancels the running one.
    void toggleVerification();

Q_SIGNALS:
    void exportRequested();

private:
    /// Adds a control with its label. The control's parent holds both.
    void addField(const QString& label, QWidget* control);
    void connectControls();
    void chooseThread(int thread);
    void showChoices();
    void showView();

    Workspace& m_workspace;
    Verifier& m_verifier;
    QHBoxLayout* m_layout;
    QComboBox* m_colour;
    QSpinBox* m_thread;
    QLineEdit* m_tile;
    QComboBox* m_instruction;
    QPushButton* m_export;
    QPushButton* m_verify;
};

} // namespace warplens
