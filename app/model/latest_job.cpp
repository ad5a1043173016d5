#include "app/model/latest_job.hpp"

#include "core/base/cancellation.hpp"

#include <QCoreApplication>
#include <QThreadPool>

#include <deque>
#include <mutex>
#include <semaphore>

namespace warplens {

struct LatestJob::State {
    std::stop_source cancellation;
    std::binary_semaphore ended{0};
    std::mutex mutex;
    std::deque<std::function<void()>> replies;

    /// On the UI thread.
    void deliver() {
        // A reply may itself cancel the job.
        while (!cancellation.stop_requested()) {
            std::unique_lock lock(mutex);
            if (replies.empty()) {
                return;
            }
            const std::function<void()> reply = std::move(replies.front());
            replies.pop_front();
            lock.unlock();
            reply();
        }
    }
};

std::stop_token LatestJob::Context::cancellation() const {
    return m_state->cancellation.get_token();
}

void LatestJob::Context::reply(std::function<void()> work) const {
    const std::scoped_lock lock(m_state->mutex);
    m_state->replies.push_back(std::move(work));
    QMetaObject::invokeMethod(
        QCoreApplication::instance(), [state = m_state] { state->deliver(); }, Qt::QueuedConnection);
}

void LatestJob::start(QThreadPool& threads, std::function<void(const Context&)> work) {
    cancel();
    m_state = std::make_shared<State>();
    threads.start([state = m_state, work = std::move(work)] {
        const CancellationScope scope(state->cancellation.get_token());
        try {
            throwIfCancelled();
            work(Context(state));
        } catch (const Cancelled&) {
            return;
        }
        state->ended.release();
    });
}

void LatestJob::cancel() {
    if (const std::shared_ptr<State> state = std::exchange(m_state, nullptr)) {
        state->cancellation.request_stop();
    }
}

bool LatestJob::finishWithin(std::chrono::milliseconds patience) {
    const std::shared_ptr<State> state = m_state;
    if (!state || !state->ended.try_acquire_for(patience)) {
        return false;
    }
    state->deliver();
    return true;
}

} // namespace warplens
