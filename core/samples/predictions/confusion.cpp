#include "core/samples/predictions/confusion.h"

#include "core/text/csv_text.h"
#include "core/work/job.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

namespace tg {
namespace {

double shareOf(int64_t part, int64_t whole) {
    return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : NAN;
}

} // namespace

int64_t Confusion::count(size_t truth, size_t predicted) const {
    const auto column = static_cast<int32_t>(predicted);
    const auto cell = std::ranges::lower_bound(rows[truth], column, {}, &Cell::predicted);
    return cell != rows[truth].end() && cell->predicted == column ? cell->count : 0;
}

std::vector<int64_t> Confusion::wholeRow(size_t truth) const {
    std::vector<int64_t> counts(rows.size());
    for (const Cell& cell : rows[truth])
        counts[cell.predicted] = cell.count;
    return counts;
}

int64_t Confusion::total() const {
    return std::reduce(support.begin(), support.end());
}

double Confusion::accuracy() const {
    int64_t right = 0;
    for (size_t place = 0; place < rows.size(); ++place)
        right += count(place, place);
    return shareOf(right, total());
}

double Confusion::precision(size_t place) const {
    return shareOf(count(place, place), timesPredicted[place]);
}

double Confusion::recall(size_t place) const {
    return shareOf(count(place, place), support[place]);
}

std::vector<Confusion::Cell> Confusion::commonestMistakes(size_t most) const {
    std::vector<Cell> commonest;
    for (const std::vector<Cell>& row : rows) {
        for (const Cell& cell : row) {
            if (cell.truth == cell.predicted)
                continue;
            commonest.insert(std::ranges::upper_bound(commonest, cell.count, std::greater(), &Cell::count),
                             cell);
            if (commonest.size() > most)
                commonest.pop_back();
        }
    }
    return commonest;
}

Confusion confusionOf(const Predictions& predictions, const std::vector<bool>* among) {
    constexpr int64_t mostClasses = 4096;
    const int64_t classes = std::ssize(predictions.classes);
    if (classes > mostClasses)
        fail(ErrorKind::OverLimit, "there are {} classes, over the limit of {} for a confusion matrix",
             formatCount(classes), formatCount(mostClasses));
    Confusion confusion;
    confusion.timesPredicted.resize(classes);
    // A row at a time, as most cells of a large matrix are empty.
    std::vector<std::vector<int16_t>> guesses(classes);
    for (size_t sample = 0; sample < predictions.truth.size(); ++sample) {
        const int32_t row = predictions.truth[sample];
        const int32_t column = predictions.predicted[sample];
        if (among && !(*among)[sample])
            continue;
        confusion.unlabelled += row == Predictions::none ? 1 : 0;
        if (row == Predictions::none || column == Predictions::none)
            ++confusion.leftOut;
        else
            guesses[row].push_back(static_cast<int16_t>(column));
    }
    std::vector<int64_t> counts(classes);
    for (int32_t row = 0; row < classes; ++row) {
        confusion.support.push_back(std::ssize(guesses[row]));
        for (const int16_t column : guesses[row])
            ++counts[column];
        std::vector<Confusion::Cell>& cells = confusion.rows.emplace_back();
        for (int32_t column = 0; column < classes; ++column) {
            confusion.timesPredicted[column] += counts[column];
            if (counts[column] > 0)
                cells.push_back({row, column, std::exchange(counts[column], 0)});
        }
        cells.shrink_to_fit();
    }
    return confusion;
}

std::string confusionAsText(const Confusion& confusion, const std::vector<SampleClass>& classes, Job& job) {
    const auto nameOf = [](const SampleClass& each) {
        return each.isNumber && each.name == each.label ? each.label : csvCell(each.name, '\t');
    };
    std::string text = "true \\ predicted";
    for (const SampleClass& each : classes)
        text += '\t' + nameOf(each);
    for (size_t place = 0; place < classes.size(); ++place) {
        job.checkCancelled();
        text += fmt::format("\n{}\t{}", nameOf(classes[place]), fmt::join(confusion.wholeRow(place), "\t"));
    }
    return text + '\n';
}

std::vector<SuspectLabel> suspectLabels(const Predictions& predictions, Job& job) {
    if (!predictions.scores)
        fail(ErrorKind::Usage,
             "finding wrong labels takes a score for each class, but the predictions are classes");
    const auto isUsable = [&](int64_t sample) {
        // A class that the user has added has no column of scores.
        return predictions.truth[sample] != Predictions::none &&
               predictions.predicted[sample] != Predictions::none &&
               predictions.columnOf[predictions.truth[sample]] != Predictions::none;
    };
    // A class's threshold is the mean probability that it gets where it is the label.
    std::vector<double> thresholds(predictions.scores->classes());
    std::vector<int64_t> members(thresholds.size());
    Turnstile inOrder;
    predictions.scores->forEachRun(job, [&](const Vectors::Run& run) {
        inOrder.pass(run.number, job, [&] {
            for (int64_t i = 0; i < run.count; ++i) {
                if (!isUsable(run.first + i))
                    continue;
                const int32_t column = predictions.columnOf[predictions.truth[run.first + i]];
                thresholds[column] +=
                    (run.at(i)[column] - thresholds[column]) / static_cast<double>(++members[column]);
            }
        });
    });
    std::vector<SuspectLabel> suspects;
    std::mutex mutex;
    predictions.scores->forEachRun(job, [&](const Vectors::Run& run) {
        for (int64_t i = 0; i < run.count; ++i) {
            const int64_t sample = run.first + i;
            if (!isUsable(sample) || predictions.truth[sample] == predictions.predicted[sample])
                continue;
            const int32_t best = predictions.columnOf[predictions.predicted[sample]];
            if (members[best] == 0 || run.at(i)[best] < thresholds[best] - 1e-9)
                continue;
            const std::scoped_lock lock(mutex);
            suspects.push_back({sample, run.at(i)[predictions.columnOf[predictions.truth[sample]]]});
        }
    });
    std::ranges::sort(suspects, {},
                      [](const SuspectLabel& each) { return std::pair(each.confidence, each.sample); });
    return suspects;
}

} // namespace tg
