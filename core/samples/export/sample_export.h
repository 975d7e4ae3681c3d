#pragma once

#include "core/samples/export/exported_samples.h"

namespace tg {

/// docs/export-samples.md says what each holds.
enum class SampleFormat { Npz, Parquet, ParquetFolder, Csv, ClassFolders, IdxPair };

/// How samples will be written.
struct SampleExportPlan {
    /// Sentences on what the format leaves out or changes.
    std::vector<std::string> notes;
    /// What follows the path in the name of each file. None if the path is that of a new or empty folder.
    std::vector<std::string> endings;
    /// What it writes gets its name only once it is whole.
    std::function<void(const std::string& path, Job&)> write;
};

/// Throws if the format cannot hold the samples. Where pictures must be of one size, it looks at
/// `mostPictures` of them, evenly spread; any other that differs stops `write`.
SampleExportPlan planExport(const ExportedSamples& samples, SampleFormat format, Job& job,
                            int64_t mostPictures = INT64_MAX);

} // namespace tg
