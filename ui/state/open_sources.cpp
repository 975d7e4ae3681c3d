#include "ui/state/open_sources.h"

#include "core/formats/kept_sources.h"
#include "core/formats/open_stack.h"
#include "core/formats/registry.h"
#include "core/io/bytes/file_source.h"
#include "core/source/interpretation.h"
#include "core/source/reloaded_source.h"
#include "core/text/text.h"
#include "ui/support/disposal.h"
#include "ui/support/text.h"

#include <QDir>

namespace tg::ui {

/// One opening of a source. A worker runs it, and then the GUI thread takes what it has learnt.
struct OpenSources::Opening {
    Location location;
    Opener supplied;
    Interpretation interpretation;
    std::vector<Adapter> adapters;
    std::vector<Location> nameFiles;

    QElapsedTimer age;
    FilesPtr files = disposable(std::make_shared<FilesRead>());
    std::weak_ptr<const Source> unadapted;
    std::optional<size_t> digest;

    /// It comes first, since no clock of ours could tell of a change between the opening and a first poll.
    void takeDigest(Job& job) {
        const Result<size_t> taken = attempt([&] { return schemeOf(location)->digest(location, job); });
        if (taken)
            digest = *taken;
        else if (taken.error().kind() == ErrorKind::Io) // Opening would wait as long again, to fail alike.
            throw taken.error().within(printable(location.text()));
    }

    SourcePtr openedAs(KeptSources& kept, Listed listed, Job& job) const {
        if (supplied)
            return supplied(job);
        return interpretation.isStacked ? openStack(location, job, &kept)
                                        : openSource(location, job, listed, &kept);
    }

