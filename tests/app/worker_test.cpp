// The worker as a process: its faults, and reaching it through ssh.

#include "app/platform/files/files.hpp"
#include "app/platform/process/warm_worker.hpp"
#include "gpu/verify/report.hpp"
#include "tests/app/harness.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/data.hpp"
#include "tests/support/inputs.hpp"

#include <QDir>
#include <QStandardPaths>
#include <QTemporaryDir>
#include <QTest>
#include <fmt/core.h>

#include <netinet/in.h>
#include <unistd.h>

#include <csignal>

namespace warplens {
namespace {

/// A worker command that runs a script, and marks all that the script starts.
class ScriptedWorker {
public:
    ScriptedWorker() { startApplication(); }

    [[nodiscard]] std::string folder() const { return m_folder.path().toStdString(); }
    [[nodiscard]] std::string command() const { return fmt::format("env MARK={0} sh {0}/worker.sh", folder()); }
    void write(const std::string& script) const { writeFile(folder() + "/worker.sh", script); }

    [[nodiscard]] int processes() const {
        const QStringList all = QDir("/proc").entryList({"[1-9]*"}, QDir::Dirs);
        return static_cast<int>(std::ranges::count_if(all, [&](const QString& id) {
            QFile environment("/proc/" + id + "/environ");
            return environment.open(QIODevice::ReadOnly) &&
                   environment.readAll().contains("MARK=" + m_folder.path().toUtf8());
        }));
    }

    [[nodiscard]] bool leavesNothing() const {
        return QTest::qWaitFor([&] { return processes() == 0; }, 20'000);
    }

private:
    QTemporaryDir m_folder;
};

std::string statusOrFault(WarmWorker& worker, const WorkerOptions& options) {
    const Claim claim = claimOf(valueOf(f16Atom), "", catalogue());
    try {
        return std::string(statusOf(worker.verify({&claim, 1}, options).verdicts.front()));
    } catch (const GpuError& error) {
        return error.what();
    }
}

int freePort() {
    const int listener = socket(AF_INET, SOCK_STREAM, 0);
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;
    REQUIRE(bind(listener, reinterpret_cast<sockaddr*>(&address), length) == 0);
    REQUIRE(getsockname(listener, reinterpret_cast<sockaddr*>(&address), &length) == 0);
    close(listener);
    return ntohs(address.sin_port);
}

/// An sshd on loopback with keys of its own, which lets only this user in.
class SshServer {
public:
    explicit SshServer(const std::string& folder) : m_folder(folder), m_port(freePort()) {
        const QString sshd = QStandardPaths::findExecutable("sshd", {"/usr/sbin", "/usr/bin", "/usr/local/sbin"});
        if (sshd.isEmpty()) {
            skipTest("there is no sshd");
        }
        for (const char* const key : {"/host", "/user"}) {
            REQUIRE(runProgram("ssh-keygen", {"-q", "-t", "ed25519", "-N", "", "-f", folder + key}).code == 0);
        }
        writeFile(folder + "/known",
                  fmt::format("[127.0.0.1]:{} {}", m_port, contentsOf(QString::fromStdString(folder + "/host.pub"))));
        writeFile(folder + "/sshd.conf",
                  fmt::format("ListenAddress 127.0.0.1:{1}\nHostKey {0}/host\nAuthorizedKeysFile {0}/user.pub\n"
                              "PidFile none\nStrictModes no\nPasswordAuthentication no\n",
                              folder, m_port));
        QDir().mkpath(geteuid() == 0 ? "/run/sshd" : "/"); // Where it confines itself when it is root.
        m_server.setReadChannel(QProcess::StandardError);
        m_server.start(sshd, {"-D", "-e", "-f", QString::fromStdString(folder + "/sshd.conf")});
        QByteArray log;
        while (!log.contains("listening") && m_server.waitForReadyRead()) {
            log += m_server.readAll();
        }
        REQUIRE(lookFor(log.toStdString(), "listening") == "found");
    }

    SshServer(const SshServer&) = delete;
    SshServer& operator=(const SshServer&) = delete;

    ~SshServer() {
        m_server.terminate();
        m_server.waitForFinished();
    }

