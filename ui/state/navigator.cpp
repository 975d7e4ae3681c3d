#include "ui/state/navigator.h"

#include "core/engine/pictures.h"
#include "core/render/sampling/picture_plan.h"
#include "core/source/records.h"
#include "ui/state/items.h"
#include "ui/support/text.h"

namespace tg::ui {
namespace {

/// Nothing stands for the source's most useful array.
std::optional<std::string> arrayNamedBy(const Destination& destination) {
    const auto nameIn = []<typename Intent>(const Intent& intent) -> std::optional<std::string> {
        if constexpr (std::is_same_v<Intent, Restore>)
            return intent.view.array;
        else
            return intent.array;
    };
    return std::visit(nameIn, destination);
}

template <typename... Intents> bool isOneOf(const auto& intent) {
    return (std::holds_alternative<Intents>(intent) || ...);
}

/// Whether Back should undo it. Moving a slider, zooming and the like are too small to be steps.
bool isStep(const Adjustment& adjustment) {
    return isOneOf<SetSlice, SetShape, ChooseView, OpenTile, LabelAxis, UnlabelAxis, SetCompanions>(
        adjustment);
}

bool isStep(const Destination& destination) {
    return !isOneOf<Restore, Reload, StepToItem>(destination);
}

/// The items of one array share their view, so that stepping through them leaves nothing behind.
std::string memoryKeyOf(const ArrayRef& shown) {
    return shown.items ? shown.items->name + "[]" : shown.array->name;
}

bool isBeingListed(const OpenSource& source) {
    return source.source && source.source->traits().isListedLazily && source.isIndexing();
}

/// Whether it may name samples or classes that have not been listed yet.
bool needsWholeList(const Destination& destination) {
    const auto* flags = std::get_if<ShowAs>(&destination);
    return flags && (flags->slice || flags->samples || flags->display.zoom);
}

/// If records hold pictures, all of them say more than the first. Finding them reads the whole file, which a
/// remote one is spared.
ArrayPtr firstToShow(const ArrayRef& in, Job& job) {
    const ArrayPtr first = in.source->firstUseful(job);
    if (!first || !in.source->traits().hasRowGroups || !in.location.isPath() ||
        std::ranges::count(axisKindsOf(*first), AxisKind::Y) == 0)
        return first;
    const ArrayPtr all = in.source->find("features/" + featureIn(first->name), job);
    return all && all->pictures() ? all : first;
}

/// Flags about a table's slice or cells call for the view that has those, in place of its samples.
Destination withViewForCells(Destination destination, const ArrayRef& shown, const ViewCatalogue& views) {
    auto* flags = std::get_if<ShowAs>(&destination);
    if (flags && flags->view.isEmpty() && !flags->samples && shown.array->table() &&
        (flags->slice || !flags->axes.empty() || flags->display.selection || flags->display.profile) &&
        views.guess(shown, Slice::all(shown.array->shape), false).traits().isOfSamples)
        flags->view = "table";
    return destination;
}

struct Arrival {
    ArrayRef shown;
    Destination destination;
};

Arrival arrivalAt(const ArrayRef& in, const Destination& destination, const ArrayRef& known, Job& job) {
    const std::optional<std::string> name = arrayNamedBy(destination);
    const ArrayRef found = name ? requireArray(in.location, in.source, *name, job, known)
                                : ArrayRef{in.location, in.source, firstToShow(in, job)};
    const auto* flags = std::get_if<ShowAs>(&destination);
    if (const auto ofItem = flags && found.array ? flagsForItem(*flags, *found.array) : std::nullopt)
        return arrivalAt(in, *ofItem, known, job);
    return {found, destination};
}

} // namespace

Navigator::Navigator(JobRunner& jobs, OpenSources& sources)
    : m_jobs(jobs), m_sources(sources), m_finding(jobs), m_findingLabels(jobs), m_findingCompanions(jobs) {
    connect(&m_sources, &OpenSources::settled, this,
            [this](const Location& location) { sourceChanged(location, true); });
    connect(&m_sources, &OpenSources::changed, this,
            [this](const Location& location) { sourceChanged(location, false); });
    connect(&m_sources, &OpenSources::closed, this, &Navigator::sourceClosed);
}

void Navigator::showSource(const Location& given, const Destination& destination) {
    const Location location = OpenSources::normalised(given);
    if (!m_sources.find(location))
        m_sources.open(location);
    const OpenSource& source = *m_sources.find(location);
    if (source.source && !source.isOpening())
        findArray(source, destination, false);
    else if (!source.isOpening())
        await(source, destination, source.error ? Result<QString>(*source.error) : QString());
    // The source on show keeps its picture while it opens again, unless something else is asked for.
    else if (location != m_state.shown().location || destination != Destination(ShowArray{}))
        await(source, destination, tr("Opening %1…").arg(source.title()));
}

void Navigator::expect(const Location& location, ShowAs flags) {
    const std::string array = flags.array.value_or("");
    m_expected[location].insert_or_assign(array, std::move(flags));
}

Destination Navigator::withExpectedView(const ArrayRef& shown, const Destination& destination) {
    auto expected = m_expected[shown.location].extract(shown.array->name);
    const auto* plain = std::get_if<ShowArray>(&destination);
    if (!expected || !plain || !plain->view.isEmpty())
        return destination;
    ShowAs& flags = expected.mapped();
    const auto isClosed = [this](const auto& each) {
        return !each.location.isEmpty() && !m_sources.find(each.location);
    };
    std::erase_if(flags.labels, isClosed);
    std::erase_if(flags.companions, isClosed);
    return flags;
}

void Navigator::showArray(const ArrayRef& shown, const Destination& given) {
    const Destination destination = withExpectedView(shown, given);
    leave(destination);
    const Location from = m_state.shown().location;
    const std::map<std::string, SavedView>& views = m_remembered[shown.location];
    const auto remembered = views.find(memoryKeyOf(shown));
    announceMove(from, m_state.arrive(shown, withViewForCells(destination, shown, m_views),
                                      remembered != views.end() ? &remembered->second : nullptr,
                                      {m_views, m_jobs.runtime()}));
    if (const auto* flags = std::get_if<ShowAs>(&destination)) {
        for (const AxisLabels& labels : flags->labels) {
            if (!labels.location.isEmpty() && !m_sources.find(labels.location))
                m_sources.open(labels.location);
        }
        for (const Companion& companion : flags->companions) {
            if (!companion.location.isEmpty() && !m_sources.find(companion.location))
                m_sources.open(companion.location);
        }
    }
    findLabels();
    findCompanions();
    // The caller's array may be from before the last files were listed.
    m_hasMissedChange |= shown.array->pictures() && !isOneOf<Reload>(destination);
    catchUp();
}

void Navigator::openItem(const std::string& array, int64_t index, const QString& view) {
    showSource(m_state.shown().location, ShowAs{.array = ItemName{array, index}.text(), .view = view});
}

void Navigator::leaveItem() {
    if (const ArrayRef& shown = m_state.shown(); shown.items)
        showSource(shown.location, ShowCell{shown.items->name, {shown.item}});
}

bool Navigator::awaitsListing() const {
    const OpenSource* source = m_sources.find(m_state.shown().location);
    return m_pending && source && (isBeingListed(*source) || m_finding.isRunning());
}

void Navigator::catchUp() {
    if (!m_finding.isRunning() && std::exchange(m_hasMissedChange, false))
        sourceChanged(Location(m_state.shown().location), false);
}

void Navigator::adjust(const Adjustment& adjustment) {
    const std::optional<SavedView> left = isStep(adjustment) ? m_state.saved() : std::nullopt;
    const ViewUpdate update = m_state.adjust(adjustment, {m_views, m_jobs.runtime()});
    if (update.scope == ViewUpdate::Scope::Nothing)
        return;
    if (left)
        addStep(*left);
    announce(update);
    if (isOneOf<LabelAxis, UnlabelAxis, SetShape>(adjustment))
        findLabels();
    if (isOneOf<SetCompanions>(adjustment))
        findCompanions();
}

void Navigator::findCompanions() {
    m_findingCompanions.cancel();
    for (const Companion::Role role : {Companion::Role::Line, Companion::Role::X, Companion::Role::Mask}) {
        SetCompanions kept{role, m_state.companions()};
        std::erase_if(kept.companions, [&](const Companion& each) { return each.role != role; });
        const auto isClosed = [&](const Companion& each) {
            return each.location != m_state.shown().location && !m_sources.find(each.location);
        };
        if (std::erase_if(kept.companions, isClosed) > 0)
            announce(m_state.adjust(kept, {m_views, m_jobs.runtime()}));
    }
    std::vector<std::pair<Companion, Result<SourcePtr>>> sought;
    for (const Companion& companion : m_state.companions()) {
        const OpenSource* open = m_sources.find(companion.location);
        if (companion.location == m_state.shown().location)
            sought.emplace_back(companion, m_state.shown().source);
        else if (open->source)
            sought.emplace_back(companion, open->source);
        else if (open->error)
            sought.emplace_back(companion, *open->error);
    }
    if (sought.empty())
        return;
    const auto find = [sought](Job& job) {
        RecordCompanions record;
        for (const auto& each : sought) {
            const std::string& name = each.first.array;
            const auto lookUp = [&] {
                return name.empty() ? (*each.second)->onlyArray(job) : (*each.second)->require(name, job);
            };
            if (const Result<ArrayPtr> array = each.second ? attempt(lookUp) : each.second.error())
                record.found.push_back({{each.first.location, *each.second, *array}, each.first});
            else
                record.error = array.error();
        }
        return record;
    };
    m_findingCompanions.start({}, find, [this](const Result<RecordCompanions>& record) {
        adjust(record ? *record : RecordCompanions{.error = record.error()});
    });
}

void Navigator::findLabels() {
    m_findingLabels.cancel();
    std::vector<std::pair<AxisLabels, Result<SourcePtr>>> sought;
    for (const AxisLabels& labels : std::vector(m_state.labels())) {
        const OpenSource* open = m_sources.find(labels.location);
        if (labels.location == m_state.shown().location)
            sought.emplace_back(labels, m_state.shown().source);
        else if (!open)
            announce(m_state.adjust(UnlabelAxis{labels.axis}, {m_views, m_jobs.runtime()}));
        else if (open->source)
            sought.emplace_back(labels, open->source);
        else if (open->error)
            sought.emplace_back(labels, *open->error);
    }
    if (sought.empty())
        return;
    const auto find = [sought](Job& job) {
        RecordLabels record;
        for (const auto& each : sought) {
            const Result<ArrayPtr> values =
                each.second ? attempt([&] { return (*each.second)->require(each.first.array, job); })
                            : each.second.error();
            if (values)
                record.found.push_back({each.first, *values});
            else
                record.error = values.error().within(fmt::format("the labels of axis {}", each.first.axis));
        }
        return record;
    };
    m_findingLabels.start({}, find, [this](const Result<RecordLabels>& record) {
        adjust(record ? *record : RecordLabels{.error = record.error()});
    });
}

Location Navigator::replaceState(ViewState next) {
    m_findingLabels.cancel();
    m_findingCompanions.cancel();
    next.adjust(ShowIndices{m_state.showsIndices()}, {m_views, m_jobs.runtime()});
    return std::exchange(m_state, std::move(next)).shown().location;
}

void Navigator::goBack() {
    restore(m_history.goBack(m_state.saved()));
}

void Navigator::goForward() {
    restore(m_history.goForward(m_state.saved()));
}

void Navigator::restore(const std::optional<SavedView>& view) {
    // A stack has other arrays than its folder.
    if (const OpenSource* open = view ? m_sources.find(view->location) : nullptr) {
        Interpretation wanted = open->interpretation;
        wanted.isStacked = view->interpretation.isStacked;
        m_sources.interpret(view->location, wanted);
    }
    if (view)
        showSource(view->location, Restore{*view});
    Q_EMIT historyChanged();
}

void Navigator::findArray(const OpenSource& source, const Destination& destination, bool isRefresh) {
    const QString listing = tr("Listing %1…").arg(source.title());
    const std::map<std::string, ShowAs>& expected = m_expected[source.location];
    const auto restored = expected.find(arrayNamedBy(destination).value_or(""));
    if (isBeingListed(source) && needsWholeList(restored != expected.end() ? restored->second : destination))
        return await(source, destination, listing);
    const auto find = [in = ArrayRef{source.location, source.source}, destination,
                       known = m_state.shown()](Job& job) { return arrivalAt(in, destination, known, job); };
    // Closing the source cancels the job, so `source` outlives it.
    const auto show = [this, &source, destination, isRefresh, listing,
                       isPartial = isBeingListed(source)](const Result<Arrival>& found) {
        const ArrayRef& shown = m_state.shown();
        if (isPartial && (found ? !found->shown.array : found.error().kind() == ErrorKind::Usage))
            await(source, destination, listing);
        // Only the whole list tells what the arrays of a folder are called.
        else if (!found && isOneOf<Reload>(destination) && shown.source == source.source && shown.array &&
                 !shown.array->omission.empty() && found.error().kind() == ErrorKind::Usage)
            findArray(source, ShowArray{}, false);
        else if (!found)
            await(source, destination, found.error());
        else if (!found->shown.array)
            await(source, destination, tr("This source has no arrays."));
        else if (!isRefresh || found->shown.array != shown.array || found->shown.items != shown.items)
            showArray(found->shown, found->destination);
        catchUp();
    };
    m_findingIn = source.location;
    m_finding.start({isRefresh ? Priority::Background : Priority::OnScreen,
                     isRefresh ? QString() : tr("Looking in %1").arg(source.title())},
                    find, show);
}

void Navigator::sourceChanged(const Location& location, bool isSettled) {
    const OpenSource* source = m_sources.find(location);
    const ArrayRef& shown = m_state.shown();
    if (isSettled)
        m_faultsReported.erase(location);
    if (location != shown.location &&
        std::ranges::count(m_state.labels(), location, &AxisLabels::location) > 0)
        findLabels();
    if (location != shown.location &&
        std::ranges::count(m_state.companions(), location, &Companion::location) > 0)
        findCompanions();
    m_hasMissedChange |= !isSettled && m_finding.isRunning() && location == m_findingIn;
    if (!source || location != shown.location)
        return;
    reportFaults(*source);
    if (!isSettled && m_finding.isRunning())
        return;
    const Destination destination =
        m_pending.value_or(shown.array ? Destination(Reload{shown.array->name}) : ShowArray{});
    if (source->error)
        await(*source, destination, *source->error);
    else if (source->staleness)
        markStale(*source->staleness);
    // Under another interpretation, the last picture is not one to fall back on.
    else if (shown.array && shown.source != source->source &&
             shown.source->traits().interpretation == source->source->traits().interpretation)
        followReload(*source);
    else if (source->source)
        findArray(*source, destination, !isSettled);
}

void Navigator::reportFaults(const OpenSource& source) {
    const std::vector<Error>& faults = source.problems.empty() ? source.warnings : source.problems;
    // Once only, though a live source changes again and again.
    if (faults.empty() || !m_faultsReported.insert(source.location).second)
        return;
    const bool isForeign = !source.problems.empty() && faults.back().kind() == ErrorKind::Unsupported;
    const QString more = faults.size() > 1 ? tr(" The inspector lists the rest.") : QString();
    Q_EMIT notice(isForeign ? sentenceOf(faults.back().within("not everything is read")) + more
                            : sentenceOf(faults.back()),
                  true);
}

void Navigator::followReload(const OpenSource& source) {
    const ArrayPtr& old = m_state.shown().array;
    const bool isPlain = m_state.view() && !m_state.isReshaped() && !m_state.slicing().isReducing() &&
                         old->readWarning.empty() && !m_state.error();
    // A sample of the picture is read first, so that a half-written file does not replace a good picture.
    const auto find = [location = source.location, opened = source.source, old,
                       plane =
                           isPlain ? std::optional(m_state.drawnSlicing().plane()) : std::nullopt](Job& job) {
        ArrayRef found = requireArray(location, opened, old->name, job);
        const ArrayPtr& array = found.array;
        if (const Error* problem = array->problem(); problem && !old->problem())
            throw problem->within(array->place());
        if (plane && array != old && array->shape == old->shape && array->dtype == old->dtype &&
            array->dtype != DType::String && array->isRegular() && elementCount(shapeOf(plane->box)) > 0)
            probePicture(array, *plane, job);
        return found;
    };
    m_findingIn = source.location;
    m_finding.start({}, find, [this](const Result<ArrayRef>& found) {
        if (found)
            showArray(*found, Reload{found->array->name});
        else
            markStale(found.error());
    });
}

void Navigator::markStale(const Error& reason) {
    const QString cause =
        shownText(reason.message()).remove(shownText(m_state.shown().location.text()) + ": ");
    const OpenSource* source = m_sources.find(m_state.shown().location);
    Q_EMIT wentStale(
        (source && source->isOutOfReach
             ? tr("Stale: this is the last good picture. The source is out of reach, and is being "
                  "tried again: %1.")
             : tr("Stale: this is the last good picture. The source has changed: %1."))
            .arg(cause));
}

void Navigator::sourceClosed(const Location& location) {
    m_remembered.erase(location);
    m_expected.erase(location);
    m_faultsReported.erase(location);
    m_history.forget(location);
    Q_EMIT historyChanged();
    if (location == m_findingIn)
        m_finding.cancel();
    if (m_sources.find(m_state.shown().location)) {
        findLabels();
        return findCompanions();
    }
    m_finding.cancel();
    m_pending.reset();
    const Location from = replaceState({});
    announceMove(from, {.scope = ViewUpdate::Scope::Array, .stopsPlaying = true});
    if (!m_sources.all().empty())
        showSource(m_sources.all().back().location);
}

void Navigator::await(const OpenSource& source, Destination destination, const Result<QString>& reason) {
    leave(destination);
    m_pending = std::move(destination);
    const ViewState next(source.location, source.isOpening() ? nullptr : source.source, reason);
    const Location from = replaceState(next);
    announceMove(from, {.scope = ViewUpdate::Scope::Array, .stopsPlaying = true});
}

void Navigator::leave(const Destination& destination) {
    m_finding.cancel();
    m_pending.reset();
    const std::optional<SavedView> left = m_state.saved();
    if (!left)
        return;
    Q_EMIT leaving();
    m_remembered[left->location].insert_or_assign(memoryKeyOf(m_state.shown()), *left);
    if (isStep(destination))
        addStep(*left);
}

void Navigator::addStep(const SavedView& left) {
    m_history.addStep(left);
    Q_EMIT historyChanged();
}

void Navigator::announceMove(const Location& from, const ViewUpdate& update) {
    Q_EMIT moved(from != m_state.shown().location);
    if (const OpenSource* source = m_sources.find(m_state.shown().location); source && source->staleness)
        markStale(*source->staleness);
    announce(update);
    Q_EMIT shownChanged();
}

void Navigator::announce(const ViewUpdate& update) {
    // No watcher covers a URL, so only a read can notice that it has changed.
    const ArrayRef& shown = m_state.shown();
    if (shown.array && m_state.error() && m_state.error()->kind() == ErrorKind::Changed) {
        const OpenSource* open = m_sources.find(shown.location);
        if (open && open->source == shown.source && !open->source->traits().isLive)
            m_sources.reload(shown.location);
    }
    Q_EMIT updated(update);
    if (!update.notice.isEmpty())
        Q_EMIT notice(update.notice, update.isNoticeAnError);
}

} // namespace tg::ui
