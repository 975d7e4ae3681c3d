#pragma once

#include "core/samples/export/sample_export.h"
#include "core/samples/samples.h"

namespace tg::test {

/// Writes the images and labels of these samples of the dataset's first split.
inline void exportSamples(const Dataset& dataset, const SampleList& indices, SampleFormat format,
                          const std::string& path, Job& job, const std::optional<Limits>& limits = {}) {
    ExportedSamples all{dataset};
    for (const int64_t index : indices)
        all.samples.push_back({0, index});
    for (const Split& split : dataset.splits)
        all.details.push_back({.storedLabels = split.labels, .limits = limits});
    planExport(all, format, job).write(path, job);
}

} // namespace tg::test
