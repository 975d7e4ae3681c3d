#include "core/analysis/statistics/statistics_json.h"

namespace tg {

JsonMembers figuresOf(const Statistics& statistics, DType dtype, bool forJson) {
    // In JSON a float32 is widened, so that a reader of doubles gets the very value.
    DType printed = forJson && dtypeKind(dtype) == DTypeKind::Float ? DType::Float64 : dtype;
    if (forJson && dtypeKind(dtype) == DTypeKind::Time)
        printed = DType::Int64;
    const auto ifAny = [&](const std::string& text) { return statistics.finite > 0 ? text : "null"; };
    return {{"count", std::to_string(statistics.count)},
            {"nan", std::to_string(statistics.nan)},
            {"inf", std::to_string(statistics.inf)},
            {"zeros", std::to_string(statistics.zeros)},
            {"min", ifAny(formatExtreme(statistics.min, printed))},
            {"max", ifAny(formatExtreme(statistics.max, printed))},
            {"mean", ifAny(jsonNumber(statistics.mean()))},
            {"std", ifAny(jsonNumber(statistics.standardDeviation()))}};
}

JsonMembers statisticsAsJson(const Array& array, const Statistics& statistics) {
    JsonMembers members = figuresOf(statistics, array.dtype, true);
    members.insert(members.begin(), {"name", jsonString(array.name)});
    members.emplace_back("missing", std::to_string(statistics.missing));
    return members;
}

} // namespace tg
