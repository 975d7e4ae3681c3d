#include "ui/features/samples/audit/audit_run.h"

#include "core/samples/curation/applying.h"
#include "ui/features/workbench.h"
#include "ui/state/samples/sample_session.h"

namespace tg::ui {

AuditRun::AuditRun(Workbench& workbench)
    : QObject(&workbench), m_workbench(workbench), m_stage(workbench.jobs()) {
    connect(&workbench.jobs(), &JobRunner::jobEnded, this, &AuditRun::beginOnceRead);
    connect(&workbench.sources(), &OpenSources::closed, this, [this](const Location& location) {
        if (location == m_location) {
            clear();
            Q_EMIT sourceClosed();
        } else if (m_others.contains(location)) {
            failWith(
                {ErrorKind::Changed, "a source that the audit used has been closed, so it needs another"});
        }
    });
    connect(&workbench.sources(), &OpenSources::settled, this, [this](const Location& location) {
        if (location == m_location || m_others.contains(location))
            failWith({ErrorKind::Changed, "the source has been reloaded, so it needs another audit"});
    });
}

bool AuditRun::canStart() const {
    const SampleSession& session = m_workbench.samples();
    const ArrayRef shown = m_workbench.state().reshapedArray();
    return session.isActive() || (shown.array && SampleSession::accepts(shown) &&
                                  (shown.array->table() || holdsImages(*shown.array) ||
                                   holdsImages(*session.anchorFor(shown).array)));
}

void AuditRun::start() {
    const SampleSession& session = m_workbench.samples();
    clear();
    m_wanted = session.isActive() ? session.anchor() : session.anchorFor(m_workbench.state().reshapedArray());
    m_wantsImages = session.isActive() ? session.hasImages() : holdsImages(*m_wanted.array);
    m_location = m_wanted.location;
    m_isWaiting = true;
    m_activity = tr("Reading every sample…");
    Q_EMIT advanced();
    beginOnceRead();
}

/// The roles of the columns, and the user's corrections, may still be on their way.
void AuditRun::beginOnceRead() {
    const SampleSession& session = m_workbench.samples();
    const bool isOnShow = m_isWaiting && session.isActive() && session.anchor().location == m_location;
    if (!m_isWaiting ||
        (isOnShow && (session.isBusy() || m_workbench.sources().find(m_location)->isIndexing())))
        return;
    m_isWaiting = false;
    const ArrayRef wanted = std::exchange(m_wanted, {});
    const SampleContentPtr& content = session.content();
    const bool hasContent = content && content->anchor.source == wanted.source &&
                            keyOf(*content->anchor.array) == keyOf(*wanted.array);
    m_editsAtStart = session.editsOf(m_location);
    const AuditRequest request{session.requestFor(wanted), m_wantsImages, hasContent ? content : nullptr,
                               hasContent ? session.choice().map : MapChoice(), m_editsAtStart};
    noteSources(request);
    m_stage.start(
        {Priority::Background, tr("Auditing")}, [request](Job& job) { return checkExactly(request, job); },
        [this](const Result<FirstStage>& first) { first ? adopt(*first) : failWith(first.error()); });
}

void AuditRun::noteSources(const AuditRequest& request) {
    for (const OpenSource& open : m_workbench.sources().all()) {
        for (const auto& [key, chosen] : request.pairs.labels) {
            if (chosen.source && *chosen.source == open.source)
                m_others.insert(open.location);
        }
    }
    if (!request.content)
        return;
    for (const SampleContent::Join& join : request.content->joins)
        m_others.insert(join.choice.location);
}

void AuditRun::adopt(const FirstStage& first) {
    using enum Check::Kind;
    m_basis = first.basis;
    for (const Check& check : first.checks)
        m_checks[check.kind] = std::make_shared<const Check>(check);
    // The quickest first.
    m_stages.push_back({tr("Looking for wrong labels…"), {Labels}, checkLabels});
    if (m_basis->isOfImages)
        m_stages.push_back(
            {tr("Looking for near duplicates…"),
             m_basis->dataset->splits.size() > 1 ? std::vector{Near, NearLeaked} : std::vector{Near},
             checkNearDuplicates});
    m_stages.push_back({tr("Looking for outliers…"), {Outliers}, checkOutliers});
    for (const Stage& stage : m_stages) {
        for (const Check::Kind kind : stage.kinds)
            m_checks[kind] = nullptr;
    }
    Q_EMIT restarted();
    startNextStage();
}

void AuditRun::startNextStage() {
    if (m_stages.empty()) {
        AuditBasis lean = *m_basis;
        lean.content = SampleContentPtr();
        m_basis = std::make_shared<const AuditBasis>(std::move(lean));
        Q_EMIT advanced();
        return;
    }
    m_activity = m_stages.front().activity;
    m_stage.start(
        {Priority::Background, tr("Auditing")},
        [basis = m_basis, work = m_stages.front().work](Job& job) { return work(*basis, job); },
        [this](const Result<std::vector<Check>>& checks) {
            if (!checks && checks.error().kind() == ErrorKind::Cancelled)
                return cancel();
            if (!checks)
                giveUp(m_stages.front(), checks.error());
            for (size_t i = 0; checks && i < checks->size(); ++i)
                m_checks[(*checks)[i].kind] = std::make_shared<const Check>((*checks)[i]);
            m_stages.pop_front();
            startNextStage();
        });
    Q_EMIT advanced();
}

void AuditRun::giveUp(const Stage& stage, const Error& reason) {
    for (const Check::Kind kind : stage.kinds)
        m_checks[kind] =
            std::make_shared<const Check>(Check{.kind = kind, .gaps = {reason}, .wasMade = false});
}

void AuditRun::cancel() {
    const Error reason(ErrorKind::Cancelled, "the audit was cancelled");
    if (!m_basis)
        return failWith(reason);
    m_stage.cancel();
    m_wasCancelled = true;
    for (const Stage& stage : std::exchange(m_stages, {}))
        giveUp(stage, reason);
    startNextStage();
}

void AuditRun::clear() {
    m_stage.cancel();
    m_stages.clear();
    m_checks.clear();
    m_others.clear();
    m_location = {};
    m_wanted = {};
    m_basis = nullptr;
    m_editsAtStart = nullptr;
    m_failure.reset();
    m_isWaiting = m_wasCancelled = false;
    Q_EMIT restarted();
}

void AuditRun::failWith(const Error& reason) {
    const Location location = m_location;
    clear();
    m_location = location;
    m_failure = reason;
    Q_EMIT advanced();
}

SampleEdit AuditRun::editOf(const EditsPtr& edits, const SampleRef& sample) const {
    if (!edits)
        return {};
    const SplitEdits& own = editsOf(*edits, m_basis->dataset->splits[sample.split]);
    const auto edit = own.find(sample.index);
    return edit != own.end() ? edit->second : SampleEdit();
}

bool AuditRun::isExcluded(const SampleRef& sample) const {
    return editOf(m_workbench.samples().editsOf(m_location), sample).isExcluded;
}

bool AuditRun::isRelabelled(const SampleRef& sample) const {
    return editOf(m_workbench.samples().editsOf(m_location), sample).labels !=
           editOf(m_editsAtStart, sample).labels;
}

std::vector<SampleRef> AuditRun::leftOut() const {
    std::set<SampleRef> out;
    for (const auto& [kind, check] : m_checks) {
        if (!check || check->areCopies())
            continue;
        for (const std::vector<SampleRef>& alone : check->groups) {
            if (kind != Check::Kind::Labels || !isRelabelled(alone[0]))
                out.insert(alone[0]);
        }
    }
    const auto groupsOf = [&](Check::Kind kind) {
        const auto check = m_checks.find(kind);
        return check != m_checks.end() && check->second ? check->second->groups : SampleGroups();
    };
    const std::vector<SampleRef> surplus =
        surplusCopies(allCopies(groupsOf(Check::Kind::Identical), groupsOf(Check::Kind::Near)),
                      [&](const SampleRef& sample) { return out.contains(sample) || isExcluded(sample); });
    out.insert(surplus.begin(), surplus.end());
    return {out.begin(), out.end()};
}

} // namespace tg::ui
