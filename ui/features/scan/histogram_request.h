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

    bool isPlain() const { return clipPercent == 0 && !wantsLogarithmicValues && !wantsSymmetricLog; }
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

/// Whether `answer` would read nothing, as the picture's pass, or another, has left all that it needs.
bool isAtHand(const HistogramRequest& request);
/// It takes at most one pass, unless the request is for a clip or a log scale of over a million values.
HistogramAnswer answer(const HistogramRequest& request, Job& job);

} // namespace tg::ui
