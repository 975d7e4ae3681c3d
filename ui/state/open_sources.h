#pragma once

#include "core/source/source.h"
#include "ui/state/disk_watcher.h"
#include "ui/support/jobs.h"

#include <QTimer>

namespace tg::ui {

struct OpenSource {
    OpenSource(QString at, JobRunner& jobs)
        : location(std::move(at)), opening(jobs), indexing(jobs), polling(jobs), reloading(jobs),
          checking(jobs) {}

    /// The last part of the location.
    QString title() const;
    bool isOpening() const { return opening.isRunning(); }
    bool isIndexing() const { return indexing.isRunning(); }

    QString location;
    SourcePtr source; ///< Null while it opens, and if that failed.
    std::optional<Error> error;
    std::vector<Error> problems;
    std::vector<Error> warnings;
    /// The local files behind `source`. What is remembered of its values holds while they are current.
    std::shared_ptr<const FilesRead> files;
    /// Why the file, which has changed since `source` was opened, does not open as it is now.
    std::optional<Error> staleness;

private:
    friend class OpenSources;
    LatestJob opening;
    LatestJob indexing;
    LatestJob polling;
    LatestJob reloading;
    LatestJob checking;
    std::optional<DiskWatcher> watcher;
    int64_t revision = 0;
};

/// The sources in the window. It opens and indexes them in the background, and watches those that
/// can change.
class OpenSources : public QObject {
    Q_OBJECT

public:
    /// Runs on a worker once a source has opened, and gives that source or one to use in its place.
    using Adapter = std::function<SourcePtr(const std::string& location, SourcePtr opened, Job&)>;

    explicit OpenSources(JobRunner& jobs);

    /// A path made absolute, so that one file has one location.
    static QString normalised(const QString& location);

    void addAdapter(Adapter adapter) { m_adapters.push_back(std::move(adapter)); }

    /// Opens it again if it is open.
    void open(const QString& location);
    /// Opens it again in the background, and keeps what it has if that fails.
    void reload(const QString& location);
    /// Does so if any of its files has changed.
    void reloadIfChanged(const QString& location);
    void close(const QString& location);
    /// Puts `source` in the place of an open one, as when names have been found for it.
    void replace(const QString& location, SourcePtr source);

    const OpenSource* find(const QString& location) const;
    const std::list<OpenSource>& all() const { return m_sources; }

Q_SIGNALS:
    void added(const QString& location);
    /// It has opened, has failed to, or was replaced.
    void settled(const QString& location);
    /// Its tree, its error, its staleness or its problems have changed.
    void changed(const QString& location);
    void closed(const QString& location);

private:
    using FilesPtr = std::shared_ptr<FilesRead>;

    std::function<SourcePtr(Job&)> opener(const QString& location, const FilesPtr& files) const;
    void adopt(OpenSource& entry, Result<SourcePtr> outcome, std::shared_ptr<const FilesRead> files);
    void poll(OpenSource& entry);

    JobRunner& m_jobs;
    std::vector<Adapter> m_adapters;
    std::list<OpenSource> m_sources;
    QTimer m_pollTimer;
};

} // namespace tg::ui
