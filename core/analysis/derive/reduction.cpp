#include "core/analysis/derive/reduction.h"

#include "core/analysis/derive/reduction_fold.h"
#include "core/array/axis_cuts.h"
#include "core/engine/computed_layout.h"
#include "core/engine/slicer.h"
#include "core/render/masking.h"
#include "core/text/text.h"
#include "core/work/runtime.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace tg {
namespace {

constexpr auto names =
    std::to_array<std::string_view>({"mean", "sum", "min", "max", "std", "norm", "absmax"});
/// For the running totals of one result, and those of the tile in hand.
constexpr int64_t workingBytes = 128;

std::vector<bool> chosenAxes(const std::vector<int64_t>& axes, const Shape& shape) {
    const int64_t rank = std::ssize(shape);
    std::vector<bool> chosen(rank, axes.empty());
    for (const int64_t given : axes) {
        if (given < -rank || given >= rank)
            fail(ErrorKind::Usage, "axis {} is out of bounds for the shape {}", given, formatShape(shape));
        const int64_t axis = given < 0 ? given + rank : given;
        if (chosen[axis])
            fail(ErrorKind::Usage, "axis {} is given twice", axis);
        chosen[axis] = true;
    }
    return chosen;
}

} // namespace

Reduction parseReduction(std::string_view name) {
    const auto* found = std::ranges::find(names, name);
    if (found == names.end())
        fail(ErrorKind::Usage, "there is no reduction {}; use one of {}", inQuotes(name),
             fmt::join(names, ", "));
    return static_cast<Reduction>(found - names.begin());
}

std::string_view reductionName(Reduction reduction) {
    return names[static_cast<size_t>(reduction)];
}

DType reducedType(Reduction reduction, DType dtype) {
    const DTypeKind kind = dtypeKind(dtype);
    if (kind == DTypeKind::String)
        fail(ErrorKind::Unsupported, "strings have no {}", reductionName(reduction));
    if (kind == DTypeKind::Time)
        fail(ErrorKind::Unsupported, "{} values cannot be reduced", dtypeName(dtype));
    if (kind == DTypeKind::Float)
        return dtype == DType::Float16 || dtype == DType::Float64 ? dtype : DType::Float32;
    if (kind == DTypeKind::Complex && reduction >= Reduction::Std)
        return dtype == DType::Complex64 ? DType::Float32 : DType::Float64;
    if (kind == DTypeKind::Complex || reduction == Reduction::Min || reduction == Reduction::Max)
        return dtype;
    // Unsigned, since NumPy's abs leaves the lowest integer negative.
    if (reduction == Reduction::AbsMax)
        return kind == DTypeKind::Signed ? *dtypeNamed(fmt::format("u{}", dtypeName(dtype))) : dtype;
    if (reduction == Reduction::Sum)
        return kind == DTypeKind::Unsigned ? DType::UInt64 : DType::Int64;
    return DType::Float64;
}

ArrayPtr reduced(const ArrayPtr& array, const Slice& slice, Reduction reduction,
                 const std::vector<int64_t>& axes, const Runtime& runtime,
                 const std::vector<bool>& isStepped) {
    if (array->problem() || array->items() || array->table())
        within(array->place(), [&] { requireRegular(*array); });
    Array result{.name = fmt::format("{}({})", reductionName(reduction), array->name),
                 .dtype = reducedType(reduction, array->dtype),
                 .readWarning = array->readWarning,
                 .unit = array->unit,
                 .notes = array->notes};
    if (masksWithNan(*array))
        markAsMasked(result);
    const Shape shape = slice.shape();
    const std::vector<bool> chosen = chosenAxes(axes, shape);
    const std::vector<std::optional<size_t>> arrayAxes = slice.arrayAxes();
    const std::vector<Axis> sliced = axesOf(*array, slice);
    Fold whole{array, slice.box, std::vector<bool>(slice.box.size(), true), reduction};
    std::vector<std::optional<size_t>> kept;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
        if (chosen[axis] && shape[axis] == 0 &&
            (reduction == Reduction::Min || reduction == Reduction::Max || reduction == Reduction::AbsMax))
            fail(ErrorKind::Usage, "axis {} of the shape {} is empty, so it has no {}", axis,
                 formatShape(shape), reductionName(reduction));
        if (chosen[axis])
            continue;
        result.shape.push_back(shape[axis]);
        if (!sliced.empty())
            result.axes.push_back(sliced[axis]);
        kept.push_back(arrayAxes[axis]);
        if (arrayAxes[axis])
            whole.isReduced[*arrayAxes[axis]] = false;
    }
    validateShape(result.shape, dtypeSize(result.dtype));
    // A result is missing where all its values are.
    if (array->validity && elementCount(shape) > 0)
        result.validity = reduced(array->validity, slice, Reduction::Max, axes, runtime, isStepped);

    const auto compute = [whole, kept](const Box& box, Job& job) {
        Fold fold = whole;
        for (size_t axis = 0; axis < box.size(); ++axis) {
            if (kept[axis])
                fold.box[*kept[axis]] = whole.box[*kept[axis]].part(box[axis].start, box[axis].count);
        }
        return runFold(fold, shapeOf(box), job);
    };
    result.layout = computedLayout(
        rowMajorGrid(result.shape, std::min(runtime.tileBudget() / workingBytes, MiB), isStepped),
        {{{array, slice.box}}, workingBytes, compute});
    return std::make_shared<const Array>(std::move(result));
}

} // namespace tg
