#include "ui/features/scan/scans.h"

#include "core/source/growing_source.h"
#include "core/text/text.h"
#include "ui/state/badges.h"
#include "ui/support/disposal.h"
#include "ui/support/text.h"

#include <QTimer>

#include <algorithm>

namespace tg::ui {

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
    connect(&workbench.jobs(), &JobRunner::jobEnded, this, &Scans::advance);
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
        entry->needsRun |= withHistograms && !std::exchange(entry->wantsHistograms, true);
        advance();
    }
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
    m_entries.erase(location);
    m_workbench.badges().clear(location);
    if (const OpenSource* open = m_workbench.sources().find(location); open && open->source) {
        Entry& entry = m_entries.try_emplace(location, m_workbench.jobs()).first->second;
        entry.source = open->source;
        // Even to list the arrays of a web address may take a request for each.
        entry.isWanted = !location.scheme().starts_with("http");
    }
    Q_EMIT changed();
}

void Scans::advance() {
    if (m_workbench.jobs().isDrawing())
        return;
    // Sources that are not on show take turns.
    const auto isAtWork = [](const auto& other) { return other.second.work.isRunning(); };
    for (auto& [location, entry] : m_entries) {
        const OpenSource* open = m_workbench.sources().find(location);
        if (!open || open->isIndexing() || entry.work.isRunning() || entry.stop || !entry.isWanted)
            continue;
        const auto isCancelled = [](const Error& error) { return error.kind() == ErrorKind::Cancelled; };
        if (!entry.scan && std::ranges::any_of(open->problems, isCancelled) &&
            !std::exchange(entry.hasHeededCancel, true)) {
            entry.stop = Error(ErrorKind::Cancelled, "cancelled"); // Listing would take up the index again.
            Q_EMIT changed();
        } else if (std::exchange(entry.needsListing, false)) {
            list(location, entry);
        } else if (entry.needsRun && (location == m_location || std::ranges::none_of(m_entries, isAtWork))) {
            entry.needsRun = false;
            run(location, entry);
        }
    }
}

void Scans::list(const Location& location, Entry& entry) {
    const auto work = [source = entry.source, earlier = entry.scan](Job& job) {
        awaitListing(*source, job);
        std::vector<ArrayPtr> arrays;
        source->forEachArray(job, [&](const ArrayPtr& array) {
            job.checkCancelled();
            arrays.push_back(array);
            return arrays.size() <= mostArrays;
        });
        const bool isCutShort = arrays.size() > mostArrays;
        arrays.resize(std::min(arrays.size(), mostArrays));
        const bool isSame = earlier && earlier->arrays() == arrays;
        Coverage coverage = Coverage::of(*source, job);
        if (isCutShort)
            coverage.unread.push_back(
                {{},
                 {ErrorKind::OverLimit, fmt::format("the window scans only the first {} arrays, and "
                                                    "tensorglass-cli all",
                                                    formatCount(mostArrays))}});
        return State{isSame ? earlier
                            : disposable(std::make_shared<SourceScan>(std::move(arrays), earlier.get())),
                     isCutShort, std::move(coverage)};
    };
    entry.work.start(
        {Priority::Background, tr("Listing arrays")}, work, [this, location, &entry](Result<State> listed) {
            if (listed && listed->scan == entry.scan)
                return;
            static_cast<State&>(entry) = listed ? std::move(*listed) : State{.stop = listed.error()};
            entry.needsRun = true;
            entry.badged = 0;
            if (entry.scan)
                m_workbench.badges().follow(location, entry.scan, entry.isCutShort);
            else
                m_workbench.badges().clear(location);
            publish();
            Q_EMIT changed();
        });
}

void Scans::run(const Location& location, Entry& entry) {
    entry.work.start(
        {Priority::Background, tr("Scanning")},
        [scan = entry.scan, histograms = entry.wantsHistograms](Job& job) { scan->run(histograms, job); },
        [this, location, &entry](const Result<Done>& outcome) {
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
    for (size_t row = first; row < scan.arrays().size(); ++row) {
        if (const Array& one = *scan.arrays()[row]; !scan.mayRead(row))
            one.pictures() ? pictures += one.shape[0] : ++others;
    }
    QStringList parts;
    if (others < count)
        parts << shownText(formatCount(pictures, "picture"));
    if (others > 0)
        parts << shownText(formatCount(others, "remote array"));
    const QString text = Scans::tr("Not read yet: %1.").arg(parts.join(Scans::tr(" and ")));
    return array.readWarning.empty() ? text : text + shownText(" " + array.name + ": " + array.readWarning);
}

} // namespace tg::ui
