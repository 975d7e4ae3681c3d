#pragma once

#include "core/array/block.h"

#include <optional>

namespace tg {

class Job;

struct PlanePoint {
    double x = 0;
    double y = 0;
};

/// The bits of a point's state. One that is not shown is still drawn, faintly, but cannot be picked.
struct PointMark {
    static constexpr uint8_t shown = 1;
    static constexpr uint8_t excluded = 2;
    static constexpr uint8_t selected = 4;
};
/// By the points' indices.
using PointMarks = std::vector<uint8_t>;

/// Points in the plane. It keeps them sorted by y too, so that those of a band of pixels, or beside one edge
/// of a polygon, lie together in memory.
class PointCloud {
public:
    static constexpr int64_t mostPoints = 1 << 24;

    /// From float32 of shape (N, 2). A point that has NaN or Inf gets no place.
    explicit PointCloud(Block points);

    int64_t count() const { return m_points.shape[0]; }
    int64_t placed() const { return std::ssize(m_indices); }
    std::optional<PlanePoint> placeOf(int64_t index) const;
    /// The corners of the box around them all.
    PlanePoint low() const { return m_low; }
    PlanePoint high() const { return m_high; }
    /// The longer one of that box, or 1 if all points are in one place.
    double side() const;

    /// These three are of the placed points, by rising y.
    std::span<const float> xs() const { return m_xs; }
    std::span<const float> ys() const { return m_ys; }
    std::span<const int32_t> indices() const { return m_indices; }
    /// In that order too: 1 for each that lies inside the polygon by the even-odd rule, and otherwise 0.
    std::vector<uint8_t> insideOf(std::span<const PlanePoint> polygon, Job& job) const;

    /// The indices of the shown points inside the polygon, in rising order.
    std::vector<int32_t> shownInside(std::span<const PlanePoint> polygon, const PointMarks& marks,
                                     Job& job) const;
    /// The nearest shown point that lies more than `least` further along `direction`, which is a unit
    /// vector. One that lies off to the side counts as further. A direction of zero gives the nearest of all.
    std::optional<int32_t> nextShown(PlanePoint from, PlanePoint direction, double least,
                                     const PointMarks& marks) const;

private:
    Block m_points;
    std::vector<float> m_xs;
    std::vector<float> m_ys;
    std::vector<int32_t> m_indices;
    PlanePoint m_low;
    PlanePoint m_high;
};

} // namespace tg
