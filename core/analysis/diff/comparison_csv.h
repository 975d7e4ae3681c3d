#pragma once

#include "core/analysis/diff/comparison.h"

namespace tg {

/// The first line of a comparison's table. No line has its line break.
std::string comparisonCsvHeader();
/// A figure that is undefined is an empty cell.
std::string comparisonCsvLine(const ArrayPair& pair, const Comparison& comparison);
/// For data that was not read, and that no pair stands for.
std::string comparisonCsvLine(const Error& problem);

} // namespace tg
