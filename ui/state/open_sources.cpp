#include "ui/state/open_sources.h"

#include "core/io/bytes/file_source.h"
#include "ui/support/disposal.h"
#include "ui/support/text.h"

#include "core/source/interpretation.h"
#include <QDir>

namespace tg::ui {

OpenSources::OpenSources(JobRunner& jobs) : m_jobs(jobs) {
    distrustFilesInMemory();
    connect(&m_pollTimer, &QTimer::timeout, this, [this] {
        for (OpenSource& entry : m_sources) {
            if (entry.source && !entry.error &&
                (entry.isIndexing() || entry.mayGrow || entry.source->traits().isLive))
                poll(entry);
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

Opener OpenSources::opener(const OpenSource& entry, const FilesPtr& files, bool mustFit,
                           Listed listed) const {
    return [location = entry.location, supplied = entry.supplied, interpretation = entry.interpretation,
            adapters = m_adapters, files, mustFit, listed](Job& job) {
        const FilesRead::Recorder recorder(*files, job);
        SourcePtr source = supplied ? supplied(job) : openSource(location, job, listed);
        for (const Adapter& adapt : adapters)
            source = adapt(location, source, job);
        const Result<SourcePtr> typed =
            attempt([&] { return interpretedSource(source, interpretation, job); });
        if (!typed && mustFit)
            throw typed.error();
        return disposable(typed ? *typed : interpretedSource(source, {interpretation.isRaw}, job));
    };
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
    if (isNew && location.isPath())
        entry.watcher.emplace(m_jobs, location, [this, location] { reload(location); });
    if (entry.watcher)
        entry.watcher->restart();
    entry.reloading.cancel();
    entry.interpretation = interpretation.value_or(entry.interpretation);
    const FilesPtr files = disposable(std::make_shared<FilesRead>());
    // What is on show stays until all of it can be replaced. Only the whole tells whether a dtype fits.
    const Listed listed = entry.source || entry.interpretation.dtype ? Listed::Whole : Listed::Lazily;
    entry.opening.start(
        {Priority::OnScreen, tr("Opening %1").arg(entry.title())}, opener(entry, files, mustFit, listed),
        [this, &entry, files](Result<SourcePtr> outcome) { adopt(entry, std::move(outcome), files); });
    if (isNew)
        Q_EMIT added(location);
}

void OpenSources::reload(const Location& location) {
    const auto found = std::ranges::find(m_sources, location, &OpenSource::location);
    if (found == m_sources.end())
        return;
    const FilesPtr files = disposable(std::make_shared<FilesRead>());
    found->reloading.start({Priority::Background, tr("Reloading %1").arg(found->title())},
                           opener(*found, files, false, Listed::Whole),
                           [this, &entry = *found, files](Result<SourcePtr> outcome) {
                               if (outcome || !entry.source) {
                                   entry.opening.cancel();
                                   adopt(entry, std::move(outcome), files);
                                   return;
                               }
                               entry.staleness = outcome.error();
                               Q_EMIT changed(Location(entry.location));
                           });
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
