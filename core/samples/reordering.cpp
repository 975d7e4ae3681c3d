#include "core/samples/reordering.h"

#include "core/io/bytes/temporary_file.h"
#include "core/samples/gathering.h"
#include "core/work/runtime.h"

namespace tg {
namespace {

int64_t bucketBytes(const Runtime& runtime) {
    return std::min(runtime.memoryBudget() / 4, GiB);
}

} // namespace

bool isTooLargeToGather(const Array& array, const Runtime& runtime) {
    return array.shape[0] > samplesWithin(bucketBytes(runtime), array);
}

/// Each sample is dealt into the bucket of those that are gathered with it, and a bucket lies in one piece.
ArrayPtr reorderedOnDisk(const Array& array, const SampleList& order, const std::string& folder, Job& job) {
    const int64_t count = std::ssize(order);
    const int64_t perBucket = samplesWithin(bucketBytes(job.runtime()), array);
    // In a bucket they keep the order in which they are read, so that a run takes one write for each bucket.
    SampleList slots(count);
    for (int64_t place = 0; place < count; ++place)
        slots[order[place]] = place / perBucket;
    std::vector<int64_t> filled(divideUp(count, perBucket));
    for (int64_t& slot : slots)
        slot = slot * perBucket + filled[slot]++;

    const int64_t itemSize = dtypeSize(array.dtype);
    const int64_t sampleBytes = sampleValues(array) * itemSize;
    TemporaryFile file("shuffling takes a copy of the samples", folder);
    std::mutex writing;
    forEachSampleRun(array, job, [&](int64_t first, const Block& run) {
        const auto slotOf = [&](int64_t inRun) { return slots[first + inRun]; };
        SampleList bySlot = allSamples(run.shape[0]);
        std::ranges::sort(bySlot, {}, slotOf);
        std::string adjacent;
        for (size_t i = 0; i < bySlot.size(); ++i) {
            adjacent.append(run.data.text().substr(bySlot[i] * sampleBytes, sampleBytes));
            const int64_t next = slotOf(bySlot[i]) + 1;
            if (i + 1 < bySlot.size() && slotOf(bySlot[i + 1]) == next)
                continue;
            const std::scoped_lock lock(writing);
            file.write(next * sampleBytes - std::ssize(adjacent), adjacent);
            adjacent.clear();
        }
    });

    const auto dealt = std::make_shared<const Array>(
        Array{.name = array.name,
              .dtype = array.dtype,
              .shape = array.shape,
              .layout = Strided{file.finish(), 0, rowMajorStrides(array.shape, itemSize), itemSize}});
    SampleList wanted(count);
    std::ranges::transform(order, wanted.begin(), [&](int64_t sample) { return slots[sample]; });
    return gatheredSamples(dealt, SharedSamples(std::move(wanted)), job.runtime());
}

} // namespace tg
