#include "core/samples/findings/copies.h"

#include "core/formats/support/splits.h"

#include <QRegularExpression>

#include <set>

namespace tg {
namespace {

/// The lower, the more a copy in that split is worth keeping.
int keepingRank(const std::string& name) {
    static const QRegularExpression joints(QStringLiteral("[-_./ ]"));
    for (const QString& word : QString::fromStdString(name).split(joints)) {
        if (const std::string_view split = splitNamedBy(word.toStdString()); !split.empty())
            return split == "test" ? 0 : split == "validation" ? 1 : 3;
    }
    return 2;
}

} // namespace

SampleGroups keeperFirst(SampleGroups groups, const Dataset& dataset) {
    std::vector<int> ranks;
    for (const Split& split : dataset.splits)
        ranks.push_back(keepingRank(split.split));
    for (std::vector<SampleRef>& group : groups)
        std::ranges::sort(group, {},
                          [&](const SampleRef& each) { return std::pair(ranks[each.split], each); });
    return groups;
}

SampleGroups allCopies(const SampleGroups& identical, SampleGroups near) {
    std::set<SampleRef> taken;
    for (const std::vector<SampleRef>& group : near)
        taken.insert(group.begin(), group.end());
    std::ranges::copy_if(identical, std::back_inserter(near),
                         [&](const auto& group) { return !taken.contains(group.front()); });
    return near;
}

std::vector<SampleRef> surplusCopies(const SampleGroups& groups,
                                     const std::function<bool(const SampleRef&)>& isGone) {
    std::vector<SampleRef> surplus;
    for (const std::vector<SampleRef>& group : groups) {
        for (bool hasKeeper = false; const SampleRef& sample : group) {
            if (!isGone(sample) && std::exchange(hasKeeper, true))
                surplus.push_back(sample);
        }
    }
    return surplus;
}

} // namespace tg
