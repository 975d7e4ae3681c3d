#include "core/samples/findings/copies.h"
#include "core/samples/findings/identical_rows.h"
#include "core/samples/findings/outliers.h"
#include "tests/core/matchers.h"

#include <random>

namespace tg::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Block cloudOf(int64_t count, int64_t width) {
    Block block = Block::allocate(DType::Float64, {count, width});
    std::mt19937 random(1);
    std::ranges::generate(block.writable<double>(), [&] { return static_cast<double>(random() % 1000); });
    return block;
}

std::vector<int64_t> outliersIn(const Block& block) {
    TestJob job;
    std::vector<int64_t> indices;
    for (const Outlier& each : findOutliers({arrayOf("x", block)}, job).found)
        indices.push_back(each.sample.index);
    return indices;
}

TEST(Outliers, DoNotDependOnThreadsOrBudget) {
    const Vectors vectors(arrayOf("x", cloudOf(5000, 9)));
    TestJob usual;
    TestJob tiny(tinyResources);
    EXPECT_EQ(neighbourDistances(vectors, usual), neighbourDistances(vectors, tiny));
}

TEST(Outliers, AHugeSampleHidesNoOther) {
    for (const int64_t width : {8, 1500}) {
        Block block = cloudOf(200, width);
        EXPECT_THAT(outliersIn(block), IsEmpty());
        block.writable<double>()[7 * width] = 1e300;
        std::fill_n(&block.writable<double>()[90 * width], width, 3000);
        EXPECT_THAT(outliersIn(block), ElementsAre(7, 90));
    }
}

TEST(Outliers, AHeapOfCopiesMakesNoneOfTheRest) {
    Block block = cloudOf(1000, 8);
    std::fill_n(block.writable<double>().begin(), 800 * 8, 500);
    EXPECT_THAT(outliersIn(block), IsEmpty());
}

TEST(Outliers, WhatCannotBeJudgedIsTold) {
    Block holed = cloudOf(100, 4);
    holed.writable<double>()[5] = NAN;
    Block same = cloudOf(100, 4);
    std::ranges::fill(same.writable<double>(), 1);
    TestJob job;
    const Outliers outliers = findOutliers({arrayOf("holed", holed), nullptr, arrayOf("few", cloudOf(49, 4)),
                                            arrayOf("none", cloudOf(0, 4)), arrayOf("same", same)},
                                           job);
    EXPECT_EQ(outliers.judged, 1);
    ASSERT_EQ(outliers.unchecked.size(), 4);
    EXPECT_THAT(outliers.unchecked[0].reason, isError(ErrorKind::Unsupported, "1 sample for NaN"));
    for (const LeftOut& each : std::span(outliers.unchecked).subspan(1))
        EXPECT_THAT(each.reason, isError(ErrorKind::Unsupported, "at least 50"));
}

TEST(IdenticalRows, AreEqualInEveryColumn) {
    const auto words = [](const std::vector<std::string_view>& texts) {
        return arrayOf("words", Block::ofStrings({std::ssize(texts)}, texts));
    };
    Array counts = *arrayOf("counts", blockOf<int32_t>(DType::Int32, {7}, {1, 1, 5, 6, 1, 5, 5}));
    counts.validity = arrayOf("", blockOf<uint8_t>(DType::Bool, {7}, {1, 1, 0, 0, 1, 1, 0}));
    TestJob job;
    EXPECT_EQ(identicalRows(
                  {arrayOf("floats", blockOf<float>(DType::Float32, {7}, {0, -0.0F, NAN, -NAN, 0, NAN, NAN})),
                   words({"ab", "ab", "", "", "a", "", ""}), words({"c", "c", "", "", "bc", "", ""}),
                   std::make_shared<const Array>(counts)},
                  job),
              (SampleGroups{{{0, 0}, {0, 1}}, {{0, 2}, {0, 3}, {0, 6}}}));
    counts.layout = Unreadable{Error(ErrorKind::Damaged, "it is torn"), "int32"};
    EXPECT_THAT(errorOf([&] { identicalRows({std::make_shared<const Array>(counts)}, job); }),
                isError(ErrorKind::Damaged, "torn"));
}

TEST(Copies, TheHeldOutOneThatIsLeftIsKept) {
    Dataset dataset;
    for (const char* name : {"train", "extra", "val", "emnist-test"})
        dataset.splits.emplace_back().split = name;
    const SampleGroups groups = keeperFirst({{{0, 1}, {0, 2}, {1, 0}, {2, 9}, {3, 4}}}, dataset);
    EXPECT_EQ(groups, (SampleGroups{{{3, 4}, {2, 9}, {1, 0}, {0, 1}, {0, 2}}}));
    EXPECT_EQ(surplusCopies(groups, [](const SampleRef& each) { return each.split % 2 == 1; }),
              (std::vector<SampleRef>{{0, 1}, {0, 2}}));
    EXPECT_THAT(surplusCopies(groups, [](const SampleRef& each) { return each.index != 2; }), IsEmpty());
    EXPECT_EQ(allCopies({{{0, 1}, {0, 2}}, {{0, 5}, {0, 6}}}, {{{0, 0}, {0, 1}, {0, 2}}}),
              (SampleGroups{{{0, 0}, {0, 1}, {0, 2}}, {{0, 5}, {0, 6}}}));
}

} // namespace
} // namespace tg::test
