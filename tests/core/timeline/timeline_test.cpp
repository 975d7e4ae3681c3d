#include "core/analysis/timeline/timeline.h"

#include "core/analysis/timeline/stacked_statistics.h"
#include "core/analysis/timeline/timeline_report.h"
#include "core/analysis/timeline/timeline_shades.h"
#include "core/engine/sparse_reader.h"
#include "core/source/listed_source.h"
#include "core/source/stacked_source.h"
#include "tests/support/jobs.h"
#include "tests/support/made.h"

#include <gtest/gtest.h>

#include <numeric>
#include <random>
#include <thread>

namespace tg::test {
namespace {

using State = TimelineCell::State;

template <typename T> Block blockWith(DType dtype, const std::vector<T>& values, Shape shape = {-1}) {
    Block block = Block::allocate(dtype, shape == Shape{-1} ? Shape{std::ssize(values)} : shape);
    std::ranges::copy(values, block.writable<T>().begin());
    return block;
}

Array floats(const std::string& name, const std::vector<float>& values) {
    return *arrayOf(name, blockWith(DType::Float32, values));
}

Block noise(const Shape& shape, unsigned seed) {
    Block block = Block::allocate(DType::Float32, shape);
    std::mt19937 random(seed);
    std::ranges::generate(block.writable<float>(), [&] { return std::normal_distribution<float>()(random); });
    return block;
}

Step stepWith(int64_t number, std::vector<Array> arrays) {
    return {fmt::format("step_{}.pt", number), number, listedSource({"made", std::move(arrays)})};
}

/// One step for each array, numbered in hundreds.
std::vector<Step> stepsOf(const std::vector<Array>& arrays) {
    std::vector<Step> steps;
    steps.reserve(arrays.size());
    for (const Array& array : arrays)
        steps.push_back(stepWith(100 * std::ssize(steps), {array}));
    return steps;
}

TimelineTable tableOf(const std::vector<Step>& steps, Resources resources = {.threads = 2}) {
    TestJob job(resources);
    Timeline timeline(*stackedSource(steps, job), {}, job);
    timeline.run(job);
    return timeline.table();
}

std::vector<size_t> rowsOf(const TimelineTable& table) {
    std::vector<size_t> rows(table.rows.size());
    std::iota(rows.begin(), rows.end(), 0);
    return rows;
}

TimelineReport reportOf(const TimelineTable& table) {
    return reportOn(table, rowsOf(table));
}

/// The second of two steps.
template <typename T>
TimelineCell after(DType dtype, const std::vector<T>& before, const std::vector<T>& now) {
    return tableOf(stepsOf({*arrayOf("w", blockWith(dtype, before)), *arrayOf("w", blockWith(dtype, now))}))
        .at(0, 1);
}

/// Steps of one tensor, whose reads are counted.
struct CountedRun {
    static constexpr int64_t stepBytes = int64_t{300} * 500 * 4;

    explicit CountedRun(int count, ReadHints hints = {}) {
        while (count-- > 0)
            add(hints);
    }

    void add(ReadHints hints = {}) {
        files.push_back(std::make_shared<CountingSource>(noise({300, 500}, files.size()).data, hints));
        steps.push_back(stepWith(std::ssize(steps), {packedArray(DType::Float32, {300, 500}, files.back())}));
    }

    /// How many times each has been read since the last call.
    std::vector<int64_t> passes() const {
        std::vector<int64_t> counts(files.size());
        std::ranges::transform(files, counts.begin(), [](const auto& file) {
            return divideUp(file->bytesRead.exchange(0), stepBytes);
        });
        return counts;
    }

