#include "ui/features/samples/audit/checks.h"

#include "core/samples/audit.h"
#include "core/samples/curation/applying.h"
#include "core/samples/findings/identical_rows.h"
#include "core/samples/findings/outliers.h"
#include "core/samples/near_duplicates.h"
#include "core/samples/predictions/confusion.h"
#include "ui/support/text.h"

namespace tg::ui {
namespace {

Check notMade(Check::Kind kind, const Error& reason) {
    return {.kind = kind, .gaps = {reason}, .wasMade = false};
}

Check notApplying(Check::Kind kind, const std::string& reason) {
    return {.kind = kind, .gaps = {Error(ErrorKind::Usage, reason)}, .wasMade = false, .applies = false};
}

std::vector<ArrayPtr> ownColumnsOf(const SampleContent& content) {
    std::set<std::string> joined;
    for (const SampleContent::Join& join : content.joins) {
        if (join.report)
            joined.insert(join.report->added.begin(), join.report->added.end());
    }
    std::vector<ArrayPtr> columns;
    for (const auto& [name, values] : std::span(content.table.columns).first(content.storedColumns)) {
        // The names of tokens would tell all rows apart.
        if (!joined.contains(name) && !(values->isDerived && name == "token"))
            columns.push_back(values);
    }
    return columns;
}

/// As the session would have it, were a view of samples on show.
SampleContentPtr readContent(const AuditRequest& request, Job& job) {
    ContentRequest wanted{.pairs = request.pairs, .wantsImages = request.isOfImages};
    SampleContent stored = wanted.read(job);
    if (!stored.dataset) {
        wanted.pairs.shown = stored.anchor;
        stored = wanted.read(job);
    }
    return std::make_shared<const SampleContent>(
        withEditsAndPredictions(stored, request.edits, std::nullopt, nullptr, job));
}

void applyCorrections(std::vector<SamplePair>& pairs, const Edits& edits, Job& job) {
    const SourceClasses all = [stored = pairs, &job] { return classesOfEach(stored, job); };
    for (SamplePair& pair : pairs) {
        const auto isCorrected = [](const auto& each) { return !each.second.labels.empty(); };
        if (std::ranges::none_of(editsOf(edits, pair), isCorrected))
            continue;
        // The audit itself tells of labels that cannot be read.
        const Result<Dataset> stored = attempt([&] { return loadDataset({pair}, job); });
        if (const std::optional<Dataset> corrected =
                stored ? relabelled(*stored, edits, job, all) : std::nullopt)
            pair.labels = corrected->splits[0].labels;
    }
}

std::vector<Check> checkImages(const AuditRequest& request, AuditBasis& basis, Job& job) {
    PairRequest wanted = request.pairs;
    wanted.shown = basis.anchor;
    std::vector<SamplePair> pairs = wanted.find(job).pairs;
    const Source& source = *basis.anchor.source;
    std::vector<LeftOut> unread = lossesOf(source, pairs, job);
    std::ranges::move(unpairedImages(source, pairs, job), std::back_inserter(unread));
    // The session may have guessed them among the columns.
    for (SamplePair& pair : pairs) {
        if (basis.content && !pair.labels && pair.images->name == basis.anchor.array->name)
            pair.labels = (*basis.content)->own().labels;
    }
    if (request.edits && (!basis.content || (*basis.content)->isEditable))
        applyCorrections(pairs, *request.edits, job);
    const AuditReport report = auditDataset(pairs, std::move(unread), job);
    basis.dataset = std::make_shared<const Dataset>(report.dataset);
    basis.unread = report.unread;
    basis.identical = report.groups();

    std::vector<Check> checks;
    if (report.hasPictures()) {
        Check& broken = checks.emplace_back(Check{Check::Kind::Broken});
        for (const BrokenSample& each : report.broken) {
            broken.groups.push_back({each.sample});
            broken.remarks.push_back({shownText(each.path), sentenceOf(each.reason)});
        }
    }
    Check& blank = checks.emplace_back(Check{Check::Kind::Blank});
    for (const SampleRef& sample : report.blank)
        blank.groups.push_back({sample});
    const auto addCopies = [&](Check::Kind kind, bool DuplicateGroup::*trait) {
        checks.push_back({kind, keeperFirst(report.groups(trait), report.dataset)});
    };
    addCopies(Check::Kind::Identical, nullptr);
    addCopies(Check::Kind::Leaked, &DuplicateGroup::spansSplits);
    addCopies(Check::Kind::Conflicts, &DuplicateGroup::labelsDiffer);
    if (std::ranges::none_of(report.dataset.splits,
                             [](const Split& split) { return split.labels != nullptr; }))
        checks.back() = notApplying(Check::Kind::Conflicts, "the samples have no labels");
    return checks;
}

std::vector<Check> checkRows(AuditBasis& basis, Job& job) {
    const SampleContent& content = **basis.content;
    basis.dataset = std::make_shared<const Dataset>(Dataset{{content.own()}, content.dataset->classes});
    basis.unread = lossesOf(*basis.anchor.source, {content.own()}, job);
    for (const ArrayPtr& column : ownColumnsOf(content)) {
        if (!column->omission.empty() && column != basis.anchor.array)
            basis.unread.push_back({column->name, Error(ErrorKind::Damaged, column->omission)});
    }
    if (content.labelProblem)
        basis.unread.push_back({std::nullopt, *content.labelProblem});
    const Result<SampleGroups> groups = attempt([&] { return identicalRowsOf(content, job); });
    if (!groups)
        basis.unread.push_back({std::nullopt, groups.error()});
    return {groups ? Check{Check::Kind::Identical, *groups}
                   : notMade(Check::Kind::Identical, groups.error())};
}

/// The columns count only if they are of samples that were read.
void findOwnSplit(AuditBasis& basis) {
    const std::vector<Split>& splits = basis.dataset->splits;
    const auto own = std::ranges::find(splits, basis.anchor.array->name,
                                       [](const Split& split) { return split.images->name; });
    if (own == splits.end())
        basis.content = Error(ErrorKind::Damaged, "the samples on show were not read");
    else if (basis.content && (*basis.content)->table.count != own->count())
        basis.content =
            Error(ErrorKind::Changed, "more samples have been found since their columns were read");
    else
        basis.ownSplit = own - splits.begin();
}

/// Why a source that was joined gives no columns, which may be those that are needed.
std::optional<Error> failedJoinOf(const SampleContent& content) {
    for (const SampleContent::Join& join : content.joins) {
        if (!join.report)
            return join.report.error().within(join.title.toStdString());
    }
    return std::nullopt;
}

} // namespace

SampleGroups identicalRowsOf(const SampleContent& content, Job& job) {
    return identicalRows(ownColumnsOf(content), job);
}

FirstStage checkExactly(const AuditRequest& request, Job& job) {
    AuditBasis basis{.anchor = request.pairs.shown, .map = request.map};
    basis.anchor.source->index(job);
    basis.content = request.content ? Result<SampleContentPtr>(request.content)
                                    : attempt([&] { return readContent(request, job); });
    if (!basis.content && !request.isOfImages)
        throw basis.content.error();
    if (basis.content)
        basis.anchor = (*basis.content)->anchor;
    basis.isOfImages = request.isOfImages || plainlyHoldsImages(*basis.anchor.array);
    basis.stored = basis.anchor.source->find(basis.anchor.array->name, job);
    std::vector<Check> checks = basis.isOfImages ? checkImages(request, basis, job) : checkRows(basis, job);
    findOwnSplit(basis);
    return {std::make_shared<const AuditBasis>(std::move(basis)), std::move(checks)};
}

std::vector<Check> checkLabels(const AuditBasis& basis, Job& job) {
    constexpr Check::Kind kind = Check::Kind::Labels;
    if (!basis.content)
        throw basis.content.error();
    const SampleContent& content = **basis.content;
    if (const std::optional<Error> fault = content.predictions         ? std::nullopt
                                           : content.predictionProblem ? content.predictionProblem
                                                                       : failedJoinOf(content))
        throw *fault;
    if (!content.predictions || !content.predictions->scores)
        return {notApplying(kind, "it takes labels, and a column with a model's score for each class")};
    const Predictions& predictions = *content.predictions;
    Check check{kind};
    for (const auto& [index, confidence] : suspectLabels(predictions, job)) {
        const SampleClass& predicted = predictions.classes[predictions.predicted[index]];
        check.groups.push_back({SampleRef{basis.ownSplit, index}});
        check.remarks.push_back(
            {.detail = shownText(predictions.classes[predictions.truth[index]].name + " → " + predicted.name),
             .note = "p " + QString::number(confidence, 'g', 1),
             .predictedLabel = predicted.label});
    }
    int64_t unscored = 0;
    for (size_t i = 0; i < predictions.truth.size(); ++i)
        unscored += predictions.truth[i] >= 0 && predictions.predicted[i] < 0 ? 1 : 0;
    if (unscored > 0)
        check.gaps.emplace_back(ErrorKind::Unsupported,
                                "there are NaN or no scores for " + formatCount(unscored, "sample"));
    for (const Split& split : basis.dataset->splits) {
        if (&split != &basis.dataset->splits[basis.ownSplit])
            check.gaps.emplace_back(ErrorKind::Usage, inQuotes(split.split) + " has no scores");
    }
    return {check};
}

std::vector<Check> checkNearDuplicates(const AuditBasis& basis, Job& job) {
    const Dataset& dataset = *basis.dataset;
    std::vector<Check> checks{
        Check{Check::Kind::Near, keeperFirst(nearDuplicates(dataset, basis.identical, job), dataset)}};
    if (dataset.splits.size() > 1) {
        Check leaked{Check::Kind::NearLeaked};
        std::ranges::copy_if(checks[0].groups, std::back_inserter(leaked.groups),
                             [](const auto& group) { return group.front().split != group.back().split; });
        checks.push_back(std::move(leaked));
    }
    return checks;
}

std::vector<Check> checkOutliers(const AuditBasis& basis, Job& job) {
    constexpr Check::Kind kind = Check::Kind::Outliers;
    std::vector<ArrayPtr> arrays;
    for (const Split& split : basis.dataset->splits)
        arrays.push_back(basis.isOfImages ? split.images : nullptr);
    if (const SampleTable::Column* embedding =
            basis.content ? (*basis.content)->embeddingFor(basis.map) : nullptr)
        arrays[basis.ownSplit] = embedding->values;
    if (!basis.isOfImages && !arrays[0])
        return {notApplying(kind, "it takes pictures, or a column with a vector for each sample")};
    const Outliers outliers = findOutliers(arrays, job);
    Check check{kind};
    for (const auto& [sample, score] : outliers.found) {
        const QString times = QString::number(score, 'g', 3) + u'×';
        check.groups.push_back({sample});
        check.remarks.push_back(
            {.detail = QObject::tr("%1 in %2").arg(times, shownText(arrays[sample.split]->name)),
             .note = times});
    }
    std::ranges::transform(outliers.unchecked, std::back_inserter(check.gaps), &LeftOut::placed);
    check.wasMade = outliers.judged > 0;
    return {check};
}

} // namespace tg::ui
