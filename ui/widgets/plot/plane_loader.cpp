#include "ui/widgets/plot/plane_loader.h"

#include "core/engine/cost/read_cost.h"
#include "core/engine/region.h"
#include "core/render/sampling/picture_plan.h"
#include "ui/widgets/plot/shared_pass.h"

namespace tg::ui {
namespace {

/// A little coarser than the screen, so that a label that takes room afterwards does not cost another pass.
Resolution withSlack(Resolution most, const CellRect& cells) {
    const auto less = [](int64_t pixels, int64_t count) {
        return count > pixels ? pixels - pixels / 12 : pixels;
    };
    return {less(most.width, cells.columns), less(most.height, cells.rows)};
}

bool isLarge(const auto& request) {
    return deservesPreview(elementCount(shapeOf(request.spec.boxOf(request.cells))));
}

} // namespace

bool PlaneLoader::Request::hasCellsOf(const Request& other) const {
    return array == other.array && spec == other.spec && cells == other.cells;
}

bool PlaneLoader::Request::serves(const Request& wanted) const {
    // What it has may be a little coarser than the screen, but never finer: that would drop spikes.
    const auto suits = [](int64_t count, int64_t had, int64_t pixels) {
        had = std::max<int64_t>(1, std::min(count, had));
        pixels = std::max<int64_t>(1, std::min(count, pixels));
        return had == pixels ||
               (pixels < count && divideUp(count, divideUp(count, had)) <= pixels && pixels < had + had / 4);
    };
    return hasCellsOf(wanted) && suits(cells.rows, most.height, wanted.most.height) &&
           suits(cells.columns, most.width, wanted.most.width);
}

void PlaneLoader::offerOn(QWidget& canvas, ReadOffer::Extent extent, std::function<void()> blank) {
    m_offer.placeOn(canvas, extent, [this] { load(Step::Asked); });
    m_blank = std::move(blank);
}

void PlaneLoader::request(const ArrayPtr& array, const PlaneSpec& spec, const CellRect& cells,
                          Resolution most) {
    const Request wanted{array, spec, cells, most};
    m_wantedResolution = most;
    if (m_request.serves(wanted))
        return;
    if (m_request.hasCellsOf(wanted)) {
        // Requests that were broken off would have to be made again.
        if (m_job.isRunning() && (m_bytesOverLimit || isRemote(*array)))
            return;
        if (m_bytesOverLimit)
            return refit();
    }
    if (array != m_request.array || spec != m_request.spec)
        m_plane = nullptr;
    m_request = wanted;
    m_bytesOverLimit.reset();
    m_costlyPlane = nullptr;
    const auto ahead =
        std::ranges::find_if(m_ahead, [&](const Ahead& each) { return each.request.serves(wanted); });
    if (ahead == m_ahead.end()) {
        // If it has every value of these cells at another size, a preview would look worse than that.
        const bool hasAll = m_plane && m_plane->isComplete() && m_plane->cells == cells;
        return load(isLarge(m_request) && !hasAll ? Step::Preview : Step::Complete);
    }
    m_request = ahead->request;
    const auto await = [reading = ahead->reading](Job& job) {
        while (reading.wait_for(std::chrono::milliseconds(10)) != std::future_status::ready)
            job.checkCancelled();
        return reading.get();
    };
    start(await, QObject::tr("Reading"));
}

void PlaneLoader::readAhead(const std::vector<Box>& boxes) {
    std::vector<Request> wanted;
    // Large planes are scrubbed by their previews, which reading ahead would only hold up.
    for (size_t i = 0; m_request.array && !isLarge(m_request) && i < boxes.size(); ++i)
        wanted.emplace_back(m_request).spec.box = boxes[i];
    // Together with the plane on show, they keep to the limit for one.
    std::erase_if(wanted, [&](const Request& next) {
        return readCost(*next.array, next.spec.boxOf(next.cells)) >
               pictureLimit(*next.array) / (std::ssize(boxes) + 1);
    });
    std::erase_if(m_ahead, [&](const Ahead& ahead) {
        return std::erase_if(wanted, [&](const Request& next) { return ahead.request.serves(next); }) == 0 &&
               !ahead.request.serves(m_request);
    });
    for (const Request& next : wanted) {
        const auto task = std::make_shared<std::packaged_task<Reading(Job&)>>(reader(next, Step::Complete));
        Ahead& ahead = m_ahead.emplace_back(next, m_jobs);
        ahead.reading = task->get_future();
        ahead.job.start(
            {Priority::Ahead}, [task](Job& job) { (*task)(job); }, [](const Result<Done>&) {});
    }
}

bool PlaneLoader::finish() {
    if (m_wasStopped && !m_job.isRunning())
        load(Step::Complete);
    return isFinal() || isWaiting() || m_job.isRunning();
}

void PlaneLoader::clear() {
    m_job.cancel();
    m_ahead.clear();
    m_offer.withdraw();
    m_wasStopped = false;
    m_request = {};
    m_bytesOverLimit.reset();
    m_plane = m_costlyPlane = nullptr;
}

std::function<PlaneLoader::Reading(Job&)> PlaneLoader::reader(const Request& request, Step step) const {
    const bool shares = m_sharesPasses && request.cells == request.spec.allCells();
    return [request, step, shares, isOfLines = m_use == For::Lines](Job& job) {
        const Array& array = *request.array;
        const PicturePlan plan = planPicture(request.array, request.spec, request.cells, request.most,
                                             isOfLines ? SampledRows::All : SampledRows::Some, job);
        Reading reading{nullptr, plan.isOverLimit ? std::optional(plan.cost) : std::nullopt};
        if (plan.isOverLimit ? step != Step::Asked : step == Step::Preview && plan.sample) {
            if (plan.sample)
                reading.plane = std::make_shared<const Plane>(
                    sampleStack(array, request.spec, noAxis, request.cells, *plan.sample, job));
            return reading;
        }
        const auto read = [&](const ValueObserver& observe) {
            return (isOfLines ? completeLines : completeStack)(array, request.spec, noAxis, request.cells,
                                                               request.most, job, observe);
        };
        reading.plane = std::make_shared<const Plane>(
            shares ? sharingPass(request.array, request.spec.box, read) : read({}));
        return reading;
    };
}

void PlaneLoader::load(Step step) {
    m_request.most = isLarge(m_request) ? withSlack(m_wantedResolution, m_request.cells) : m_wantedResolution;
    start(reader(m_request, step),
          m_plane && step != Step::Preview ? QObject::tr("Refining") : QObject::tr("Reading"));
}

void PlaneLoader::start(std::function<Reading(Job&)> work, const QString& title) {
    m_wasStopped = false;
    m_offer.withdraw();
    m_job.start({Priority::OnScreen, title}, std::move(work), [this](const Result<Reading>& reading) {
        if (reading)
            return arrive(*reading);
        m_ahead.clear();
        const bool isCancelled = reading.error().kind() == ErrorKind::Cancelled;
        if (isCancelled && m_bytesOverLimit)
            return m_offer.show(*m_bytesOverLimit, m_plane != nullptr);
        // If the user stops the refining, the sample is still a picture.
        m_wasStopped = isCancelled && m_plane;
        if (m_wasStopped)
            return;
        if (reading.error().kind() != ErrorKind::Changed || !m_plane)
            m_request = {};
        m_failed(reading.error());
    });
}

void PlaneLoader::arrive(const Reading& reading) {
    m_plane = reading.plane;
    m_bytesOverLimit = reading.bytesOverLimit;
    if (m_plane && m_plane->isComplete()) {
        if (m_bytesOverLimit && !m_costlyPlane)
            m_costlyPlane = m_plane;
        refit();
    } else if (m_bytesOverLimit) {
        m_offer.show(*m_bytesOverLimit, m_plane != nullptr);
    } else {
        load(Step::Complete);
    }
    if (!m_plane && m_blank)
        m_blank();
    else
        m_arrived();
}

void PlaneLoader::refit() {
    Request wanted = m_request;
    wanted.most = m_wantedResolution;
    if (m_request.serves(wanted))
        return;
    if (!m_bytesOverLimit)
        return load(Step::Complete);
    m_request = wanted;
    if (!m_costlyPlane)
        return;
    const auto join = [plane = m_costlyPlane, most = wanted.most, bytes = m_bytesOverLimit](Job&) {
        return Reading{std::make_shared<const Plane>(coarsened(*plane, most)), bytes};
    };
    start(join, {});
}

} // namespace tg::ui
