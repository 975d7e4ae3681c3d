#include "app/cli/ls_rows.h"

#include "app/cli/terminal.h"
#include "core/source/listed_form.h"
#include "core/text/json_text.h"
#include "core/text/text.h"

#include <algorithm>

namespace tg::cli {
namespace {

void printAttributes(JsonPrinter& out, std::string_view key, const Attributes& attributes) {
    out.key(key);
    out.open('{');
    for (const auto& [name, value] : attributes) {
        out.key(name);
        out.string(value.displayText());
    }
    out.close('}');
}

std::string asText(const Attributes& attributes) {
    std::string text;
    for (const auto& [name, value] : attributes)
        text.append(text.empty() ? "" : "; ").append(name).append(": ").append(value.displayText());
    return text;
}

Attributes allAttributesOf(const Array& array) {
    Attributes all = array.attributes;
    all.append(array.bookkeeping);
    return all;
}

/// "(time, lat, lon) K", or as much of that as the array has.
std::string meaningOf(const Array& array) {
    std::vector<std::string_view> names;
    for (const Axis& axis : array.axes)
        names.push_back(axis.name.empty() ? std::string_view("-") : axis.name);
    const bool hasNames = std::ranges::any_of(
        array.axes, [](const Axis& axis) { return !axis.name.empty() && !axis.isOfRecords; });
    if (!hasNames)
        return array.unit;
    return fmt::format("({}){}{}", fmt::join(names, ", "), array.unit.empty() ? "" : " ", array.unit);
}

std::string dimsAsJson(const std::vector<Axis>& axes) {
    std::vector<std::string> names;
    for (const Axis& axis : axes)
        names.push_back(axis.name.empty() ? "null" : jsonString(axis.name));
    return jsonArray(names);
}

JsonMembers classesOf(const Categories& categories) {
    std::vector<std::string> names;
    Index codes;
    for (const auto& [code, name] : categories) {
        names.push_back(jsonString(name));
        codes.push_back(code);
    }
    JsonMembers members{{"classes", jsonArray(names)}};
    if (codes.front() != 0 || codes.back() != std::ssize(codes) - 1)
        members.emplace_back("codes", formatIndex(codes));
    return members;
}

} // namespace

Attributes surveyOf(const Array& array, Job& job) {
    const Result<Attributes> survey =
        attempt([&] { return array.survey ? array.survey(job) : Attributes{}; });
    job.checkCancelled();
    return survey ? *survey : Attributes{{"survey failed", survey.error().message()}};
}

void printArray(JsonPrinter& out, const Array& array, const Attributes* survey) {
    out.open('{');
    out.members({{"name", jsonString(array.name)},
                 {"dtype", jsonString(array.typeName())},
                 {"shape", formatIndex(array.shape)}});
    if (const Error* problem = array.problem())
        out.members({{"error", jsonString(problem->message())}});
    if (const Sparse* sparse = array.sparse())
        out.members({{"stored", std::to_string(sparse->storedCount)}});
    if (const Storage& storage = array.storage; !storage.storedType.empty()) {
        out.members({{"stored_type", jsonString(storage.storedType)}});
        if (storage.storedBytes)
            out.members({{"stored_bytes", std::to_string(*storage.storedBytes)}});
    }
    if (const std::string parameter = parameterOf(array); !parameter.empty())
        out.members({{"parameter", jsonString(parameter)}});
    if (!array.axes.empty())
        out.members({{"dims", dimsAsJson(array.axes)}});
    if (!array.unit.empty())
        out.members({{"units", jsonString(array.unit)}});
    if (!array.notes.empty()) {
        std::vector<std::string> notes(array.notes.size());
        std::ranges::transform(array.notes, notes.begin(), jsonString);
        out.members({{"notes", jsonArray(notes)}});
    }
    if (array.categories)
        out.members(classesOf(*array.categories));
    if (survey) {
        printAttributes(out, "header", array.header);
        printAttributes(out, "attributes", allAttributesOf(array));
        if (array.survey)
            printAttributes(out, "survey", *survey);
    }
    out.close('}');
}

std::vector<std::string> asRow(const Array& array, bool isLong, Job& job) {
    const std::optional<int64_t> bytes = listedBytes(array);
    std::vector<std::string> row{array.name, listedType(array), formatShape(array.shape),
                                 bytes ? formatBytes(*bytes) : "-"};
    if (std::string meaning = meaningOf(array); !meaning.empty())
        row.push_back(std::move(meaning));
    if (const Error* problem = array.problem())
        row.push_back("cannot be read: " + problem->message());
    else if (const Sparse* sparse = array.sparse())
        row.push_back("sparse, " + formatCount(sparse->storedCount) + " stored");
    else if (!array.storage.storedType.empty())
        row.push_back("read as " + array.typeName());
    else if (!array.storage.codec.empty())
        row.push_back(array.storage.codec);
    if (const std::string parameter = parameterOf(array); !parameter.empty() && !isLong)
        row.push_back("of " + parameter);
    if (array.isUntyped)
        row.emplace_back("untyped bytes; see --dtype");
    row.insert(row.end(), array.notes.begin(), array.notes.end());
    if (isLong) {
        Attributes facts = array.header;
        facts.append(surveyOf(array, job));
        facts.append(allAttributesOf(array));
        row.insert(row.begin() + 4, asText(facts));
    }
    return row;
}

void printGroupMembers(JsonPrinter& out, const GroupSummary& group) {
    JsonMembers totals{{"arrays", std::to_string(group.totals.arrays)},
                       {"values", std::to_string(group.totals.values)},
                       {"bytes", std::to_string(group.decodedBytes())}};
    if (group.expansion != 0)
        totals.emplace_back("stored_bytes", std::to_string(group.totals.bytes));
    out.members({{"totals", jsonObject(totals)}});
    printAttributes(out, "attributes", group.attributes);
}

void printGroups(const std::vector<GroupSummary>& groups) {
    std::vector<std::vector<std::string>> rows;
    for (const GroupSummary& group : groups) {
        rows.push_back({group.name.empty() ? "(all)" : group.name, formatCount(group.totals.arrays, "array"),
                        formatCount(group.totals.values, "value"), formatBytes(group.totals.bytes)});
        if (!group.attributes.empty())
            rows.back().push_back(asText(group.attributes));
    }
    printTable(rows);
}

std::string asJson(const ColumnSummary& feature) {
    const auto orNull = [](const std::string& number) { return number.empty() ? "null" : number; };
    return jsonObject({{"name", jsonString(feature.name)},
                       {"id", orNull(feature.id)},
                       {"kind", jsonString(feature.kind)},
                       {"dtype", jsonString(feature.dtype)},
                       {"shape", jsonString(feature.shape)},
                       {"records", std::to_string(feature.rows)},
                       {"not_finite", std::to_string(feature.notFinite)},
                       {"min", orNull(feature.min)},
                       {"max", orNull(feature.max)}});
}

void printFeatures(const std::vector<ColumnSummary>& features, int64_t records) {
    std::vector<std::vector<std::string>> rows{
        {"feature", "kind", "dtype", "shape", "records", "min", "max"}};
    for (const ColumnSummary& feature : features)
        rows.push_back({feature.name, feature.kind, feature.dtype, feature.shape,
                        formatShare(feature.rows, records), feature.min.empty() ? "-" : feature.min,
                        feature.max.empty() ? "-" : feature.max});
    printTable(rows);
}

} // namespace tg::cli
