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
};

/// As `mapOf`. On the way to a UMAP, `onStep` is given the principal components, and then now and again the
/// mean of the last epochs, since single ones jitter.
WatchedMap watchedMapOf(const Vectors& vectors, std::optional<MapMethod> method, uint64_t seed, Job& job,
                        const std::function<void(std::shared_ptr<const PointCloud>)>& onStep);

} // namespace tg
