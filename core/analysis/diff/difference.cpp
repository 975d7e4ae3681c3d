#include "core/analysis/diff/difference.h"

#include "core/analysis/diff/tile_pairs.h"
#include "core/array/block_builder.h"
#include "core/engine/missing_values.h"
#include "core/engine/pictures.h"
#include "core/io/pictures/encoded_picture.h"
#include "core/work/job.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace tg {
namespace {

void addNonFinite(Difference& total, bool areAlike) {
    total.differing += areAlike ? 0 : 1;
    total.nonFinite += areAlike ? 0 : 1;
}

void addGap(Difference& total, WideFloat gap, WideFloat sizeOfB, Tolerance tolerance) {
    // In doubles, as the kernel and NumPy have it.
    const double allowed =
        tolerance.absolute + (tolerance.relative > 0 ? tolerance.relative * static_cast<double>(sizeOfB) : 0);
    total.differing += gap > allowed ? 1 : 0;
    total.maxAbsolute = std::max(total.maxAbsolute, gap);
    total.maxRelative = std::max(total.maxRelative, gap / sizeOfB);
    total.squaredGaps += gap * gap;
}

void addProducts(Difference& total, WideFloat a, WideFloat b) {
    total.products += a * b;
    total.squaresA += a * a;
    total.squaresB += b * b;
}

Difference compareIntegers(const Block& runA, const Block& runB, Tolerance tolerance) {
    const std::vector<WideInteger> a = exactIntegers(runA, runB.dtype);
    const std::vector<WideInteger> b = exactIntegers(runB, runA.dtype);
    Difference total;
    for (size_t i = 0; i < a.size(); ++i) {
        if (a[i] == notATime || b[i] == notATime) {
            addNonFinite(total, a[i] == b[i]);
            continue;
        }
        ++total.finite;
        const auto valueB = static_cast<WideFloat>(b[i]);
        addProducts(total, static_cast<WideFloat>(a[i]), valueB);
        if (const WideInteger steps = std::max(a[i] - b[i], b[i] - a[i]); steps > 0) {
            addGap(total, static_cast<WideFloat>(steps), std::abs(valueB), tolerance);
            total.maxSteps = std::max(total.maxSteps, steps);
        }
    }
    return total;
}

Difference compareNumbers(const Block& runA, const Block& runB, Tolerance tolerance) {
    const std::vector<WideComplex> a = exactNumbers(runA);
    const std::vector<WideComplex> b = exactNumbers(runB);
    Difference total;
    for (size_t i = 0; i < a.size(); ++i) {
        if (!isFinite(a[i]) || !isFinite(b[i])) {
            addNonFinite(total, isAlike(a[i], b[i]));
            continue;
        }
        ++total.finite;
        addProducts(total, a[i].real(), b[i].real());
        addProducts(total, a[i].imag(), b[i].imag());
        if (a[i] == b[i])
            continue;
        const WideFloat gap = std::abs(a[i] - b[i]);
        const auto rounded = static_cast<double>(gap);
        addGap(total, std::isfinite(rounded) ? rounded : gap, std::abs(b[i]), tolerance);
    }
    return total;
}

/// Whether doubles were enough for a run whose squares, in doubles, add up to `squares`.
bool suitsDoubles(const Block& run, WideFloat squares) {
    if (run.dtype == DType::Int64 || run.dtype == DType::UInt64)
        return squares < 0x1p104L;
    if (run.dtype != DType::Float64 || (squares > 1e-250L && squares < 1e300L))
        return true;
    return std::ranges::all_of(run.values<double>(),
                               [](double value) { return value == 0 || !std::isfinite(value); });
}

Difference compareRuns(const Block& a, const Block& b, CommonKind common, Tolerance tolerance) {
    if (common == CommonKind::Integers || common == CommonKind::Reals) {
        Difference quick = differenceInDoubles(a, b, tolerance);
        if (common == CommonKind::Integers)
            quick.maxSteps = static_cast<WideInteger>(quick.maxAbsolute);
        // Beside values of a usual size, the squares of tiny gaps may still vanish.
        const bool hasTinyGaps = quick.maxAbsolute > 0 && quick.maxAbsolute < 1e-140L;
        if (!hasTinyGaps && suitsDoubles(a, quick.squaresA) && suitsDoubles(b, quick.squaresB))
            return quick;
    }
    return common == CommonKind::Integers || common == CommonKind::Times ? compareIntegers(a, b, tolerance)
                                                                         : compareNumbers(a, b, tolerance);
}

Difference repeated(Difference part, int64_t times) {
    for (int64_t* count : {&part.differing, &part.nonFinite, &part.finite})
        *count *= times;
    for (WideFloat* sum : {&part.products, &part.squaresA, &part.squaresB, &part.squaredGaps})
        *sum *= times;
    return part;
}

Difference sparseDifference(const Array& a, const Array& b, Tolerance tolerance, Job& job) {
    Difference total;
    int64_t fill = elementCount(a.shape);
    forEachSparsePair(a, b, wholeBox(a.shape), job, [&](const SparsePair& pair) {
        total.merge(differenceOf(pair.a, pair.b, tolerance));
        fill -= pair.a.count();
    });
    total.finite += a.dtype == DType::String ? 0 : fill;
    job.advance(elementCount(a.shape));
    return total;
}

/// A missing value equals another, and differs from any that is present.
Difference differenceWithMissing(const Block& a, const Block& b, Tolerance tolerance) {
    BlockBuilder presentA(a.dtype);
    BlockBuilder presentB(b.dtype);
    int64_t lopsided = 0;
    for (int64_t i = 0, count = a.count(); i < count; ++i) {
        lopsided += a.isMissing(i) != b.isMissing(i) ? 1 : 0;
        if (!a.isMissing(i) && !b.isMissing(i)) {
            presentA.add(a, i);
            presentB.add(b, i);
        }
    }
    Difference total = differenceOf(presentA.finish(), presentB.finish(), tolerance);
    total.differing += lopsided;
    return total;
}

/// The same stored values make another picture under another palette or orientation.
bool lookAlike(const Array& a, const Array& b, int64_t index, Tolerance tolerance, Job& job) {
    const Bytes fileA = pictureFileAt(a, index, job);
    const Bytes fileB = pictureFileAt(b, index, job);
    if (fileA.text() == fileB.text() ||
        (readPictureHeader(fileA).isSeenAsStored() && readPictureHeader(fileB).isSeenAsStored()))
        return true;
    const Block seenA = decodeUpright(fileA, job);
    const Block seenB = decodeUpright(fileB, job);
    return seenA.shape == seenB.shape && differenceOf(seenA, seenB, tolerance).differing == 0;
}

Difference differenceOfItems(const Array& a, const Array& b, Tolerance tolerance, Job& job) {
    Difference total;
    forEachItemRun(a, Range::all(a.shape[0]), job, [&](const ItemRun& run) {
        const ItemRun others = readItems(b, run.indices, job);
        for (size_t i = 0; i < run.items.size(); ++i) {
            const std::optional<Block>& itemA = run.items[i];
            const std::optional<Block>& itemB = others.items[i];
            const bool areComparable = itemA && itemB && itemA->shape == itemB->shape;
            Difference part = areComparable ? differenceOf(*itemA, *itemB, tolerance)
                                            : Difference{.differing = itemA || itemB ? 1 : 0};
            if (areComparable && part.differing == 0 && a.pictures() && b.pictures())
                part.differing =
                    lookAlike(a, b, run.indices.at(static_cast<int64_t>(i)), tolerance, job) ? 0 : 1;
            // What is counted is items, as in the array's shape.
            part.differing = std::min<int64_t>(part.differing, 1);
            part.nonFinite = std::min<int64_t>(part.nonFinite, 1);
            total.merge(part);
        }
    });
    return total;
}

} // namespace

