#include "core/samples/audit.h"

#include "app/cli/dataset_arguments.h"
#include "app/cli/table_arguments.h"
#include "app/cli/terminal.h"
#include "core/engine/pictures.h"
#include "core/samples/findings/outliers.h"
#include "core/samples/near_duplicates.h"
#include "core/samples/predictions/confusion.h"
#include "core/samples/predictions/score_columns.h"
#include "core/text/json_text.h"
#include "core/text/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace tg::cli {
namespace {

using Groups = std::vector<std::vector<SampleRef>>;

struct Finding {
    std::string key;
    std::string title;
    Groups groups;
};

std::vector<Finding> findingsOf(const AuditReport& report) {
    std::vector<Finding> findings{
        {"duplicates", "Identical samples", report.groups()},
        {"leakage", "Of those, in more than one split", report.groups(&DuplicateGroup::spansSplits)},
        {"conflicts", "Of those, with different labels", report.groups(&DuplicateGroup::labelsDiffer)}};
    if (report.nearDuplicates)
        findings.push_back({"near_duplicates", "Nearly identical samples", *report.nearDuplicates});
    return findings;
}

struct Suspects {
    std::string split;
    Predictions predictions;
    std::vector<SuspectLabel> found;
};

struct Strays {
    /// The names of the splits, and of the arrays in which they were judged.
    std::vector<std::string> splits;
    std::vector<std::string> arrays;
    std::vector<Outlier> found;
};

std::string splitOf(const SampleTable& table) {
    return table.split.empty() ? "all" : table.split;
}

Strays straysIn(const std::vector<SamplePair>& pairs, std::vector<LeftOut>& unread, Job& job) {
    Strays strays;
    std::vector<ArrayPtr> arrays;
    for (const SamplePair& pair : pairs) {
        strays.splits.push_back(pair.split);
        strays.arrays.push_back(inQuotes(pair.images->name));
        arrays.push_back(pair.images);
    }
    Outliers outliers = findOutliers(arrays, job);
    strays.found = std::move(outliers.found);
    std::ranges::move(outliers.unchecked, std::back_inserter(unread));
    return strays;
}

std::string samplesAsJson(const std::vector<SampleRef>& samples, const Dataset& dataset) {
    std::vector<std::string> items;
    for (const SampleRef& sample : samples)
        items.push_back(
            jsonArray({jsonString(dataset.splits[sample.split].split), std::to_string(sample.index)}));
    return jsonArray(items);
}

void addJson(JsonMembers& members, const AuditReport& report) {
    const Dataset& dataset = report.dataset;
    std::vector<std::string> splits;
    for (const Split& split : dataset.splits) {
        JsonMembers classes;
        for (size_t i = 0; i < dataset.classes.size(); ++i) {
            if (split.classCounts[i] > 0)
                classes.emplace_back(dataset.classes[i].label, std::to_string(split.classCounts[i]));
        }
        splits.push_back(jsonObject({{"name", jsonString(split.split)},
                                     {"count", std::to_string(split.count())},
                                     {"classes", jsonObject(classes)}}));
    }
    members.emplace_back("splits", jsonArray(splits));
    for (const Finding& finding : findingsOf(report)) {
        std::vector<std::string> groups;
        for (const auto& group : finding.groups)
            groups.push_back(samplesAsJson(group, dataset));
        members.emplace_back(finding.key, jsonArray(groups));
    }
    members.emplace_back("blank", samplesAsJson(report.blank, dataset));
    std::vector<std::string> broken;
    for (const BrokenSample& each : report.broken)
        broken.push_back(jsonObject({{"split", jsonString(dataset.splits[each.sample.split].split)},
                                     {"index", std::to_string(each.sample.index)},
                                     {"path", each.path.empty() ? "null" : jsonString(each.path)},
                                     {"error", jsonString(each.reason.message())}}));
    if (report.hasPictures())
        members.emplace_back("broken", jsonArray(broken));
}

void addJson(JsonMembers& members, const Suspects& suspects) {
    std::vector<std::string> samples;
    for (const SuspectLabel& each : suspects.found)
        samples.push_back(jsonArray({jsonString(suspects.split), std::to_string(each.sample)}));
    members.emplace_back("suspect_labels", jsonArray(samples));
}

void addJson(JsonMembers& members, const Strays& strays) {
    std::vector<std::string> samples;
    std::vector<std::string> scores;
    for (const auto& [sample, score] : strays.found) {
        samples.push_back(jsonArray({jsonString(strays.splits[sample.split]), std::to_string(sample.index)}));
        scores.push_back(jsonNumber(score));
    }
    members.emplace_back("outliers", jsonArray(samples));
    members.emplace_back("outlier_scores", jsonArray(scores));
}

void addJson(JsonMembers& members, const std::vector<LeftOut>& leftOut) {
    std::vector<std::string> unread;
    for (const LeftOut& each : leftOut)
        unread.push_back(jsonObject({{"name", each.array ? jsonString(*each.array) : "null"},
                                     {"error", jsonString(each.reason.message())}}));
    if (!unread.empty())
        members.emplace_back("unread", jsonArray(unread));
}

constexpr size_t mostShown = 10;

void printSamples(const std::vector<SampleRef>& samples, const Dataset& dataset, Job& job) {
    std::vector<std::string> items;
    for (const SampleRef& sample : std::span(samples).first(std::min(mostShown, samples.size()))) {
        const Split& split = dataset.splits[sample.split];
        items.push_back(fmt::format("{}[{}]", printable(split.split), sample.index));
        const PictureFiles* files = split.images->pictures();
        if (const std::string path = files ? picturePath(*files, sample.index, job) : ""; !path.empty())
            items.back() += " " + inQuotes(path);
        if (split.labels)
            items.back() +=
                fmt::format(" (class {})", printable(dataset.classes[split.classOf[sample.index]].name));
    }
    printLine(fmt::format("  {}{}", fmt::join(items, ", "), samples.size() > mostShown ? ", ..." : ""));
}

void printBroken(const AuditReport& report) {
    printLine("Broken pictures: " + formatCount(std::ssize(report.broken)));
    for (const BrokenSample& each : std::span(report.broken).first(std::min(mostShown, report.broken.size())))
        printLine(fmt::format("  {}[{}]{}: {}", printable(report.dataset.splits[each.sample.split].split),
                              each.sample.index, each.path.empty() ? "" : " " + inQuotes(each.path),
                              printable(each.reason.message())));
    if (report.broken.size() > mostShown)
        printLine("  ... (--json lists all)");
}

void printText(const AuditReport& report, Job& job) {
    const Dataset& dataset = report.dataset;
    std::vector<std::vector<std::string>> rows{{"class"}};
    for (const SampleClass& each : dataset.classes)
        rows.push_back({each.caption()});
    for (const Split& split : dataset.splits) {
        printLine(fmt::format("{}: {}; {}", printable(split.split), formatCount(split.count(), "sample"),
                              describeBalance(dataset, split)));
        rows[0].push_back(split.split);
        for (size_t i = 0; i < dataset.classes.size(); ++i)
            rows[i + 1].push_back(formatCount(split.classCounts[i]));
    }
    if (!dataset.classes.empty()) {
        printLine("");
        printTable(rows);
    }
    printLine("");
    if (report.hasPictures())
        printBroken(report);
    printLine("Blank samples: " + formatCount(std::ssize(report.blank)));
    if (!report.blank.empty())
        printSamples(report.blank, dataset, job);
    for (const Finding& finding : findingsOf(report)) {
        printLine(finding.title + ": " + formatCount(std::ssize(finding.groups), "group"));
        for (size_t i = 0; i < std::min(mostShown, finding.groups.size()); ++i)
            printSamples(finding.groups[i], dataset, job);
        if (finding.groups.size() > mostShown)
            printLine("  ... (--json lists all)");
    }
}

void printText(const Suspects& suspects) {
    const Predictions& predictions = suspects.predictions;
    printLine("Labels that are likely to be wrong: " + formatCount(std::ssize(suspects.found)));
    for (const auto& [sample, confidence] :
         std::span(suspects.found).first(std::min(mostShown, suspects.found.size())))
        printLine(fmt::format("  {}[{}]: {} has the probability {:.2g}; predicted is {}",
                              printable(suspects.split), sample,
                              predictions.classes[predictions.truth[sample]].caption(), confidence,
                              predictions.classes[predictions.predicted[sample]].caption()));
    if (suspects.found.size() > mostShown)
        printLine("  ... (--json lists all)");
}

void printText(const Strays& strays) {
    printLine(fmt::format("Outliers in {}: {}", fmt::join(strays.arrays, ", "),
                          formatCount(std::ssize(strays.found))));
    for (const auto& [sample, score] :
         std::span(strays.found).first(std::min(mostShown, strays.found.size())))
        printLine(fmt::format("  {}[{}]: {:.3g} times as far from its neighbours as usual",
                              printable(strays.splits[sample.split]), sample.index, score));
    if (strays.found.size() > mostShown)
        printLine("  ... (--json lists all)");
}

void printText(const std::vector<LeftOut>& unread) {
    if (!unread.empty())
        printLine("\nNot read, so not covered by the above: " + formatCount(std::ssize(unread)));
    for (size_t i = 0; i < std::min(mostShown, unread.size()); ++i)
        printLine("  " + printable(unread[i].placed().message()));
    if (unread.size() > mostShown)
        printLine("  ... (--json lists all)");
}

class Audit final : public Command {
public:
    Description describe() const override {
        return {"audit",
                "Give a dataset's class balance, and find broken, blank and identical samples (exit status 1 "
                "if any)",
                "  tensorglass-cli audit mnist/\n  tensorglass-cli audit scans.npz --images frames --labels "
                "kind --json"};
    }

