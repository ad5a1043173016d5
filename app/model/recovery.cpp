#include "app/model/recovery.hpp"

#include "app/platform/files/files.hpp"

#include <QUuid>

namespace warplens {
namespace {

std::unique_ptr<QLockFile> lockOf(const QString& folder) {
    auto lock = std::make_unique<QLockFile>(folder + ".lock");
    lock->setStaleLockTime(0); // However old, it holds while its process lives.
    return lock->tryLock() ? std::move(lock) : nullptr;
}

QString documentIn(const QString& folder, std::size_t number) {
    return QString("%1/%2.warplens").arg(folder, QString::number(number).rightJustified(4, '0'));
}

void removeCopy(const QString& document) {
    QFile::remove(document);
    QFile::remove(document + ".path");
    QFile::remove(document + ".trusted");
    QFile::remove(document + ".state");
}

/// A state file holds the hash and then the flags that are set, separated by spaces.
std::string stateOf(const UnsavedWork& work) {
    return work.hashOnDisk.toStdString() + (work.isModified ? "" : " unmodified") + (work.wasClosed ? " closed" : "");
}

std::optional<UnsavedWork> workIn(const QString& document) {
    try {
        const QString stateFile = document + ".state";
        const QStringList state =
            QString::fromStdString(QFile::exists(stateFile) ? readBytes(stateFile.toStdString()) : "").split(' ');
        return UnsavedWork{parseDocument(readBytes(document.toStdString())),
                           QString::fromStdString(readBytes((document + ".path").toStdString())),
                           QFile::exists(document + ".trusted"),
                           !state.contains("unmodified"),
                           state.contains("closed"),
                           state.front()};
    } catch (const InputError&) {
        return std::nullopt;
    }
}

} // namespace

Recovery::Recovery(const QString& root)
    : m_root(root), m_folder(root + '/' + QUuid::createUuid().toString(QUuid::Id128)) {}

Recovery::~Recovery() {
    if (m_lock) {
        QDir().rmdir(m_folder); // Only if it is empty.
    }
}

bool Recovery::claimFolder() {
    if (!m_lock && QDir().mkpath(m_root)) {
        m_lock = lockOf(m_folder);
    }
    return m_lock && QDir().mkpath(m_folder) &&
           QFile::setPermissions(m_folder, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
}

std::vector<UnsavedWork> Recovery::takeOver() {
    std::vector<UnsavedWork> work;
    if (m_root.isEmpty()) {
        return work;
    }
    for (const QFileInfo& folder :
         QDir(m_root).entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot, QDir::Time | QDir::Reversed)) {
        const std::unique_ptr<QLockFile> lock = lockOf(folder.filePath());
        if (!lock) {
            continue;
        }
        QStringList taken;
        for (const QFileInfo& file : QDir(folder.filePath()).entryInfoList({"*.warplens"}, QDir::Files, QDir::Name)) {
            if (std::optional<UnsavedWork> found = workIn(file.filePath())) {
                work.push_back(std::move(*found));
                taken.append(file.filePath());
            }
        }
        try {
            keep(work);
        } catch (const InputError&) {
            continue; // The old copies are still the only ones.
        }
        std::ranges::for_each(taken, removeCopy);
        QDir().rmdir(folder.filePath());
    }
    return work;
}

void Recovery::keep(const std::vector<UnsavedWork>& work) {
    if (m_root.isEmpty()) {
        return;
    }
    if (!work.empty() && !claimFolder()) {
        throw InputError("cannot write to '" + m_root.toStdString() + "'");
    }
    m_kept.resize(std::max(m_kept.size(), work.size()));
    for (std::size_t number = 0; number < work.size(); ++number) {
        const std::string json = toJson(work[number].document);
        const std::string path = work[number].path.toStdString();
        const std::string all = json + path + (work[number].isTrusted ? "1" : "0") + stateOf(work[number]);
        if (const QString file = documentIn(m_folder, number); m_kept[number] != all) {
            QFile::remove(file + ".trusted");
            QFile::remove(file + ".state");
            writeFile((file + ".path").toStdString(), path);
            writeFile(file.toStdString(), json);
            writeFile((file + ".state").toStdString(), stateOf(work[number]));
            if (work[number].isTrusted) {
                writeFile((file + ".trusted").toStdString(), "");
            }
            m_kept[number] = all;
        }
    }
    for (; m_kept.size() > work.size(); m_kept.pop_back()) {
        removeCopy(documentIn(m_folder, m_kept.size() - 1));
    }
}

} // namespace warplens
