#pragma once

#include "core/array/dtype.h"
#include "core/array/slice.h"
#include "core/render/colours/colour_map.h"

#include "ui/state/ruler.h"
#include <QMap>
#include <QString>

namespace tg::ui {

/// From position on an axis to label.
using Ticks = QMap<double, QString>;

/// At the centres of cells between `from` and `to`, named by their indices in the original array.
Ticks indexTicks(const Range& range, double from, double to, int most);

/// By position too. Coordinates that are in order get round values, any others are named cell by cell, and an
/// axis without them gets its indices.
Ticks rulerTicks(const Ruler& ruler, double from, double to, int most, bool isProportional = false);

/// At round values of `scale`, placed from 0 to 1. An axis of fractions suits any range of
/// doubles, where QCustomPlot silently keeps its old range if the new one is extreme.
Ticks valueTicks(const ColourScale& scale, int most);
/// The same at round dates or durations. There are none if the scale or the unit does not allow it.
Ticks timeTicks(const ColourScale& scale, DType dtype, int most);
/// At the middles of equal bands, one for each label. All are named, if `most` allows.
Ticks labelTicks(const LabelSet& labels, int most);
/// A value beyond the ends of `scale`, with enough digits to tell it from them.
QString overflowText(double value, const ColourScale& scale);
double fractionOf(double value, const ColourScale& scale);

} // namespace tg::ui
