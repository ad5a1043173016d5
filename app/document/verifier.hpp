#pragma once

#include "app/document/workspace.hpp"
#include "app/process/worker_process.hpp"

#include <QObject>
#include <QThreadPool>

#include <stop_token>
#include <string>

namespace warplens {

/// Verifies the workspace's claim off the UI thread, and puts the evidence into the workspace.
/// Where no GPU answers, the evidence is the recording of that atom, if there is one.
class Verifier : public QObject {
    Q_OBJECT

public:
    Verifier(Workspace& workspace, WorkerOptions options);
    Verifier(const Verifier&) = delete;
    Verifier& operator=(const Verifier&) = delete;
    ~Verifier() override;

    /// Starts a run, or cancels the one that is under way.
    void toggle();

    [[nodiscard]] bool isRunning() const { return m_isRunning; }
    /// Why the last run measured nothing; empty if it did, or if there was none.
    [[nodiscard]] const std::string& whyNot() const { return m_whyNot; }

Q_SIGNALS:
    void started();
    void changed();

private:
    void start();
    /// Ends the current run, whose answer is dropped if it still comes.
    void settle(std::string whyNot);

    Workspace& m_workspace;
    WorkerOptions m_options;
    bool m_isRunning = false;
    std::string m_whyNot;
    std::stop_source m_run;
    QThreadPool m_threads;
};

} // namespace warplens
