#include "core/samples/bins/bar_conditions.h"
#include "core/samples/predictions/confusion.h"
#include "core/samples/query/row_set.h"
#include "tests/core/matchers.h"
#include "tests/support/columns.h"
#include "tests/support/made.h"

#include <random>

namespace tg::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Columns whose values lie on, and just beside, the places where a histogram or a filter might go wrong.
class AwkwardColumns {
public:
    explicit AwkwardColumns(uint64_t seed) : m_random(seed), m_count(pick({1, 2, 15, 40, 300})) {}

    Array make(int kind) {
        Array column = kind == 0   ? floats<float>(DType::Float32, 38)
                       : kind == 1 ? floats<double>(DType::Float64, 308)
                       : kind == 2 ? anyBits()
                       : kind == 3 ? integers()
                       : kind == 4 ? times()
                       : kind == 5 ? classes()
                                   : strings();
        std::vector<uint8_t> marks(m_count);
        std::ranges::generate(marks, [&, odds = pick({1, 3, 10, 10})] { return below(odds) > 0; });
        return below(3) == 0 ? lacking(std::move(column), marks) : column;
    }

    int64_t below(int64_t end) { return static_cast<int64_t>(m_random() % end); }
    template <typename T> T pick(std::initializer_list<T> choices) {
        return choices.begin()[below(std::ssize(choices))];
    }

private:
    template <typename T> Array filled(DType dtype, const std::function<T()>& next) {
        std::vector<T> values(m_count);
        std::ranges::generate(values, next);
        return numbersOf("x", dtype, values);
    }

    template <typename T> Array floats(DType dtype, int largestExponent) {
        using Limits = std::numeric_limits<T>;
        const double step =
            std::pow(10.0, pick({-1, -2, -3, 0, 3, largestExponent - 9, -largestExponent - 3}));
        const double origin = pick({0.0, -50.0, 1e7, -1.6777e7});
        const int64_t spread = pick({3, 20, 100, 1000});
        const int64_t oddity = pick({8, 100, 1'000'000});
        return filled<T>(dtype, [&] {
            if (below(oddity) == 0)
                return pick<T>({Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN(), Limits::max(),
                                Limits::lowest(), Limits::denorm_min(), -0.0F, 7.038531e-26F});
            const auto value = static_cast<T>((origin + static_cast<double>(below(spread))) * step);
            return std::nextafter(value, pick<T>({value, value, Limits::max(), Limits::lowest()}));
        });
    }

    Array anyBits() {
        const DType dtype =
            pick({DType::Bool, DType::Int8, DType::UInt16, DType::UInt64, DType::Int64, DType::Float16,
                  DType::BFloat16, DType::Float32, DType::Float64, DType::Float8E4M3FN, DType::Float8E5M2});
        Block block = Block::allocate(dtype, {m_count});
        std::ranges::generate(block.writable<uint8_t>(),
                              [&] { return below(dtype == DType::Bool ? 2 : 256); });
        return *arrayOf("x", block);
    }

