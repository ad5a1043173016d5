#include "app/model/latest_job.hpp"

#include "core/base/cancellation.hpp"

#include <QCoreApplication>
#include <QThreadPool>

#include <malloc.h>

#include <deque>
#include <mutex>
#include <semaphore>

namespace warplens {
namespace {

/// A job frees much the same as its successor builds, such as a syntax tree. Left to itself, malloc hands those pages
/// back to the system in between. These are the highest limits that it would choose itself.
void keepFreedPages() {
    constexpr int largestFromHeap = 32 << 20;
    [[maybe_unused]] static const bool isSet =
        mallopt(M_MMAP_THRESHOLD, largestFromHeap) != 0 && mallopt(M_TRIM_THRESHOLD, 2 * largestFromHeap) != 0;
}

} // namespace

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
    keepFreedPages();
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
