#include "core/samples/predictions/confusion.h"

#include "core/work/job.h"

#include <cmath>
#include <numeric>

namespace tg {
namespace {

double shareOf(int64_t part, int64_t whole) {
    return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : NAN;
}

} // namespace

double Confusion::accuracy() const {
    int64_t right = 0;
    int64_t all = 0;
    for (size_t place = 0; place < matrix.size(); ++place) {
        right += matrix[place][place];
        all += std::reduce(matrix[place].begin(), matrix[place].end());
    }
    return shareOf(right, all);
}

double Confusion::precision(size_t place) const {
    int64_t predicted = 0;
    for (const std::vector<int64_t>& row : matrix)
        predicted += row[place];
    return shareOf(matrix[place][place], predicted);
}

double Confusion::recall(size_t place) const {
    return shareOf(matrix[place][place], std::reduce(matrix[place].begin(), matrix[place].end()));
}

Confusion confusionOf(const Predictions& predictions) {
    constexpr int64_t mostClasses = 4096;
    const int64_t classes = std::ssize(predictions.classes);
    if (classes > mostClasses)
        fail(ErrorKind::OverLimit, "there are {} classes, over the limit of {} for a confusion matrix",
             formatCount(classes), formatCount(mostClasses));
    Confusion confusion{std::vector(classes, std::vector<int64_t>(classes))};
    for (size_t sample = 0; sample < predictions.truth.size(); ++sample) {
        const int32_t row = predictions.truth[sample];
        const int32_t column = predictions.predicted[sample];
        ++(row == Predictions::none || column == Predictions::none ? confusion.leftOut
                                                                   : confusion.matrix[row][column]);
    }
    return confusion;
}

std::vector<SuspectLabel> suspectLabels(const Predictions& predictions, Job& job) {
    if (!predictions.scores)
        fail(ErrorKind::Usage,
             "finding wrong labels takes a score for each class, but the predictions are classes");
    const auto isUsable = [&](int64_t sample) {
        return predictions.truth[sample] != Predictions::none &&
               predictions.predicted[sample] != Predictions::none;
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
