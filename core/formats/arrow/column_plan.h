#pragma once

#include "core/formats/arrow/annotations.h"
#include "core/formats/arrow/stored_column.h"

namespace tg::columnar {

/// What opening a file may read beyond its footer.
class Allowance {
public:
    explicit Allowance(bool isRemote) : m_bytes(isRemote ? 16 * MiB : 8 * GiB), m_isRemote(isRemote) {}

    /// For what decides a column's shape or kind.
    bool spend(int64_t bytes);
    /// For what only makes a column handier.
    bool spare(int64_t bytes);

private:
    int64_t m_bytes;
    int64_t m_spareBytes = 8 * MiB;
    bool m_isRemote;
};

/// How a column becomes an array.
struct ColumnPlan {
    enum class Form {
        Regular, ///< Each level of lists is an axis.
        Items,   ///< Each row is an array of its own shape.
        Text,    ///< Its rows are no arrays, so each is spelt out.
    };

    StoredColumnPtr stored;
    Annotation annotation;
    Form form = Form::Regular;
    /// For each level of lists, or `anyLength`.
    Shape lengths;
    /// If set, the strings are given as their places in this.
    std::vector<std::string> dictionary;
    /// Its strings are the files of pictures.
    bool holdsPictures = false;
};

/// Reads no more of the column than it must to be sure of its shape.
ColumnPlan planColumn(StoredColumn stored, Annotation annotation, Allowance& allowance, Job& job);

} // namespace tg::columnar
