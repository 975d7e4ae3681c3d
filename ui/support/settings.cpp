#include "ui/support/settings.h"

#include "core/work/handover.h"

#include <QDir>
#include <QRegularExpression>
#include <QSaveFile>
#include <QSettings>
#include <QThreadPool>

namespace tg::ui::Settings {
namespace {

constexpr int formatVersion = 1;
constexpr int mostRecent = 10;

QVariantMap& values() {
    static QVariantMap all;
    return all;
}

/// Writing takes a lock file and syncs the disk. One thread keeps the changes in order.
QThreadPool& writer() {
    static QThreadPool pool;
    pool.setMaxThreadCount(1);
    return pool;
}

constexpr auto mirrorKey = "datasets/mirror";

QString withoutSecrets(const QString& text, bool isAddress = false) {
    const std::string given = text.toStdString();
    return QString::fromStdString((isAddress ? Location::ofUrl(given) : Location(given)).text());
}

QVariant withoutSecrets(const QString& key, const QVariant& value) {
    if (value.typeId() == QMetaType::QString)
        return withoutSecrets(value.toString(), key == mirrorKey);
    if (value.typeId() != QMetaType::QStringList)
        return value;
    QStringList items;
    for (const QString& item : value.toStringList())
        items << withoutSecrets(item, key == mirrorKey);
    if (items != value.toStringList())
        items.removeDuplicates();
    return items;
}

QByteArray contentOf(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

/// For a file that may not parse. An address ends with its quotes, its line or its item of a list.
QByteArray textWithoutSecrets(const QByteArray& content) {
    static const QRegularExpression address(
        uR"re((?:\bmirror[ =]+"?\K|\b(?!vineyard:|file:)[a-z][a-z0-9+.-]*://)(?:\\.|[^"\r\n,]|,(?! ))*+)re"_qs,
        QRegularExpression::CaseInsensitiveOption);
    const QString text = QString::fromLatin1(content);
    QString clean;
    qsizetype done = 0;
    for (const QRegularExpressionMatch& match : address.globalMatch(text)) {
        clean += text.mid(done, match.capturedStart() - done) + withoutSecrets(match.captured(), true);
        done = match.capturedEnd();
    }
    return (clean + text.mid(done)).toLatin1();
}

QString damagedCopyOf(const QSettings& settings) {
    return settings.fileName() + ".damaged";
}

void copyWithoutSecrets(const QString& from, const QString& to) {
    QSaveFile copy(to);
    if (copy.open(QIODevice::WriteOnly) &&
        copy.setPermissions(QFile::permissions(from) | QFile::WriteOwner)) {
        copy.write(textWithoutSecrets(contentOf(from)));
        copy.commit();
    }
}

/// Reads all keys. Qt's next write would drop what it cannot parse, so a damaged file is first copied.
QVariantMap readAll(const QSettings& settings) {
    QVariantMap all;
    for (const QString& key : settings.allKeys())
        all[key] = settings.value(key);
    if (settings.status() == QSettings::FormatError)
        copyWithoutSecrets(settings.fileName(), damagedCopyOf(settings));
    return all;
}

/// Files that are already on users' disks may hold the password or the signed query of a URL.
void removeStoredSecrets() {
    const auto holdsSecrets = [](const QString& path) {
        const QByteArray content = contentOf(path);
        return textWithoutSecrets(content) != content;
    };
    QSettings settings;
    const QVariantMap stored = readAll(settings);
    for (const auto& [key, value] : stored.asKeyValueRange()) {
        if (const QVariant clean = withoutSecrets(key, value); clean != value)
            settings.setValue(key, clean);
    }
    // Any write drops the lines that do not parse.
    if (holdsSecrets(settings.fileName()))
        settings.setValue("version", stored.value("version", formatVersion));
    if (holdsSecrets(damagedCopyOf(settings)))
        copyWithoutSecrets(damagedCopyOf(settings), damagedCopyOf(settings));
}

/// `change` is applied to the file's own value too, which another window may have written meanwhile.
void update(const QString& key, const std::function<QVariant(const QVariant&)>& change) {
    values()[key] = change(values().value(key));
    startOn(writer(), [key, change] {
        QSettings settings;
        const QVariantMap stored = readAll(settings);
        if (!stored.contains("version"))
            settings.setValue("version", formatVersion);
        if (const QVariant value = change(stored.value(key)); !value.isValid())
            settings.remove(key);
        else if (value != stored.value(key))
            settings.setValue(key, value);
    });
}

void store(const QString& key, const QVariant& value) {
    update(key, [clean = withoutSecrets(key, value)](const QVariant&) { return clean; });
}

void putFirst(const QString& key, const Location& location) {
    update(key, [item = QString::fromStdString(location.stored())](const QVariant& old) {
        QStringList items = QStringList{item} + old.toStringList();
        items.removeDuplicates();
        return items.mid(0, mostRecent);
    });
}

std::vector<Location> locationsAt(const QString& key) {
    std::vector<Location> locations;
    for (const QString& item : values().value(key).toStringList()) {
        if (!item.isEmpty())
            locations.emplace_back(item.toStdString());
    }
    return locations;
}

} // namespace

Session::Session() {
    values() = readAll(QSettings());
    for (auto [key, value] : values().asKeyValueRange())
        value = withoutSecrets(key, value);
    startOn(writer(), removeStoredSecrets);
}

Session::~Session() {
    waitFor(writer());
}

std::vector<Location> recentSources() {
    return locationsAt("recent");
}

void addRecentSource(const Location& location, bool isStacked) {
    // A file that is being written is reloaded every few seconds, which need not rewrite the settings.
    const std::vector<Location> recent = recentSources();
    if (!location.hasSecrets() && (recent.empty() || location != recent.front()))
        putFirst("recent", location);
    if (location.hasSecrets() || isStacked == wasStacked(location))
        return;
    if (isStacked)
        return putFirst("recentStacks", location);
    update("recentStacks", [item = QString::fromStdString(location.stored())](const QVariant& old) {
        QStringList items = old.toStringList();
        items.removeAll(item);
        return items.isEmpty() ? QVariant() : QVariant(items);
    });
}

bool wasStacked(const Location& location) {
    return values().value("recentStacks").toStringList().contains(QString::fromStdString(location.stored()));
}

void clearRecentSources() {
    store("recent", {});
    store("recentStacks", {});
    setLastSession({});
}

QStringList lastSession() {
    return values().value("session/last").toStringList();
}

void setLastSession(const QStringList& words) {
    store("session/last", words.isEmpty() ? QVariant() : QVariant(words));
}

bool restoresAtLaunch() {
    return values().value("session/restoreAtLaunch").toBool();
}

void setRestoresAtLaunch(bool restores) {
    store("session/restoreAtLaunch", restores);
}

std::optional<bool> isFolded(const QString& section) {
    const QVariant stored = values().value("folded/" + section);
    return stored.isValid() ? std::optional(stored.toBool()) : std::nullopt;
}

void setFolded(const QString& section, bool isFolded) {
    store("folded/" + section, isFolded);
}

QString exportFolder() {
    const QString folder = values().value("exportFolder").toString();
    return folder.isEmpty() ? QDir::homePath() : folder;
}

void setExportFolder(const QString& folder) {
    store("exportFolder", folder);
}

QString theme() {
    const QString name = values().value("theme").toString();
    return name == u"light" || name == u"dark" ? name : "system";
}

void setTheme(const QString& name) {
    store("theme", name);
}

bool showsIndices() {
    return values().value("showIndices").toBool();
}

void setShowsIndices(bool shows) {
    store("showIndices", shows);
}

QString datasetMirror() {
    return values().value(mirrorKey).toString();
}

QString datasetFolder() {
    return values().value("datasets/cacheFolder").toString();
}

void setDatasetLocations(const QString& mirror, const QString& folder) {
    store(mirrorKey, mirror);
    store("datasets/cacheFolder", folder);
}

std::vector<Location> vineyardAddresses() {
    return locationsAt("vineyard/addresses");
}

void addVineyardAddress(const Location& location) {
    putFirst("vineyard/addresses", location);
}

Layout layout() {
    return {values().value("window/geometry").toByteArray(), values().value("window/panels").toByteArray()};
}

void setLayout(const Layout& layout) {
    store("window/geometry", layout.geometry);
    store("window/panels", layout.panels);
}

} // namespace tg::ui::Settings
