#include "ui/features/samples/audit/duplicate_excluder.h"

#include "core/samples/audit.h"
#include "core/samples/curation/applying.h"
#include "core/samples/near_duplicates.h"
#include "ui/features/samples/audit/checks.h"
#include "ui/features/samples/curation/curator.h"
#include "ui/features/workbench.h"
#include "ui/state/samples/sample_session.h"
#include "ui/support/text.h"

namespace tg::ui {
namespace {

struct CopiesAmong {
    SampleGroups groups;
    int64_t broken = 0;
    bool mayBeNear = false;
};

/// Whether two pictures are copies depends on how near all the others lie, so whole splits are searched:
/// among a few, any two trousers would stand out as a pair.
CopiesAmong copiesAmong(const SampleContent& content, bool isOfImages, std::vector<SampleRef> samples,
                        Job& job) {
    std::ranges::sort(samples);
    const auto isAmong = [&](const SampleRef& sample) { return std::ranges::binary_search(samples, sample); };
    CopiesAmong found{.mayBeNear = isOfImages};
    if (isOfImages) {
        std::vector<SamplePair> pairs;
        for (const Split& split : content.dataset->splits)
            pairs.push_back({split.split, split.images});
        const AuditReport report = auditDataset(pairs, {}, job);
        if (!report.unread.empty())
            throw report.unread.front().placed();
        const SampleGroups identical = report.groups();
        found.groups = allCopies(identical, nearDuplicates(report.dataset, identical, job));
        found.broken = std::ranges::count_if(report.broken, isAmong, &BrokenSample::sample);
    } else {
        found.groups = identicalRowsOf(content, job);
    }
    for (std::vector<SampleRef>& group : found.groups)
        std::erase_if(group, std::not_fn(isAmong));
    std::erase_if(found.groups, [](const auto& group) { return group.size() < 2; });
    found.groups = keeperFirst(std::move(found.groups), *content.dataset);
    return found;
}

/// Gives what it did, in words. `among` names the samples.
QString excludeSurplus(Workbench& workbench, const SampleContent& content, const CopiesAmong& found,
                       const QString& among) {
    const EditsPtr edits = workbench.samples().editsOf(content.anchor.location);
    std::vector<SampleRef> surplus = surplusCopies(found.groups, [&](const SampleRef& sample) {
        const SplitEdits& own =
            editsOf(edits ? *edits : *content.edits, content.dataset->splits[sample.split]);
        return own.contains(sample.index) && own.at(sample.index).isExcluded;
    });
    const QString count = shownText(formatCount(std::ssize(surplus), "duplicate"));
    const QString unread = found.broken > 0 ? QObject::tr(" It could not compare %1.")
                                                  .arg(shownText(formatCount(found.broken, "broken picture")))
                                            : QString();
    if (found.groups.empty())
        return QObject::tr("Found no duplicates among %1.").arg(among) + unread;
    if (surplus.empty())
        return QObject::tr("The duplicates among %1 are excluded already.").arg(among) + unread;
    Curator::of(workbench).edit(QObject::tr("Exclude %1").arg(count), content.anchor, *content.dataset,
                                std::move(surplus),
                                [](const SampleRef&, SampleEdit& edit) { edit.isExcluded = true; });
    return QObject::tr("Excluded %1 among %2, and kept one of each group. ").arg(count, among) +
           (found.mayBeNear ? QObject::tr("Near copies count too: Audit shows the groups.")
                            : QObject::tr("They are identical.")) +
           unread;
}

} // namespace

DuplicateExcluder::DuplicateExcluder(Workbench& workbench)
    : QObject(&workbench), m_workbench(workbench), m_finding(workbench.jobs()) {
    // Its content may hold the arrays of any source.
    connect(&workbench.sources(), &OpenSources::closed, this, [this] {
        if (m_finding.isRunning())
            m_workbench.notify(tr("No duplicates were excluded, as a source was closed meanwhile."), true);
        m_finding.cancel();
    });
}

void DuplicateExcluder::start() {
    const SampleSession& session = m_workbench.samples();
    const SampleContentPtr content = session.content();
    if (!content || session.isBusy())
        return m_workbench.notify(tr("The samples are still being read."));
    const bool takesSelection = session.selected().size() > 1;
    const std::vector<SampleRef>& samples = takesSelection ? session.selected() : session.rows()->samples;
    const QString among = (takesSelection ? tr("the %1 selected") : tr("the %1 shown"))
                              .arg(shownText(formatCount(std::ssize(samples), "sample")));
    m_finding.start(
        {Priority::Background, tr("Looking for duplicates")},
        [content, isOfImages = session.hasImages(), samples](Job& job) {
            return copiesAmong(*content, isOfImages, samples, job);
        },
        [this, content, among](const Result<CopiesAmong>& found) {
            if (found)
                m_workbench.notify(excludeSurplus(m_workbench, *content, *found, among));
            else if (found.error().kind() != ErrorKind::Cancelled)
                m_workbench.notify(sentenceOf(found.error().within("no duplicates were excluded")), true);
        });
}

} // namespace tg::ui
