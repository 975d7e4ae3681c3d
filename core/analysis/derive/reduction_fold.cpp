#include "core/analysis/derive/reduction_fold.h"

#include "core/analysis/derive/reduction_totals.h"
#include "core/array/convert.h"
#include "core/engine/missing_values.h"
#include "core/engine/sparse_reader.h"
#include "core/engine/strided_copy.h"
#include "core/engine/tiles.h"
#include "core/render/masking.h"
#include "core/work/job.h"

#include <QFloat16>

#include <numeric>

namespace tg {
namespace {

using totals::Complex;

template <typename Wide> void widen(const Block& block, int64_t first, std::span<Wide> out) {
    if constexpr (std::is_same_v<Wide, double>) {
        toDoubles(block.dtype, block.data.data() + first * dtypeSize(block.dtype), out);
    } else {
        visitNumeric(block.dtype, [&]<typename T>(T) {
            if constexpr (isComplex<Wide> ? isComplex<T> : std::is_integral_v<T>)
                std::copy_n(block.values<T>().begin() + first, out.size(), out.begin());
        });
    }
}

template <typename Wide> Block narrowed(const std::vector<Wide>& values, DType dtype, const Shape& shape) {
    Block block = Block::allocate(dtype, shape);
    visitNumeric(dtype, [&]<typename T>(T) {
        if constexpr (std::is_same_v<T, Float16> && std::is_same_v<Wide, double>)
            std::ranges::transform(values, block.writable<qfloat16>().begin(),
                                   [](double value) { return qfloat16(static_cast<float>(value)); });
        else if constexpr (isComplex<Wide> ? isComplex<T> : std::is_arithmetic_v<T>)
            std::ranges::transform(values, block.writable<T>().begin(),
                                   [](Wide value) { return static_cast<T>(value); });
    });
    return block;
}

/// Walks an array in row-major order, and keeps the matching place in another.
class Walk {
public:
    Walk(const Shape& shape, const Shape& otherStrides) {
        const Shape strides = rowMajorStrides(shape);
        for (size_t axis = 0; axis < shape.size(); ++axis)
            m_loops.push_back({shape[axis], strides[axis], otherStrides[axis]});
        m_loops = joinedAxes(m_loops);
        m_index.resize(m_loops.size());
    }

    int64_t place() const { return m_place; }
    /// For this many values, the place moves by `stride` each.
    int64_t runLength() const { return m_loops.back().count - m_index.back(); }
    int64_t stride() const { return m_loops.back().to; }

