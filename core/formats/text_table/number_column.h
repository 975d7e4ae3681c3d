#pragma once

#include <array>
#include <cstdint>

namespace tg::text_table {

/// Where the cells of one column lie in padded text.
struct CellPlaces {
    const char* text = nullptr;
    /// For each row, `stride` apart: the offset of the byte before its cell, and that of the byte after.
    const int32_t* bounds = nullptr;
    int64_t stride = 1;
    /// 1 if each cell ends with a carriage return, which is no part of it.
    int64_t returnBytes = 0;
};

/// Some cells of a column, read as plain numbers.
struct NumberColumn {
    static constexpr int64_t mostRows = 256;
    static constexpr int64_t notRead = -1;

    /// Correctly rounded, so an integer is exact.
    std::array<double, mostRows> values;
    /// See PlainNumber. `notRead` for any other cell, for a few plain numbers, and on older processors.
    std::array<int64_t, mostRows> decimals;
    /// If set, all have been read and have a point.
    bool areAllFractions = false;
};

/// Vectorised, with a cell in each lane. Unless it `needsFractions`, only the values of integers are set.
void readNumberColumn(const CellPlaces& cells, int64_t rows, bool needsFractions, NumberColumn& numbers);

} // namespace tg::text_table
