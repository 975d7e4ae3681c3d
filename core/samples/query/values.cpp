#include "core/samples/query/values.h"

#include "core/array/clock_units.h"
#include "core/array/time_text.h"
#include "core/engine/time_zones.h"

#include <QDateTime>
#include <QRegularExpression>
#include <QTimeZone>

#include <cmath>
#include <set>

namespace tg::query {
namespace {

using Type = Values::Type;

Integer nanosecondsIn(DType dtype) {
    const int64_t tick = nanosecondsPerTick(dtype);
    if (tick == 0)
        fail(ErrorKind::Usage, "{} values cannot be compared", dtypeName(dtype));
    return tick;
}

Type typeOf(DType dtype) {
    switch (dtypeKind(dtype)) {
    case DTypeKind::Bool:
        return Type::Truth;
    case DTypeKind::Float:
        return Type::Real;
    case DTypeKind::String:
        return Type::Text;
    case DTypeKind::Time:
        return dtype < DType::TimeDelta ? Type::Instant : Type::Duration;
    case DTypeKind::Complex:
        fail(ErrorKind::Usage, "complex numbers have no order");
    default:
        return Type::Whole;
    }
}

/// Calls `each` with a place in the result and those in `a` and `b`, of which a constant has but one.
template <typename Each> Values paired(Type type, const Values& a, const Values& b, const Each& each) {
    Values result(type, a.isConstant ? b.size() : a.size());
    result.isConstant = a.isConstant && b.isConstant;
    const size_t stepA = a.isConstant ? 0 : 1;
    const size_t stepB = b.isConstant ? 0 : 1;
    for (size_t i = 0; i < result.size(); ++i)
        each(result, i, i * stepA, i * stepB);
    return result;
}

/// A time without an offset is on the clock of the column's zone.
Integer instantIn(std::string_view text, const std::string& zone) {
    static const QRegularExpression fraction(QStringLiteral(R"((?<=:\d\d)\.(\d{1,9}))"));
    QString iso = QString::fromUtf8(text).trimmed().replace(u' ', u'T');
    const int64_t nanoseconds = fraction.match(iso).captured(1).leftJustified(9, u'0').toLongLong();
    iso.remove(fraction);
    iso += iso.size() == 4 ? u"-01-01"_qs : iso.size() == 7 ? u"-01"_qs : QString();
    // With the mark of UTC, the zone of this machine has no say in which times exist.
    const bool hasOffset = iso.section(u'T', 1).contains(QRegularExpression(QStringLiteral("[-+Z]")));
    QDateTime time = QDateTime::fromString(
        hasOffset ? iso : iso + (iso.contains(u'T') ? u"Z"_qs : u"T00:00Z"_qs), Qt::ISODate);
    if (!time.isValid())
        fail(ErrorKind::Usage, "{} is no time such as '2024-02-29' or '2024-02-29 12:30'", inQuotes(text));
    if (const QTimeZone clock = timeZoneNamed(zone); !hasOffset && clock.isValid())
        time = QDateTime(time.date(), time.time(), clock);
    return Integer{time.toSecsSinceEpoch()} * 1'000'000'000 + nanoseconds;
}

/// A whole number and a unit, as we show a duration or as pandas abbreviates it.
Integer durationIn(std::string_view text) {
    static const QRegularExpression form(QStringLiteral(
        R"(^\s*([-+]?)([0-9]{1,20})\s*(?:(weeks?|W)|(days?|D)|(hours?|h)|(minutes?|min)|(seconds?|s)|)"
        R"((milliseconds?|ms)|(microseconds?|us)|(nanoseconds?|ns))\s*$)"));
    constexpr std::array units{"W", "D", "h", "m", "s", "ms", "us", "ns"};
    const QRegularExpressionMatch match = form.match(QString::fromUtf8(text));
    if (!match.hasMatch())
        fail(ErrorKind::Usage, "{} is no duration such as '90 minutes' or '-2 days'", inQuotes(text));
    // A column of weeks may hold more days than an int64 does.
    Integer count = 0;
    for (const QChar digit : match.capturedView(2))
        count = count * 10 + digit.digitValue();
    const DType unit = *dtypeNamed(fmt::format("timedelta64[{}]", units.at(match.lastCapturedIndex() - 3)));
    return (match.capturedView(1) == u"-" ? -count : count) * nanosecondsIn(unit);
}

/// Makes a time, a duration or a class of `text` if that is what it meets, or else names of the other's
/// classes.
void interpret(Values& text, Values& other) {
    const Categories* classes = other.column && other.isNumeric() ? other.column->categories.get() : nullptr;
    if (text.type != Type::Text)
        return;
    if (other.type == Type::Duration && text.isConstant) {
        text.integers = {durationIn(text.texts[0])};
        text.type = Type::Duration;
    }
    if (other.type == Type::Instant && text.isConstant) {
        text.integers = {instantIn(text.texts[0], other.column ? other.column->timeZone : "")};
        text.type = Type::Instant;
    }
    if (!classes)
        return;
    const auto isNamed = [&](const auto& each) { return each.second == text.texts[0]; };
    if (text.isConstant && std::ranges::none_of(*classes, isNamed))
        fail(ErrorKind::Usage, "there is no class {}", inQuotes(text.texts[0]));
    other.texts.resize(other.size());
    for (size_t i = 0; i < other.size(); ++i) {
        if (other.missing[i] != 0)
            continue;
        const auto code = other.type == Type::Real
                              ? static_cast<int64_t>(std::clamp(other.reals[i], -1e18, 1e18))
                              : static_cast<int64_t>(other.integers[i]);
        const auto name = classes->find(code);
        other.missing[i] = name == classes->end() ? 1 : 0;
        other.texts[i] = name == classes->end() ? std::string_view() : name->second;
    }
    other.type = Type::Text;
}

/// Gives both the same type, or leaves them as they are if they have none in common.
void harmonise(Values& a, Values& b) {
    interpret(a, b);
    interpret(b, a);
    if (!a.isNumeric() || !b.isNumeric())
        return;
    if (a.type != Type::Real && b.type != Type::Real) {
        a.type = b.type = Type::Whole;
        return;
    }
    a = asReal(std::move(a));
    b = asReal(std::move(b));
    for (const auto& [constant, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
        if (constant->isConstant && other->isSingle) {
            constant->reals[0] = static_cast<float>(constant->reals[0]);
            constant->isSingle = true;
        }
    }
}

[[noreturn]] void failMismatch(std::string_view sign, const Values& a, const Values& b) {
    fail(ErrorKind::Usage, "{} does not apply to {} and {}", inQuotes(sign), a.typeName(), b.typeName());
}

template <typename T>
Values comparedAs(std::string_view sign, const Values& a, const Values& b, std::vector<T> Values::*member) {
    // What it gives for less, equal, greater and missing.
    const std::array<int, 4> outcomes{
        sign.starts_with('<') || sign == "!=", sign != "!=" && sign.ends_with('='),
        sign.starts_with('>') || sign == "!=", sign == "!="};
    const T* left = (a.*member).data();
    const T* right = (b.*member).data();
    return paired(Type::Truth, a, b, [&](Values& result, size_t i, size_t inA, size_t inB) {
        const int order = 1 + int{left[inA] > right[inB]} - int{left[inA] < right[inB]};
        result.integers[i] = outcomes[(a.missing[inA] | b.missing[inB]) != 0 ? 3 : order];
    });
}

double realResult(char operation, double a, double b) {
    if (operation == '%' || operation == 'f') {
        const double rest = std::fmod(a, b);
        const double positive = rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
        return operation == '%' ? positive : b == 0 ? a / b : std::round((a - positive) / b);
    }
    return operation == '+'   ? a + b
           : operation == '-' ? a - b
           : operation == '*' ? a * b
           : operation == '/' ? a / b
                              : std::pow(a, b);
}

Integer wholeResult(char operation, Integer a, Integer b) {
    if (operation == '%' || operation == 'f') {
        const Integer rest = a % b != 0 && (a % b < 0) != (b < 0) ? a % b + b : a % b;
        return operation == '%' ? rest : (a - rest) / b;
    }
    Integer result = 0;
    const bool overflows = operation == '+'   ? __builtin_add_overflow(a, b, &result)
                           : operation == '-' ? __builtin_sub_overflow(a, b, &result)
                                              : __builtin_mul_overflow(a, b, &result);
    if (constexpr Integer most = Integer{1} << 120; overflows || result > most || result < -most)
        fail(ErrorKind::OverLimit, "an integer in the expression grows too large");
    return result;
}

} // namespace

Values::Values(Type ownType, size_t count)
    : type(ownType), integers(type == Type::Real || type == Type::Text ? 0 : count),
      reals(type == Type::Real ? count : 0), texts(type == Type::Text ? count : 0), missing(count) {}

Values::Values(const Block& block, int64_t firstRow, int64_t rows, int64_t place)
    : Values(typeOf(block.dtype), rows) {
    const int64_t width = elementCount({block.shape.begin() + 1, block.shape.end()});
    const auto positionOf = [&](int64_t row) { return (firstRow + row) * width + place; };
    isSingle = type == Type::Real && dtypeSize(block.dtype) <= 4;
    for (int64_t row = 0; row < rows && block.validity.size() > 0; ++row)
        missing[row] = block.isMissing(positionOf(row)) ? 1 : 0;
    if (type == Type::Text) {
        for (int64_t row = 0; row < rows; ++row)
            texts[row] = block.stringAt(positionOf(row));
        return;
    }
    const Integer unit = type >= Type::Instant ? nanosecondsIn(block.dtype) : 1;
    visitNumeric(block.dtype, [&]<typename T>(T) {
        const std::span<const T> stored = block.values<T>();
        for (int64_t row = 0; row < rows; ++row) {
            const T value = stored[positionOf(row)];
            if constexpr (std::is_integral_v<T>) {
                integers[row] = +value;
            } else if constexpr (std::is_same_v<T, Ticks>) {
                integers[row] = value.count * unit;
                missing[row] |= value.isNaT() ? 1 : 0;
            } else if constexpr (!isComplex<T>) {
                if constexpr (isSmallFloat<T>)
                    reals[row] = floatOf(block.dtype, value);
                else
                    reals[row] = value;
                missing[row] |= std::isnan(reals[row]) ? 1 : 0;
            }
        }
    });
}

std::string_view Values::typeName() const {
    constexpr std::array inEnumOrder{"conditions", "numbers", "numbers", "text", "times", "durations"};
    return inEnumOrder.at(static_cast<size_t>(type));
}

Values compared(std::string_view sign, Values a, Values b) {
    if (sign != "==" && sign != "!=" && (a.type == Type::Text) != (b.type == Type::Text) &&
        (a.isNumeric() || b.isNumeric()))
        failMismatch(sign, a, b); // Classes have names, but are not in the order of those.
    harmonise(a, b);
    if (a.type != b.type)
        failMismatch(sign, a, b);
    return a.type == Type::Real   ? comparedAs(sign, a, b, &Values::reals)
           : a.type == Type::Text ? comparedAs(sign, a, b, &Values::texts)
                                  : comparedAs(sign, a, b, &Values::integers);
}

Values calculated(std::string_view sign, Values a, Values b) {
    if (!a.isNumeric() || !b.isNumeric())
        failMismatch(sign, a, b);
    const char operation = sign == "//" ? 'f' : sign == "**" ? '^' : sign[0];
    const bool dividesByZero =
        (operation == 'f' || operation == '%') && std::ranges::count(b.integers, 0) > 0;
    harmonise(a, b);
    if (a.type == Type::Whole && operation != '/' && operation != '^' && !dividesByZero)
        return paired(Type::Whole, a, b, [&](Values& result, size_t i, size_t inA, size_t inB) {
            result.missing[i] = a.missing[inA] | b.missing[inB];
            result.integers[i] =
                result.missing[i] != 0 ? 0 : wholeResult(operation, a.integers[inA], b.integers[inB]);
        });
    const bool isSingle = a.isSingle && b.isSingle;
    a = asReal(std::move(a));
    b = asReal(std::move(b));
    Values values = paired(Type::Real, a, b, [&](Values& result, size_t i, size_t inA, size_t inB) {
        const double exact = realResult(operation, a.reals[inA], b.reals[inB]);
        result.reals[i] = isSingle ? static_cast<float>(exact) : exact;
        result.missing[i] = a.missing[inA] | b.missing[inB] | (std::isnan(exact) ? 1 : 0);
    });
    values.isSingle = isSingle;
    return values;
}

Values containedIn(Values values, std::vector<Values> constants) {
    Values result(Type::Truth, values.size());
    result.isConstant = values.isConstant;
    // Each type is looked up among its own, as integers must not pass through floats.
    std::map<Type, std::pair<Values, std::vector<Values>>> byType;
    for (Values& constant : constants) {
        Values sample(values.type, 0);
        sample.isSingle = values.isSingle;
        sample.column = values.column;
        const Values given = constant;
        harmonise(sample, constant);
        if (sample.type != constant.type)
            failMismatch("in", values, constant);
        if (!byType.contains(constant.type)) {
            Values first = given;
            Values alike = values;
            harmonise(alike, first);
            byType.emplace(constant.type, std::pair(std::move(alike), std::vector<Values>()));
        }
        byType.at(constant.type).second.push_back(std::move(constant));
    }
    for (const auto& [type, both] : byType) {
        const auto mark = [&, &both = both]<typename T>(std::vector<T> Values::*member) {
            std::set<T> wanted;
            for (const Values& constant : both.second) {
                if (constant.missing[0] == 0)
                    wanted.insert((constant.*member)[0]);
            }
            for (size_t i = 0; i < result.size(); ++i)
                result.integers[i] |=
                    both.first.missing[i] == 0 && wanted.contains((both.first.*member)[i]) ? 1 : 0;
        };
        type == Type::Real   ? mark(&Values::reals)
        : type == Type::Text ? mark(&Values::texts)
                             : mark(&Values::integers);
    }
    return result;
}

Values combined(std::string_view sign, const Values& a, const Values& b) {
    if (a.type != Type::Truth || b.type != Type::Truth)
        failMismatch(sign, a, b);
    const int needed = sign == "and" ? 2 : 1;
    return paired(Type::Truth, a, b, [&](Values& result, size_t i, size_t inA, size_t inB) {
        const int holding = (static_cast<int>(a.integers[inA]) & ~a.missing[inA]) +
                            (static_cast<int>(b.integers[inB]) & ~b.missing[inB]);
        result.integers[i] = holding >= needed ? 1 : 0;
    });
}

Values asReal(Values values) {
    if (values.type == Type::Real)
        return values;
    values.reals.resize(values.size());
    std::ranges::transform(values.integers, values.reals.begin(), [](Integer whole) {
        const auto narrow = static_cast<int64_t>(whole); // Which converts far more quickly.
        return narrow == whole ? static_cast<double>(narrow) : static_cast<double>(whole);
    });
    values.type = Type::Real;
    return values;
}

void requireType(const Values& values, bool fits, std::string_view operation) {
    if (!fits)
        fail(ErrorKind::Usage, "{} does not apply to {}", inQuotes(operation), values.typeName());
}

} // namespace tg::query
