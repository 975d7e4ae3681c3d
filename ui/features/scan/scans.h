#pragma once

#include "core/analysis/scan/coverage.h"
#include "core/analysis/scan/source_scan.h"
#include "ui/features/workbench.h"

#include <map>

namespace tg::ui {

using ScanPtr = std::shared_ptr<SourceScan>;

/// The one background scan of each open source. It feeds the badges in the tree, the
/// overview and the search, and begins only once the picture is drawn.
class Scans : public QObject {
    Q_OBJECT

public:
    /// Each record of a file may have arrays of its own, more than memory holds.
    static constexpr size_t mostArrays = 250'000;

    struct State {
        ScanPtr scan; ///< Null until the arrays are listed.
        bool isCutShort = false;
        /// What lies outside the arrays of the scan.
        Coverage coverage;
        /// Why it ended early, which may be that the user cancelled it.
        std::optional<Error> stop;
    };

    explicit Scans(Workbench& workbench);

    const State& stateOf(const Location& location) const;
    /// Of the source on show.
    const State& current() const { return stateOf(m_location); }
    /// The user is looking at the results, so even a remote source is listed.
    void want(const Location& location, bool withHistograms);
    void resume(const Location& location);
    void allowCostlyReads(const Location& location);

Q_SIGNALS:
    /// `current` is another, or the state of some source has changed.
    void changed();
    /// More is known about the rows of `current`.
    void progressed();

private:
    struct Entry : State {
        explicit Entry(JobRunner& jobs) : work(jobs) {}

        SourcePtr source;
        LatestJob work;
        size_t badged = 0; ///< A cursor in the scan's changes.
        bool isWanted = false;
        bool wantsHistograms = false;
        bool needsListing = true;
        bool needsRun = true;
        bool hasHeededCancel =
            false; ///< The user cancelled the indexing, and the scan has stopped for that once.
    };

    Entry* entryAt(const Location& location);
    void renew(const Location& location);
    void advance();
    void list(const Location& location, Entry& entry);
    void run(const Location& location, Entry& entry);
    void publish();

    Workbench& m_workbench;
    std::map<Location, Entry> m_entries;
    Location m_location;
};

/// Offers to read what a scan has left out because that is costly. Empty if there is nothing of the kind.
QString withheldText(const SourceScan& scan);

} // namespace tg::ui
