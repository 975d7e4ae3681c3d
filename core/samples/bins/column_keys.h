#pragma once

#include "core/array/array.h"

#include <unordered_map>

namespace tg {

/// A column in memory, with an integer for each value. Those of numbers and times rise as the values do, and
/// those of strings are hashes.
struct ColumnKeys {
    std::vector<int64_t> keys;
    /// As in filters, NaN and NaT count as missing.
    std::vector<uint8_t> isMissing;
    bool hasNulls = false;
    bool hasNans = false;
    /// The strings behind some of the keys.
    std::unordered_map<int64_t, std::string> texts;

    /// Whether the key is that of a string too long to be named in a filter.
    static bool isOfLongText(int64_t key) { return (key & 1) != 0; }
};

/// `column` has one value for each sample.
ColumnKeys readKeys(const Array& column, Job& job);

int64_t keyOfFloat(double value);
double floatOfKey(int64_t key);

} // namespace tg
