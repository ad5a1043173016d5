#pragma once

#include "core/kernel/trace/trace_plan.hpp"

#include <QWidget>

#include <span>

class QComboBox;
class QGridLayout;
class QLabel;
class QToolButton;

namespace warplens {

class FieldRows;
class NamedField;
class Workspace;
namespace trace {
struct Form;
struct Question;
} // namespace trace

/// The launch card. It asks what to trace: the kernel, its template arguments, its launch and its arguments.
class KernelPane : public QWidget {
    Q_OBJECT

public:
    explicit KernelPane(Workspace& workspace);

    /// Takes what has been typed into the fields, as leaving one does.
    void apply();
    /// The height at which it needs no scrolling.
    [[nodiscard]] int comfortableHeight(int width) const;

private:
    void addSection(const QString& title, QWidget* fields);
    void showSection(QWidget* fields, bool isShown);
    NamedField* addField(FieldRows& rows, const QString& objectName, const QString& name, const QString& tip) const;
    [[nodiscard]] QWidget* makeKernelRow();
    void changeLaunches(bool adds);
    [[nodiscard]] std::string takeKernel();

    void refresh();
    void showKernel(const trace::Form& form, const std::string& name);
    void showQuestions(FieldRows& rows, const QString& prefix, std::span<const trace::Question> questions);

    Workspace& m_workspace;
    QGridLayout* m_sections;
    QLabel* m_remark;
    QComboBox* m_kernel;
    QComboBox* m_launch;
    QToolButton* m_remove = nullptr;
    FieldRows* m_template;
    FieldRows* m_arguments;
    NamedField* m_grid = nullptr;
    NamedField* m_block = nullptr;
    NamedField* m_cluster = nullptr;
    NamedField* m_global = nullptr;
    NamedField* m_local = nullptr;
    NamedField* m_shared = nullptr;
    NamedField* m_definitions = nullptr;
    NamedField* m_folders = nullptr;
    std::size_t m_shown = 0;     ///< The launch whose fields these are.
    std::string m_templateOwner; ///< The kernel whose template parameters have fields.
    bool m_wasTracing = false;
};

} // namespace warplens
