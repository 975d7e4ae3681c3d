#include "core/analysis/scan/overview.h"

#include "core/text/csv_text.h"
#include "core/text/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace tg {

std::optional<double> Findings::sparsity() const {
    if (!statistics || statistics->finite + statistics->nan + statistics->inf == 0)
        return std::nullopt;
    return static_cast<double>(statistics->zeros) / static_cast<double>(statistics->count);
}

bool Findings::isConstant() const {
    return statistics && statistics->count > 1 && statistics->finite == statistics->count &&
           statistics->min == statistics->max;
}

std::string overviewCsvHeader() {
    return "name,dtype,shape,count,bytes,nan,inf,zeros,sparsity,min,max,mean,std,histogram,error";
}

std::string overviewCsvLine(const Array& array, const Shape& shape, const Findings* findings) {
    const int64_t count = elementCount(shape);
    const int64_t itemSize = array.problem() ? 0 : dtypeSize(array.dtype);
    std::vector<std::string> cells{csvCell(printable(array.name)), csvCell(printable(array.typeName())),
                                   csvCell(formatShape(shape)), std::to_string(count),
                                   itemSize > 0 ? std::to_string(checkedMultiply(count, itemSize)) : ""};
    if (const Statistics* figures = findings ? findings->figures() : nullptr) {
        const std::optional<double> sparsity = findings->sparsity();
        cells.insert(cells.end(), {std::to_string(figures->nan), std::to_string(figures->inf),
                                   std::to_string(figures->zeros), sparsity ? formatFloat(*sparsity) : ""});
    }
    if (const Statistics* figures = findings ? findings->finiteFigures() : nullptr) {
        const DType printed = dtypeKind(array.dtype) == DTypeKind::Time ? DType::Int64 : array.dtype;
        cells.insert(cells.end(), {formatExtreme(figures->min, printed), formatExtreme(figures->max, printed),
                                   formatFloat(figures->mean()), formatFloat(figures->standardDeviation()),
                                   fmt::to_string(fmt::join(findings->histogram, " "))});
    }
    cells.resize(std::ranges::count(overviewCsvHeader(), ','));
    const bool hasFailed = findings && !findings->statistics;
    cells.push_back(!findings   ? "not read"
                    : hasFailed ? csvCell(printable(findings->statistics.error().message()))
                                : "");
    return fmt::to_string(fmt::join(cells, ","));
}

std::string overviewCsvLine(const Error& problem) {
    return std::string(std::ranges::count(overviewCsvHeader(), ','), ',') +
           csvCell(printable(problem.message()));
}

} // namespace tg
