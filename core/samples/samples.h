#pragma once

#include "core/array/array.h"

namespace tg {

class Runtime;

// A sample is one index of an array's first axis.

/// Sample numbers, in the order wanted.
using SampleList = std::vector<int64_t>;
/// In such a list, it stands for a sample that is not there.
inline constexpr int64_t noSample = -1;

Shape sampleShape(const Array& array);
int64_t sampleValues(const Array& array);
/// How many samples fit in so many bytes, but at least one.
int64_t samplesWithin(int64_t bytes, const Array& array);
Box sampleBox(const Shape& shape, int64_t first, int64_t count);
/// Chunks of whole samples, at least one in each.
std::vector<AxisCuts> sampleGrid(const Shape& shape, int64_t samplesPerChunk);

SampleList allSamples(int64_t count);
/// The same seed gives the same order on every machine.
void shuffleSamples(SampleList& samples, uint64_t seed);

/// Reads in the order of the file, so that a compressed one is passed over once. As for any
/// picture, it does not wait for a checksum at the end of a large stream.
Block readSamples(const Array& array, std::span<const int64_t> samples, Job& job);

/// Streams runs of whole samples, with the number of each run's first, and verifies the array.
/// `consume` runs on several threads at once. The job advances by one for each value.
void forEachSampleRun(const Array& array, Job& job,
                      const std::function<void(int64_t, const Block&)>& consume);

/// The chosen samples of any array but a table, as an array of their own, which is read and verified on
/// demand. Where there is `noSample`, the values are missing.
ArrayPtr gatheredSamples(const ArrayPtr& array, SampleList samples, const Runtime& runtime);

} // namespace tg
