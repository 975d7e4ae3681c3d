#include "app/cli/ls_rows.h"

#include "app/cli/terminal.h"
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
    if (survey) {
        printAttributes(out, "header", array.header);
        printAttributes(out, "attributes", array.attributes);
        if (array.survey)
            printAttributes(out, "survey", *survey);
    }
    out.close('}');
}

std::vector<std::string> asRow(const Array& array, bool isLong, Job& job) {
    const std::optional<int64_t> bytes = array.byteSize();
    std::vector<std::string> row{array.name, array.typeName(), formatShape(array.shape),
                                 bytes ? formatBytes(*bytes) : "-"};
    if (const Error* problem = array.problem())
        row.push_back("cannot be read: " + problem->message());
    else if (const Sparse* sparse = array.sparse())
        row.push_back("sparse, " + formatCount(sparse->storedCount) + " stored");
    else if (!array.storage.codec.empty())
        row.push_back(array.storage.codec);
    if (isLong) {
        Attributes facts = array.header;
        facts.append(surveyOf(array, job));
        facts.append(array.attributes);
        row.insert(row.begin() + 4, asText(facts));
    }
    return row;
}

void printGroupMembers(JsonPrinter& out, const GroupSummary& group) {
    out.members({{"totals", jsonObject({{"arrays", std::to_string(group.totals.arrays)},
                                        {"values", std::to_string(group.totals.values)},
                                        {"bytes", std::to_string(group.totals.bytes)}})}});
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

std::string asJson(const FeatureSummary& feature) {
    const auto orNull = [](const std::string& number) { return number.empty() ? "null" : number; };
    return jsonObject({{"name", jsonString(feature.name)},
                       {"id", orNull(feature.id)},
                       {"kind", jsonString(feature.kind)},
                       {"dtype", jsonString(feature.dtype)},
                       {"shape", jsonString(feature.shape)},
                       {"records", std::to_string(feature.records)},
                       {"not_finite", std::to_string(feature.notFinite)},
                       {"min", orNull(feature.min)},
                       {"max", orNull(feature.max)}});
}

void printFeatures(const std::vector<FeatureSummary>& features, int64_t records) {
    std::vector<std::vector<std::string>> rows{
        {"feature", "kind", "dtype", "shape", "records", "min", "max"}};
    for (const FeatureSummary& feature : features)
        rows.push_back({feature.name, feature.kind, feature.dtype, feature.shape,
                        formatShare(feature.records, records), feature.min.empty() ? "-" : feature.min,
                        feature.max.empty() ? "-" : feature.max});
    printTable(rows);
}

} // namespace tg::cli
