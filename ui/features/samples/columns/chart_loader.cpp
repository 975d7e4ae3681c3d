#include "ui/features/samples/columns/chart_loader.h"

#include "core/base/limits.h"
#include "ui/support/text.h"
#include "ui/views/view.h"

namespace tg::ui {
namespace {

std::vector<int64_t> shownIn(const ColumnBins& bins, const SampleRows& rows) {
    if (!rows.isPlain)
        return bins.countsAmong(rows.isShown);
    std::vector<int64_t> all;
    std::ranges::transform(bins.bars, std::back_inserter(all), &ColumnBins::Bar::count);
    return all;
}

/// Whether it takes about a millisecond, so that a screenshot may as well wait for it.
bool isReadAtOnce(const ChartedColumn& column) {
    const auto* strided = std::get_if<Strided>(&column.values->layout);
    return !column.needsConsent() && strided && strided->strides[0] <= 16 &&
           column.values->shape[0] <= 100'000;
}

} // namespace

ChartLoader::ChartLoader(Workbench& workbench, std::function<std::vector<ChartedColumn>()> inSight,
                         std::function<void()> changed)
    : m_workbench(workbench), m_session(workbench.samples()), m_inSight(std::move(inSight)),
      m_changed(std::move(changed)), m_reading(workbench.jobs()), m_counting(workbench.jobs()) {
    m_next.setSingleShot(true);
    connect(&m_next, &QTimer::timeout, this, &ChartLoader::advance);
    connect(&m_session, &SampleSession::contentChanged, this, &ChartLoader::followAnchor);
    connect(&m_session, &SampleSession::rowsChanged, this, &ChartLoader::lookAgain);
    connect(&workbench.jobs(), &JobRunner::jobEnded, this, [this] {
        if (m_patience)
            lookAgain();
    });
}

void ChartLoader::followAnchor() {
    const ArrayPtr& anchor = m_session.anchor().array;
    if (anchor && m_anchor.lock() == anchor)
        return;
    m_anchor = anchor;
    m_reading.cancel();
    m_counting.cancel();
    m_entries.clear();
    m_allowed.clear();
    m_patience.reset();
}

bool ChartLoader::isRead(const ChartedColumn& column) const {
    const auto entry = m_entries.find(column.name);
    return entry != m_entries.end() && entry->second.readFrom.lock() == column.values;
}

bool ChartLoader::lacksConsent(const ChartedColumn& column) const {
    return column.needsConsent() && !m_allowed.contains(column.name);
}

ColumnChart ChartLoader::chartOf(const ChartedColumn& column) const {
    // Each edit makes such a column anew, and its chart should not blink.
    if (isRead(column) || (column.isMade && m_entries.contains(column.name)))
        return m_entries.at(column.name).chart;
    return {.awaitsConsent = lacksConsent(column)};
}

void ChartLoader::lookAgain() {
    m_next.start(0);
}

void ChartLoader::allow(const ChartedColumn& column) {
    m_allowed.insert(column.name);
    m_entries.erase(column.name);
    m_changed();
    advance();
}

void ChartLoader::advance() {
    const std::vector<ChartedColumn> wanted = m_inSight();
    ++m_looks;
    for (const ChartedColumn& column : wanted) {
        if (const auto entry = m_entries.find(column.name); entry != m_entries.end())
            entry->second.lastSeen = m_looks;
    }
    forgetOldest();
    count(wanted);
    if (std::ranges::count(wanted, m_beingRead.lock(), &ChartedColumn::values) == 0)
        m_reading.cancel();
    if (m_reading.isRunning())
        return;
    const auto next = std::ranges::find_if(
        wanted, [&](const ChartedColumn& column) { return !isRead(column) && !lacksConsent(column); });

    const View* view = m_workbench.currentView();
    const bool isViewDrawn =
        !m_workbench.jobs().isDrawing() && !m_session.isBusy() && !(view && view->hasWorkQueued());
    if (isViewDrawn)
        m_patience.reset();
    if (next == wanted.end())
        return;
    // A view may go on refining its picture for a long time.
    constexpr int longestWait = 2000;
    if (!isViewDrawn && !m_patience)
        m_patience.emplace(longestWait);
    if (m_patience && !m_patience->hasExpired())
        return m_next.start(30);
    read(*next, isViewDrawn);
}

void ChartLoader::read(const ChartedColumn& column, bool isViewDrawn) {
    m_beingRead = column.values;
    const auto work = [column, rows = m_session.rows()](Job& job) {
        auto bins = std::make_shared<const ColumnBins>(binColumn(*column.values, job, column.holdsClasses));
        return ColumnChart{bins, shownIn(*bins, *rows)};
    };
    const auto deliver = [this, name = column.name, readFrom = m_beingRead,
                          rows = std::weak_ptr(m_session.rows())](const Result<ColumnChart>& chart) {
        m_entries[name] = {chart ? *chart : ColumnChart{.problem = chart.error()}, readFrom, rows, m_looks};
        m_changed();
        advance();
    };
    // What is decoded stays in the cache, for the next column of a table and for a filter on this one.
    m_reading.start({isViewDrawn && isReadAtOnce(column) ? Priority::OnScreen : Priority::Ahead,
                     column.needsConsent() ? tr("Reading %1").arg(shownText(column.name)) : QString()},
                    work, deliver);
}

void ChartLoader::count(const std::vector<ChartedColumn>& columns) {
    const SampleRowsPtr& rows = m_session.rows();
    if (m_counting.isRunning() && m_beingCounted.lock() == rows)
        return;
    m_counting.cancel();
    std::map<std::string, ColumnChart> stale;
    for (const ChartedColumn& column : columns) {
        const Entry* entry = isRead(column) ? &m_entries.at(column.name) : nullptr;
        if (entry && entry->chart.bins && entry->countedFor.lock() != rows)
            stale[column.name] = entry->chart;
    }
    if (stale.empty())
        return;
    m_beingCounted = rows;
    const auto work = [stale, rows](Job& job) {
        std::map<std::string, ColumnChart> counted = stale;
        for (auto& [name, chart] : counted) {
            job.checkCancelled();
            chart.shown = shownIn(*chart.bins, *rows);
        }
        return counted;
    };
    m_counting.start({}, work, [this](const Result<std::map<std::string, ColumnChart>>& counted) {
        if (!counted)
            return;
        for (const auto& [name, chart] : *counted) {
            const auto entry = m_entries.find(name);
            if (entry == m_entries.end() || entry->second.chart.bins != chart.bins)
                continue;
            entry->second.chart = chart;
            entry->second.countedFor = m_beingCounted;
        }
        m_changed();
        advance();
    });
}

void ChartLoader::forgetOldest() {
    const int64_t samples = std::ssize(m_session.rows()->isShown);
    const int64_t most = std::min<int64_t>(1000, 128 * MiB / std::max<int64_t>(1, samples));
    while (std::ssize(m_entries) > most) {
        const auto oldest =
            std::ranges::min_element(m_entries, {}, [](const auto& each) { return each.second.lastSeen; });
        if (oldest->second.lastSeen == m_looks)
            return;
        m_entries.erase(oldest);
    }
}

} // namespace tg::ui
