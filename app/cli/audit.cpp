#include "core/samples/audit.h"

#include "app/cli/dataset_arguments.h"
#include "app/cli/terminal.h"
#include "core/engine/pictures.h"
#include "core/text/json_text.h"
#include "core/text/text.h"

#include <fmt/format.h>

namespace tg::cli {
namespace {

using Groups = std::vector<std::vector<SampleRef>>;

struct Finding {
    std::string key;
    std::string title;
    Groups groups;
};

std::vector<Finding> findingsOf(const AuditReport& report) {
    return {{"duplicates", "Identical samples", report.groups()},
            {"leakage", "Of those, in more than one split", report.groups(&DuplicateGroup::spansSplits)},
            {"conflicts", "Of those, with different labels", report.groups(&DuplicateGroup::labelsDiffer)}};
}

std::string samplesAsJson(const std::vector<SampleRef>& samples, const Dataset& dataset) {
    std::vector<std::string> items;
    for (const SampleRef& sample : samples)
        items.push_back(
            jsonArray({jsonString(dataset.splits[sample.split].split), std::to_string(sample.index)}));
    return jsonArray(items);
}

void printJson(const AuditReport& report) {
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
    JsonMembers members{{"splits", jsonArray(splits)}};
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
    std::vector<std::string> unread;
    for (const LeftOut& each : report.unread)
        unread.push_back(jsonObject({{"name", each.array ? jsonString(*each.array) : "null"},
                                     {"error", jsonString(each.reason.message())}}));
    if (!unread.empty())
        members.emplace_back("unread", jsonArray(unread));
    printLine(jsonObject(members));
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
    if (!report.unread.empty())
        printLine("\nNot read, so not covered by the above: " + formatCount(std::ssize(report.unread)));
    for (size_t i = 0; i < std::min(mostShown, report.unread.size()); ++i)
        printLine("  " + printable(report.unread[i].placed().message()));
    if (report.unread.size() > mostShown)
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
        arguments.flag(
            "--json", m_json,
            R"(Print {"splits": [{"name", "count", "classes"}], "duplicates", "leakage", "conflicts", "blank", "broken", "unread"})");
    }

    ExitStatus run(Job& job) override {
        const SourcePtr source = m_dataset.source.open(job);
        const std::vector<SamplePair> pairs = m_dataset.pairs(source, job);
        std::vector<LeftOut> unread = lossesOf(*source, pairs, job);
        // Whoever names the images asks about no others.
        if (!m_dataset.images)
            std::ranges::move(unpairedImages(*source, pairs, job), std::back_inserter(unread));
        const AuditReport report = auditDataset(pairs, std::move(unread), job);
        m_json ? printJson(report) : printText(report, job);
        if (report.hasFindings())
            return ExitStatus::Found;
        if (!report.unread.empty())
            throw report.unread.front().placed().within("not everything was audited");
        return ExitStatus::Success;
    }

private:
    DatasetArguments m_dataset;
    bool m_json = false;
};

} // namespace

std::unique_ptr<Command> auditCommand() {
    return std::make_unique<Audit>();
}

} // namespace tg::cli
