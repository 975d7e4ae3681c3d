#pragma once

#include "core/samples/predictions/predictions.h"
#include "core/samples/table/sample_table.h"

namespace tg {

/// Predictions as columns, by which samples can be filtered, sorted and coloured.
struct ModelColumns {
    /// The names of the columns. `confidence` is empty if nothing tells it.
    std::string predicted;
    std::string confidence;
    std::string mistake;
    /// For each sample, or none. It is the probability of the predicted class, and NaN without one.
    std::vector<float> confidences;
};

/// Adds those that the table lacks. `column` is the one from which `predictions` were read.
ModelColumns addModelColumns(SampleTable& table, const std::string& column, const Predictions& predictions,
                             Job& job);

} // namespace tg
