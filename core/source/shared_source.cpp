#include "core/source/shared_source.h"

#include <mutex>
#include <unordered_map>

namespace tg {

SourcePtr sharedSource(const std::string& key, const std::function<SourcePtr()>& make) {
    static std::mutex mutex;
    static std::unordered_map<std::string, std::weak_ptr<const Source>> made;
    static size_t sizeToSweepAt = 0;
    if (const std::scoped_lock lock(mutex); made.contains(key)) {
        if (SourcePtr source = made.at(key).lock())
            return source;
    }
    SourcePtr source = make();
    const std::scoped_lock lock(mutex);
    if (made.size() >= sizeToSweepAt) {
        std::erase_if(made, [](const auto& entry) { return entry.second.expired(); });
        sizeToSweepAt = 2 * made.size();
    }
    made[key] = source;
    return source;
}

} // namespace tg
