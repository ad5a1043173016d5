#pragma once

#include <QScrollArea>

#include <string>
#include <vector>

class QGridLayout;
class QLabel;
class QLineEdit;

namespace warplens {

class Workspace;
struct Field;

/// A field for each name that the source leaves open. It is hidden while there is none.
class FieldsForm : public QScrollArea {
public:
    enum class Scope : std::uint8_t {
        All,   ///< All open names, one below the other.
        InUse, ///< Only those that the figure needs or that have a value, side by side.
    };

    FieldsForm(Workspace& workspace, Scope scope);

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

    [[nodiscard]] int perRow() const { return m_scope == Scope::All ? 1 : 4; }
    [[nodiscard]] std::vector<Field> fieldsToShow() const;
    [[nodiscard]] Row makeRow(const std::string& name);

    Workspace& m_workspace;
    Scope m_scope;
    QGridLayout* m_form;
    std::vector<Row> m_rows;
};

} // namespace warplens
