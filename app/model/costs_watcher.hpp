#pragma once

#include "core/views/trace/trace_view.hpp"

#include <QTimer>

namespace warplens {

/// Tells when the costs of a trace that came without them can be added.
class CostsWatcher : public QObject {
    Q_OBJECT

public:
    CostsWatcher();

    /// Watches this result, in place of any earlier one. One without pending costs ends the watch.
    void watch(const Result& result);
    [[nodiscard]] bool isWatching() const { return m_timer.isActive(); }

Q_SIGNALS:
    void ready();

private:
    std::function<bool()> m_areReady;
    QTimer m_timer;
};

} // namespace warplens
