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

} // namespace tg::ui
