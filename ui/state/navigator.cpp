#include "ui/state/navigator.h"

#include "ui/shell/array_page.h"
#include "ui/state/refit.h"
#include "ui/support/text.h"

namespace tg::ui {

Presenter::Presenter(JobRunner& jobs, OpenSources& sources, ArrayPage& page)
    : m_sources(sources), m_page(page), m_finding(jobs) {
    connect(&m_page, &ArrayPage::changeNoticed, this, [this] {
        // As with a shard or a URL, which no watcher covers.
        const OpenSource* open = m_sources.find(m_shown.location);
        if (open && open->source == m_shown.source && !open->source->isLive())
            m_sources.reload(m_shown.location);
    });
    connect(&m_sources, &OpenSources::settled, this,
            [this](const QString& location) { sourceChanged(location, true); });
    connect(&m_sources, &OpenSources::changed, this,
            [this](const QString& location) { sourceChanged(location, false); });
    connect(&m_sources, &OpenSources::closed, this, &Presenter::sourceClosed);
}

std::optional<Error> Presenter::error() const {
    return m_error ? m_error : m_page.error();
}

void Presenter::showSource(const QString& given, const ShowRequest& request) {
    const QString location = OpenSources::normalised(given);
    if (!m_sources.find(location))
        m_sources.open(location);
    const OpenSource& source = *m_sources.find(location);
    const bool isOtherSource = location != m_shown.location;
    if (source.source && !source.isOpening()) {
        findArray(source, request, false);
    } else if (!source.isOpening()) {
        displayMessage({location}, {}, source.error);
    } else if (isOtherSource || request != ShowRequest{}) {
        displayMessage({location}, tr("Opening %1…").arg(source.title()), std::nullopt);
        m_pending = request;
    }
}

void Presenter::findArray(const OpenSource& source, const ShowRequest& request, bool isRefresh) {
    const auto find = [opened = source.source, name = request.array](Job& job) {
        return name ? opened->require(*name, job) : opened->firstUseful(job);
    };
    m_finding.start({isRefresh ? Priority::Background : Priority::OnScreen,
                     isRefresh ? QString() : tr("Looking in %1").arg(source.title())},
                    find,
                    [this, request, isRefresh,
                     shown = Shown{source.location, source.source}](const Result<ArrayPtr>& array) {
                        if (!array || !*array) {
                            displayMessage(shown, tr("This source has no arrays."),
                                           array ? std::nullopt : std::optional(array.error()));
                            m_pending = request;
                        } else if (!isRefresh || *array != m_shown.array) {
                            display({shown.location, shown.source, *array}, request);
                        }
                    });
}

void Presenter::sourceChanged(const QString& location, bool isSettled) {
    const OpenSource* source = m_sources.find(location);
    if (!source)
        return;
    if (isSettled)
        m_problemsTold.remove(location);
    // Once only, though a live source changes again and again.
    const std::vector<Error>& faults = source->problems.empty() ? source->warnings : source->problems;
    if (location == m_shown.location && !faults.empty() && !m_problemsTold.contains(location)) {
        m_problemsTold.insert(location);
        const bool isForeign = !source->problems.empty() && faults.back().kind() == ErrorKind::Unsupported;
        const QString more = faults.size() > 1 ? tr(" The inspector lists the rest.") : QString();
        Q_EMIT news(isForeign ? sentenceOf(faults.back().within("not everything is read")) + more
                              : sentenceOf(faults.back()),
                    true);
    }
    if (location != m_shown.location || (!isSettled && m_finding.isRunning()))
        return;
    if (source->error) {
        const ShowRequest again = m_pending.value_or(m_page.currentRequest());
        displayMessage({location, source->source}, {}, source->error);
        m_pending = again;
    } else if (source->staleness) {
        markStale(*source->staleness);
    } else if (m_shown.array && m_shown.source != source->source && !m_pending) {
        followReload(*source);
    } else {
        const ShowRequest same =
            m_shown.array ? ShowRequest{.array = m_shown.array->name, .isReturn = true} : ShowRequest{};
        findArray(*source, m_pending.value_or(same), !isSettled);
    }
}

void Presenter::followReload(const OpenSource& source) {
    const bool isPlain =
        m_page.onScreen().shown.array == m_shown.array && m_shown.array->readWarning.empty() && !error();
    const auto find = [opened = source.source, old = m_shown.array,
                       plane = isPlain ? std::optional(m_page.onScreen().state.plane())
                                       : std::nullopt](Job& job) {
        ArrayPtr array = opened->require(old->name, job);
        if (const Error* problem = array->problem(); problem && !old->problem())
            throw problem->within(array->place());
        if (plane && array->shape == old->shape && array->dtype == old->dtype &&
            array->dtype != DType::String && elementCount(shapeOf(plane->box)) > 0)
            samplePlane(*array, *plane, plane->allCells(), {64, 64}, job);
        return array;
    };
    m_finding.start({}, find,
                    [this, shown = Shown{source.location, source.source}](const Result<ArrayPtr>& array) {
                        if (!array) {
                            markStale(array.error());
                            return;
                        }
                        const bool isAlike = (*array)->shape == m_shown.array->shape &&
                                             (*array)->dtype == m_shown.array->dtype;
                        ShowRequest same = isAlike ? ShowRequest{.view = m_page.currentRequest().view}
                                                   : m_page.currentRequest();
                        same.isReturn = true;
                        display({shown.location, shown.source, *array}, same);
                    });
}

void Presenter::markStale(const Error& reason) {
    const QString cause =
        shownText(reason.message()).remove(shownText(m_shown.location.toStdString()) + ": ");
    Q_EMIT wentStale(tr("Stale: this is the last good picture. The source has changed: %1.").arg(cause));
}

void Presenter::sourceClosed(const QString& location) {
    if (location != m_shown.location && m_sources.find(m_shown.location)) {
        m_finding.cancel();
        return;
    }
    displayMessage({}, {}, std::nullopt);
    if (!m_sources.all().empty())
        showSource(m_sources.all().back().location);
}

void Presenter::display(const Shown& shown, const ShowRequest& request) {
    m_error.reset();
    moveTo(shown);
    const ShowRequest fitting = request.isReturn ? refitted(request, shown.array->shape) : request;
    m_page.showArray(shown, fitting);
    if (request.shape && !fitting.shape)
        Q_EMIT news(tr("The values no longer fit the shape %1, so the array has its own again.")
                        .arg(shownText(formatShape(*request.shape))),
                    false);
    Q_EMIT shownChanged();
}

void Presenter::displayMessage(const Shown& shown, const QString& text, const std::optional<Error>& error) {
    m_error = error;
    moveTo(shown);
    m_page.showMessage(error ? sentenceOf(*error) : text, error.has_value());
    Q_EMIT shownChanged();
}

void Presenter::moveTo(const Shown& shown) {
    m_finding.cancel();
    m_pending.reset();
    const bool isOtherSource = shown.location != m_shown.location;
    m_shown = shown;
    Q_EMIT moved(isOtherSource);
    if (const OpenSource* source = m_sources.find(m_shown.location); source && source->staleness)
        markStale(*source->staleness);
}

} // namespace tg::ui