double Difference::cosine() const {
    const WideFloat lengths = std::sqrt(squaresA * squaresB);
    return lengths > 0 ? std::clamp(static_cast<double>(products / lengths), -1.0, 1.0) : NAN;
}

double Difference::rmse() const {
    return finite > 0 ? static_cast<double>(std::sqrt(squaredGaps / static_cast<WideFloat>(finite))) : NAN;
}

double Difference::relativeL2() const {
    return static_cast<double>(std::sqrt(squaredGaps / squaresB));
}

void Difference::merge(const Difference& other) {
    differing += other.differing;
    nonFinite += other.nonFinite;
    finite += other.finite;
    maxAbsolute = std::max(maxAbsolute, other.maxAbsolute);
    maxSteps = std::max(maxSteps, other.maxSteps);
    maxRelative = std::max(maxRelative, other.maxRelative);
    products += other.products;
    squaresA += other.squaresA;
    squaresB += other.squaresB;
    squaredGaps += other.squaredGaps;
}

Difference differenceOf(const Block& a, const Block& b, Tolerance tolerance) {
    if (a.validity.size() > 0 || b.validity.size() > 0)
        return differenceWithMissing(a, b, tolerance);
    const CommonKind common = commonKindOf(a.dtype, b.dtype);
    const int64_t count = a.count();
    Difference total;
    if (common == CommonKind::Never) {
        total.differing = count;
    } else if (common == CommonKind::Strings) {
        for (int64_t i = 0; i < count; ++i)
            total.differing += a.stringAt(i) != b.stringAt(i) ? 1 : 0;
    } else {
        for (int64_t done = 0; done < count; done += differenceRunLength)
            total.merge(compareRuns(runOf(a, done, differenceRunLength), runOf(b, done, differenceRunLength),
                                    common, tolerance));
    }
    return total;
}

Difference computeDifference(const Array& a, const Array& b, Tolerance tolerance, Job& job) {
    const int64_t count = elementCount(a.shape);
    job.expect(count);
    if (a.items() && b.items())
        return differenceOfItems(a, b, tolerance, job);
    for (const Array* array : {&a, &b}) {
        if (array->items() || array->table())
            within(array->place(), [&] { requireRegular(*array); });
    }
    if (count == 0 || commonKindOf(a.dtype, b.dtype) == CommonKind::Never) {
        job.advance(count);
        return {.differing = count};
    }
    if (a.sparse() && b.sparse())
        return sparseDifference(a, b, tolerance, job);
    // Sums are added in the order of the tiles, so that the cosine's last digit does not depend on timing.
    std::mutex mutex;
    std::map<int64_t, Difference> waiting;
    int64_t merged = 0;
    Difference total;
    const auto add = [&](int64_t number, const Block& tileA, const Block& tileB, int64_t times) {
        const Difference part = repeated(differenceOf(tileA, tileB, tolerance), times);
        const std::scoped_lock lock(mutex);
        waiting[number] = part;
        while (const auto next = waiting.extract(merged)) {
            total.merge(next.mapped());
            ++merged;
        }
    };
    if (a.isRegular() && b.isRegular()) {
        forEachTilePair(a, b, job, add);
        return total;
    }
    const Box all = wholeBox(a.shape);
    forEachTileWithValidity(a, all, job, [&](const Tile& tile) {
        add(tile.number, tile.block, readWithValidity(b, boxOf(tile, all), job), 1);
    });
    verifyAfterReading(b, all, job);
    return total;
}

} // namespace tg
