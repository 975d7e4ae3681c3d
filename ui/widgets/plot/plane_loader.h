#pragma once

#include "core/render/plane.h"
#include "ui/support/jobs.h"

#include <future>

namespace tg::ui {

using PlanePtr = std::shared_ptr<const Plane>;

/// Gets cells of a plane at the screen's resolution: if they are many, at once from a sample, and
/// then from all.
class PlaneLoader {
public:
    /// They differ in how missing values are pooled: see `completeLines`.
    enum class For { Picture, Lines };

    PlaneLoader(JobRunner& jobs, std::function<void()> arrived, std::function<void(const Error&)> failed,
                For use = For::Picture)
        : m_jobs(jobs), m_job(jobs), m_arrived(std::move(arrived)), m_failed(std::move(failed)), m_use(use) {}

    /// Does nothing if that is what it has, or is getting.
    void request(const ArrayPtr& array, const PlaneSpec& spec, const CellRect& cells, Resolution most);
    /// Gets the same cells of the boxes that are likely to be requested next, and drops any others.
    void readAhead(const std::vector<Box>& boxes);
    void clear();

    /// Of the array and spec last requested, though perhaps of earlier cells. Null until it arrives.
    const PlanePtr& plane() const { return m_plane; }
    bool isWaiting() const { return !m_plane && m_job.isRunning(); }
    bool isFinal() const { return m_plane && m_plane->isComplete() && !m_job.isRunning() && !m_wasStopped; }
    /// Takes up a refining that the user stopped. Says whether there is, or will be, a final plane.
    bool finish();

private:
    struct Request {
        ArrayPtr array;
        PlaneSpec spec;
        CellRect cells;
        Resolution most;

        bool serves(const Request& wanted) const;
    };

    struct Ahead {
        Request request;
        LatestJob job;
        std::shared_future<PlanePtr> plane;

        Ahead(Request wanted, JobRunner& jobs) : request(std::move(wanted)), job(jobs) {}
    };

    void load(bool isPreview);
    void start(std::function<PlanePtr(Job&)> work, const QString& title);

    JobRunner& m_jobs;
    LatestJob m_job;
    std::function<void()> m_arrived;
    std::function<void(const Error&)> m_failed;
    For m_use;
    Request m_request;
    PlanePtr m_plane;
    bool m_wasStopped = false;
    std::list<Ahead> m_ahead;
};

} // namespace tg::ui
