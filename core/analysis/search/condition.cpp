#include "core/analysis/search/condition.h"

#include "core/text/text.h"

#include <QByteArray>

#include <charconv>
#include <cmath>
#include <limits>

namespace tg {
namespace {

constexpr WideFloat infinity = std::numeric_limits<WideFloat>::infinity();
constexpr WideFloat largest = std::numeric_limits<WideFloat>::max();
constexpr Condition nothing{infinity, -infinity};

} // namespace

Threshold Threshold::parse(std::string_view text) {
    QByteArray number = QByteArray(text.data(), std::ssize(text)).trimmed();
    if (number.startsWith('+') && !number.startsWith("+-"))
        number.remove(0, 1);
    const auto read = [&](auto& value) {
        const auto [end, error] = std::from_chars(number.cbegin(), number.cend(), value);
        return error == std::errc() && end == number.cend() && !std::isnan(value);
    };
    WideFloat wide = 0;
    if (!read(wide))
        fail(ErrorKind::Usage, "{} is not a number such as 100, -0.5 or 1e30", inQuotes(text));
    double nearest = 0;
    const bool isWhole = number.indexOf('.') < 0 && number.toLower().indexOf('e') < 0;
    return {isWhole || !read(nearest) ? wide : nearest, wide};
}

Condition Condition::nan() {
    return {.low = -infinity, .high = infinity, .isInverted = true};
}

Condition Condition::inf() {
    return {.low = infinity, .high = infinity, .ignoresSign = true};
}

Condition Condition::notFinite() {
    return {.low = -largest, .high = largest, .isInverted = true};
}

bool Condition::holds(WideFloat value) const {
    const WideFloat compared = ignoresSign ? std::abs(value) : value;
    return (compared >= low && compared <= high) != isInverted;
}

std::optional<int64_t> Condition::countFrom(const Statistics& statistics) const {
    const bool isInside = statistics.min >= low && statistics.max <= high;
    const bool isApart = statistics.max < low || statistics.min > high;
    if ((statistics.finite > 0 && !isInside && !isApart) ||
        (statistics.inf > 0 && holds(infinity) != holds(-infinity)))
        return std::nullopt;
    return (holds(statistics.min) ? statistics.finite : 0) + (holds(infinity) ? statistics.inf : 0) +
           (isInverted ? statistics.nan : 0);
}

void Extremes::widen(const Statistics& statistics) {
    if (statistics.finite > 0)
        *this = {std::min(min, statistics.min), std::max(max, statistics.max)};
}

Condition Query::conditionFor(DType dtype, const Extremes& scope) const {
    const bool isFloat = dtypeKind(dtype) == DTypeKind::Float || dtypeKind(dtype) == DTypeKind::Complex;
    const WideFloat bound = isFloat ? threshold.forFloats : threshold.forIntegers;
    // Every value of every dtype is a WideFloat, so none lies between the bound and its neighbour.
    switch (kind) {
    case Kind::NotFinite:
        return Condition::notFinite();
    case Kind::NaN:
        return Condition::nan();
    case Kind::Inf:
        return Condition::inf();
    case Kind::Above:
        return bound == infinity ? nothing : Condition{std::nextafter(bound, infinity), infinity};
    case Kind::Below:
        return bound == -infinity ? nothing : Condition{-infinity, std::nextafter(bound, -infinity)};
    default:
        return scope.min > scope.max ? nothing
                                     : Condition::equalTo(kind == Kind::Minimum ? scope.min : scope.max);
    }
}

} // namespace tg
