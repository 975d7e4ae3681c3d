#pragma once

#include "core/samples/dataset.h"
#include "core/samples/samples.h"

namespace tg {

enum class SampleFormat {
    Npz,     ///< `images`, `labels` and `indices`, in one file.
    IdxPair, ///< PATH-images-idx3-ubyte and PATH-labels-idx1-ubyte, or as the types require.
    /// PATH/CLASS/INDEX.png, in a folder that is new or empty. Encoded pictures keep their files and names.
    ClassFolders,
};

/// Writes samples of the dataset's first split, in the order given and as they are stored. PNGs run from
/// black to white over `limits`. Without those, uint8 is kept, and the rest has the whole split's scale.
void exportSamples(const Dataset& dataset, const SampleList& samples, SampleFormat format,
                   const std::string& path, Job& job, const std::optional<Limits>& limits = {});

} // namespace tg