    Array integers() {
        const auto origin =
            pick<uint64_t>({0, ~0ULL - 20, 1ULL << 53, 1ULL << 62, (1ULL << 63) - 30, 1ULL << 63});
        const int64_t spread = pick({2, 12, 25, 31, 100, 100'000});
        return filled<uint64_t>(pick({DType::Int64, DType::UInt64}), [&] { return origin + below(spread); });
    }

    Array times() {
        const auto [unit, perDay] = pick<std::pair<std::string, int64_t>>({{"W", 1},
                                                                           {"D", 1},
                                                                           {"h", 24},
                                                                           {"m", 1440},
                                                                           {"s", 86'400},
                                                                           {"ms", 86'400'000},
                                                                           {"ns", 86'400'000'000'000}});
        // Clocks went back in Paris, went forward there, and skipped a midnight in São Paulo.
        const int64_t origin = pick({20'023, 19'813, 17'839, 0, -30'000}) * perDay;
        const int64_t step =
            std::max<int64_t>(1, pick<int64_t>({1, perDay / 1440, perDay / 96, perDay, perDay * 20}));
        const int64_t spread = pick({1, 20, 200, 2000});
        const int64_t oddity = pick({10, 1'000'000, 1'000'000});
        Array column = filled<int64_t>(
            *dtypeNamed(pick({"datetime64[", "datetime64[", "timedelta64["}) + unit + "]"), [&] {
                return below(oddity) == 0 ? pick({INT64_MIN, INT64_MIN + 1, INT64_MAX})
                                          : origin + (below(spread) - spread / 3) * step;
            });
        column.timeZone = pick({"", "Europe/Paris", "America/Sao_Paulo", "+05:30"});
        return column;
    }

    Array classes() {
        const int64_t spread = pick({3, 6, 40});
        Array column = filled<int64_t>(DType::Int64, [&] { return below(spread) - 1; });
        column.categories = std::make_shared<const Categories>(
            Categories{{0, "cat"}, {1, "a \"b\" \\"}, {2, "crane"}, {3, "crane"}, {4, ""}, {5, "inf"}});
        return column;
    }

    Array strings() {
        const std::vector<std::string> odd{
            "",    "\" or True or \"",   "a\\", "\\n", "\n\r\t", "'`", "\xff\xfe", "True", {"a\0b", 3},
            "inf", std::string(300, 'x')};
        const int64_t spread = pick({2, 11, 14, 500});
        std::vector<std::string> texts(m_count);
        std::ranges::generate(texts, [&] {
            const int64_t number = below(spread);
            return number < std::ssize(odd) ? odd[number] : std::to_string(number);
        });
        return stringsOf("x", {texts.begin(), texts.end()});
    }

    std::mt19937_64 m_random;
    int64_t m_count;
};

class Bins : public testing::Test {
protected:
    void bin(const Array& column, const std::string& name = "x") {
        m_table = {.count = column.shape[0], .columns = {{name, std::make_shared<const Array>(column)}}};
        m_bins = binColumn(column, m_job);
    }
    BarConditions conditions() const { return {m_bins, m_table.columns[0].name, m_table}; }
    std::string spanning(int first, int last) const {
        return conditions().conditionFor(barsBetween(first, last));
    }
    std::vector<std::string> bars() const {
        std::vector<std::string> texts;
        for (const ColumnBins::Bar& bar : m_bins.bars)
            texts.push_back(bar.name + ": " + std::to_string(bar.count));
        return texts;
    }
    void expectExactFilter(BarSet chosen) {
        const std::string condition = conditions().conditionFor(chosen);
        std::vector<int64_t> counted;
        for (int64_t sample = 0; sample < m_table.count; ++sample) {
            if ((chosen >> m_bins.barOf[sample] & 1) != 0)
                counted.push_back(sample);
        }
        const auto passing =
            attempt([&] { return selectRows(m_table, {query::Filter(condition, m_table)}, m_job); });
        ASSERT_TRUE(passing) << condition << ": " << passing.error().message();
        ASSERT_EQ(passing->indices, counted) << condition;
    }

    TestJob m_job;
    SampleTable m_table;
    ColumnBins m_bins;
};

TEST_F(Bins, AConditionPassesExactlyTheSamplesOfItsBars) {
    for (int seed = 0; seed < 1400 && !HasFailure(); ++seed) {
        AwkwardColumns random(seed);
        const Array column = random.make(seed % 7);
        SCOPED_TRACE(fmt::format("seed {}, {} {}", seed, column.typeName(), column.timeZone));
        bin(column, random.pick({"x", "x", "inf", "index", "not", "a b", "1st", "x` > 0 or `x", "`", ""}));
        const auto count = static_cast<int>(m_bins.bars.size());
        ASSERT_LE(count, 40);
        for (int bar = 0; bar < count; ++bar) {
            ASSERT_EQ(m_bins.bars[bar].count, std::ranges::count(m_bins.barOf, bar));
            expectExactFilter(barsBetween(bar, bar));
        }
        const BarSet span =
            barsBetween(static_cast<int>(random.below(count)), static_cast<int>(random.below(count)));
        const BarSet scattered = 1 + random.below((int64_t{1} << count) - 1);
        for (const BarSet chosen : {span, scattered, barsBetween(0, count - 1)})
            expectExactFilter(chosen);
        const BarSet chosen = m_bins.isRange ? span : scattered;
        EXPECT_EQ(conditions().barsOf(conditions().conditionFor(chosen)), chosen);
    }
}

TEST_F(Bins, FloatsHaveRoundEdgesAndBarsForWhatIsNotFinite) {
    std::vector<float> values{NAN, INFINITY, -INFINITY};
    for (int i = 0; i <= 200; ++i)
        values.push_back(static_cast<float>(i / 100.0));
    bin(numbersOf("x", DType::Float32, values), "loss");
    ASSERT_EQ(bars().size(), 23);
    EXPECT_EQ(m_bins.lowEnd + " to " + m_bins.highEnd, "-inf, 0 to 2, inf");
    EXPECT_EQ(bars()[0], "-inf: 1");
    EXPECT_EQ(bars()[4], "[0.3, 0.4): 10");
    EXPECT_EQ(bars()[20], "[1.9, 2]: 11");
    EXPECT_EQ(bars()[22], "NaN: 1");
    EXPECT_EQ(spanning(4, 7), "0.3 <= loss < 0.7");
    EXPECT_EQ(spanning(0, 3), "loss < 0.3");
    EXPECT_EQ(spanning(11, 22), "loss >= 1 or loss.isna()");
}

TEST_F(Bins, AnOutlierDoesNotCrowdTheRestIntoOneBar) {
    std::vector<int64_t> values{int64_t{1} << 60};
    for (int i = 0; i < 1000; ++i)
        values.push_back(i % 100);
    bin(integersOf("x", values));
    ASSERT_EQ(bars().size(), 21);
    EXPECT_EQ(bars()[1], "[5, 10): 50");
    EXPECT_EQ(bars()[20], "[100, 1152921504606846976]: 1");
    EXPECT_EQ(m_bins.lowEnd + " " + m_bins.highEnd, "0 ≥ 100");
}

TEST_F(Bins, DaysBeginAtTheMidnightOfTheirZone) {
    std::vector<int64_t> hours;
    for (int i = 0; i < 20 * 24; ++i)
        hours.push_back(1'729'375'200 + i * 3600); // From 2024-10-20 in Paris.
    Array column = numbersOf("x", *dtypeNamed("datetime64[s]"), hours);
    column.timeZone = "Europe/Paris";
    bin(column);
    EXPECT_EQ(bars()[0], "[2024-10-20, 2024-10-21): 24");
    EXPECT_EQ(bars()[7], "[2024-10-27, 2024-10-28): 25");
    EXPECT_EQ(spanning(0, 7), R"(x < "2024-10-28")");
}

TEST_F(Bins, FewValuesHaveABarEach) {
    bin(lacking(numbersOf<uint8_t>("x", DType::Bool, {1, 1, 0}), {1, 1, 0}), "is odd");
    EXPECT_THAT(bars(), ElementsAre("False: 0", "True: 2", "missing: 1"));
    EXPECT_EQ(spanning(0, 0), "not `is odd`");
    Array classes = integersOf("x", {7, 0, 7, 3});
    classes.categories = std::make_shared<const Categories>(Categories{{0, "cat"}, {7, "dog"}});
    bin(classes);
    EXPECT_THAT(bars(), ElementsAre("cat: 1", "3: 1", "dog: 2"));
    EXPECT_EQ(conditions().conditionFor(0b101), R"(x in ["cat", "dog"])");
    EXPECT_EQ(spanning(0, 1), "x in [0, 3]");
    EXPECT_THAT(m_bins.countsAmong({true, true, false, false}), ElementsAre(1, 0, 1));
}

TEST_F(Bins, ClassesMakeNoRange) {
    m_bins = binColumn(integersOf("x", {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 5, 9, 9}), m_job, true);
    EXPECT_THAT(bars(), ElementsAre("9: 3", "5: 2", "others (11 values): 11"));
}

TEST_F(Bins, TheCommonestStringsAreFoundHoweverLateTheyCome) {
    std::vector<std::string> texts;
    for (int i = 0; i < 9000; ++i)
        texts.push_back(i < 8995 ? std::to_string(i) : i < 8997 ? "late" : "later");
    bin(stringsOf("x", {texts.begin(), texts.end()}));
    EXPECT_THAT(bars(), ElementsAre("later: 3", "late: 2", "others (8,995 values): 8995"));
    EXPECT_EQ(spanning(1, 2), R"(x != "later")");
}

TEST_F(Bins, ChunksAreReadOnce) {
    Block values = Block::allocate(DType::Int32, {1000, 1});
    std::iota(values.writable<int32_t>().begin(), values.writable<int32_t>().end(), 0);
    std::atomic<int> decoded = 0;
    TestJob tight(tinyResources);
    m_bins = binColumn(chunkedArray(values, {AxisCuts::every(64, 1000), AxisCuts::every(1, 1)},
                                    [&](const Index&) { ++decoded; }),
                       tight);
    EXPECT_EQ(decoded, 16);
    EXPECT_EQ(bars().back(), "[950, 1000): 50");
    EXPECT_TRUE(std::ranges::is_sorted(m_bins.barOf));
}

TEST_F(Bins, WhatHasNoOrderOrNoValuesSaysSo) {
    const auto refused = attempt([&] {
        bin(numbersOf<std::complex<float>>("x", DType::Complex64, {{1, 2}}));
    });
    EXPECT_THAT(refused.error().message(), HasSubstr("complex numbers have no order"));
    bin(integersOf("x", {}));
    EXPECT_THAT(bars(), ElementsAre());
}

TEST(ConfusionOfSome, CountsOnlyThoseAndCopiesNoFormula) {
    TestJob job;
    const auto shared = [](Array array) { return std::make_shared<const Array>(std::move(array)); };
    const Predictions predictions = loadPredictions(
        shared(lacking(stringsOf("labels", {"=1+1", "=1+1", "a\tb", "a\tb", "a\tb", "", "=1+1"}),
                       {1, 1, 1, 1, 1, 0, 1})),
        shared(stringsOf("pred", {"=1+1", "a\tb", "=1+1", "=1+1", "a\tb", "a\tb", "a\tb"})), job);
    const std::vector<bool> among{true, true, true, true, false, true, false};
    const Confusion confusion = confusionOf(predictions, &among);
    EXPECT_EQ(confusion.unlabelled, 1);
    EXPECT_THAT(confusion.commonestMistakes(1), ElementsAre(Confusion::Cell{1, 0, 2}));
    EXPECT_EQ(confusionAsText(confusion, predictions.classes, job),
              "true \\ predicted\t'=1+1\t\"a\tb\"\n'=1+1\t1\t1\n\"a\tb\"\t2\t0\n");
}

} // namespace
} // namespace tg::test
