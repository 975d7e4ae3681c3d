#pragma once

#include "core/render/plane.h"

#include <map>
#include <mutex>

namespace tg {

/// Finds where the bulk of a picture's values lies, in the pass that reads them. It keeps about 8,000 at even
/// steps in row-major order, so neither the tiles nor the size of the screen change the result.
class BulkSampler {
public:
    /// `shape` is that of the box which is read. Lines, colour pictures, bools and times are not sampled.
    BulkSampler(const PlaneSpec& spec, DType dtype, Shape shape);

    /// `origin` is the block's first position in the box. Several workers may add at once.
    void add(const Block& block, const Index& origin);
    /// For `count` cells that all have the block's one value.
    void addFill(const Block& value, int64_t count);

    /// `range` has the extremes already. Its bulk becomes the 2nd to the 98th percentile, or all of it if the
    /// values are few. A value that fills over half of the cells is a background: it belongs to the bulk, but
    /// the percentiles are of the others. It is signed if each sign has a quarter of the values but zero.
    void describe(ValueRange& range);

private:
    void keep(const std::vector<double>& values);

    bool m_isWanted;
    ComplexPart m_part;
    Shape m_shape;
    int64_t m_step = 1;
    std::mutex m_mutex;
    std::vector<double> m_sample;
    std::map<double, int64_t> m_fills; ///< How many cells have each.
};

} // namespace tg
