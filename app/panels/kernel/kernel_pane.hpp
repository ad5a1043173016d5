#pragma once

#include "core/kernel/trace/trace_plan.hpp"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLabel;
class QLineEdit;
class QToolButton;

namespace warplens {

class Workspace;
namespace trace {
struct Form;
struct LaunchForm;
} // namespace trace

/// Asks what to trace: the kernel, its launch and its arguments. An empty field shows the guess that stands in for it.
class KernelPane : public QWidget {
    Q_OBJECT

public:
    explicit KernelPane(Workspace& workspace);

    /// Takes what has been typed into the fields, as leaving one does.
    void apply();

Q_SIGNALS:
    /// A trace has begun.
    void needed();

private:
    [[nodiscard]] QLineEdit* addField(QFormLayout& form, const QString& objectName, const QString& label,
                                      const QString& tip) const;
    [[nodiscard]] QWidget* makeLaunchRow();
    void changeLaunches(bool adds);

    void refresh();
    void showLaunch(const trace::Form& form);
    void showQuestions(const trace::LaunchForm& launch);

    Workspace& m_workspace;
    QCheckBox* m_traces;
    QLabel* m_remark;
    QWidget* m_fields;
    QFormLayout* m_form;
    QFormLayout* m_questions;
    QComboBox* m_launch;
    QToolButton* m_remove = nullptr;
    QComboBox* m_kernel;
    QLineEdit* m_grid = nullptr;
    QLineEdit* m_block = nullptr;
    QLineEdit* m_global = nullptr;
    QLineEdit* m_local = nullptr;
    QLineEdit* m_shared = nullptr;
    QLineEdit* m_definitions = nullptr;
    QLineEdit* m_folders = nullptr;
    QList<QLineEdit*> m_answers;
    std::size_t m_shown = 0; ///< The launch whose fields these are.
    bool m_wasTracing = false;
};

} // namespace warplens
