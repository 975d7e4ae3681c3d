#pragma once

#include "core/analysis/neighbours/similar.h"
#include "ui/state/samples/sample_session.h"

namespace tg::ui {

class Workbench;

/// A search for the samples nearest to one, which a worker can carry out.
struct SimilarQuery {
    /// The vectors of pictures, once they have been decoded. It keeps no file open.
    struct Decoded;

    ArrayPtr vectors;
    /// Of their column.
    std::string name;
    int64_t index = 0;
    Metric metric = Metric::Cosine;
    std::shared_ptr<Decoded> decoded;

    Similar run(int64_t limit, Job& job) const;
    /// Whether it may be run without being asked for.
    bool isCheap() const;
};

/// Lists a sample and its nearest neighbours as a finding.
class SimilarFinder : public QObject {
    Q_OBJECT

public:
    explicit SimilarFinder(Workbench& workbench);

    Metric metric() const { return m_metric; }
    void setMetric(Metric metric);

    /// For one of the session's samples. Nothing if it has no vector.
    std::optional<SimilarQuery> queryFor(const SampleRef& sample);

    /// Lists those near `sample`, and then goes to `then` if that is given.
    void show(const SampleRef& sample, std::optional<int64_t> then = {});
    /// Whether the view shows the rows of a matrix, of which `showSelectedRow` takes one.
    bool hasRows() const;
    void showSelectedRow();

Q_SIGNALS:
    void metricChanged();

private:
    SimilarQuery queryIn(const ArrayPtr& vectors, const std::string& name, int64_t index);
    /// `list` gets the sample and its neighbours, unless the user has gone elsewhere meanwhile.
    void start(const SimilarQuery& query,
               const std::function<void(const std::vector<SampleRef>&, Finding)>& list);
    void goToAwaited();

    Workbench& m_workbench;
    SampleSession& m_session;
    Metric m_metric = Metric::Cosine;
    std::weak_ptr<const Array> m_decodedFrom;
    std::shared_ptr<SimilarQuery::Decoded> m_decoded;
    std::optional<int64_t> m_awaited;
    LatestJob m_finding;
};

/// In three digits.
QString distanceText(double distance);

} // namespace tg::ui
