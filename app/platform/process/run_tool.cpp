#include "app/platform/process/run_tool.hpp"

#include "app/platform/files/files.hpp"
#include "app/platform/process/janitor.hpp"
#include "core/base/cancellation.hpp"
#include "core/base/tool_error.hpp"

#include <QDeadlineTimer>
#include <QProcess>
#include <QScopeGuard>
#include <QTemporaryDir>
#include <fmt/core.h>

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

namespace warplens {

namespace {

void moveInto(QProcess& process, const QTemporaryDir& folder, const std::map<std::string, std::string>& files) {
    if (!folder.isValid()) {
        throw ToolError("there is no temporary folder for the compiler: " + folder.errorString().toStdString());
    }
    for (const auto& [name, bytes] : files) {
        const QString path = folder.filePath(QString::fromStdString(name));
        QDir().mkpath(QFileInfo(path).path());
        writeFile(path.toStdString(), bytes);
    }
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("TMPDIR", folder.path());
    process.setProcessEnvironment(environment);
    process.setWorkingDirectory(folder.path());
}

} // namespace

ToolOutput runTool(const ToolCall& call) {
    QProcess process;
    QStringList arguments;
    for (const std::string& argument : call.arguments) {
        arguments.append(QString::fromStdString(argument));
    }
    std::optional<Janitor> janitor;
    std::optional<QTemporaryDir> folder;
    if (!call.files.empty()) {
        folder.emplace();
        janitor.emplace(folder->path());
        moveInto(process, *folder, call.files);
    }
    process.setChildProcessModifier([] {
        setpgid(0, 0);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    });
    const QString program = QString::fromStdString(call.program);
    janitor ? janitor->start(process, program, arguments) : process.start(program, arguments);
    const auto ending = qScopeGuard([&] {
        if (process.processId() > 0) {
            kill(-static_cast<pid_t>(process.processId()), SIGKILL);
            process.kill();
            process.waitForFinished();
        }
    });
    process.write(QByteArray::fromStdString(call.input));
    process.closeWriteChannel();
    const QDeadlineTimer deadline(call.maxWait);
    while (process.state() != QProcess::NotRunning && !process.waitForFinished(20)) {
        throwIfCancelled();
        if (deadline.hasExpired()) {
            throw ToolError(fmt::format("the compiler did not finish within {} s", call.maxWait.count()));
        }
    }
    ToolOutput output{process.error() != QProcess::FailedToStart && process.exitStatus() == QProcess::NormalExit &&
                          process.exitCode() == 0,
                      process.readAllStandardOutput().toStdString(),
                      process.readAllStandardError().trimmed().toStdString()};
    output.err = output.err.empty() && !output.succeeded ? process.errorString().toStdString() : output.err;
    if (output.succeeded && folder && !call.result.empty()) {
        output.result = readBytes(folder->filePath(QString::fromStdString(call.result)).toStdString());
    }
    return output;
}

} // namespace warplens
