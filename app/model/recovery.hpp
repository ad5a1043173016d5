#pragma once

#include "core/document/document.hpp"

#include <QDir>
#include <QLockFile>

#include <memory>
#include <vector>

namespace warplens {

/// A tab, as it is kept for the next start.
struct UnsavedWork {
    Document document;
    QString path; ///< The file that it belongs to, if any.
    bool isTrusted = false;
    bool isModified = true; ///< If this is false, the tab's file is read again.
    bool wasClosed = false; ///< The window was closed in the ordinary way, and did not crash.
    QString hashOnDisk;     ///< The file's hash when it was last read or written, if known.
};

/// Keeps copies of unsaved work in a folder of this window's own, which a lock marks as being in use.
/// A folder whose process is gone was left by a window that was closed, or by a crash.
class Recovery {
public:
    /// With an empty `root` nothing is kept.
    explicit Recovery(const QString& root);
    Recovery(const Recovery&) = delete;
    Recovery& operator=(const Recovery&) = delete;
    ~Recovery();

    /// Moves what earlier windows left into this one's keeping. A file that cannot be read stays where it is.
    [[nodiscard]] std::vector<UnsavedWork> takeOver();

    [[nodiscard]] bool keepsAnything() const { return !m_root.isEmpty(); }
    /// Replaces what is kept. Throws InputError.
    void keep(const std::vector<UnsavedWork>& work);

private:
    [[nodiscard]] bool claimFolder();

    QString m_root;
    QString m_folder;
    std::unique_ptr<QLockFile> m_lock;
    std::vector<std::string> m_kept; ///< What each file holds, so that an unchanged one is not written again.
};

} // namespace warplens
