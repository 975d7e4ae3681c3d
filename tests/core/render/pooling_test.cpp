#include "core/engine/sparse_reader.h"
#include "core/render/pattern.h"
#include "core/render/picture.h"
#include "core/render/pooling/stack.h"
#include "tests/core/matchers.h"
#include "tests/support/made.h"

#include <numeric>
#include <set>

namespace tg::test {
namespace {

using testing::Each;

/// A matrix, a part of it as zooming would choose, and fewer pixels than that has cells.
template <typename T> struct Scene {
    explicit Scene(uint64_t seed, DType type = DType::Float32)
        : random(seed), dtype(type), rows(random.between(200, 330)), columns(random.between(200, 700)),
          values(rows * columns) {
        cells = {0, 0, rows, columns};
        if (random.oneIn(2))
            cells = {random.below(20), random.below(20), rows - 20, columns - 20};
        most = {random.between(50, cells.columns - 1), random.between(50, rows)};
    }

    T& at(int64_t row, int64_t column) { return values[(cells.row + row) * columns + cells.column + column]; }
    double noise() { return std::normal_distribution()(engine); }

    enum Layout { Dense, InChunks, AsEntries };
    Array array(int layout) const {
        const Block block = blockOf(dtype, {rows, columns}, values);
        if (layout == InChunks)
            return chunkedArray(block, {AxisCuts::every(67, rows), AxisCuts::every(101, columns)});
        if (layout == Dense)
            return packedArray(dtype, block.shape, memorySource(block.data));
        std::vector<int64_t> indices;
        std::vector<T> stored;
        for (int64_t i = 0; i < std::ssize(values); ++i) {
            if (values[i] != 0) {
                indices.insert(indices.end(), {i / columns, i % columns});
                stored.push_back(values[i]);
            }
        }
        return {"data", dtype, block.shape,
                sparseLayout({blockOf(DType::Int64, {std::ssize(stored), 2}, indices),
                              blockOf(dtype, {std::ssize(stored)}, stored)})};
    }

    Plane pooled(int layout = Dense, bool isPhotograph = false) const {
        TestJob job(tinyResources);
        return poolPlane(
            array(layout),
            {.box = wholeBox({rows, columns}), .rowAxis = 0, .columnAxis = 1, .isPhotograph = isPhotograph},
            cells, most, job);
    }

    Random random;
    std::mt19937_64 engine{random.bits()};
    DType dtype;
    int64_t rows;
    int64_t columns;
    std::vector<T> values;
    CellRect cells;
    Resolution most;
};

int64_t binAt(const Plane& plane, int64_t row, int64_t column) {
    return row / plane.rowBin * plane.width() + column / plane.columnBin;
}

double meanOf(const std::vector<double>& values) {
    return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

TEST(Pooling, OfTheNegativeIsTheNegative) {
    for (int seed = 0; seed < 48; ++seed) {
        Scene<float> scene(seed);
        const std::array<std::function<double()>, 4> kinds{
            [&] { return scene.noise(); }, [&] { return std::pow(scene.noise(), 5); },
            [&] { return static_cast<double>(scene.random.between(-1, 1)); }, [] { return 0.0; }};
        std::ranges::generate(scene.values, kinds[seed % 4]);
        for (const float height : {100.0F, 100.0F, 100.0F, 100.0F, INFINITY, INFINITY}) {
            const int64_t row = scene.random.below(170);
            const int64_t column = scene.random.below(170);
            scene.at(row, column) = height;
            (scene.random.oneIn(2) ? scene.at(row + 1, column) : scene.at(row, column + 1)) = -height;
        }
        const int layout = seed % 4 == 3 ? seed % 3 : seed / 4 % 2;
        const Plane plane = scene.pooled(layout, seed % 5 == 0);
        std::ranges::transform(scene.values, scene.values.begin(), std::negate());
        const Plane negative = scene.pooled(layout, seed % 5 == 0);
        for (size_t bin = 0; bin < plane.values.size(); ++bin) {
            if (plane.values[bin] != -negative.values[bin]) {
                ASSERT_NEAR(plane.values[bin], -negative.values[bin], 1e-9) << seed << " " << bin;
            }
        }
        EXPECT_TRUE(plane.range.hasPlusInf && plane.range.hasMinusInf) << seed;
    }
}

TEST(Pooling, ShowsTheFirstOfTwoSpikesThatCancel) {
    for (int seed = 0; seed < 18; ++seed) {
        Scene<float> scene(seed);
        const float height = seed % 2 == 0 ? 7.0F : -INFINITY;
        const int64_t column = 3 * scene.pooled().columnBin;
        scene.at(99, column) = height;
        scene.at(99, column + 1) = -height;
        const Plane plane = scene.pooled(seed % 3);
        EXPECT_EQ(plane.values[binAt(plane, 99, column)], height) << seed;
    }
}

TEST(Pooling, KeepsSpikesAndThinLinesOfEitherSignAtFullHeight) {
    for (int seed = 0; seed < 48; ++seed) {
        Scene<float> scene(seed);
        const bool isNoisy = seed % 4 >= 2;
        const float height = seed % 2 == 0 ? 30 : -30;
        std::ranges::generate(scene.values, [&] { return isNoisy ? scene.noise() : 0; });
        const int64_t row = scene.random.below(100);
        const int64_t column = scene.random.below(100);
        for (int64_t i = 0; i < scene.cells.rows; ++i)
            scene.at(i, column) = height;
        for (int64_t i = 0; i < scene.cells.columns; ++i)
            scene.at(row, i) = height;
        scene.at(scene.cells.rows - 1, 150) = -height;
        scene.at(150, scene.cells.columns - 1) = NAN;
        const Plane plane = scene.pooled(isNoisy ? seed / 4 % 2 : seed % 3);
        SCOPED_TRACE(seed);
        for (int64_t i = 0; i < 180; ++i) {
            ASSERT_NEAR(plane.values[binAt(plane, i, column)], height, 1e-4) << i;
            ASSERT_NEAR(plane.values[binAt(plane, row, i)], height, 1e-4) << i;
        }
        EXPECT_EQ(plane.values[binAt(plane, scene.cells.rows - 1, 150)], -height);
        EXPECT_TRUE(std::isnan(plane.values[binAt(plane, 150, scene.cells.columns - 1)]));
        EXPECT_EQ(std::pair(plane.range.low, plane.range.high), std::pair(-30.0, 30.0));
    }
}

TEST(Pooling, LeavesBalancedNoiseBalancedAndPale) {
    for (int seed = 0; seed < 24; ++seed) {
        Scene<float> scene(seed);
        // As a quantisation error is, or else normal.
        std::ranges::generate(scene.values, [&] {
            return seed % 2 == 0 ? static_cast<double>(scene.random.between(-999, 999)) / 577 : scene.noise();
        });
        const std::vector<double> values = scene.pooled().values;
        const auto count = static_cast<double>(values.size());
        EXPECT_NEAR(static_cast<double>(std::ranges::count_if(values, [](double x) { return x > 0; })) /
                        count,
                    0.5, 0.03)
            << seed;
        EXPECT_NEAR(meanOf(values), 0, 0.03) << seed;
        EXPECT_LT(std::inner_product(values.begin(), values.end(), values.begin(), 0.0) / count, 0.6) << seed;
    }
}

TEST(Pooling, KeepsTheSizeAndTheMeanOfSignedNoiseInBlueRed) {
    for (int seed = 0; seed < 12; ++seed) {
        Scene<float> scene(seed);
        scene.cells = {0, 0, scene.rows, scene.columns};
        scene.most = {divideUp(scene.columns, 5), divideUp(scene.rows, 5)};
        const double bias = seed % 2 == 0 ? 0 : 0.2;
        // The lower rows are three times as strong.
        for (int64_t i = 0; float& value : scene.values)
            value = static_cast<float>((scene.noise() + bias) * (i++ / scene.columns < 100 ? 1 : 3));
        const Plane plane = scene.pooled();
        const std::vector<double> shown = plane.valuesFor(ColourMap::BlueRed);
        const auto boundary = shown.begin() + binAt(plane, 100, 0);
        SCOPED_TRACE(seed);
        for (auto [part, deviation] : {std::pair(std::vector(shown.begin(), boundary), 1.0),
                                       std::pair(std::vector(boundary, shown.end()), 3.0)}) {
            EXPECT_NEAR(meanOf(part) / deviation, bias, 0.1);
            std::ranges::transform(part, part.begin(), [](double value) { return std::abs(value); });
            EXPECT_NEAR(meanOf(part) / deviation, 0.8, 0.15); // The mean size of normal noise.
        }
        std::ranges::transform(scene.values, scene.values.begin(), std::negate());
        const std::vector<double> negative = scene.pooled().valuesFor(ColourMap::BlueRed);
        for (size_t bin = 0; bin < shown.size(); ++bin) {
            ASSERT_NEAR(shown[bin], -negative[bin], 1e-9) << bin;
            ASSERT_TRUE(shown[bin] >= plane.lows[bin] && shown[bin] <= plane.highs[bin]) << bin;
        }
    }
}

TEST(Pooling, KeepsScatteredValuesFromCoveringThePicture) {
    for (int seed = 0; seed < 24; ++seed) {
        Scene<float> scene(seed);
        for (float& value : scene.values)
            value = scene.random.oneIn(seed % 2 == 0 ? 2000 : 50) ? 1 : 0;
        scene.most = {scene.random.between(20, 60), scene.random.between(20, 60)};
        const Plane plane = scene.pooled(seed % 3);
        EXPECT_LT(meanOf(plane.values), 0.13) << seed;
        for (size_t bin = 0; bin < plane.values.size(); ++bin)
            ASSERT_GE(plane.values[bin], plane.highs[bin] / 8) << seed;
    }
}

TEST(Pooling, AveragesAPhotograph) {
    for (int seed = 0; seed < 12; ++seed) {
        Scene<float> scene(seed);
        for (int64_t i = 0; float& value : scene.values) {
            const bool isLit = (i / scene.columns / 23 + i % scene.columns / 31) % 2 == 0;
            value = static_cast<float>((isLit ? 200 : 40) + scene.random.below(30));
            ++i;
        }
        scene.at(77, 77) = NAN;
        const Plane plane = scene.pooled(seed % 2, true);
        std::vector<std::vector<double>> bins(plane.values.size());
        for (int64_t i = 0; i < scene.cells.rows * scene.cells.columns; ++i) {
            const auto [row, column] = std::div(i, scene.cells.columns);
            bins[binAt(plane, row, column)].push_back(scene.at(row, column));
        }
        for (size_t bin = 0; bin < bins.size(); ++bin)
            ASSERT_THAT(plane.values[bin], testing::NanSensitiveDoubleNear(meanOf(bins[bin]), 1e-3)) << seed;
    }
}

TEST(Pooling, FindsWhereALogScaleStartsAndSurvivesTheLargestValues) {
    Scene<double> scene(1, DType::Float64);
    std::ranges::generate(scene.values, [&] { return scene.random.oneIn(2) ? -1.7e308 : 1.7e308; });
    scene.at(50, 50) = 1e-30;
    scene.most = {9, 9};
    const Plane plane = scene.pooled();
    EXPECT_EQ(plane.range.lowestPositive, 1e-30);
    EXPECT_THAT(plane.values, Each(testing::Truly([](double value) { return std::isfinite(value); })));
}

TEST(Pooling, ShowsOnlyLabelsThatABinHoldsAndKeepsSpecks) {
    for (int seed = 0; seed < 24; ++seed) {
        Scene<int16_t> scene(seed, DType::Int16);
        const std::array<int16_t, 4> regions{0, 1, 6, 255};
        for (int64_t i = 0; int16_t & value : scene.values) {
            value = regions[seed % 2 == 0 ? (i / scene.columns / 53 + i % scene.columns / 71) % 4
                                          : scene.random.below(4)];
            ++i;
        }
        scene.at(111, 112) = 3;
        const Plane plane = scene.pooled(seed % 3);
        ASSERT_TRUE(plane.tally.areLabels());
        EXPECT_EQ(plane.tally.labels().values(), (std::vector<int64_t>{0, 1, 3, 6, 255}));
        const std::vector<double> shown = plane.valuesFor(ColourMap::Viridis);
        std::vector<bool> isHeld(shown.size());
        for (int64_t i = 0; i < scene.cells.rows * scene.cells.columns; ++i) {
            const auto [row, column] = std::div(i, scene.cells.columns);
            if (shown[binAt(plane, row, column)] == scene.at(row, column))
                isHeld[binAt(plane, row, column)] = true;
        }
        EXPECT_THAT(isHeld, Each(true)) << seed;
        EXPECT_EQ(shown[binAt(plane, 111, 112)], 3) << seed;
        for (const double label : regions)
            EXPECT_NEAR(static_cast<double>(std::ranges::count(shown, label)) /
                            static_cast<double>(shown.size()),
                        0.25, 0.08)
                << seed;
    }
}

TEST(Pooling, FindsLabelsInAbsentChunks) {
    const auto chunkAt = [](const Index& at, Job&) -> Chunk {
        return AbsentChunk{blockOf<uint8_t>(DType::UInt8, {}, {static_cast<uint8_t>(3 * at[1])})};
    };
    const AxisCuts cuts = AxisCuts::every(1'000'000, 3'000'000);
    const Array array{"data", DType::UInt8, {3'000'000, 3'000'000}, Chunked{{cuts, cuts}, chunkAt}};
    const PlaneSpec spec{wholeBox(array.shape), 0, 1};
    TestJob job;
    const Plane plane = poolPlane(array, spec, spec.allCells(), {40, 40}, job);
    EXPECT_EQ(std::set(plane.labels.begin(), plane.labels.end()), (std::set<double>{0, 3, 6}));
}

template <typename T> bool areLabels(DType dtype, const std::function<int64_t(int64_t)>& valueAt) {
    std::vector<T> values;
    for (int64_t i = 0; i < 4000; ++i)
        values.push_back(static_cast<T>(valueAt(i)));
    LabelTally tally;
    tally.include(dtype, reinterpret_cast<const uint8_t*>(values.data()), std::ssize(values));
    return tally.areLabels();
}

TEST(Labels, AreFewSmallIntegersAndNoShades) {
    Random random(5);
    EXPECT_TRUE(areLabels<uint8_t>(DType::UInt8, [&](int64_t) { return random.below(4); }));
    EXPECT_TRUE(areLabels<uint64_t>(DType::UInt64, [](int64_t i) { return i == 9; }));
    EXPECT_TRUE(areLabels<int8_t>(DType::Int8, [](int64_t i) { return i % 4 - 1; }));
    EXPECT_TRUE(areLabels<int64_t>(DType::Int64, [](int64_t i) { return i % 9 == 0 ? -100 : i % 3; }));
    EXPECT_TRUE(
        areLabels<uint8_t>(DType::UInt8, [](int64_t i) { return i % 50 < 2 ? 255 : i / 50 * 5 % 21; }));

    EXPECT_FALSE(areLabels<uint8_t>(DType::UInt8, [&](int64_t i) { return i / 400 + random.below(4); }));
    EXPECT_FALSE(areLabels<uint8_t>(DType::UInt8, [](int64_t i) { return i / 200; }));
    EXPECT_FALSE(areLabels<uint8_t>(DType::UInt8, [](int64_t i) {
        return i % 28 == 9 ? 255 : i % 28 == 8 ? 128 : 0;
    }));
    EXPECT_FALSE(areLabels<uint8_t>(DType::UInt8, [](int64_t i) { return i % 2 * 255; }));
    EXPECT_FALSE(areLabels<int8_t>(DType::Int8, [](int64_t i) { return i % 3 - 1; }));
    EXPECT_FALSE(areLabels<uint64_t>(DType::UInt64, [](int64_t i) { return i % 4 - 1; }));
    EXPECT_FALSE(areLabels<uint8_t>(DType::Bool, [](int64_t i) { return i % 2; }));
    EXPECT_FALSE(areLabels<float>(DType::Float32, [](int64_t i) { return i % 4; }));
}

TEST(Labels, HaveDistinctColours) {
    std::set colours{nanColour, plusInfColour, minusInfColour, notPositiveColour};
    for (int slot = 0; slot < LabelSet::noSlot; ++slot)
        EXPECT_TRUE(colours.insert(labelColour(LabelSet::valueIn(slot))).second) << slot;
}

TEST(Density, CountsTheEntriesOfEachBinInSight) {
    for (int seed = 0; seed < 8; ++seed) {
        Scene<float> scene(seed);
        std::ranges::generate(scene.values, [&] { return scene.random.oneIn(200); });
        TestJob job;
        const Plane density = sparseDensity(scene.array(scene.AsEntries), 0, 1, scene.cells, {20, 30}, job);
        std::vector<std::vector<double>> bins(density.values.size());
        for (int64_t i = 0; i < scene.cells.rows * scene.cells.columns; ++i) {
            const auto [row, column] = std::div(i, scene.cells.columns);
            bins[binAt(density, row, column)].push_back(100 * scene.at(row, column));
        }
        for (size_t bin = 0; bin < bins.size(); ++bin)
            ASSERT_NEAR(density.values[bin], meanOf(bins[bin]), 1e-9) << seed;
        EXPECT_EQ(densityScale(density).high, 100);
        EXPECT_LT(densityScale(density).low, density.range.lowestPositive);
    }
}

} // namespace
} // namespace tg::test
