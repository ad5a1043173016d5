#include "app/model/costs_watcher.hpp"

namespace warplens {

CostsWatcher::CostsWatcher() {
    m_timer.setInterval(std::chrono::milliseconds(30));
    connect(&m_timer, &QTimer::timeout, this, [this] {
        if (m_areReady()) {
            watch({});
            Q_EMIT ready();
        }
    });
}

void CostsWatcher::watch(const Result& result) {
    const trace::Sequence* const sequence = result.error ? nullptr : traceOf(result).sequence.get();
    m_areReady =
        sequence != nullptr ? sequence->pendingCosts.value_or(trace::Sequence::PendingCosts()).areReady : nullptr;
    m_areReady ? m_timer.start() : m_timer.stop();
}

} // namespace warplens
