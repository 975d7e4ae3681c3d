#include "core/analysis/diff/comparison_csv.h"

#include "core/text/csv_text.h"
#include "core/text/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tg {

std::string comparisonCsvHeader() {
    return "name,status,paired_by,transposed,a_name,a_dtype,a_shape,b_name,b_dtype,b_shape,"
           "differing,nonfinite,max_abs,max_rel,cosine,rmse,relative_l2,notes";
}

std::string comparisonCsvLine(const ArrayPair& pair, const Comparison& comparison) {
    std::vector<std::string> cells{csvCell(printable(pair.name)), std::string(statusName(comparison.status)),
                                   std::string(pair.pairedBy()),
                                   pair.isTransposed() ? csvCell(formatShape(pair.transposition())) : ""};
    for (const ArrayPtr& array : {pair.a, pair.b}) {
        cells.push_back(array ? csvCell(printable(array->name)) : "");
        cells.push_back(array ? csvCell(printable(array->typeName())) : "");
        cells.push_back(array ? csvCell(formatShape(array->shape)) : "");
    }
    if (const std::optional<Difference>& found = comparison.difference) {
        cells.insert(cells.end(), {std::to_string(found->differing), std::to_string(found->nonFinite),
                                   maxAbsoluteText(pair, comparison)});
        for (const double figure : {found->finite > 0 ? static_cast<double>(found->maxRelative) : NAN,
                                    found->cosine(), found->rmse(), found->relativeL2()})
            cells.push_back(std::isnan(figure) ? "" : formatFloat(figure));
    }
    cells.resize(std::ranges::count(comparisonCsvHeader(), ','));
    const std::string remark = remarkOn(pair, comparison);
    return fmt::format("{},{}", fmt::join(cells, ","), remark.empty() ? "" : csvCell(printable(remark)));
}

std::string comparisonCsvLine(const Error& problem) {
    return fmt::format(",{}{}{}", statusName(DiffStatus::Unreadable),
                       std::string(std::ranges::count(comparisonCsvHeader(), ',') - 1, ','),
                       csvCell(printable(problem.message())));
}

} // namespace tg
