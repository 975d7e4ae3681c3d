#include "core/samples/batches.h"
#include "tests/support/cli.h"
#include "tests/support/files.h"
#include "tests/support/reading.h"
#include "tests/support/small_datasets.h"

#include <QJsonDocument>
#include <gmock/gmock.h>

#include <filesystem>

namespace tg::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

QJsonDocument json(const std::string& text) {
    return QJsonDocument::fromJson(QByteArray::fromStdString(text));
}

Block strings(const std::vector<std::string_view>& texts) {
    return Block::ofStrings({std::ssize(texts)}, texts);
}

TEST(Audit, FindsWhatWasPlanted) {
    const Scratch scratch;
    scratch.write("train-images-idx3-ubyte", idxFile({5, 1, 2}, "abcdabzzef"));
    scratch.write("train-labels-idx1-ubyte", idxLabels("01011"));
    scratch.write("t10k-images-idx3-ubyte", idxFile({3, 1, 2}, "efbacd"));
    scratch.write("t10k-labels-idx1-ubyte", idxLabels("112"));
    const CliResult result = runCli({"audit", scratch.path(), "--json"});
    EXPECT_EQ(result.status, 1) << result.err;
    EXPECT_EQ(json(result.out), json(R"({
        "splits": [{"name": "train", "count": 5, "classes": {"0": 2, "1": 3}},
                   {"name": "test", "count": 3, "classes": {"1": 2, "2": 1}}],
        "duplicates": [[["train", 0], ["train", 2]], [["train", 1], ["test", 2]], [["train", 4], ["test", 0]]],
        "leakage": [[["train", 1], ["test", 2]], [["train", 4], ["test", 0]]],
        "conflicts": [[["train", 1], ["test", 2]]],
        "blank": [["train", 3]]})"))
        << result.out;
    EXPECT_THAT(runCli({"audit", scratch.path()}).out,
                HasSubstr("with different labels: 1 group\n  train[1] (class 1), test[2] (class 2)"));
}

TEST(Audit, FashionMnistIsBalancedAndClean) {
    const CliResult result = runCli({"audit", fashionMnist()});
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(result.out, HasSubstr("train: 60,000 samples; 10 classes of 6,000 each"));
}

TEST(BatchPlan, HoldsAsManyWholeSamplesAsFit) {
    const Array images{.shape = {1000, 28, 28}};
    const BatchPlan plan = BatchPlan::ofBudget(images, MiB);
    EXPECT_THAT((Shape{plan.batches(), plan.sizeOf(0), plan.sizeOf(1), plan.sizeOf(2)}),
                ElementsAre(3, 334, 334, 332));
    EXPECT_EQ(BatchPlan::ofBudget(images, 3136).batches(), 1000);
    EXPECT_THAT(errorOf([&] { BatchPlan::ofBudget(images, 3135); }).message(),
                HasSubstr("minimum is 3136 bytes"));
    EXPECT_EQ(BatchPlan::ofSize({.shape = {0, 28, 28}}, 64).batches(), 0);
}

TEST(Batches, MnistTakesTheCataloguesNormalisation) {
    const Scratch scratch;
    scratch.write("in/t10k-images-idx3-ubyte", idxImages(16));
    scratch.write("in/t10k-labels-idx1-ubyte", idxLabels("7210414959069015"));
    const auto run = [&](const std::string& size) {
        return runCli({"batches", scratch.path("in"), "--split", "test", "--batch-size", size, "-o",
                       scratch.path("out")});
    };
    EXPECT_THAT(run("7").out, HasSubstr("mean 0.1307, std 0.3081"));
    EXPECT_NEAR(readWhole(scratch.path("out/00000.npz"), "images").values<float>()[0], -0.424213, 1e-6);
    EXPECT_EQ(readWhole(scratch.path("out/00002.npz"), "images").shape, (Shape{2, 28, 28}));
    EXPECT_EQ(differenceBetween(readWhole(scratch.path("out/00002.npz"), "targets"),
                                blockOf<uint32_t>(DType::UInt32, {2, 1}, {1, 5})),
              "");

    EXPECT_EQ(run("7").status, 0);
    EXPECT_THAT(run("8").err, HasSubstr("00002.npz of an earlier run"));
}