    void declare(Arguments& arguments) override {
        m_dataset.declare(arguments);
        arguments.flag("--near", m_findsNear,
                       "Also find copies that were recompressed, resized, made noisy or darkened");
        arguments.flag("--outliers", m_findsOutliers, "Also find samples that lie far from their neighbours");
        m_table.declare(arguments);
        arguments.optional("--embedding", "COLUMN", m_embedding,
                           "The vectors in which to look for outliers, in place of the pictures");
        arguments.optional(
            "--predictions", "COLUMN", m_predictions,
            "A model's score for each class: also find the labels that are likely to be wrong");
        arguments.flag(
            "--json", m_json,
            R"(Print {"splits": [{"name", "count", "classes"}], "duplicates", "leakage", "conflicts", "blank", "broken", "near_duplicates", "outliers", "outlier_scores", "suspect_labels", "unread"})");
    }

    ExitStatus run(Job& job) override {
        if (m_embedding && !m_findsOutliers)
            fail(ErrorKind::Usage, "--embedding says where --outliers looks, and needs it");
        const bool needsTable = m_predictions || m_embedding;
        if (!needsTable && (m_table.split || !m_table.others.empty() || m_table.key))
            fail(ErrorKind::Usage,
                 "--split, --with and --on say where --predictions or --embedding lies, and need one");
        const SourcePtr source = m_dataset.source.open(job);
        std::vector<LeftOut> unread;
        const SampleTable table = needsTable ? loadTable(source, unread, job) : SampleTable();
        const std::optional<Suspects> suspects =
            m_predictions ? std::optional(findSuspects(table, unread, job)) : std::nullopt;
        std::optional<Strays> strays;
        if (m_embedding) {
            const ArrayPtr vectors = table.require(*m_embedding).values;
            if (!Vectors::suits(*vectors) && !vectors->problem())
                fail(ErrorKind::Usage,
                     "--embedding needs a row of real numbers for each sample, but {} is {} {}",
                     vectors->place(), vectors->typeName(), formatShape(vectors->shape));
            strays = straysIn({SamplePair{splitOf(table), vectors}}, unread, job);
        }
        JsonMembers members;
        bool hasFindings = false;
        if (hasImagesToAudit(table)) {
            const AuditReport report = audit(source, std::move(unread), job);
            unread = report.unread;
            if (m_findsOutliers && !strays)
                strays = straysIn({report.dataset.splits.begin(), report.dataset.splits.end()}, unread, job);
            m_json ? addJson(members, report) : printText(report, job);
            hasFindings = report.hasFindings();
        }
        if (strays)
            m_json ? addJson(members, *strays) : printText(*strays);
        if (suspects)
            m_json ? addJson(members, *suspects) : printText(*suspects);
        m_json ? addJson(members, unread) : printText(unread);
        if (m_json)
            printLine(jsonObject(members));
        if (hasFindings || (suspects && !suspects->found.empty()) || (strays && !strays->found.empty()))
            return ExitStatus::Found;
        if (!unread.empty())
            throw unread.front().placed().within("not everything was audited");
        return ExitStatus::Success;
    }

private:
    AuditReport audit(const SourcePtr& source, std::vector<LeftOut> unread, Job& job) const {
        const std::vector<SamplePair> pairs = m_dataset.pairs(source, job);
        for (const LeftOut& loss : lossesOf(*source, pairs, job)) {
            if (std::ranges::count(unread, loss.reason, &LeftOut::reason) == 0)
                unread.push_back(loss);
        }
        // Whoever names the images asks about no others.
        if (!m_dataset.images)
            std::ranges::move(unpairedImages(*source, pairs, job), std::back_inserter(unread));
        AuditReport report = auditDataset(pairs, std::move(unread), job);
        if (m_findsNear)
            report.nearDuplicates = nearDuplicates(report.dataset, report.groups(), job);
        return report;
    }

