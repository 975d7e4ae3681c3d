#include "core/io/store.h"

#include "core/array/text.h"

#include <set>

namespace tg {

std::optional<Bytes> Store::readWhole(const std::string& key, int64_t mostBytes, Job& job) const {
    const ByteSourcePtr file = open(key, job).bytes;
    if (!file)
        return std::nullopt;
    const int64_t size = file->size(job);
    if (size > mostBytes)
        fail(ErrorKind::OverLimit, "{} has {} bytes, over the limit of {}", inQuotes(key), size,
             formatBytes(mostBytes));
    Bytes contents = file->fetch(0, size, job);
    file->verify(job);
    return contents;
}

std::vector<std::string> Store::namesIn(const std::string& folder, Job& job) const {
    std::set<std::string> names;
    for (const std::string& key : keys(job)) {
        if (!key.starts_with(folder))
            continue;
        const size_t slash = key.find('/', folder.size());
        names.insert(
            key.substr(folder.size(), slash == std::string::npos ? slash : slash + 1 - folder.size()));
    }
    return {names.begin(), names.end()};
}

} // namespace tg
