#include "app/model/preferences.hpp"

#include <QStandardPaths>

namespace warplens {

Preferences::Preferences(const QString& settingsFile, QString recoveryFolder)
    : m_settings(std::make_unique<QSettings>(settingsFile, QSettings::IniFormat)),
      m_recoveryFolder(std::move(recoveryFolder)) {}

Preferences Preferences::ofUser() {
    return {QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) + "/warplens/settings.ini",
            QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/warplens/recovery"};
}

QVariant Preferences::value(const QString& key) const {
    return m_settings ? m_settings->value(key) : m_unsaved.value(key);
}

void Preferences::setValue(const QString& key, const QVariant& value) {
    if (m_settings) {
        m_settings->setValue(key, value);
    } else {
        m_unsaved.insert(key, value);
    }
}

void Preferences::remember(const QString& key, const QString& item, qsizetype maxItems) {
    QStringList items = value(key).toStringList();
    items.removeAll(item);
    items.prepend(item);
    setValue(key, items.mid(0, maxItems));
}

} // namespace warplens