TEST(Batches, AnySplitTakesTheFiguresOfTheOnlyTrainingSplit) {
    const Scratch scratch;
    const std::string source = writeNpz(
        scratch.path("in.npz"), {{"x_training", blockOf<uint8_t>(DType::UInt8, {2, 1, 2}, {0, 255, 0, 255})},
                                 {"y_training", strings({"cat", "dog"})},
                                 {"x_dev", blockOf<uint8_t>(DType::UInt8, {1, 1, 2}, {250, 255})},
                                 {"y_dev", strings({"dog"})}});
    const CliResult result =
        runCli({"batches", source, "--split", "dev", "--batch-size", "1", "-o", scratch.path("out")});
    EXPECT_THAT(result.out, HasSubstr("mean 0.5, std 0.5 (computed from 'training')")) << result.err;
}

TEST(Batches, OtherSetsTakeTheTrainingSplitsAndShareTheirTargets) {
    const Scratch scratch;
    const std::string source = writeNpz(
        scratch.path("in.npz"), {{"x_train", blockOf<uint8_t>(DType::UInt8, {2, 1, 2}, {0, 255, 0, 255})},
                                 {"y_train", strings({"cat", "dog"})},
                                 {"x_test", blockOf<uint8_t>(DType::UInt8, {1, 1, 2}, {255, 255})},
                                 {"y_test", strings({"dog"})}});
    const CliResult result =
        runCli({"batches", source, "--split", "test", "--budget", "1KiB", "-o", scratch.path("out")});
    EXPECT_THAT(result.out, HasSubstr("mean 0.5, std 0.5 (computed from 'train')")) << result.err;
    EXPECT_THAT(readWhole(scratch.path("out/00000.npz"), "images").values<float>(), ElementsAre(1, 1));
    EXPECT_THAT(readWhole(scratch.path("out/00000.npz"), "targets").values<uint32_t>(), ElementsAre(1));
}

TEST(Batches, ShufflingKeepsEachImageWithItsTarget) {
    const Scratch scratch;
    const std::string source = scratch.write("train-images-idx3-ubyte", idxImages(10));
    scratch.write("train-labels-idx1-ubyte", idxLabels("0123456789"));
    TestJob job({.memory = 10 * KiB});
    const Dataset dataset = datasetAt(source);
    const BatchRequest request{BatchPlan::ofSize(*dataset.splits[0].images, 4), {}, 5};
    writeBatches(dataset, request, scratch.path("out"), job);
    SampleList seen;
    for (const char* name : {"out/00000.npz", "out/00001.npz", "out/00002.npz"}) {
        const Block images = readWhole(scratch.path(name), "images");
        const Block targets = readWhole(scratch.path(name), "targets");
        for (int64_t i = 0; i < targets.count(); ++i) {
            seen.push_back(targets.values<uint32_t>()[i]);
            EXPECT_FLOAT_EQ(images.values<float>()[i * 784 + 1], seen.back() + 1);
        }
    }
    EXPECT_EQ(seen, request.order());
    EXPECT_NE(seen, allSamples(10));
    EXPECT_TRUE(std::ranges::is_permutation(seen, allSamples(10)));
}

TEST(Batches, AWrongRequestIsNamedAndWritesNothing) {
    const Scratch scratch;
    for (const auto& [options, reason] : std::vector<std::pair<std::vector<std::string>, std::string>>{
             {{"--split=val", "--batch-size=1"}, "has 'train', 'test'"},
             {{"--split=test"}, "either --batch-size or --budget"},
             {{"--split=test", "--batch-size=0"}, "at least 1"},
             {{"--split=test", "--budget=3KiB"}, "3136"},
             {{"--split=test", "--batch-size=1", "--std=0"}, "--std must be above 0"}}) {
        std::vector<std::string> arguments{"batches", fashionMnist(), "-o", scratch.path("out")};
        arguments.insert(arguments.end(), options.begin(), options.end());
        const CliResult result = runCli(arguments);
        EXPECT_EQ(result.status, 2);
        EXPECT_THAT(result.err, HasSubstr(reason));
    }
    EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));
}

} // namespace
} // namespace tg::test
