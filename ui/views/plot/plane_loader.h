#pragma once

#include "core/render/plane.h"
#include "ui/support/jobs.h"

namespace tg::ui {

using PlanePtr = std::shared_ptr<const Plane>;

/// Gets cells of a plane at the screen's resolution: at once from a sample, and then from all.
class PlaneLoader {
public:
    PlaneLoader(JobRunner& jobs, std::function<void()> arrived, std::function<void(const Error&)> failed)
        : m_job(jobs), m_arrived(std::move(arrived)), m_failed(std::move(failed)) {}

    /// Does nothing if that is what it has, or is getting.
    void request(const ArrayPtr& array, const PlaneSpec& spec, const CellRect& cells, Resolution most);
    void clear();

    /// Of the array and spec last requested, though perhaps of earlier cells. Null until it arrives.
    const PlanePtr& plane() const { return m_plane; }
    bool isWaiting() const { return !m_plane && m_job.isRunning(); }

private:
    struct Request {
        ArrayPtr array;
        PlaneSpec spec;
        CellRect cells;
        Resolution most;
    };

    void load(bool pooled);

    LatestJob m_job;
    std::function<void()> m_arrived;
    std::function<void(const Error&)> m_failed;
    Request m_request;
    PlanePtr m_plane;
};

} // namespace tg::ui
