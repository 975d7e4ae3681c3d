#include "core/render/pooling/kernels.h"
#include "core/render/pooling/stack.h"
#include "tests/core/matchers.h"
#include "tests/support/made.h"

#include <hwy/targets.h>

namespace tg::test {
namespace {

using testing::NanSensitiveDoubleEq;

/// Runs each test once for each instruction set that this processor has.
class Folds : public testing::TestWithParam<int64_t> {
protected:
    Folds() { hwy::SetSupportedTargetsForTest(GetParam()); }
    ~Folds() override { hwy::SetSupportedTargetsForTest(0); }

    Random m_random{3};
};

ValueRange plainRangeOf(const std::vector<double>& values) {
    ValueRange range;
    for (const double value : values) {
        range.hasNan |= std::isnan(value);
        range.hasPlusInf |= value == INFINITY;
        range.hasMinusInf |= value == -INFINITY;
        if (std::isfinite(value)) {
            range.low = std::min(range.low, value);
            range.high = std::max(range.high, value);
            range.lowestPositive = value > 0 ? std::min(range.lowestPositive, value) : range.lowestPositive;
        }
    }
    return range;
}

TEST_P(Folds, OfEachDTypeAgreeWithAPlainLoop) {
    for (const DType dtype : allDTypes()) {
        for (int round = 0; round < 12 && dtype != DType::String; ++round) {
            SCOPED_TRACE(fmt::format("{} {}", dtypeName(dtype), round));
            const int64_t rows = m_random.between(1, 9);
            const int64_t columns = m_random.between(1, 45);
            const Block block = randomBlock(dtype, {rows, columns + 3}, m_random);
            std::vector<double> values(block.count());
            toDoubles(dtype, block.data.data(), values);
            std::vector<double> low(columns), high(columns), sum(columns), nonFinite(columns);
            ValueRange found;
            foldStrip({dtype, block.data.data(), rows, columns, columns + 3}, ComplexPart::Magnitude,
                      {low.data(), high.data(), sum.data(), nonFinite.data()}, found);
            ValueRange all;
            for (int64_t column = 0; column < columns; ++column) {
                std::vector<double> down;
                long double total = 0;
                for (int64_t row = 0; row < rows; ++row) {
                    down.push_back(values[row * (columns + 3) + column]);
                    total += std::isfinite(down.back()) ? down.back() : 0;
                }
                const ValueRange range = plainRangeOf(down);
                all.merge(range);
                ASSERT_EQ(nonFinite[column] == bothInfinities,
                          !range.hasNan && range.hasPlusInf && range.hasMinusInf);
                ASSERT_EQ(std::pair(low[column], high[column]), std::pair(range.low, range.high));
                ASSERT_EQ(std::isnan(nonFinite[column]), range.hasNan);
                ASSERT_EQ(nonFinite[column] != 0, range.hasNan || range.hasPlusInf || range.hasMinusInf);
                if (const double size = std::max(-range.low, range.high); !range.isEmpty() && size < 1e300) {
                    ASSERT_NEAR(sum[column], static_cast<double>(total), size * 1e-5);
                }
            }
            ASSERT_EQ(found.lowestPositive, all.lowestPositive);
        }
    }
}

TEST_P(Folds, GiveTheRangeThatAPlainLoopDoes) {
    const std::array<double, 8> kinds{NAN, INFINITY, -INFINITY, 0, -3, 5e-324, 2, 1e308};
    const auto partsOf = [](const ValueRange& of) {
        return std::tuple(of.low, of.high, of.lowestPositive, of.hasNan, of.hasPlusInf, of.hasMinusInf);
    };
    for (int round = 0; round < 400; ++round) {
        std::vector<double> values(round % 20, kinds[m_random.below(8)]);
        for (double& value : values)
            value = m_random.oneIn(5) ? kinds[m_random.below(8)] : value;
        ValueRange range;
        range.include(std::span(values).first(values.size() / 3));
        range.include(std::span(values).subspan(values.size() / 3));
        ASSERT_EQ(partsOf(range), partsOf(plainRangeOf(values))) << round;
    }
}

TEST_P(Folds, KeepASmallSpikeOnALargeOffset) {
    for (const float spike : {1.6e7F + 2, 1.6e7F - 2}) {
        std::vector values(60 * 70, 1.6e7F);
        values[1234] = spike;
        const ArrayPtr array = arrayOf("data", blockOf(DType::Float32, {60, 70}, values));
        const PlaneSpec spec{wholeBox(array->shape), 0, 1};
        TestJob job;
        EXPECT_THAT(poolPlane(*array, spec, spec.allCells(), {3, 3}, job).values,
                    testing::Contains(spike).Times(1));
    }
}

TEST_P(Folds, KeepEverySpikeOfALongLineInItsPlace) {
    constexpr int64_t length = 400'003;
    for (const int64_t pixels : {7, 900, 2500}) {
        const int64_t bin = divideUp(length, pixels);
        std::vector<float> values(length);
        std::vector<double> expected;
        for (int64_t first = 0; first + 2 < length; first += bin) {
            const int64_t last = std::min(first + bin, length) - 1;
            const std::array places{first, last, m_random.between(first, last)};
            const auto height = static_cast<float>(m_random.oneIn(2) ? first + 1 : -first - 1);
            expected.push_back(values[places[m_random.below(3)]] = m_random.oneIn(9) ? NAN : height);
        }
        const Block block = blockOf(DType::Float32, {length}, values);
        const PlaneSpec spec{wholeBox(block.shape), noAxis, 0};
        TestJob job;
        const Plane line = poolPlane(packedArray(block.dtype, block.shape, memorySource(block.data)), spec,
                                     spec.allCells(), {pixels, 1}, job);
        for (size_t i = 0; i < expected.size(); ++i) {
            const double drawn = std::isnan(line.values[i]) ? NAN : line.lows[i] + line.highs[i];
            ASSERT_THAT(drawn, NanSensitiveDoubleEq(expected[i])) << pixels << " " << i;
        }
    }
}

INSTANTIATE_TEST_SUITE_P(Targets, Folds, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

} // namespace
} // namespace tg::test
