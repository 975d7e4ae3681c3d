#pragma once

#include "core/render/image.h"
#include "core/render/points/point_cloud.h"

namespace tg {

/// From the plane to pixels, with y up. Pixel (0, 0) covers 0 to 1 along both axes.
struct PlaneView {
    double scale = 1;
    /// Where the plane's origin lies, in pixels.
    PlanePoint origin;

    PlanePoint pixelOf(PlanePoint place) const {
        return {origin.x + place.x * scale, origin.y - place.y * scale};
    }
    PlanePoint placeAt(PlanePoint pixel) const {
        return {(pixel.x - origin.x) / scale, (origin.y - pixel.y) / scale};
    }
};

/// The marks and colours of a cloud's points, in its own order. Looking them up by index would take most of a
/// frame's time.
struct PointStack;

struct PointRequest {
    std::shared_ptr<const PointCloud> cloud;
    /// By the points' indices. If there are none, all have `plain`.
    std::shared_ptr<const std::vector<Rgb>> colours;
    std::shared_ptr<const PointMarks> marks;
    /// That of an earlier picture, or null. It is used if it is of the same points.
    std::shared_ptr<const PointStack> stack;

    int width = 1;
    int height = 1;
    PlaneView view;
    /// In pixels: the diameter of a point, and the width of the ring around a selected one.
    int dot = 1;
    int ring = 1;
    Rgb background = 0xffffffff;
    /// For rings, and the crosses that stand for excluded points.
    Rgb ink = 0xff000000;
    Rgb plain = 0xff000000;
    /// Those that are not selected are paler.
    bool fadesOthers = false;

    /// If it has corners, the points inside it are drawn as selected: alone, or with those that are.
    std::vector<PlanePoint> lasso;
    bool lassoAdds = false;
    int64_t mostListed = 0;
};

struct PointPicture {
    Image image;
    /// For each pixel, what lies on top there.
    std::vector<uint32_t> keys;
    /// The shown points in sight, in an order that panning does not change. Empty if there are more than
    /// `mostListed`.
    std::vector<int32_t> listed;
    std::shared_ptr<const PointStack> stack;

    /// The shown point that is drawn nearest to a pixel, within `reach` of it.
    std::optional<int32_t> pointNear(int x, int y, int reach) const;
};

/// Draws every point. Selected ones lie above the rest, and those not shown below. Otherwise the order is
/// that of a hash of their indices, so that no class buries another by coming later in the file.
PointPicture paintPoints(const PointRequest& request, Job& job);

/// That of the points that are not shown.
Rgb faintColour(Rgb background, Rgb ink);

} // namespace tg
