#include "core/formats/shards/shard_index.h"

#include "core/array/text.h"
#include "core/formats/json_header.h"

#include <QTextStream>

namespace tg {
namespace {

using namespace json_header;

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
    dom::parser parser;
    const dom::element root = parseJson(parser, textIn(file.fetch(0, size, job).text()).toStdString());
    file.verify(job);

    dom::object members;
    if (root["weight_map"].get(members) != simdjson::SUCCESS)
        fail(ErrorKind::Damaged, "it is damaged: its 'weight_map' is not an object");
    ShardIndex index;
    for (const auto [name, shard] : members) {
        if (!shard.is_string())
            fail(ErrorKind::Damaged, "it is damaged: the shard of {} is not a file name", inQuotes(name));
        index.shardOfTensor.emplace_back(name, std::string_view(shard));
    }
    index.metadata = fieldsOf(root["metadata"]);
    return index;
}

} // namespace tg
