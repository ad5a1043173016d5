#include "app/model/verifier.hpp"

namespace warplens {
namespace {

struct Outcome {
    std::shared_ptr<const Verification> withEvidence;
    std::string whyNotMeasured;
};

Outcome measureOrRecall(const Claim& claim, WarmWorker& worker, const WorkerOptions& options,
                        const std::stop_token& cancellation) {
    Outcome outcome;
    const auto keep = [&](Verification verification) {
        if (verification.verdicts.front().evidence) {
            verification.recording.entries.clear();
            outcome.withEvidence = std::make_shared<const Verification>(std::move(verification));
        }
    };
    try {
        Verification measured = worker.verify({&claim, 1}, options, cancellation);
        outcome.whyNotMeasured = measured.verdicts.front().whyNot;
        keep(std::move(measured));
    } catch (const std::exception& error) {
        outcome.whyNotMeasured = error.what();
    }
    if (!outcome.withEvidence && !claim.checks.empty() && !cancellation.stop_requested()) {
        keep(verifyByRecordings({&claim, 1}, builtInRecordings()));
    }
    return outcome;
}

} // namespace

Verifier::Verifier(Workspace& workspace, GpuSession& session) : m_workspace(workspace), m_session(session) {
    connect(&workspace, &Workspace::subjectChanged, this, [this] { settle({}); });
}

void Verifier::start() {
    Q_EMIT started();
    m_workspace.setEvidence(std::nullopt);
    const VerificationPlan plan = m_workspace.verificationPlan();
    if (!plan.claim) {
        settle(plan.whyNot);
        return;
    }
    m_session.submit(m_run, [this, claim = plan.claim, options = m_session.options()](WarmWorker& worker,
                                                                                      const LatestJob::Context& job) {
        job.reply([this, outcome = measureOrRecall(*claim, worker, options, job.cancellation())] {
            m_workspace.setEvidence(outcome.withEvidence ? outcome.withEvidence->verdicts.front().evidence
                                                         : std::nullopt);
            settle(outcome.whyNotMeasured, outcome.withEvidence);
        });
    });
    m_isRunning = true;
    m_whyNot.clear();
    m_result.reset();
    Q_EMIT changed();
}

void Verifier::toggle() {
    if (m_isRunning) {
        settle("the run was cancelled");
    } else {
        start();
    }
}

void Verifier::settle(std::string whyNot, std::shared_ptr<const Verification> result) {
    m_run.cancel();
    m_isRunning = false;
    m_whyNot = std::move(whyNot);
    m_result = std::move(result);
    Q_EMIT changed();
}

} // namespace warplens
