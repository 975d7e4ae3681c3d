#include "core/analysis/derive/reshape.h"
#include "core/analysis/scan/check.h"
#include "core/analysis/statistics/statistics.h"
#include "core/engine/missing_values.h"
#include "core/formats/kept_sources.h"
#include "core/formats/open_stack.h"
#include "core/source/interpretation.h"
#include "core/source/listed_source.h"
#include "core/source/stacked_source.h"
#include "tests/core/matchers.h"
#include "tests/support/files.h"
#include "tests/support/made.h"

#include <filesystem>

namespace tg::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Names = std::vector<std::string>;

template <typename T> Block filledBlock(DType dtype, const Shape& shape, T value) {
    Block block = Block::allocate(dtype, shape);
    std::ranges::fill(block.writable<T>(), value);
    return block;
}

std::string stepFile(float value, const Shape& shape = {2, 3}) {
    return npyFile(filledBlock(DType::Float32, shape, value));
}

/// Each step as "name=number", and then each file that is left out as "!name".
Names planFor(const Names& files) {
    const Scratch scratch;
    for (const std::string& name : files)
        scratch.write(name, name.ends_with(".log") || name.ends_with(".json") ? "{}" : stepFile(1));
    TestJob job;
    const SourcePtr stack = openStack(scratch.path(), job);
    Names plan;
    for (const Step& step : *stack->steps())
        plan.push_back(fmt::format("{}={}", step.name, step.number));
    for (const Error& problem : stack->problems(job))
        plan.push_back("!" + problem.places().at(0));
    return plan;
}

SourcePtr stackOf(const std::vector<Array>& arrays, Job& job) {
    std::vector<Step> steps;
    for (const Array& array : arrays)
        steps.push_back(
            {fmt::format("{}.npy", steps.size()), std::ssize(steps), listedSource({.arrays = {array}})});
    return stackedSource(steps, job);
}

TEST(Stack, FindsTheStepsByTheirNames) {
    EXPECT_THAT(planFor({"s_10.npy", "s_9.npy", "train.log", "config.json", "s_11.npy.tmp", "best.npy"}),
                ElementsAre("s_9.npy=9", "s_10.npy=10", "!best.npy"));
    EXPECT_THAT(
        planFor({"epoch=0-step=40-loss=0.5.ckpt", "epoch=1-step=80-loss=nan.ckpt", "last.ckpt"}),
        ElementsAre("epoch=0-step=40-loss=0.5.ckpt=40", "epoch=1-step=80-loss=nan.ckpt=80", "!last.ckpt"));
    EXPECT_THAT(planFor({"resnet50_7.pth.tar", "model_best.pth.tar"}),
                ElementsAre("resnet50_7.pth.tar=7", "!model_best.pth.tar"));
    EXPECT_THAT(planFor({"b.npy", "a.npy"}), ElementsAre("a.npy=0", "b.npy=1"));
    EXPECT_THAT(planFor({"checkpoint-5/w.npy", "checkpoint-10/w.npy", "runs/a.log", "final/w.npy"}),
                ElementsAre("checkpoint-5=5", "checkpoint-10=10", "!final/"));
    EXPECT_THAT(
        planFor({"logs/version_0/ckpt/1.npy", "logs/version_0/ckpt/2.npy", "logs/mean.npy", "v32.npy"}),
        ElementsAre("logs/version_0/ckpt/1.npy=1", "logs/version_0/ckpt/2.npy=2", "!logs/mean.npy",
                    "!v32.npy"));
}

TEST(Stack, RefusesWhatIsNoRun) {
    EXPECT_THAT(errorOf([] { planFor({"train.log"}); }), isError(ErrorKind::Usage, "no files to stack"));
    EXPECT_THAT(errorOf([] {
                    planFor({"m-00001-of-00002.npy", "m-00002-of-00002.npy"});
                }),
                isError(ErrorKind::Usage, "no files to stack"));
    EXPECT_THAT(errorOf([] {
                    planFor({"version_0/1.npy", "version_0/2.npy", "version_1/1.npy", "version_1/2.npy"});
                }),
                isError(ErrorKind::Usage, "both 'version_0/' and 'version_1/' hold steps"));
    const Scratch scratch;
    TestJob job;
    EXPECT_THAT(errorOf([&] { openStack(scratch.write("1.npy", stepFile(1)), job); }),
                isError(ErrorKind::Usage, "needs a folder"));
    EXPECT_EQ(looksLikeRun(scratch.path(), job), 0);
    scratch.write("2.npy", stepFile(2));
    EXPECT_EQ(looksLikeRun(scratch.path(), job), 2);
}

