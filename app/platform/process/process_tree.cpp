#include "app/platform/process/process_tree.hpp"

#include <QDir>
#include <QFile>

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

namespace warplens {
namespace {

struct Process {
    Descendant self;
    qint64 parent = 0;
    qint64 group = 0;
    qint64 session = 0;
};

std::vector<Process> allProcesses() {
    std::vector<Process> all;
    for (const QString& entry : QDir("/proc").entryList({"[1-9]*"}, QDir::Dirs, QDir::Unsorted)) {
        QFile file("/proc/" + entry + "/stat");
        const QByteArray stat = file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
        // From the state on, as proc(5) lists them.
        const QList<QByteArray> fields = stat.mid(stat.lastIndexOf(')') + 2).split(' ');
        all.push_back({{entry.toLongLong(), fields.value(19).toLongLong()},
                       fields.value(1).toLongLong(),
                       fields.value(2).toLongLong(),
                       fields.value(3).toLongLong()});
    }
    return all;
}

} // namespace

void tieToThisProgram(QProcess& process) {
    process.setChildProcessModifier([] {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        if (open("/dev/tty", O_RDONLY | O_CLOEXEC) < 0) {
            setsid();
        }
    });
}

std::vector<Descendant> descendantsOf(qint64 processId, const std::vector<Descendant>& known) {
    const std::vector<Process> all = allProcesses();
    std::vector<Descendant> tree;
    for (const Process& process : all) {
        if ((process.self.id == processId && process.parent == getpid()) ||
            std::ranges::count(known, process.self) > 0) {
            tree.push_back(process.self);
        }
    }
    for (std::size_t next = 0; next < tree.size(); ++next) {
        for (const Process& process : all) {
            if (process.parent == tree[next].id && std::ranges::count(tree, process.self) == 0) {
                tree.push_back(process.self);
            }
        }
    }
    return tree;
}

std::vector<qint64> treeOf(qint64 processId, const std::vector<Descendant>& known) {
    std::vector<qint64> ids;
    std::ranges::transform(descendantsOf(processId, known), std::back_inserter(ids), &Descendant::id);
    if (processId > 1 && std::ranges::count(allProcesses(), processId, &Process::group) > 0) {
        ids.push_back(-processId);
    }
    return ids;
}

std::vector<Descendant> orphansOf(qint64 child, qint64 session, const std::string& variable,
                                  std::vector<Descendant> known) {
    for (const Process& process : allProcesses()) {
        QFile environment(QString("/proc/%1/environ").arg(process.self.id));
        if ((child > 1 && process.group == child) ||
            ((process.session == session || process.session == child) && environment.open(QIODevice::ReadOnly) &&
             environment.readAll().contains(variable.c_str()))) {
            known.push_back(process.self);
        }
    }
    return descendantsOf(0, known);
}

void signalAll(const std::vector<qint64>& processIds, int signal) {
    for (const qint64 id : processIds) {
        kill(static_cast<pid_t>(id), signal);
    }
}

} // namespace warplens
