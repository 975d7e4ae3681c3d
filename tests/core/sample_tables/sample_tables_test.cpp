#include "core/analysis/neighbours/nearest.h"
#include "core/analysis/neighbours/sample_map.h"
#include "core/analysis/neighbours/similar.h"
#include "core/engine/cells.h"
#include "core/formats/open_source.h"
#include "core/samples/audit.h"
#include "core/samples/near_duplicates.h"
#include "core/samples/predictions/confusion.h"
#include "core/samples/query/row_set.h"
#include "core/samples/samples.h"
#include "core/samples/table/join.h"
#include "core/source/listed_source.h"
#include "tests/core/matchers.h"
#include "tests/support/columns.h"
#include "tests/support/files.h"

#include <random>

namespace tg::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using enum ErrorKind;

class SampleTables : public testing::Test {
protected:
    SampleTable tableOf(std::vector<Array> arrays, const std::optional<std::string>& split = {}) {
        return sampleTableOf(listedSource({.arrays = std::move(arrays)}), "made", split, m_job);
    }
    JoinReport join(SampleTable& table, std::vector<Array> arrays) {
        return joinColumns(table, listedSource({.arrays = std::move(arrays)}), "eval.npz", {}, m_job);
    }
    std::vector<int64_t> where(const SampleTable& table, std::string_view text) {
        return selectRows(table, {query::Filter(text, table)}, m_job).indices;
    }
    std::vector<std::string> textsOf(const SampleTable& table, const std::string& name) {
        const Array& column = *table.require(name).values;
        const Cells cells(column, wholeBox(column.shape), m_job);
        std::vector<std::string> texts;
        for (int64_t i = 0; i < cells.count(); ++i)
            texts.push_back(cells.isMissing(i) ? "--" : cells.textAt(i));
        return texts;
    }
    Predictions predictionsOf(Array labels, Array predictions) {
        return loadPredictions(std::make_shared<const Array>(std::move(labels)),
                               std::make_shared<const Array>(std::move(predictions)), m_job);
    }

    TestJob m_job;
};

TEST_F(SampleTables, ASplitHasItsOwnColumnsThoughAnotherIsAsLong) {
    const auto images = [](std::string name) {
        return numbersOf<uint8_t>(std::move(name), DType::UInt8, {1, 2, 3, 4, 5, 6, 7, 8}, {2, 2, 2});
    };
    const std::vector arrays{images("x_train"), integersOf("y_train", {0, 1}), images("x_test"),
                             integersOf("y_test", {1, 1}), stringsOf("classes", {"cat", "dog"})};
    const SampleTable table = tableOf(arrays, "test");
    ASSERT_EQ(table.columns.size(), 2U);
    EXPECT_THAT(where(table, "label == 'dog'"), ElementsAre(0, 1));
    EXPECT_THAT(errorOf([&] { tableOf(arrays); }), isError(Usage, "choose a split"));
}

TEST_F(SampleTables, JoinByPathWhateverTheOrderAndTheFolderInFront) {
    SampleTable table = tableOf(
        {stringsOf("paths", {"cat/1.jpg", "dog/1.jpg", "dog/2.jpg"}), integersOf("label", {0, 1, 1})});
    const JoinReport report = join(table, {stringsOf("file_name", {"2.jpg", "/data/cat/1.jpg", "bird/1.jpg"}),
                                           stringsOf("label", {"b", "a", "c"}), integersOf("short", {1})});
    EXPECT_THAT(report.added, ElementsAre("eval/label"));
    EXPECT_THAT(textsOf(table, "eval/label"), ElementsAre("a", "--", "b"));
    EXPECT_EQ(report.samplesWithoutRow, 1);
    EXPECT_EQ(report.rowsWithoutSample, 1);
    EXPECT_EQ(report.otherLengths.size(), 1U);
    EXPECT_THAT(errorOf([&] {
                    join(table, {stringsOf("path", {"1.jpg"}), integersOf("x", {1})});
                }),
                isError(Usage, "fits several samples"));
    EXPECT_THAT(errorOf([&] {
                    join(table, {stringsOf("path", {"2.jpg", "dog/2.jpg"}), integersOf("x", {1, 2})});
                }),
                isError(Usage, "rows 0 and 1"));
    EXPECT_THAT(errorOf([&] {
                    join(table, {integersOf("x", {1, 2})});
                }),
                isError(Usage, "3 samples: 'x' has 2"));
}

