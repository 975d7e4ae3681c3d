#pragma once

#include "core/analysis/scan/coverage.h"
#include "core/analysis/scan/source_scan.h"
#include "ui/features/workbench.h"

#include <map>

namespace tg::ui {

using ScanPtr = std::shared_ptr<SourceScan>;

/// The one background scan of each open source. It feeds the badges in the tree, the
/// overview and the search, and begins only once the picture is drawn. It reads no more than the window may
/// unasked, and after a reload only what is new.
class Scans : public QObject {
    Q_OBJECT

public:
    /// Each record of a file may have arrays of its own, more than memory holds.
    static constexpr size_t mostArrays = 250'000;
    /// Of a source with more than that, which no scan can clear, it holds only these until it is wanted.
    static constexpr size_t mostArraysUnasked = 20'000;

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
    /// The same for a search, which asks about every value that is on this machine.
    void search(const Location& location);
    /// Whether the source on show has been reloaded, and its arrays have yet to be listed again.
    bool isRelisting() const;
    void resume(const Location& location);
    void allowCostlyReads(const Location& location);

Q_SIGNALS:
    /// `current` is another, or the state of some source has changed.
    void changed();
    /// More is known about the rows of `current`.
    void progressed();

private:
    struct Entry : State {
        explicit Entry(JobRunner& jobs) : listing(jobs), reading(jobs) {}

        SourcePtr source;
        /// From a reload until its arrays are listed, the scan from before. It goes on reading meanwhile, as
        /// they may turn out to be the same.
        ScanPtr earlier;
        LatestJob listing;
        LatestJob reading;
        size_t badged = 0; ///< A cursor in the scan's changes.
        bool isWanted = false;
        bool wantsAll = false; ///< The user is looking at the results.
        bool isSearched = false;
        bool holdsFew = false;   ///< It was cut short at `mostArraysUnasked`.
        bool wasStopped = false; ///< The user had cancelled `earlier`.
        bool wantsHistograms = false;
        bool needsListing = true;
        bool needsPricing = false; ///< What the scan has withheld may have become free.
        bool needsRun = true;
        bool hasHeededCancel =
            false; ///< The user cancelled the indexing, and the scan has stopped for that once.
    };

    Entry* entryAt(const Location& location);
    void renew(const Location& location);
    void advance();
    void adoptShown();
    void listed(const Location& location, Entry& entry, Result<State> state);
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
