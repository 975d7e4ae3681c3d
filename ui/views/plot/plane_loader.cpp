#include "ui/views/plot/plane_loader.h"

namespace tg::ui {

void PlaneLoader::request(const ArrayPtr& array, const PlaneSpec& spec, const CellRect& cells,
                          Resolution most) {
    const bool isSamePlane = array == m_request.array && spec == m_request.spec;
    // What it has may be a little coarser than the screen, but never finer: that would drop spikes.
    const auto suits = [](int64_t count, int64_t had, int64_t wanted) {
        had = std::max<int64_t>(1, std::min(count, had));
        wanted = std::max<int64_t>(1, std::min(count, wanted));
        return had == wanted ||
               (wanted < count && divideUp(count, divideUp(count, had)) <= wanted && wanted < had + had / 4);
    };
    if (isSamePlane && cells == m_request.cells && suits(cells.rows, m_request.most.height, most.height) &&
        suits(cells.columns, m_request.most.width, most.width))
        return;
    if (!isSamePlane)
        m_plane = nullptr;
    m_request = {array, spec, cells, most};
    load(false);
}

void PlaneLoader::clear() {
    m_job.cancel();
    m_request = {};
    m_plane = nullptr;
}

void PlaneLoader::load(bool pooled) {
    const auto work = [request = m_request, read = pooled ? poolPlane : samplePlane](Job& job) {
        return std::make_shared<const Plane>(
            read(*request.array, request.spec, request.cells, request.most, job));
    };
    m_job.start({Priority::OnScreen, pooled ? QObject::tr("Refining") : QObject::tr("Reading")}, work,
                [this](Result<PlanePtr> plane) {
                    if (!plane) {
                        // If the user stops the refining, the sample is still a picture.
                        if (plane.error().kind() != ErrorKind::Cancelled || !m_plane) {
                            if (plane.error().kind() != ErrorKind::Changed || !m_plane)
                                m_request = {};
                            m_failed(plane.error());
                        }
                        return;
                    }
                    m_plane = *plane;
                    if (!m_plane->isComplete())
                        load(true);
                    m_arrived();
                });
}

} // namespace tg::ui
