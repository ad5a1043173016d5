#pragma once

#include <QPushButton>

namespace warplens {

class Workspace;

/// Chooses among the source's names the shared-memory layouts and the copies that a verification goes through.
class RouteButton : public QPushButton {
public:
    explicit RouteButton(Workspace& workspace);

private:
    void refresh();
    void fillMenu();

    Workspace& m_workspace;
};

} // namespace warplens
