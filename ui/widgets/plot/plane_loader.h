#pragma once

#include "core/render/plane.h"
#include "ui/support/jobs.h"
#include "ui/widgets/plot/read_offer.h"

#include <future>

namespace tg::ui {

using PlanePtr = std::shared_ptr<const Plane>;

/// Gets cells of a plane at the screen's resolution: if they are many, at once from a sample, and
/// then from all. If all are more than the window reads unasked, it stops at the sample and offers the rest.
class PlaneLoader {
public:
    /// They differ in how missing values are pooled: see `completeLines`.
    enum class For { Picture, Lines };

    PlaneLoader(JobRunner& jobs, std::function<void()> arrived, std::function<void(const Error&)> failed,
                For use = For::Picture)
        : m_jobs(jobs), m_job(jobs), m_arrived(std::move(arrived)), m_failed(std::move(failed)), m_use(use) {}

    /// Comes before any request. `blank` is called if not even a sample can be had unasked, so that no
    /// earlier picture stays.
    void offerOn(QWidget& canvas, ReadOffer::Extent extent, std::function<void()> blank = {});
    /// Has a pass over a whole plane leave a summary of its values: see `sharingPass`.
    void sharePasses() { m_sharesPasses = true; }

    /// Does nothing if that is what it has, or is getting.
    void request(const ArrayPtr& array, const PlaneSpec& spec, const CellRect& cells, Resolution most);
    /// Gets the same cells of the boxes that are likely to be requested next, and drops any others.
    void readAhead(const std::vector<Box>& boxes);
    void clear();

    /// Of the array and spec last requested, though perhaps of earlier cells. Null until it arrives.
    const PlanePtr& plane() const { return m_plane; }
    bool isWaiting() const { return !m_plane && m_job.isRunning(); }
    /// Whether the rest waits for the user to ask.
    bool isWithheld() const { return m_offer.isShown(); }
    /// A sample is final while the rest is withheld.
    bool isFinal() const {
        return m_plane && (m_plane->isComplete() || isWithheld()) && !m_job.isRunning() && !m_wasStopped;
    }
    /// Takes up a refining that the user stopped. Says whether there is, or will be, a final plane.
    bool finish();

private:
    struct Request {
        ArrayPtr array;
        PlaneSpec spec;
        CellRect cells;
        Resolution most;

        bool hasCellsOf(const Request& other) const;
        bool serves(const Request& wanted) const;
    };

    /// `Asked` is `Complete` whatever it costs.
    enum class Step { Preview, Complete, Asked };

    struct Reading {
        PlanePtr plane; ///< Null if even a sample is over the limit.
        std::optional<int64_t> bytesOverLimit;
    };

    struct Ahead {
        Request request;
        LatestJob job;
        std::shared_future<Reading> reading;

        Ahead(Request wanted, JobRunner& jobs) : request(std::move(wanted)), job(jobs) {}
    };

    std::function<Reading(Job&)> reader(const Request& request, Step step) const;
    void load(Step step);
    void start(std::function<Reading(Job&)> work, const QString& title);
    void arrive(const Reading& reading);
    /// Follows a change of resolution that came while it was reading, or that is not worth another read.
    void refit();

    JobRunner& m_jobs;
    LatestJob m_job;
    std::function<void()> m_arrived;
    std::function<void(const Error&)> m_failed;
    For m_use;
    Request m_request;
    Resolution m_wantedResolution;
    PlanePtr m_plane;
    /// These two are set if all the cells of `m_request` are over the limit, the second once they are read.
    std::optional<int64_t> m_bytesOverLimit;
    PlanePtr m_costlyPlane;
    ReadOffer m_offer;
    std::function<void()> m_blank;
    bool m_sharesPasses = false;
    bool m_wasStopped = false;
    std::list<Ahead> m_ahead;
};

} // namespace tg::ui
