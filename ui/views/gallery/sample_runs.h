#pragma once

#include "core/samples/audit.h"
#include "ui/state/display_settings.h"

namespace tg::ui {

/// Qt's list keeps a position for each item, and lays them all out on the GUI thread.
inline constexpr int64_t mostGallerySamples = 5'000'000;

/// They name their splits if the dataset has several.
std::vector<SampleRun> runsOf(const std::vector<SampleRef>& samples, const Dataset& dataset);

/// A run that names no split lies in `usualSplit`. Throws Usage if the dataset lacks a sample.
std::vector<SampleRef> samplesOf(const std::vector<SampleRun>& runs, const Dataset& dataset,
                                 size_t usualSplit);

} // namespace tg::ui