    SampleTable loadTable(const SourcePtr& source, std::vector<LeftOut>& unread, Job& job) const {
        const auto [table, coverage] = m_table.load(source, m_dataset.source.location, job);
        for (const Unread& each : coverage.unread)
            unread.push_back({std::nullopt, each.error});
        return table;
    }

    /// A table without images has only the columns that were named.
    bool hasImagesToAudit(const SampleTable& table) const {
        if ((!m_predictions && !m_embedding) || m_dataset.images || m_findsNear ||
            (m_findsOutliers && !m_embedding))
            return true;
        const auto isImages = [&](const std::optional<std::string>& column) {
            return column && predictionsNamed(table, *column).values == table.pair->images;
        };
        return table.pair && !isImages(m_predictions) && !isImages(m_embedding);
    }

    Suspects findSuspects(const SampleTable& table, std::vector<LeftOut>& unread, Job& job) const {
        const ArrayPtr scores = predictionsNamed(table, *m_predictions).values;
        Suspects suspects{splitOf(table), loadPredictions(labelsIn(table, m_dataset.labels), scores, job,
                                                          table.pair ? table.pair->classNames : nullptr)};
        suspects.found = suspectLabels(suspects.predictions, job);
        int64_t unscored = 0;
        for (size_t i = 0; i < suspects.predictions.truth.size(); ++i)
            unscored += suspects.predictions.truth[i] >= 0 && suspects.predictions.predicted[i] < 0 ? 1 : 0;
        if (unscored > 0)
            unread.push_back(
                {scores->name,
                 {ErrorKind::Unsupported, "it has NaN or no scores for " + formatCount(unscored, "sample")}});
        return suspects;
    }

    DatasetArguments m_dataset;
    TableArguments m_table;
    std::optional<std::string> m_predictions;
    std::optional<std::string> m_embedding;
    bool m_findsNear = false;
    bool m_findsOutliers = false;
    bool m_json = false;
};

} // namespace

std::unique_ptr<Command> auditCommand() {
    return std::make_unique<Audit>();
}

} // namespace tg::cli
