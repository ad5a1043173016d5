#include "app/platform/process/compile_cache.hpp"

#include "app/platform/files/files.hpp"
#include "core/base/diagnostic.hpp"
#include "core/kernel/compiler/nvrtc.hpp"

#include <QCache>
#include <QCoreApplication>
#include <QCryptographicHash>
#include <QDateTime>
#include <QDir>
#include <QStandardPaths>

#include <algorithm>
#include <array>
#include <mutex>

namespace warplens {
namespace {

constexpr qsizetype maxFiles = 256;
constexpr qint64 largeBytes = qint64{512} << 10;
constexpr qint64 maxBytes = qint64{256} << 20;
constexpr QCryptographicHash::Algorithm algorithm = QCryptographicHash::Sha256;

struct Memory {
    std::mutex mutex;
    QCache<QString, compiler::Answer> answers{qsizetype{32} << 20};
};

Memory& memory() {
    static Memory one;
    return one;
}

QDir cacheFolder() {
    return {QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation) + "/warplens/kernels"};
}

QByteArray stampOf(const QFileInfo& file) {
    return (file.canonicalFilePath() + QString::number(file.lastModified().toMSecsSinceEpoch())).toUtf8();
}

/// An entry starts with this, so that it serves only whole and under its own key.
QByteArray checksumOf(const QString& key, const QByteArray& contents) {
    return QCryptographicHash::hash(key.toUtf8() + contents, algorithm);
}

std::optional<compiler::Answer> inMemory(const QString& key) {
    const std::scoped_lock lock(memory().mutex);
    const compiler::Answer* const answer = memory().answers.object(key);
    return answer != nullptr ? std::optional(*answer) : std::nullopt;
}

std::optional<compiler::Answer> onDisk(const QString& key) {
    QFile file(cacheFolder().filePath(key));
    if (!file.open(QIODevice::ReadOnly)) {
        return std::nullopt;
    }
    const QByteArray checksum = file.read(QCryptographicHash::hashLength(algorithm));
    const QByteArray contents = file.readAll();
    file.setFileTime(QDateTime::currentDateTimeUtc(), QFile::FileModificationTime); // The longest unused goes first.
    return checksum == checksumOf(key, contents) ? std::optional(compiler::decodeAnswer(contents.toStdString()))
                                                 : std::nullopt;
}

bool isCurrent(const compiler::Lookup& lookup) {
    return lookup.path.empty() || compiler::digestOfFile(lookup.path) == lookup.digest;
}

} // namespace

CompileCache::CompileCache(const compiler::Request& request, const std::vector<std::string>& toolkitFiles) {
    QCryptographicHash hash(algorithm);
    hash.addData(QByteArray::fromStdString(encoded(request)));
    hash.addData(QCoreApplication::applicationVersion().toUtf8());
    for (const std::string& file : toolkitFiles) {
        hash.addData(stampOf(QFileInfo(QString::fromStdString(file))));
    }
    m_key = hash.result().toHex();
}

std::optional<compiler::Answer> CompileCache::find() const {
    std::optional<compiler::Answer> answer = inMemory(m_key);
    if (!answer) {
        answer = onDisk(m_key);
    }
    if (answer && std::ranges::all_of(answer->lookups, isCurrent)) {
        return answer;
    }
    cacheFolder().remove(m_key);
    return std::nullopt;
}

void CompileCache::keep(const compiler::Answer& answer) const {
    if (answer.ptx.empty()) {
        return;
    }
    const std::scoped_lock lock(memory().mutex);
    memory().answers.insert(m_key, new compiler::Answer(answer), std::ssize(answer.ptx));
    QDir folder = cacheFolder();
    if (!folder.mkpath(".")) {
        return;
    }
    QFile::setPermissions(folder.path(), QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
    try {
        const QByteArray contents = QByteArray::fromStdString(encoded(answer));
        writeFile(folder.filePath(m_key).toStdString(), (checksumOf(m_key, contents) + contents).toStdString());
    } catch (const InputError&) {
        return; // It will just be compiled again.
    }
    qint64 bytes = 0;
    // Large entries took seconds each, so they are counted apart, and the many small ones do not push them out.
    std::array<qsizetype, 2> files{};
    for (const QFileInfo& entry : folder.entryInfoList(QDir::Files, QDir::Time)) {
        bytes += entry.size();
        if (++files[entry.size() < largeBytes ? 0 : 1] > maxFiles || bytes > maxBytes) {
            folder.remove(entry.fileName());
        }
    }
}

} // namespace warplens
