#include "ui/features/scan/finder.h"

#include "core/text/text.h"
#include "ui/support/text.h"

#include <algorithm>

namespace tg::ui {

namespace {

std::vector<ArrayPtr> searchedIn(const ArrayPtr& array) {
    if (!array->table())
        return {array};
    std::vector<ArrayPtr> columns;
    for (const Table::Column& column : array->table()->columns)
        columns.push_back(column.values);
    return columns;
}

} // namespace

void Finder::Searched::requireCurrent(Job& job) const {
    for (const auto& ofSource : files)
        ofSource->requireCurrent(job);
}

Finder::Finder(Workbench& workbench, Scans& scans, QObject* parent)
    : QObject(parent), m_workbench(workbench), m_scans(scans), m_counting(workbench.jobs()),
      m_stepping(workbench.jobs()) {
    connect(&scans, &Scans::changed, this, &Finder::follow);
    for (const auto signal : {&OpenSources::added, &OpenSources::changed})
        connect(&workbench.sources(), signal, this, &Finder::follow);
    connect(&workbench, &Workbench::shownChanged, this, [this] {
        const ArrayRef& shown = m_workbench.shown();
        const bool isAtStop =
            shown.location == m_stopLocation && shown.array && shown.array->name == m_stopArray;
        // The search goes on from wherever the user has gone.
        if (shown.location != m_stopLocation || (shown.array && !isAtStop && !m_isOnTheWay))
            m_stop.reset();
        m_isOnTheWay &= !isAtStop;
        follow();
    });
}

void Finder::seek(const std::optional<Query>& query, Scope scope) {
    m_query = query;
    m_scope = scope;
    m_lastCounts = {};
    m_pendingSteps = 0;
    m_stop.reset();
    m_searched.reset();
    count();
    resumeScans();
    follow();
}

std::vector<const OpenSource*> Finder::sourcesInScope() const {
    std::vector<const OpenSource*> sources;
    for (const OpenSource& source : m_workbench.sources().all()) {
        if (m_query && (m_scope == Scope::AllSources || source.location == m_workbench.shown().location))
            sources.push_back(&source);
    }
    return sources;
}

std::optional<Error> Finder::obstacleTo(const OpenSource& source) const {
    if (source.error || source.staleness)
        return source.error ? source.error : source.staleness;
    const Scans::State& state = m_scans.stateOf(source.location);
    return m_scope == Scope::Array || state.scan ? std::nullopt : state.stop;
}

ScanPtr Finder::scanOfShownArray() const {
    const ArrayRef& shown = m_workbench.shown();
    if (!shown.array)
        return nullptr;
    const std::vector<ArrayPtr> arrays = searchedIn(shown.array);
    // A match in a table of records is shown in its field, from which the walk goes on to the others.
    const bool isAtStop = m_stop && shown.array->name == m_stopArray && shown.source == m_stopSource.lock();
    const ScanPtr last =
        m_searched && !m_searched->locations.isEmpty() ? m_searched->scans.scans()[0] : nullptr;
    const bool isSame = last && (last->arrays() == arrays || (isAtStop && last->arrays().size() > 1));
    return isSame ? last : std::make_shared<SourceScan>(arrays, m_scans.current().scan.get());
}

std::optional<Finder::Searched> Finder::gather() {
    const std::vector<const OpenSource*> sources = sourcesInScope();
    Searched searched;
    std::vector<ScanPtr> scans;
    for (const OpenSource* source : sources) {
        if (m_scope != Scope::Array)
            m_scans.search(source->location);
        if (obstacleTo(*source))
            continue;
        // After a reload, the array on show is the old one for a moment.
        // Its search goes on meanwhile, as it may turn out to be the same.
        const ArrayRef& shown = m_workbench.shown();
        const bool isShown = shown.source == source->source ||
                             (m_searched && shown.array && m_searched->locations.contains(source->location) &&
                              m_searched->scans.scans()[0]->arrays() == searchedIn(shown.array));
        scans.push_back(m_scope != Scope::Array ? m_scans.stateOf(source->location).scan
                        : isShown               ? scanOfShownArray()
                                                : nullptr);
        searched.locations << source->location;
        searched.files.push_back(source->files);
    }
    if (sources.empty() || std::ranges::count(scans, nullptr) > 0)
        return std::nullopt;
    searched.scans = ScanList(std::move(scans));
    return searched;
}

std::optional<size_t> Finder::rowOf(const Location& location, const std::string& array) const {
    const qsizetype scan = m_searched->locations.indexOf(location);
    const auto row = scan >= 0 ? m_searched->scans.scans()[scan]->rowOf(array) : std::nullopt;
    return row ? std::optional(m_searched->scans.firstRowOf(scan) + *row) : std::nullopt;
}

void Finder::follow() {
    std::optional<Searched> now = gather();
    // The same scans may have come through a reload.
    if (now && m_searched && now->scans.scans() == m_searched->scans.scans() &&
        std::exchange(m_searched->files, now->files) != now->files && m_failure &&
        m_failure->kind() == ErrorKind::Changed)
        count();
    if (now && m_searched ? now->scans.scans() != m_searched->scans.scans() : now || m_searched) {
        m_searched = std::move(now);
        if (const auto row = m_stop && m_searched ? rowOf(m_stopLocation, m_stopArray) : std::nullopt) {
            m_stop->row = *row;
            if (m_searched->scans.array(*row) != m_stopValues.lock()) {
                m_stop->number = 0;
                m_place.clear();
            }
        } else if (m_searched) {
            m_stop.reset();
        }
        count();
    }
    Q_EMIT changed();
}

void Finder::resumeScans() {
    for (const OpenSource* source : sourcesInScope()) {
        if (m_scope != Scope::Array && m_scans.stateOf(source->location).stop)
            m_scans.resume(source->location);
    }
}

bool Finder::awaitsConsent() const {
    return m_searched && std::ranges::any_of(m_searched->scans.scans(),
                                             [](const ScanPtr& scan) { return scan->withheld().second > 0; });
}

void Finder::allowCostlyReads() {
    if (m_scope == Scope::Array && awaitsConsent())
        m_searched->scans.scans()[0]->allowCostlyReads();
    for (const OpenSource* source : sourcesInScope()) {
        if (m_scope != Scope::Array)
            m_scans.allowCostlyReads(source->location);
    }
    count();
    Q_EMIT changed();
}

void Finder::count() {
    m_counts.reset();
    m_failure.reset();
    m_counting.cancel();
    m_stepping.cancel();
    if (!m_searched)
        return;
    const auto work = [searched = *m_searched, query = *m_query, earlier = m_lastCounts](Job& job) {
        MatchCounts counts = countMatches(searched.scans, query, job, earlier);
        searched.requireCurrent(job);
        return counts;
    };
    m_counting.start({Priority::Background, tr("Counting matches")}, work,
                     [this](Result<MatchCounts> counts) {
                         if (counts)
                             m_counts = m_lastCounts = std::move(*counts);
                         else
                             fail(counts.error());
                         Q_EMIT changed();
                     });
    takeStep();
}

void Finder::fail(const Error& error) {
    m_failure = error;
    // The search begins again once the source has been reloaded.
    for (const Location& location :
         error.kind() == ErrorKind::Changed ? m_searched->locations : QList<Location>())
        m_workbench.sources().reloadIfChanged(location);
}

void Finder::step(Direction direction) {
    m_pendingSteps += direction == Direction::Forward ? 1 : -1;
    resumeScans();
    if (m_failure)
        count();
    else
        takeStep();
    Q_EMIT changed();
}

std::variant<size_t, Stop> Finder::start() const {
    if (m_stop)
        return *m_stop;
    const ArrayRef& shown = m_workbench.shown();
    const auto row =
        shown.array ? rowOf(shown.location, searchedIn(shown.array).front()->name) : std::nullopt;
    return row.value_or(
        m_searched->scans.firstRowOf(std::max<qsizetype>(0, m_searched->locations.indexOf(shown.location))));
}

void Finder::takeStep() {
    if (!m_searched || m_pendingSteps == 0 || m_stepping.isRunning())
        return;
    const int step = m_pendingSteps > 0 ? 1 : -1;
    const auto work = [searched = *m_searched, query = *m_query, from = start(),
                       step](Job& job) -> std::optional<Found> {
        const auto stop =
            nextStop(searched.scans, query, from, step > 0 ? Direction::Forward : Direction::Backward, job);
        // A match has just been read, but "none" comes from what the scans remember.
        if (!stop) {
            searched.requireCurrent(job);
            return std::nullopt;
        }
        const Array& array = *searched.scans.array(stop->row);
        return Found{*stop, recordAt(array, unravel(stop->match.position, array.shape), job)};
    };
    m_stepping.start({Priority::Ahead, tr("Searching")}, work,
                     [this, step](Result<std::optional<Found>> found) {
                         if (found && *found) {
                             m_pendingSteps -= step;
                             show(**found);
                             takeStep();
                         } else if (found || found.error().kind() != ErrorKind::Changed) {
                             m_pendingSteps = 0;
                         }
                         if (!found)
                             fail(found.error());
                         Q_EMIT changed();
                     });
}

void Finder::show(const Found& found) {
    const ArrayPtr array = m_searched->scans.array(found.stop.row);
    const Index index = unravel(found.stop.match.position, array->shape);
    m_stop = found.stop;
    m_stopLocation =
        m_searched->locations[static_cast<qsizetype>(m_searched->scans.placeOf(found.stop.row).first)];
    m_stopSource = m_workbench.sources().find(m_stopLocation)->source;
    m_stopArray = array->name;
    m_stopValues = array;
    m_place = shownText(formatIndex(index) + " = " + found.stop.match.value().textAt(0) +
                        (found.record ? fmt::format(" in record {}", *found.record) : ""));
    m_isOnTheWay = true;
    m_workbench.showSource(m_stopLocation, ShowCell{array->name, index});
}

QString Finder::status() const {
    if (m_failure && m_failure->kind() == ErrorKind::Changed)
        return tr("The data has changed. Reading it again…");
    if (m_failure)
        return m_failure->kind() == ErrorKind::Cancelled ? tr("Stopped") : sentenceOf(*m_failure);
    if (sourcesInScope().empty() || (m_scope == Scope::Array && !m_workbench.shown().array))
        return {};
    if (!m_counts || (m_counts->total() == 0 && m_pendingSteps != 0))
        return m_stop && m_pendingSteps == 0 ? tr("Counting…") : tr("Searching…");
    const int64_t total = m_counts->total();
    if (total == 0)
        return omissions().isEmpty() ? tr("No match") : tr("No match in what was read");
    const std::optional<int64_t> number = m_stop ? m_counts->numberOf(*m_stop) : std::nullopt;
    std::string text = number ? fmt::format("{} of {}", formatCount(*number), formatCount(total))
                              : formatCount(total) + (total == 1 ? " match" : " matches");
    if (m_searched->scans.rowCount() > 1)
        text += " in " + formatCount(m_counts->arraysWithMatches, "array");
    const OpenSource* source = m_workbench.sources().find(m_workbench.shown().location);
    return shownText(text) +
           (number && source && m_searched->locations.size() > 1 ? " · " + source->title() : QString());
}

QString Finder::omissions() const {
    const std::vector<const OpenSource*> sources = sourcesInScope();
    const auto titled = [&](const OpenSource& source, const QString& note) {
        return sources.size() > 1 ? source.title() + ": " + note : note;
    };
    QStringList notes;
    for (const OpenSource* source : sources) {
        const qsizetype scan = m_searched ? m_searched->locations.indexOf(source->location) : -1;
        if (const std::optional<Error> obstacle = obstacleTo(*source))
            notes << titled(*source, sentenceOf(obstacle->within("not searched")));
        if (scan < 0)
            continue;
        if (const QString withheld = withheldText(*m_searched->scans.scans()[scan]); !withheld.isEmpty())
            notes.prepend(titled(*source, withheld)); // The button beside it is for this one.
        const ArrayPtr& array = m_workbench.shown().array;
        const Coverage ofArray = array ? Coverage::of(*array) : Coverage{};
        const Coverage& coverage =
            m_scope == Scope::Array ? ofArray : m_scans.stateOf(source->location).coverage;
        if (!coverage.isWhole())
            notes << titled(*source, tr("Not read: %1.").arg(shownText(describeUnread(coverage.unread))));
        if (m_counts && m_counts->firstFailure &&
            std::cmp_equal(m_searched->scans.placeOf(m_counts->firstFailure->first).first, scan))
            notes << tr("%1 could not be read. %2")
                         .arg(shownText(formatCount(m_counts->unreadable, "array")),
                              titled(*source, sentenceOf(m_counts->firstFailure->second)));
    }
    constexpr qsizetype mostNotes = 3;
    if (notes.size() > mostNotes)
        notes = notes.first(mostNotes) << tr("And %1 more.").arg(notes.size() - mostNotes);
    return notes.join(u' ');
}

} // namespace tg::ui
