#pragma once

#include "ui/features/compare/comparer.h"

class QCommandLineParser;

namespace tg::ui {

// The options of `tensorglass` that compare its first source with another, in both directions.

void declareCompareOptions(QCommandLineParser& parser);
/// Nothing without --compare. Throws Usage.
std::optional<CompareRequest> comparisonFrom(const QCommandLineParser& parser);
/// For a comparison that has its pairs. A is left to the other options.
QStringList argumentsFor(const Comparer& comparer);

} // namespace tg::ui