    [[nodiscard]] std::string ssh(const std::string& flags = {}) const {
        return fmt::format(
            "ssh -F none -o BatchMode=yes -o IdentitiesOnly=yes -o IdentityAgent=none -o UserKnownHostsFile={0}/known "
            "-i {0}/user -p {1} {2} 127.0.0.1 ",
            m_folder, m_port, flags);
    }

private:
    std::string m_folder;
    int m_port;
    QProcess m_server;
};

} // namespace

TEST_CASE("each fault gets its reason, leaves no process behind, and the next run works") {
    const ScriptedWorker scripted;
    const std::string healthy = mockWorker();
    // A library that cannot be loaded hides any real one.
    writeFile(scripted.folder() + "/libcuda.so.1", "no library");
    const std::string noDriver = "LD_LIBRARY_PATH=" + scripted.folder() + healthy.substr(healthy.rfind(" '"));
    const std::vector<std::pair<std::string, std::string>> faults{
        {noDriver, "no NVIDIA driver"},
        {mockWorker("none"), "sees no GPU"},
        {mockWorker("old-kernel-module"), "starting the NVIDIA driver failed"},
        {mockWorker("out-of-memory"), "allocating GPU memory failed: out of memory"},
        {mockWorker("fault"), "illegal memory access"},
        {mockWorker("noise"), "not a matrix product"},
        {mockWorker("hang"), "did not answer within 3 s"},
        {"trap '' TERM; sleep 600", "did not answer within 3 s"},
        {"exec " + mockWorker("crash"), "crashed or was killed"},
        {healthy + " | dd bs=1 count=400 status=none", "ends in the middle of a message"},
        {healthy + " | sed -u 's/status/\\xff/'", "protocol was broken"},
        {"yes", "did not introduce itself"},
        {"echo warplens-probe protocol 1; sleep 600", "speaks protocol 1"},
        {"echo no route to host >&2; exit 255", "status 255: no route to host"},
    };
    WarmWorker worker;
    for (const auto& [script, words] : faults) {
        CAPTURE(script);
        scripted.write(script);
        CHECK_CONTAINS(statusOrFault(worker, {scripted.command(), contains(words, "within") ? 3.0 : 100.0}), words);
        CHECK(scripted.leavesNothing());
        scripted.write(healthy);
        CHECK(statusOrFault(worker, {scripted.command()}) == "match");
        worker.release();
        CHECK(scripted.leavesNothing());
    }
}

TEST_CASE("on a terminal too, what a crashed worker has started is ended") {
    const ScriptedWorker scripted;
    scripted.write("trap '' HUP; sleep 600 >&- 2>&- & echo banner; sleep 2; kill -9 $$");
    const std::string verify =
        fmt::format("'{}' verify {} --worker '{}'", besideTests("warplens"), f16Atom, scripted.command());
    CHECK_CONTAINS(runProgram("script", {"-qec", verify, "/dev/null"}).out, "crashed or was killed");
    CHECK(scripted.leavesNothing());
}

TEST_CASE("a warm worker serves the next run, on any of its GPUs, and is replaced if it has died") {
    const ScriptedWorker scripted;
    const std::string ids = scripted.folder() + "/ids";
    scripted.write("echo $$ >>" + ids + "; exec " + mockWorker("two"));
    WarmWorker worker;
    CHECK(statusOrFault(worker, {scripted.command()}) == "match");
    CHECK(statusOrFault(worker, {scripted.command(), 100, 1}) == "unsupported");
    const std::string id = contentsOf(QString::fromStdString(ids));
    CHECK(std::ranges::count(id, '\n') == 1);
    REQUIRE(kill(std::stoi(id), SIGKILL) == 0);
    REQUIRE(scripted.leavesNothing());
    CHECK(statusOrFault(worker, {scripted.command()}) == "match");
    CHECK_CONTAINS(statusOrFault(worker, {scripted.command(), 100, 2}), "there is no GPU 2");
}

TEST_CASE("through ssh a banner does no harm, and a hung worker ends with its connection") {
    const ScriptedWorker scripted;
    const SshServer server(scripted.folder());
    const auto verify = [&](const std::string& ssh, const char* seconds) {
        return runWarplens({"verify", f16Atom, "--json", "--timeout", seconds, "--worker", ssh + scripted.command()});
    };
    scripted.write(R"(printf 'Welcome to gpubox\n{"quota": 1}\nLast login: '; )" + mockWorker());
    const Outcome outcome = verify(server.ssh(), "100");
    CAPTURE(outcome.err);
    CHECK(outcome.code == 0);
    CHECK(flattened(outcome.out).at("results/0/status") == "match");
    CHECK_CONTAINS(verify(server.ssh("-tt"), "100").err, "has a terminal");
    CHECK_CONTAINS(verify(server.ssh("-o PubkeyAuthentication=no"), "100").err, "Permission denied");
    CHECK(scripted.leavesNothing());

    scripted.write(mockWorker("hang"));
    const Outcome hung = verify(server.ssh(), "4");
    CHECK(hung.code == 3);
    CHECK_CONTAINS(hung.err, "did not answer within 4 s");
    CHECK(scripted.leavesNothing());
}

} // namespace warplens
