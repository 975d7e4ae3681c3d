#include "core/array/slice.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/text/text.h"

#include <QRegularExpression>
#include <QStringList>
#include <fmt/format.h>

#include <optional>

namespace tg {
namespace {

bool isNone(const QString& term) {
    return term == u"None" || term == u"np.newaxis" || term == u"newaxis";
}

bool isEllipsis(const QString& term) {
    return term == u"..." || term == u"…" || term == u"Ellipsis";
}

/// Saturates, since a bound beyond any axis is as good as the largest one.
int64_t parseInteger(const QString& text) {
    static const QRegularExpression form(QStringLiteral(R"(^([+-]?)\s*([0-9]+(?:_[0-9]+)*)$)"));
    const auto match = form.match(text);
    if (!match.hasMatch())
        fail(ErrorKind::Usage, "{} is not a whole number", inQuotes(text.toStdString()));
    bool fits = false;
    const int64_t parsed = match.captured(2).remove(u'_').toLongLong(&fits);
    const int64_t magnitude = fits ? parsed : INT64_MAX;
    return match.captured(1) == u"-" ? -magnitude : magnitude;
}

Range parseIndex(const QString& term, size_t axis, int64_t length) {
    const int64_t index = parseInteger(term);
    if (index < -length || index >= length)
        fail(ErrorKind::Usage, "index {} is out of range for axis {}, which has length {}",
             term.toStdString(), axis, length);
    return Range::only(index < 0 ? index + length : index);
}

Range parseRange(const QString& term, int64_t length) {
    const QStringList parts = term.split(u':');
    if (parts.size() > 3)
        fail(ErrorKind::Usage, "{} has too many colons; a range is start:stop:step",
             inQuotes(term.toStdString()));
    const auto part = [&](int i) -> std::optional<int64_t> {
        const QString text = parts.value(i).trimmed();
        return text.isEmpty() || text == u"None" ? std::nullopt : std::optional(parseInteger(text));
    };
    const int64_t step = part(2).value_or(1);
    if (step == 0)
        fail(ErrorKind::Usage, "the step in {} cannot be zero", inQuotes(term.toStdString()));
    const int64_t lowest = step > 0 ? 0 : -1;
    const int64_t highest = step > 0 ? length : length - 1;
    const auto bound = [&](std::optional<int64_t> given, int64_t otherwise) {
        return given ? std::clamp(*given < 0 ? *given + length : *given, lowest, highest) : otherwise;
    };
    const int64_t start = bound(part(0), step > 0 ? lowest : highest);
    const int64_t stop = bound(part(1), step > 0 ? highest : lowest);
    const int64_t distance = step > 0 ? stop - start : start - stop;
    if (distance <= 0)
        return {};
    const int64_t count = divideUp(distance, std::abs(step));
    return {start, count > 1 ? step : 1, count};
}

QStringList splitTerms(std::string_view source) {
    QString text = QString::fromStdString(std::string(source)).trimmed().replace(u'−', u'-');
    if (text.startsWith(u'[') && text.endsWith(u']'))
        text = text.sliced(1, text.size() - 2).trimmed();
    if (text.startsWith(u'(') && text.endsWith(u')'))
        text = text.sliced(1, text.size() - 2).trimmed();
    if (text.count(u'[') != text.count(u']'))
        fail(ErrorKind::Usage, "a square bracket has no partner");
    if (text.contains(u'['))
        fail(ErrorKind::Usage, "lists of indices are not supported; use integers, start:stop:step and ...");
    QStringList terms = text.split(u',');
    for (QString& term : terms)
        term = term.trimmed();
    if (terms.last().isEmpty())
        terms.removeLast();
    if (terms.contains(QString()))
        fail(ErrorKind::Usage, "an index is missing before a comma; write : for a whole axis");
    return terms;
}

std::string formatRange(const Range& range, int64_t length) {
    if (range.count == 0)
        return length == 0 ? ":" : "0:0";
    const bool forwards = range.step > 0;
    const int64_t last = range.at(range.count - 1);
    const bool fromEnd = range.start == (forwards ? 0 : length - 1);
    const bool toEnd = std::abs(range.step) > (forwards ? length - 1 - last : last);
    return fmt::format("{}:{}{}", fromEnd ? "" : std::to_string(range.start),
                       toEnd ? "" : std::to_string(forwards ? last + 1 : last - 1),
                       range.step == 1 ? "" : fmt::format(":{}", range.step));
}

} // namespace

Box wholeBox(const Shape& shape) {
    Box box(shape.size());
    std::ranges::transform(shape, box.begin(), Range::all);
    return box;
}

Box boxAt(const Index& index) {
    Box box(index.size());
    std::ranges::transform(index, box.begin(), Range::only);
    return box;
}

Shape shapeOf(const Box& box) {
    Shape shape(box.size());
    std::ranges::transform(box, shape.begin(), &Range::count);
    return shape;
}

Slice Slice::of(Box box) {
    const size_t rank = box.size();
    return {std::move(box), std::vector<bool>(rank, false), {}};
}

std::vector<std::optional<size_t>> Slice::arrayAxes() const {
    std::vector<std::optional<size_t>> axes;
    for (size_t axis = 0; axis <= box.size(); ++axis) {
        axes.insert(axes.end(), std::ranges::count(newAxes, axis), std::nullopt);
        if (axis < box.size() && !dropped[axis])
            axes.emplace_back(axis);
    }
    return axes;
}

Shape Slice::shape() const {
    Shape result;
    for (size_t axis = 0; axis <= box.size(); ++axis) {
        result.resize(result.size() + std::ranges::count(newAxes, axis), 1);
        if (axis < box.size() && !dropped[axis])
            result.push_back(box[axis].count);
    }
    return result;
}

Slice parseSlice(std::string_view text, const Shape& shape) {
    const QStringList terms = splitTerms(text);
    const auto ellipses = std::ranges::count_if(terms, isEllipsis);
    const auto indexed = terms.size() - ellipses - std::ranges::count_if(terms, isNone);
    if (ellipses > 1)
        fail(ErrorKind::Usage, "a slice can have only one ellipsis (...)");
    if (indexed > std::ssize(shape))
        fail(ErrorKind::Usage, "too many indices: {} given, but the shape is {}", indexed,
             formatShape(shape));

    Slice slice = Slice::all(shape);
    size_t axis = 0;
    for (const QString& term : terms) {
        if (isEllipsis(term)) {
            axis += shape.size() - indexed;
        } else if (isNone(term)) {
            slice.newAxes.push_back(axis);
        } else {
            slice.dropped[axis] = !term.contains(u':');
            slice.box[axis] =
                slice.dropped[axis] ? parseIndex(term, axis, shape[axis]) : parseRange(term, shape[axis]);
            ++axis;
        }
    }
    validateShape(slice.shape(), 1);
    return slice;
}

std::string formatSlice(const Slice& slice, const Shape& shape) {
    std::vector<std::string> terms;
    for (size_t axis = 0; axis <= shape.size(); ++axis) {
        terms.resize(terms.size() + std::ranges::count(slice.newAxes, axis), "None");
        if (axis < shape.size())
            terms.push_back(slice.dropped[axis] ? std::to_string(slice.box[axis].start)
                                                : formatRange(slice.box[axis], shape[axis]));
    }
    return terms.empty() ? "..." : fmt::format("{}", fmt::join(terms, ", "));
}

} // namespace tg
