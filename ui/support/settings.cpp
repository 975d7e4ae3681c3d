#include "ui/support/settings.h"

#include "core/io/http/credentials.h"
#include "core/work/handover.h"

#include <QDir>
#include <QMainWindow>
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
    return QString::fromStdString(
        (isAddress ? http::addressWithoutSecrets : http::withoutSecrets)(text.toStdString()));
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

void putFirst(const QString& key, const QString& item) {
    update(key, [item](const QVariant& old) {
        QStringList items = QStringList{item} + old.toStringList();
        items.removeDuplicates();
        return items.mid(0, mostRecent);
    });
}

QStringList listAt(const QString& key) {
    QStringList items = values().value(key).toStringList();
    items.removeAll(QString());
    return items;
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

QStringList recentSources() {
    return listAt("recent");
}

void addRecentSource(const QString& location) {
    // A file that is being written is opened anew every few seconds.
    if (withoutSecrets(location) == location && location != recentSources().value(0))
        putFirst("recent", location);
}

void clearRecentSources() {
    store("recent", {});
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

QStringList vineyardAddresses() {
    return listAt("vineyard/addresses");
}

void addVineyardAddress(const QString& location) {
    putFirst("vineyard/addresses", location);
}

void saveLayout(const QMainWindow& window) {
    store("window/geometry", window.saveGeometry());
    store("window/panels", window.saveState());
}

void restoreLayout(QMainWindow& window) {
    window.restoreGeometry(values().value("window/geometry").toByteArray());
    window.restoreState(values().value("window/panels").toByteArray());
}

} // namespace tg::ui::Settings
