#include "core/analysis/scan/source_scan.h"
#include "core/engine/computed_layout.h"
#include "core/engine/concatenation.h"
#include "core/engine/cost/read_cost.h"
#include "core/engine/slicer.h"
#include "core/engine/stacking.h"
#include "core/formats/distcp/assembly.h"
#include "core/io/bytes/running_crc.h"
#include "core/render/pooling/stack.h"
#include "core/render/sampling/picture_plan.h"
#include "tests/support/jobs.h"
#include "tests/support/made.h"

#include <gtest/gtest.h>

#include <cfloat>
#include <random>

namespace tg::test {
namespace {

template <typename T> Block blockOfValues(DType dtype, const std::vector<T>& values) {
    Block block = Block::allocate(dtype, {std::ssize(values)});
    std::ranges::copy(values, block.writable<T>().begin());
    return block;
}

/// Each value must lie between the edges of the bin that counts it, whichever way the values were divided.
template <typename T> void expectExactGrid(DType dtype, const std::vector<T>& values) {
    for (const size_t run : {size_t{1}, size_t{7}, values.size()}) {
        GridHistogram grid;
        for (size_t first = 0; first < values.size(); first += run) {
            const auto part = std::span(values).subspan(first, std::min(run, values.size() - first));
            const Block block = blockOfValues(dtype, std::vector<T>(part.begin(), part.end()));
            grid.merge({block, statisticsOf(block), 3});
        }
        const Histogram found = grid.histogram(64, dtype);
        ASSERT_LE(found.counts.size(), 64);
        std::vector<int64_t> expected(found.counts.size());
        for (const WideFloat value : values) {
            if (std::isfinite(value))
                expected.at(std::ranges::upper_bound(found.bins.edges, value) - found.bins.edges.begin() -
                            1) += 3;
        }
        EXPECT_EQ(found.counts, expected);
        EXPECT_GT(found.counts.front() * found.counts.back(), 0);
    }
}

/// Zeros of any number, which count what is read of them.
class ZeroSource final : public ByteSource {
public:
    explicit ZeroSource(ReadHints hints) : m_hints(hints) {}
    int64_t size(Job&) const override { return sizeBound(); }
    int64_t sizeBound() const override { return int64_t{1} << 50; }
    ReadHints hints() const override { return m_hints; }
    int64_t readSome(int64_t, std::span<uint8_t> out, Job&) const override {
        std::ranges::fill(out, 0);
        bytesRead += std::ssize(out);
        return std::ssize(out);
    }