TEST(Stack, JoinsFamiliesThatAreSavedTogether) {
    const Scratch scratch;
    for (const char* name : {"model_1.npy", "model_2.npy", "model_3.npy", "optim_2.npy", "optim_3.npy"})
        scratch.write(name, stepFile(1));
    TestJob job;
    const SourcePtr stack = openStack(scratch.path(), job);
    EXPECT_FALSE(stack->require("model", job)->validity);
    EXPECT_EQ(stack->require("optim", job)->gapAt(0), "model_1.npy lacks this array");
    const PlaceInStep place = placeInStep(scratch.path(), stack->steps()->at(2), "optim", job);
    EXPECT_EQ(place.location.text(), scratch.path("optim_3.npy"));
    EXPECT_EQ(place.array, "data");
    EXPECT_EQ(placeInStep("ssh://box", stack->steps()->at(2), "optim", job).location.text(),
              "ssh://box/~/optim_3.npy");
}

TEST(Stack, TakesTheRanksOfOneStepForOneStep) {
    const Scratch scratch;
    for (const char* name : {"s_100_rank0.npy", "s_100_rank1.npy", "s_200_rank0.npy", "s_200_rank1.npy"})
        scratch.write(name, stepFile(1));
    TestJob job;
    const SourcePtr stack = openStack(scratch.path(), job);
    EXPECT_EQ(stack->steps()->at(1).number, 200);
    EXPECT_EQ(stack->require("s_rank1", job)->shape, (Shape{2, 2, 3}));
    EXPECT_THAT(planFor({"rank0.npy", "rank1.npy"}), ElementsAre("rank0.npy=0", "rank1.npy=1"));
}

TEST(Stack, NamesAParameterUnlessItsStepsDisagree) {
    const auto parameterOf = [](const Names& names) {
        std::vector<Array> arrays;
        for (const std::string& name : names) {
            arrays.push_back(*arrayOf("data", filledBlock(DType::Float32, {2}, 1.F)));
            if (!name.empty())
                arrays.back().header.emplace_back("parameter", name);
        }
        TestJob job;
        return stackOf(arrays, job)->onlyArray(job)->header.find("parameter");
    };
    EXPECT_EQ(parameterOf({"", "fc.weight", "fc.weight"}), AttributeValue("fc.weight"));
    EXPECT_FALSE(parameterOf({"fc.bias", "", "fc.weight"}));
}

TEST(Stack, MarksGapsAndGivesNoAllClear) {
    const Scratch scratch;
    scratch.write("1.npy", stepFile(1));
    scratch.write("2.npy", stepFile(2, {3, 2}));
    scratch.write("3.npy", stepFile(3));
    scratch.write("4.npy", stepFile(4).substr(0, 40));
    TestJob job;
    const SourcePtr stack = openStack(scratch.path(), job);
    const ArrayPtr array = stack->onlyArray(job);
    EXPECT_EQ(array->shape, (Shape{4, 2, 3}));
    EXPECT_EQ(array->gapAt(0), std::nullopt);
    EXPECT_EQ(array->gapAt(1), "2.npy: its shape is (3, 2), where other steps have (2, 3)");
    EXPECT_THAT(array->gapAt(3).value_or(""), HasSubstr("4.npy: "));
    EXPECT_EQ(array->omission, "it lacks '2.npy', and is incomplete at 1 more step");
    const Statistics figures = computeStatistics(*array, wholeBox(array->shape), job);
    EXPECT_EQ(std::tuple(figures.missing, figures.zeros, figures.mean()), std::tuple(12, 0, 2.0));
    const CheckReport report = checkSource(*stack, job);
    EXPECT_EQ(report.damaged.size() + report.unchecked.size(), 2U);
    EXPECT_FALSE(reshaped(array, {-1})->gapAt);
}

TEST(Stack, ReadsAsItsStepsDoInAnyLayout) {
    Block all = Block::allocate(DType::Int32, {3, 5, 7});
    for (int32_t next = 0; int32_t & value : all.writable<int32_t>())
        value = next++;
    const auto step = [&](int64_t i) { return Block{DType::Int32, {5, 7}, all.data.part(i * 140, 140)}; };
    Array chunked = chunkedArray(step(1), {AxisCuts::every(2, 5), AxisCuts::every(3, 7)});
    chunked.name = "data";
    TestJob job;
    const SourcePtr stack = stackOf(
        {packedArray(DType::Int32, {5, 7}, memorySource(step(0).data)), chunked, *arrayOf("data", step(2))},
        job);
    EXPECT_EQ(misreadOf(*stack->onlyArray(job), all), "");
}

