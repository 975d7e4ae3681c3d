#pragma once

#include "core/analysis/neighbours/matrix.h"

#include <functional>

namespace tg {

class Job;

struct MapPoint {
    float x = 0;
    float y = 0;
};

/// Lays points out in the plane as UMAP does (McInnes, Healy and Melville, 2018), with 15 neighbours and a
/// least distance of 0.1. It starts from their first two coordinates. `onEpoch` is shown each step on the
/// way.
///
/// In an epoch, every point moves against where the others stood before it, so the result does not depend on
/// the threads.
std::vector<MapPoint> umapLayout(const Matrix& points, uint64_t seed, Job& job,
                                 const std::function<void(std::span<const MapPoint>)>& onEpoch);

} // namespace tg
