#pragma once

#include "core/base/location.h"

#include <QStringList>

#include <optional>
#include <vector>

/// What the window remembers between runs. Users keep these across versions, so a key never
/// changes its meaning; docs/window.md lists them. No URL keeps its user, password or query.
/// Use them on the GUI thread only.
namespace tg::ui::Settings {

/// Reads the file. From then on values come from memory, and changes are written in the background.
class Session {
public:
    Session();
    /// Waits until all changes are written.
    ~Session();
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
};

std::vector<Location> recentSources();
void addRecentSource(const Location& location, bool isStacked = false);
/// Whether a recent source was last open as a stack.
bool wasStacked(const Location& location);
/// The last session goes with them.
void clearRecentSources();

/// Command lines end to end, each of a source and then its flags.
QStringList lastSession();
void setLastSession(const QStringList& words);
bool restoresAtLaunch();
void setRestoresAtLaunch(bool restores);

/// Of a section of the inspector. Nothing until the user has folded or unfolded it.
std::optional<bool> isFolded(const QString& section);
void setFolded(const QString& section, bool isFolded);

QString exportFolder();
void setExportFolder(const QString& folder);

/// "system", "light" or "dark".
QString theme();
void setTheme(const QString& name);

/// In the place of coordinates.
bool showsIndices();
void setShowsIndices(bool shows);

/// Empty for the default.
QString datasetMirror();
QString datasetFolder();
void setDatasetLocations(const QString& mirror, const QString& folder);

std::vector<Location> vineyardAddresses();
void addVineyardAddress(const Location& location);

/// As QMainWindow saves them.
struct Layout {
    QByteArray geometry;
    QByteArray panels;
};

Layout layout();
void setLayout(const Layout& layout);

} // namespace tg::ui::Settings
