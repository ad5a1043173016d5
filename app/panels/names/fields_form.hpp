#pragma once

#include <QScrollArea>

#include <string>
#include <vector>

class QFormLayout;
class QLabel;
class QLineEdit;

namespace warplens {

class Workspace;

/// A field for each name that the source leaves open. It is hidden while there is none.
class FieldsForm : public QScrollArea {
public:
    explicit FieldsForm(Workspace& workspace);

    void refresh();
    /// Puts the caret in the first field that the subject needs. False if there is none.
    bool focusNeeded();

    [[nodiscard]] QSize sizeHint() const override;

private:
    struct Row {
        std::string name;
        QLabel* label;
        QLineEdit* field;
    };

    [[nodiscard]] Row makeRow(const std::string& name);

    Workspace& m_workspace;
    QFormLayout* m_form;
    std::vector<Row> m_rows;
};

} // namespace warplens