TEST(Stack, ReadsOnlyTheStepsThatAreAskedForAndEachOnce) {
    const auto bytes = std::make_shared<CountingSource>(filledBlock<uint8_t>(DType::UInt8, {MiB}, 7).data);
    const Array large = packedArray(DType::UInt8, {MiB}, bytes);
    TestJob job;
    const ArrayPtr array =
        stackOf({large, packedArray(DType::UInt8, {1}, bytes), large}, job)->onlyArray(job);
    readWithValidity(*array, {Range::only(1), Range::all(MiB)}, job);
    EXPECT_EQ(bytes->bytesRead, 0);
    EXPECT_EQ(readWithValidity(*array, {Range::only(2), Range{5, 1, 10}}, job).textAt(0), "7");
    EXPECT_EQ(bytes->bytesRead.exchange(0), 10);
    const Statistics figures = computeStatistics(*array, wholeBox(array->shape), job);
    EXPECT_EQ(std::tuple(figures.finite, figures.missing, figures.mean()), std::tuple(2 * MiB, MiB, 7.0));
    EXPECT_EQ(bytes->bytesRead, 2 * MiB);
}

TEST(Stack, TakesADtypeThatHoldsEveryStep) {
    TestJob job;
    const auto stackOfTwo = [&](const Block& a, const Block& b) {
        return stackOf({*arrayOf("data", a), *arrayOf("data", b)}, job)->onlyArray(job);
    };
    const Block mixed = readWhole(
        *stackOfTwo(filledBlock<int8_t>(DType::Int8, {}, -3), filledBlock<uint8_t>(DType::UInt8, {}, 200)));
    EXPECT_EQ(mixed.dtype, DType::Int16);
    EXPECT_EQ(mixed.textAt(0) + " " + mixed.textAt(1), "-3 200");
    const Block half = filledBlock(DType::Float32, {1}, 0.5F);
    const ArrayPtr rounding = stackOfTwo(filledBlock(DType::Int64, {1}, (int64_t{1} << 53) + 1), half);
    EXPECT_THAT(errorOf([&] { readWhole(*rounding); }), isError(ErrorKind::Unsupported, "9007199254740993"));
    const ArrayPtr withText = stackOfTwo(half, Block::ofStrings({1}, std::array{std::string_view("a")}));
    EXPECT_EQ(withText->gapAt(1), "1.npy: its dtype is string, where other steps have float32");
}

TEST(Stack, GivesUntypedBytesTheirDtypeAroundAGap) {
    const Scratch scratch;
    scratch.write("1.npy", npyFile("{'descr': '|V2', 'fortran_order': False, 'shape': (1,)}", "\x80\x3f"));
    scratch.write("2.npy", "");
    TestJob job;
    const SourcePtr stack =
        interpretedSource(openStack(scratch.path(), job), {false, DType::BFloat16, true}, job);
    const Block values = readWhole(*stack->onlyArray(job));
    EXPECT_EQ(values.textAt(0) + " " + values.textAt(1), "1.0 nan");
    EXPECT_EQ(stack->problems(job).size(), 1U);
    EXPECT_THAT(flagsOf(stack->traits().interpretation), ElementsAre("--dtype=bfloat16", "--stack"));
}

TEST(Stack, KeepsThePointersOfWhatIsUnchanged) {
    for (const bool isRaw : {false, true}) {
        const Scratch scratch;
        for (const char* name : {"a_1/w.npy", "a_2/w.npy", "b_1.npy", "b_2.npy"})
            scratch.write(name, stepFile(1));
        std::filesystem::create_symlink("b_2.npy", scratch.path("latest.npy"));
        TestJob job;
        KeptSources kept;
        const auto open = [&] {
            return interpretedSource(openStack(scratch.path(), job, &kept), {isRaw}, job);
        };
        const SourcePtr first = open();
        EXPECT_THAT(first->problems(job), IsEmpty());
        scratch.write("train.log", "a line");
        const SourcePtr second = open();
        EXPECT_EQ(second->require("a/w", job), first->require("a/w", job));
        scratch.write("b_3.npy", stepFile(3));
        const SourcePtr third = open();
        ASSERT_EQ(third->steps()->size(), 3U);
        EXPECT_EQ(third->steps()->at(1).source, first->steps()->at(1).source);
    }
}

} // namespace
} // namespace tg::test