TEST_F(SampleTables, FiltersAreExactAndTakeMissingValuesForNan) {
    const SampleTable table =
        tableOf({numbersOf<uint64_t>("big", DType::UInt64, {UINT64_MAX, UINT64_MAX - 1, 0}),
                 lacking(integersOf("n", {1, 1, 3}), {1, 0, 1}),
                 numbersOf<float>("scores", DType::Float32, {0.1F, 0.9F, 0.8F, 0.2F, NAN, 1}, {3, 2})});
    EXPECT_THAT(where(table, "big == 18446744073709551615"), ElementsAre(0));
    EXPECT_THAT(where(table, "big - 1 < 0"), ElementsAre(2));
    EXPECT_THAT(where(table, "n == 1"), ElementsAre(0));
    EXPECT_THAT(where(table, "n != 1"), ElementsAre(1, 2));
    EXPECT_THAT(where(table, "n not in [1, 3]"), ElementsAre(1));
    EXPECT_THAT(where(table, "scores[0] == 0.1"), ElementsAre(0));
    EXPECT_THAT(where(table, "scores.argmax() == 1 or scores.max() == 0.8"), ElementsAre(0, 1));
    EXPECT_THAT(where(table, "n // 0 == inf"), ElementsAre(0, 2));
}

TEST_F(SampleTables, ABadExpressionIsExplainedAtItsPlace) {
    const SampleTable table = tableOf({integersOf("n", {1}), stringsOf("s", {"a"})});
    const std::vector<std::tuple<std::string, size_t, std::string>> cases{
        {"n = 1", 2, "write =="},
        {"n > 1 and lose < 2", 10, "no column 'lose'; there are 'n', 's'"},
        {"(n > 1", 6, "')' is missing"},
        {"s == 'a", 5, "not closed"},
        {"n > 1 and s == 2", 12, "text and numbers"},
        {"n + 1", 2, "a condition is needed"},
        {"n >", 3, "it ends"},
        {"n in [1, n]", 9, "only numbers and strings"},
        {"s.str.contains('(')", 2, "no regular expression"},
        {"open('x')", 0, "no function 'open'"},
        {std::string(999, '('), 129, "too deeply"}};
    for (const auto& [text, position, words] : cases) {
        try {
            where(table, text);
            ADD_FAILURE() << text;
        } catch (const query::ExpressionError& error) {
            EXPECT_EQ(error.position(), position) << text;
            EXPECT_THAT(error.message(), HasSubstr(words));
        }
    }
}

TEST_F(SampleTables, SortsAreStableWithMissingValuesLast) {
    const SampleTable table = tableOf({lacking(
        numbersOf<double>("x", DType::Float64, {2, NAN, -0.0, 9, 2, 0, -1}), {1, 1, 1, 0, 1, 1, 1})});
    EXPECT_THAT(selectRows(table, {.sortBy = "x"}, m_job).indices, ElementsAre(6, 2, 5, 0, 4, 1, 3));
    const RowSet top = selectRows(table, {.sortBy = "x", .isDescending = true, .limit = 3}, m_job);
    EXPECT_THAT(top.indices, ElementsAre(0, 4, 2));
    EXPECT_EQ(top.total, 7);
}

