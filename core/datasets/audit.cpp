#include "core/datasets/audit.h"

#include "core/array/text.h"
#include "core/datasets/samples.h"
#include "core/work/job.h"

#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <set>

namespace tg {
namespace {

/// With 128 bits, a billion samples have less than one chance in 10^20 of a false match.
struct Fingerprint {
    uint64_t high = 0;
    uint64_t low = 0;
    SampleRef sample;
    auto operator<=>(const Fingerprint&) const = default;
};

DuplicateGroup groupOf(std::span<const Fingerprint> same, const Dataset& dataset) {
    DuplicateGroup group;
    std::set<int32_t> classes;
    for (const Fingerprint& each : same) {
        group.samples.push_back(each.sample);
        if (const Split& split = dataset.splits[each.sample.split]; split.labels)
            classes.insert(split.classOf[each.sample.index]);
    }
    group.spansSplits = same.front().sample.split != same.back().sample.split;
    group.labelsDiffer = classes.size() > 1;
    return group;
}

} // namespace

std::vector<std::vector<SampleRef>> AuditReport::groups(bool DuplicateGroup::*trait) const {
    std::vector<std::vector<SampleRef>> chosen;
    for (const DuplicateGroup& group : duplicates) {
        if (!trait || group.*trait)
            chosen.push_back(group.samples);
    }
    return chosen;
}

AuditReport auditDataset(const Dataset& dataset, Job& job) {
    int64_t values = 0;
    for (const Split& split : dataset.splits)
        values = checkedAdd(values, elementCount(split.images->shape));
    job.expect(values);

    AuditReport report;
    std::vector<Fingerprint> prints;
    std::mutex mutex;
    job.forEach(std::ssize(dataset.splits), [&](size_t split) {
        const Array& images = *dataset.splits[split].images;
        const int64_t item = dtypeSize(images.dtype);
        const int64_t bytes = sampleValues(images) * item;
        forEachSampleRun(images, job, [&](int64_t first, const Block& run) {
            const std::scoped_lock lock(mutex);
            for (int64_t i = 0; i < run.shape[0]; ++i) {
                const uint8_t* sample = run.data.data() + i * bytes;
                const XXH128_hash_t hash =
                    XXH3_128bits_withSeed(sample, bytes, static_cast<uint64_t>(images.dtype));
                prints.push_back({hash.high64, hash.low64, {split, first + i}});
                if (std::memcmp(sample, sample + item, bytes - item) == 0)
                    report.blank.push_back({split, first + i});
            }
        });
    });

    std::ranges::sort(report.blank);
    std::ranges::sort(prints);
    for (auto begin = prints.begin(); begin != prints.end();) {
        const auto end = std::find_if(begin, prints.end(), [&](const Fingerprint& other) {
            return other.high != begin->high || other.low != begin->low;
        });
        if (end - begin > 1)
            report.duplicates.push_back(groupOf({begin, end}, dataset));
        begin = end;
    }
    std::ranges::sort(report.duplicates, {},
                      [](const DuplicateGroup& group) { return group.samples.front(); });
    return report;
}

std::string describeBalance(const Dataset& dataset, const Split& split) {
    if (split.classOf.empty())
        return "no labels";
    const auto [least, most] = std::ranges::minmax_element(split.classCounts);
    const std::string classes =
        formatCount(std::ssize(dataset.classes)) + (dataset.classes.size() == 1 ? " class" : " classes");
    if (*least == *most)
        return fmt::format("{} of {} each", classes, formatCount(*least));
    const auto name = [&](auto count) {
        return printable(dataset.classes[count - split.classCounts.begin()].name);
    };
    return fmt::format("{}, from {} (class {}) to {} (class {})", classes, formatCount(*least), name(least),
                       formatCount(*most), name(most));
}

} // namespace tg
