#include "core/formats/table_shards/shard_name.h"

#include "core/formats/support/splits.h"
#include "core/formats/table_shards/table_shards.h"
#include "core/text/text.h"

#include <QRegularExpression>
#include <QStringList>

#include <algorithm>

namespace tg::table_shards {
namespace {

/// Latin-1 keeps every byte of a name as it is.
QString bytewise(std::string_view text) {
    return QString::fromLatin1(text);
}

std::string bytesOf(const QString& text) {
    return text.toLatin1().toStdString();
}

/// The file's name without its extension, and that.
std::pair<std::string, std::string> splitExtension(const std::string& key) {
    std::string stem = key.substr(key.rfind('/') + 1);
    const auto takeLast = [&] {
        const size_t dot = std::min(stem.size(), stem.rfind('.'));
        const std::string last = bytesOf(bytewise(std::string_view(stem).substr(dot)).toLower());
        stem.resize(dot);
        return last;
    };
    std::string extension = takeLast();
    for (const std::string_view packed : {".gz", ".bz2", ".xz", ".zst", ".lz4", ".zip"}) {
        if (extension == packed && stem.find('.') != stem.npos)
            extension = takeLast();
    }
    return {stem, extension};
}

void readFolders(ShardName& name, const std::string& key) {
    for (size_t begin = 0, end = key.find('/'); end != key.npos;
         begin = end + 1, end = key.find('/', begin)) {
        const QByteArray part = QByteArray::fromStdString(key.substr(begin, end - begin));
        const qsizetype equals = part.indexOf('=');
        if (equals <= 0) {
            name.folder += part == "." ? "" : part.toStdString() + '/';
            continue;
        }
        const std::string value = QByteArray::fromPercentEncoding(part.mid(equals + 1)).toStdString();
        name.partitions.emplace_back(QByteArray::fromPercentEncoding(part.left(equals)).toStdString(),
                                     value == "__HIVE_DEFAULT_PARTITION__" ? std::nullopt
                                                                           : std::optional(value));
    }
}

void readSplit(ShardName& name) {
    static const QRegularExpression separator(QStringLiteral("[-_. ]"));
    static const QRegularExpression ownSplit(QStringLiteral(R"(\A\w+\z)"));
    QStringList words = bytewise(name.base).split(separator, Qt::SkipEmptyParts);
    const auto isSplit = [](const QString& word) { return !splitNamedBy(bytesOf(word)).empty(); };
    // Hugging Face names a shard after its split, whatever that is called.
    const bool isInData = name.folder == "data/" || name.folder.ends_with("/data/");
    const bool isAnyName = name.base == "data" || name.base == "part" || name.base == "shard";
    if (name.total > 0 && !isAnyName && bytewise(name.base).contains(ownSplit) &&
        (isInData || (!words.empty() && isSplit(words[0])))) {
        name.split = name.base;
        return;
    }
    if (std::ranges::count_if(words, isSplit) == 1) {
        const auto word = std::ranges::find_if(words, isSplit);
        name.split = bytesOf(*word);
        words.erase(word);
    }
    name.rest = bytesOf(words.join(u'_'));
}

} // namespace

ShardName ShardName::parse(const std::string& key) {
    static const QRegularExpression oneOfSome(
        QStringLiteral(R"(\A(?:(.*)[-_.])?(\d{1,9})[-_]of[-_](\d{1,9})(?:[-_.].*)?\z)"));
    // As Spark, Hadoop, Dask, pyarrow and polars name them, and the conversions on Hugging Face's hub.
    static const QRegularExpression part(
        QStringLiteral(R"(\A(?:part-(?:[mr]-)?\d{5}.*|part[-.]\d+(?:\.\w+)?|[0-9a-f]{32}(?:-\d+)?)\z)"));
    static const QRegularExpression shard(QStringLiteral(R"(\A(?:(?:part|shard|chunk)[-_.]\d+|0\d{2,})\z)"));
    static const QRegularExpression numbers(QStringLiteral(R"([-_. ]*\d+)"));
    static const QRegularExpression leadingSeparators(QStringLiteral(R"(\A[-_. ]+)"));
    ShardName name;
    readFolders(name, key);
    const auto [stemBytes, extension] = splitExtension(key);
    name.extension = extension;
    QString stem = bytewise(stemBytes);
    if (const QRegularExpressionMatch match = oneOfSome.match(stem); match.captured(3).toInt() > 0) {
        name.base = bytesOf(match.captured(1));
        name.number = match.captured(2).toInt();
        name.total = match.captured(3).toInt();
        name.isNumbered = name.isShard = true;
    } else if (stem.contains(part)) {
        name.base = "part";
        name.isNumbered = name.isShard = true;
    } else {
        name.isShard = stem.contains(shard) || !name.partitions.empty();
        name.isNumbered = stem.contains(numbers);
        name.base = bytesOf(stem.remove(numbers).remove(leadingSeparators));
    }
    readSplit(name);
    return name;
}

bool isNamedAsTable(const std::string& key) {
    const std::string extension = splitExtension(key).second;
    if (extension == ".json") {
        const ShardName name = ShardName::parse(key);
        return name.total > 0 || (name.isNumbered && name.base == "part") ||
               (!name.split.empty() && name.rest.empty());
    }
    constexpr auto known = std::to_array<std::string_view>(
        {".parquet", ".pq", ".arrow", ".arrows", ".feather", ".ipc", ".csv", ".tsv", ".jsonl", ".ndjson"});
    return std::ranges::find(known, extension) != known.end();
}

std::vector<std::string> shardsMatching(const std::string& pattern) {
    static const QRegularExpression starred(QStringLiteral(R"(\A([^*/]*)\*(-of-(\d{1,9})[^*/]*)\z)"));
    const QRegularExpressionMatch match = starred.match(bytewise(pattern));
    const int64_t total = match.captured(3).toInt();
    if (total > limits::parts)
        fail(ErrorKind::OverLimit, "its {} shards are over the limit of {}", formatCount(total),
             formatCount(limits::parts));
    std::vector<std::string> names;
    for (int64_t number = 0; number < total; ++number)
        names.push_back(fmt::format("{}{:0{}}{}", bytesOf(match.captured(1)), number, match.capturedLength(3),
                                    bytesOf(match.captured(2))));
    return names;
}

} // namespace tg::table_shards
