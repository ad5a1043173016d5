#include "app/platform/process/worker_process.hpp"

#include "app/platform/files/inputs.hpp"
#include "core/base/diagnostic.hpp"
#include "core/base/text.hpp"

#include <QCoreApplication>
#include <QStandardPaths>
#include <fmt/core.h>

#include <csignal>
#include <exception>
#include <utility>

namespace warplens {
namespace {

constexpr int pollMs = 20;
constexpr qsizetype keptErrorBytes = 600;

QStringList workerCommand(const std::string& command) {
    QStringList words;
    for (const std::string& word : splitWords(command)) {
        words.append(QString::fromStdString(word));
    }
    if (!words.isEmpty()) {
        return words;
    }
    for (const QStringList& folders : {QStringList{QCoreApplication::applicationDirPath()}, QStringList()}) {
        if (const QString found = QStandardPaths::findExecutable("warplens-probe", folders); !found.isEmpty()) {
            return {found};
        }
    }
    throw GpuError("warplens-probe is missing: it is built only where there is a CUDA Toolkit");
}

} // namespace

std::vector<std::string> splitWords(std::string_view command) {
    std::vector<std::string> words;
    bool isInWord = false;
    char quote = 0;
    for (std::size_t i = 0; i < command.size(); ++i) {
        const char character = command[i];
        if (quote == 0 && (character == ' ' || character == '\t' || character == '\n')) {
            isInWord = false;
            continue;
        }
        if (!std::exchange(isInWord, true)) {
            words.emplace_back();
        }
        if (quote == 0 && (character == '\'' || character == '"')) {
            quote = character;
        } else if (character == quote) {
            quote = 0;
        } else {
            const bool escapes = character == '\\' && quote != '\'' && i + 1 < command.size();
            words.back() += escapes ? command[++i] : character;
        }
    }
    if (quote != 0) {
        throw InputError(fmt::format("the worker command has a {} that is never closed", quote));
    }
    return words;
}

WorkerProcess::WorkerProcess(const WorkerOptions& options, std::stop_token cancellation)
    : m_deadline(static_cast<qint64>(options.timeoutSeconds * 1000)), m_timeoutSeconds(options.timeoutSeconds),
      m_cancellation(std::move(cancellation)) {
    QStringList words = workerCommand(options.command);
    std::ranges::for_each(words, [](const QString& word) { noteInput(word.toStdString()); });
    const QString program = words.takeFirst();
    tieToThisProgram(m_process);
    m_janitor.start(m_process, program, words);
    m_processId = m_process.processId();
    if (!m_process.waitForStarted()) {
        throw GpuError(fmt::format("the worker '{}' could not be started ({})", program.toStdString(),
                                   m_process.errorString().toStdString()));
    }
}

WorkerProcess::~WorkerProcess() {
    // A worker ends when its input does. Asking first lets ssh and srun clean up at the far end.
    m_process.closeWriteChannel();
    if (!m_hasFailed && std::uncaught_exceptions() == 0) {
        m_process.waitForFinished(2000);
    }
    const std::vector<qint64> left = m_processId > 0 ? treeOf(m_processId, m_descendants) : std::vector<qint64>();
    signalAll(left, SIGTERM);
    m_process.waitForFinished(300);
    signalAll(left, SIGKILL);
    m_process.waitForFinished(2000);
}

void WorkerProcess::startRun(double timeoutSeconds, std::stop_token cancellation) {
    m_timeoutSeconds = timeoutSeconds;
    m_cancellation = std::move(cancellation);
}

void WorkerProcess::expectAnswer() {
    m_deadline.setRemainingTime(static_cast<qint64>(m_timeoutSeconds * 1000));
}

bool WorkerProcess::isRunning() {
    m_process.waitForFinished(0);
    return m_process.state() == QProcess::Running;
}

void WorkerProcess::write(std::span<const char> bytes) {
    if (m_process.state() == QProcess::Running) {
        m_process.write(bytes.data(), std::ssize(bytes));
    }
}

std::size_t WorkerProcess::read(std::span<char> into) {
    while (true) {
        collectErrorOutput();
        if (m_cancellation.stop_requested()) {
            fail("the run was cancelled");
        }
        if (m_deadline.hasExpired()) {
            fail(fmt::format("the worker did not answer within {:g} s", m_timeoutSeconds));
        }
        if (m_process.bytesAvailable() > 0) {
            if (m_descendants.empty()) {
                m_descendants = descendantsOf(m_processId);
            }
            return static_cast<std::size_t>(m_process.read(into.data(), std::ssize(into)));
        }
        if (m_process.state() == QProcess::NotRunning) {
            break;
        }
        m_process.waitForReadyRead(pollMs);
    }
    if (m_process.exitStatus() == QProcess::CrashExit) {
        fail("the worker crashed or was killed");
    }
    if (m_process.exitCode() != 0) {
        fail(fmt::format("the worker exited with status {}", m_process.exitCode()));
    }
    return 0;
}

void WorkerProcess::collectErrorOutput() {
    m_errorOutput = (m_errorOutput + m_process.readAllStandardError()).right(keptErrorBytes);
}

void WorkerProcess::fail(const std::string& what) {
    m_hasFailed = true;
    const std::string said = printable(trimmed(QString::fromUtf8(m_errorOutput).toStdString()));
    throw GpuError(said.empty() ? what : what + ": " + said);
}

} // namespace warplens
