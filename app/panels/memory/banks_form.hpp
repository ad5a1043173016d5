#pragma once

#include "core/lang/source/dialect.hpp"

#include <QWidget>

class QFormLayout;
class QLabel;
class QPushButton;

namespace warplens {

class ExpressionBox;
class ShortList;
class Workspace;
struct MemoryReport;

/// Chooses the layouts and copies whose banks are counted, and lists their costs and the fixes.
class BanksForm : public QWidget {
    Q_OBJECT

public:
    explicit BanksForm(Workspace& workspace);

    void refresh();

Q_SIGNALS:
    void reported(const QString& message);
    /// A fix was written into the source at that line.
    void applied(int line);

private:
    void connectControls();
    void connectCopies(ShortList* list);
    void showCopies(const MemoryReport* report);
    void showFixes(const MemoryReport* report);
    /// The number of the previewed fix among the report's layouts, or else of the best. It is 0 if there is no fix.
    [[nodiscard]] std::size_t chosenFix() const;
    /// Copies one of the fix's two spellings.
    void copyFix(std::size_t spelling);
    void apply();

    Workspace& m_workspace;
    QFormLayout* m_fields;
    ExpressionBox* m_shared;
    ExpressionBox* m_global;
    ShortList* m_writers;
    ShortList* m_readers;
    QLabel* m_facts;
    QPushButton* m_search;
    ShortList* m_fixes;
    QLabel* m_remark;
    QPushButton* m_apply;
    QPushButton* m_copyFirst;
    QPushButton* m_copySecond;
};

} // namespace warplens
