#pragma once

#include "core/array/array.h"

namespace tg {

/// As much of a cell as is worth showing, however much it holds.
struct CellPreview {
    enum class Kind {
        Number,
        NotFinite, ///< NaN, Inf or NaT.
        Masked,    ///< A NaN that stands for a missing value.
        Class,     ///< Its code and its name, as in "3 cat".
        Text,
        Binary,
        List,
        Picture, ///< Its text is its path, if it has one. The file is not read.
        Missing,
        Unreadable,
    };

    Kind kind = Kind::Missing;
    /// It ends in "…" or "…]" if it is not all.
    std::string text;
    /// Then this is the size of the whole, as in "784 values". For an unreadable cell it is the reason.
    std::string note;
};

struct PreviewLimits {
    int64_t values = 8; ///< Of a list.
    int64_t bytes = 2000;
};

/// The cells of a column in row-major order. `rows` covers its first axes, and any others make each cell a
/// list.
std::vector<CellPreview> previewColumn(const Array& column, const Box& rows, PreviewLimits limits, Job& job);

/// The same for a box of any array, such as a table.
std::vector<CellPreview> previewCells(const Array& array, const Box& box, PreviewLimits limits, Job& job);

/// The type of a column's cells, as in "float32[28, 28]", where the first `rowAxes` run over its rows.
std::string cellTypeName(const Array& column, size_t rowAxes);

} // namespace tg
