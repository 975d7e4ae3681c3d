#include "core/formats/arrow/annotations.h"

#include "core/engine/computed_layout.h"
#include "core/text/json_text.h"

namespace tg::columnar {
namespace {

/// Our own key, for classes that ClassLabel cannot hold: {COLUMN: [[CODE, NAME], ...]}.
constexpr std::string_view classesKey = "tensorglass.classes";

/// A feature's lists add nothing to a column's path.
Json withoutLists(Json feature) {
    while (true) {
        const std::string_view type = feature.isObject() ? feature.textAt("_type") : "";
        if (feature.isArray() && !feature.items().empty())
            feature = feature.items()[0];
        else if (type == "Sequence" || type == "List" || type == "LargeList")
            feature = feature.at("feature");
        else
            return feature;
    }
}

void addTensor(const Column& column, Annotation& annotation) {
    const Json tensor = Json::parse(column.extensionMetadata, "the tensor's type");
    const Shape shape = tensor.at("shape").sizes();
    validateShape(shape, 1);
    std::vector<int64_t> permutation =
        tensor.find("permutation") ? tensor.at("permutation").sizes() : Shape();
    Shape axes(shape.size());
    std::iota(axes.begin(), axes.end(), 0);
    if (column.lengths.empty() || column.lengths.back() != elementCount(shape) ||
        (!permutation.empty() && !std::ranges::is_permutation(permutation, axes)))
        fail(ErrorKind::Damaged, "the tensor's shape does not fit its values");
    annotation.tensorShape = shape;
    if (const std::optional<Json> names = tensor.find("dim_names");
        names && names->items().size() == shape.size()) {
        for (const int64_t axis : permutation.empty() ? axes : permutation)
            annotation.axisNames.emplace_back(names->items()[axis].text());
    }
    if (permutation != axes)
        annotation.permutation = std::move(permutation);
}

void addPeriods(const Column& column, Annotation& annotation) {
    const Json type = Json::parse(column.extensionMetadata, "the type of its periods");
    const std::string_view frequency = type.textAt("freq");
    const std::string_view unit = frequency == "Y-DEC" || frequency == "A-DEC" ? "Y"
                                  : frequency == "min"                         ? "m"
                                                                               : frequency;
    if (column.dtype == DType::Int64 && !unit.empty() && unit != "W")
        annotation.periods = dtypeNamed(fmt::format("datetime64[{}]", unit));
    if (!annotation.periods)
        annotation.notes.push_back(
            fmt::format("The values count pandas' periods of {}.", inQuotes(frequency)));
}

/// Unless it is told to use a nullable dtype, pandas turns integers with nulls into floats, which rounds
/// them, and such bools into objects. Columns without an entry are converted as usual.
std::vector<std::string> pandasEntriesFor(const std::vector<Column>& columns) {
    std::vector<std::string> entries;
    for (const Column& column : columns) {
        const DTypeKind kind = dtypeKind(column.dtype);
        if (column.rows == Presence::Whole || !column.lengths.empty() || column.isDictionary ||
            (kind != DTypeKind::Signed && kind != DTypeKind::Unsigned && kind != DTypeKind::Bool))
            continue;
        const std::string nullable =
            kind == DTypeKind::Bool
                ? "boolean"
                : fmt::format("{}Int{}", kind == DTypeKind::Unsigned ? "U" : "", 8 * dtypeSize(column.dtype));
        entries.push_back(jsonObject({{"name", jsonString(column.path[0])},
                                      {"field_name", jsonString(column.path[0])},
                                      {"pandas_type", jsonString(dtypeName(column.dtype))},
                                      {"numpy_type", jsonString(nullable)},
                                      {"metadata", "null"}}));
    }
    return entries;
}

} // namespace

Annotations::Annotations(const std::vector<KeyValue>& metadata) {
    for (const auto& [key, text] : metadata) {
        if (key != "huggingface" && key != "pandas" && key != classesKey) {
            m_attributes.emplace_back(key, text);
            continue;
        }
        const auto outcome = attempt([&, &name = key, &document = text] {
            const Json json = Json::parse(document, "the metadata " + inQuotes(name));
            m_attributes.emplace_back(name, json);
            const Json members = name == classesKey ? json
                                 : name == "pandas"
                                     ? json.find("index_columns").value_or(Json())
                                     : json.find("info").value_or(Json()).find("features").value_or(Json());
            for (const Json& member : members.items()) {
                if (name == "pandas")
                    m_indices.push_back(member);
                else
                    (name == classesKey ? m_classes : m_features).emplace(member.key(), member);
            }
        });
        if (!outcome)
            m_warnings.push_back(outcome.error());
    }
}

void Annotations::addFeature(const Column& column, Annotation& annotation) const {
    const auto top = m_features.find(column.path[0]);
    if (top == m_features.end())
        return;
    Json feature = withoutLists(top->second);
    for (size_t i = 1; i < column.path.size() && feature.textAt("_type").empty(); ++i)
        feature = withoutLists(feature.find(column.path[i]).value_or(Json()));
    annotation.feature = feature.textAt("_type");
    const DTypeKind kind = dtypeKind(column.dtype);
    if (annotation.feature == "ClassLabel" && (kind == DTypeKind::Signed || kind == DTypeKind::Unsigned)) {
        Categories names;
        for (const Json& name : feature.at("names").list())
            names.emplace_hint(names.end(), names.size(), name.text());
        annotation.categories = std::make_shared<const Categories>(std::move(names));
    } else if (annotation.feature.starts_with("Array")) {
        Shape lengths;
        for (const Json& length : feature.at("shape").list())
            lengths.push_back(length.isNull() ? anyLength : length.size());
        if (lengths.size() <= column.lengths.size())
            annotation.declaredLengths = lengths;
    }
}

Annotation Annotations::of(const Column& column) const {
    Annotation annotation;
    const auto outcome = attempt([&] {
        addFeature(column, annotation);
        if (const auto own = m_classes.find(column.path[0]);
            own != m_classes.end() && column.path.size() == 1) {
            Categories names;
            for (const Json& pair : own->second.list())
                names[pair.list()[0].integer()] = pair.list()[1].string();
            annotation.categories = std::make_shared<const Categories>(std::move(names));
        }
        if (column.extension == "arrow.fixed_shape_tensor")
            addTensor(column, annotation);
        else if (column.extension == "pandas.period")
            addPeriods(column, annotation);
    });
    if (!outcome)
        annotation.notes.push_back("Its metadata could not be applied: " + outcome.error().message() + ".");
    annotation.isIndex = std::ranges::any_of(
        m_indices, [&](const Json& index) { return index.isString() && index.text() == column.path[0]; });
    return annotation;
}

std::optional<Array> Annotations::namedRangeIndex(int64_t rows) const {
    if (m_indices.size() != 1 || m_indices[0].textAt("kind") != "range" ||
        !m_indices[0].find("name").value_or(Json()).isString())
        return std::nullopt;
    const Result<Range> range = attempt([&] {
        const Range found{m_indices[0].at("start").integer(), m_indices[0].at("step").integer(), rows};
        // As in pyarrow, it no longer applies to a table that has since been cut.
        const long double span = static_cast<long double>(m_indices[0].at("stop").integer()) - found.start;
        return found.step != 0 && std::ceil(span / found.step) == rows ? found : Range();
    });
    if (!range || range->count == 0)
        return std::nullopt;
    const auto count = [all = *range](const Box& box, Job&) {
        Block numbers = Block::allocate(DType::Int64, shapeOf(box));
        for (uint64_t row = box[0].start; int64_t & number : numbers.writable<int64_t>())
            number = static_cast<int64_t>(all.start + row++ * all.step);
        return numbers;
    };
    return Array{.name = std::string(m_indices[0].textAt("name")),
                 .dtype = DType::Int64,
                 .shape = {rows},
                 .layout = computedLayout(rowMajorGrid({rows}, 64 * KiB), {{}, sizeof(int64_t), count}),
                 .isAuxiliary = true};
}

bool isClassLabel(const Categories& categories) {
    std::set<std::string_view> names;
    for (const auto& [code, name] : categories) {
        if (code != std::ssize(names) || !names.insert(name).second)
            return false;
    }
    return !names.empty();
}

std::vector<KeyValue> metadataFor(const std::vector<Column>& columns,
                                  const std::vector<std::shared_ptr<const Categories>>& categories) {
    JsonMembers features;
    JsonMembers classes;
    for (size_t i = 0; i < columns.size(); ++i) {
        const Column& column = columns[i];
        if (column.meaning == Meaning::PictureFiles)
            features.emplace_back(column.path[0], R"({"_type": "Image"})");
        if (!categories[i] || column.isDictionary)
            continue;
        const bool fits = isClassLabel(*categories[i]);
        std::vector<std::string> names;
        for (const auto& [code, name] : *categories[i])
            names.push_back(fits ? jsonString(name) : jsonArray({std::to_string(code), jsonString(name)}));
        std::string feature = jsonObject({{"names", jsonArray(names)}, {"_type", jsonString("ClassLabel")}});
        for (auto length = column.lengths.rbegin(); length != column.lengths.rend(); ++length)
            feature = jsonObject({{"feature", feature},
                                  {"length", std::to_string(*length)},
                                  {"_type", jsonString("Sequence")}});
        (fits ? features : classes).emplace_back(column.path[0], fits ? feature : jsonArray(names));
    }
    std::vector<KeyValue> metadata;
    if (!features.empty())
        metadata.push_back(
            {"huggingface", jsonObject({{"info", jsonObject({{"features", jsonObject(features)}})}})});
    if (!classes.empty())
        metadata.push_back({std::string(classesKey), jsonObject(classes)});
    if (const std::vector<std::string> entries = pandasEntriesFor(columns); !entries.empty())
        metadata.push_back({"pandas", jsonObject({{"index_columns", "[]"},
                                                  {"column_indexes", "[]"},
                                                  {"columns", jsonArray(entries)}})});
    return metadata;
}

} // namespace tg::columnar
