#pragma once

#include "core/views/common/view_type.hpp"

#include <QObject>
#include <QTimer>

#include <map>
#include <mutex>

namespace warplens {

/// What one trace asked of the disk. Its tracer's threads add to it.
class HeaderLog : public std::enable_shared_from_this<HeaderLog> {
public:
    /// A stamp for each file, or for its absence. It changes when the file does, or a link on the way to it.
    using Stamps = std::map<std::string, std::string>;

    /// Tools that note here what they read. They must not outlive this object.
    [[nodiscard]] Tools tools(const Catalogue& catalogue);

    // Call these only once the tracer has finished.
    [[nodiscard]] bool wasUsed() const { return m_wasUsed; }
    [[nodiscard]] bool needsTrust() const { return m_needsTrust; }
    [[nodiscard]] const Stamps& stamps() const { return m_stamps; }

private:
    void note(const std::string& path);

    std::mutex m_mutex;
    Stamps m_stamps;
    bool m_wasUsed = false;
    bool m_needsTrust = false;
};

/// Tells when a header changes, appears or goes. It polls, since a watcher of the system loses a file that is replaced,
/// and sees neither a link that is redirected nor a change on another machine of a shared disk.
class HeaderWatcher : public QObject {
    Q_OBJECT

public:
    HeaderWatcher();

    void watch(HeaderLog::Stamps stamps);
    [[nodiscard]] QStringList files() const;

Q_SIGNALS:
    void changed();

private:
    HeaderLog::Stamps m_stamps;
    QTimer m_timer;
};

} // namespace warplens
