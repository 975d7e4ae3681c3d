#pragma once

#include "core/analysis/scan/scan_search.h"
#include "ui/features/scan/scans.h"

namespace tg::ui {

/// Counts the matches of a query, and takes the window from each to the next.
class Finder : public QObject {
    Q_OBJECT

public:
    /// The last two are those on show.
    enum class Scope { AllSources, Source, Array };

    Finder(Workbench& workbench, Scans& scans, QObject* parent);

    /// Without a query, it does nothing.
    void seek(const std::optional<Query>& query, Scope scope);
    /// Steps that come faster than they are found are all taken.
    void step(Direction direction);
    void allowCostlyReads();

    /// "2 of 31 in 4 arrays"
    QString status() const;
    /// "[3, 17] = nan", of the last match. A colour picture marks only the pixel, not the channel.
    QString place() const { return m_stop ? m_place : QString(); }
    /// What was left out, if anything.
    QString omissions() const;
    bool awaitsConsent() const;

Q_SIGNALS:
    void changed();

private:
    /// What a search covers. It is copied into its jobs.
    struct Searched {
        ScanList scans;
        /// These two have an item for each scan.
        QList<Location> locations;
        std::vector<std::shared_ptr<const FilesRead>> files;

        /// Throws Changed unless what the scans remember still holds.
        void requireCurrent(Job& job) const;
    };
    struct Found {
        Stop stop;
        std::optional<int64_t> record;
    };

    std::vector<const OpenSource*> sourcesInScope() const;
    /// Why a source cannot be searched now, if it cannot.
    std::optional<Error> obstacleTo(const OpenSource& source) const;
    ScanPtr scanOfShownArray() const;
    /// Nothing while a source is still being opened or listed.
    std::optional<Searched> gather();
    std::optional<size_t> rowOf(const Location& location, const std::string& array) const;

    void follow();
    void resumeScans();
    void count();
    void takeStep();
    void fail(const Error& error);
    std::variant<size_t, Stop> start() const;
    void show(const Found& found);

    Workbench& m_workbench;
    Scans& m_scans;
    std::optional<Query> m_query;
    Scope m_scope = Scope::AllSources;
    std::optional<Searched> m_searched;
    std::optional<MatchCounts> m_counts;
    MatchCounts m_lastCounts; ///< For this query, perhaps before a reload.
    std::optional<Error> m_failure;
    int m_pendingSteps = 0; ///< Negative for steps back.

    /// The last match, which outlives a reload by its array's name.
    std::optional<Stop> m_stop;
    Location m_stopLocation;
    std::weak_ptr<const Source> m_stopSource;
    std::string m_stopArray;
    std::weak_ptr<const Array> m_stopValues;
    QString m_place;           ///< Empty once that array has changed.
    bool m_isOnTheWay = false; ///< The window has yet to show that array.

    LatestJob m_counting;
    LatestJob m_stepping;
};

} // namespace tg::ui
