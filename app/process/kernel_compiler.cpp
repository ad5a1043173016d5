#include "app/process/kernel_compiler.hpp"

#include "app/files/files.hpp"
#include "app/process/toolkit.hpp"
#include "core/base/cancellation.hpp"
#include "gpu/protocol/job.hpp"

#include <QCoreApplication>
#include <QDeadlineTimer>
#include <QProcess>

#include <sys/prctl.h>

#include <csignal>
#include <iostream>

namespace warplens {

KernelCompiler::KernelCompiler(compiler::Request request, Mode mode)
    : m_request(std::move(request)), m_process(std::make_unique<QProcess>()) {
    const std::optional<std::string> library = findNvrtc();
    if (!library) {
        throw GpuError("NVRTC was not found; it comes with the CUDA Toolkit, or as conda-forge's cuda-nvrtc");
    }
    m_request.options.insert(m_request.options.end(), {"-arch=compute_90", mode == Mode::Debug ? "-G" : "-lineinfo"});
    for (const std::string& folder : toolkitIncludeFolders()) {
        m_request.options.push_back("-I" + folder);
    }
    m_process->start(QCoreApplication::applicationDirPath() + "/warplens",
                     {QString::fromStdString(std::string(childFlag)), QString::fromStdString(*library)});
    m_process->write(QByteArray::fromStdString(encoded(m_request)));
    m_process->closeWriteChannel();
    while (m_process->bytesToWrite() > 0 && m_process->waitForBytesWritten()) {
    }
}

KernelCompiler::~KernelCompiler() {
    m_process->kill();
    m_process->waitForFinished();
}

compiler::Compiled KernelCompiler::finish(std::string_view source) {
    const QDeadlineTimer deadline(std::chrono::minutes(3));
    while (m_process->state() != QProcess::NotRunning && !m_process->waitForFinished(20)) {
        throwIfCancelled();
        if (deadline.hasExpired()) {
            throw GpuError("the compiler did not finish within three minutes");
        }
    }
    if (m_process->error() == QProcess::FailedToStart || m_process->exitStatus() != QProcess::NormalExit ||
        m_process->exitCode() != 0) {
        throw GpuError("the compiler failed: " + (m_process->readAllStandardError().trimmed().toStdString() +
                                                  m_process->errorString().toStdString()));
    }
    return compiledFrom(compiler::decodeAnswer(m_process->readAllStandardOutput().toStdString()), m_request, source);
}

int KernelCompiler::serve(const std::string& library) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    try {
        std::cout << encoded(compiler::compileHere(library, compiler::decodeRequest(readBytes("-"))));
    } catch (const InputError& error) {
        std::cerr << error.what() << ". ";
        return 1;
    }
    return 0;
}

} // namespace warplens
