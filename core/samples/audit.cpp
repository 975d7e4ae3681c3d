#include "core/samples/audit.h"

#include "core/text/text.h"

#include <algorithm>
#include <set>

namespace tg {
namespace {

DuplicateGroup groupOf(std::span<const Fingerprint> same, const Dataset& dataset) {
    DuplicateGroup group;
    std::set<int32_t> numbers;
    std::set<int32_t> words;
    std::set<std::string_view> names;
    bool areAllNamed = true;
    for (const Fingerprint& each : same) {
        group.samples.push_back(each.sample);
        if (const Split& split = dataset.splits[each.sample.split]; split.labels) {
            const int32_t place = split.classOf[each.sample.index];
            const SampleClass& own = dataset.classes[place];
            if (own.isMissing)
                continue;
            (own.isNumber ? numbers : words).insert(place);
            const Categories* known = split.labels->categories.get();
            areAllNamed = areAllNamed && known && own.isNumber && known->contains(own.target);
            if (areAllNamed)
                names.insert(known->at(own.target));
        }
    }
    group.spansSplits = same.front().sample.split != same.back().sample.split;
    // Each split may number its classes in its own way, as pandas' categories do.
    const bool goesByName = areAllNamed && group.spansSplits;
    group.labelsDiffer = goesByName ? names.size() > 1 : numbers.size() > 1 || words.size() > 1;
    return group;
}

/// Takes out the splits that failed, and numbers the others anew.
void dropFailures(Fingerprints& found, AuditReport& report, Job& job) {
    std::vector<SamplePair> kept;
    std::vector<size_t> places;
    for (const Split& split : report.dataset.splits) {
        const std::optional<Error>& failure = found.failures[places.size()];
        places.push_back(kept.size());
        if (failure)
            report.unread.push_back({split.images->name, *failure});
        else
            kept.push_back(split);
    }
    if (kept.size() == places.size())
        return;
    if (kept.empty())
        throw report.unread.back().placed();
    report.dataset = loadDataset(kept, job);
    for (Fingerprint& print : found.prints)
        print.sample.split = places[print.sample.split];
    for (SampleRef& sample : found.blank)
        sample.split = places[sample.split];
    for (BrokenSample& each : found.broken)
        each.sample.split = places[each.sample.split];
}

/// Nothing says whether "cat" is class 3.
void noteUncomparedLabels(AuditReport& report) {
    const std::vector<SampleClass>& classes = report.dataset.classes;
    const auto isWord = [](const SampleClass& each) { return !each.isNumber; };
    if (classes.empty() || !classes.front().isNumber || std::ranges::none_of(classes, isWord))
        return;
    for (const Split& split : report.dataset.splits) {
        if (split.labels && split.labels->dtype == DType::String)
            report.unread.push_back(
                {split.labels->name,
                 {ErrorKind::Unsupported, "its strings cannot be compared with another split's numbers"}});
    }
}

void noteUncomparedImages(AuditReport& report) {
    for (const Split& split : report.dataset.splits) {
        if (!split.images->pictures() && report.hasPictures())
            report.unread.push_back({split.images->name,
                                     {ErrorKind::Unsupported,
                                      "its pixels are not compared with another split's encoded pictures"}});
    }
}

} // namespace

bool AuditReport::hasPictures() const {
    return std::ranges::any_of(dataset.splits, [](const Split& split) { return split.images->pictures(); });
}

std::vector<std::vector<SampleRef>> AuditReport::groups(bool DuplicateGroup::*trait) const {
    std::vector<std::vector<SampleRef>> chosen;
    for (const DuplicateGroup& group : duplicates) {
        if (!trait || group.*trait)
            chosen.push_back(group.samples);
    }
    return chosen;
}

AuditReport auditDataset(const std::vector<SamplePair>& pairs, std::vector<LeftOut> unread, Job& job) {
    AuditReport report{.unread = std::move(unread)};
    report.dataset = loadUsable(pairs, report.unread, job);
    std::vector<ArrayPtr> images;
    std::ranges::transform(report.dataset.splits, std::back_inserter(images), &Split::images);
    Fingerprints found = fingerprintsOf(images, job);
    dropFailures(found, report, job);
    noteUncomparedLabels(report);
    noteUncomparedImages(report);
    // A source of IDX files has a problem for labels of the wrong number, which also fail to load.
    std::vector<Error> told;
    for (const LeftOut& each : report.unread) {
        if (each.array)
            told.push_back(each.reason);
    }
    std::erase_if(report.unread, [&](const LeftOut& each) {
        return !each.array && std::ranges::count(told, each.reason) > 0;
    });

    report.blank = std::move(found.blank);
    report.broken = std::move(found.broken);
    for (auto begin = found.prints.begin(); begin != found.prints.end();) {
        const auto end = std::find_if(begin, found.prints.end(),
                                      [&](const Fingerprint& other) { return other.hash != begin->hash; });
        if (end - begin > 1)
            report.duplicates.push_back(groupOf({begin, end}, report.dataset));
        begin = end;
    }
    std::ranges::sort(report.duplicates, {},
                      [](const DuplicateGroup& group) { return group.samples.front(); });
    return report;
}

std::string describeBalance(const Dataset& dataset, const Split& split) {
    if (split.classOf.empty())
        return "no labels";
    const bool lacksLabels = dataset.classes.back().isMissing;
    const std::span counts =
        std::span(split.classCounts).first(dataset.classes.size() - (lacksLabels ? 1 : 0));
    const int64_t unlabelled = lacksLabels ? split.classCounts.back() : 0;
    if (unlabelled == split.count())
        return "no labels";
    const std::string rest =
        unlabelled > 0 ? fmt::format("; {} without a label", formatCount(unlabelled)) : "";
    const auto [least, most] = std::ranges::minmax_element(counts);
    const std::string classes =
        formatCount(std::ssize(counts)) + (counts.size() == 1 ? " class" : " classes");
    if (*least == *most)
        return fmt::format("{} of {} each{}", classes, formatCount(*least), rest);
    const auto name = [&](auto count) { return printable(dataset.classes[count - counts.begin()].name); };
    return fmt::format("{}, from {} (class {}) to {} (class {}){}", classes, formatCount(*least), name(least),
                       formatCount(*most), name(most), rest);
}

} // namespace tg
