#pragma once

#include <QSettings>
#include <QStringList>
#include <QVariantMap>

#include <memory>

namespace warplens {

/// What the window remembers from one run to the next.
class Preferences {
public:
    /// Keeps nothing on disk, and reads nothing.
    Preferences() = default;
    Preferences(const QString& settingsFile, QString recoveryFolder);
    /// The user's own preferences, in the desktop's usual folders.
    [[nodiscard]] static Preferences ofUser();

    [[nodiscard]] QVariant value(const QString& key) const;
    void setValue(const QString& key, const QVariant& value);

    /// The recent files, with the latest first.
    [[nodiscard]] QStringList recentFiles() const { return value("recent").toStringList(); }
    void addRecentFile(const QString& path) { remember("recent", path, 10); }
    void clearRecentFiles() { setValue("recent", QStringList()); }

    /// A trusted document is known by the SHA-256 of its bytes. The latest few hundred are remembered.
    [[nodiscard]] bool trusts(const QString& hash) const { return value("trusted").toStringList().contains(hash); }
    void addTrusted(const QString& hash) { remember("trusted", hash, 500); }

    [[nodiscard]] const QString& recoveryFolder() const { return m_recoveryFolder; }

private:
    /// Puts `item` first in a list.
    void remember(const QString& key, const QString& item, qsizetype maxItems);

    std::unique_ptr<QSettings> m_settings;
    QVariantMap m_unsaved;
    QString m_recoveryFolder;
};

} // namespace warplens
