#pragma once

#include "core/formats/distcp/metadata.h"
#include "core/formats/format.h"

#include <mutex>

namespace tg::distcp {

/// One .distcp file. Each item in it is what torch.save writes, unless its tensors follow the other
/// items as one safetensors file. Several threads may read it at once.
class ShardFile {
public:
    /// A file that does not open keeps the reason.
    ShardFile(const Input& input, const std::string& metadataKey, const std::string& name, Job& job);

    const std::string& key() const { return m_key; }
    const std::optional<Error>& failure() const { return m_failure; }
    int64_t size() const { return m_size; }
    bool isRemote() const { return m_bytes && m_bytes->hints().remote; }

    /// Reads nothing. Throws if they are missing, or cannot be decoded.
    ByteSourcePtr bytesOf(const Extent& extent) const;
    /// The array for a shard of a tensor, as it is stored.
    Array tensorOf(const Extent& extent, bool isSafetensors, Job& job) const;

private:
    struct Safetensors {
        SourcePtr source;
        std::map<std::string, Index> origins;
    };
    std::shared_ptr<const Safetensors> safetensorsAt(int64_t offset, Job& job) const;

    std::string m_key;
    int m_depth;
    ByteSourcePtr m_bytes;
    int64_t m_size = 0;
    std::optional<Error> m_failure;
    mutable std::mutex m_mutex;
    mutable std::map<int64_t, std::shared_ptr<const Safetensors>> m_safetensors;
};

} // namespace tg::distcp
