#include "core/samples/query/filter.h"

#include "core/samples/query/plain_comparison.h"
#include "core/samples/samples.h"

#include <QRegularExpression>

#include <charconv>
#include <cmath>

namespace tg::query {
namespace {

Values constantOf(const Expression& literal) {
    using enum Values::Type;
    const std::string& text = literal.text;
    const size_t firstDigit = text.starts_with('-') ? 1 : 0;
    const bool isWhole =
        text.size() < 36 && text.find_first_not_of("0123456789", firstDigit) == std::string::npos;
    Values constant(literal.kind == Expression::Kind::Text    ? Text
                    : literal.kind == Expression::Kind::Truth ? Truth
                    : isWhole                                 ? Whole
                                                              : Real,
                    1);
    constant.isConstant = true;
    if (constant.type == Text) {
        constant.texts[0] = text;
    } else if (constant.type == Truth) {
        constant.integers[0] = text == "True" ? 1 : 0;
    } else if (constant.type == Whole) {
        for (const char digit : text.substr(firstDigit))
            constant.integers[0] = constant.integers[0] * 10 + (firstDigit == 0 ? digit - '0' : '0' - digit);
    } else if (const auto [end, fault] =
                   std::from_chars(text.data(), text.data() + text.size(), constant.reals[0]);
               fault != std::errc() || end != text.data() + text.size()) {
        fail(ErrorKind::Usage, "{} is no number; put such a name in `backticks`", inQuotes(text));
    }
    return constant;
}

Values truthsOf(const Values& values, const std::function<bool(size_t)>& holds) {
    Values truths(Values::Type::Truth, values.size());
    truths.isConstant = values.isConstant;
    for (size_t i = 0; i < truths.size(); ++i)
        truths.integers[i] = holds(i) ? 1 : 0;
    return truths;
}

/// What is missing stays so, and then passes neither a condition nor its opposite, as pandas' NA does.
Values negated(Values values) {
    requireType(values, values.type == Values::Type::Truth, "not");
    for (Integer& truth : values.integers)
        truth ^= 1;
    return values;
}

Values ofText(const std::string& method, const Values& values, const Values& pattern) {
    requireType(values, values.type == Values::Type::Text, method);
    if (pattern.type != Values::Type::Text || !pattern.isConstant)
        fail(ErrorKind::Usage, "{} takes a string in quotes", method);
    const std::string_view part = pattern.texts[0];
    const QRegularExpression regular(QString::fromUtf8(part), QRegularExpression::UseUnicodePropertiesOption);
    const bool isRegular = method == "str.contains" && part.find_first_of(R"(\.^$*+?{}[]|())") != part.npos;
    if (isRegular && !regular.isValid())
        fail(ErrorKind::Usage, "{} is no regular expression: {}", inQuotes(part),
             regular.errorString().toStdString());
    return truthsOf(values, [&](size_t i) {
        const std::string_view text = values.texts[i];
        return values.missing[i] == 0 && (isRegular ? QString::fromUtf8(text).contains(regular)
                                          : method == "str.startswith" ? text.starts_with(part)
                                          : method == "str.endswith"   ? text.ends_with(part)
                                                                       : text.find(part) != text.npos);
    });
}

Values lengthsOf(const Values& values) {
    requireType(values, values.type == Values::Type::Text, "str.len");
    Values lengths(Values::Type::Whole, values.size());
    std::ranges::transform(values.texts, lengths.integers.begin(), characterCount);
    lengths.missing = values.missing;
    lengths.isConstant = values.isConstant;
    return lengths;
}

/// Nothing if there is no such function.
std::optional<Values> ofNumbers(const std::string& name, Values values) {
    static const std::map<std::string, double (*)(double)> functions{
        {"abs", [](double x) { return std::abs(x); }},     {"negative", [](double x) { return -x; }},
        {"positive", [](double x) { return x; }},          {"sqrt", [](double x) { return std::sqrt(x); }},
        {"exp", [](double x) { return std::exp(x); }},     {"log", [](double x) { return std::log(x); }},
        {"log10", [](double x) { return std::log10(x); }}, {"floor", [](double x) { return std::floor(x); }},
        {"ceil", [](double x) { return std::ceil(x); }}};
    const auto function = functions.find(name);
    if (function == functions.end())
        return std::nullopt;
    requireType(values, values.isNumeric(), name == "negative" ? "-" : name == "positive" ? "+" : name);
    values.column = nullptr;
    if (values.type != Values::Type::Real && (name == "abs" || name == "negative" || name == "positive")) {
        values.type = Values::Type::Whole;
        for (Integer& whole : values.integers)
            whole = name == "negative" || (name == "abs" && whole < 0) ? -whole : whole;
        return values;
    }
    values = asReal(std::move(values));
    for (size_t i = 0; i < values.size(); ++i) {
        const double exact = function->second(values.reals[i]);
        values.reals[i] = values.isSingle ? static_cast<float>(exact) : exact;
        values.missing[i] |= std::isnan(exact) ? 1 : 0;
    }
    return values;
}

} // namespace

/// Of some of the rows that have been read.
class Filter::Evaluation {
public:
    Evaluation(const Filter& filter, const std::vector<Block>& blocks, int64_t firstSample, const Range& part)
        : m_filter(filter), m_blocks(blocks), m_firstSample(firstSample), m_part(part) {}

