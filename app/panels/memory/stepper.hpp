#pragma once

#include <QWidget>

class QComboBox;
class QSpinBox;

namespace warplens {

class Workspace;

/// Steps through copies, warps, instructions and phases. Hidden unless banks are drawn.
class Stepper : public QWidget {
public:
    explicit Stepper(Workspace& workspace);

private:
    [[nodiscard]] QSpinBox* addBox(const char* name, const QString& label);
    void refresh();
    void apply();

    Workspace& m_workspace;
    QComboBox* m_copy;
    QSpinBox* m_warp = nullptr;
    QSpinBox* m_instruction = nullptr;
    QSpinBox* m_phase = nullptr;
};

} // namespace warplens
