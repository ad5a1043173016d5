#include "tests/app/harness.hpp"

#include "app/platform/process/worker_process.hpp"
#include "tests/support/catch.hpp"

#include <QApplication>
#include <QFile>
#include <QStandardPaths>

#include <cerrno>

namespace warplens {

std::string besideTests(const QString& name) {
    startApplication();
    return (QCoreApplication::applicationDirPath() + '/' + name).toStdString();
}

void startApplication() {
    if (QCoreApplication::instance() != nullptr) {
        return;
    }
    if (qEnvironmentVariableIsEmpty("DISPLAY")) {
        qputenv("QT_QPA_PLATFORM", "offscreen");
    }
    static int argc = 1;
    static char* argv = program_invocation_name; // Newer versions of Qt find the program's folder from this.
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    new QApplication(argc, &argv); // It outlives every test, and Qt cannot be torn down during static destruction.
}

Outcome runProgram(const std::string& program, const std::vector<std::string>& arguments, const std::string& input) {
    startApplication();
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}) {
        environment.remove(name);
    }
    QStringList words;
    for (const std::string& argument : arguments) {
        words.append(QString::fromStdString(argument));
    }
    QProcess process;
    process.setProcessEnvironment(environment);
    process.start(QString::fromStdString(program), words);
    REQUIRE(process.waitForStarted());
    process.write(input.data(), std::ssize(input));
    process.closeWriteChannel();
    REQUIRE(process.waitForFinished(200'000));
    REQUIRE(process.exitStatus() == QProcess::NormalExit);
    return {process.exitCode(), process.readAllStandardOutput().toStdString(),
            process.readAllStandardError().toStdString()};
}

Outcome runWarplens(const std::vector<std::string>& arguments, const std::string& input) {
    return runProgram(besideTests("warplens"), arguments, input);
}

Outcome runScript(const std::string& script, const QString& folder, const std::string& input) {
    return runProgram(
        "bash", {"-c", R"(cd "$0" && PATH=$1:$PATH || exit 99; )" + script, folder.toStdString(), besideTests("")},
        input);
}

void requireProgram(const QString& name) {
    if (QStandardPaths::findExecutable(name).isEmpty()) {
        skipTest("there is no " + name.toStdString());
    }
}

std::string contentsOf(const QString& path) {
    QFile file(path);
    REQUIRE(file.open(QIODevice::ReadOnly));
    return file.readAll().toStdString();
}

std::string mockWorker(const std::string& mode) {
    if (!QFile::exists(QString::fromStdString(besideTests("mock/libcuda.so.1")))) {
        skipTest("the worker was not built, for want of a CUDA Toolkit");
    }
    return "env MOCK_GPU=" + mode + " 'LD_LIBRARY_PATH=" + besideTests("mock") + "' '" + besideTests("warplens-probe") +
           "'";
}

std::string requireRealGpu() {
    startApplication();
    Greeting greeting;
    try {
        WorkerProcess worker({});
        greeting = Wire(worker).receiveGreeting();
    } catch (const GpuError& error) {
        greeting.problem = error.what();
    }
    if (!greeting.problem.empty() || greeting.devices.front().sm != 90) {
        skipTest("needs a Hopper GPU: " + greeting.problem);
    }
    return greeting.devices.front().name;
}

} // namespace warplens
