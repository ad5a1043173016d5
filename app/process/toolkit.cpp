#include "app/process/toolkit.hpp"

#include <QDir>
#include <QLibrary>
#include <QStandardPaths>
#include <fmt/core.h>

namespace warplens {
namespace {

QStringList toolkitFolders(const QStringList& subfolders) {
    QStringList folders;
    for (const QString& root : {qEnvironmentVariable("CUDA_HOME"), qEnvironmentVariable("CUDA_PATH"),
                                QStringLiteral(WARPLENS_CUDA_ROOT), QStringLiteral("/usr/local/cuda")}) {
        for (const QString& subfolder : root.isEmpty() ? QStringList() : subfolders) {
            folders.append(root + '/' + subfolder);
        }
    }
    return folders;
}

} // namespace

std::optional<std::string> findToolkitProgram(const std::string& name) {
    for (const QStringList& folders : {QStringList(), toolkitFolders({"bin"})}) {
        if (const QString path = QStandardPaths::findExecutable(QString::fromStdString(name), folders);
            !path.isEmpty()) {
            return path.toStdString();
        }
    }
    return std::nullopt;
}

std::optional<std::string> describeNvrtc() {
    QStringList candidates;
    for (const QString& folder : toolkitFolders({"lib64", "lib"})) {
        for (const QFileInfo& file : QDir(folder).entryInfoList({"libnvrtc.so*"}, QDir::Files)) {
            candidates.append(file.filePath());
        }
    }
    candidates.append({"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"});
    for (const QString& candidate : candidates) {
        const auto version = reinterpret_cast<int (*)(int*, int*)>(QLibrary::resolve(candidate, "nvrtcVersion"));
        int major = 0;
        int minor = 0;
        if (version != nullptr && version(&major, &minor) == 0) {
            return fmt::format("{}.{} ({})", major, minor, candidate.toStdString());
        }
    }
    return std::nullopt;
}

} // namespace warplens
