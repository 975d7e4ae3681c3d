#include "app/arrow/kept.h"

#include <map>

namespace tg::columnar {
namespace {

struct KeptThing {
    std::unique_ptr<Keepable> thing;
    int64_t bytes = 0;
    int64_t time = 0;
};

std::map<KeptKey, KeptThing> keptThings;
std::map<int64_t, KeptKey> keysByTime;
int64_t keptBytes = 0;
int64_t now = 0;
int64_t lastTrimmed = 0;

} // namespace

std::unique_ptr<Keepable> takeAnyKept(const KeptKey& key) {
    const auto node = keptThings.extract(key);
    if (!node)
        return nullptr;
    keptBytes -= node.mapped().bytes;
    keysByTime.erase(node.mapped().time);
    return std::move(node.mapped().thing);
}

void keep(const KeptKey& key, std::unique_ptr<Keepable> thing) {
    constexpr int64_t overhead = 4096;
    takeAnyKept(key);
    const int64_t bytes = thing->memoryBytes() + overhead;
    keptThings[key] = {std::move(thing), bytes, ++now};
    keysByTime[now] = key;
    keptBytes += bytes;
}

void trimKept(int64_t bytes) {
    int64_t newest = 0;
    for (auto next = keysByTime.upper_bound(lastTrimmed); next != keysByTime.end(); ++next)
        newest += keptThings.at(next->second).bytes;
    while (keptBytes - newest > bytes)
        takeAnyKept(KeptKey(keysByTime.begin()->second));
    lastTrimmed = now;
}

void dropKept(const void* owner) {
    const KeptKey first{owner, INT64_MIN, INT64_MIN};
    for (auto next = keptThings.lower_bound(first); next != keptThings.end() && next->first.owner == owner;)
        takeAnyKept(KeptKey((next++)->first));
}

} // namespace tg::columnar
