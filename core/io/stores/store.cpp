#include "core/io/stores/store.h"

#include "core/io/stores/key_index.h"
#include "core/io/stores/whole_file.h"
#include "core/text/text.h"

namespace tg {

std::string storeKindName(StoreKind kind) {
    constexpr std::array inEnumOrder{"folder", "zip", "tar", "url"};
    return inEnumOrder.at(static_cast<size_t>(kind));
}

Bytes wholeFile(const ByteSource& file, const std::string& key, int64_t mostBytes, Job& job) {
    const int64_t size = file.size(job);
    if (size > mostBytes)
        fail(ErrorKind::OverLimit, "{} has {} bytes, over the limit of {}", inQuotes(key), size,
             formatBytes(mostBytes));
    Bytes contents = file.fetch(0, size, job);
    file.verify(job);
    return contents;
}

std::optional<Bytes> Store::readWhole(const std::string& key, int64_t mostBytes, Job& job) const {
    const ByteSourcePtr file = open(key, job).bytes;
    return file ? std::optional(wholeFile(*file, key, mostBytes, job)) : std::nullopt;
}

std::vector<std::string> Store::namesIn(const std::string& folder, Job& job) const {
    return KeyIndex(keys(job)).namesIn(folder);
}

} // namespace tg
