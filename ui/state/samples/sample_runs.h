#pragma once

#include "core/samples/dataset.h"
#include "core/samples/fingerprints.h"
#include "ui/state/samples/sample_choice.h"

namespace tg::ui {

/// The window keeps some dozens of bytes for each, and Qt's list lays them all out on the GUI thread.
inline constexpr int64_t mostSamples = 5'000'000;

/// They name every split but `usualSplit`.
SampleRuns runsOf(const std::vector<SampleRef>& samples, const Dataset& dataset, size_t usualSplit = 0);

/// A run that names no split lies in the first. Throws Usage if the dataset lacks a sample.
std::vector<SampleRef> samplesOf(std::span<const SampleRun> runs, const Dataset& dataset);

/// Moves the choice's samples from the indices that their paths had in `before` to those in `now`. Any whose
/// path has gone, or that lie in another split, are dropped.
void followPaths(SampleChoice& choice, const Array& before, const Array& now, Job& job);

} // namespace tg::ui
