#pragma once

#include "core/base/location.h"
#include "core/formats/open_source.h"
#include "ui/state/disk_watcher.h"
#include "ui/state/remote_watcher.h"
#include "ui/support/jobs.h"

#include <QTimer>

namespace tg::ui {

/// A source in the window, with the background work that keeps it up to date.
struct OpenSource {
    OpenSource(Location at, JobRunner& jobs)
        : location(std::move(at)), opening(jobs), indexing(jobs), polling(jobs), reloading(jobs),
          checking(jobs) {}

    /// The last part of the location.
    QString title() const;
    bool isOpening() const { return opening.isRunning(); }
    bool isIndexing() const { return indexing.isRunning(); }

    Location location;
    SourcePtr source; ///< Null while it opens, and if that failed.
    std::optional<Error> error;
    std::vector<Error> problems;
    std::vector<Error> warnings;
    /// The local files behind `source`. What is remembered of its values holds while they are current.
    std::shared_ptr<const FilesRead> files;
    /// Why the file, which has changed since `source` was opened, does not open as it is now.
    std::optional<Error> staleness;
    /// The staleness is that its machine does not answer, so nobody knows whether it has changed.
    bool isOutOfReach = false;
    /// How the user wants it read. `source` has this once it has opened, but without a dtype that fits
    /// nothing.
    Interpretation interpretation;
    /// The files of names that the user has chosen for it. They are read again whenever it opens.
    std::vector<Location> nameFiles;

private:
    friend class OpenSources;
    LatestJob opening;
    LatestJob indexing;
    LatestJob polling;
    LatestJob reloading;
    LatestJob checking;
    std::optional<DiskWatcher> watcher;
    std::optional<RemoteWatcher> remoteWatcher;
    /// What a reload may take over, and what the last one opened before it was adapted.
    std::shared_ptr<KeptSources> kept;
    std::weak_ptr<const Source> unadapted;
    /// It changed again while it was being reloaded.
    bool needsReload = false;
    /// A reload failed on the network. As with failed reads, it is tried again at growing intervals.
    bool needsRetry = false;
    int retries = 0;
    QElapsedTimer sinceRetry;
    /// Set if it lies in memory.
    Opener supplied;
    int64_t revision = 0;
    /// The same as `files`, for the job that lists the rest of them.
    std::shared_ptr<FilesRead> recorded;
    /// The window has yet to hear that the listing is whole.
    bool mayGrow = false;
};

/// The sources in the window. It opens and indexes them in the background, and watches those that
/// can change.
class OpenSources : public QObject {
    Q_OBJECT

public:
    /// Runs on a worker once a source has opened, and gives that source or one to use in its place.
    using Adapter = std::function<SourcePtr(const Location& location, SourcePtr opened, Job&)>;

    explicit OpenSources(JobRunner& jobs);

    /// A path made absolute, so that one file has one location.
    static Location normalised(const Location& location);

    void addAdapter(Adapter adapter) { m_adapters.push_back(std::move(adapter)); }

    /// Opens it again if it is open, and keeps nothing of it. If an interpretation is `required`, it fails
    /// unless that fits.
    void open(const Location& location, const std::optional<Interpretation>& required = {});
    /// The same for values in memory, which take the place of any that the location had.
    void supply(const Location& location, Opener values, const std::optional<Interpretation>& required = {});
    /// Opens it, or opens it again, to be read in this way from now on.
    void interpret(const Location& location, const Interpretation& interpretation);
    /// For when a read has found it changed: opens it again in the background, and keeps what it has if that
    /// fails. The arrays of files that are unchanged stay the very same.
    void reload(const Location& location);
    /// Does so if any of its files has changed.
    void reloadIfChanged(const Location& location);
    void close(const Location& location);
    /// Puts `source` in the place of an open one.
    void replace(const Location& location, SourcePtr source);
    /// The source has taken the names in `file`.
    void keepNames(const Location& location, const Location& file);

    const OpenSource* find(const Location& location) const;
    const std::list<OpenSource>& all() const { return m_sources; }

Q_SIGNALS:
    void added(const Location& location);
    /// It has opened, has failed to, or was replaced.
    void settled(const Location& location);
    /// Its tree, its error, its staleness or its problems have changed.
    void changed(const Location& location);
    void closed(const Location& location);
    /// It has begun to open under another interpretation.
    void reinterpreted(const Location& location);

private:
    using FilesPtr = std::shared_ptr<FilesRead>;
    struct Opening;

    std::shared_ptr<Opening> openingOf(const OpenSource& entry) const;
    void startWatching(OpenSource& entry);
    /// A watcher has seen a change, which may be of no account.
    void follow(OpenSource& entry);
    void startReloading(OpenSource& entry, bool hasChanged);
    void finishReloading(OpenSource& entry, Result<SourcePtr> outcome,
                         const std::shared_ptr<Opening>& opening);
    void retryFailures(OpenSource& entry);
    void startOpening(const Location& location, const std::optional<Interpretation>& interpretation,
                      bool mustFit, Opener values = {});
    void adopt(OpenSource& entry, Result<SourcePtr> outcome, FilesPtr files);
    void startIndexing(OpenSource& entry);
    void poll(OpenSource& entry);

    JobRunner& m_jobs;
    std::vector<Adapter> m_adapters;
    std::list<OpenSource> m_sources;
    QTimer m_pollTimer;
};

} // namespace tg::ui
