#pragma once

#include "core/analysis/neighbours/sample_map.h"
#include "core/render/points/point_cloud.h"

namespace tg {

/// A map for the screen, where only its shape counts: it may be moved and scaled.
struct WatchedMap {
    std::shared_ptr<const PointCloud> cloud;
    /// Vectors of two values were their own map, but one axis was so much the shorter that it has been
    /// stretched to the other's length.
    bool isStretched = false;
    /// As in SampleMap.
    bool isGlimpse = false;
};

/// As `mapOf`. In the place of each epoch, `onStep` is now and again given the mean of the last ones,
/// since they jitter.
WatchedMap watchedMapOf(const Vectors& vectors, std::optional<MapMethod> method, uint64_t seed, Job& job,
                        const std::function<void(const WatchedMap&)>& onStep);

} // namespace tg
