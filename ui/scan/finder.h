#pragma once

#include "core/analysis/scan_search.h"
#include "ui/scan/scans.h"

namespace tg::ui {

/// Counts the matches of a query in the source or array on show, and takes the window from each to the next.
class Finder : public QObject {
    Q_OBJECT

public:
    Finder(Workbench& workbench, Scans& scans, QObject* parent);

    /// Without a query, it rests.
    void seek(const std::optional<Query>& query, bool inAllArrays);
    /// Steps that come faster than they are found are all taken.
    void step(Direction direction);
    void allowCostlyReads();

    /// "2 of 31 in 4 arrays"
    QString status() const;
    /// "[3, 17] = nan", of the last match. A colour picture marks only the pixel, not the channel.
    QString place() const;
    /// What was left out, if anything.
    QString omissions() const;
    bool awaitsConsent() const { return m_scan && m_scan->withheld().second > 0; }

Q_SIGNALS:
    void changed();

private:
    void follow();
    void count();
    void takeStep();
    std::variant<size_t, Stop> start() const;
    void show(const Stop& stop);

    Workbench& m_workbench;
    Scans& m_scans;
    std::optional<Query> m_query;
    bool m_inAllArrays = true;
    ScanPtr m_scan;
    std::optional<MatchCounts> m_counts;
    std::optional<Error> m_failure;
    int m_stepsDue = 0; ///< Negative for steps back.

    /// The last match, which outlives a reload by its array's name.
    std::optional<Stop> m_stop;
    QString m_stopLocation;
    std::weak_ptr<const Source> m_stopSource;
    std::string m_stopArray;
    bool m_isFresh = false;    ///< It was found since the last reload.
    bool m_isOnTheWay = false; ///< The window has yet to show that array.

    LatestJob m_counting;
    LatestJob m_stepping;
};

} // namespace tg::ui
