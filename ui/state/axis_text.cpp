#include "ui/state/axis_text.h"

#include "core/array/time_text.h"
#include "core/engine/slicer.h"
#include "core/render/named_axes.h"
#include "core/work/job.h"
#include "ui/support/text.h"

#include <QObject>
#include <QRegularExpression>
#include <QStringList>

#include <chrono>

namespace tg::ui {
namespace {

/// For each of `timeUnits`. Months and years have their mean lengths.
constexpr std::array<long double, timeUnits.size()> unitSeconds{
    1, 31'556'952, 2'629'746, 604'800, 86'400, 3600, 60, 1, 1e-3L, 1e-6L, 1e-9L, 1e-12L, 1e-15L, 1e-18L};
constexpr size_t unitOfDays = 4;

size_t timeUnitNumber(DType dtype) {
    return std::ranges::find(timeUnits, timeUnitOf(dtype)) - timeUnits.begin();
}

DType withTimeUnit(DType dtype, size_t unit) {
    const DType first = dtype < DType::TimeDelta ? DType::DateTime : DType::TimeDelta;
    return static_cast<DType>(static_cast<size_t>(first) + unit);
}

QString briefTime(Ticks time, DType dtype) {
    size_t unit = timeUnitNumber(dtype);
    for (; unit > unitOfDays && !time.isNaT(); --unit) {
        const int64_t ratio = std::llround(unitSeconds[unit - 1] / unitSeconds[unit]);
        if (time.count % ratio != 0)
            break;
        time.count /= ratio;
    }
    return readableDate(shownText(formatTime(time, withTimeUnit(dtype, unit))));
}

/// What was typed, among the coordinates. A date such as "2020-02" is a period, and a number only a point.
struct SoughtSpan {
    long double start = 0;
    long double end = 0;
};

std::optional<SoughtSpan> typedDate(const QString& typed, DType dtype) {
    using namespace std::chrono;
    static const QRegularExpression form(
        uR"(\A(-?\d{4})(?:-(\d\d?)(?:-(\d\d?)(?:[T ](\d\d?)(?::(\d\d)(?::(\d\d(?:\.\d+)?))?)?)?)?)?\z)"_qs);
    const QRegularExpressionMatch parts = form.match(typed);
    if (!parts.hasMatch())
        return std::nullopt;
    const auto field = [&](int n, int usual) {
        return parts.hasCaptured(n) ? parts.captured(n).toInt() : usual;
    };
    const year_month_day date{year(field(1, 0)), month(field(2, 1)), day(field(3, 1))};
    if (!date.ok() || field(4, 0) > 23 || field(5, 0) > 59)
        return std::nullopt;
    const auto secondsTo = [](year_month_day to) {
        return 86'400.0L * sys_days(to).time_since_epoch().count();
    };
    const size_t unit = timeUnitNumber(dtype);
    const long double start =
        secondsTo(date) + 3600 * field(4, 0) + 60 * field(5, 0) + parts.captured(6).toDouble();
    if (unitSeconds[unit] >= unitSeconds[2]) {
        const long double count =
            unit == 1 ? field(1, 0) - 1970 : 12 * (field(1, 0) - 1970) + field(2, 1) - 1;
        return SoughtSpan{count, count};
    }
    const int finest = parts.lastCapturedIndex();
    const long double end = finest <= 2 ? secondsTo(date + months(finest == 1 ? 12 : 1))
                                        : start + std::array{86'400, 3600, 60, 0}[finest - 3];
    const auto countOf = [&](long double time) {
        return unitSeconds[unit] < 1 ? std::round(time * std::round(1 / unitSeconds[unit]))
                                     : time / unitSeconds[unit];
    };
    return SoughtSpan{countOf(start), countOf(end)};
}

/// "6 hours" or "6 h".
std::optional<SoughtSpan> typedDuration(const QString& typed, DType dtype) {
    static const QRegularExpression form(uR"(\A(-?[\d.,]+) *([A-Za-z]+)\z)"_qs);
    const QRegularExpressionMatch parts = form.match(typed);
    const double count = typedNumber(parts.captured(1));
    for (size_t unit = 1; unit < timeUnits.size() && std::isfinite(count); ++unit) {
        const QString word = shownText(formatTime({1}, withTimeUnit(dtype, unit))).section(u' ', 1);
        if (const QString given = parts.captured(2);
            given == shownText(timeUnits[unit]) || (given.size() > 2 && word.startsWith(given))) {
            const long double value = count * unitSeconds[unit] / unitSeconds[timeUnitNumber(dtype)];
            return SoughtSpan{value, value};
        }
    }
    return std::nullopt;
}

/// "45.2", "850 hPa" or "30°S".
std::optional<SoughtSpan> typedQuantity(QString typed, const std::string& unit) {
    if (const QString own = shownText(unit); !own.isEmpty() && !own[0].isDigit() && typed.endsWith(own))
        typed.chop(own.size());
    int sign = 1;
    if (const Degrees degrees = degreesIn(unit); degrees != Degrees::None && !typed.isEmpty()) {
        const qsizetype side =
            QString(degrees == Degrees::North ? "NS" : "EW").indexOf(typed.back().toUpper());
        typed.chop(side >= 0 ? 1 : 0);
        typed.remove(u'°');
        sign = side == 1 ? -1 : 1;
    }
    bool isWhole = false;
    const long double whole = typed.toLongLong(&isWhole); // A double would round a long one.
    const long double value = sign * (isWhole ? whole : typedNumber(typed));
    return std::isfinite(value) ? std::optional(SoughtSpan{value, value}) : std::nullopt;
}

bool areReals(DType dtype) {
    const DTypeKind kind = dtypeKind(dtype);
    return kind != DTypeKind::String && kind != DTypeKind::Bool && kind != DTypeKind::Complex;
}

/// The position for which `rank` gives the lowest number. Nothing if all are NaN.
std::optional<int64_t>
bestPosition(const Array& coordinates, const Range& range, Job& job,
             const std::function<std::vector<long double>(const Block&, int64_t)>& rank) {
    constexpr int64_t run = 65'536;
    std::optional<int64_t> best;
    long double lowest = INFINITY;
    for (int64_t first = 0; first < range.count; first += run) {
        job.checkCancelled();
        const Block block =
            readBox(coordinates, {range.part(first, std::min(run, range.count - first))}, job);
        for (int64_t position = first; const long double each : rank(block, first)) {
            if (each < lowest)
                std::tie(best, lowest) = std::pair(position, each);
            ++position;
        }
    }
    return best;
}

} // namespace

const Axis* meaningOf(const Array& array, int axis) {
    const bool isKnown = axis >= 0 && axis < std::ssize(array.axes) && !array.axes[axis].isOfRecords;
    return isKnown && (!array.axes[axis].name.empty() || array.axes[axis].coordinates) ? &array.axes[axis]
                                                                                       : nullptr;
}

QString axisName(const Array& array, int axis) {
    const Axis* meaning = meaningOf(array, axis);
    return meaning && !meaning->name.empty() ? shownText(meaning->name) : QObject::tr("axis %1").arg(axis);
}

QString longNameOf(const Array& array) {
    constexpr size_t longest = 300;
    const std::optional<AttributeValue> name = array.attributes.find("long_name");
    return name ? shownText(name->string().value_or("").substr(0, longest)) : QString();
}

QString nameWithUnit(const QString& name, const std::string& unit) {
    const bool isPlain = unit.empty() || unit == "1" || degreesIn(unit) != Degrees::None;
    return isPlain ? name : name + " (" + shownText(unit) + ")";
}

QString valueTitle(const Array& array) {
    const QString longName = longNameOf(array);
    if (array.unit.empty() || array.unit == "1")
        return longName;
    return (longName.isEmpty() ? shownText(array.name) : longName) + " (" + shownText(array.unit) + ")";
}

QString followedByUnit(const QString& number, const std::string& unit) {
    return unit.empty() || unit == "1" || number.contains(u'°') ? number : number + u' ' + shownText(unit);
}

QString withHemisphere(const QString& number, const std::string& unit) {
    const Degrees degrees = degreesIn(unit);
    bool isNumber = false;
    const double value = number.toDouble(&isNumber);
    if (degrees == Degrees::None || !isNumber || !std::isfinite(value))
        return number;
    const QString size = number.mid(number.startsWith(u'-') ? 1 : 0) + u'°';
    if (value == 0 || (degrees == Degrees::East && std::abs(value) == 180))
        return size;
    return size + QString(degrees == Degrees::North ? "NS" : "EW").at(value < 0 ? 1 : 0);
}

QString readableDate(QString date) {
    if (date == u"NaT" || !date.contains(u'T'))
        return date;
    return date.replace(u'T', u' ') + (date.contains(u':') ? "" : ":00");
}

QString coordinateText(const Block& coordinates, int64_t position, const std::string& unit) {
    constexpr size_t longest = 300;
    const DTypeKind kind = dtypeKind(coordinates.dtype);
    if (kind == DTypeKind::Time)
        return briefTime({coordinates.values<int64_t>()[position]}, coordinates.dtype);
    if (kind == DTypeKind::String) {
        const std::string_view text = coordinates.stringAt(position);
        return shownText(text.substr(0, longest)) + (text.size() > longest ? "…" : "");
    }
    // Without the last digits, in which evenly spaced doubles differ from the round numbers that were meant.
    QString text = coordinates.dtype == DType::Float64
                       ? QString::number(coordinates.values<double>()[position], 'g',
                                         degreesIn(unit) == Degrees::None ? 14 : 9)
                       : shownText(coordinates.textAt(position));
    text.chop(text.endsWith(".0") ? 2 : 0);
    return withHemisphere(text, unit);
}

QString readCoordinate(const Array& array, int axis, int64_t index, Job& job) {
    const Axis* meaning = meaningOf(array, axis);
    if (!meaning || !meaning->coordinates)
        return QString::number(index);
    const Result<Block> value =
        attempt([&] { return readBox(*meaning->coordinates, {Range::only(index)}, job); });
    return value ? followedByUnit(coordinateText(*value, 0, meaning->unit), meaning->unit)
                 : QObject::tr("index %1").arg(index);
}

QString describePlace(const Array& array, const Box& box, Job& job) {
    QStringList terms;
    for (int axis = 0; axis < std::ssize(box); ++axis) {
        if (meaningOf(array, axis) && box[axis].count == 1)
            terms << axisName(array, axis) + " = " + readCoordinate(array, axis, box[axis].start, job);
    }
    return terms.join(", ");
}

int64_t findCoordinate(const Axis& axis, const Range& range, int64_t from, const QString& typed, Job& job) {
    const DType dtype = axis.coordinates->dtype;
    const QString trimmed = typed.trimmed();
    // An exact match first, and then one that differs in case or in the spaces around it.
    const auto rankTexts = [&](const Block& block, int64_t first) {
        std::vector<long double> ranks(block.count(), NAN);
        for (int64_t i = 0; i < block.count(); ++i) {
            const QString text = coordinateText(block, i, axis.unit);
            const long double steps = first + i - from + (first + i > from ? 0 : range.count);
            if (text.trimmed().compare(trimmed, Qt::CaseInsensitive) == 0)
                ranks[i] = text == typed ? steps : steps + range.count;
        }
        return ranks;
    };
    const bool isTime = dtypeKind(dtype) == DTypeKind::Time;
    const std::optional<SoughtSpan> sought = !isTime                    ? typedQuantity(trimmed, axis.unit)
                                             : dtype < DType::TimeDelta ? typedDate(trimmed, dtype)
                                                                        : typedDuration(trimmed, dtype);
    if (const std::vector<std::string>& notes = axis.coordinates->notes;
        areReals(dtype) && !sought && !isTime && !notes.empty())
        fail(ErrorKind::Usage, "{} is not a number, which this axis needs: {}", inQuotes(typed.toStdString()),
             notes.front());
    if (areReals(dtype) && !sought)
        fail(ErrorKind::Usage, "{} is not {}", inQuotes(typed.toStdString()),
             !isTime                    ? "a number"
             : dtype < DType::TimeDelta ? "a date such as 2020-02-01 or 2020-02-01 06:00"
                                        : "a duration such as 6 hours");
    // The first inside the period, and else the nearest. Longitudes go round.
    const auto rankNumbers = [&, wraps = degreesIn(axis.unit) == Degrees::East](const Block& block, int64_t) {
        std::vector<long double> ranks = realsIn(block);
        for (long double& value : ranks) {
            const long double ahead = value - sought->start;
            value = ahead >= 0 && value < sought->end
                        ? value - sought->end
                        : std::abs(wraps ? std::remainder(ahead, 360.0L) : ahead);
        }
        return ranks;
    };
    const std::optional<int64_t> best = areReals(dtype)
                                            ? bestPosition(*axis.coordinates, range, job, rankNumbers)
                                            : bestPosition(*axis.coordinates, range, job, rankTexts);
    if (!best)
        fail(ErrorKind::Usage, "the axis {} has no {}", inQuotes(axis.name), inQuotes(typed.toStdString()));
    return *best;
}

std::vector<long double> realsIn(const Block& block) {
    if (!areReals(block.dtype))
        return {};
    if (const bool isTime = dtypeKind(block.dtype) == DTypeKind::Time;
        isTime || block.dtype == DType::Int64) {
        std::vector<long double> reals;
        for (const int64_t count : block.values<int64_t>())
            reals.push_back(isTime && Ticks{count}.isNaT() ? NAN : static_cast<long double>(count));
        return reals;
    }
    if (block.dtype == DType::UInt64)
        return {block.values<uint64_t>().begin(), block.values<uint64_t>().end()};
    std::vector<double> doubles(block.count());
    toDoubles(block.dtype, block.data.data(), doubles);
    return {doubles.begin(), doubles.end()};
}

} // namespace tg::ui
