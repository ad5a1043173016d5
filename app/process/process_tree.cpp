#include "app/process/process_tree.hpp"

#include <QDir>
#include <QFile>

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <map>

namespace warplens {

void tieToThisProgram(QProcess& process) {
    process.setChildProcessModifier([] {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        if (open("/dev/tty", O_RDONLY | O_CLOEXEC) < 0) {
            setsid();
        }
    });
}

std::vector<qint64> treeOf(qint64 processId) {
    std::multimap<qint64, qint64> children;
    bool leadsGroup = false;
    std::vector<qint64> tree;
    for (const QString& entry : QDir("/proc").entryList({"[1-9]*"}, QDir::Dirs, QDir::Unsorted)) {
        QFile file("/proc/" + entry + "/stat");
        const QByteArray stat = file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
        // After the name come the state, the parent and the group.
        const QList<QByteArray> fields = stat.mid(stat.lastIndexOf(')') + 2).split(' ');
        children.emplace(fields.value(1).toLongLong(), entry.toLongLong());
        leadsGroup = leadsGroup || fields.value(2).toLongLong() == processId;
        if (entry.toLongLong() == processId && fields.value(1).toLongLong() == getpid()) {
            tree.push_back(processId);
        }
    }
    for (std::size_t next = 0; next < tree.size(); ++next) {
        for (auto [child, end] = children.equal_range(tree[next]); child != end; ++child) {
            tree.push_back(child->second);
        }
    }
    if (leadsGroup && processId > 1) {
        tree.push_back(-processId);
    }
    return tree;
}

void signalAll(const std::vector<qint64>& processIds, int signal) {
    for (const qint64 id : processIds) {
        kill(static_cast<pid_t>(id), signal);
    }
}

} // namespace warplens
