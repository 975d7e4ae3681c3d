#include "ui/features/scan/scans.h"

#include "core/engine/cost/read_cost.h"
#include "core/engine/region.h"
#include "core/source/growing_source.h"
#include "core/text/text.h"
#include "ui/state/badges.h"
#include "ui/support/disposal.h"
#include "ui/support/text.h"

#include <QTimer>

#include <algorithm>

namespace tg::ui {

namespace {

/// Up to `limit`, and whether there are more.
std::pair<std::vector<ArrayPtr>, bool> firstArraysOf(const Source& source, size_t limit, Job& job) {
    std::vector<ArrayPtr> arrays;
    bool hasMore = false;
    source.forEachArray(job, [&](const ArrayPtr& array) {
        job.checkCancelled();
        hasMore = arrays.size() == limit;
        if (!hasMore)
            arrays.push_back(array);
        return !hasMore;
    });
    return {std::move(arrays), hasMore};
}

/// It holds none of them, as a large source makes its arrays on demand.
bool hasMoreArraysThan(const Source& source, size_t limit, Job& job) {
    size_t count = 0;
    source.forEachArray(job, [&](const ArrayPtr&) {
        job.checkCancelled();
        return ++count <= limit;
    });
    return count > limit;
}

/// What is left to read unasked, once the picture of an array that is too large to scan has had its share.
int64_t allowanceBeside(const ViewState& state) {
    const int64_t all = unaskedBytes(false);
    const ArrayPtr& array = state.shown().array;
    if (!array || array != state.drawn().array || readCost(*array) <= all || !state.usesSlice())
        return all;
    const int64_t picture = readCost(*array, state.drawnSlicing().plane().box);
    return picture <= all ? all - picture : all;
}

} // namespace

Scans::Scans(Workbench& workbench) : QObject(&workbench), m_workbench(workbench) {
    connect(&workbench, &Workbench::shownChanged, this, [this] {
        if (const Location location = m_workbench.shown().location;
            std::exchange(m_location, location) != location)
            Q_EMIT changed();
    });
    OpenSources* sources = &workbench.sources();
    connect(sources, &OpenSources::settled, this, &Scans::renew);
    connect(sources, &OpenSources::closed, this, &Scans::renew);
    connect(sources, &OpenSources::changed, this, [this](const Location& location) {
        if (const auto entry = m_entries.find(location); entry != m_entries.end())
            entry->second.needsListing = true;
    });
    connect(&workbench, &Workbench::stepsRead, this, [this](const Location& location) {
        if (Entry* entry = entryAt(location); entry && (!entry->scan || entry->scan->withheld().second > 0))
            entry->isWanted = entry->needsListing = entry->needsPricing = true;
    });
    connect(&workbench.jobs(), &JobRunner::jobEnded, this, [this] {
        adoptShown();
        advance();
    });
    auto* timer = new QTimer(this);
    connect(timer, &QTimer::timeout, this, &Scans::publish);
    timer->start(200);
}

const Scans::State& Scans::stateOf(const Location& location) const {
    static const State none;
    const auto entry = m_entries.find(location);
    return entry != m_entries.end() ? entry->second : none;
}

Scans::Entry* Scans::entryAt(const Location& location) {
    const auto entry = m_entries.find(location);
    return entry != m_entries.end() ? &entry->second : nullptr;
}

void Scans::want(const Location& location, bool withHistograms) {
    if (Entry* entry = entryAt(location)) {
        entry->isWanted = true;
        entry->wantsAll = true;
        entry->needsListing |= std::exchange(entry->holdsFew, false);
        entry->needsRun |= withHistograms && !std::exchange(entry->wantsHistograms, true);
        advance();
    }
}

void Scans::search(const Location& location) {
    if (Entry* entry = entryAt(location); entry && !std::exchange(entry->isSearched, true)) {
        if (entry->scan)
            entry->scan->allowLocalReads();
        entry->needsRun = true;
    }
    want(location, false);
}

bool Scans::isRelisting() const {
    const auto entry = m_entries.find(m_location);
    return entry != m_entries.end() && entry->second.earlier && !entry->second.stop;
}

void Scans::resume(const Location& location) {
    if (Entry* entry = entryAt(location)) {
        entry->stop.reset();
        entry->needsListing |= !entry->scan;
        entry->needsRun = true;
        want(location, false);
        Q_EMIT changed();
    }
}

void Scans::allowCostlyReads(const Location& location) {
    if (const ScanPtr& scan = stateOf(location).scan)
        scan->allowCostlyReads();
    resume(location);
}

void Scans::renew(const Location& location) {
    m_workbench.badges().clear(location);
    const OpenSource* open = m_workbench.sources().find(location);
    if (!open || !open->source) {
        m_entries.erase(location);
        Q_EMIT changed();
        return;
    }
    Entry& entry = m_entries.try_emplace(location, m_workbench.jobs()).first->second;
    entry.listing.cancel();
    entry.source = open->source;
    if (entry.scan) {
        entry.earlier = entry.scan;
        entry.wasStopped = entry.stop && entry.stop->kind() == ErrorKind::Cancelled;
    }
    static_cast<State&>(entry) = {};
    // Even to list the arrays of a remote source may take a request for each.
    entry.isWanted |= !isOverNetwork(location);
    entry.needsListing = true;
    entry.wantsAll = entry.wantsHistograms = entry.isSearched = entry.holdsFew = entry.hasHeededCancel =
        false;
    Q_EMIT changed();
}

void Scans::adoptShown() {
    Entry* entry = entryAt(m_location);
    const ArrayPtr& array = m_workbench.shown().array;
    if (const auto row = entry && entry->scan && array ? entry->scan->rowOf(array->name) : std::nullopt)
        entry->needsRun |= entry->scan->adoptKnown(*row);
}

void Scans::advance() {
    if (m_workbench.jobs().isDrawing())
        return;
    // Sources that are not on show take turns.
    const auto isAtWork = [](const auto& other) { return other.second.reading.isRunning(); };
    for (auto& [location, entry] : m_entries) {
        const OpenSource* open = m_workbench.sources().find(location);
        if (!open || open->isIndexing() || entry.listing.isRunning() || entry.stop || !entry.isWanted)
            continue;
        const auto isCancelled = [](const Error& error) { return error.kind() == ErrorKind::Cancelled; };
        if (!entry.scan && std::ranges::any_of(open->problems, isCancelled) &&
            !std::exchange(entry.hasHeededCancel, true)) {
            entry.stop = Error(ErrorKind::Cancelled, "cancelled"); // Listing would take up the index again.
            Q_EMIT changed();
        } else if (std::exchange(entry.needsListing, false)) {
            list(location, entry);
        } else if (entry.needsRun && !entry.reading.isRunning() &&
                   (location == m_location || std::ranges::none_of(m_entries, isAtWork))) {
            entry.needsRun = false;
            run(location, entry);
        }
    }
}

void Scans::list(const Location& location, Entry& entry) {
    const bool isShown = m_workbench.shown().location == location;
    const auto work = [source = entry.source, earlier = entry.scan ? entry.scan : entry.earlier,
                       wantsAll = entry.wantsAll, isRemote = isOverNetwork(location),
                       needsPricing = std::exchange(entry.needsPricing, false),
                       first = isShown ? m_workbench.shown().array : nullptr,
                       allowance =
                           isShown ? allowanceBeside(m_workbench.state()) : unaskedBytes(false)](Job& job) {
        awaitListing(*source, job);
        // What has been scanned is not given up.
        const size_t few = std::max(mostArraysUnasked, earlier ? earlier->arrays().size() : 0);
        auto [arrays, isCutShort] = firstArraysOf(*source, wantsAll ? mostArrays : few, job);
        if (isCutShort && !wantsAll && !hasMoreArraysThan(*source, mostArrays, job))
            std::tie(arrays, isCutShort) = firstArraysOf(*source, mostArrays, job);
        State state{earlier, isCutShort, Coverage::of(*source, job)};
        if (isCutShort)
            state.coverage.unread.push_back(
                {{},
                 {ErrorKind::OverLimit, fmt::format("the window scans only the first {} arrays, and "
                                                    "tensorglass-cli all",
                                                    formatCount(std::ssize(arrays)))}});
        if (!earlier || needsPricing || earlier->arrays() != arrays || earlier->hasPassingFaults()) {
            state.scan =
                disposable(std::make_shared<SourceScan>(std::move(arrays), earlier.get(), source, isRemote));
            state.scan->limitTo(allowance, first, earlier.get(), job);
        }
        return state;
    };
    entry.listing.start(
        {Priority::Background, tr("Listing arrays")}, work,
        [this, location, &entry](Result<State> state) { listed(location, entry, std::move(state)); });
}

void Scans::listed(const Location& location, Entry& entry, Result<State> state) {
    if (state && state->scan == entry.scan)
        return;
    const bool isKept = state && state->scan == entry.earlier;
    entry.earlier = nullptr;
    static_cast<State&>(entry) = state ? std::move(*state) : State{.stop = state.error()};
    if (!isKept)
        entry.reading.cancel();
    else if (entry.wasStopped)
        entry.stop = Error(ErrorKind::Cancelled, "cancelled");
    entry.needsRun = true;
    entry.badged = 0;
    if (entry.scan) {
        const bool holdsFew = entry.isCutShort && entry.scan->arrays().size() < mostArrays;
        (entry.wantsAll ? entry.needsListing : entry.holdsFew) |= holdsFew;
        if (entry.isSearched)
            entry.scan->allowLocalReads();
        m_workbench.badges().follow(location, entry.scan, entry.isCutShort);
    } else {
        m_workbench.badges().clear(location);
    }
    publish();
    Q_EMIT changed();
}

void Scans::run(const Location& location, Entry& entry) {
    entry.reading.start(
        {Priority::Background, tr("Scanning")},
        [scan = entry.scan, histograms = entry.wantsHistograms](Job& job) { scan->run(histograms, job); },
        [this, location, &entry](const Result<Done>& outcome) {
            if (!entry.scan) { // The source has been reloaded, and the listing decides what follows.
                entry.wasStopped = !outcome && outcome.error().kind() == ErrorKind::Cancelled;
                return;
            }
            if (!outcome)
                entry.stop = outcome.error();
            if (!outcome && outcome.error().kind() == ErrorKind::Changed)
                m_workbench.sources().reloadIfChanged(location);
            publish();
            if (!outcome)
                Q_EMIT changed();
        });
}

void Scans::publish() {
    for (auto& [location, entry] : m_entries) {
        std::vector<size_t> rows =
            entry.scan ? entry.scan->changesSince(entry.badged) : std::vector<size_t>();
        if (rows.empty())
            continue;
        if (constexpr size_t mostAtOnce = 4000; rows.size() > mostAtOnce) { // More would be a pause.
            entry.badged -= rows.size() - mostAtOnce;
            rows.resize(mostAtOnce);
            QTimer::singleShot(5, this, &Scans::publish);
        }
        m_workbench.badges().add(location, rows);
        if (location == m_location)
            Q_EMIT progressed();
    }
    advance();
}

QString withheldText(const SourceScan& scan) {
    const auto [first, count] = scan.withheld();
    if (count == 0)
        return {};
    const Array& array = *scan.arrays()[first];
    int64_t pictures = 0;
    int64_t others = 0;
    bool isAnyRemote = false;
    for (size_t row = first; row < scan.arrays().size(); ++row) {
        if (const Array& one = *scan.arrays()[row]; !scan.mayRead(row)) {
            one.pictures() ? pictures += one.shape[0] : ++others;
            isAnyRemote = isAnyRemote || isRemote(one) || !one.readWarning.empty();
        }
    }
    QStringList parts;
    if (others < count)
        parts << shownText(formatCount(pictures, "picture"));
    if (others > 0)
        parts << shownText(fmt::format("{} ({})", formatCount(others, isAnyRemote ? "remote array" : "array"),
                                       formatBytes(scan.withheldBytes())));
    const QString text = Scans::tr("Not read yet: %1.").arg(parts.join(Scans::tr(" and ")));
    return array.readWarning.empty() ? text : text + shownText(" " + array.name + ": " + array.readWarning);
}

} // namespace tg::ui
