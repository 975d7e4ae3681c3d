#include "ui/state/samples/sample_runs.h"

#include "core/text/text.h"

namespace tg::ui {

SampleRuns runsOf(const std::vector<SampleRef>& samples, const Dataset& dataset, size_t usualSplit) {
    std::vector<SampleRun> runs;
    std::optional<SampleRef> next;
    for (const SampleRef& sample : samples) {
        if (sample == next)
            ++runs.back().count;
        else
            runs.push_back(
                {sample.split != usualSplit ? dataset.splits[sample.split].split : "", sample.index});
        next = SampleRef{sample.split, sample.index + 1};
    }
    return SampleRuns(std::move(runs));
}

std::vector<SampleRef> samplesOf(std::span<const SampleRun> runs, const Dataset& dataset) {
    std::vector<SampleRef> samples;
    for (const SampleRun& run : runs) {
        const size_t split = run.split.empty() ? 0
                                               : std::ranges::find(dataset.splits, run.split, &Split::split) -
                                                     dataset.splits.begin();
        if (split == dataset.splits.size())
            fail(ErrorKind::Usage, "there is no split {}", inQuotes(run.split));
        const int64_t count = dataset.splits[split].count();
        if (run.first > count - run.count)
            fail(ErrorKind::Usage, "there is no sample {}, as {} has {}", std::max(run.first, count),
                 dataset.splits[split].images->place(), formatCount(count));
        if (std::ssize(samples) + run.count > mostSamples)
            fail(ErrorKind::OverLimit, "the window takes up to {} samples", formatCount(mostSamples));
        for (int64_t i = 0; i < run.count; ++i)
            samples.push_back({split, run.first + i});
    }
    return samples;
}

} // namespace tg::ui