    Values of(const Expression& expression) const {
        try {
            return expression.kind == Expression::Kind::Operation
                       ? ofOperation(expression.text, expression.operands)
                       : ofLeaf(expression);
        } catch (const ExpressionError&) {
            throw;
        } catch (const Error& error) {
            if (error.kind() != ErrorKind::Usage)
                throw;
            throw ExpressionError(expression.position, error.message());
        }
    }

    /// 1 where a condition holds, and 0 where it does not or is missing. Its types have been checked. The
    /// usual comparisons of numbers, and the logic between conditions, need no Values, which is several times
    /// quicker.
    void mark(const Expression& condition, std::span<uint8_t> marks) const {
        if (condition.kind == Expression::Kind::Operation &&
            markPlainly(condition.text, condition.operands, marks))
            return;
        const Values truths = of(condition);
        for (size_t i = 0; i < marks.size(); ++i) {
            const size_t at = truths.isConstant ? 0 : i;
            marks[i] = truths.integers[at] != 0 && truths.missing[at] == 0 ? 1 : 0;
        }
    }

private:
    using Operands = std::vector<Expression>;

    static bool isNumber(const Expression& expression) {
        return expression.kind == Expression::Kind::Number ||
               (expression.kind == Expression::Kind::Operation && expression.text == "negative" &&
                isNumber(expression.operands.at(0)));
    }

    /// Null unless it names a column.
    const Block* blockOf(const Expression& name) const {
        const auto place = m_filter.m_places.find(name.text);
        return name.kind == Expression::Kind::Name && place != m_filter.m_places.end()
                   ? &m_blocks[place->second]
                   : nullptr;
    }

    bool markComparison(std::string_view sign, const Expression& left, const Expression& right,
                        std::span<uint8_t> marks) const {
        const Block* first = blockOf(left);
        const Block* second = blockOf(right);
        if (first && second)
            return comparePlainly(sign, {first}, {second}, m_part.start, marks);
        if ((!first && !second) || !isNumber(first ? right : left))
            return false;
        const Values number = of(first ? right : left);
        return comparePlainly(sign, {first, first ? nullptr : &number}, {second, second ? nullptr : &number},
                              m_part.start, marks);
    }

