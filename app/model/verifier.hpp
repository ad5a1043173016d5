#pragma once

#include "app/model/gpu_session.hpp"
#include "app/model/workspace.hpp"

#include <QObject>

namespace warplens {

/// Verifies the workspace's claim off the UI thread, and puts the evidence into the workspace.
/// Where no GPU answers, the evidence is the recording of that atom, if there is one.
class Verifier : public QObject {
    Q_OBJECT

public:
    Verifier(Workspace& workspace, GpuSession& session);

    /// Starts a run, or cancels the one that is under way.
    void toggle();

    [[nodiscard]] bool isRunning() const { return m_isRunning; }
    /// Why the last run measured nothing; empty if it did, or if there was none.
    [[nodiscard]] const std::string& whyNot() const { return m_whyNot; }
    /// The verification of the figure that is shown. It is null unless there is evidence.
    [[nodiscard]] const std::shared_ptr<const Verification>& result() const { return m_result; }

Q_SIGNALS:
    void started();
    void changed();

private:
    void start();
    /// Ends the current run, whose answer is dropped if it still comes.
    void settle(std::string whyNot, std::shared_ptr<const Verification> result = {});

    Workspace& m_workspace;
    GpuSession& m_session;
    bool m_isRunning = false;
    std::string m_whyNot;
    std::shared_ptr<const Verification> m_result;
    LatestJob m_run;
};

} // namespace warplens
