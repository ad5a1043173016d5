#pragma once

#include <QWidget>

#include <string>

class QLabel;
class QPushButton;

namespace warplens {

class ExpressionBox;
class ShortList;
class Workspace;
struct ComposedLayout;
struct MemoryReport;

/// Chooses the layouts and copies whose banks are counted, and lists their costs and the fixes.
class BanksForm : public QWidget {
    Q_OBJECT

public:
    explicit BanksForm(Workspace& workspace);

    void refresh();

Q_SIGNALS:
    void reported(const QString& message);

private:
    void connectControls();
    void showCopies(const MemoryReport* report);
    void showFixes(const MemoryReport* report);
    void copyFix(std::string (*write)(const ComposedLayout&), const QString& language);

    Workspace& m_workspace;
    ExpressionBox* m_shared;
    ExpressionBox* m_global;
    ShortList* m_copies;
    QLabel* m_facts;
    QPushButton* m_search;
    ShortList* m_fixes;
    QLabel* m_remark;
    QPushButton* m_copyCpp;
    QPushButton* m_copyPython;
};

} // namespace warplens