    /// False if it takes Values after all.
    bool markPlainly(const std::string& name, const Operands& operands, std::span<uint8_t> marks) const {
        constexpr size_t longestList = 16;
        if (operands.size() != (name == "between" ? 3 : 2))
            return false;
        if (name.find_first_not_of("<=>!") == std::string::npos)
            return markComparison(name, operands[0], operands[1], marks);
        std::vector<uint8_t> others(marks.size());
        if (name == "and" || name == "or") {
            mark(operands[0], marks);
            mark(operands[1], others);
            combineMarks(name == "and", marks, others);
            return true;
        }
        if (name == "between") {
            const bool isPlain = markComparison(">=", operands[0], operands[1], marks) &&
                                 markComparison("<=", operands[0], operands[2], others);
            combineMarks(true, marks, others);
            return isPlain;
        }
        const Operands& items = operands[1].operands;
        if ((name != "in" && name != "not in") || operands[1].kind != Expression::Kind::List ||
            items.size() > longestList)
            return false;
        std::ranges::fill(marks, name == "in" ? 0 : 1);
        return std::ranges::all_of(items, [&](const Expression& item) {
            const bool isPlain = markComparison(name == "in" ? "==" : "!=", operands[0], item, others);
            combineMarks(name != "in", marks, others);
            return isPlain;
        });
    }

    Values ofLeaf(const Expression& leaf) const {
        if (leaf.kind == Expression::Kind::List)
            fail(ErrorKind::Usage, "a list must follow 'in'");
        if (leaf.kind != Expression::Kind::Name ||
            (leaf.text == "inf" && !m_filter.m_places.contains(leaf.text)))
            return constantOf(leaf);
        if (!m_filter.m_places.contains(leaf.text)) {
            Values indices(Values::Type::Whole, m_part.count);
            for (int64_t i = 0; i < m_part.count; ++i)
                indices.integers[i] = m_firstSample + m_part.at(i);
            return indices;
        }
        if (const int64_t width = widthOf(leaf); width != 1)
            fail(ErrorKind::Usage,
                 "{0} has {1} values for each sample; take one, as in {2}[0] or {2}.argmax()",
                 inQuotes(leaf.text), formatCount(width), printable(leaf.text));
        return columnAt(leaf, 0);
    }

    int64_t widthOf(const Expression& name) const {
        if (name.kind != Expression::Kind::Name || !m_filter.m_places.contains(name.text))
            fail(ErrorKind::Usage, "this applies to the name of a column");
        return sampleValues(*m_filter.m_columns[m_filter.m_places.at(name.text)]);
    }

    Values columnAt(const Expression& name, int64_t place) const {
        const size_t column = m_filter.m_places.at(name.text);
        Values values(m_blocks[column], m_part.start, m_part.count, place);
        values.column = m_filter.m_columns[column].get();
        return values;
    }

    Values element(const Expression& name, const Values& index) const {
        const int64_t width = widthOf(name);
        if (!index.isConstant || index.type != Values::Type::Whole || index.integers[0] < -width ||
            index.integers[0] >= width)
            fail(ErrorKind::Usage, "the index must be a whole number below {}", width);
        return columnAt(name, (static_cast<int64_t>(index.integers[0]) + width) % width);
    }

    /// The largest or smallest of each sample's values, or its place. It is missing if any of them is.
    Values extreme(const Expression& name, const std::string& method) const {
        const int64_t width = widthOf(name);
        if (width == 0)
            fail(ErrorKind::Usage, "{} has no values", inQuotes(name.text));
        Values best = columnAt(name, 0);
        requireType(best, best.isNumeric(), method);
        Values places(Values::Type::Whole, best.size());
        for (int64_t place = 1; place < width && best.size() > 0; ++place) {
            const Values next = columnAt(name, place);
            const Values isBetter = compared(method.ends_with("max") ? ">" : "<", next, best);
            for (size_t i = 0; i < best.size(); ++i) {
                best.missing[i] |= next.missing[i];
                if (isBetter.integers[i] == 0)
                    continue;
                places.integers[i] = place;
                if (best.type == Values::Type::Real)
                    best.reals[i] = next.reals[i];
                else
                    best.integers[i] = next.integers[i];
            }
        }
        places.missing = best.missing;
        return method.starts_with("arg") ? places : best;
    }

    Values membership(const Expression& item, const Expression& list) const {
        std::vector<Values> constants;
        for (const Expression& each :
             list.kind == Expression::Kind::List ? std::span(list.operands) : std::span(&list, 1)) {
            constants.push_back(of(each));
            if (!constants.back().isConstant)
                throw ExpressionError(each.position, "a list holds only numbers and strings, as in [1, 7]");
        }
        return containedIn(of(item), std::move(constants));
    }

