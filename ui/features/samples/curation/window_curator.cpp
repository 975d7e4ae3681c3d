#include "ui/features/samples/curation/window_curator.h"

#include "ui/features/workbench.h"
#include "ui/state/samples/sample_session.h"
#include "ui/support/text.h"

#include <QEvent>

namespace tg::ui {

std::vector<ArrayPtr> arraysOf(const Dataset& dataset) {
    std::vector<ArrayPtr> arrays;
    std::ranges::transform(dataset.splits, std::back_inserter(arrays), &Split::images);
    return arrays;
}

Curator& Curator::of(Workbench& workbench) {
    return WindowCurator::of(workbench);
}

WindowCurator& WindowCurator::of(Workbench& workbench) {
    QObject* own = workbench.centralWidget()->findChild<QObject*>("curator", Qt::FindDirectChildrenOnly);
    return own ? static_cast<WindowCurator&>(*own) : *new WindowCurator(workbench);
}

// The window deletes its widgets while it still has its jobs, which saving needs.
WindowCurator::WindowCurator(Workbench& workbench)
    : Curator(workbench.centralWidget()), m_workbench(workbench) {
    setObjectName("curator");
    workbench.installEventFilter(this);
    connect(&workbench.sources(), &OpenSources::settled, this, &WindowCurator::attach);
    connect(&workbench.sources(), &OpenSources::closed, this, [this](const Location& location) {
        if (m_entries.contains(location)) {
            m_entries[location].told.clear();
            m_entries[location].keeper->stopChecking();
        }
        dropClosed();
    });
    connect(&workbench.samples(), &SampleSession::activeChanged, this, [this] {
        // Any may have been held back for the set that was on show.
        for (const auto& [location, entry] : m_entries)
            give(location);
    });
    // Not sooner, as a move to another source clears the banner.
    connect(&workbench.samples(), &SampleSession::contentChanged, this,
            [this] { tell(m_workbench.samples().anchor().location); });
}

EditKeeper* WindowCurator::keeperOf(const Location& location) const {
    const auto entry = m_entries.find(location);
    return entry != m_entries.end() ? entry->second.keeper.get() : nullptr;
}

void WindowCurator::attach(const Location& location) {
    const OpenSource* open = m_workbench.sources().find(location);
    if (!open || !open->source)
        return;
    std::unique_ptr<EditKeeper>& keeper = m_entries[location].keeper;
    if (!keeper)
        keeper = std::make_unique<EditKeeper>(
            m_workbench.jobs(), location,
            [this, location](const std::optional<Error>& refusal) { hear(location, refusal); });
    keeper->attach(open->source);
    give(location);
}

void WindowCurator::edit(const QString& title, const ArrayRef& readIn, const Dataset& dataset,
                         std::vector<SampleRef> samples, Change change) {
    EditKeeper* keeper = keeperOf(readIn.location);
    if (!keeper)
        return m_workbench.notify(tr("The edit was not made: its source has been closed."), true);
    keeper->edit([title = title.toStdString(), source = readIn.source, splits = arraysOf(dataset),
                  samples = std::move(samples),
                  change = std::move(change)](EditLedger& ledger, Job& job) mutable {
        ledger.edit(title, source, splits, std::move(samples), change, job);
    });
    if (changed)
        changed();
}

void WindowCurator::hear(const Location& location, const std::optional<Error>& refusal) {
    give(location);
    tell(location);
    if (refusal)
        m_workbench.notify(sentenceOf(*refusal), true);
    if (changed)
        changed();
    // Later, since the keeper that speaks may be the one to go.
    QTimer::singleShot(0, this, [this] {
        dropClosed();
        const auto isSaving = [](const auto& each) {
            return each.second.keeper->hasUnsaved() && !each.second.keeper->saveProblem();
        };
        if (m_awaitsSaving && std::ranges::none_of(m_entries, isSaving))
            m_workbench.close();
    });
}

/// Indices hold for one reading of a source, and the session stays with the old one for a while after a
/// reload.
void WindowCurator::give(const Location& location) {
    const OpenSource* open = m_workbench.sources().find(location);
    if (!open)
        return;
    SampleSession& session = m_workbench.samples();
    Entry& entry = m_entries.at(location);
    const SourcePtr inUse = session.anchor().location == location ? session.anchor().source : open->source;
    const EditLedger::State& state = entry.keeper->state();
    const bool isChecked = inUse && state.source.lock() == inUse;
    if (entry.givenFor.lock() == inUse && (!isChecked || entry.given.lock() == state.edits))
        return;
    const EditsPtr edits = isChecked ? state.edits : nullptr;
    entry.givenFor = inUse;
    entry.given = edits;
    session.setEdits(location, edits);
}

QString WindowCurator::troubleOf(const Location& location) const {
    const EditKeeper* keeper = keeperOf(location);
    if (!keeper)
        return {};
    const EditLedger::State& state = keeper->state();
    QStringList sentences;
    if (const std::optional<Error>& problem = keeper->saveProblem())
        sentences << sentenceOf(problem->within("the edits are not saved")) << tr("It will be tried again.");
    else if (state.fileProblem)
        sentences << sentenceOf(state.fileProblem->within("the saved edits cannot be read"))
                  << tr("The file is left as it is, and no sample can be edited until it is moved away.");
    if (state.unplaced > 0)
        sentences << tr("The source has changed: the edits of %1 are kept, but not applied.")
                         .arg(shownText(formatCount(state.unplaced, "sample")));
    if (state.unplaced > 0 && state.whyUnplaced)
        sentences << sentenceOf(*state.whyUnplaced);
    return sentences.join(u' ');
}

void WindowCurator::tell(const Location& location) {
    if (!m_entries.contains(location))
        return;
    Entry& entry = m_entries[location];
    const SampleSession& session = m_workbench.samples();
    const bool isOnShow = session.isActive() && session.content() && session.anchor().location == location;
    const QString trouble = troubleOf(location);
    if (!isOnShow && !trouble.isEmpty() && !entry.keeper->saveProblem())
        return;
    const bool hadFailed = entry.hasFailedToSave;
    entry.hasFailedToSave = entry.keeper->saveProblem().has_value();
    const std::string& movedFrom = entry.keeper->state().movedFrom;
    if (std::exchange(entry.told, trouble) != trouble && !trouble.isEmpty())
        m_workbench.notify(trouble, true);
    else if (hadFailed && !entry.hasFailedToSave)
        m_workbench.notify(tr("The edits are saved now."));
    else if (isOnShow && !movedFrom.empty() && !std::exchange(entry.hasToldOfMove, true))
        m_workbench.notify(tr("The edits have followed this source from %1.").arg(shownText(movedFrom)));
    m_hasWarnedOfLoss = m_hasWarnedOfLoss && hadFailed == entry.hasFailedToSave;
}

void WindowCurator::dropClosed() {
    std::erase_if(m_entries, [this](const auto& each) {
        return !m_workbench.sources().find(each.first) && each.second.keeper->isIdle();
    });
}

bool WindowCurator::mayClose() {
    const bool hasWaited = std::exchange(m_awaitsSaving, false);
    for (const auto& [location, entry] : m_entries) {
        if (!entry.keeper->saveProblem() || std::exchange(m_hasWarnedOfLoss, true))
            continue;
        m_workbench.notify(troubleOf(location) + tr(" Quit again to lose them."), true);
        return false;
    }
    // Whoever asks twice gets no window, though the program still waits.
    m_awaitsSaving = !hasWaited && !m_hasWarnedOfLoss && std::ranges::any_of(m_entries, [](const auto& each) {
        return each.second.keeper->hasUnsaved();
    });
    return !m_awaitsSaving;
}

bool WindowCurator::eventFilter(QObject*, QEvent* event) {
    // Another window may have edited the same source meanwhile.
    if (event->type() == QEvent::WindowActivate) {
        for (const auto& [location, entry] : m_entries)
            entry.keeper->refresh();
    }
    if (event->type() != QEvent::Close || mayClose())
        return false;
    event->ignore();
    return true;
}

} // namespace tg::ui
