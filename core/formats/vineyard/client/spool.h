#pragma once

#include "core/io/bytes/byte_source.h"

#include <functional>
#include <map>
#include <mutex>

namespace tg::vineyard {

/// Fetched blobs that are too large for memory, in files without a name. Any thread may use it.
class Spool {
public:
    /// Both numbers come from newSerial().
    struct Key {
        uint64_t array = 0;
        uint64_t blob = 0;
        auto operator<=>(const Key&) const = default;
    };
    using Write = std::function<void(std::span<const uint8_t>)>;

    /// TMPDIR, or else /var/tmp, since /tmp is often memory.
    static std::string folder();

    /// Null if it is not here.
    ByteSourcePtr find(Key key) const;
    /// Keeps the `bytes` that `fill` writes. If room is short, the blobs of other arrays go first.
    ByteSourcePtr add(Key key, int64_t bytes, const std::function<void(const Write&)>& fill);
    void remove(Key key);

private:
    void makeRoom(uint64_t array, int64_t bytes);

    mutable std::mutex m_mutex;
    std::map<Key, ByteSourcePtr> m_files;
};

} // namespace tg::vineyard