    mutable std::atomic<int64_t> bytesRead{0};

private:
    ReadHints m_hints;
};

constexpr ReadHints farAway{.mergeGap = 64 * KiB, .remote = true};

ArrayPtr zerosCalled(const std::string& name, const Shape& shape, const ByteSourcePtr& source) {
    Array array{.name = name, .dtype = DType::Float32, .shape = shape};
    array.layout = Strided{source, 0, rowMajorStrides(shape, 4), 4};
    return std::make_shared<const Array>(std::move(array));
}

TEST(GridHistogram, CountsExactlyInOnePass) {
    std::mt19937 random(1);
    for (const auto& [middle, spread] :
         {std::pair(0.0, 1.0), {288.0, 1e-3}, {-1e300, 1e290}, {0.0, 1e-320}}) {
        std::vector<double> values(500);
        for (double& value : values)
            value = std::normal_distribution(middle, spread)(random);
        expectExactGrid(DType::Float64, values);
    }
    expectExactGrid<double>(DType::Float64, {0, 0, -DBL_TRUE_MIN, NAN, DBL_MAX, -DBL_MAX, 1, INFINITY});
    expectExactGrid<float>(DType::Float32, {0, -0.0F, 1e30F, 0.25, 0.5, -1e-40F, 0.75, 1, 1});
    expectExactGrid<int64_t>(DType::Int64, {INT64_MIN, -1, 0, INT64_MAX, 5, 5, 6, 7});
    expectExactGrid<int64_t>(DType::Int64, {(1LL << 60) + 1, (1LL << 60) + 2, (1LL << 60) + 900});
    expectExactGrid<uint64_t>(DType::UInt64, {UINT64_MAX, UINT64_MAX - 1000, UINT64_MAX - 3});
    expectExactGrid<uint8_t>(DType::UInt8, {0, 255, 3, 4, 4, 128});
}

TEST(ValueSummary, ReadsOnlyWhatAPictureHasNot) {
    Block values = Block::allocate(DType::Float32, {3, 600, 1000});
    std::mt19937 random(2);
    for (float& value : values.writable<float>())
        value = static_cast<float>(random() % 1000) - 300;
    values.writable<float>()[700'000] = NAN;
    const auto bytes = std::make_shared<CountingSource>(values.data);
    const auto array = std::make_shared<const Array>(packedArray(values.dtype, values.shape, bytes));
    TestJob job;
    const PlaneSpec spec{{Range::only(1), Range::all(600), Range::all(1000)}, 1, 2};
    Summariser summariser(*array, spec.box);
    completeStack(*array, spec, noAxis, spec.allCells(), {100, 100}, job,
                  [&](const Block& block, int64_t times) { summariser.add(block, times); });
    keepSummary(array, spec.box, summariser.finish());
    bytes->bytesRead = 0;

    const Statistics found = wholeStatistics(array, Keep::Summary, job);
    const Statistics expected = statisticsOf(values);
    EXPECT_EQ(
        std::tie(found.count, found.nan, found.zeros, found.missing, found.min, found.max),
        std::tie(expected.count, expected.nan, expected.zeros, expected.missing, expected.min, expected.max));
    EXPECT_NEAR(found.mean(), expected.mean(), 1e-9);
    EXPECT_NEAR(found.standardDeviation(), expected.standardDeviation(), 1e-9);
    const Histogram grid = summaryOf(array, wholeBox(array->shape), job)->grid.histogram(64, array->dtype);
    SourceScan({array}).run(false, job);
    EXPECT_EQ(bytes->bytesRead, values.data.size() / 3 * 2);
    EXPECT_EQ(grid.counts, computeHistogram(*array, wholeBox(array->shape), grid.bins, job).counts);
}

TEST(ValueSummary, ComparesTheChecksumsThatAPicturePassedOver) {
    // Smaller members are verified by any read.
    const Shape shape{1100, 1024};
    Block zeros = Block::allocate(DType::Float64, shape);
    std::ranges::fill(zeros.writable<double>(), 0);
    RunningCrc crc;
    crc.add(0, {zeros.data.data(), static_cast<size_t>(zeros.data.size())});
    for (const uint32_t damage : {0, 1}) {
        const auto member = [&](uint32_t flip, ReadHints hints = {}) {
            const auto bytes = std::make_shared<CountingSource>(zeros.data, hints);
            return std::make_shared<const Array>(
                packedArray(zeros.dtype, shape, rangeOf(bytes, 0, zeros.data.size(), crc.value() ^ flip)));
        };
        const auto sharded = [&](uint32_t flip) {
            Array array{.dtype = zeros.dtype, .shape = shape};
            array.layout = distcp::assembled(
                zeros.dtype, shape,
                {distcp::Part{{0, 0}, shape, [part = member(flip)](Job&) { return part; }}});
            return array;
        };
        const ArrayPtr far = member(damage, farAway);
        const std::vector arrays{
            concatenated("joined", {member(damage), member(0)}), sharded(damage),
            stacked({std::make_shared<Array>(sharded(damage)), std::make_shared<Array>(sharded(0))}),
            mapped(far, far->dtype, [far](const Box& box, Job& job) { return readBox(*far, box, job); })};
        for (const Array& each : arrays) {
            const auto array = std::make_shared<const Array>(each);
            const Box all = wholeBox(array->shape);
            Summariser summariser(*array, all);
            summariser.add(blockOfValues<double>(zeros.dtype, {0}), elementCount(array->shape));
            keepSummary(array, all, summariser.finish());
            TestJob job;
            for (int asking = 0; asking < 2; ++asking) {
                const auto found = attempt([&] { return wholeStatistics(array, Keep::Statistics, job); });
                EXPECT_EQ(!found && found.error().isDamage(), damage != 0) << &each - arrays.data();
            }
        }
    }
}

TEST(ReadCost, FeaturesOfRecordsAreAsRemoteAsTheirSource) {
    Array feature = *arrayOf("features/a", blockOfValues<float>(DType::Float32, {1, 2}));
    EXPECT_FALSE(isCostlyToRead(feature, true));
    feature.axes.emplace_back().isOfRecords = true;
    EXPECT_TRUE(isCostlyToRead(feature, true));
    EXPECT_FALSE(isCostlyToRead(feature, false));
}

TEST(RunningCrc, ChecksAMemberWithoutReadingItAgain) {
    const std::string text = repeated("123456789", 100'000);
    RunningCrc whole;
    const Bytes stored = Bytes::from(text);
    whole.add(0, {stored.data(), 9});
    EXPECT_EQ(whole.value(), 0xcbf43926); // The check value of CRC-32.
    RunningCrc inOrder;
    inOrder.add(0, {stored.data(), text.size()});

    TestJob job;
    for (const uint32_t damage : {0, 1}) {
        const auto bytes = std::make_shared<CountingSource>(stored);
        const ByteSourcePtr member = rangeOf(bytes, 0, stored.size(), inOrder.value() ^ damage);
        for (const int64_t offset : {600'000, 100'000, 0, 250'000})
            member->fetch(offset, 300'000, job);
        bytes->bytesRead = 0;
        EXPECT_EQ(static_cast<bool>(attempt([&] { member->verify(job); })), damage == 0);
        EXPECT_EQ(bytes->bytesRead, 50'000);
    }
}

TEST(PicturePlan, KeepsASampleWithinTheLimit) {
    TestJob job;
    for (const Shape& shape :
         {Shape{23'170, 23'170}, {350'000, 350'000}, {600, 2'000'000}, {90'000'000, 4}}) {
        const auto bytes = std::make_shared<ZeroSource>(farAway);
        const ArrayPtr array = zerosCalled("far", shape, bytes);
        const PlaneSpec spec{wholeBox(shape), 0, 1};
        const PicturePlan plan =
            planPicture(array, spec, spec.allCells(), {900, 700}, SampledRows::Some, job);
        ASSERT_TRUE(plan.isOverLimit && plan.sample);
        EXPECT_EQ(plan.cost, array->byteSize());
        EXPECT_GE(samplePlane(*array, spec, spec.allCells(), plan.sample.value(), job).values.size(), 500);
        EXPECT_LE(bytes->bytesRead, 16 * MiB);
    }
}

TEST(PicturePlan, LooksInsideChunksThatAreArrays) {
    const ArrayPtr step = zerosCalled("step", {1, 8000, 8000}, std::make_shared<ZeroSource>(farAway));
    TestJob job;
    for (const bool isNested : {true, false}) {
        Chunked layout{{AxisCuts::every(1, 5), AxisCuts::every(8000, 8000), AxisCuts::every(8000, 8000)}};
        layout.remote = true;
        layout.chunkAt = [&](const Index&, Job&) { return isNested ? Chunk(step) : Chunk(EncodedChunk{}); };
        const auto stack = std::make_shared<const Array>(
            Array{.dtype = DType::Float32, .shape = {5, 8000, 8000}, .layout = std::move(layout)});
        const PlaneSpec spec{{Range::only(3), Range::all(8000), Range::all(8000)}, 1, 2};
        const PicturePlan plan =
            planPicture(stack, spec, {0, 0, 100, 8000}, {900, 700}, SampledRows::Some, job);
        EXPECT_EQ(plan.cost, isNested ? 3'200'000 : 256'000'000);
        EXPECT_EQ(plan.isOverLimit, !isNested);
    }
}

TEST(PicturePlan, CoarseningKeepsSpikesAndNan) {
    Block values = Block::allocate(DType::Float32, {40, 40});
    std::ranges::fill(values.writable<float>(), 1);
    values.writable<float>()[13 * 40 + 13] = -50;
    values.writable<float>()[39 * 40 + 39] = NAN;
    const PlaneSpec spec{wholeBox(values.shape), 0, 1};
    TestJob job;
    const Plane joined =
        coarsened(poolPlane(*arrayOf("a", values), spec, spec.allCells(), {20, 20}, job), {7, 7});
    ASSERT_EQ(joined.values.size(), 49);
    EXPECT_EQ(joined.values[2 * 7 + 2], -50);
    EXPECT_TRUE(std::isnan(joined.values.back()));
    EXPECT_EQ(std::ranges::count(joined.values, 1), 47);
}

TEST(ScanLimit, GoesToTheArrayOnShowAndThenToWhatIsNew) {
    const auto bytes = std::make_shared<ZeroSource>(ReadHints());
    std::vector<ArrayPtr> arrays;
    for (const auto& [name, count] : {std::pair("a", 200), {"b", 200}, {"c", 10}, {"shown", 200}})
        arrays.push_back(zerosCalled(name, {count}, bytes));
    TestJob job;
    SourceScan first(arrays);
    first.limitTo(1700, arrays.back(), nullptr, job);
    first.run(false, job);
    EXPECT_EQ(first.withheld(), std::pair(size_t{1}, int64_t{1}));
    EXPECT_EQ(first.withheldBytes(), 800);
    EXPECT_EQ(bytes->bytesRead.exchange(0), 1640);

    arrays.push_back(zerosCalled("new", {100}, bytes));
    SourceScan second(arrays, &first);
    second.limitTo(1700, nullptr, &first, job);
    second.run(false, job);
    EXPECT_EQ(bytes->bytesRead.exchange(0), 400);
    EXPECT_FALSE(second.known(1));
    second.allowLocalReads();
    second.run(false, job);
    EXPECT_EQ(bytes->bytesRead, 800);
}

} // namespace
} // namespace tg::test
