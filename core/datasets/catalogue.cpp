#include "core/datasets/catalogue.h"

#include "core/text/json.h"
#include "core/text/text.h"

#include <QResource>
#include <fmt/format.h>

namespace tg {
namespace {

CatalogueFile fileOf(const Json& file, std::string_view folderKey) {
    const std::optional<Json> bytes = file.find("bytes");
    return {std::string(file.textAt("name")), std::string(file.textAt(folderKey)), bytes ? bytes->size() : 0,
            std::string(file.textAt("sha256")), std::string(file.textAt("contentSha256"))};
}

CatalogueEntry entryOf(const Json& own, const Json& families) {
    const Json family = families.find(own.textAt("family")).value_or(Json());
    const auto field = [&](std::string_view key) {
        return own.find(key).value_or(family.find(key).value_or(Json()));
    };
    const auto text = [&](std::string_view key) {
        return std::string(field(key).isNull() ? "" : field(key).string());
    };
    const auto number = [&](std::string_view key) { return field(key).isNull() ? 0 : field(key).integer(); };
    const auto texts = [&](std::string_view key) {
        std::vector<std::string> all;
        for (const Json& item : field(key).items())
            all.emplace_back(item.string());
        return all;
    };
    CatalogueEntry entry{.name = text("name"),
                         .title = text("title"),
                         .summary = text("summary"),
                         .licence = text("licence"),
                         .credit = text("credit"),
                         .trainCount = number("train"),
                         .testCount = number("test"),
                         .classes = texts("classes"),
                         .firstClass = number("firstClass"),
                         .transposed = own.boolAt("transposed").value_or(family.boolAt("transposed") == true),
                         .firstLabels = texts("firstLabels")};
    if (!field("side").isNull())
        entry.side = number("side");
    for (const std::string& mirror : texts("mirrors"))
        entry.mirrors.emplace_back(mirror);
    if (!field("mean").isNull())
        entry.normalisation = {field("mean").real(), field("std").real(), UINT8_MAX};
    for (const Json& file : field("files").items())
        entry.files.push_back(fileOf(file, "split"));
    if (const Json archive = field("archive"); archive.isObject()) {
        entry.archive = fileOf(archive, "cacheFolder");
        entry.memberFolder = archive.textAt("memberFolder");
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
        const QByteArray text = QResource(u":/datasets/catalogue.json"_qs).uncompressedData();
        const Json document = Json::parse(text.toStdString(), "the catalogue of datasets");
        std::vector<CatalogueEntry> all;
        for (const Json& dataset : document.at("datasets").list())
            all.push_back(entryOf(dataset, document.at("families")));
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
