#include "ui/widgets/plot/selection_summary.h"

#include "core/analysis/statistics/statistics.h"
#include "core/text/text.h"
#include "ui/support/text.h"

#include "core/render/masking.h"
#include <fmt/format.h>

namespace tg::ui {
namespace {

std::string lineOf(const Statistics& statistics, const Array& array) {
    const DType dtype = array.dtype;
    const DTypeKind kind = dtypeKind(dtype);
    std::vector parts{formatCount(statistics.count, kind == DTypeKind::Complex ? "magnitude" : "value")};
    if (statistics.missing > 0)
        parts.push_back(formatCount(statistics.missing) + " missing");
    if (statistics.nan > 0)
        parts.push_back(formatCount(statistics.nan) + (masksWithNan(array)       ? " missing"
                                                       : kind == DTypeKind::Time ? " NaT"
                                                                                 : " NaN"));
    if (statistics.inf > 0)
        parts.push_back(formatCount(statistics.inf) + " Inf");
    if (statistics.finite > 0) {
        parts.push_back("min " + formatExtreme(statistics.min, dtype));
        parts.push_back("max " + formatExtreme(statistics.max, dtype));
    }
    if (statistics.finite > 0 && kind == DTypeKind::Time) {
        parts.push_back("mean " +
                        formatExtreme(std::round(statistics.origin + statistics.meanFromOrigin), dtype));
    } else if (statistics.finite > 0) {
        const double spread = statistics.standardDeviation();
        // On a large offset, the mean needs more digits to say anything.
        const int digits = std::abs(statistics.mean()) > 1000 * spread ? 12 : 6;
        parts.push_back(fmt::format("mean {:.{}g} · std {:.6g}", statistics.mean(), digits, spread));
    }
    return fmt::format("{}", fmt::join(parts, " · "));
}

} // namespace

std::optional<NumericPart> numbersIn(const ArrayPtr& array, PlaneSpec spec, const CellRect& cells) {
    if (!array || array->pictures())
        return std::nullopt;
    spec.box = spec.boxOf(cells);
    if (array->dtype != DType::String)
        return NumericPart{array, spec};
    if (!array->table() || spec.box.back().count != 1)
        return std::nullopt;
    const ArrayPtr& field = array->table()->columns[spec.box.back().start].values;
    spec.box.pop_back();
    if (field->dtype == DType::String || field->pictures() || field->shape.size() != spec.box.size())
        return std::nullopt;
    for (int* axis : {&spec.rowAxis, &spec.columnAxis})
        *axis = *axis == std::ssize(spec.box) ? noAxis : *axis;
    return NumericPart{field, spec};
}

SelectionSummary::SelectionSummary(JobRunner& jobs) : m_computing(jobs) {
    setObjectName("selectionSummary");
    setAccessibleName(tr("Statistics of the selection"));
    setTextInteractionFlags(Qt::TextSelectableByMouse);
}

void SelectionSummary::summarise(const ArrayPtr& array, const PlaneSpec& spec,
                                 const std::optional<CellRect>& cells) {
    const std::optional<NumericPart> part = cells ? numbersIn(array, spec, *cells) : std::nullopt;
    if (std::exchange(m_part, part) == part)
        return;
    m_computing.cancel();
    setText(part ? tr("Computing…") : QString());
    if (!part)
        return;
    m_computing.start(
        {Priority::Background, tr("Statistics of the selection")},
        [part](Job& job) {
            return lineOf(computeStatistics(*part->array, part->spec.box, job), *part->array);
        },
        [this](Result<std::string> line) { setText(line ? shownText(*line) : sentenceOf(line.error())); });
}

} // namespace tg::ui
