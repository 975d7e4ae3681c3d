#pragma once

#include <QStringList>

class QMainWindow;

/// What the window remembers between runs. Users keep these across versions, so a key never
/// changes its meaning; docs/window.md lists them.
namespace tg::ui::Settings {

QStringList recentSources();
void addRecentSource(const QString& location);
void clearRecentSources();

QString exportFolder();
void setExportFolder(const QString& folder);

QString theme();
void setTheme(const QString& name);

void saveLayout(const QMainWindow& window);
void restoreLayout(QMainWindow& window);

} // namespace tg::ui::Settings
