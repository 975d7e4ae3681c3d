#include "ui/widgets/plot/plane_loader.h"

#include "core/render/pooling/stack.h"

namespace tg::ui {
namespace {

auto reading(const auto& request, PlaneLoader::For use, bool isPreview) {
    const auto complete = use == PlaneLoader::For::Lines ? completeLines : completeStack;
    return [request, read = isPreview ? sampleStack : complete](Job& job) {
        return std::make_shared<const Plane>(
            read(*request.array, request.spec, noAxis, request.cells, request.most, job));
    };
}

bool isLarge(const auto& request) {
    return deservesPreview(elementCount(shapeOf(request.spec.boxOf(request.cells))));
}

} // namespace

bool PlaneLoader::Request::serves(const Request& wanted) const {
    // What it has may be a little coarser than the screen, but never finer: that would drop spikes.
    const auto suits = [](int64_t count, int64_t had, int64_t pixels) {
        had = std::max<int64_t>(1, std::min(count, had));
        pixels = std::max<int64_t>(1, std::min(count, pixels));
        return had == pixels ||
               (pixels < count && divideUp(count, divideUp(count, had)) <= pixels && pixels < had + had / 4);
    };
    return array == wanted.array && spec == wanted.spec && cells == wanted.cells &&
           suits(cells.rows, most.height, wanted.most.height) &&
           suits(cells.columns, most.width, wanted.most.width);
}

void PlaneLoader::request(const ArrayPtr& array, const PlaneSpec& spec, const CellRect& cells,
                          Resolution most) {
    const Request wanted{array, spec, cells, most};
    if (m_request.serves(wanted))
        return;
    if (array != m_request.array || spec != m_request.spec)
        m_plane = nullptr;
    m_request = wanted;
    const auto ahead =
        std::ranges::find_if(m_ahead, [&](const Ahead& each) { return each.request.serves(wanted); });
    if (ahead == m_ahead.end()) {
        // If it has every value of these cells at another size, a preview would look worse than that.
        load(isLarge(m_request) && !(m_plane && m_plane->isComplete() && m_plane->cells == cells));
        return;
    }
    m_request = ahead->request;
    const auto await = [plane = ahead->plane](Job& job) {
        while (plane.wait_for(std::chrono::milliseconds(10)) != std::future_status::ready)
            job.checkCancelled();
        return plane.get();
    };
    start(await, QObject::tr("Reading"));
}

void PlaneLoader::readAhead(const std::vector<Box>& boxes) {
    std::vector<Request> wanted;
    // Large planes are scrubbed by their previews, which reading ahead would only hold up.
    for (size_t i = 0; m_request.array && !isLarge(m_request) && i < boxes.size(); ++i)
        wanted.emplace_back(m_request).spec.box = boxes[i];
    std::erase_if(m_ahead, [&](const Ahead& ahead) {
        return std::erase_if(wanted, [&](const Request& next) { return ahead.request.serves(next); }) == 0 &&
               !ahead.request.serves(m_request);
    });
    for (const Request& next : wanted) {
        const auto task = std::make_shared<std::packaged_task<PlanePtr(Job&)>>(reading(next, m_use, false));
        Ahead& ahead = m_ahead.emplace_back(next, m_jobs);
        ahead.plane = task->get_future();
        ahead.job.start(
            {Priority::Ahead}, [task](Job& job) { (*task)(job); }, [](const Result<Done>&) {});
    }
}

bool PlaneLoader::finish() {
    if (m_wasStopped && !m_job.isRunning())
        load(false);
    return isFinal() || isWaiting() || m_job.isRunning();
}

void PlaneLoader::clear() {
    m_job.cancel();
    m_ahead.clear();
    m_wasStopped = false;
    m_request = {};
    m_plane = nullptr;
}

void PlaneLoader::load(bool isPreview) {
    start(reading(m_request, m_use, isPreview),
          m_plane && !isPreview ? QObject::tr("Refining") : QObject::tr("Reading"));
}

void PlaneLoader::start(std::function<PlanePtr(Job&)> work, const QString& title) {
    m_wasStopped = false;
    m_job.start({Priority::OnScreen, title}, std::move(work), [this](Result<PlanePtr> plane) {
        if (plane) {
            m_plane = *plane;
            if (!m_plane->isComplete())
                load(false);
            m_arrived();
            return;
        }
        m_ahead.clear();
        // If the user stops the refining, the sample is still a picture.
        m_wasStopped = plane.error().kind() == ErrorKind::Cancelled && m_plane;
        if (m_wasStopped)
            return;
        if (plane.error().kind() != ErrorKind::Changed || !m_plane)
            m_request = {};
        m_failed(plane.error());
    });
}

} // namespace tg::ui
