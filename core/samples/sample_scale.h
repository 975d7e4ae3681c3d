#pragma once

#include "core/array/array.h"
#include "core/render/colours/label_colours.h"

namespace tg {

using Limits = std::pair<double, double>;

/// How values become colours, for all the samples of an array alike.
struct SampleScale {
    /// Black and white.
    Limits limits{0, 255};
    /// If there are any, the samples are masks, and each value has a colour of its own.
    LabelSet labels;
    /// If set, only so many samples from the start have been looked at.
    std::optional<int64_t> firstSamples;
    bool hasNan = false;
    bool hasInf = false;

    /// Limits that a user chose, if any, replace those above, and turn the labels off.
    SampleScale unless(const std::optional<Limits>& chosen) const {
        return chosen ? SampleScale{.limits = *chosen, .hasNan = hasNan, .hasInf = hasInf} : *this;
    }
    bool operator==(const SampleScale&) const = default;
};

/// Quick: it reads the first samples, which is enough for most of uint8.
SampleScale firstScale(const ArrayPtr& images, Job& job);

/// That of all the samples: 0 to 255 or 0 to 1 where the values suit that, or else their finite extremes.
SampleScale wholeScale(const ArrayPtr& images, Job& job);

} // namespace tg
