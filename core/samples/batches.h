#pragma once

#include "core/samples/dataset.h"
#include "core/samples/samples.h"

namespace tg {

/// Whole samples, in batches of which only the last may be short.
struct BatchPlan {
    int64_t samples = 0;
    int64_t perBatch = 1;
    int64_t sampleBytes = 0; ///< As float32.

    /// Both throw Usage if not even one sample would fit.
    static BatchPlan ofSize(const Array& images, int64_t batchSize);
    static BatchPlan ofBudget(const Array& images, int64_t bytes);

    int64_t batches() const { return divideUp(samples, perBatch); }
    int64_t sizeOf(int64_t batch) const { return std::min(perBatch, samples - batch * perBatch); }
    /// "938 batches of 64 samples (196 KiB of images); the last has 32"
    std::string describe() const;
};

struct ChosenNormalisation {
    Normalisation values;
    std::string origin; ///< "from the catalogue, for MNIST" or "computed from 'train'".
};

/// What the pixels of `split` are divided by: for integers of 8 or 16 bits their dtype's largest value,
/// and 255 for wider ones if those of the training split are bytes. For all others it is 1.
double pixelDivisor(const Split& split, const std::vector<SamplePair>& pairs, Job& job);

/// "uint8 values are divided by 255", or "float32 values are not divided".
std::string describeDivision(const Array& images, double divisor);

/// The catalogue's, or else that of the training split among `pairs` which goes with `split`, or
/// else that of `split` itself.
ChosenNormalisation defaultNormalisation(const Split& split, const std::vector<SamplePair>& pairs, Job& job);

/// As float32.
Block normalised(const Block& samples, const Normalisation& normalisation);

struct BatchRequest {
    BatchPlan plan;
    Normalisation normalisation;
    std::optional<uint64_t> shuffleSeed;

    SampleList order() const;
};

/// Writes the dataset's first split as 00000.npz and so on, each with `images` and `targets`. It
/// refuses a folder in which batches of another plan would be left among the new ones.
void writeBatches(const Dataset& dataset, const BatchRequest& request, const std::string& folder, Job& job);

} // namespace tg
