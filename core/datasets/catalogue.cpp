#include "core/datasets/catalogue.h"

#include "core/text/text.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QResource>
#include <fmt/format.h>

namespace tg {
namespace {

std::string textOf(const QJsonValue& value) {
    return value.toString().toStdString();
}

std::vector<std::string> textsOf(const QJsonValue& list) {
    std::vector<std::string> texts;
    std::ranges::transform(list.toArray(), std::back_inserter(texts), textOf);
    return texts;
}

CatalogueFile fileOf(const QJsonValue& file, QStringView folderKey) {
    return {textOf(file[u"name"]), textOf(file[folderKey]), file[u"bytes"].toInteger(),
            textOf(file[u"sha256"]), textOf(file[u"contentSha256"])};
}

CatalogueEntry entryOf(const QJsonValue& own, const QJsonValue& families) {
    const QJsonValue family = families[own[u"family"].toString()];
    const auto field = [&](QStringView key) { return own[key].isUndefined() ? family[key] : own[key]; };
    CatalogueEntry entry{.name = textOf(field(u"name")),
                         .title = textOf(field(u"title")),
                         .summary = textOf(field(u"summary")),
                         .licence = textOf(field(u"licence")),
                         .credit = textOf(field(u"credit")),
                         .trainCount = field(u"train").toInteger(),
                         .testCount = field(u"test").toInteger(),
                         .classes = textsOf(field(u"classes")),
                         .firstClass = field(u"firstClass").toInteger(),
                         .transposed = field(u"transposed").toBool(),
                         .firstLabels = textsOf(field(u"firstLabels"))};
    for (const std::string& mirror : textsOf(field(u"mirrors")))
        entry.mirrors.emplace_back(mirror);
    if (field(u"mean").isDouble())
        entry.normalisation = {field(u"mean").toDouble(), field(u"std").toDouble(), UINT8_MAX};
    for (const QJsonValue file : field(u"files").toArray())
        entry.files.push_back(fileOf(file, u"split"));
    if (const QJsonValue archive = field(u"archive"); archive.isObject()) {
        entry.archive = fileOf(archive, u"cacheFolder");
        entry.memberFolder = textOf(archive[u"memberFolder"]);
    }
    return entry;
}

} // namespace

int64_t CatalogueEntry::downloadBytes() const {
    int64_t total = archive ? archive->bytes : 0;
    for (const CatalogueFile& file : files)
        total += file.bytes;
    return total;
}

const std::vector<CatalogueEntry>& catalogue() {
    static const std::vector<CatalogueEntry> entries = [] {
        const auto document =
            QJsonDocument::fromJson(QResource(u":/datasets/catalogue.json"_qs).uncompressedData());
        std::vector<CatalogueEntry> all;
        for (const QJsonValue dataset : document[u"datasets"].toArray())
            all.push_back(entryOf(dataset, document[u"families"]));
        return all;
    }();
    return entries;
}

const CatalogueEntry& catalogueEntry(const std::string& name) {
    const auto plain = [](const std::string& text) {
        return QString::fromStdString(text).toLower().remove(u'-').remove(u'_').remove(u' ');
    };
    std::vector<std::string> names;
    for (const CatalogueEntry& entry : catalogue()) {
        if (plain(entry.name) == plain(name))
            return entry;
        names.push_back(entry.name);
    }
    fail(ErrorKind::Usage, "there is no dataset {}; the catalogue has {}", inQuotes(name),
         fmt::join(names, ", "));
}

} // namespace tg
