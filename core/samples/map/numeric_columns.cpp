#include "core/samples/map/numeric_columns.h"

#include "core/array/convert.h"
#include "core/engine/missing_values.h"
#include "core/engine/slicer.h"
#include "core/samples/samples.h"
#include "core/work/runtime.h"

#include <QRegularExpression>

#include <cmath>

namespace tg {
namespace {

/// By Welford's method.
struct RunningSpread {
    double count = 0;
    double mean = 0;
    double squares = 0;

    void include(double value) {
        const double before = value - mean;
        mean += before / ++count;
        squares += before * (value - mean);
    }
};

} // namespace

bool isMeasurement(const SampleTable::Column& column) {
    static const QRegularExpression other(
        QStringLiteral("^(|key|row|rownames|#|unnamed: \\d+|__index_level_\\d+__)$|(?-i:[a-z]I[dD]$)|"
                       "(^|/)((row|sample)[-_ ]?)?index$|(^|[-_./ ])(ids?|idx|uid|loss|preds?|predictions?|"
                       "predicted|y_?hat|logits?|probs?|probas?|confidence)($|[-_./ ])"),
        QRegularExpression::CaseInsensitiveOption);
    const Array& values = *column.values;
    const DTypeKind kind = dtypeKind(values.dtype);
    return !values.items() && !values.table() && hasOneCellEach(values) && !values.categories &&
           (kind == DTypeKind::Signed || kind == DTypeKind::Unsigned || kind == DTypeKind::Float) &&
           !QString::fromStdString(column.name).contains(other);
}

std::vector<double> numbersOf(const Array& column, int64_t first, int64_t count, Job& job) {
    const Block block = readWithValidity(column, sampleBox(column.shape, first, count), job);
    std::vector<double> numbers(count);
    if (dtypeKind(block.dtype) == DTypeKind::Time)
        std::ranges::transform(block.values<int64_t>().first(count), numbers.begin(), [](int64_t time) {
            return time == INT64_MIN ? double{NAN} : static_cast<double>(time);
        });
    else
        toDoubles(block.dtype, block.data.data(), numbers);
    for (int64_t i = 0; i < block.validity.size(); ++i)
        numbers[i] = block.isMissing(i) ? NAN : numbers[i];
    return numbers;
}

Standardised standardised(const std::vector<SampleTable::Column>& columns, Job& job) {
    const int64_t count = columns.front().values->shape[0];
    const int64_t bytes = checkedMultiply(count, 4 * std::ssize(columns));
    if (const int64_t most = job.runtime().memoryBudget() + 512 * count; bytes > most)
        fail(ErrorKind::OverLimit, "{} take {}, over the limit of {} for a map, which --memory raises",
             formatCount(std::ssize(columns), "numeric column"), formatBytes(bytes), formatBytes(most));
    // All columns of some rows at a time, since a text file holds them so.
    const AxisCuts runs = AxisCuts::every(std::max<int64_t>(1024, 4 * MiB / std::ssize(columns)), count);
    using Visitor = std::function<void(int64_t, int64_t, const std::vector<double>&)>;
    const auto forEachPart = [&](const Visitor& visit) {
        for (int64_t run = 0; run < runs.parts(); ++run) {
            const int64_t first = runs.begin(run);
            job.forEach(std::ssize(columns), [&](int64_t column) {
                visit(column, first, numbersOf(*columns[column].values, first, runs.end(run) - first, job));
            });
        }
    };
    std::vector<RunningSpread> spreads(columns.size());
    forEachPart([&](int64_t column, int64_t, const std::vector<double>& numbers) {
        RunningSpread spread = spreads[column];
        for (const double number : numbers) {
            if (std::isfinite(number))
                spread.include(number);
        }
        spreads[column] = spread;
    });

    Standardised result;
    std::vector<int64_t> places;
    int64_t width = 0;
    for (size_t column = 0; column < columns.size(); ++column) {
        if (!std::isfinite(spreads[column].squares))
            fail(ErrorKind::OverLimit, "the values of {} are too large to add up",
                 columns[column].values->place());
        places.push_back(spreads[column].count > 0 ? width++ : -1);
        if (places.back() < 0)
            result.empty.push_back(columns[column].name);
    }
    if (width < 2)
        fail(ErrorKind::Usage, "a map needs two numeric columns that are not empty");
    Block block = Block::allocate(DType::Float32, {count, width});
    const std::span<float> out = block.writable<float>();
    forEachPart([&](int64_t column, int64_t first, const std::vector<double>& numbers) {
        const RunningSpread& spread = spreads[column];
        const double factor = spread.squares > 0 ? std::sqrt(spread.count) / std::sqrt(spread.squares) : 1;
        for (int64_t i = 0; i < std::ssize(numbers) && places[column] >= 0; ++i)
            out[(first + i) * width + places[column]] =
                static_cast<float>((numbers[i] - spread.mean) * factor);
    });
    for (const SampleTable::Column& column : columns)
        verifyAfterReading(*column.values, wholeBox(column.values->shape), job);
    result.values = arrayOf("numeric columns", block);
    return result;
}

} // namespace tg