    /// Gives `earlier` if nothing in it has changed.
    SourcePtr run(KeptSources& kept, const SourcePtr& earlier, const SourcePtr& earlierUnadapted,
                  bool mustFit, Listed listed, Job& job) {
        const FilesRead::Recorder recorder(*files, job);
        const SourcePtr opened = openedAs(kept, listed, job);
        job.checkCancelled();
        kept.dropUnused();
        unadapted = opened;
        if (earlier && opened == earlierUnadapted)
            return earlier;
        SourcePtr source = opened;
        for (const Adapter& adapt : adapters)
            source = adapt(location, source, job);
        for (const Location& file : source->traits().takesNames ? nameFiles : std::vector<Location>())
            source->addNames(file.withSecrets(), job);
        const Result<SourcePtr> typed =
            attempt([&] { return interpretedSource(source, interpretation, job); });
        if (!typed && mustFit)
            throw typed.error();
        source = typed ? *typed : interpretedSource(source, {interpretation.isRaw}, job);
        if (!kept.isEmpty() && !kept.holds(*opened))
            source = reloadedSource(earlier, source, job);
        return source == earlier ? earlier : disposable(source);
    }
};

OpenSources::OpenSources(JobRunner& jobs) : m_jobs(jobs) {
    distrustFilesInMemory();
    connect(&m_pollTimer, &QTimer::timeout, this, [this] {
        for (OpenSource& entry : m_sources) {
            if (entry.source && !entry.error &&
                (entry.isIndexing() || entry.mayGrow || entry.source->traits().isLive))
                poll(entry);
            if (entry.isOpening() || entry.reloading.isRunning())
                continue;
            if (entry.needsReload)
                startReloading(entry, false);
            else
                retryFailures(entry);
        }
    });
    m_pollTimer.start(400);
}

Location OpenSources::normalised(const Location& location) {
    if (!location.isPath())
        return location;
    // ".." stays, since after a link it leads somewhere else than the text suggests.
    const QString absolute = QDir::current().absoluteFilePath(QString::fromStdString(location.text()));
    return toLocation(absolute.split(u'/').contains("..") ? absolute : QDir::cleanPath(absolute));
}

const OpenSource* OpenSources::find(const Location& location) const {
    const auto entry = std::ranges::find(m_sources, location, &OpenSource::location);
    return entry != m_sources.end() ? &*entry : nullptr;
}

std::shared_ptr<OpenSources::Opening> OpenSources::openingOf(const OpenSource& entry) const {
    const auto opening = std::make_shared<Opening>(
        Opening{entry.location, entry.supplied, entry.interpretation, m_adapters, entry.nameFiles});
    opening->age.start();
    return opening;
}

void OpenSources::startWatching(OpenSource& entry) {
    const auto changed = [this, &entry] { follow(entry); };
    if (entry.location.isPath())
        entry.watcher.emplace(m_jobs, entry.location, changed);
    const Scheme* scheme = schemeOf(entry.location);
    if (!scheme || !scheme->digest)
        return;
    const auto lost = [this, &entry](const Error& reason) {
        if (!entry.source || (entry.isOutOfReach && entry.staleness == reason))
            return;
        entry.staleness = reason;
        entry.isOutOfReach = true;
        Q_EMIT this->changed(Location(entry.location));
    };
    entry.remoteWatcher.emplace(m_jobs, std::bind_front(scheme->digest, entry.location), changed, lost);
}

void OpenSources::open(const Location& location, const std::optional<Interpretation>& required) {
    startOpening(location, required, required.has_value());
}

void OpenSources::supply(const Location& location, Opener values,
                         const std::optional<Interpretation>& required) {
    // Unmapping a gigabyte would pause the window.
    const auto kept = disposable(std::make_shared<Opener>(std::move(values)));
    startOpening(location, required, required.has_value(), [kept](Job& job) { return (*kept)(job); });
}

void OpenSources::interpret(const Location& location, const Interpretation& interpretation) {
    if (const OpenSource* entry = find(location); entry && entry->interpretation == interpretation)
        return;
    startOpening(location, interpretation, false);
    Q_EMIT reinterpreted(location);
}

void OpenSources::startOpening(const Location& location, const std::optional<Interpretation>& interpretation,
                               bool mustFit, Opener values) {
    auto found = std::ranges::find(m_sources, location, &OpenSource::location);
    const bool isNew = found == m_sources.end();
    OpenSource& entry = isNew ? m_sources.emplace_back(location, m_jobs) : *found;
    if (values)
        entry.supplied = std::move(values);
    if (isNew)
        startWatching(entry);
    if (entry.watcher)
        entry.watcher->restart();
    if (entry.remoteWatcher)
        entry.remoteWatcher->stop();
    entry.reloading.cancel();
    entry.needsReload = entry.needsRetry = false;
    entry.interpretation = interpretation.value_or(entry.interpretation);
    entry.kept = disposable(std::make_shared<KeptSources>());
    const std::shared_ptr<Opening> opening = openingOf(entry);
    // What is on show stays until all of it can be replaced. Only the whole tells whether a dtype fits.
    const Listed listed = entry.source || entry.interpretation.dtype ? Listed::Whole : Listed::Lazily;
    const auto open = [opening, kept = entry.kept, mustFit, listed,
                       isRemote = entry.remoteWatcher.has_value()](Job& job) {
        if (isRemote)
            opening->takeDigest(job);
        return opening->run(*kept, nullptr, nullptr, mustFit, listed, job);
    };
    entry.opening.start({Priority::OnScreen, tr("Opening %1").arg(entry.title())}, open,
                        [this, &entry, opening](Result<SourcePtr> outcome) {
                            // A host that has never let us in is left alone, as it may count the attempts.
                            if (entry.remoteWatcher &&
                                (outcome || opening->digest || entry.remoteWatcher->hasReached()))
                                entry.remoteWatcher->watch(opening->digest);
                            entry.unadapted = opening->unadapted;
                            adopt(entry, std::move(outcome), opening->files);
                        });
    if (isNew)
        Q_EMIT added(location);
}

void OpenSources::keepNames(const Location& location, const Location& file) {
    const auto entry = std::ranges::find(m_sources, location, &OpenSource::location);
    if (entry != m_sources.end() && std::ranges::count(entry->nameFiles, file) == 0)
        entry->nameFiles.push_back(file);
}

void OpenSources::reload(const Location& location) {
    if (const auto entry = std::ranges::find(m_sources, location, &OpenSource::location);
        entry != m_sources.end())
        startReloading(*entry, true);
}

void OpenSources::follow(OpenSource& entry) {
    // To begin again at each change might be never to finish.
    if (entry.reloading.isRunning())
        entry.needsReload = true;
    else
        startReloading(entry, false);
}

void OpenSources::startReloading(OpenSource& entry, bool hasChanged) {
    entry.needsReload = entry.needsRetry = false;
    entry.kept->takeFailures(); // This reload is their retry.
    const std::shared_ptr<Opening> opening = openingOf(entry);
    // A source that is being opened in another way is none to go on from.
    const SourcePtr earlier = entry.isOpening() ? nullptr : entry.source;
    const auto open = [opening, kept = entry.kept, earlier, unadapted = entry.unadapted,
                       hasChanged](Job& job) {
        const SourcePtr source = opening->run(*kept, earlier, unadapted.lock(), false, Listed::Whole, job);
        if (!hasChanged || source != earlier)
            return source;
        // Then the files do not show what a read has found.
        kept->dropUnused();
        return opening->run(*kept, nullptr, nullptr, false, Listed::Whole, job);
    };
    entry.reloading.start({Priority::Background, tr("Reloading %1").arg(entry.title())}, open,
                          [this, &entry, opening](Result<SourcePtr> outcome) {
                              finishReloading(entry, std::move(outcome), opening);
                          });
}

void OpenSources::finishReloading(OpenSource& entry, Result<SourcePtr> outcome,
                                  const std::shared_ptr<Opening>& opening) {
    entry.needsRetry = entry.remoteWatcher && !outcome && outcome.error().kind() == ErrorKind::Io;
    if (!outcome && entry.source) {
        entry.staleness = outcome.error();
        entry.isOutOfReach &= entry.needsRetry;
        Q_EMIT changed(Location(entry.location));
    } else if (outcome && *outcome == entry.source && !entry.staleness) {
        entry.files = entry.recorded = opening->files;
        if (entry.watcher) {
            entry.watcher->watch(entry.files);
            entry.watcher->spareLogs(
                std::chrono::milliseconds(std::max<qint64>(3000, 20 * opening->age.elapsed())));
        }
    } else {
        if (entry.remoteWatcher && entry.isOpening())
            entry.remoteWatcher->watch(std::nullopt);
        entry.opening.cancel();
        entry.unadapted = opening->unadapted;
        adopt(entry, std::move(outcome), opening->files);
    }
}

void OpenSources::retryFailures(OpenSource& entry) {
    constexpr qint64 longestRest = 60'000;
    const qint64 rested = entry.sinceRetry.isValid() ? entry.sinceRetry.elapsed() : INT64_MAX;
    if (rested > 2 * longestRest)
        entry.retries = 0;
    if ((!entry.watcher && !entry.remoteWatcher) || (entry.isOutOfReach && !entry.needsRetry) ||
        rested < std::min(longestRest, qint64{500} << std::min(entry.retries, 7)))
        return;
    if (!entry.kept->takeFailures() && !entry.needsRetry)
        return;
    entry.needsRetry = false;
    ++entry.retries;
    entry.sinceRetry.start();
    if (entry.watcher)
        startReloading(entry, false);
    else if (entry.remoteWatcher->hasReached()) // Opening may ask for a password, which a poll does not.
        entry.remoteWatcher->watch(std::nullopt);
}

void OpenSources::reloadIfChanged(const Location& location) {
    const auto found = std::ranges::find(m_sources, location, &OpenSource::location);
    if (found == m_sources.end() || !found->files || found->checking.isRunning() ||
        found->reloading.isRunning())
        return;
    found->checking.start(
        {Priority::Background}, [files = found->files](Job& job) { files->requireCurrent(job); },
        [this, location](const Result<Done>& outcome) {
            if (!outcome && outcome.error().kind() == ErrorKind::Changed)
                reload(location);
        });
}

void OpenSources::close(const Location& location) {
    const Location closing = location; // It may be the entry's own.
    if (m_sources.remove_if([&](const OpenSource& entry) { return entry.location == closing; }) > 0)
        Q_EMIT closed(closing);
}

void OpenSources::replace(const Location& location, SourcePtr source) {
    if (const auto entry = std::ranges::find(m_sources, location, &OpenSource::location);
        entry != m_sources.end())
        adopt(*entry, std::move(source), entry->recorded);
}

void OpenSources::adopt(OpenSource& entry, Result<SourcePtr> outcome, FilesPtr files) {
    entry.files = entry.recorded = std::move(files);
    entry.checking.cancel();
    entry.indexing.cancel();
    entry.polling.cancel();
    entry.source = outcome ? *outcome : nullptr;
    entry.error = outcome ? std::nullopt : std::optional(outcome.error());
    entry.problems.clear();
    entry.warnings.clear();
    entry.staleness.reset();
    entry.isOutOfReach = false;
    entry.mayGrow = outcome && entry.source->traits().isListedLazily;
    // A second walk of the folder would only slow the listing.
    if (entry.watcher && entry.mayGrow)
        entry.watcher->spareFiles();
    else if (entry.watcher)
        entry.watcher->watch(entry.files);
    if (outcome)
        startIndexing(entry);
    Q_EMIT settled(Location(entry.location));
}

void OpenSources::startIndexing(OpenSource& entry) {
    const auto work = [source = entry.source, files = entry.mayGrow ? entry.recorded : nullptr](Job& job) {
        std::optional<FilesRead::Recorder> recorder;
        if (files)
            recorder.emplace(*files, job);
        source->index(job);
        return std::pair(source->problems(job), source->warnings(job));
    };
    const QString title = entry.mayGrow ? tr("Listing %1") : tr("Indexing %1");
    entry.indexing.start({Priority::Background, title.arg(entry.title())}, work,
                         [this, &entry, wasPartial = entry.mayGrow](const auto& faults) {
                             entry.problems.clear();
                             if (faults)
                                 std::tie(entry.problems, entry.warnings) = *faults;
                             else
                                 entry.problems = {
                                     faults.error().within(wasPartial ? "listing" : "indexing")};
                             entry.mayGrow = entry.source->traits().isListedLazily;
                             if (entry.watcher && wasPartial)
                                 entry.watcher->watch(entry.files);
                             Q_EMIT changed(Location(entry.location));
                         });
}

void OpenSources::poll(OpenSource& entry) {
    if (entry.polling.isRunning())
        return;
    // The user had stopped the listing, and a job that needs all of it has finished it.
    if (entry.mayGrow && !entry.isIndexing() && !entry.source->traits().isListedLazily)
        return startIndexing(entry);
    entry.polling.start(
        {Priority::Background}, [source = entry.source](Job& job) { return source->revision(job); },
        [this, &entry](Result<int64_t> revision) {
            if (!revision)
                entry.error = revision.error();
            if (!revision || std::exchange(entry.revision, *revision) != *revision)
                Q_EMIT changed(Location(entry.location));
        });
}

} // namespace tg::ui
