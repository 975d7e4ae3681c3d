#include "core/formats/twml/reports.h"

#include "core/formats/twml/feature_arrays.h"
#include "core/formats/twml/record_arrays.h"
#include "core/text/text.h"

#include <fmt/format.h>

namespace tg::twml {
namespace {

std::string shapeText(const FeatureTally& feature) {
    if (feature.rankVaries)
        return "mixed";
    std::vector<std::string> axes;
    for (size_t axis = 0; axis < feature.shortest.size(); ++axis) {
        const auto [low, high] = std::pair(feature.shortest[axis], feature.longest[axis]);
        axes.push_back(low == high ? std::to_string(low) : fmt::format("{}..{}", low, high));
    }
    return fmt::format("({}{})", fmt::join(axes, ", "), axes.size() == 1 ? "," : "");
}

void setRange(const FeatureTally& feature, ColumnSummary& summary) {
    const bool hasReals = feature.lowestReal <= feature.highestReal;
    const bool hasIntegers = feature.lowestInteger <= feature.highestInteger;
    const auto textOf = [isSingle = !feature.dtypeVaries && dtypeSize(feature.dtype) <= 4](double value) {
        return isSingle ? formatFloat(static_cast<float>(value)) : formatFloat(value);
    };
    if (hasIntegers) {
        summary.min = std::to_string(feature.lowestInteger);
        summary.max = std::to_string(feature.highestInteger);
    }
    if (hasReals && (!hasIntegers || feature.lowestReal < static_cast<long double>(feature.lowestInteger)))
        summary.min = textOf(feature.lowestReal);
    if (hasReals && (!hasIntegers || feature.highestReal > static_cast<long double>(feature.highestInteger)))
        summary.max = textOf(feature.highestReal);
}

/// Nothing says how many records a gap held. In blocks not even one is certain.
std::string lossText(const Contents& contents) {
    std::vector<std::string> parts;
    if (contents.total.lostRecords > 0)
        parts.push_back((contents.lostBytes > 0 && contents.brokenBlocks == 0 ? "at least " : "") +
                        formatCount(contents.total.lostRecords, "record"));
    if (contents.brokenBlocks > 0)
        parts.push_back(fmt::format("an unknown number of records where the file is cut or damaged, in {}",
                                    formatCount(contents.brokenBlocks, "place")));
    const std::string skipped =
        contents.lostBytes > 0 ? fmt::format(" ({} skipped)", formatCount(contents.lostBytes, "byte")) : "";
    return fmt::format("{}{}", fmt::join(parts, ", and "), skipped);
}

} // namespace

std::string labelOf(const FeatureTally& feature, const FeatureNames& names) {
    return names.labelOf(feature.key, feature.name ? &*feature.name : nullptr);
}

std::string arrayNameOf(const Contents& contents, const FeatureTally& feature, const FeatureNames& names) {
    for (const Across across : {Across::Stacked, Across::Joined}) {
        if (contents.isComplete && hasArray(contents, feature, across))
            return groupOf(across) + "/" + labelOf(feature, names);
    }
    return RecordName{feature.firstRecord, labelOf(feature, names)}.text();
}

Attributes describeFile(const Contents& contents, Container container) {
    const bool isBare = contents.isComplete && contents.total.records == 1;
    Attributes fields{{"container", container == Container::Blocks ? "blocks"
                                    : isTfRecord(container)        ? "TFRecord"
                                    : isBare                       ? "one bare record"
                                                                   : "bare records"},
                      {"record type", fmt::to_string(fmt::join(contents.total.types, ", "))},
                      {"records", contents.isComplete ? AttributeValue(ItemCount{contents.total.records})
                                                      : formatCount(contents.total.records) + " so far"}};
    if (!contents.className.empty())
        fields.emplace_back("class", contents.className);
    if (const std::string loss = lossText(contents); !loss.empty())
        fields.emplace_back("lost", loss);
    return fields;
}

std::vector<ColumnSummary> describeFeatures(const Contents& contents, const FeatureNames& names) {
    std::vector<ColumnSummary> summaries;
    for (const auto& [feature, spans] : contents.features) {
        if (feature.key.isKeys)
            continue;
        const bool isKnown = feature.records > 0;
        summaries.push_back({.name = labelOf(feature, names),
                             .id = feature.name ? "" : std::to_string(feature.key.id),
                             .kind = feature.kindVaries ? "mixed" : std::string(kindName(feature.kind)),
                             .dtype = std::string(!isKnown                  ? "unknown"
                                                  : feature.holdsPictures() ? "image"
                                                  : feature.dtypeVaries     ? "mixed"
                                                                            : dtypeName(feature.dtype)),
                             .shape = isKnown ? shapeText(feature) : "unknown",
                             .rows = feature.records + feature.faults,
                             .notFinite = feature.notFinite,
                             .array = arrayNameOf(contents, feature, names)});
        setRange(feature, summaries.back());
    }
    return summaries;
}

std::vector<Error> describeFaults(const Contents& contents, const FeatureNames& names) {
    std::vector<Error> faults;
    for (const Fault& fault : contents.total.faults) {
        Error told = fault.cause.within(placeOf(fault.record, fault.offset));
        if (fault.feature) {
            const std::string array =
                RecordName{fault.record, labelOf(contents.feature(*fault.feature)->tally, names)}.text();
            told = told.within("array " + inQuotes(array)).withArray(array);
        }
        faults.push_back(std::move(told));
    }
    const auto addRest = [&](int64_t count, ErrorKind kind, std::string_view noun) {
        if (count > 0)
            faults.emplace_back(kind, formatCount(count, noun) + " not listed");
    };
    addRest(contents.total.damageNotKept, ErrorKind::Damaged, "more fault");
    addRest(contents.total.refusalsNotKept, ErrorKind::Unsupported, "more unsupported part");
    if (const std::string loss = lossText(contents); !loss.empty())
        faults.emplace_back(ErrorKind::Damaged, "lost: " + loss);
    return faults;
}

} // namespace tg::twml
