#include "app/platform/process/janitor.hpp"

#include "app/platform/process/own_program.hpp"
#include "app/platform/process/process_tree.hpp"

#include <QDir>
#include <QThread>
#include <QUuid>

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <iostream>
#include <limits>
#include <tuple>

namespace warplens {
namespace {

constexpr const char* markName = "WARPLENS_CHILD";

} // namespace

Janitor::Janitor(const QString& folder) : m_mark(QUuid::createUuid().toString(QUuid::Id128)) {
    if (pipe2(m_pipe.data(), O_CLOEXEC) != 0) {
        return;
    }
    m_process.setChildProcessModifier([input = m_pipe[0]] {
        setsid(); // Out of reach of the signals that a terminal or `timeout` sends to a whole group.
        dup2(input, STDIN_FILENO);
    });
    m_process.setStandardOutputFile(QProcess::nullDevice());
    m_process.setStandardErrorFile(QProcess::nullDevice());
    m_process.start(warplensProgram(), {QString::fromUtf8(janitorFlag), m_mark, QString::number(getsid(0)), folder});
}

Janitor::~Janitor() {
    m_process.kill();
    m_process.waitForFinished();
    std::ranges::for_each(m_pipe, close);
}

void Janitor::start(QProcess& child, const QString& program, const QStringList& arguments) {
    QProcessEnvironment environment = child.processEnvironment();
    environment = environment.isEmpty() ? QProcessEnvironment::systemEnvironment() : environment;
    environment.insert(markName, m_mark);
    child.setProcessEnvironment(environment);
    // The child names itself before it runs anything, since this program may be killed the moment after.
    child.setChildProcessModifier([prepare = child.childProcessModifier(), output = m_pipe[1]] {
        if (prepare) {
            prepare();
        }
        const pid_t self = getpid();
        std::ignore = write(output, &self, sizeof self);
    });
    child.start(program, arguments);
}

void serveAsJanitor(const std::string& mark, qint64 session, const QString& folder) {
    prctl(PR_SET_NAME, "lens-janitor"); // So that killing warplens by its name spares it.
    pid_t child = 0;
    std::ignore = read(STDIN_FILENO, &child, sizeof child);
    std::cin.ignore(std::numeric_limits<std::streamsize>::max()); // Until warplens has ended.
    // Asking first lets ssh and srun clean up at the far end. More rounds catch what was started meanwhile.
    constexpr int rounds = 20;
    std::vector<Descendant> left;
    for (int round = 0; round < rounds; ++round) {
        left = orphansOf(child, session, markName + ('=' + mark), left);
        if (left.empty()) {
            break;
        }
        for (const Descendant& process : left) {
            kill(static_cast<pid_t>(process.id), round == 0 ? SIGTERM : SIGKILL);
        }
        QThread::msleep(round == 0 ? 200 : 20);
    }
    if (!folder.isEmpty()) {
        QDir(folder).removeRecursively();
    }
}

} // namespace warplens