    Values ofOne(const std::string& name, const Expression& operand) const {
        if (name == "max" || name == "min" || name == "argmax" || name == "argmin")
            return extreme(operand, name);
        Values values = of(operand);
        if (name == "not")
            return negated(std::move(values));
        if (name == "isna" || name == "isnull" || name == "notna" || name == "notnull")
            return truthsOf(values,
                            [&](size_t i) { return (values.missing[i] != 0) == name.starts_with("is"); });
        if (name == "str.len")
            return lengthsOf(values);
        if (std::optional<Values> result = ofNumbers(name, std::move(values)))
            return std::move(*result);
        failUnknown(name);
    }

    Values ofOperation(const std::string& name, const Operands& operands) const {
        if (operands.size() == 1)
            return ofOne(name, operands[0]);
        if (name == "between" && operands.size() == 3)
            return combined("and", compared(">=", of(operands[0]), of(operands[1])),
                            compared("<=", of(operands[0]), of(operands[2])));
        if (operands.size() != 2)
            failUnknown(name);
        const Expression& left = operands[0];
        const Expression& right = operands[1];
        const bool hasList = right.kind == Expression::Kind::List;
        if (name == "in" || name == "isin" || (name == "==" && hasList))
            return membership(left, right);
        if (name == "not in" || (name == "!=" && hasList))
            return negated(membership(left, right));
        if (name == "and" || name == "or")
            return combined(name, of(left), of(right));
        if (name == "[]")
            return element(left, of(right));
        if (name == "str.contains" || name == "str.startswith" || name == "str.endswith")
            return ofText(name, of(left), of(right));
        if (name.find_first_not_of("<=>!") == std::string::npos)
            return compared(name, of(left), of(right));
        if (name.find_first_not_of("+-*/%") == std::string::npos)
            return calculated(name, of(left), of(right));
        failUnknown(name);
    }

    [[noreturn]] static void failUnknown(const std::string& name) {
        fail(ErrorKind::Usage, "there is no function {} that takes these arguments", inQuotes(name));
    }

    const Filter& m_filter;
    const std::vector<Block>& m_blocks;
    int64_t m_firstSample;
    Range m_part;
};

Filter::Filter(std::string_view text, const SampleTable& table) : m_expression(parseExpression(text)) {
    findColumns(m_expression, table);
    // A run without rows shows every fault of type.
    std::vector<Block> none;
    for (const ArrayPtr& column : m_columns)
        none.push_back({column->dtype, shapeOf(sampleBox(column->shape, 0, 0))});
    if (const Values values = Evaluation(*this, none, 0, {}).of(m_expression);
        values.type != Values::Type::Truth)
        throw ExpressionError(
            m_expression.position,
            fmt::format("it gives {}, but a condition is needed, as in x > 0", values.typeName()));
}

void Filter::findColumns(const Expression& expression, const SampleTable& table) {
    for (const Expression& operand : expression.operands)
        findColumns(operand, table);
    const std::string& name = expression.text;
    if (expression.kind != Expression::Kind::Name || m_places.contains(name) ||
        ((name == "index" || name == "inf") && !table.find(name)))
        return;
    const Result<ArrayPtr> column = attempt([&] { return comparableValues(table.require(name)); });
    if (!column)
        throw ExpressionError(expression.position, column.error().message());
    m_places[name] = std::ranges::find(m_columns, *column) - m_columns.begin();
    if (m_places[name] == m_columns.size())
        m_columns.push_back(*column);
}

void Filter::mark(const Range& rows, const std::vector<Block>& blocks, std::span<uint8_t> marks) const {
    constexpr int64_t fitsInCache = 2048;
    for (int64_t first = 0; first < rows.count; first += fitsInCache) {
        const Range part{first, 1, std::min(fitsInCache, rows.count - first)};
        Evaluation(*this, blocks, rows.start, part).mark(m_expression, marks.subspan(first, part.count));
    }
}

} // namespace tg::query
