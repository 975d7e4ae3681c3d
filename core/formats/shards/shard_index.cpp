#include "core/formats/shards/shard_index.h"

#include "core/formats/support/foreign.h"
#include "core/text/json.h"

#include <QString>
#include <QTextStream>

namespace tg {
namespace {

/// An editor may have added a byte order mark.
QString textIn(std::string_view bytes) {
    return QTextStream(QByteArray::fromRawData(bytes.data(), std::ssize(bytes))).readAll();
}

} // namespace

bool looksLikeShardIndex(std::string_view head, const ByteSource& file, Job& job) {
    constexpr QStringView key = u"\"weight_map\"";
    const QString start = textIn(head).trimmed();
    return start.startsWith(u'{') && (start.contains(key) || textIn(file.peek(0, MiB, job)).contains(key));
}

ShardIndex readShardIndex(const ByteSource& file, Job& job) {
    const int64_t size = file.size(job);
    if (size > limits::headerBytes)
        fail(ErrorKind::OverLimit, "its {} bytes are over the limit of 256 MiB", size);
    const Bytes bytes = file.fetch(0, size, job);
    if (size == 0 || isLfsPointer(bytes.text()))
        throw Error(ErrorKind::Damaged, describeForeignFile(bytes.text()));
    const Json root = Json::parse(textIn(bytes.text()).toStdString(), "the text, which may be truncated,");
    file.verify(job);

    const Json shards = root.at("weight_map");
    if (!shards.isObject())
        shards.failNot("an object");
    ShardIndex index;
    for (const Json& shard : shards.items()) {
        if (!shard.isString())
            shard.failNot("a file name");
        index.shardOfTensor.emplace_back(shard.key(), shard.text());
    }
    if (const std::optional<Json> metadata = root.find("metadata"))
        index.metadata = Attributes::ofMembers(metadata->detached());
    return index;
}

} // namespace tg
