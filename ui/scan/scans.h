#pragma once

#include "core/analysis/source_scan.h"
#include "ui/workbench.h"

#include <map>

namespace tg::ui {

using ScanPtr = std::shared_ptr<SourceScan>;

/// The one background scan of each source that has been on show. It feeds the badges in the tree, the
/// overview and the search, and begins only once the picture is drawn.
class Scans : public QObject {
    Q_OBJECT

public:
    /// Each record of a file may have arrays of its own, more than memory holds.
    static constexpr size_t mostArrays = 250'000;

    struct State {
        ScanPtr scan; ///< Null until the arrays are listed.
        bool isCutShort = false;
        /// Why it ended early, which may be that the user cancelled it.
        std::optional<Error> stop;
    };

    explicit Scans(Workbench& workbench);

    /// Of the source on show; so are the next three.
    const State& current() const;
    /// The user is looking at the results, so even a remote source is listed.
    void want(bool withHistograms);
    void resume();
    void allowCostlyReads();

Q_SIGNALS:
    /// `current` is another, or has changed.
    void changed();
    /// More is known about its rows.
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
        bool hasHeededCancel = false; ///< That of the source's index.
    };

    Entry* shownEntry();
    void renew(const QString& location);
    void advance();
    void list(Entry& entry);
    void run(Entry& entry);
    void publish();

    Workbench& m_workbench;
    std::map<QString, Entry> m_entries;
    QString m_location;
};

/// Offers to read what a scan has left out because that is costly. Empty if there is nothing of the kind.
QString withheldText(const SourceScan& scan);

} // namespace tg::ui
