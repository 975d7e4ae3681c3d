#include "ui/features/inspector/array_fields.h"

#include "core/engine/time_zones.h"
#include "core/render/masking.h"
#include "core/source/listed_form.h"
#include "core/text/text.h"
#include "ui/state/axis_text.h"
#include "ui/support/text.h"

namespace tg::ui {
namespace {

constexpr size_t mostRows = 200;
/// Of columns and classes, which would push all else out of sight.
constexpr size_t mostListed = 30;

QString fieldText(std::string_view text) {
    return shownText(text.substr(0, 64 * KiB));
}

/// With a last line that counts those of `count` that are not listed.
Fields withRest(Fields fields, size_t count) {
    if (const int64_t rest = static_cast<int64_t>(count) - fields.size(); rest > 0)
        fields << Field{.value = QObject::tr("and %1 more").arg(shownText(formatCount(rest)))};
    return fields;
}

/// Of pictures and tables, whose dtype and count of values say nothing.
Attributes rowsOverviewOf(const Array& array) {
    if (const PictureFiles* files = array.pictures())
        return {{"dtype", array.typeName()},
                {"shape", formatShape(array.shape)},
                {files->areMasks ? "masks" : "pictures", formatCount(array.shape[0])}};
    return {{"dtype", array.typeName()},
            {"shape", formatShape(array.shape)},
            {"rows", formatCount(elementCount(Shape(array.shape.begin(), array.shape.end() - 1)))},
            {"columns", formatCount(array.shape.back())}};
}

Attributes columnsOf(const Table& table) {
    Attributes fields;
    for (const auto& [name, values] :
         std::span(table.columns).first(std::min(table.columns.size(), mostListed))) {
        std::string type = values->typeName();
        if (values->categories)
            type += ", " + formatCount(std::ssize(*values->categories), "class name");
        if (!values->timeZone.empty())
            type += ", " + values->timeZone;
        fields.emplace_back(name, values->shape.size() > 1 ? type + " " + formatShape(values->shape) : type);
    }
    return fields;
}

Attributes classesOf(const Categories& categories) {
    Attributes fields;
    for (auto each = categories.begin(); each != categories.end() && fields.size() < mostListed; ++each)
        fields.emplace_back(std::to_string(each->first), each->second);
    return fields;
}

Attributes overviewOf(const Array& array) {
    if (array.pictures() || array.table())
        return rowsOverviewOf(array);
    Attributes fields;
    if (!array.unit.empty())
        fields.emplace_back("unit", array.unit);
    const bool isConverted = array.raw && !array.problem() && array.raw->dtype != array.dtype;
    const std::string stored = isConverted ? array.raw->typeName() : listedType(array);
    fields.append({{"dtype", array.typeName() + (stored != array.typeName() ? ", stored as " + stored : "")},
                   {"shape", formatShape(array.shape)},
                   {array.items() ? "items" : "values", formatCount(elementCount(array.shape))}});
    if (!array.timeZone.empty())
        fields.emplace_back("time zone", array.timeZone);
    if (array.isBinary)
        fields.emplace_back("holds", "bytes, not text");
    std::vector<std::string> axes;
    for (const Axis& axis : array.axes)
        axes.push_back((axis.name.empty() ? "–" : axis.name) +
                       (axis.unit.empty() ? "" : " (" + axis.unit + ")"));
    if (!axes.empty())
        fields.emplace_back("axes", fmt::to_string(fmt::join(axes, ", ")));
    if (const std::optional<int64_t> bytes = array.byteSize())
        fields.emplace_back("size", formatBytes(*bytes) +
                                        (listedBytes(array) != bytes
                                             ? ", stored in " + formatBytes(listedBytes(array).value_or(0))
                                             : ""));
    return fields;
}

Attributes storageOf(const Array& array) {
    const Storage& storage = array.storage;
    Attributes fields{{"codec", storage.codec.empty() ? "none" : storage.codec}};
    if (!storage.chunks.empty())
        fields.emplace_back("chunks", storage.chunks);
    if (storage.storedBytes)
        fields.emplace_back("stored", formatBytes(*storage.storedBytes));
    if (const int64_t bytes = array.byteSize().value_or(0);
        bytes > 0 && storage.storedBytes > 0 && (!storage.codec.empty() || !storage.storedType.empty()))
        fields.emplace_back(
            "ratio", fmt::format("{:.2f} : 1", static_cast<double>(bytes) /
                                                   static_cast<double>(storage.storedBytes.value_or(1))));
    return fields;
}

Attributes figuresOf(const Statistics& statistics, const Array& array, bool isNanMissing) {
    const DType dtype = array.dtype;
    const auto exact = [&](auto value) {
        return array.timeZone.empty() ? formatExtreme(value, dtype)
                                      : formatTimeIn(array.timeZone, {static_cast<int64_t>(value)}, dtype);
    };
    const auto counted = [&](int64_t count) {
        const double percent = 100.0 * static_cast<double>(count) / static_cast<double>(statistics.count);
        return count == 0 || percent < 0.05 || percent > 99.94
                   ? formatCount(count)
                   : fmt::format("{} ({:.1f} %)", formatCount(count), percent);
    };
    Attributes fields;
    if (statistics.finite > 0) {
        // The mean gets enough digits to show a change of a hundredth of the spread.
        const double spread = statistics.standardDeviation();
        const double digits = spread > 0 ? std::log10(std::abs(statistics.mean()) / spread) + 4 : 17;
        const std::string mean =
            dtypeKind(dtype) == DTypeKind::Time
                ? exact(std::round(statistics.origin + statistics.meanFromOrigin))
                : fmt::format("{:.{}g}", statistics.mean(), static_cast<int>(std::clamp(digits, 7.0, 16.0)));
        fields = {{"min", exact(statistics.min)},
                  {"max", exact(statistics.max)},
                  {"mean", mean},
                  {"std", fmt::format("{:.7g}", spread)}};
    }
    if (statistics.missing > 0)
        fields.emplace_back("missing", formatCount(statistics.missing));
    fields.emplace_back("zeros", counted(statistics.zeros));
    if (dtypeKind(dtype) == DTypeKind::Float || dtypeKind(dtype) == DTypeKind::Complex) {
        fields.emplace_back(isNanMissing ? "missing" : "NaN", counted(statistics.nan));
        fields.emplace_back("Inf", counted(statistics.inf));
    } else if (dtypeKind(dtype) == DTypeKind::Time) {
        fields.emplace_back("NaT", counted(statistics.nan));
    }
    return fields;
}

} // namespace

Fields fieldsOf(const Attributes& attributes) {
    Fields fields;
    for (const auto& [name, content] : attributes) {
        if (std::cmp_equal(fields.size(), mostRows))
            break;
        fields << Field{.key = fieldText(name),
                        .value = fieldText(content.displayText(64 * KiB)),
                        .original = Attribute(name, content)};
    }
    return withRest(fields, attributes.size());
}

Fields errorFields(std::span<const Error> errors) {
    Fields fields;
    for (const Error& error : errors.first(std::min(errors.size(), mostRows)))
        fields << Field{.value = sentenceOf(error), .style = Field::Style::Error};
    return withRest(fields, errors.size());
}

Field lineOf(std::string_view text, Field::Style style) {
    return {.value = fieldText(text), .style = style, .original = Attribute({}, std::string(text))};
}

Fields summaryFields(const Array& array) {
    Fields fields{lineOf(array.name, Field::Style::Title)};
    if (const QString longName = longNameOf(array); !longName.isEmpty())
        fields << Field{.value = longName};
    std::vector<Error> notes;
    for (const std::string& note : array.notes)
        notes.emplace_back(ErrorKind::Unsupported, note);
    for (const Axis& axis : array.axes) {
        if (axis.coordinates && !axis.coordinates->notes.empty() && axis.coordinates->name != array.name)
            notes.push_back(Error(ErrorKind::Unsupported, axis.coordinates->notes.front())
                                .within("axis " + inQuotes(axis.name)));
    }
    return fields + errorFields(notes) + fieldsOf(overviewOf(array));
}

Fields columnFields(const Table& table) {
    return withRest(fieldsOf(columnsOf(table)), table.columns.size());
}

Fields classFields(const Categories& categories) {
    return withRest(fieldsOf(classesOf(categories)), categories.size());
}

Fields storageFields(const Array& array) {
    return fieldsOf(storageOf(array));
}

Fields figureFields(const Statistics& statistics, const Array& array) {
    return fieldsOf(figuresOf(statistics, array, masksWithNan(array)));
}

} // namespace tg::ui
