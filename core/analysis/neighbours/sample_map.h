#pragma once

#include "core/analysis/neighbours/vectors.h"

namespace tg {

enum class MapMethod { Umap, Pca };

/// From "umap" or "pca". Throws Usage.
MapMethod parseMapMethod(std::string_view name);

struct SampleMap {
    /// float32 of shape (N, 2).
    Block points;
    /// How many samples have NaN, Inf or a missing value. Their points are NaN.
    int64_t leftOut = 0;
    /// It has the principal components of only a few samples, and NaN for the others.
    bool isGlimpse = false;
};

struct MapRequest {
    /// Without one, it is UMAP, except that vectors of two values are their own map.
    std::optional<MapMethod> method;
    uint64_t seed = 0;
    /// If set, it is shown a glimpse if the samples are many. Then, for a UMAP, it is shown the principal
    /// components and each epoch. All on the calling thread.
    std::function<void(const SampleMap&)> onProgress;
};

/// Of every sample. UMAP works on the first 50 principal components. Throws past 5,000,000 samples.
SampleMap mapOf(const Vectors& vectors, const MapRequest& request, Job& job);

} // namespace tg
