#include "core/analysis/statistics/statistics.h"
#include "core/array/convert.h"
#include "core/render/colours/colour_map.h"
#include "core/render/pooling/kernels.h"
#include "tests/core/matchers.h"
#include "tests/support/made.h"

#include <hwy/targets.h>

#include <bit>
#include <cfloat>
#include <cmath>
#include <numeric>

namespace tg::test {
namespace {

/// Runs each test once for each instruction set that this processor has.
class Kernels : public testing::TestWithParam<int64_t> {
protected:
    void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
    void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

    Random m_random{1};
};

std::vector<WideFloat> exactValues(const Block& block) {
    std::vector<WideFloat> values;
    visitNumeric(block.dtype, [&]<typename T>(T) {
        for (const T value : block.values<T>()) {
            if constexpr (isComplex<T>)
                values.push_back(std::isnan(value.real()) || std::isnan(value.imag())
                                     ? NAN
                                     : std::abs(std::complex<double>(value)));
            else if constexpr (isSmallFloat<T>)
                values.push_back(floatOf(block.dtype, value));
            else if constexpr (std::is_same_v<T, Ticks>)
                values.push_back(value.isNaT() ? NAN : static_cast<WideFloat>(value.count));
            else
                values.push_back(value);
        }
    });
    return values;
}

/// The reference takes two passes in long double.
void expectStatistics(const Statistics& actual, const Block& block) {
    SCOPED_TRACE(fmt::format("{} {}", dtypeName(block.dtype), formatShape(block.shape)));
    std::vector<WideFloat> values = exactValues(block);
    EXPECT_EQ(actual.count, std::ssize(values));
    EXPECT_EQ(actual.zeros, std::ranges::count(values, 0));
    EXPECT_EQ(actual.nan, static_cast<int64_t>(std::erase_if(values, [](auto x) { return std::isnan(x); })));
    EXPECT_EQ(actual.inf, static_cast<int64_t>(std::erase_if(values, [](auto x) { return std::isinf(x); })));
    ASSERT_EQ(actual.finite, std::ssize(values));
    if (values.empty())
        return;
    const auto [low, high] = std::ranges::minmax(values);
    const WideFloat rounding = dtypeKind(block.dtype) == DTypeKind::Complex ? DBL_EPSILON : 0;
    EXPECT_LE(std::abs(actual.min - low), rounding * std::abs(low));
    EXPECT_LE(std::abs(actual.max - high), rounding * std::abs(high));

    WideFloat mean = 0;
    for (const WideFloat value : values)
        mean += (value - low) / actual.finite;
    WideFloat variance = 0;
    for (const WideFloat value : values)
        variance += (value - low - mean) * (value - low - mean) / actual.finite;
    const WideFloat deviation = std::sqrt(variance);
    EXPECT_LE(std::abs(actual.mean() - (low + mean)),
              1e-12 * deviation + 2 * DBL_EPSILON * std::abs(low + mean));
    EXPECT_LE(std::abs(actual.standardDeviation() - deviation), 1e-10 * deviation);
}

template <typename T> Block generated(DType dtype, const std::function<T(int64_t)>& valueAt) {
    Block block = Block::allocate(dtype, {13'001});
    for (int64_t i = 0; T & value : block.writable<T>())
        value = valueAt(i++);
    return block;
}

TEST_P(Kernels, SummariseAndConvertEveryDTypeAtEveryLength) {
    for (const DType dtype : allDTypes()) {
        for (const int64_t count : {0, 1, 3, 17, 67, 4096, 4097, 9001}) {
            if (dtype == DType::String)
                continue;
            const Block block = randomBlock(dtype, {count}, m_random);
            expectStatistics(statisticsOf(block), block);
            std::vector<double> converted(count);
            toDoubles(dtype, block.data.data(), converted);
            for (size_t i = 0; const WideFloat exact : exactValues(block)) {
                const auto expected = static_cast<double>(exact);
                const double actual = converted[i++];
                const double rounding = dtypeKind(dtype) == DTypeKind::Complex ? DBL_EPSILON * expected : 0;
                ASSERT_TRUE(actual == expected || std::abs(actual - expected) <= rounding ||
                            (std::isnan(actual) && std::isnan(expected)))
                    << dtypeName(dtype) << ": " << actual << " for " << expected;
            }
        }
    }
}

TEST_P(Kernels, SummariseAwkwardData) {
    const auto noise = [&] { return static_cast<double>(m_random.below(1000)) / 1000; };
    for (const Block& block : {
             generated<double>(DType::Float64, [&](int64_t) { return 1e12 + noise(); }),
             generated<double>(DType::Float64,
                               [&](int64_t i) { return i % 5000 == 0 ? NAN : 1e12 + noise(); }),
             generated<float>(DType::Float32, [&](int64_t) { return 1e6 + noise(); }),
             generated<float>(DType::Float32, [&](int64_t i) { return i % 7 == 0 ? 0 : noise() - 0.4; }),
             generated<double>(DType::Float64, [&](int64_t i) { return i % 7 == 0 ? -0.0 : noise() - 0.4; }),
             generated<double>(DType::Float64, [&](int64_t) { return 15 + noise(); }),
             generated<float>(DType::Float32, [&](int64_t i) { return i < 4096 ? noise() : 1e4 + noise(); }),
             generated<float>(DType::Float32, [&](int64_t i) { return i == 5000 ? NAN : 0; }),
             generated<int64_t>(DType::Int64, [](int64_t i) { return (1LL << 62) + i % 3; }),
             generated<int64_t>(DType::Int64, [](int64_t i) { return i % 2 == 0 ? INT64_MIN : INT64_MAX; }),
             generated<uint64_t>(DType::UInt64, [](int64_t i) { return UINT64_MAX - i % 7; }),
             generated<double>(DType::Float64, [](int64_t i) { return i % 3 == 0 ? -DBL_MAX : DBL_MAX; }),
             generated<double>(DType::Float64, [&](int64_t) { return 1e-300 * noise(); }),
             generated<double>(DType::Float64, [](int64_t) { return 0.1; }),
             generated<float>(DType::Float32, [](int64_t) { return NAN; }),
             generated<float>(DType::Float32, [](int64_t i) { return i < 13'000 ? -INFINITY : 5; }),
             generated<float>(DType::Float32, [](int64_t i) { return i % 3 == 1 ? NAN : -0.0; }),
         }) {
        expectStatistics(statisticsOf(block), block);
        const Array array = packedArray(block.dtype, block.shape, memorySource(block.data));
        TestJob job(tinyResources);
        expectStatistics(computeStatistics(array, {{13'000, -1, 13'001}}, job), block);
    }
}

TEST_P(Kernels, WidenEveryHalfPrecisionBitPattern) {
    Block halves = Block::allocate(DType::Float16, {65536});
    std::iota(halves.writable<uint16_t>().begin(), halves.writable<uint16_t>().end(), 0);
    const Block floats = widened(halves, DType::Float32);
    halves.dtype = DType::BFloat16;
    const Block brainFloats = widened(halves, DType::Float32);
    for (uint32_t bits = 0; bits < 65536; ++bits) {
        const int exponent = bits >> 10 & 31;
        const uint32_t fraction = bits & 1023;
        const auto magnitude =
            static_cast<float>(std::ldexp(fraction + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25));
        const uint32_t expected = bits >> 15 << 31 | (exponent == 31 ? 0x7f800000 | fraction << 13
                                                                     : std::bit_cast<uint32_t>(magnitude));
        ASSERT_EQ(floats.values<uint32_t>()[bits], expected) << bits;
        ASSERT_EQ(std::bit_cast<uint32_t>(static_cast<float>(halves.values<Float16>()[bits])), expected)
            << bits;
        ASSERT_EQ(brainFloats.values<uint32_t>()[bits], bits << 16);
    }
}

TEST_P(Kernels, ColourEachValueByItsPlaceInTheRange) {
    const auto colours = coloursOf(ColourMap::Magma);
    for (const ColourScale& scale : {ColourScale{ColourMap::Magma, false, -3, 7},
                                     ColourScale{ColourMap::Magma, false, -DBL_MAX, DBL_MAX},
                                     ColourScale{ColourMap::Magma, true, 1e-3, 1e5}}) {
        std::vector<double> values{NAN, INFINITY, -INFINITY, DBL_MAX, -DBL_MAX};
        std::vector<Rgb> expected{nanColour, plusInfColour, minusInfColour, colours[255],
                                  scale.logarithmic ? notPositiveColour : colours[0]};
        while (values.size() < 2051) {
            const int64_t level = m_random.between(1, 254);
            const double place = static_cast<double>(level * 10 + m_random.between(-4, 4)) / 2550;
            values.push_back(scale.logarithmic ? scale.low * std::pow(scale.high / scale.low, place)
                                               : std::lerp(scale.low, scale.high, place));
            expected.push_back(colours[level]);
        }
        values.back() = NAN;
        expected.back() = nanColour;
        std::vector<Rgb> actual(values.size());
        colourise(values, scale, actual.data());
        EXPECT_EQ(actual, expected) << scale.high;
    }
}

TEST_P(Kernels, FoldRowsWithoutLosingANan) {
    constexpr size_t width = 11;
    std::vector<double> low(width, INFINITY), high(width, -INFINITY), sum(width), odd(width);
    for (const double value : {2.0, double{NAN}, -5.0, double{INFINITY}})
        foldRow(std::vector(width, value), {low.data(), high.data(), sum.data(), odd.data()});
    EXPECT_EQ(low, std::vector(width, -5.0));
    EXPECT_EQ(high, std::vector(width, 2.0));
    EXPECT_EQ(sum, std::vector(width, -3.0));
    EXPECT_TRUE(std::ranges::all_of(odd, [](double value) { return std::isnan(value); }));
}

INSTANTIATE_TEST_SUITE_P(Targets, Kernels, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

} // namespace
} // namespace tg::test
