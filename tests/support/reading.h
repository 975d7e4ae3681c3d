#pragma once

#include "core/source/source.h"
#include "tests/support/jobs.h"
#include "tests/support/model.h"

namespace tg::test {

/// All of an array's values, with every checksum compared. A table gives the text of its cells, and a missing
/// number NaN. An item gives a string such as "uint8 (2, 3)" followed by its values' bytes. A missing item or
/// string, and a missing value in an item, is "<missing>".
Block readWhole(const Array& array);
/// The same, of the array `name` in the source at `location`.
Block readWhole(const std::string& location, const std::string& name = "data");

/// Reads `array` whole and in seeded random slices, directly and streamed in each TileOrder, under a
/// tiny and a normal budget. Empty if every result agrees with `expected`; else the first that did not:
///     EXPECT_EQ(misreadOf(*array, values), "");
std::string misreadOf(const Array& array, const Block& expected, int slices = 8, uint64_t seed = 1);

using TextPairs = std::vector<std::pair<std::string, std::string>>;
/// Each name and value, as the inspector shows them.
TextPairs textsOf(const Attributes& attributes);

/// The error that `work` throws, or else one of kind Internal that says that it threw none.
Error errorOf(const std::function<void()>& work);

} // namespace tg::test
