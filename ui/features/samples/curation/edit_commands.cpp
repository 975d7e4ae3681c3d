#include "ui/features/samples/curation/edit_commands.h"

#include "core/samples/curation/applying.h"
#include "ui/state/samples/sample_session.h"
#include "ui/support/text.h"
#include "ui/views/view.h"

namespace tg::ui {
namespace {

bool areAllExcluded(std::span<const SampleRef> samples, const Dataset& dataset, const Edits& edits) {
    return std::ranges::all_of(samples, [&](const SampleRef& sample) {
        const SplitEdits& own = editsOf(edits, dataset.splits[sample.split]);
        const auto edit = own.find(sample.index);
        return edit != own.end() && edit->second.isExcluded;
    });
}

} // namespace

EditCommands::EditCommands(Workbench& workbench)
    : QObject(&workbench), m_workbench(workbench), m_session(workbench.samples()),
      m_curator(WindowCurator::of(workbench)) {
    connect(&m_session, &SampleSession::contentChanged, this, [this] {
        if (m_popup && !m_session.content())
            m_popup->close();
        if (!m_session.content())
            m_destination = nullptr;
    });
    connect(&m_session, &SampleSession::rowsChanged, this, &EditCommands::arrive, Qt::QueuedConnection);
}

EditKeeper* EditCommands::keeper() const {
    return m_session.isActive() ? m_curator.keeperOf(m_session.anchor().location) : nullptr;
}

bool EditCommands::hasTargets() const {
    return keeper() && m_session.content() && (m_session.current() || !m_session.selected().empty());
}

bool EditCommands::areTargetsExcluded() const {
    if (!hasTargets())
        return false;
    const std::span<const SampleRef> selected = m_session.selected();
    return areAllExcluded(selected.empty() ? std::span(&*m_session.current(), 1) : selected,
                          *m_session.content()->dataset, *m_session.content()->edits);
}

EditTargetsPtr EditCommands::targets(bool isByKey) {
    m_destination = nullptr;
    if (!hasTargets())
        return nullptr;
    const SampleContentPtr& content = m_session.content();
    const SourceTraits traits = content->anchor.source->traits();
    // The ledger would refuse too, but only after the cursor had moved on.
    const QString obstacle =
        !content->isEditable    ? tr("Samples cannot be edited under a shape that changes their number.")
        : traits.isListedLazily ? tr("Samples cannot be edited until all their files have been listed.")
        : keeper()->state().fileProblem ? m_curator.troubleOf(content->anchor.location)
                                        : QString();
    if (obstacle.isEmpty())
        return std::make_shared<const EditTargets>(EditTargets{content, m_session.targets(), isByKey});
    m_workbench.notify(obstacle, true);
    return nullptr;
}

void EditCommands::ask(EditKeeper::Task task) {
    if (!keeper())
        return;
    keeper()->edit(std::move(task));
    m_curator.changed();
}

void EditCommands::toggleExclusion(bool isByKey) {
    const EditTargetsPtr chosen = targets(isByKey);
    if (!chosen)
        return;
    // Which way it goes is decided in its turn, as what is on show may lag behind the keys.
    ask([chosen, excluding = tr("Exclude %1").arg(chosen->name()).toStdString(),
         including = tr("Include %1").arg(chosen->name()).toStdString()](EditLedger& ledger, Job& job) {
        const SampleContent& content = *chosen->content;
        const EditsPtr edits = ledger.state().edits;
        const bool excludes = !edits || !areAllExcluded(chosen->samples, *content.dataset, *edits);
        ledger.edit(
            excludes ? excluding : including, content.anchor.source, arraysOf(*content.dataset),
            chosen->samples, [&](const SampleRef&, SampleEdit& edit) { edit.isExcluded = excludes; }, job);
    });
    goPast(*chosen);
}

MakeEdit EditCommands::editorOf(const EditTargetsPtr& targets) {
    return [this, targets](const QString& title, Curator::Change change) {
        m_curator.edit(title, targets->content->anchor, *targets->content->dataset, targets->samples,
                       std::move(change));
        goPast(*targets);
    };
}

void EditCommands::tag(const QWidget& button, bool isByKey) {
    if (const EditTargetsPtr chosen = targets(isByKey))
        showPopup(tr("Tag %1").arg(chosen->name()), tr("A tag, old or new"),
                  tagOffers(chosen, m_recentTags, editorOf(chosen)), button);
}

void EditCommands::relabel(const QWidget& button, bool isByKey) {
    const EditTargetsPtr chosen = targets(isByKey);
    if (chosen && chosen->content->labelProblem)
        m_workbench.notify(
            sentenceOf(chosen->content->labelProblem->within("the labels cannot be corrected")), true);
    else if (chosen)
        showPopup(tr("Relabel %1").arg(chosen->name()), tr("A class's name or number"),
                  labelOffers(chosen, editorOf(chosen)), button);
}

void EditCommands::showPopup(const QString& title, const QString& hint, ChoicePopup::Offers offers,
                             const QWidget& button) {
    if (m_popup)
        m_popup->close();
    m_popup = new ChoicePopup(title, hint, std::move(offers), &m_workbench);
    const QWidget& view = *m_workbench.currentView();
    // In the corner next to the pane, which shows the sample.
    m_popup->showAt(button.underMouse()
                        ? button.mapToGlobal(QPoint(button.width() / 2, button.height()))
                        : view.mapToGlobal(QPoint(view.width() - m_popup->width() / 2 - 24, 8)));
}

/// At once and by the rows on show, so that the next key finds its sample whatever is still being worked out.
void EditCommands::goPast(const EditTargets& edited) {
    if (!edited.movesOn || edited.samples.size() != 1 || m_session.current() != edited.samples.front() ||
        m_session.anchor().array != edited.content->anchor.array)
        return;
    const std::vector<SampleRef>& rows = m_session.rows()->samples;
    const auto own = std::ranges::find(rows, edited.samples.front());
    if (rows.end() - own < 2)
        return;
    const SampleRef next = own[1];
    m_session.selected().empty() ? m_session.goTo(next) : m_session.select({next}, next);
}

void EditCommands::travel(bool isBackward) {
    if (!keeper())
        return;
    m_destination = std::make_shared<std::optional<EditedSample>>();
    ask([destination = m_destination, isBackward](EditLedger& ledger, Job&) {
        *destination = isBackward ? ledger.undo() : ledger.redo();
    });
}

void EditCommands::arrive() {
    if (!m_destination || !keeper() || keeper()->hasPendingEdits() || m_session.isBusy())
        return;
    const std::optional<EditedSample> edited = *std::exchange(m_destination, nullptr);
    const EditsPtr edits = keeper()->state().edits;
    if (!edited || !edits || !m_session.content() || !m_session.content()->isEditable)
        return;
    const std::vector<Split>& splits = m_session.content()->dataset->splits;
    const auto split = std::ranges::find(splits, edited->first,
                                         [&](const Split& each) { return edits->homeOf(each.images->name); });
    const SampleRef sample{static_cast<size_t>(split - splits.begin()), edited->second};
    if (std::ranges::count(m_session.rows()->samples, sample) > 0)
        m_session.selected().empty() ? m_session.goTo(sample) : m_session.select({sample}, sample);
}

void EditCommands::discard(bool onlyUnplaced) {
    const QString title = onlyUnplaced ? tr("Discard the unapplied edits") : tr("Discard all edits");
    ask([title = title.toStdString(), onlyUnplaced](EditLedger& ledger, Job&) {
        ledger.discard(title, onlyUnplaced);
    });
}

void EditCommands::tellOfFile() {
    if (!keeper())
        return;
    const EditLedger::State& state = keeper()->state();
    const QString sentence = state.hasFile || state.fileProblem
                                 ? tr("This source's edits are kept in %1")
                                 : tr("This source's edits will be kept in %1");
    m_workbench.notify(sentence.arg(shownText(state.path)));
}

} // namespace tg::ui
