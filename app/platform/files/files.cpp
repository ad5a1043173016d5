#include "app/platform/files/files.hpp"

#include "app/platform/files/inputs.hpp"
#include "app/platform/files/project_settings.hpp"
#include "core/base/diagnostic.hpp"
#include "core/base/png.hpp"
#include "core/base/text.hpp"
#include "core/kernel/trace/npy.hpp"

#include <QFile>
#include <QFileInfo>
#include <QRegularExpression>
#include <QSaveFile>
#include <QTextStream>
#include <fmt/core.h>

#include <cstdio>
#include <filesystem>

namespace warplens {
namespace {

[[noreturn]] void throwFileError(std::string_view verb, const std::string& path, const QFileDevice& file) {
    throw InputError(fmt::format("cannot {} '{}': {}", verb, path, file.errorString().toStdString()));
}

/// True for what can only have been meant as a path, so that a missing file is not reported as an unknown name.
bool looksLikePath(const QString& argument) {
    static const QRegularExpression pattern(
        R"(^(\.{0,2}/[^/*]|~/|[\w\-./ ]+\.(txt|log|out|md|cu|cuh|ptx|cpp|cc|h|hpp|py|json|warplens|png|svg)$))");
    return !argument.contains('\n') && pattern.match(argument).hasMatch();
}

} // namespace

std::string readBytes(const std::string& path) {
    QFile file(QString::fromStdString(path));
    if (!(path == "-" ? file.open(stdin, QIODevice::ReadOnly) : file.open(QIODevice::ReadOnly))) {
        throwFileError("read", path, file);
    }
    noteInput(path == "-" ? "/dev/stdin" : path);
    // One byte past the limit is enough to refuse it, however large the file is.
    std::string bytes;
    while (bytes.size() <= maxFileBytes) {
        const QByteArray chunk = file.read(qint64{1} << 16);
        if (chunk.isEmpty()) {
            break;
        }
        bytes.append(chunk.constData(), chunk.size());
    }
    if (file.error() != QFileDevice::NoError) {
        throwFileError("read", path, file);
    }
    return bytes;
}

std::string decodeText(std::string_view bytes) {
    const std::string text =
        QTextStream(QByteArray::fromRawData(bytes.data(), std::ssize(bytes))).readAll().toStdString();
    if (text.find('\0') != std::string::npos) {
        throw InputError("the input is binary data, not text", "text is UTF-8, or starts with a byte-order mark");
    }
    return withPlainLineEnds(text);
}

std::string readText(const std::string& path) {
    const std::string bytes = readBytes(path);
    requireSourceSize(bytes.size());
    return decodeText(bytes);
}

std::string readData(const std::string& path) {
    QFile file(QString::fromStdString(path));
    if (const QFileInfo info(file); info.exists() && (!info.isFile() || info.size() > trace::maxNpyBytes)) {
        throw InputError(fmt::format("cannot read '{}': {}", path,
                                     info.isFile() ? "it is past the limit of 2 GiB" : "it is not an ordinary file"));
    }
    if (!file.open(QIODevice::ReadOnly)) {
        throwFileError("read", path, file);
    }
    noteInput(path);
    return file.readAll().toStdString();
}

Opened openBytes(std::string_view bytes, std::string_view name) {
    requireFileSize(bytes.size());
    return isPng(bytes) ? openPng(bytes) : openText(decodeText(bytes), name);
}

bool namesFile(const std::string& argument) {
    const QString name = QString::fromStdString(argument);
    return argument != "-" && (QFileInfo::exists(name) || looksLikePath(name));
}

Opened openInput(const std::string& argument, bool isTrusted) {
    const bool isFile = namesFile(argument);
    Opened opened = isFile || argument == "-" ? openBytes(readBytes(argument), argument) : openBytes(argument);
    // Not cleaned of `..`, which after a link leads elsewhere.
    const std::filesystem::path folder = std::filesystem::absolute(isFile ? argument : "-").parent_path();
    grantAccess(opened, folder, isTrusted);
    if (isFile) {
        addProjectSettings(opened, argument);
    }
    return opened;
}

void writeFile(const std::string& path, std::string_view bytes) {
    const QString name = QString::fromStdString(path);
    const auto write = [&](QFileDevice& file) {
        if (!file.open(QIODevice::WriteOnly | QIODevice::Unbuffered)) {
            throwFileError("write", path, file);
        }
        // To Qt, a write that fills the disk is short but no error. Only the next one fails, and gives the cause.
        while (!bytes.empty()) {
            const qint64 written = file.write(bytes.data(), std::ssize(bytes));
            if (written <= 0) {
                throwFileError("write", path, file);
            }
            bytes.remove_prefix(written);
        }
    };
    // A device or a pipe must be written to, not replaced.
    if (const QFileInfo existing(name); existing.exists() && !existing.isFile()) {
        QFile file(name);
        write(file);
        return;
    }
    QSaveFile file(name);
    write(file);
    if (!file.commit()) {
        throwFileError("write", path, file);
    }
}

} // namespace warplens
