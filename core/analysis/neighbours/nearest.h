#pragma once

#include "core/analysis/neighbours/matrix.h"

namespace tg {

class Job;

/// For each point, the others that are nearest to it by Euclidean distance, the nearest first.
struct NearestPoints {
    struct Link {
        float distance = 0;
        int32_t point = 0;
    };

    int64_t each = 0;
    /// `each` for every point. One that was not found has an infinite distance, and leads to the point
    /// itself.
    std::vector<Link> links;

    std::span<const Link> of(int64_t point) const { return std::span(links).subspan(point * each, each); }
};

/// Exact for up to 2,048 points. More are divided into cells by k-means, and each point is compared with
/// those of the cells nearest to it, which finds nearly all. Unlike a search graph that threads build
/// together, this gives the same answer on any number of them.
NearestPoints nearestPoints(const Matrix& points, int64_t each, Job& job);

} // namespace tg
