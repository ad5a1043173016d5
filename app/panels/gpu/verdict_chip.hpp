#pragma once

#include <QPointer>
#include <QToolButton>

namespace warplens {

class Verifier;
class Workspace;

/// Says in a few words whether a GPU has checked the figure.
class VerdictChip : public QToolButton {
public:
    VerdictChip();

    void follow(const Workspace& workspace, const Verifier& verifier);

private:
    void refresh();

    QPointer<const Workspace> m_workspace;
    QPointer<const Verifier> m_verifier;
};

} // namespace warplens