    std::vector<std::shared_ptr<CountingSource>> files;
    std::vector<Step> steps;
};

TEST(Timeline, GivesNormAndChange) {
    const TimelineTable table =
        tableOf(stepsOf({floats("w", {3, 4}), floats("w", {6, 8}), floats("w", {6, 8})}));
    EXPECT_EQ(table.at(0, 0).norm, 5);
    EXPECT_TRUE(std::isnan(table.at(0, 0).change));
    EXPECT_EQ(describeCell(table.at(0, 1)), "norm 10.0 · change 5.0 · relative 1.0");
    EXPECT_EQ(describeCell(table.at(0, 2)), "norm 10.0 · change 0.0 · relative 0.0");
    EXPECT_EQ(reportOf(table).headline, "No NaN or Inf in 1 tensor over 3 steps");
}

TEST(Timeline, LosesNothingToTheRangeOfADouble) {
    for (const double unit : {1e300, 1e-300}) {
        const TimelineCell cell = after<double>(DType::Float64, {3 * unit, 4 * unit}, {-3 * unit, -4 * unit});
        EXPECT_DOUBLE_EQ(cell.norm, 5 * unit);
        EXPECT_DOUBLE_EQ(cell.change, 10 * unit);
        EXPECT_DOUBLE_EQ(cell.relativeChange, 2);
    }
    EXPECT_EQ(after<int64_t>(DType::Int64, {INT64_MAX - 3, 4}, {INT64_MAX, 0}).change, 5);
    EXPECT_EQ(after<uint8_t>(DType::UInt8, {3, 0}, {0, 4}).change, 5);
    EXPECT_EQ(after<std::complex<float>>(DType::Complex64, {{3, 4}}, {{-3, -4}}).change, 10);
    EXPECT_EQ(after<std::complex<float>>(DType::Complex64, {{3, 4}, {1, 1}}, {{0, 0}, {9, NAN}}).change, 5);
}

TEST(Timeline, LeavesBadValuesOutOfItsFigures) {
    const TimelineCell some = after<float>(DType::Float32, {1, 0, 1, NAN}, {INFINITY, 3, NAN, 4});
    EXPECT_EQ(some.norm, 5);
    EXPECT_EQ(some.change, 3);
    EXPECT_EQ(some.firstBad, Index{2});
    EXPECT_EQ(describeBadValues(some), "1 NaN and 1 Inf of 4 values");
    const TimelineCell all = after<float>(DType::Float32, {1, 1}, {NAN, NAN});
    EXPECT_TRUE(std::isnan(all.norm) && std::isnan(all.change) && std::isnan(all.relativeChange));
}

TEST(Timeline, IsTheSameInAnyLayoutBudgetAndThreads) {
    const Shape shape{300, 500};
    std::vector<Block> values{noise(shape, 1), noise(shape, 2), noise(shape, 3)};
    values[2].writable<float>()[200 * 500 + 499] = values[2].writable<float>()[201 * 500 + 3] = NAN;
    const auto measured = [&](const std::function<Array(const Block&, size_t)>& store, Resources resources) {
        std::vector<Array> arrays;
        for (const Block& block : values) {
            arrays.push_back(store(block, arrays.size()));
            arrays.back().name = "w";
        }
        return tableOf(stepsOf(arrays), resources).at(0, 2);
    };
    const auto plain = [](const Block& block, size_t) {
        return packedArray(block.dtype, block.shape, std::make_shared<CountingSource>(block.data));
    };
    const TimelineCell usual = measured(plain, {.threads = 1});
    EXPECT_EQ(usual.firstBad, (Index{200, 499}));
    EXPECT_EQ(describeCell(measured(plain, tinyResources)), describeCell(usual));

    const auto chunked = [&](const Block& block, int64_t rows, int64_t columns) {
        return chunkedArray(block, {AxisCuts::every(rows, shape[0]), AxisCuts::every(columns, shape[1])});
    };
    const std::vector<std::function<Array(const Block&, size_t)>> stores{
        [&](const Block& block, size_t) { return chunked(block, 300, 70); },
        [&](const Block& block, size_t step) {
            return step % 2 ? chunked(block, 300, 9) : chunked(block, 9, 500);
        },
        [&](const Block& block, size_t step) {
            return step == 1 ? plain(block, step) : chunked(block, 64, 64);
        },
        [&](const Block& block, size_t) {
            return packedArray(block.dtype, shape,
                               std::make_shared<CountingSource>(block.data, ReadHints{.sequential = true}));
        }};
    for (const auto& store : stores) {
        for (const Resources resources : {Resources{.threads = 2}, tinyResources}) {
            const TimelineCell cell = measured(store, resources);
            EXPECT_NEAR(cell.norm, usual.norm, 1e-9);
            EXPECT_NEAR(cell.change, usual.change, 1e-9);
            EXPECT_EQ(cell.nan, 2);
            EXPECT_EQ(cell.firstBad, usual.firstBad);
        }
    }
}

TEST(Timeline, DoesNotExpandWhatIsNotStored) {
    const auto sparse = [](const std::vector<int64_t>& indices, const std::vector<float>& values) {
        return Array{"w", DType::Float32, Shape{1'000'000, 1'000'000},
                     sparseLayout({blockWith(DType::Int64, indices, {std::ssize(values), 2}),
                                   blockWith(DType::Float32, values)})};
    };
    const TimelineCell cell =
        tableOf(stepsOf({sparse({5, 5}, {3}), sparse({9, 9, 7, 7, 6, 6}, {NAN, NAN, 4})})).at(0, 1);
    EXPECT_EQ(cell.norm, 4);
    EXPECT_EQ(cell.change, 5);
    EXPECT_EQ(cell.firstBad, (Index{7, 7}));

    const auto filled = [](float fill) {
        const int64_t count = int64_t{1} << 32;
        return Array{"w", DType::Float32, Shape{count},
                     Chunked{{AxisCuts::every(1 << 20, count)}, [fill](const Index&, Job&) -> Chunk {
                                 return AbsentChunk{blockWith<float>(DType::Float32, {fill})};
                             }}};
    };
    EXPECT_EQ(describeCell(tableOf(stepsOf({filled(1), filled(3)})).at(0, 1)),
              "norm 196608.0 · change 131072.0 · relative 2.0");
}

TEST(Timeline, TakesNoMissingValueForANumber) {
    Array masked = floats("w", {NAN, 3, 100, INFINITY});
    masked.validity = arrayOf("", blockWith<uint8_t>(DType::Bool, {0, 1, 0, 1}));
    const TimelineCell cell = tableOf(stepsOf({floats("w", {1, 1, 1, 1}), masked})).at(0, 1);
    EXPECT_EQ(cell.norm, 3);
    EXPECT_EQ(cell.change, 2);
    EXPECT_EQ(cell.nan, 0);
    EXPECT_EQ(cell.firstBad, Index{3});
}

TEST(Timeline, MarksGapsAndGivesNoAllClearOverThem) {
    const Array w = floats("w", {3, 4});
    Array damaged = chunkedArray(noise({2}, 1), {AxisCuts::every(2, 2)},
                                 [](const Index&) { fail(ErrorKind::Damaged, "it is broken"); });
    damaged.name = "w";
    std::vector<Step> steps = stepsOf({w, floats("other", {1}), w, floats("w", {1, 2, 3}), w, damaged, w, w});
    steps.push_back(Step{"step_800.pt", 800, nullptr, Error(ErrorKind::Truncated, "it is half written")});
    TestJob job;
    EXPECT_EQ(reportOf(Timeline(*stackedSource(steps, job), {}, job).table()).headline,
              "2 tensors over 9 steps");
    const TimelineTable table = tableOf(steps);
    const auto row = *std::ranges::find(table.rows, "w", &TimelineRow::name);
    const std::vector states{State::Measured, State::Absent,   State::Measured,
                             State::Unlike,   State::Measured, State::Unreadable,
                             State::Measured, State::Measured, State::Unreadable};
    for (size_t step = 0; step < states.size(); ++step) {
        const TimelineCell& cell = row->cells[step];
        EXPECT_EQ(cell.state, states[step]) << step;
        EXPECT_EQ(cell.reason.has_value(), std::isnan(cell.norm)) << step;
        EXPECT_EQ(cell.reason.has_value(), states[step] != State::Measured) << step;
        EXPECT_EQ(std::isnan(cell.change), step != 7) << step;
    }
    const TimelineReport report = reportOf(table);
    EXPECT_EQ(report.headline, "No NaN or Inf in what was read of 2 tensors over 9 steps");
    EXPECT_EQ(report.coverage.unread.size(), 3);
}

TEST(Timeline, ReadsEachByteOnceAndThenOnlyWhatIsNew) {
    for (const ReadHints hints : {ReadHints{}, ReadHints{.sequential = true}, ReadHints{.remote = true}}) {
        CountedRun run(4, hints);
        tableOf(run.steps);
        EXPECT_EQ(run.passes(), (std::vector<int64_t>{1, 1, 1, 1}));
        run.add(hints);
        const TimelineTable grown = tableOf(run.steps);
        EXPECT_EQ(run.passes(), (std::vector<int64_t>{0, 0, 0, 1, 1}));
        EXPECT_EQ(describeCell(grown.at(0, 4)), describeCell(tableOf(CountedRun(5, hints).steps).at(0, 4)));

        EXPECT_TRUE(std::isnan(tableOf({run.steps.begin() + 1, run.steps.end()}).at(0, 0).change));
        EXPECT_EQ(run.passes(), (std::vector<int64_t>{0, 0, 0, 0, 0}));
        run.steps.erase(run.steps.begin() + 2);
        EXPECT_NE(tableOf(run.steps).at(0, 2).change, grown.at(0, 3).change);
        EXPECT_EQ(run.passes(), (std::vector<int64_t>{0, 1, 0, 1, 0}));
    }
}

TEST(Timeline, SharesItsPassWithTheStatistics) {
    CountedRun run(6);
    run.steps.insert(run.steps.begin(), stepWith(-1, {}));
    TestJob job;
    const SourcePtr stack = stackedSource(run.steps, job);
    const ArrayPtr array = stack->require("data", job);
    EXPECT_EQ(stepArraysToRead(*stack, *array, job).size(), 6);
    std::jthread timeline([&] { tableOf(run.steps); });
    const Statistics merged = stackedStatistics(*stack, array, job);
    timeline.join();
    EXPECT_EQ(run.passes(), std::vector<int64_t>(6, 1));
    EXPECT_TRUE(stepArraysToRead(*stack, *array, job).empty());

    const Statistics direct = computeStatistics(*array, wholeBox(array->shape), job);
    EXPECT_EQ(std::tie(merged.count, merged.missing, merged.min, merged.max),
              std::tie(direct.count, direct.missing, direct.min, direct.max));
    EXPECT_NEAR(merged.mean(), direct.mean(), 1e-12);
    EXPECT_NEAR(merged.standardDeviation(), direct.standardDeviation(), 1e-12);
}

TEST(Timeline, KeepsWhatItReadBeforeItWasStopped) {
    for (const ErrorKind kind : {ErrorKind::Cancelled, ErrorKind::Io}) {
        std::atomic<bool> isDown = true;
        std::atomic<int> decoded = 0;
        std::vector<Array> arrays;
        for (int step = 0; step < 100; ++step) {
            arrays.push_back(chunkedArray(noise({4}, step), {AxisCuts::every(4, 4)}, [&, step](const Index&) {
                if (++decoded; step == 80 && isDown)
                    fail(kind, "stopped");
            }));
            std::get<Chunked>(arrays.back().layout).remote = true;
        }
        const std::vector<Step> steps = stepsOf(arrays);
        TestJob job;
        Timeline timeline(*stackedSource(steps, job), {}, job);
        EXPECT_TRUE(timeline.isCostly());
        EXPECT_EQ(timeline.bytesToRead(), 1600);
        EXPECT_EQ(reportOf(timeline.table()).headline, "1 tensor over 100 steps");
        EXPECT_THROW(timeline.run(job), Error);
        EXPECT_EQ(reportOf(timeline.table()).headline,
                  "No NaN or Inf in what was read of 1 tensor over 100 steps");
        isDown = false;
        decoded = 0;
        EXPECT_EQ(reportOf(tableOf(steps)).headline, "No NaN or Inf in 1 tensor over 100 steps");
        EXPECT_EQ(decoded, 37);
    }
}

TEST(Timeline, NamesTheLikeliestOriginAndIsNotMisledByAMask) {
    const Array mask = floats("mask", {0, -INFINITY});
    const auto step = [&](int64_t number, float loss, float a, float b) {
        return stepWith(number,
                        {mask, floats("loss", {loss}), floats("a", {1, a, a, a}), floats("b", {1, 1, b, b})});
    };
    const std::vector steps{step(0, 1, 1, 1), step(7, NAN, NAN, NAN), step(9, NAN, NAN, NAN)};
    const TimelineReport report = reportOf(tableOf(steps));
    EXPECT_EQ(report.headline, "First NaN at step 7 (step_7.pt), in b[2]");
    EXPECT_EQ(report.notes,
              (std::vector<std::string>{"3 tensors went bad at that step. This is the likeliest "
                                        "origin, with 2 NaN of 4 values.",
                                        "Inf has been in mask from the start."}));
    EXPECT_EQ(reportOf(tableOf({steps[0], step(3, 1, INFINITY, 1), steps[1]})).headline,
              "First new Inf at step 3 (step_3.pt), in a[1]");
    EXPECT_EQ(reportOf(tableOf({steps[0]})).headline, "First Inf at step 0 (step_0.pt), in mask[1]");
}

TEST(Timeline, TakesNoTensorForTheOriginThatIsMostlyBad) {
    const auto step = [](int64_t number, float value) {
        return stepWith(number, {floats("w", {value, value}), floats("b", {value, value, value, 1})});
    };
    EXPECT_EQ(reportOf(tableOf({step(1, 1), step(2, NAN)})).notes.at(0),
              "2 tensors went bad at that step, too far to tell which was first.");
}

TEST(Timeline, LeadsToTheInfinityThatIsNew) {
    const TimelineTable table =
        tableOf(stepsOf({floats("w", {-INFINITY, 1, 1}), floats("w", {-INFINITY, 1, INFINITY})}));
    EXPECT_EQ(reportOf(table).headline, "First new Inf at step 100 (step_100.pt), in w[2]");
}

TEST(Timeline, TakesNoLogForTheOrigin) {
    const auto step = [](int64_t number, float value) {
        Array losses = floats("losses", {1, value});
        losses.header.emplace_back("class", "list");
        return stepWith(number, {losses, floats("w", {value, value})});
    };
    const TimelineReport report = reportOf(tableOf({step(1, 1), step(2, NAN)}));
    EXPECT_EQ(report.headline, "First NaN at step 2 (step_2.pt), in w[0]");
    EXPECT_EQ(report.notes.at(0), "2 tensors went bad at that step, too far to tell which was first.");
}

TEST(Timeline, ShadesEachRowByItsOwnSizeAndPoolsToTheWorst) {
    std::vector<Step> steps;
    for (const float growth : {1.F, 1.F, 1.F, 50.F, NAN})
        steps.push_back(
            stepWith(std::ssize(steps), {floats("big", {1e6}), floats("small", {1e-6F * growth})}));
    const TimelineTable table = tableOf(steps);
    const TimelineShades shades = shadesOf(table, rowsOf(table), Measure::Norm, true);
    const Shade usual = shade::lowest + 128;
    EXPECT_EQ(shades.cells, (std::vector<Shade>{usual, usual, usual, usual, usual, usual, usual, usual,
                                                shade::highest, shade::nan}));
    EXPECT_EQ(shades.pooled({0, 0, 2, 5}, 1, 2), (std::vector<Shade>{usual, shade::nan}));
    EXPECT_EQ(shadesOf(table, rowsOf(table), Measure::Change, true).at(0, 0), shade::none);
    steps.push_back(Step{"step_5.pt", 5, nullptr, Error(ErrorKind::Truncated, "it is half written")});
    const TimelineShades counts = shadesOf(tableOf(steps), rowsOf(table), Measure::BadValues, false);
    EXPECT_EQ(counts.pooled({0, 0, 2, 6}, 2, 1), (std::vector<Shade>{shade::unreadable, counts.at(1, 4)}));
    EXPECT_NEAR(peakRatioOf(*table.rows[1], Measure::Norm), 50, 1e-4);
}

} // namespace
} // namespace tg::test
