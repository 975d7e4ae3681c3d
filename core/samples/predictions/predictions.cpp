#include "core/samples/predictions/predictions.h"

#include "core/analysis/derive/reshape.h"
#include "core/analysis/statistics/statistics.h"
#include "core/array/convert.h"
#include "core/engine/missing_values.h"
#include "core/samples/labels.h"
#include "core/samples/predictions/score_columns.h"
#include "core/samples/samples.h"
#include "core/work/job.h"

#include <cmath>
#include <numeric>
#include <set>

namespace tg {
namespace {

void toProbabilities(std::span<double> row, bool areLogits) {
    if (areLogits) {
        const double largest = std::ranges::max(row);
        for (double& value : row)
            value = std::exp(value - largest);
    }
    const double sum = std::accumulate(row.begin(), row.end(), 0.0);
    for (double& value : row)
        value = sum == 0 ? 1 / static_cast<double>(row.size()) : value / sum;
}

bool holdsScores(const Array& predictions, Job& job) {
    if (predictions.problem() || predictions.items() || predictions.shape.size() > 2 ||
        dtypeKind(predictions.dtype) > DTypeKind::Float)
        return false;
    if (sampleValues(predictions) != 1 || dtypeKind(predictions.dtype) != DTypeKind::Float)
        return sampleValues(predictions) > 1;
    // Floats may be class numbers, as pandas makes them where one is missing.
    std::atomic<bool> hasFractions = false;
    forEachPresentValue(predictions, wholeBox(predictions.shape), job, [&](const Tile& tile) {
        std::vector<double> values(tile.block.count());
        toDoubles(tile.block.dtype, tile.block.data.data(), values);
        if (std::ranges::any_of(values, [](double value) { return value > std::floor(value); }))
            hasFractions = true;
    });
    return hasFractions;
}

/// The label of each sample, as a place among the distinct ones.
struct Side {
    std::vector<Label> distinct;
    std::vector<int32_t> places;

