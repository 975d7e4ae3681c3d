#include "ui/support/settings.h"

#include "core/io/http/credentials.h"

#include <QDir>
#include <QMainWindow>
#include <QSettings>

namespace tg::ui::Settings {
namespace {

constexpr int formatVersion = 1;
constexpr int mostRecent = 10;

void store(const QString& key, const QVariant& value) {
    QSettings settings;
    if (!settings.contains("version"))
        settings.setValue("version", formatVersion);
    settings.setValue(key, value);
}

} // namespace

QStringList recentSources() {
    return QSettings().value("recent").toStringList();
}

void addRecentSource(const QString& location) {
    if (const std::string text = location.toStdString(); http::withoutSecrets(text) != text)
        return;
    QStringList recent = recentSources();
    recent.removeAll(location);
    recent.prepend(location);
    store("recent", recent.mid(0, mostRecent));
}

void clearRecentSources() {
    QSettings().remove("recent");
}

QString exportFolder() {
    return QSettings().value("exportFolder", QDir::homePath()).toString();
}

void setExportFolder(const QString& folder) {
    store("exportFolder", folder);
}

QString theme() {
    return QSettings().value("theme", "system").toString();
}

void setTheme(const QString& name) {
    store("theme", name);
}

void saveLayout(const QMainWindow& window) {
    store("window/geometry", window.saveGeometry());
    store("window/panels", window.saveState());
}

void restoreLayout(QMainWindow& window) {
    const QSettings settings;
    window.restoreGeometry(settings.value("window/geometry").toByteArray());
    window.restoreState(settings.value("window/panels").toByteArray());
}

} // namespace tg::ui::Settings
