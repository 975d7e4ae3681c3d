#include "ui/features/samples/similar/similar_finder.h"

#include "core/engine/region.h"
#include "core/samples/samples.h"
#include "ui/features/workbench.h"
#include "ui/state/samples/sample_runs.h"
#include "ui/support/text.h"
#include "ui/views/view.h"

namespace tg::ui {

struct SimilarQuery::Decoded {
    std::optional<Vectors> get() {
        const std::scoped_lock lock(mutex);
        return vectors;
    }

    std::mutex mutex;
    std::optional<Vectors> vectors;
};

Similar SimilarQuery::run(int64_t limit, Job& job) const {
    std::optional<Vectors> all = decoded ? decoded->get() : Vectors(vectors);
    if (!all) {
        all = Vectors(vectors).remembered(job);
        const std::scoped_lock lock(decoded->mutex);
        decoded->vectors = all;
    }
    return findSimilar(*all, index, metric, limit, job);
}

bool SimilarQuery::isCheap() const {
    constexpr int64_t mostPictures = 500;
    constexpr int64_t mostValues = 64'000'000;
    if (decoded && decoded->get())
        return true;
    return !isRemote(*vectors) && vectors->readWarning.empty() &&
           elementCount(vectors->shape) <= (vectors->pictures() ? mostPictures : mostValues);
}

QString distanceText(double distance) {
    return distance >= 1000 && distance < 1e6 ? QString::number(distance, 'f', 0)
                                              : QString::number(distance, 'g', 3);
}

SimilarFinder::SimilarFinder(Workbench& workbench)
    : QObject(&workbench), m_workbench(workbench), m_session(workbench.samples()),
      m_finding(workbench.jobs()) {
    const auto stop = [this] {
        m_finding.cancel();
        m_awaited.reset();
    };
    connect(&workbench, &Workbench::shownChanged, this, stop);
    connect(&workbench.sources(), &OpenSources::closed, this, [this, stop] {
        stop();
        m_decoded = nullptr;
    });
    // The session tells of its rows while it is still taking them in.
    connect(&m_session, &SampleSession::rowsChanged, this, &SimilarFinder::goToAwaited, Qt::QueuedConnection);
}

void SimilarFinder::setMetric(Metric metric) {
    if (std::exchange(m_metric, metric) != metric)
        Q_EMIT metricChanged();
}

SimilarQuery SimilarFinder::queryIn(const ArrayPtr& vectors, const std::string& name, int64_t index) {
    // Each takes 768 bytes.
    constexpr int64_t mostDecoded = 100'000;
    if (!vectors->pictures() || vectors->shape[0] > mostDecoded)
        return {vectors, name, index, m_metric};
    if (!m_decoded || m_decodedFrom.lock() != vectors) {
        m_decodedFrom = vectors;
        m_decoded = std::make_shared<SimilarQuery::Decoded>();
    }
    return {vectors, name, index, m_metric, m_decoded};
}

std::optional<SimilarQuery> SimilarFinder::queryFor(const SampleRef& sample) {
    const SampleContent& content = *m_session.content();
    // Another split has no columns here but its images.
    if (const ArrayPtr& images = content.dataset->splits[sample.split].images; sample.split != 0)
        return queryIn(images, images->name, sample.index);
    const SampleTable::Column* column = content.embeddingFor(m_session.choice().map);
    return column ? std::optional(queryIn(column->values, column->name, sample.index)) : std::nullopt;
}

void SimilarFinder::start(const SimilarQuery& query,
                          const std::function<void(const std::vector<SampleRef>&, Finding)>& list) {
    constexpr int64_t listed = 100;
    const QString title = tr("Nearest to %1 in %2, by %3")
                              .arg(QString::number(query.index), shownText(query.name),
                                   query.metric == Metric::L2 ? tr("L2") : tr("cosine"));
    m_finding.start(
        {Priority::Ahead, tr("Finding similar samples")},
        [query](Job& job) { return query.run(listed, job); },
        [this, list, title, own = query.index](const Result<Similar>& similar) {
            if (!similar && similar.error().kind() != ErrorKind::Cancelled)
                m_workbench.notify(sentenceOf(similar.error()), true);
            if (!similar)
                return;
            std::vector<SampleRef> samples{{0, own}};
            std::map<int64_t, double> distances{{own, 0}};
            for (const auto& [distance, index] : similar->neighbours) {
                samples.push_back({0, index});
                distances[index] = distance;
            }
            const QString lack =
                tr(" (%1 could not be compared)").arg(shownText(formatCount(similar->leftOut)));
            list(samples, {similar->leftOut > 0 ? title + lack : title,
                           [distances](const std::string&, int64_t index) {
                               return distances.contains(index) ? distanceText(distances.at(index))
                                                                : QString();
                           }});
        });
}

void SimilarFinder::show(const SampleRef& sample, std::optional<int64_t> then) {
    const std::optional<SimilarQuery> query = queryFor(sample);
    if (!query)
        return;
    const Split& split = m_session.content()->dataset->splits[sample.split];
    start(*query, [this, then, pair = SamplePair{split.split, split.images}](
                      const std::vector<SampleRef>& samples, Finding finding) {
        m_session.showFinding(Dataset{{Split{pair}}}, samples, std::move(finding));
        m_awaited = then;
    });
}

void SimilarFinder::goToAwaited() {
    if (!m_awaited || m_session.isBusy() || !m_session.content())
        return;
    const SampleRef sample{0, *std::exchange(m_awaited, std::nullopt)};
    m_session.select({sample}, sample);
}

bool SimilarFinder::hasRows() const {
    const ViewState& state = m_workbench.state();
    if (!state.isDrawable() || !state.view()->showsOnePlane() || state.slicing().isReducing())
        return false;
    const ArrayRef shown = state.reshapedArray();
    const PlaneSpec plane = state.slicing().plane();
    return shown.array->shape.size() == 2 && SampleSession::accepts(shown) && Vectors::suits(*shown.array) &&
           plane.rowAxis == 0 && plane.columnAxis == 1;
}

void SimilarFinder::showSelectedRow() {
    const std::optional<CellRect> cells = m_workbench.currentView()->selection();
    if (!cells)
        return m_workbench.notify(tr("Select a cell of the row first."));
    const ArrayRef shown = m_workbench.state().reshapedArray();
    const int64_t row = m_workbench.state().slicing().plane().along(0).at(cells->row);
    start(queryIn(shown.array, shown.array->name, row), [this, shown](const std::vector<SampleRef>& samples,
                                                                      Finding finding) {
        const Dataset rows{{Split{SamplePair{"all", m_session.anchorFor(shown).array}}}};
        // It may be a column of the samples that were last on show, which keep their joins and roles.
        if (m_session.content() && rows.splits[0].images == m_session.anchor().array) {
            for (const auto& [name, values] : m_session.content()->table.columns) {
                if (keyOf(*values) == keyOf(*shown.array))
                    m_session.change(
                        [&, &name = name](SampleChoice& choice) { choice.map.embedding = name; });
            }
            return m_session.showFinding(rows, samples, std::move(finding));
        }
        finding.foundIn = shown.source;
        SampleChoice choice;
        choice.map.embedding = shown.array->name;
        choice.rows.only = runsOf(samples, rows);
        choice.finding = std::make_shared<const Finding>(std::move(finding));
        m_workbench.navigator().showArray(ArrayRef(m_workbench.shown()), ShowAs{.array = shown.array->name,
                                                                                .view = "samples",
                                                                                .shape = shown.array->shape,
                                                                                .samples = choice});
    });
}

} // namespace tg::ui
