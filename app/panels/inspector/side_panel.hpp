#pragma once

#include "core/figure/model/view.hpp"

#include <QWidget>

#include <optional>

namespace warplens {

class GpuPanel;
class RegisterPane;
class Verifier;
class Workspace;

/// What stands right of the figure: the inspector, which opens on a selection, and the GPU's verdict. It is hidden
/// while both are closed.
class SidePanel : public QWidget {
    Q_OBJECT

public:
    SidePanel(Workspace& workspace, const Verifier& verifier);

    [[nodiscard]] RegisterPane& registers() const { return *m_registers; }
    [[nodiscard]] GpuPanel& gpu() const { return *m_gpu; }
    [[nodiscard]] bool showsInspector() const { return !m_inspector->isHidden(); }

    /// Opens the inspector for good, or closes it until the selection has been cleared.
    void showInspector(bool isShown);
    /// While this is false, only showInspector() opens it.
    void setFollowsSelection(bool follows);
    void toggleVerdict();

Q_SIGNALS:
    void changed();

private:
    void refresh();

    const Workspace& m_workspace;
    QWidget* m_inspector;
    RegisterPane* m_registers;
    GpuPanel* m_gpu;
    std::optional<bool> m_chosen; ///< What the user chose for the inspector, if anything.
    bool m_followsSelection = true;
};

} // namespace warplens
