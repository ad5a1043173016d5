#pragma once

#include "core/document/containers.hpp"

#include <QFileSystemWatcher>
#include <QObject>
#include <QTimer>

namespace warplens {

class Preferences;
struct UnsavedWork;
class Workspace;

/// Ties a workspace to a file: knows what is unsaved, saves it, and follows the file when it changes on disk.
///
/// Only a `.warplens` document is ever written. Plain source and pictures are read, and saved under a new name.
class DocumentFile : public QObject {
    Q_OBJECT

public:
    DocumentFile(Workspace& workspace, Preferences& preferences);

    /// Opens `opened`, which came from `path`, or from no file if that is empty. It stays confined unless the user has
    /// saved or trusted these very bytes.
    void adopt(const Opened& opened, const QString& path);
    /// Opens a tab of an earlier window. Its file is looked at as if it had been followed all the while.
    void recover(const UnsavedWork& work);
    /// Ends the confinement, now and whenever the file is opened unchanged.
    void trust();
    /// Counts the present state as saved, so that closing the tab asks nothing.
    void markClean();

    /// Saves the document. If that fails it throws InputError, and leaves an existing file whole.
    void save(const QString& path);
    /// Reads the file again. Undo brings back the text that it replaces.
    void reload();
    void dismissNotice();

    [[nodiscard]] const QString& path() const { return m_path; }
    [[nodiscard]] bool canSaveInPlace() const { return !m_path.isEmpty() && m_fileKind == FileKind::Document; }
    [[nodiscard]] bool isModified() const;
    /// The file's name, or else the figure's.
    [[nodiscard]] QString title() const;

    /// All that is needed to bring the tab back.
    [[nodiscard]] UnsavedWork unsavedWork() const;
    /// Something about the file that the user should know; mostly empty.
    [[nodiscard]] const QString& notice() const { return m_notice; }
    [[nodiscard]] bool offersReload() const { return m_offersReload; }

Q_SIGNALS:
    /// The path, the title, the notice or the unsaved state may have changed.
    void changed();

private:
    /// The document with its launches as the user gave them, without guesses and headers.
    [[nodiscard]] Document asTyped() const;
    void follow(const QString& path);
    void look();
    void notify(const QString& notice, bool offersReload = false);
    /// The parts of a document that count as unsaved work. The zoom and the selection never do.
    [[nodiscard]] Document essenceOf(Document document) const;

    Workspace& m_workspace;
    Preferences& m_preferences;
    QString m_path;
    FileKind m_fileKind = FileKind::Source;
    std::optional<Document> m_clean; ///< Absent if nothing on disk has this work.
    QString m_hashOnDisk;            ///< Empty while the file is gone.
    QString m_notice;
    bool m_offersReload = false;
    QFileSystemWatcher m_watcher;
    QTimer m_settling;
};

} // namespace warplens
