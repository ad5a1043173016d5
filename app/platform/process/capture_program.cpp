#include "app/platform/process/capture_program.hpp"

#include "app/platform/files/files.hpp"
#include "app/platform/process/janitor.hpp"
#include "app/platform/process/run_tool.hpp"
#include "app/platform/process/toolkit.hpp"
#include "core/base/cancellation.hpp"
#include "core/base/resources.hpp"
#include "core/base/text.hpp"
#include "core/base/tool_error.hpp"
#include "core/base/words.hpp"

#include <QDeadlineTimer>
#include <QElapsedTimer>
#include <QFileInfo>
#include <QProcess>
#include <QScopeGuard>
#include <QTemporaryDir>
#include <fmt/core.h>

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <future>

namespace warplens {
namespace {

constexpr std::int64_t maxPrintedBytes = std::int64_t{16} << 20;

/// The lines of a compiler or a linker that say what is wrong.
std::string complaintsIn(std::string_view log) {
    constexpr std::size_t maxLines = 12;
    std::vector<std::string> lines;
    for (const std::string_view line : split(log, "\n")) {
        if (lines.size() < maxLines && (holds(line, "error") || holds(line, "undefined") || holds(line, "fatal"))) {
            lines.push_back(shortened(line, 400));
        }
    }
    return lines.empty() ? shortened(log, 400) : join(lines, "\n  ");
}

/// Builds the program as `program` in `folder`.
void buildProgram(const trace::CaptureRequest& request, bool optimizes, const QTemporaryDir& folder,
                  const CaptureProgress& progress) {
    const std::optional<std::string> nvcc = findToolkitProgram("nvcc");
    if (!nvcc) {
        throw ToolError("nvcc was not found; it comes with the CUDA Toolkit");
    }
    const auto pathOf = [&](const std::string& name) {
        return folder.filePath(QString::fromStdString(name)).toStdString();
    };
    // With a file of its own, a call runs in a temporary folder, which takes nvcc's litter if it is ended.
    const auto runNvcc = [&](std::vector<std::string> arguments) {
        return runTool({.program = *nvcc,
                        .arguments = std::move(arguments),
                        .files = {{"empty", ""}},
                        .maxWait = std::chrono::minutes(30)});
    };
    writeFile(pathOf("runtime.cpp"), captureResources().front().text);
    std::future<ToolOutput> standIn = std::async(std::launch::async, [&, token = watchedToken()] {
        const CancellationScope scope(token);
        return runNvcc({"-c", "-w", pathOf("runtime.cpp"), "-o", pathOf("runtime.o")});
    });
    std::vector<std::string> linking{"-cudart=none",    "-cudadevrt=none",   "--no-device-link", "-o",
                                     pathOf("program"), pathOf("runtime.o"), "-lpthread",        "-ldl"};
    for (const std::string& file : request.files) {
        progress("Building " + file.substr(file.rfind('/') + 1), std::nullopt);
        linking.push_back(pathOf(fmt::format("{}.o", linking.size())));
        if (const ToolOutput output = runNvcc(trace::compilerArgumentsFor(request, file, optimizes, linking.back()));
            !output.succeeded) {
            throw InputError("nvcc cannot build the program:\n  " + complaintsIn(output.err));
        }
    }
    if (const ToolOutput output = standIn.get(); !output.succeeded) {
        throw ToolError("the stand-in runtime does not build with this toolkit:\n  " + complaintsIn(output.err));
    }
    ToolOutput linked = runNvcc(linking);
    if (const std::string refusals = linked.succeeded ? "" : trace::refusalsFor(linked.err); !refusals.empty()) {
        writeFile(linking.emplace_back(pathOf("refusals.c")), refusals);
        linked = runNvcc(linking);
    }
    if (!linked.succeeded) {
        throw InputError("the program cannot be linked:\n  " + complaintsIn(linked.err), "name all its source files");
    }
}

/// The running program, and this end of its socket.
class CapturedProcess {
public:
    CapturedProcess(const trace::CaptureRequest& request, const QTemporaryDir& folder, Janitor& janitor)
        : m_out(folder.filePath("out")), m_err(folder.filePath("err")), m_maxQuiet(request.maxQuietSeconds) {
        std::array<int, 2> ends{};
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
            throw ToolError("there is no socket for the program");
        }
        m_socket = ends[0];
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert(trace::captureSocketVariable, QString::number(ends[1]));
        m_process.setProcessEnvironment(environment);
        m_process.setWorkingDirectory(QString::fromStdString(request.folder));
        m_process.setStandardInputFile(QProcess::nullDevice());
        m_process.setStandardOutputFile(m_out);
        m_process.setStandardErrorFile(m_err);
        m_process.setChildProcessModifier([theirs = ends[1]] {
            setpgid(0, 0);
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            fcntl(theirs, F_SETFD, 0);
        });
        QStringList arguments;
        std::ranges::transform(request.arguments, std::back_inserter(arguments), &QString::fromStdString);
        janitor.start(m_process, folder.filePath("program"), arguments);
        m_process.waitForStarted();
        m_id = static_cast<pid_t>(m_process.processId());
        close(ends[1]);
    }
    CapturedProcess(const CapturedProcess&) = delete;
    CapturedProcess& operator=(const CapturedProcess&) = delete;
    ~CapturedProcess() {
        end();
        close(m_socket);
    }

