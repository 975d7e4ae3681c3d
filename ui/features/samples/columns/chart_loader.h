#pragma once

#include "core/samples/bins/column_bins.h"
#include "ui/features/samples/columns/charted_columns.h"
#include "ui/features/workbench.h"
#include "ui/state/samples/sample_session.h"

#include <QDeadlineTimer>
#include <QTimer>

namespace tg::ui {

/// What is known of one column. It keeps no array.
struct ColumnChart {
    /// Null until it has been read.
    std::shared_ptr<const ColumnBins> bins;
    /// For each bar, how many of its samples are shown.
    std::vector<int64_t> shown;
    std::optional<Error> problem;
    bool awaitsConsent = false;
};

/// Reads the columns that are in sight, one at a time, and counts their shown samples after each filter.
class ChartLoader : public QObject {
public:
    /// `inSight` gives columns of the session's content.
    ChartLoader(Workbench& workbench, std::function<std::vector<ChartedColumn>()> inSight,
                std::function<void()> changed);

    ColumnChart chartOf(const ChartedColumn& column) const;
    /// Other columns may be in sight.
    void lookAgain();
    /// Reads one that awaits consent, or that could not be read.
    void allow(const ChartedColumn& column);

private:
    struct Entry {
        ColumnChart chart;
        std::weak_ptr<const Array> readFrom;
        std::weak_ptr<const SampleRows> countedFor;
        int64_t lastSeen = 0;
    };

    void followAnchor();
    void advance();
    bool isRead(const ChartedColumn& column) const;
    bool lacksConsent(const ChartedColumn& column) const;
    void read(const ChartedColumn& column, bool isViewDrawn);
    void count(const std::vector<ChartedColumn>& columns);
    void forgetOldest();

    Workbench& m_workbench;
    SampleSession& m_session;
    std::function<std::vector<ChartedColumn>()> m_inSight;
    std::function<void()> m_changed;
    std::weak_ptr<const Array> m_anchor;
    std::map<std::string, Entry> m_entries;
    /// The names of the columns that the user has asked for.
    std::set<std::string> m_allowed;
    /// Counts the looks at what is in sight.
    int64_t m_looks = 0;

    QTimer m_next;
    /// Set from when reading first waits for the view until that is drawn.
    std::optional<QDeadlineTimer> m_patience;
    std::weak_ptr<const Array> m_beingRead;
    std::weak_ptr<const SampleRows> m_beingCounted;
    LatestJob m_reading;
    LatestJob m_counting;
};

} // namespace tg::ui