TEST_F(SampleTables, ScoresGoWithLabelsThatCountFromOneOrAreWords) {
    const Array scores = numbersOf<double>("scores", DType::Float64, {5, -5, -5, 5, 9, 0, NAN, 0}, {4, 2});
    for (const Array& labels :
         {integersOf("y", {1, 2, 2, 1}), stringsOf("y", {"cat", "dog", "dog", "cat"})}) {
        const Confusion confusion = confusionOf(predictionsOf(labels, scores));
        EXPECT_THAT(confusion.wholeRow(0), ElementsAre(1, 0));
        EXPECT_THAT(confusion.wholeRow(1), ElementsAre(1, 1));
        EXPECT_EQ(confusion.leftOut, 1);
    }
    EXPECT_THAT(errorOf([&] {
                    predictionsOf(integersOf("y", {1, 2, 3, 1}), scores);
                }),
                isError(Usage, "scores for 2 classes"));
}

TEST_F(SampleTables, ClassesAreMatchedByNameWhereTheirCodesDiffer) {
    const auto named = [](Array codes, Categories names) {
        codes.categories = std::make_shared<const Categories>(std::move(names));
        return codes;
    };
    const Array labels = named(integersOf("y", {0, 1}), {{0, "dog"}, {1, "cat"}});
    for (const Array& guesses :
         {stringsOf("p", {"dog", "cat"}), named(integersOf("p", {1, 0}), {{0, "cat"}, {1, "dog"}}),
          numbersOf<double>("p", DType::Float64, {0.4, 0.6})})
        EXPECT_EQ(confusionOf(predictionsOf(labels, guesses)).accuracy(), 1);
    EXPECT_THAT(errorOf([&] {
                    predictionsOf(labels, stringsOf("p", {"dog", "cow"}));
                }),
                isError(Usage, "'cow'"));
}

TEST_F(SampleTables, OnlyAConfidentMistakeIsSuspect) {
    const Array scores = numbersOf<double>("p", DType::Float64, {0.1, 0.2, 0.55, 0.99, 0.9, 0.8, 0.95});
    std::vector<int64_t> samples;
    for (const SuspectLabel& each :
         suspectLabels(predictionsOf(integersOf("y", {0, 0, 0, 0, 1, 1, 0}), scores), m_job))
        samples.push_back(each.sample);
    EXPECT_THAT(samples, ElementsAre(3, 6));
}

TEST(Similar, CopesWithZerosHugeValuesAndNan) {
    TestJob job;
    const Vectors vectors(std::make_shared<const Array>(
        numbersOf<double>("x", DType::Float64, {1, 0, 0, 0, 3e200, 4e200, NAN, 1, 2e-200, 0}, {5, 2})));
    const Similar found = findSimilar(vectors, 0, Metric::Cosine, 9, job);
    ASSERT_EQ(found.neighbours.size(), 3U);
    EXPECT_EQ(found.neighbours[0], (Neighbour{0, 4}));
    EXPECT_DOUBLE_EQ(found.neighbours[1].distance, 0.4);
    EXPECT_EQ(found.neighbours[2], (Neighbour{1, 1}));
    EXPECT_EQ(found.leftOut, 1);
    EXPECT_DOUBLE_EQ(findSimilar(vectors, 0, Metric::L2, 9, job).neighbours.back().distance, 5e200);
}

/// Three clusters, to which the samples belong in turn.
ArrayPtr clustersOf(int64_t count) {
    constexpr int64_t width = 6;
    std::mt19937 random(1);
    std::vector<float> values(count * width);
    for (int64_t i = 0; i < std::ssize(values); ++i)
        values[i] = std::normal_distribution<float>(i / width % 3 == i % width ? 12 : 0)(random);
    return std::make_shared<const Array>(numbersOf("x", DType::Float32, values, {count, width}));
}

TEST(SampleMap, KeepsClustersApartAndDependsOnTheSeedAlone) {
    const Vectors vectors(clustersOf(2100));
    TestJob job;
    TestJob tiny(tinyResources);
    const Block map = mapOf(vectors, {.seed = 1}, job).points;
    EXPECT_EQ(mapOf(vectors, {.seed = 1}, tiny).points.data.text(), map.data.text());
    EXPECT_NE(mapOf(vectors, {.seed = 2}, job).points.data.text(), map.data.text());
    Matrix points(2100, 2);
    for (int64_t i = 0; i < points.rows(); ++i)
        std::copy_n(&map.values<float>()[2 * i], 2, points.row(i));
    const NearestPoints nearest = nearestPoints(points, 1, job);
    for (int64_t i = 0; i < points.rows(); ++i)
        ASSERT_EQ(nearest.links[i].point % 3, i % 3) << i;
}

