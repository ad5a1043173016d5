#include "app/platform/process/toolkit.hpp"

#include <QDir>
#include <QLibrary>
#include <QStandardPaths>
#include <fmt/core.h>

namespace warplens {
namespace {

QStringList toolkitRoots() {
    const QString nvcc = QFileInfo(QStandardPaths::findExecutable("nvcc")).canonicalFilePath();
    return {qEnvironmentVariable("CUDA_HOME"),
            qEnvironmentVariable("CUDA_PATH"),
            QStringLiteral(WARPLENS_CUDA_ROOT),
            nvcc.section('/', 0, -3),
            qEnvironmentVariable("CONDA_PREFIX"),
            "/usr/local/cuda",
            QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation) + "/warplens/cuda",
            "/usr"};
}

QStringList toolkitFolders(const QStringList& subfolders) {
    QStringList folders;
    for (const QString& root : toolkitRoots()) {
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

std::vector<std::string> toolkitIncludeFolders() {
    for (const QString& folder :
         toolkitFolders({"include", "targets/x86_64-linux/include", "targets/sbsa-linux/include"})) {
        if (QFileInfo::exists(folder + "/cuda_fp16.h")) {
            return {folder.toStdString(), folder.toStdString() + "/cccl"};
        }
    }
    return {};
}

std::optional<std::string> findNvrtc() {
    for (const QString& folder : toolkitFolders({"lib64", "lib"})) {
        if (const QFileInfoList files = QDir(folder).entryInfoList({"libnvrtc.so.*"}, QDir::Files); !files.isEmpty()) {
            return files.front().filePath().toStdString();
        }
    }
    for (const char* const name : {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"}) {
        if (QLibrary::resolve(name, "nvrtcVersion") != nullptr) {
            return name;
        }
    }
    return std::nullopt;
}

std::optional<std::string> describeNvrtc() {
    const std::string file = findNvrtc().value_or("");
    const auto version =
        reinterpret_cast<int (*)(int*, int*)>(QLibrary::resolve(QString::fromStdString(file), "nvrtcVersion"));
    int major = 0;
    int minor = 0;
    if (version == nullptr || version(&major, &minor) != 0) {
        return std::nullopt;
    }
    return fmt::format("{}.{} ({})", major, minor, file);
}

} // namespace warplens
