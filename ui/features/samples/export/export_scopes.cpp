#include "ui/features/samples/export/export_scopes.h"

#include "core/samples/coverage.h"
#include "core/samples/curation/applying.h"
#include "core/samples/curation/same_rows.h"
#include "core/samples/export/corrected_classes.h"
#include "core/samples/samples.h"
#include "ui/support/text.h"

namespace tg::ui {
namespace {

bool isOwn(const SampleContent& content, const SamplePair& pair) {
    return pair.images->name == content.own().images->name;
}

SamplePair storedPairOf(const SampleContent& content, const Split& split) {
    SamplePair pair = *std::ranges::find_if(
        content.pairs, [&](const SamplePair& each) { return each.images->name == split.images->name; });
    if (content.labelProblem && isOwn(content, pair))
        pair.labels = nullptr;
    return pair;
}

std::vector<SamplePair> allSplitsOf(const SampleContent& content, Job& job) {
    return splitsLike(*content.anchor.source, content.pairs, storedPairOf(content, content.own()), job);
}

std::vector<SamplePair> pairsOfScope(const SampleContent& content, ExportScope scope, Job& job) {
    std::vector<SamplePair> pairs;
    if (scope == ExportScope::Selected || scope == ExportScope::Shown) {
        for (const Split& split : content.dataset->splits)
            pairs.push_back(storedPairOf(content, split));
        return pairs;
    }
    const SamplePair own = storedPairOf(content, content.own());
    // An audit covers other splits only if they are among the pairs, which tables are not.
    if (scope == ExportScope::Split || !content.isEditable ||
        (scope == ExportScope::ButFindings && content.pairs.size() == 1))
        return {own};
    return allSplitsOf(content, job);
}

std::vector<SampleRef> candidatesOf(const ExportBasis& basis, ExportScope scope,
                                    const std::vector<SamplePair>& pairs) {
    if (scope == ExportScope::Shown)
        return basis.rows->samples;
    constexpr int64_t mostSamples = 5'000'000;
    std::vector<SampleRef> samples;
    if (scope == ExportScope::Selected) {
        std::ranges::copy_if(basis.rows->samples, std::back_inserter(samples), [&](const SampleRef& sample) {
            return std::ranges::binary_search(basis.selected, sample);
        });
        return samples;
    }
    for (size_t split = 0; split < pairs.size(); ++split) {
        const Array& images = *pairs[split].images;
        if (const Error* problem = images.problem())
            throw problem->within(images.place());
        if (images.shape.empty())
            fail(ErrorKind::Usage, "{} holds no samples", images.place());
        if (images.shape[0] > mostSamples)
            fail(ErrorKind::OverLimit, "{} has more than the limit of {} samples", images.place(),
                 formatCount(mostSamples));
        for (int64_t index = 0; index < images.shape[0]; ++index)
            samples.push_back({split, index});
    }
    return samples;
}

std::string noteOn(const Error& error) {
    return sentenceOf(error).toStdString();
}

Dataset storedDatasetOf(const ExportBasis& basis, const std::vector<SamplePair>& pairs,
                        std::vector<std::string>& notes, Job& job) {
    if (basis.content->labelProblem)
        notes.push_back(noteOn(basis.content->labelProblem->within("the labels are left out")));
    if (!basis.hasImages)
        return loadClasses(pairs, job);
    std::vector<LeftOut> faults;
    Dataset dataset = loadUsable(pairs, faults, job);
    for (const LeftOut& fault : faults) {
        if (std::ranges::any_of(pairs,
                                [&](const SamplePair& pair) { return pair.images->name == fault.array; }))
            throw fault.placed();
        notes.push_back(noteOn(fault.placed().within("these labels are left out")));
    }
    return dataset;
}

ExportedSamples::Details detailsOf(const ExportBasis& basis, const Split& stored, const Split& corrected,
                                   bool hasTags, Job& job) {
    const SampleContent& content = *basis.content;
    ExportedSamples::Details details{.storedLabels = stored.labels};
    SampleTable table =
        isOwn(content, stored) ? content.table : sampleTableAround(*content.anchor.source, stored, job);
    if (isOwn(content, stored)) {
        details.labelColumn = content.labelColumn;
        std::erase_if(table.columns, [&](const SampleTable::Column& column) {
            return column.name == content.excludedColumn || column.name == content.tagsColumn;
        });
    }
    for (auto& [name, values] : table.columns) {
        if (details.labelColumn.empty() && stored.labels && values->name == stored.labels->name)
            details.labelColumn = name;
        // The window has class numbers in the place of one-hot rows.
        if (name == details.labelColumn && stored.labels && sampleValues(*stored.labels) > 1)
            values = stored.labels;
    }
    if (details.labelColumn.empty() && corrected.labels)
        details.labelColumn = table.add({"label"}, corrected.labels);
    if (hasTags)
        table.add({content.tagsColumn}, tagColumn(editsOf(*content.edits, stored), table.count));
    details.columns = std::move(table.columns);
    if (const auto limits = basis.limits.find(stored.images->name); limits != basis.limits.end())
        details.limits = limits->second;
    return details;
}

/// Labels that were given to a table without any go in the column in which the other splits have theirs.
void nameGivenLabels(std::vector<ExportedSamples::Details>& all) {
    const auto labelled =
        std::ranges::find_if(all, [](const auto& each) { return each.storedLabels != nullptr; });
    if (labelled == all.end())
        return;
    for (ExportedSamples::Details& details : all) {
        if (!details.storedLabels && !details.labelColumn.empty() &&
            std::ranges::count(details.columns, labelled->labelColumn, &SampleTable::Column::name) == 0)
            details.labelColumn =
                std::ranges::find(details.columns, details.labelColumn, &SampleTable::Column::name)->name =
                    labelled->labelColumn;
    }
}

void noteLabels(const ExportBasis& basis, const ExportedSamples& all, std::vector<std::string>& notes) {
    std::set<std::string> others;
    std::vector<std::string> inUse;
    for (size_t place = 0; const Split& split : all.dataset.splits) {
        const std::string name = labelsNameOf(split);
        inUse.push_back(
            fmt::format("{} for {}", name.empty() ? "none" : inQuotes(name), inQuotes(split.split)));
        std::set<std::string> written{name};
        for (const auto& [column, values] : all.details[place++].columns)
            written.insert(values->name);
        for (const auto& [index, edit] : editsOf(*basis.content->edits, split)) {
            for (const auto& [array, label] : edit.labels) {
                if (!written.contains(array))
                    others.insert(array.empty() ? "samples without labels" : inQuotes(array));
            }
        }
    }
    if (!others.empty())
        notes.push_back(fmt::format("The corrections of {} are left out, as other labels are in use.",
                                    fmt::join(others, ", ")));
    if (basis.hasChosenLabels && basis.hasImages && inUse.size() > 1)
        notes.push_back(fmt::format("The labels are {}.", fmt::join(inUse, ", ")));
}

void noteLosses(const ExportBasis& basis, ExportScope scope, const std::vector<SamplePair>& pairs,
                std::vector<std::string>& notes, Job& job) {
    const SampleContent& content = *basis.content;
    for (const SampleContent::Join& join : content.joins) {
        if (!join.report)
            notes.push_back(noteOn(
                join.report.error().within("nothing is joined from " + inQuotes(join.title.toStdString()))));
    }
    if (scope < ExportScope::Split)
        return;
    std::vector<LeftOut> losses = lossesOf(*content.anchor.source, pairs, job);
    if (scope != ExportScope::Split && basis.hasImages && std::max(pairs.size(), content.pairs.size()) > 1) {
        const auto isColumn = [&](const LeftOut& loss) {
            const ArrayPtr array = content.anchor.source->find(*loss.array, job);
            return std::ranges::any_of(
                pairs, [&](const SamplePair& pair) { return array && lieTogether(*pair.images, *array); });
        };
        std::ranges::remove_copy_if(unpairedImages(*content.anchor.source, pairs, job),
                                    std::back_inserter(losses), isColumn);
    }
    if (!losses.empty())
        notes.push_back(noteOn(losses.front().placed().within(
            losses.size() > 1 ? fmt::format("{} parts of the source are left out, among them",
                                            formatCount(std::ssize(losses)))
                              : "a part of the source is left out")));
}

} // namespace

ScopedSamples samplesOfScope(const ExportBasis& basis, ExportScope scope, Job& job) {
    const SampleContent& content = *basis.content;
    // The window hears a moment late that a listing has ended.
    if (const ArrayPtr latest = content.anchor.source->find(content.anchor.array->name, job);
        content.isEditable && latest && latest->shape[0] != content.table.count)
        fail(ErrorKind::Changed, "the samples are still being listed");
    ScopedSamples scoped{pairsOfScope(content, scope, job)};
    scoped.samples = candidatesOf(basis, scope, scoped.pairs);
    std::vector<std::vector<bool>> isExcluded;
    std::vector<std::vector<bool>> isFound;
    for (const SamplePair& pair : scoped.pairs) {
        const int64_t count = pair.images->shape[0];
        isExcluded.emplace_back(count);
        isFound.emplace_back(count);
        for (const auto& [index, edit] : editsOf(*content.edits, pair)) {
            if (index < count)
                isExcluded.back()[index] = edit.isExcluded;
        }
        if (scope != ExportScope::ButFindings || !basis.findings ||
            !basis.findings->contains(pair.images->name))
            continue;
        for (const int64_t index : basis.findings->at(pair.images->name))
            isFound.back().at(index) = true;
    }
    const auto markedIn = [](const std::vector<std::vector<bool>>& marks) {
        return [&marks](const SampleRef& sample) -> bool { return marks[sample.split][sample.index]; };
    };
    scoped.areAllExcluded = scope < ExportScope::Split && !scoped.samples.empty() &&
                            std::ranges::all_of(scoped.samples, markedIn(isExcluded));
    if (!scoped.areAllExcluded)
        scoped.excluded = static_cast<int64_t>(std::erase_if(scoped.samples, markedIn(isExcluded)));
    scoped.found = static_cast<int64_t>(std::erase_if(scoped.samples, markedIn(isFound)));
    return scoped;
}

ExportedSamples loadForExport(const ExportBasis& basis, ExportScope scope, std::vector<std::string>& notes,
                              Job& job) {
    const Edits& edits = *basis.content->edits;
    ScopedSamples scoped = samplesOfScope(basis, scope, job);
    notes.insert(notes.end(), basis.notes.begin(), basis.notes.end());
    const Dataset stored = storedDatasetOf(basis, scoped.pairs, notes, job);
    const std::vector<SamplePair> splits = allSplitsOf(*basis.content, job);
    noteLosses(basis, scope, scoped.pairs, notes, job);
    const bool hasTags = std::ranges::any_of(scoped.samples, [&](const SampleRef& sample) {
        const SplitEdits& own = editsOf(edits, stored.splits[sample.split]);
        const auto edit = own.find(sample.index);
        return edit != own.end() && !edit->second.tags.empty();
    });
    ExportedSamples all;
    const auto sourceClasses = [&] { return classesOfEach(splits, job); };
    all.dataset = withSharedCodes(relabelled(stored, edits, job, sourceClasses).value_or(stored), job);
    all.hasSeveralSplits = splits.size() > 1 || stored.splits.size() > 1;
    all.samples = std::move(scoped.samples);
    all.hasImages = basis.hasImages;
    all.keepsSplitsApart = scope > ExportScope::Split && stored.splits.size() > 1;
    for (size_t split = 0; split < stored.splits.size(); ++split)
        all.details.push_back(
            detailsOf(basis, stored.splits[split], all.dataset.splits[split], hasTags, job));
    nameGivenLabels(all.details);
    correctOtherColumns(all, edits, job);
    noteLabels(basis, all, notes);
    return all;
}

} // namespace tg::ui
