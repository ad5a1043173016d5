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
    /// In the places that the desktop has for them.
    [[nodiscard]] static Preferences ofUser();

    [[nodiscard]] QVariant value(const QString& key) const;
    void setValue(const QString& key, const QVariant& value);

    /// The latest first.
    [[nodiscard]] QStringList recentFiles() const { return value("recent").toStringList(); }
    void addRecentFile(const QString& path);
    void clearRecentFiles() { setValue("recent", QStringList()); }

    [[nodiscard]] const QString& recoveryFolder() const { return m_recoveryFolder; }

private:
    std::unique_ptr<QSettings> m_settings;
    QVariantMap m_unsaved;
    QString m_recoveryFolder;
};

} // namespace warplens
