#include "core/formats/distcp/shard_file.h"

#include "core/formats/shards/shard_index.h"
#include "core/formats/support/foreign.h"
#include "core/text/json.h"
#include "core/text/text.h"
#include "core/work/job.h"

namespace tg::distcp {

ShardFile::ShardFile(const Input& input, const std::string& metadataKey, const std::string& name, Job& job)
    : m_key(shardKey(metadataKey, name)), m_depth(input.depth) {
    const auto outcome = attempt([&] {
        requireInsideFolder(input.store.get(), metadataKey, name, job);
        m_bytes = input.store ? input.store->open(m_key, job).bytes : nullptr;
        if (!m_bytes)
            fail(ErrorKind::Damaged, "the file is missing");
        m_size = m_bytes->size(job);
        if (const std::string head = m_size < KiB ? m_bytes->peek(0, KiB, job) : ""; isLfsPointer(head))
            throw Error(ErrorKind::Damaged, describeForeignFile(head));
    });
    job.checkCancelled();
    if (!outcome)
        m_failure = outcome.error().within("shard " + inQuotes(name));
}

ByteSourcePtr ShardFile::bytesOf(const Extent& extent) const {
    if (m_failure)
        throw *m_failure;
    for (const std::string& transform : extent.transforms) {
        if (!transform.starts_with("stream.zstd/"))
            fail(ErrorKind::Unsupported, "the stream extension {} is not supported", inQuotes(transform));
    }
    if (extent.length > m_size - extent.offset)
        fail(ErrorKind::Truncated,
             "shard {} is truncated: it has only {} bytes, but {} are needed at offset {}",
             inQuotes(extent.file), m_size, extent.length, extent.offset);
    return rangeOf(m_bytes, extent.offset, extent.length);
}

std::shared_ptr<const ShardFile::Safetensors> ShardFile::safetensorsAt(int64_t offset, Job& job) const {
    if (const std::scoped_lock lock(m_mutex); m_safetensors.contains(offset))
        return m_safetensors[offset];
    auto file = std::make_shared<Safetensors>();
    file->source =
        openStoredFile({rangeOf(m_bytes, offset, m_size - offset), {}}, nullptr, {}, m_depth + 1, job);
    // safetensors allows only strings as metadata, so PyTorch puts JSON into one.
    constexpr std::string_view key = "DCP_SHARDING_INFO";
    if (const std::optional<AttributeValue> sharding = file->source->attributes().find(key)) {
        for (const Json& tensor : Json::parse(sharding->string().value_or(""), key).items())
            file->origins[std::string(tensor.key())] = tensor.at("saved_offsets").integers();
    }
    const std::scoped_lock lock(m_mutex);
    return m_safetensors[offset] = std::move(file);
}

Array ShardFile::tensorOf(const Extent& extent, bool isSafetensors, Job& job) const {
    const Result<ArrayPtr> found = attempt([&] {
        if (!isSafetensors) {
            const std::vector<ArrayPtr> saved =
                openStoredFile({bytesOf(extent), {}}, nullptr, {}, m_depth + 1, job)->allArrays(job);
            return saved.empty() ? nullptr : saved.front();
        }
        // It has one name for all of a tensor's shards, so each overwrites the last.
        const auto file = safetensorsAt(extent.offset, job);
        const auto origin = file->origins.find(extent.name);
        return origin == file->origins.end() || origin->second == extent.origin
                   ? file->source->find(extent.name, job)
                   : nullptr;
    });
    const std::string place = fmt::format("shard {} at offset {}", inQuotes(extent.file), extent.offset);
    if (!found) { // The metadata says that a tensor belongs there, so bytes of no format are a fault.
        const ErrorKind kind = found.error().kind();
        throw found.error()
            .withKind(kind == ErrorKind::Unrecognised ? ErrorKind::Damaged : kind)
            .within(place);
    }
    if (!*found)
        fail(ErrorKind::Damaged, "{} lacks the values from {} on", place, formatIndex(extent.origin));
    if (const Error* problem = (*found)->problem())
        throw problem->within(place);
    Array array = **found;
    array.name = extent.file;
    return array;
}

} // namespace tg::distcp
