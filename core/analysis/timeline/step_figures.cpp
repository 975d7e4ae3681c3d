#include "core/analysis/timeline/step_figures.h"

#include "core/analysis/diff/exact_values.h"
#include "core/array/convert.h"

#include <algorithm>
#include <cmath>

namespace tg {
namespace {

/// In long doubles, a value at a time, from the `first` on.
Distance exactDistance(const Block& a, const Block& b, int64_t first, int64_t count) {
    const Block runA = runOf(a, first, count);
    const Block runB = runOf(b, first, count);
    Distance total;
    const auto add = [&](int64_t i, WideFloat square) {
        if (!a.isMissing(first + i) && !b.isMissing(first + i))
            total.add({1, square});
    };
    if (const CommonKind common = commonKindOf(a.dtype, b.dtype);
        common == CommonKind::Integers || common == CommonKind::Times) {
        const std::vector<WideInteger> left = exactIntegers(runA, b.dtype);
        const std::vector<WideInteger> right = exactIntegers(runB, a.dtype);
        for (int64_t i = 0; i < count; ++i) {
            if (const auto gap = static_cast<WideFloat>(left[i] - right[i]);
                left[i] != notATime && right[i] != notATime)
                add(i, gap * gap);
        }
        return total;
    }
    const std::vector<WideComplex> left = exactNumbers(runA);
    const std::vector<WideComplex> right = exactNumbers(runB);
    for (int64_t i = 0; i < count; ++i) {
        if (isFinite(left[i]) && isFinite(right[i])) {
            const WideComplex gap = left[i] - right[i];
            add(i, gap.real() * gap.real() + gap.imag() * gap.imag());
        }
    }
    return total;
}

/// Nothing if doubles turn out not to be enough. Two complex runs go as twice as many reals.
std::optional<Distance> quickDistance(const Block& a, const Block& b, int64_t first, int64_t count) {
    const auto bytesOf = [&](const Block& block) {
        return block.data.text().substr(first * dtypeSize(block.dtype), count * dtypeSize(block.dtype));
    };
    const auto partsOf = [](DType dtype) {
        if (dtypeKind(dtype) != DTypeKind::Complex)
            return dtype;
        return dtype == DType::Complex64 ? DType::Float32 : DType::Float64;
    };
    const int64_t parts = partsOf(a.dtype) == a.dtype ? 1 : 2;
    Distance quick =
        distanceInDoubles(partsOf(a.dtype), a.data.data() + first * dtypeSize(a.dtype), partsOf(b.dtype),
                          b.data.data() + first * dtypeSize(b.dtype), parts * count);
    if (parts == 2 && quick.pairs != 2 * count)
        return std::nullopt;
    quick.pairs /= parts;
    const bool mayLeaveRange = partsOf(a.dtype) == DType::Float64 || partsOf(b.dtype) == DType::Float64;
    if (!mayLeaveRange || (quick.squares > 1e-250L && quick.squares < 1e300L) ||
        (a.dtype == b.dtype && bytesOf(a) == bytesOf(b)))
        return quick;
    return std::nullopt;
}

bool mayGoInDoubles(const Block& block) {
    return block.validity.size() == 0 && block.dtype != DType::Int64 && block.dtype != DType::UInt64 &&
           dtypeKind(block.dtype) != DTypeKind::Time;
}

} // namespace

void Distance::add(const Distance& other, int64_t times) {
    pairs += other.pairs * times;
    squares += other.squares * times;
}

Distance distanceOf(const Block& a, const Block& b) {
    const bool areComplex = dtypeKind(a.dtype) == DTypeKind::Complex;
    const bool mayBeQuick =
        mayGoInDoubles(a) && mayGoInDoubles(b) && areComplex == (dtypeKind(b.dtype) == DTypeKind::Complex);
    const int64_t length = distanceRunLength / (areComplex ? 2 : 1);
    Distance total;
    for (int64_t first = 0, all = a.count(); first < all; first += length) {
        const int64_t count = std::min(length, all - first);
        const std::optional<Distance> quick = mayBeQuick ? quickDistance(a, b, first, count) : std::nullopt;
        total.add(quick ? *quick : exactDistance(a, b, first, count));
    }
    return total;
}

void StepFigures::locate(const Block& values, const std::function<int64_t(int64_t)>& positionOf) {
    bool seeksNan = statistics.nan > 0;
    bool seeksInf = statistics.inf > 0;
    std::array<double, distanceRunLength> run;
    for (int64_t first = 0, all = values.count(); first < all && (seeksNan || seeksInf);
         first += distanceRunLength) {
        const int64_t count = std::min(distanceRunLength, all - first);
        toDoubles(values.dtype, values.data.data() + first * dtypeSize(values.dtype),
                  std::span(run).first(count));
        for (int64_t i = 0; i < count; ++i) {
            if (std::isfinite(run[i]) || values.isMissing(first + i))
                continue;
            const bool isNan = std::isnan(run[i]);
            if (int64_t& found = isNan ? firstNan : firstInf;
                std::exchange(isNan ? seeksNan : seeksInf, false))
                found = std::min(found, positionOf(first + i));
        }
    }
}

void StepFigures::locate(const Block& values, const Box& box, const Shape& shape) {
    locate(values, [&](int64_t position) {
        const Index inside = unravel(position, shapeOf(box));
        int64_t inWhole = 0;
        for (size_t axis = 0; axis < shape.size(); ++axis)
            inWhole = inWhole * shape[axis] + box[axis].at(inside[axis]);
        return inWhole;
    });
}

void StepFigures::locateNewInf(const Block& values, const Block& before, const Box& box, const Shape& shape) {
    std::vector<double> old(before.count());
    toDoubles(before.dtype, before.data.data(), old);
    Block counts = Block::allocate(DType::Bool, values.shape);
    for (int64_t i = 0; uint8_t & isNew : counts.writable<uint8_t>()) {
        isNew = !values.isMissing(i) && (before.isMissing(i) || !std::isinf(old[i])) ? 1 : 0;
        ++i;
    }
    Block fresh = values;
    fresh.validity = counts.data;
    StepFigures found{statistics};
    found.locate(fresh, box, shape);
    firstNewInf = std::min(firstNewInf, found.firstInf);
}

void StepFigures::merge(const StepFigures& other) {
    statistics.merge(other.statistics);
    firstNan = std::min(firstNan, other.firstNan);
    firstInf = std::min(firstInf, other.firstInf);
    firstNewInf = std::min(firstNewInf, other.firstNewInf);
    if (other.distance)
        (distance ? *distance : distance.emplace()).add(*other.distance);
}

WideFloat StepFigures::norm() const {
    const WideFloat mean = statistics.origin + statistics.meanFromOrigin;
    return std::sqrt(statistics.squaredDeviations + mean * mean * statistics.finite);
}

} // namespace tg