TEST(SampleMap, TakesNoSamplesOneSampleAndNothingButCopies) {
    TestJob job;
    for (const int64_t count : {0, 1, 2, 40}) {
        const Vectors vectors(std::make_shared<const Array>(
            numbersOf("x", DType::Float32, std::vector<float>(3 * count, 7), {count, 3})));
        const SampleMap map = mapOf(vectors, {}, job);
        EXPECT_EQ(map.points.shape, (Shape{count, 2}));
        EXPECT_TRUE(
            std::ranges::all_of(map.points.values<float>(), [](float x) { return std::isfinite(x); }));
    }
}

TEST(NearDuplicates, AreAlteredCopiesAndTakeTheirExactOnesAlong) {
    TestJob job;
    const ArrayPtr all = openSource(fashionMnist(), job)->require("test/images", job);
    Block first = readSamples(*all, allSamples(300), job);
    SampleList copied{7, 7, 20, 30, 30};
    Block second = readSamples(*all, copied, job);
    Random random(1);
    for (int64_t i = 784; i < int64_t{3} * 784; ++i) {
        uint8_t& value = second.writable<uint8_t>()[i];
        value = static_cast<uint8_t>(
            i < int64_t{2} * 784 ? value * 0.9
                                 : std::clamp(value + static_cast<int>(random.below(11)) - 5, 0, 255));
    }
    const AuditReport report =
        auditDataset({{"a", arrayOf("a", first)}, {"b", arrayOf("b", second)}}, {}, job);
    const auto groups = nearDuplicates(report.dataset, report.groups(), job);
    EXPECT_THAT(groups, testing::Contains(ElementsAre(SampleRef{0, 7}, SampleRef{1, 0}, SampleRef{1, 1})));
    EXPECT_THAT(groups, testing::Contains(ElementsAre(SampleRef{0, 20}, SampleRef{1, 2})));
    EXPECT_THAT(groups, testing::Each(testing::Not(testing::Contains(SampleRef{0, 30}))));
    EXPECT_LE(groups.size(), 4U);
}

TEST(Conflicts, GoByNameWhereSplitsNumberTheirClassesDifferently) {
    TestJob job;
    const ArrayPtr images = arrayOf("x", blockOf<uint8_t>(DType::UInt8, {2, 1, 2}, {1, 2, 3, 4}));
    const auto labelled = [](const std::vector<uint8_t>& codes, const Categories& names) {
        Array labels = *arrayOf("y", blockOf(DType::UInt8, {2}, codes));
        labels.categories = std::make_shared<const Categories>(names);
        return std::make_shared<const Array>(std::move(labels));
    };
    const AuditReport report = auditDataset({{"a", images, labelled({2, 1}, {{1, "dog"}, {2, "fox"}})},
                                             {"b", images, labelled({1, 1}, {{1, "fox"}})}},
                                            {}, job);
    EXPECT_THAT(report.groups(&DuplicateGroup::labelsDiffer),
                ElementsAre(ElementsAre(SampleRef{0, 1}, SampleRef{1, 1})));
}

TEST(NearDuplicates, AreNotOtherGarmentsOfTheSameCut) {
    TestJob job;
    SampleList chosen = allSamples(300);
    chosen.insert(chosen.end(), {303, 2282, 2266, 4613, 1965, 2780});
    const Block images =
        readSamples(*openSource(fashionMnist(), job)->require("test/images", job), chosen, job);
    const AuditReport report = auditDataset({{"a", arrayOf("a", images)}}, {}, job);
    EXPECT_THAT(nearDuplicates(report.dataset, {}, job), testing::IsEmpty());
}

} // namespace
} // namespace tg::test