    bool has(auto type) const {
        return std::ranges::any_of(
            distinct, [](const Label& each) { return std::holds_alternative<decltype(type)>(each); });
    }
};

Side sideOf(const Array& array, Job& job) {
    LabelNumbers numbers;
    Side side{.places = readLabels(array, numbers, job)};
    side.distinct.resize(numbers.size());
    for (const auto& [label, number] : numbers)
        side.distinct[number] = label;
    return side;
}

/// Turns the strings of one side into the numbers that the other has for them.
void numberWords(Side& words, const Array& wordArray, const Side& numbers, const Array& numberArray) {
    if (!words.has(std::string()) || !numbers.has(int64_t{}))
        return;
    std::map<std::string, int64_t> codes;
    for (const auto& [code, name] : numberArray.categories ? *numberArray.categories : Categories())
        codes.emplace(name, code);
    for (Label& label : words.distinct) {
        const auto* word = std::get_if<std::string>(&label);
        if (!word)
            continue;
        const int64_t code =
            codes.contains(*word) ? codes.at(*word) : QByteArray::fromStdString(*word).toLongLong();
        if (!codes.contains(*word) && *word != std::to_string(code))
            fail(ErrorKind::Usage, "{} has the class {}, and nothing says which number that has in {}",
                 wordArray.place(), inQuotes(*word), numberArray.place());
        label = code;
    }
}

/// Codes mean their names, which need not have the same codes on the other side.
void nameCodes(Side& side, const Categories& names) {
    for (Label& label : side.distinct) {
        if (const auto* code = std::get_if<int64_t>(&label); code && names.contains(*code))
            label = names.at(*code);
    }
}

std::vector<Label> labelsOfColumns(const Side& truth, const Array& labels, const Array& scores,
                                   int64_t columns) {
    std::vector<Label> sorted = truth.distinct;
    std::erase(sorted, Label(std::monostate()));
    std::ranges::sort(sorted);
    const auto isColumn = [&](const Label& label) {
        return label >= Label(int64_t{0}) && label < Label(columns);
    };
    if (std::ranges::all_of(sorted, isColumn)) {
        sorted.clear();
        for (int64_t column = 0; column < columns; ++column)
            sorted.emplace_back(column);
    }
    if (std::ssize(sorted) != columns)
        fail(ErrorKind::Usage,
             "{} has scores for {} classes, but {} has {}, which are not numbered from 0 to {}",
             scores.place(), formatCount(columns), labels.place(), formatCount(std::ssize(sorted)),
             columns - 1);
    return sorted;
}

/// The class that a name stands for, as in the heading of a column. Nothing if there is no such class.
std::optional<Label> classNamed(const std::string& name, const Side& truth, const Array& labels) {
    for (const auto& [code, known] : labels.categories ? *labels.categories : Categories()) {
        if (known == name)
            return code;
    }
    const auto own = std::ranges::find_if(truth.distinct, [&](const Label& label) {
        return !std::holds_alternative<std::monostate>(label) && classOf(label, 0).label == name;
    });
    return own != truth.distinct.end() ? std::optional(*own) : std::nullopt;
}

/// Names count for more than places. They are in the coordinates, or for a lone score at the end of its name.
std::vector<Label> labelsOfScores(const Side& truth, const Array& labels, const Array& scores,
                                  int64_t columns, Job& job) {
    const std::vector<std::string> names =
        columns == sampleValues(scores) ? namesOfScores(scores, job) : std::vector<std::string>();
    const auto isKnown = [&](const std::string& name) { return classNamed(name, truth, labels).has_value(); };
    if (std::ranges::any_of(names, isKnown)) {
        std::vector<Label> named;
        for (const std::string& name : names) {
            const int64_t number = QByteArray::fromStdString(name).toLongLong();
            const bool isNumber = truth.has(int64_t{}) && name == std::to_string(number);
            named.push_back(classNamed(name, truth, labels).value_or(isNumber ? Label(number) : Label(name)));
        }
        return named;
    }
    if (!names.empty() && names.front() != "0")
        fail(ErrorKind::Usage, "{} has scores for {} and others, which are not classes of {}", scores.place(),
             inQuotes(names.front()), labels.place());
    std::vector<Label> placed = labelsOfColumns(truth, labels, scores, columns);
    for (size_t gap = 0;
         sampleValues(scores) == 1 && (gap = scores.name.find_first_of("-_./ ", gap)) != std::string::npos;) {
        if (const std::optional<Label> named = classNamed(scores.name.substr(++gap), truth, labels)) {
            if (named == placed[0])
                std::swap(placed[0], placed[1]);
            break;
        }
    }
    return placed;
}

std::vector<int32_t> bestColumns(const Scores& scores, int64_t count, Job& job) {
    std::vector<int32_t> best(count);
    scores.forEachRun(job, [&](const Vectors::Run& run) {
        for (int64_t i = 0; i < run.count; ++i) {
            const std::span row = run.at(i);
            best[run.first + i] = static_cast<int32_t>(
                std::isnan(row[0]) ? run.width : std::ranges::max_element(row) - row.begin());
        }
    });
    return best;
}

} // namespace

Scores::Scores(const ArrayPtr& array, Job& job)
    : m_vectors(reshaped(array, {array->shape[0], sampleValues(*array)})) {
    const Statistics figures = computeStatistics(*array, wholeBox(array->shape), job);
    constexpr double rounding = 1e-3;
    m_areLogits = figures.inf > 0 || figures.min < 0 || figures.max > 1 + rounding;
}

void Scores::forEachRun(Job& job, const std::function<void(const Vectors::Run&)>& visit) const {
    m_vectors.forEachRun(job, [&](const Vectors::Run& stored) {
        Vectors::Run run{stored.number, stored.first, stored.count, classes(), stored.values};
        run.values.resize(run.count * run.width);
        for (int64_t i = 0; i < run.count; ++i) {
            const std::span row = std::span(run.values).subspan(i * run.width, run.width);
            if (stored.width == 1) {
                row[0] = m_areLogits ? 0 : 1 - stored.values[i];
                row[1] = stored.values[i];
            }
            toProbabilities(row, m_areLogits);
        }
        visit(run);
    });
}

Predictions loadPredictions(const ArrayPtr& labels, const ArrayPtr& predictions, Job& job,
                            const ArrayPtr& classNames) {
    Side truth = sideOf(*labels, job);
    Side guesses;
    Predictions loaded;
    if (holdsScores(*predictions, job)) {
        loaded.scores.emplace(predictions, job);
        Array scores = *predictions;
        // Strings have no order of their own.
        if (classNames && truth.has(std::string()) && scores.axes.empty() && scores.shape.size() == 2 &&
            classNames->shape == Shape{scores.shape[1]})
            scores.axes = {Axis(), Axis{.coordinates = classNames}};
        guesses.distinct = labelsOfScores(truth, *labels, scores, loaded.scores->classes(), job);
        guesses.distinct.emplace_back(std::monostate());
        guesses.places = bestColumns(*loaded.scores, predictions->shape[0], job);
    } else {
        guesses = sideOf(*predictions, job);
        if (labels->categories && predictions->categories &&
            *labels->categories != *predictions->categories) {
            nameCodes(truth, *labels->categories);
            nameCodes(guesses, *predictions->categories);
        } else if (truth.has(std::string()) && predictions->categories) {
            nameCodes(guesses, *predictions->categories);
        }
        numberWords(guesses, *predictions, truth, *labels);
        numberWords(truth, *labels, guesses, *predictions);
    }
    std::map<Label, int32_t> placeOf;
    for (const Side* side : {&truth, &guesses}) {
        const std::set<int32_t> used(side->places.begin(), side->places.end());
        for (const int32_t place : used)
            placeOf[side->distinct[place]] = Predictions::none;
    }
    std::map<Label, int32_t> columnOf;
    for (int32_t column = 0; const Label& label : guesses.distinct)
        columnOf.emplace(label, column++);
    const Categories* names = (labels->categories ? labels : predictions)->categories.get();
    for (auto& [label, place] : placeOf) {
        if (std::holds_alternative<std::monostate>(label))
            continue;
        place = static_cast<int32_t>(loaded.classes.size());
        SampleClass& own = loaded.classes.emplace_back(classOf(label, place));
        if (own.isNumber && names && names->contains(own.target))
            own.name = printable(names->at(own.target));
        if (loaded.scores)
            loaded.columnOf.push_back(columnOf.contains(label) ? columnOf.at(label) : Predictions::none);
    }
    const auto placed = [&](Side& side) {
        for (int32_t& place : side.places)
            place = placeOf.at(side.distinct[place]);
        return std::move(side.places);
    };
    loaded.truth = placed(truth);
    loaded.predicted = placed(guesses);
    return loaded;
}

} // namespace tg
