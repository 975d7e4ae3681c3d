#include "core/analysis/diff/subtraction.h"

#include "core/analysis/diff/exact_values.h"
#include "core/analysis/diff/tile_pairs.h"
#include "core/array/axis_cuts.h"
#include "core/array/convert.h"
#include "core/base/limits.h"
#include "core/engine/computed_layout.h"
#include "core/engine/slicer.h"

#include <algorithm>
#include <cmath>

namespace tg {
namespace {

constexpr int64_t runLength = 4096;

DType resultType(DType a, DType b, Overflow overflow) {
    switch (commonKindOf(a, b)) {
    case CommonKind::Integers:
        return overflow == Overflow::Round ? DType::Float64 : DType::Int64;
    case CommonKind::Times:
        return overflow == Overflow::Round ? DType::Float64 : commonTimeUnit(a, b);
    case CommonKind::Reals:
        return DType::Float64;
    case CommonKind::Complexes:
        return DType::Complex128;
    case CommonKind::Strings:
        return DType::Bool;
    default:
        fail(ErrorKind::Usage, "{} cannot be subtracted from {}", dtypeName(b), dtypeName(a));
    }
}

void subtractIntegers(const Block& runA, const Block& runB, Block& out) {
    const std::vector<WideInteger> a = exactIntegers(runA, runB.dtype);
    const std::vector<WideInteger> b = exactIntegers(runB, runA.dtype);
    for (size_t i = 0; i < a.size(); ++i) {
        const bool isNaT = (a[i] == notATime) != (b[i] == notATime);
        const WideInteger steps = a[i] - b[i];
        if (out.dtype == DType::Float64)
            out.writable<double>()[i] = isNaT ? NAN : static_cast<double>(steps);
        else if (!isNaT && std::max(steps, -steps) > INT64_MAX)
            fail(ErrorKind::OverLimit, "a difference of {} is more than {} holds", steps,
                 dtypeName(out.dtype));
        else
            out.writable<int64_t>()[i] = isNaT ? INT64_MIN : static_cast<int64_t>(steps);
    }
}

void subtractNumbers(const Block& runA, const Block& runB, Block& out) {
    const std::vector<WideComplex> a = exactNumbers(runA);
    const std::vector<WideComplex> b = exactNumbers(runB);
    for (size_t i = 0; i < a.size(); ++i) {
        const std::complex<double> gap(isAlike(a[i], b[i]) ? WideComplex() : a[i] - b[i]);
        if (out.dtype == DType::Float64)
            out.writable<double>()[i] = gap.real();
        else
            out.writable<std::complex<double>>()[i] = gap;
    }
}

void subtractDoubles(const Block& runA, const Block& runB, std::span<double> out) {
    std::array<double, runLength> b;
    toDoubles(runA.dtype, runA.data.data(), out);
    toDoubles(runB.dtype, runB.data.data(), {b.data(), out.size()});
    std::transform(out.begin(), out.end(), b.begin(), out.begin(),
                   [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)) ? 0 : x - y; });
}

Block subtract(const Block& a, const Block& b, DType dtype) {
    Block result = Block::allocate(dtype, a.shape);
    const CommonKind common = commonKindOf(a.dtype, b.dtype);
    const int64_t count = a.count();
    if (common == CommonKind::Strings) {
        for (int64_t i = 0; i < count; ++i)
            result.writable<uint8_t>()[i] = a.stringAt(i) != b.stringAt(i) ? 1 : 0;
        return result;
    }
    const auto fitsDouble = [](DType type) { return type != DType::Int64 && type != DType::UInt64; };
    for (int64_t done = 0; done < count; done += runLength) {
        const Block runA = runOf(a, done, runLength);
        const Block runB = runOf(b, done, runLength);
        Block out = runOf(result, done, runLength);
        if (common == CommonKind::Integers || common == CommonKind::Times)
            subtractIntegers(runA, runB, out);
        else if (common == CommonKind::Reals && fitsDouble(a.dtype) && fitsDouble(b.dtype))
            subtractDoubles(runA, runB, out.writable<double>());
        else
            subtractNumbers(runA, runB, out);
    }
    return result;
}

Sparse sparseDifferences(const ArrayPtr& a, const ArrayPtr& b, DType dtype) {
    // At most so many: which places both store is not known without reading.
    return {checkedAdd(a->sparse()->storedCount, b->sparse()->storedCount),
            [a, b, dtype](const Box& box, Job& job, const std::function<void(const SparseEntries&)>& visit) {
                forEachSparsePair(*a, *b, box, job, [&](const SparsePair& pair) {
                    visit({pair.indices, subtract(pair.a, pair.b, dtype)});
                });
            }};
}

} // namespace

ArrayPtr subtracted(const ArrayPtr& a, const ArrayPtr& b, Overflow overflow) {
    for (const ArrayPtr& array : {a, b})
        within(array->place(), [&] { requireRegular(*array); });
    if (a->shape != b->shape)
        fail(ErrorKind::Usage, "the shapes {} and {} differ", formatShape(a->shape), formatShape(b->shape));
    const DType dtype = resultType(a->dtype, b->dtype, overflow);
    Array result{
        .name = dtype == DType::Bool ? "A ≠ B" : "A − B", .dtype = dtype, .shape = a->shape, .axes = a->axes};
    if (a->sparse() && b->sparse()) {
        result.layout = sparseDifferences(a, b, dtype);
        return std::make_shared<const Array>(std::move(result));
    }
    const auto compute = [a, b, dtype](const Box& box, Job& job) {
        return subtract(readBox(*a, box, job), readBox(*b, box, job), dtype);
    };
    const Box all = wholeBox(a->shape);
    result.layout = computedLayout(rowMajorGrid(a->shape, 64 * KiB),
                                   {{{a, all}, {b, all}}, 3 * dtypeSize(dtype), compute});
    return std::make_shared<const Array>(std::move(result));
}

} // namespace tg
