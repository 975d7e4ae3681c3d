#include "core/render/points/point_cloud.h"

#include "core/array/axis_cuts.h"
#include "core/base/error.h"
#include "core/work/job.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tg {
namespace {

/// A whole number that rises with the float.
uint32_t orderOf(float value) {
    const auto bits = std::bit_cast<uint32_t>(value);
    return bits >> 31 != 0 ? ~bits : bits | 1U << 31;
}

} // namespace

PointCloud::PointCloud(Block points) : m_points(std::move(points)) {
    if (count() > mostPoints)
        fail(ErrorKind::OverLimit, "up to {} points can be drawn", formatCount(mostPoints));
    const std::span<const float> values = m_points.values<float>();
    std::vector<uint64_t> order;
    order.reserve(count());
    for (int64_t index = 0; index < count(); ++index) {
        if (placeOf(index))
            order.push_back(uint64_t{orderOf(values[2 * index + 1])} << 32 | index);
    }
    if (order.empty())
        return;
    std::ranges::sort(order);
    m_xs.resize(order.size());
    m_ys.resize(order.size());
    m_indices.resize(order.size());
    for (size_t i = 0; i < order.size(); ++i) {
        const size_t index = order[i] & UINT32_MAX;
        m_indices[i] = static_cast<int32_t>(index);
        m_xs[i] = values[2 * index];
        m_ys[i] = values[2 * index + 1];
    }
    const auto [left, right] = std::ranges::minmax(m_xs);
    m_low = {left, m_ys.front()};
    m_high = {right, m_ys.back()};
}

std::optional<PlanePoint> PointCloud::placeOf(int64_t index) const {
    const std::span<const float> values = m_points.values<float>();
    const PlanePoint place{values[2 * index], values[2 * index + 1]};
    return std::isfinite(place.x) && std::isfinite(place.y) ? std::optional(place) : std::nullopt;
}

double PointCloud::side() const {
    const double longer = std::max(m_high.x - m_low.x, m_high.y - m_low.y);
    return longer > 0 ? longer : 1;
}

std::vector<uint8_t> PointCloud::insideOf(std::span<const PlanePoint> polygon, Job& job) const {
    std::vector<uint8_t> inside(m_ys.size());
    const AxisCuts runs = AxisCuts::every(32'768, placed());
    job.forEach(placed() > 0 ? runs.parts() : 0, [&](int64_t run) {
        const float* x = m_xs.data() + runs.begin(run);
        const float* y = m_ys.data() + runs.begin(run);
        uint8_t* crossings = inside.data() + runs.begin(run);
        const int64_t size = runs.end(run) - runs.begin(run);
        for (size_t edge = 0; edge < polygon.size(); ++edge) {
            const PlanePoint from = polygon[edge];
            const PlanePoint to = polygon[(edge + 1) % polygon.size()];
            const auto [bottom, top] = std::minmax(from.y, to.y);
            if (bottom == top || top <= y[0] || bottom > y[size - 1])
                continue;
            const double slope = (to.x - from.x) / (to.y - from.y);
            const int64_t end = std::lower_bound(y, y + size, top) - y;
            for (int64_t i = std::lower_bound(y, y + size, bottom) - y; i < end; ++i)
                crossings[i] ^= x[i] < from.x + (y[i] - from.y) * slope ? 1 : 0;
        }
    });
    return inside;
}

std::vector<int32_t> PointCloud::shownInside(std::span<const PlanePoint> polygon, const PointMarks& marks,
                                             Job& job) const {
    const std::vector<uint8_t> inside = insideOf(polygon, job);
    std::vector<uint8_t> byIndex(count());
    for (size_t i = 0; i < inside.size(); ++i)
        byIndex[m_indices[i]] = inside[i];
    std::vector<int32_t> found;
    for (int32_t index = 0; index < count(); ++index) {
        if (byIndex[index] != 0 && (marks[index] & PointMark::shown) != 0)
            found.push_back(index);
    }
    return found;
}

std::optional<int32_t> PointCloud::nextShown(PlanePoint from, PlanePoint direction, double least,
                                             const PointMarks& marks) const {
    const bool isAnyWay = direction.x == 0 && direction.y == 0;
    std::optional<int32_t> nearest;
    double leastCost = INFINITY;
    for (size_t i = 0; i < m_indices.size(); ++i) {
        const double x = m_xs[i] - from.x;
        const double y = m_ys[i] - from.y;
        const double aside = x * direction.y - y * direction.x;
        const double cost = x * x + y * y + 8 * aside * aside;
        if (cost < leastCost && (isAnyWay || x * direction.x + y * direction.y > least) &&
            (marks[m_indices[i]] & PointMark::shown) != 0) {
            leastCost = cost;
            nearest = m_indices[i];
        }
    }
    return nearest;
}

} // namespace tg
