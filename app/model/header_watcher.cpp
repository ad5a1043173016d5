#include "app/model/header_watcher.hpp"

#include "app/platform/files/files.hpp"
#include "app/platform/process/kernel_compiler.hpp"

#include <fmt/core.h>

#include <sys/stat.h>

namespace warplens {
namespace {

constexpr std::chrono::milliseconds pollingInterval(400);

std::string stampOf(const std::string& path) {
    struct stat status{};
    return stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)
               ? ""
               : fmt::format("{} {} {} {}", status.st_ino, status.st_size, status.st_ctim.tv_sec,
                             status.st_ctim.tv_nsec);
}

} // namespace

Tools HeaderLog::tools(const Catalogue& catalogue) {
    // A trace with pending costs compiles after its job has ended.
    const auto compile = [this, own = shared_from_this()](const compiler::Request& request) {
        compiler::Answer answer = compileKernel(request);
        for (const compiler::Lookup& lookup : answer.lookups) {
            if (!lookup.isOfToolkit && !lookup.path.empty()) {
                note(lookup.path);
            }
        }
        const std::scoped_lock lock(m_mutex);
        m_wasUsed = true;
        m_needsTrust = m_needsTrust || compiler::needsTrust(request, answer);
        return answer;
    };
    const auto read = [this](const std::string& path) {
        note(path);
        return readText(path);
    };
    const auto readBuffer = [this](const std::string& path) {
        note(path);
        return readData(path);
    };
    return {catalogue, compile, read, readBuffer};
}

void HeaderLog::note(const std::string& path) {
    const std::scoped_lock lock(m_mutex);
    m_wasUsed = true;
    m_stamps.try_emplace(path, stampOf(path));
}

HeaderWatcher::HeaderWatcher() {
    m_timer.setInterval(pollingInterval);
    connect(&m_timer, &QTimer::timeout, this, [this] {
        bool hasChanged = false;
        for (auto& [path, stamp] : m_stamps) {
            const std::string now = stampOf(path);
            hasChanged = std::exchange(stamp, now) != now || hasChanged;
        }
        if (hasChanged) {
            Q_EMIT changed();
        }
    });
}

void HeaderWatcher::watch(HeaderLog::Stamps stamps) {
    m_stamps = std::move(stamps);
    m_stamps.empty() ? m_timer.stop() : m_timer.start();
}

QStringList HeaderWatcher::files() const {
    QStringList files;
    for (const auto& [path, stamp] : m_stamps) {
        files.append(QString::fromStdString(path));
    }
    return files;
}

} // namespace warplens