    /// By no more than `runLength`.
    void advance(int64_t steps) {
        for (size_t level = m_loops.size(); level-- > 0; steps = 1) {
            m_place += steps * m_loops[level].to;
            if ((m_index[level] += steps) < m_loops[level].count)
                return;
            m_place -= std::exchange(m_index[level], 0) * m_loops[level].to;
        }
    }

private:
    std::vector<CopyAxis> m_loops;
    Index m_index;
    int64_t m_place = 0;
};

/// `shape` with each reduced axis cut to one.
Shape collapsed(Shape shape, const Fold& fold) {
    for (size_t axis = 0; axis < shape.size(); ++axis)
        shape[axis] = fold.isReduced[axis] ? 1 : shape[axis];
    return shape;
}

Shape stridesInto(const Shape& shape, const Fold& fold) {
    Shape strides = rowMajorStrides(collapsed(shape, fold));
    for (size_t axis = 0; axis < shape.size(); ++axis)
        strides[axis] = fold.isReduced[axis] ? 0 : strides[axis];
    return strides;
}

template <typename Total> std::vector<Total> foldTile(const Block& tile, const Fold& fold) {
    std::vector<Total> totals(elementCount(collapsed(tile.shape, fold)));
    std::array<typename Total::Value, 2048> values;
    Walk walk(tile.shape, stridesInto(tile.shape, fold));
    for (int64_t first = 0, count = tile.count(); first < count; first += std::ssize(values)) {
        const int64_t length = std::min(std::ssize(values), count - first);
        widen(tile, first, std::span(values.data(), length));
        for (int64_t done = 0; done < length;) {
            const int64_t run = std::min(walk.runLength(), length - done);
            Total* into = &totals[walk.place()];
            if (const int64_t stride = walk.stride(); stride == 0) {
                into->add(&values[done], run);
            } else {
                for (int64_t i = 0; i < run; ++i)
                    into[i * stride].add(&values[done + i], 1);
            }
            walk.advance(run);
            done += run;
        }
    }
    return totals;
}

/// Takes the stored values one by one, and the zeros of each result at once.
template <typename Total> void foldSparse(const Fold& fold, std::vector<Total>& totals, Job& job) {
    const Shape shape = shapeOf(fold.box);
    const Shape strides = stridesInto(shape, fold);
    const int64_t count = elementCount(shape) / std::ssize(totals);
    job.expect(elementCount(shape));
    std::vector<int64_t> stored(totals.size());
    forEachSparsePart(*fold.array, fold.box, job, [&](const SparsePart& part) {
        std::vector<typename Total::Value> values(part.positions.size());
        widen(part.values, 0, std::span(values));
        for (size_t i = 0; i < values.size(); ++i) {
            int64_t place = 0;
            int64_t position = part.positions[i];
            for (size_t axis = shape.size(); axis-- > 0; position /= shape[axis])
                place += position % shape[axis] * strides[axis];
            totals[place].add(&values[i], 1);
            ++stored[place];
        }
    });
    for (size_t place = 0; place < totals.size(); ++place) {
        if (stored[place] < count)
            totals[place].merge(Total::ofZeros(count - stored[place]));
    }
    job.advance(elementCount(shape));
}

template <typename Total> void foldTiles(const Fold& fold, std::vector<Total>& totals, Job& job) {
    const Shape strides = stridesInto(shapeOf(fold.box), fold);
    // Merged in the order of the tiles, so that the last digit does not depend on timing.
    Turnstile merging;
    forEachTile(*fold.array, fold.box, TileOrder::Any, job, [&](const Tile& tile) {
        const std::vector<Total> parts = foldTile<Total>(tile.block, fold);
        const int64_t first =
            std::inner_product(strides.begin(), strides.end(), tile.origin.begin(), int64_t{0});
        merging.pass(tile.number, job, [&] {
            Walk walk(collapsed(tile.block.shape, fold), strides);
            for (const Total& part : parts) {
                totals[first + walk.place()].merge(part);
                walk.advance(1);
            }
        });
    });
}

/// Leaves out missing values, and gives how many went into each total.
template <typename Total>
std::vector<int64_t> foldPresent(const Fold& fold, std::vector<Total>& totals, Job& job) {
    const Shape strides = stridesInto(shapeOf(fold.box), fold);
    std::vector<int64_t> counts(totals.size());
    Turnstile adding;
    forEachTileWithValidity(*fold.array, fold.box, job, [&](const Tile& tile) {
        const int64_t first =
            std::inner_product(strides.begin(), strides.end(), tile.origin.begin(), int64_t{0});
        // In a stack with gaps, most tiles are all one or all the other.
        const std::string_view marks = tile.block.validity.text();
        if (marks.find_first_not_of('\0') == marks.npos) {
            const auto parts = marks.empty() ? foldTile<Total>(tile.block, fold) : std::vector<Total>();
            return adding.pass(tile.number, job, [&] {
                Walk walk(collapsed(tile.block.shape, fold), strides);
                for (const Total& part : parts) {
                    totals[first + walk.place()].merge(part);
                    counts[first + walk.place()] += tile.block.count() / std::ssize(parts);
                    walk.advance(1);
                }
            });
        }
        std::vector<typename Total::Value> values(tile.block.count());
        widen(tile.block, 0, std::span(values));
        adding.pass(tile.number, job, [&] {
            Walk walk(tile.block.shape, strides);
            for (int64_t i = 0; i < std::ssize(values); ++i, walk.advance(1)) {
                if (tile.block.isMissing(i))
                    continue;
                totals[first + walk.place()].add(&values[i], 1);
                ++counts[first + walk.place()];
            }
        });
    });
    return counts;
}

template <typename Total> Block foldAll(const Fold& fold, const Shape& shape, Job& job) {
    std::vector<Total> totals(elementCount(shape));
    const int64_t count = elementCount(shapeOf(fold.box)) / std::ssize(totals);
    std::vector<int64_t> counts;
    if (fold.array->validity)
        counts = foldPresent(fold, totals, job);
    else if (fold.array->sparse())
        foldSparse(fold, totals, job);
    else
        foldTiles(fold, totals, job);
    std::vector<decltype(totals[0].result(count))> results(totals.size());
    for (size_t i = 0; i < totals.size(); ++i)
        results[i] = totals[i].result(counts.empty() ? count : counts[i]);
    return narrowed(results, reducedType(fold.reduction, fold.array->dtype), shape);
}

template <typename Total> Block foldWith(const Fold& fold, const Shape& shape, Job& job) {
    if constexpr (std::is_same_v<typename Total::Value, double>) {
        if (dtypeKind(fold.array->dtype) == DTypeKind::Float && masksWithNan(*fold.array))
            return foldAll<totals::OfPresent<Total>>(fold, shape, job);
    }
    return foldAll<Total>(fold, shape, job);
}

template <typename Wide> Block foldAs(const Fold& fold, const Shape& shape, Job& job) {
    switch (fold.reduction) {
    case Reduction::Mean:
        return foldWith<totals::Mean<Wide>>(fold, shape, job);
    case Reduction::Sum:
        return foldWith<totals::Sum<Wide>>(fold, shape, job);
    case Reduction::Min:
        return foldWith<totals::Extreme<Wide, false>>(fold, shape, job);
    case Reduction::Max:
        return foldWith<totals::Extreme<Wide, true>>(fold, shape, job);
    case Reduction::AbsMax:
        return foldWith<totals::LargestMagnitude<Wide>>(fold, shape, job);
    case Reduction::Norm:
        return foldWith<totals::Norm<std::conditional_t<isComplex<Wide>, Complex, double>>>(fold, shape, job);
    case Reduction::Std:
        break;
    }
    return foldWith<totals::Deviation<std::conditional_t<isComplex<Wide>, Complex, double>>>(fold, shape,
                                                                                             job);
}

} // namespace

Block runFold(const Fold& fold, const Shape& shape, Job& job) {
    switch (dtypeKind(fold.array->dtype)) {
    case DTypeKind::Complex:
        return foldAs<Complex>(fold, shape, job);
    case DTypeKind::Float:
        return foldAs<double>(fold, shape, job);
    case DTypeKind::Unsigned:
        return foldAs<uint64_t>(fold, shape, job);
    default:
        return foldAs<int64_t>(fold, shape, job);
    }
}

} // namespace tg