    /// Returns false if the program has finished, or must be ended.
    [[nodiscard]] bool receive(std::span<char> bytes) {
        return whenReady(POLLIN, bytes.size(), [&](std::size_t done) {
            return recv(m_socket, &bytes[done], bytes.size() - done, MSG_DONTWAIT);
        });
    }
    [[nodiscard]] bool send(std::string_view bytes) {
        return whenReady(POLLOUT, bytes.size(), [&](std::size_t done) {
            return ::send(m_socket, &bytes[done], bytes.size() - done, MSG_DONTWAIT | MSG_NOSIGNAL);
        });
    }

    /// Ends the program if it is still running, and says how it went.
    void finish(trace::Capture& capture) {
        const QDeadlineTimer deadline = quietDeadline();
        while (capture.ending.empty() && m_whyEnded.empty() && !hasFinished(20)) {
            checkLimits(deadline);
        }
        capture.ending = capture.ending.empty() ? m_whyEnded : capture.ending;
        if (capture.ending.empty() && m_process.exitStatus() == QProcess::NormalExit && m_id > 0) {
            capture.exitCode = m_process.exitCode();
        } else if (capture.ending.empty()) {
            capture.ending =
                m_id > 0 ? fmt::format("it crashed ({})", strsignal(m_process.exitCode())) : "it could not be started";
        }
        end();
        for (const auto& [path, text] : {std::pair(m_out, &capture.printed), {m_err, &capture.printedErrors}}) {
            *text = readBytes(path.toStdString()).substr(0, maxPrintedBytes);
        }
    }

private:
    [[nodiscard]] QDeadlineTimer quietDeadline() const {
        return QDeadlineTimer(static_cast<qint64>(1000 * m_maxQuiet));
    }
    [[nodiscard]] bool hasFinished(int waitMs) {
        return m_process.state() == QProcess::NotRunning || m_process.waitForFinished(waitMs);
    }

    void checkLimits(const QDeadlineTimer& deadline) {
        throwIfCancelled();
        if (deadline.hasExpired()) {
            m_whyEnded = fmt::format("its host code ran for {} s without a call of the CUDA runtime", m_maxQuiet);
        } else if (QFileInfo(m_out).size() + QFileInfo(m_err).size() > maxPrintedBytes) {
            m_whyEnded = fmt::format("it printed more than {} MiB", maxPrintedBytes >> 20);
        }
    }

    template <class Move>
    bool whenReady(short event, std::size_t bytes, const Move& move) {
        const QDeadlineTimer deadline = quietDeadline();
        for (std::size_t done = 0; done < bytes;) {
            if (pollfd wanted{m_socket, event, 0}; poll(&wanted, 1, 20) <= 0) {
                // A child of the program may keep the socket open.
                if (checkLimits(deadline); !m_whyEnded.empty() || hasFinished(0)) {
                    return false;
                }
            } else if (const ssize_t moved = move(done); moved > 0) {
                done += moved;
            } else if (moved == 0 || errno != EAGAIN) {
                return false;
            }
        }
        throwIfCancelled();
        return true;
    }

    void end() {
        if (m_id > 0) {
            kill(-m_id, SIGKILL);
            m_process.kill();
            m_process.waitForFinished();
        }
    }

    QProcess m_process;
    pid_t m_id = 0;
    int m_socket = -1;
    QString m_out;
    QString m_err;
    double m_maxQuiet;
    std::string m_whyEnded;
};

/// Answers the program's calls until it has finished, or must be ended.
void serveProgram(CapturedProcess& program, trace::StandInDevice& device, trace::Capture& capture) {
    constexpr std::uint64_t maxDataBytes = std::uint64_t{16} << 30;
    for (trace::CaptureHeader request; program.receive({reinterpret_cast<char*>(&request), sizeof request});) {
        if (request.dataBytes > maxDataBytes) {
            throw InputError("the program copies more than 16 GiB at once");
        }
        std::string data(request.dataBytes, '\0');
        if (!program.receive(data)) {
            return;
        }
        QElapsedTimer timer;
        timer.start();
        trace::StandInDevice::Reply reply = device.answer(request, data);
        capture.traceSeconds += static_cast<double>(timer.nsecsElapsed()) / 1e9;
        if (device.hasHalted()) {
            capture.ending = "a finding ended its last launch";
            return;
        }
        reply.header.dataBytes = reply.data.size();
        if (!program.send({reinterpret_cast<const char*>(&reply.header), sizeof reply.header}) ||
            !program.send(reply.data)) {
            return;
        }
    }
}

} // namespace

trace::Capture captureProgram(const trace::CaptureRequest& request, const Catalogue& catalogue,
                              const CaptureProgress& progress) {
    trace::Capture capture{.isOptimized = trace::needsOptimizing(request, readText)};
    trace::StandInDevice device(
        catalogue, {request.files.front(), readText(request.files.front()), readText, capture.isOptimized},
        [&](std::size_t launch, double share) { progress(fmt::format("Tracing launch {}", launch + 1), share); });
    const QTemporaryDir folder;
    if (!folder.isValid()) {
        throw ToolError("there is no temporary folder for the program: " + folder.errorString().toStdString());
    }
    Janitor janitor(folder.path());
    QElapsedTimer timer;
    timer.start();
    buildProgram(request, capture.isOptimized, folder, progress);
    capture.buildSeconds = static_cast<double>(timer.elapsed()) / 1e3;
    progress("Running the program", std::nullopt);
    CapturedProcess program(request, folder, janitor);
    serveProgram(program, device, capture);
    program.finish(capture);
    capture.launches = device.takeLaunches();
    return capture;
}

} // namespace warplens
