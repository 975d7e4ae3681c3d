#include "core/analysis/scan/scan_search.h"
#include "core/analysis/statistics/histogram.h"
#include "core/array/convert.h"
#include "core/engine/sparse_reader.h"
#include "tests/core/matchers.h"
#include "tests/support/jobs.h"
#include "tests/support/made.h"
#include "tests/support/model.h"

#include <hwy/targets.h>

#include <cmath>

namespace tg::test {
namespace {

using enum Query::Kind;
using Positions = std::vector<int64_t>;
using testing::ElementsAre;

std::vector<WideFloat> numbersOf(const Block& block) {
    std::vector<double> rounded(block.count());
    toDoubles(block.dtype, block.data.data(), rounded);
    std::vector<WideFloat> numbers(rounded.begin(), rounded.end());
    for (size_t i = 0; i < numbers.size(); ++i) {
        if (block.dtype == DType::UInt64)
            numbers[i] = block.values<uint64_t>()[i];
        else if (block.dtype == DType::Int64 ||
                 (dtypeKind(block.dtype) == DTypeKind::Time && !std::isnan(rounded[i])))
            numbers[i] = block.values<int64_t>()[i];
    }
    return numbers;
}

Positions positionsWhere(const Block& block, const std::function<bool(WideFloat)>& isWanted) {
    Positions positions;
    for (int64_t position = 0; const WideFloat number : numbersOf(block)) {
        if (isWanted(number))
            positions.push_back(position);
        ++position;
    }
    return positions;
}

Positions positionsOf(const std::vector<Match>& matches) {
    Positions positions(matches.size());
    std::ranges::transform(matches, positions.begin(), &Match::position);
    return positions;
}

Positions matching(const Block& block, const Query& query, const Extremes& scope = {}) {
    Positions positions;
    const Condition condition = query.conditionFor(block.dtype, scope);
    const int64_t total = matchesIn(block, condition, INT64_MAX, positions);
    EXPECT_EQ(total, std::ssize(positions));
    EXPECT_EQ(condition.countFrom(statisticsOf(block)).value_or(total), total);
    return positions;
}

ArrayPtr floats(const std::string& name, const std::vector<float>& values) {
    return arrayOf(name, blockOf(DType::Float32, {std::ssize(values)}, values));
}

class SearchKernels : public testing::TestWithParam<int64_t> {
protected:
    void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
    void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

TEST_P(SearchKernels, AgreeWithPlainComparisons) {
    Random random(1);
    for (const DType dtype : allDTypes()) {
        if (dtype == DType::String)
            continue;
        SCOPED_TRACE(dtypeName(dtype));
        Block block = randomBlock(dtype, {4501}, random);
        if (dtypeKind(dtype) == DTypeKind::Time)
            block.writable<int64_t>()[7] = INT64_MIN;
        EXPECT_EQ(matching(block, {NaN}), positionsWhere(block, [](auto x) { return std::isnan(x); }));
        EXPECT_EQ(matching(block, {Inf}), positionsWhere(block, [](auto x) { return std::isinf(x); }));
        EXPECT_EQ(matching(block, {NotFinite}),
                  positionsWhere(block, [](auto x) { return !std::isfinite(x); }));
        const Statistics all = statisticsOf(block);
        EXPECT_EQ(matching(block, {Minimum}, {all.min, all.max}),
                  positionsWhere(block, [&](auto x) { return x == all.min; }));
        for (const WideFloat bound :
             {all.min, all.max, all.origin, 0.0L, -0.5L, 1e400L, -1e400L, HUGE_VALL, -HUGE_VALL}) {
            EXPECT_EQ(matching(block, {Above, {bound, bound}}),
                      positionsWhere(block, [&](auto x) { return x > bound; }));
            EXPECT_EQ(matching(block, {Below, {bound, bound}}),
                      positionsWhere(block, [&](auto x) { return x < bound; }));
        }

        for (const Bins& bins : {Bins::even(all.min, all.max, 7, dtype), Bins::even(-3, 100, 103, dtype),
                                 Bins::logarithmic(1e-3, 1e3, 9)}) {
            std::vector<int64_t> slots(bins.edges.size() + 1);
            std::vector<int64_t> expected = slots;
            countInSlots(block, bins, slots);
            for (const WideFloat x : numbersOf(block)) {
                const auto passed = std::ranges::count_if(bins.edges, [&](auto edge) { return edge <= x; });
                expected[x == bins.edges.back() ? passed - 1 : passed] += std::isfinite(x) ? 1 : 0;
            }
            EXPECT_EQ(slots, expected);
        }
    }
}

TEST_P(SearchKernels, FindALoneValueAnywhereInARun) {
    for (const int64_t position : {0, 9, 18, 27, 36, 53, 2047, 2048, 4099}) {
        std::vector<float> values(4100, 3e38F);
        values[position] = position % 2 == 0 ? NAN : -INFINITY;
        const Block block = blockOf(DType::Float32, {4100}, values);
        EXPECT_THAT(matching(block, {position % 2 == 0 ? NaN : Inf}), ElementsAre(position));
    }
}

INSTANTIATE_TEST_SUITE_P(Targets, SearchKernels, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

TEST(Search, ComparesThresholdsExactly) {
    const auto above = [](const Block& block, const char* text) {
        return matching(block, {Above, Threshold::parse(text)});
    };
    const Block large = blockOf<int64_t>(DType::Int64, {2}, {9007199254740993, 9007199254740994});
    for (const char* text : {"9007199254740993", "9007199254740993.5", " +9.007199254740993e15 "})
        EXPECT_THAT(above(large, text), ElementsAre(1)) << text;
    EXPECT_THAT(above(blockOf<float>(DType::Float32, {1}, {0.1F}), "0.1"), ElementsAre(0));
    EXPECT_THAT(above(blockOf<double>(DType::Float64, {2}, {0.1, INFINITY}), "0.1"), ElementsAre(1));
    for (const char* text : {"", "nan", "1,5", "0x10", "+-1", "one"})
        EXPECT_THAT(errorOf([&] { Threshold::parse(text); }), isError(ErrorKind::Usage, "is not a number"));
}

TEST(Search, KeepsRowMajorOrderWhateverTheStorageAndBudget) {
    Random random(2);
    const Block values = randomBlock(DType::Float16, {5, 190, 170}, random);
    const Array chunked =
        chunkedArray(values, {AxisCuts::every(3, 5), AxisCuts::every(100, 190), AxisCuts::every(40, 170)});
    for (int round = 0; round < 12; ++round) {
        TestJob job(round % 2 == 0 ? tinyResources : Resources{.threads = 1});
        const Box box = round < 2 ? wholeBox(values.shape) : randomSlice(values.shape, random).box;
        const Positions all = positionsWhere(valuesIn(values, box), [](auto x) { return std::isnan(x); });
        for (const int64_t limit : {0, 1, 50, 1'000'000}) {
            const Matches matches = findMatches(chunked, box, Condition::nan(), limit, job);
            EXPECT_EQ(matches.total, std::ssize(all));
            EXPECT_EQ(positionsOf(matches.first),
                      Positions(all.begin(), all.begin() + std::min(limit, matches.total)));
        }
        const int64_t from = random.between(0, elementCount(shapeOf(box)));
        const auto next = std::ranges::lower_bound(all, from);
        EXPECT_EQ(positionsOf(matchesFrom(chunked, box, Condition::nan(), from, 9000, job)),
                  Positions(next, all.end()));
        EXPECT_EQ(matchBefore(chunked, box, Condition::nan(), from, job).value_or(Match{-1}).position,
                  next == all.begin() ? -1 : next[-1]);
    }
}

TEST(Search, CountsAHugeFillWithoutExpandingIt) {
    constexpr int64_t side = 1'000'000'000;
    const Array array{.name = "sparse",
                      .dtype = DType::Float32,
                      .shape = {side, side},
                      .layout =
                          sparseLayout({blockOf<int64_t>(DType::Int64, {3, 2}, {side - 1, 5, 0, 1, 7, 7}),
                                        blockOf<float>(DType::Float32, {3}, {NAN, 4, NAN})})};
    const Box box = wholeBox(array.shape);
    TestJob job;
    EXPECT_THAT(positionsOf(findMatches(array, box, Condition::nan(), 9, job).first),
                ElementsAre(7 * side + 7, (side - 1) * side + 5));
    EXPECT_THAT(positionsOf(matchesFrom(array, box, Condition::nan(), 7 * side + 8, 9, job)),
                ElementsAre((side - 1) * side + 5));
    EXPECT_EQ(
        matchBefore(array, box, Condition::nan(), (side - 1) * side + 5, job).value_or(Match{}).position,
        7 * side + 7);
    const Matches zeros = findMatches(array, box, Condition::equalTo(0), 3, job);
    EXPECT_EQ(zeros.total, side * side - 3);
    EXPECT_THAT(positionsOf(zeros.first), ElementsAre(0, 2, 3));
    EXPECT_THAT(computeHistogram(array, box, Bins::even(0, 4, 2, array.dtype), job).counts,
                ElementsAre(side * side - 3, 1));
    EXPECT_EQ(clippedRange(array, box, computeStatistics(array, box, job), 1, job), std::pair(0.0, 0.0));
}

TEST(Search, ClipsAnOutlierEvenFromFewValues) {
    const ArrayPtr array = floats("few", {3, 1e30F, NAN, -1e30F, 0.25, -INFINITY, -2});
    const Box box = wholeBox(array->shape);
    TestJob job;
    EXPECT_EQ(clippedRange(*array, box, computeStatistics(*array, box, job), 0.1, job), std::pair(-2.0, 3.0));
    EXPECT_EQ(lowestPositive(*array, box, job), 0.25);
    EXPECT_EQ(lowestPositive(*array, {{5, 1, 2}}, job), std::nullopt);
}

TEST(Search, WalksRoundAllArraysInBothDirections) {
    const auto broken = std::make_shared<Array>(
        Array{.name = "broken", .shape = {2}, .layout = Unreadable{Error(ErrorKind::Damaged, "torn")}});
    const auto costly = std::make_shared<Array>(*floats("costly", {NAN}));
    costly->readWarning = "It is far away.";
    TestJob job;
    for (const bool isScanned : {false, true}) {
        const auto scan = std::make_shared<SourceScan>(
            std::vector<ArrayPtr>{floats("a", {NAN, 1, NAN}), broken, floats("empty", {}), costly});
        const ScanList scans({scan, std::make_shared<SourceScan>(std::vector<ArrayPtr>()),
                              std::make_shared<SourceScan>(std::vector{floats("b", {2, NAN})})});
        if (isScanned)
            scan->run(true, job);
        std::variant<size_t, Stop> from = size_t{2};
        std::vector<Stop> stops;
        for (const char way : std::string_view(">>>><<<<>")) {
            stops.push_back(
                nextStop(scans, {NaN}, from, way == '>' ? Direction::Forward : Direction::Backward, job)
                    .value_or(Stop{}));
            from = stops.back();
        }
        const MatchCounts counts = countMatches(scans, {NaN}, job);
        std::string walked;
        for (const Stop& stop : stops)
            walked += fmt::format("{}{}#{} ", scans.array(stop.row)->name, stop.match.position,
                                  counts.numberOf(stop).value_or(0));
        EXPECT_EQ(walked, "b1#3 a0#1 a2#2 b1#3 a2#2 a0#1 b1#3 a2#2 b1#3 ");
        EXPECT_EQ(counts.unreadable, 1);
        EXPECT_EQ(scan->withheld(), std::pair(size_t{3}, int64_t{1}));
        scan->allowCostlyReads();
        EXPECT_EQ(countMatches(scans, {NaN}, job).total(), 4);
        EXPECT_EQ(countMatches(scans, {Maximum}, job).total(), 1);
    }
}

TEST(Search, AScanReadsEachArrayOnceAndOutlivesCancellation) {
    const auto bytes = std::make_shared<CountingSource>(Bytes::from(std::string(100, '\7')));
    const auto array = std::make_shared<Array>(packedArray(DType::UInt8, {100}, bytes));
    const auto scan = std::make_shared<SourceScan>(std::vector<ArrayPtr>{array});
    TestJob cancelled;
    cancelled.cancel();
    EXPECT_THAT(errorOf([&] { scan->run(false, cancelled); }), isError(ErrorKind::Cancelled));
    TestJob job;
    EXPECT_EQ(countMatches(ScanList({scan}), {Minimum}, job).total(), 100);
    SourceScan later({floats("new", {1}), array}, scan.get());
    later.run(false, job);
    EXPECT_TRUE(later.known(1)->isConstant());
    EXPECT_FALSE(later.known(0)->isConstant());
    EXPECT_EQ(bytes->bytesRead, 100);
}

} // namespace
} // namespace tg::test
