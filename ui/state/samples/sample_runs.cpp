#include "ui/state/samples/sample_runs.h"

#include "core/engine/missing_values.h"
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

void followPaths(SampleChoice& choice, const Array& before, const Array& now, Job& job) {
    const Block old = readWithValidity(before, wholeBox(before.shape), job);
    const Block current = readWithValidity(now, wholeBox(now.shape), job);
    std::unordered_map<std::string_view, int64_t> places;
    for (int64_t index = 0; index < current.count(); ++index)
        places.emplace(current.stringAt(index), index);
    const auto moved = [&](std::span<const SampleRun> runs) {
        std::vector<SampleRun> kept;
        for (const SampleRun& run : runs) {
            for (int64_t index = run.first;
                 run.split.empty() && index < std::min(run.first + run.count, old.count()); ++index) {
                const std::string_view path = old.stringAt(index);
                // Paths need not differ, so one that has not moved is left where it is.
                if (index < current.count() && current.stringAt(index) == path)
                    kept.push_back({.first = index});
                else if (const auto place = places.find(path); place != places.end())
                    kept.push_back({.first = place->second});
            }
        }
        return kept;
    };
    choice.rows.only = SampleRuns(moved(choice.rows.only.all()));
    choice.selected = SampleRuns(moved(choice.selected.all()));
    const std::vector<SampleRun> enlarged =
        choice.enlarged ? moved({&*choice.enlarged, 1}) : std::vector<SampleRun>();
    choice.enlarged = enlarged.empty() ? std::nullopt : std::optional(enlarged.front());
}

} // namespace tg::ui
