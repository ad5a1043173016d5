#include "app/document/verifier.hpp"

#include "gpu/probes/verification.hpp"

namespace warplens {
namespace {

Verdict measureOrRecall(const Claim& claim, const WorkerOptions& options, const std::stop_token& cancellation) {
    Verdict verdict;
    try {
        WorkerProcess worker(options, cancellation);
        verdict = verifyOnGpu({&claim, 1}, worker).verdicts.front();
    } catch (const std::runtime_error& error) {
        verdict.whyNot = error.what();
    }
    if (!verdict.evidence) {
        verdict.evidence = verifyByRecordings({&claim, 1}, builtInRecordings()).verdicts.front().evidence;
    }
    return verdict;
}

} // namespace

Verifier::Verifier(Workspace& workspace, WorkerOptions options)
    : m_workspace(workspace), m_options(std::move(options)) {
    connect(&workspace, &Workspace::subjectChanged, this, [this] { settle({}); });
}

Verifier::~Verifier() {
    m_run.request_stop();
    m_threads.waitForDone();
}

void Verifier::start() {
    Q_EMIT started();
    m_workspace.setEvidence(std::nullopt);
    try {
        const Claim claim = m_workspace.claim();
        m_run.request_stop();
        m_run = {};
        m_threads.start([this, claim, run = m_run.get_token()] {
            const Verdict verdict = measureOrRecall(claim, m_options, run);
            QMetaObject::invokeMethod(this, [this, verdict, run] {
                if (!run.stop_requested()) {
                    m_workspace.setEvidence(verdict.evidence);
                    settle(verdict.whyNot);
                }
            });
        });
    } catch (const InputError& error) {
        settle(describe(error.diagnostic()));
        return;
    } catch (const GpuError& error) {
        settle(error.what());
        return;
    }
    m_isRunning = true;
    m_whyNot.clear();
    Q_EMIT changed();
}

void Verifier::toggle() {
    if (m_isRunning) {
        settle("the run was cancelled");
    } else {
        start();
    }
}

void Verifier::settle(std::string whyNot) {
    m_run.request_stop();
    m_isRunning = false;
    m_whyNot = std::move(whyNot);
    Q_EMIT changed();
}

} // namespace warplens
