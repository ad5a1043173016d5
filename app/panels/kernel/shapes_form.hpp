#pragma once

#include <QWidget>

class QCheckBox;
class QLabel;

namespace warplens {

class FieldRows;
class NamedField;
class Workspace;

/// Asks for the shape in which each array of a trace is drawn.
class ShapesForm : public QWidget {
public:
    explicit ShapesForm(Workspace& workspace);

    /// Makes the fields for the present trace, and gives the first one the focus.
    void open();

private:
    void take(const NamedField& field, std::size_t array);

    Workspace& m_workspace;
    FieldRows* m_fields;
    QLabel* m_problem;
    QCheckBox* m_whole;
};

} // namespace warplens
