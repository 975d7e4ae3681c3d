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
    // A page of large pictures may take more than all that is allowed. Dropping it for every label that is
    // read in between would have it decoded for each few pictures.
    constexpr int64_t patience = 256;
    int64_t spared = 0;
    const KeptThing* largest = nullptr;
    for (auto next = keysByTime.upper_bound(std::min(lastTrimmed, now - patience)); next != keysByTime.end();
         ++next) {
        const KeptThing& kept = keptThings.at(next->second);
        spared += kept.time > lastTrimmed ? kept.bytes : 0;
        largest = !largest || kept.bytes >= largest->bytes ? &kept : largest;
    }
    const int64_t largestTime = largest ? largest->time : 0;
    spared += largest && largestTime <= lastTrimmed ? largest->bytes : 0;
    for (auto next = keysByTime.begin(); keptBytes - spared > bytes;) {
        const auto [time, key] = *next++;
        if (time != largestTime)
            takeAnyKept(key);
    }
    lastTrimmed = now;
}

void dropKept(const void* owner) {
    const KeptKey first{owner, INT64_MIN, INT64_MIN};
    for (auto next = keptThings.lower_bound(first); next != keptThings.end() && next->first.owner == owner;)
        takeAnyKept(KeptKey((next++)->first));
}

} // namespace tg::columnar
