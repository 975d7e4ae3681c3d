#include "ui/state/samples/sample_rows.h"

#include "core/samples/curation/applying.h"
#include "core/samples/query/row_set.h"
#include "core/samples/samples.h"
#include "ui/state/samples/sample_runs.h"

namespace tg::ui {
namespace {

/// By its label, or else by its name.
int32_t placeOfClass(const std::vector<SampleClass>& classes, const std::string& wanted) {
    auto found = std::ranges::find(classes, wanted, &SampleClass::label);
    if (found == classes.end())
        found = std::ranges::find(classes, wanted, &SampleClass::name);
    if (found == classes.end())
        fail(ErrorKind::Usage, "no sample has the class {}", inQuotes(wanted));
    return static_cast<int32_t>(found - classes.begin());
}

std::optional<query::Filter> filterOf(const RowChoice& choice, const SampleTable& table) {
    std::vector<std::string> terms;
    const auto add = [&](const std::string& text) {
        // Alone first, so that a stray bracket cannot pair with one that is added here.
        query::parseExpression(text);
        terms.push_back("(" + text + ")");
    };
    if (!choice.where.empty())
        add(choice.where);
    for (const auto& [column, condition] : choice.conditions)
        add(condition);
    if (terms.empty())
        return std::nullopt;
    return query::Filter(fmt::to_string(fmt::join(terms, " and ")), table);
}

/// The samples that pass every test but those of classes, in their order.
std::vector<SampleRef> samplesInAnyClass(const SampleContent& content, const RowChoice& choice, Job& job) {
    const RowQuery query{within("the filter", [&] { return filterOf(choice, content.table); }),
                         choice.shuffleSeed ? std::nullopt : choice.sortBy,
                         choice.isDescending && choice.sortBy && !choice.shuffleSeed};
    const std::vector<int64_t> passing = selectRows(content.table, query, job).indices;
    std::vector<SampleRef> samples = samplesOf(choice.only.all(), *content.dataset);
    std::vector<int32_t> rank(content.table.count, -1);
    for (size_t place = 0; place < passing.size(); ++place)
        rank[passing[place]] = static_cast<int32_t>(place);
    std::erase_if(samples, [&](const SampleRef& each) {
        return each.split == 0 ? rank[each.index] < 0 : query.filter.has_value();
    });
    if (query.sortBy)
        std::ranges::stable_sort(samples, {}, [&](const SampleRef& each) {
            return each.split == 0 ? rank[each.index] : INT32_MAX;
        });
    if (choice.only.empty()) {
        samples.reserve(passing.size());
        for (const int64_t index : passing)
            samples.push_back({0, index});
    }
    if (choice.hidesExcluded)
        std::erase_if(samples, [&](const SampleRef& each) {
            const SampleEdit* edit = content.editOf(each);
            return edit && edit->isExcluded;
        });
    return samples;
}

void keepChosenClasses(std::vector<SampleRef>& samples, const SampleContent& content,
                       const RowChoice& choice) {
    const Dataset& dataset = *content.dataset;
    if (!choice.classes.empty()) {
        if (content.labelProblem)
            throw *content.labelProblem;
        std::vector<bool> isChosen(dataset.classes.size());
        for (const std::string& wanted : choice.classes)
            isChosen[placeOfClass(dataset.classes, wanted)] = true;
        std::erase_if(samples, [&](const SampleRef& each) {
            const Split& split = dataset.splits[each.split];
            return !split.labels || !isChosen[split.classOf[each.index]];
        });
    }
    if (!choice.onlyMistakes && !choice.predictedClass)
        return;
    if (!content.predictions)
        throw content.predictionProblem.value_or(Error(ErrorKind::Usage, "the samples have no predictions"));
    const Predictions& predictions = *content.predictions;
    const int32_t predicted =
        choice.predictedClass ? placeOfClass(predictions.classes, *choice.predictedClass) : 0;
    std::erase_if(samples, [&](const SampleRef& each) {
        return each.split != 0 || (choice.onlyMistakes && !predictions.isMistake(each.index)) ||
               (choice.predictedClass && predictions.predicted[each.index] != predicted);
    });
}

std::vector<SampleRef> shuffled(const std::vector<SampleRef>& samples, uint64_t seed) {
    SampleList places = allSamples(std::ssize(samples));
    shuffleSamples(places, seed);
    std::vector<SampleRef> result;
    result.reserve(samples.size());
    for (const int64_t place : places)
        result.push_back(samples[place]);
    return result;
}

} // namespace

std::vector<int64_t> SampleRows::ownIndices() const {
    std::vector<int64_t> indices;
    for (const SampleRef& sample : samples) {
        if (sample.split == 0)
            indices.push_back(sample.index);
    }
    return indices;
}

SampleRows rowsOf(const SampleContent& content, const RowChoice& choice, Job& job) {
    const auto marksOf = [&](const std::vector<SampleRef>& samples) {
        std::vector<bool> marks(content.table.count);
        for (const SampleRef& sample : samples) {
            if (sample.split == 0)
                marks[sample.index] = true;
        }
        return marks;
    };
    SampleRows rows{.isShownInAnyClass = marksOf({})};
    const Result<Done> chosen = attempt([&] {
        std::vector<SampleRef> samples = samplesInAnyClass(content, choice, job);
        rows.isShownInAnyClass = marksOf(samples);
        keepChosenClasses(samples, content, choice);
        rows.samples = choice.shuffleSeed ? shuffled(samples, *choice.shuffleSeed) : std::move(samples);
    });
    job.checkCancelled();
    if (!chosen)
        rows.problem = chosen.error();
    rows.isShown = marksOf(rows.samples);
    rows.isPlain = std::ssize(rows.samples) == content.table.count &&
                   std::ranges::all_of(rows.samples, [&](const SampleRef& each) {
                       return each == SampleRef{0, &each - rows.samples.data()};
                   });
    return rows;
}

} // namespace tg::ui
