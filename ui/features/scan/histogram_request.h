#pragma once

#include "core/analysis/statistics/histogram.h"
#include "core/render/picture.h"

namespace tg::ui {

/// What the inspector's histogram is of.
struct HistogramRequest {
    ArrayPtr array;
    Box box;
    double clipPercent = 0;
    bool wantsLogarithmicValues = false;
    bool wantsSymmetricLog = false;

    bool operator==(const HistogramRequest&) const = default;
};

struct HistogramAnswer {
    Histogram histogram; ///< Empty without a finite value.
    bool hasLogarithmicValues = false;
    bool hasWholeNumbers = false; ///< The edges lie half way between them.
    /// What the clip leaves of the values' range.
    std::pair<double, double> range;
    DType dtype = DType::Float64;
    /// If set, the bins are even along this scale.
    std::optional<ColourScale> symmetricLog;
};

/// `statistics` are those of the box.
HistogramAnswer answer(const HistogramRequest& request, const Statistics& statistics, Job& job);

} // namespace tg::ui
