#include "ui/features/scan/overview_cells.h"

#include "core/source/listed_form.h"
#include "core/source/records.h"
#include "core/text/text.h"

#include <QObject>

#include <cmath>

namespace tg::ui {

using enum OverviewColumn;

QString titleOf(OverviewColumn column) {
    constexpr std::array titles{"Name", "Dtype", "Shape", "Size", "Min", "Max",
                                "Mean", "Std",   "Zeros", "NaN",  "Inf", "Histogram"};
    return QObject::tr(titles[static_cast<size_t>(column)]);
}

std::optional<WideFloat> OverviewRow::number(OverviewColumn column) const {
    if (column == Type)
        return array.problem() ? -1 : static_cast<int>(array.dtype);
    if (column == Dimensions)
        return elementCount(array.shape);
    if (column == Size)
        return listedBytes(array);
    const Statistics* figures = findings && array.dtype != DType::String ? findings->figures() : nullptr;
    if (!figures)
        return std::nullopt;
    if (column == Zeros)
        return findings->sparsity();
    if (column == Nan || column == Inf)
        return column == Nan ? figures->nan : figures->inf;
    if (figures->finite == 0)
        return std::nullopt;
    if (column == Min || column == Max)
        return column == Min ? figures->min : figures->max;
    if (column == Mean || column == Std)
        return column == Mean ? figures->mean() : figures->standardDeviation();
    return figures->max - figures->min;
}

std::string OverviewRow::text(OverviewColumn column, bool inFull) const {
    if (column == Name) {
        const std::string parameter = parameterOf(array);
        return parameter.empty() ? array.name : fmt::format("{} ({})", array.name, parameter);
    }
    if (column == Type)
        return listedType(array);
    if (column == OverviewColumn::Histogram && findings && !findings->statistics)
        return findings->statistics.error().message();
    const std::optional<WideFloat> value = number(column);
    if (!value)
        return {};
    switch (column) {
    case Dimensions:
        return formatShape(array.shape) +
               (inFull ? ": " + formatCount(elementCount(array.shape), "value") : "");
    case Size:
        return formatBytes(static_cast<int64_t>(*value));
    case Zeros:
        return inFull ? formatCount(findings->statistics->zeros, "zero")
                      : formatShare(findings->statistics->zeros, findings->statistics->count);
    case Nan:
    case Inf:
        return *value > 0 ? formatCount(static_cast<int64_t>(*value)) : "";
    case Min:
    case Max:
        if (const DTypeKind kind = dtypeKind(array.dtype);
            inFull || (kind != DTypeKind::Float && kind != DTypeKind::Complex))
            return formatExtreme(*value, array.dtype);
        [[fallthrough]];
    case Mean:
        if (dtypeKind(array.dtype) == DTypeKind::Time)
            return formatExtreme(
                std::round(findings->statistics->origin + findings->statistics->meanFromOrigin), array.dtype);
        [[fallthrough]];
    case Std:
        return inFull ? formatFloat(static_cast<double>(*value))
                      : fmt::format("{:.4g}", static_cast<double>(*value));
    default:
        if (findings->isConstant())
            return "constant";
        return inFull ? fmt::format("From {} to {}", text(Min, true), text(Max, true)) : "";
    }
}

} // namespace tg::ui
