#pragma once

#include <QWidget>

class QComboBox;
class QHBoxLayout;
class QLabel;
class QLineEdit;
class QPushButton;

namespace warplens {

class FieldsForm;
class NamesPane;
class Popover;
class TraceBar;
class Workspace;

/// The controls above the canvas. Each shows only for input that it applies to.
class FigureBar : public QWidget {
public:
    explicit FigureBar(Workspace& workspace);

    void editFocus();
    /// Goes to a field that the figure needs, or else opens the list of names.
    void editNames();
    [[nodiscard]] NamesPane& names() const { return *m_names; }
    [[nodiscard]] TraceBar& trace() const { return *m_trace; }

private:
    /// Adds a control with its label. The control's parent holds both.
    void addField(const QString& label, QWidget* control);
    void connectControls();
    void showNames();
    void refresh();

    Workspace& m_workspace;
    QHBoxLayout* m_row;
    QComboBox* m_colour;
    QLineEdit* m_focus;
    QLineEdit* m_tile;
    QPushButton* m_name;
    QPushButton* m_compiler;
    NamesPane* m_names;
    Popover* m_popover;
    FieldsForm* m_fields;
    QLabel* m_focusProblem;
    TraceBar* m_trace;
};

} // namespace warplens
