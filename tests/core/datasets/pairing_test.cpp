#include "core/samples/pairing.h"

#include "core/export/python/python_snippet.h"
#include "core/formats/open_source.h"
#include "core/io/codecs/deflate.h"
#include "core/samples/dataset.h"
#include "core/source/listed_source.h"
#include "tests/support/files.h"
#include "tests/support/made.h"
#include "tests/support/reading.h"
#include "tests/support/small_datasets.h"

#include <gmock/gmock.h>

namespace tg::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

/// Writes three samples under each name, as images or labels as the name says.
void writeAll(const Scratch& scratch, const std::vector<std::string>& names) {
    for (const std::string& name : names) {
        const QString lowered = QString::fromStdString(name).toLower();
        const std::string plain = lowered.contains(u"images") ? idxImages(3) : idxLabels("120");
        scratch.write(name, lowered.endsWith(u".gz") ? gzipWhole(plain).text() : plain);
    }
}

std::vector<std::string> listing(const std::string& location) {
    TestJob job;
    const SourcePtr source = openSource(location, job);
    std::vector<std::string> names{source->format()};
    for (const ArrayPtr& array : source->allArrays(job))
        names.push_back(array->name);
    return names;
}

Block images(int64_t count) {
    Random random(1);
    return randomBlock(DType::UInt8, {count, 5, 6}, random);
}

TEST(MnistFolder, EveryUsualLayoutGivesTheSameNames) {
    const std::vector<std::vector<std::string>> layouts{
        {"train-images.idx3-ubyte", "train-labels.idx1-ubyte", "T10K-IMAGES-IDX3-UBYTE.GZ",
         "t10k-labels.idx1-ubyte.gz"},
        {"mnist/train/train-images-idx3-ubyte", "mnist/train/train-labels-idx1-ubyte",
         "mnist/test/t10k-images-idx3-ubyte", "mnist/test/t10k-labels-idx1-ubyte"},
        {"MNIST/raw/train-images-idx3-ubyte", "MNIST/raw/train-images-idx3-ubyte.gz",
         "MNIST/raw/train-labels-idx1-ubyte.gz", "MNIST/raw/t10k-images-idx3-ubyte",
         "MNIST/raw/t10k-labels-idx1-ubyte"},
        {"train-images-idx3-ubyte/train-images.idx3-ubyte", "train-labels.idx1-ubyte", "test_images.idx",
         "test_labels.idx"},
        {"train/images-idx3-ubyte", "train/labels-idx1-ubyte", "test/images-idx3-ubyte",
         "test/labels-idx1-ubyte"}};
    for (const auto& names : layouts) {
        const Scratch scratch;
        writeAll(scratch, names);
        scratch.write("README", "Digits");
        EXPECT_THAT(listing(scratch.path()),
                    ElementsAre("idx", "train/images", "train/labels", "test/images", "test/labels"))
            << names[0];
        EXPECT_THAT(datasetAt(scratch.path()).splits.at(1).classOf, ElementsAre(1, 2, 0));
    }
}

TEST(MnistFolder, HidesNeitherASecondSetNorOtherArrays) {
    const Scratch scratch;
    writeAll(scratch, {"emnist-digits-train-images-idx3-ubyte", "emnist-letters-train-images-idx3-ubyte"});
    scratch.write("weights.npy", readFile(fixture("npy/float32.npy")));
    EXPECT_THAT(listing(scratch.path()), ElementsAre("folder", "emnist-digits/train/images",
                                                     "emnist-letters/train/images", "weights"));
}

TEST(MnistFolder, ATruncatedCopyGivesWayToItsPackedTwin) {
    const Scratch scratch;
    writeAll(scratch, {"train-images-idx3-ubyte.gz"});
    scratch.write("train-images-idx3-ubyte", idxImages(3).substr(0, 900));
    EXPECT_EQ(readWhole(scratch.path(), "train/images").shape, (Shape{3, 28, 28}));
    TestJob job;
    EXPECT_THAT(openSource(scratch.path(), job)->problems(job).at(0).message(), HasSubstr("truncated"));
}

TEST(Pairing, UnequalCountsAreAnErrorThatGivesBoth) {
    const Scratch scratch;
    const std::string file = scratch.write("train-images-idx3-ubyte", idxImages(12));
    scratch.write("train-labels-idx1-ubyte", idxLabels("0123456"));
    const auto givesBoth = AllOf(HasSubstr("12 images"), HasSubstr("7 labels"));
    EXPECT_THAT(errorOf([&] { datasetAt(scratch.path()); }).message(), givesBoth);
    EXPECT_THAT(errorOf([&] { datasetAt(file); }).message(), givesBoth);
    TestJob job;
    EXPECT_THAT(openSource(scratch.path(), job)->problems(job).at(0).message(), givesBoth);
}

TEST(Pairing, EitherFileFindsItsPartner) {
    const Scratch scratch;
    writeAll(scratch, {"TRAIN-IMAGES.IDX3-UBYTE", "train-labels-idx1-ubyte.gz", "t10k-labels-idx1-ubyte"});
    EXPECT_EQ(partnerFile(scratch.path("TRAIN-IMAGES.IDX3-UBYTE")),
              scratch.path("train-labels-idx1-ubyte.gz"));
    EXPECT_EQ(partnerFile(scratch.path("t10k-labels-idx1-ubyte")), std::nullopt);
    const Split split = datasetAt(scratch.path("train-labels-idx1-ubyte.gz")).splits.at(0);
    EXPECT_EQ(split.split, "train");
    EXPECT_EQ(split.images->shape, (Shape{3, 28, 28}));
    EXPECT_THAT(split.classOf, ElementsAre(1, 2, 0));
}

TEST(Pairing, APartnerHidesNothingThatTheSourceSays) {
    const Scratch scratch;
    writeAll(scratch, {"train-images-idx3-ubyte", "train-labels-idx1-ubyte"});
    const std::string path = scratch.path("train-images-idx3-ubyte");
    TestJob job;
    const SourcePtr own = listedSource({.arrays = {*openSource(path, job)->onlyArray(job)},
                                        .warnings = {{ErrorKind::Unsupported, "a warning"}},
                                        .passedOver = {{".md", 2}}});
    const SourcePtr paired = withPartner(path, own, job);
    EXPECT_EQ(paired->allArrays(job).size(), 2U);
    EXPECT_EQ(paired->warnings(job).size(), 1U);
    EXPECT_EQ(paired->passedOver(), (FileKinds{{".md", 2}}));
}

TEST(Pairing, AScriptLoadsThePartnerFromItsOwnFile) {
    const Scratch scratch;
    writeAll(scratch, {"train-images-idx3-ubyte", "train-labels-idx1-ubyte"});
    const Location images = scratch.path("train-images-idx3-ubyte");
    TestJob job;
    const SourcePtr source = withPartner(images, openSource(images, job), job);
    const auto scriptFor = [&](const std::string& name) {
        const ArrayPtr array = source->require(name, job);
        return pythonSnippet({images, source, array, {}, Slice::all(array->shape)}, job);
    };
    EXPECT_THAT(scriptFor("data"), AllOf(HasSubstr(images.text()), HasSubstr("offset=16")));
    EXPECT_THAT(scriptFor("train-labels-idx1-ubyte"),
                AllOf(HasSubstr(scratch.path("train-labels-idx1-ubyte")), HasSubstr("offset=8")));
}

TEST(Pairing, GuessesFromUsualNames) {
    const Scratch scratch;
    const Block labels = blockOf<int64_t>(DType::Int64, {2}, {5, -1});
    for (const auto& [x, y, split] :
         std::vector<std::array<std::string, 3>>{{"x_train", "y_train", "train"},
                                                 {"Xtest", "ytest", "test"},
                                                 {"valImages", "valLabels", "val"},
                                                 {"data/train/x", "data/train/y", "data/train"},
                                                 {"images", "labels", "all"},
                                                 {"arr_0", "arr_1", "all"}}) {
        const Dataset dataset = datasetAt(writeNpz(scratch.path("set.npz"), {{x, images(2)}, {y, labels}}));
        EXPECT_EQ(dataset.splits.at(0).split, split);
        EXPECT_THAT(dataset.splits.at(0).classOf, ElementsAre(1, 0)) << x;
    }
}

TEST(Pairing, DoesNotTakeTheNamesOfTheClassesForLabels) {
    const Scratch scratch;
    const Block names = blockOf<uint8_t>(DType::UInt8, {2}, {'a', 'b'});
    const Block labels = blockOf<int64_t>(DType::Int64, {3}, {1, 1, 0});
    const std::string archive =
        writeNpz(scratch.path("set.npz"), {{"classes", names}, {"images", images(3)}, {"labels", labels}});
    EXPECT_THAT(datasetAt(archive).splits.at(0).classOf, ElementsAre(1, 1, 0));

    const std::string file = scratch.write("images.npy", npyFile(images(3)));
    const std::string classes = scratch.write("classes.npy", npyFile(names));
    EXPECT_EQ(partnerFile(file), classes);
    scratch.write("labels.npy", npyFile(labels));
    EXPECT_THAT(datasetAt(file).splits.at(0).classOf, ElementsAre(1, 1, 0));
}

TEST(Pairing, ASplitWithoutLabelsHasNoClassMeans) {
    const Scratch scratch;
    const Block labels = blockOf<int64_t>(DType::Int64, {2}, {1, 0});
    const Dataset dataset = datasetAt(writeNpz(
        scratch.path("set.npz"), {{"x_train", images(2)}, {"y_train", labels}, {"x_test", images(2)}}));
    const auto unlabelled = std::ranges::find(dataset.splits, "test", &Split::split);
    ASSERT_NE(unlabelled, dataset.splits.end());
    TestJob job;
    const Block means = classMeans(*unlabelled, job);
    EXPECT_EQ(means.shape, (Shape{2, 5, 6}));
    EXPECT_THAT(means.values<double>(), testing::Each(testing::IsNan()));
}

TEST(Labels, ComeInEveryUsualForm) {
    const auto captions = [](const Block& labels) {
        const Scratch scratch;
        const Dataset dataset =
            datasetAt(writeNpz(scratch.path("set.npz"), {{"x", images(2)}, {"y", labels}}));
        return dataset.classes[dataset.splits[0].classOf[0]].caption() + "," +
               dataset.classes[dataset.splits[0].classOf[1]].caption();
    };
    EXPECT_EQ(captions(blockOf<int64_t>(DType::Int64, {2, 1}, {INT64_MAX, 3})), "9223372036854775807,3");
    EXPECT_EQ(captions(blockOf<float>(DType::Float32, {2}, {7, 2})), "7,2");
    EXPECT_EQ(captions(blockOf<float>(DType::Float32, {2, 3}, {0, 0, 1, 1, 0, 0})), "2,0");
    EXPECT_EQ(captions(blockOf<int32_t>(DType::Int32, {2, 8},
                                        {5, 4, 2578, 69, 37, 279260, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0})),
              "5,0");
    EXPECT_EQ(captions(Block::ofStrings({2}, std::array<std::string_view, 2>{"dog\x1b", "cat"})),
              "dog\\x1b,cat");
    EXPECT_THAT(errorOf([&] {
                    captions(blockOf<float>(DType::Float32, {2}, {1, 0.5}));
                }).message(),
                HasSubstr("0.5, at index 1"));
    EXPECT_THAT(errorOf([&] {
                    captions(blockOf<float>(DType::Float32, {2, 2}, {0, 1, 1, 1}));
                }).message(),
                HasSubstr("row 1 is not one-hot"));
}

TEST(Identifying, GoesByContentWhereFileNamesAreShared) {
    EXPECT_EQ(datasetAt(fashionMnist()).splits.at(1).known, &catalogueEntry("fashion-mnist"));
    EXPECT_EQ(datasetAt(fixture("../../resources/sample/fashion-mnist.npz")).classes.at(0).name,
              "T-shirt/top");
    const Scratch scratch;
    scratch.write("mnist/train-images-idx3-ubyte", idxImages(16));
    scratch.write("mnist/train-labels-idx1-ubyte", idxLabels("5041921314353617"));
    EXPECT_EQ(datasetAt(scratch.path("mnist")).splits.at(0).known, &catalogueEntry("mnist"));
    scratch.write("mnist/train-labels-idx1-ubyte", idxLabels("5041921314353618"));
    EXPECT_EQ(datasetAt(scratch.path("mnist")).splits.at(0).known, nullptr);
}

TEST(Identifying, GivesEmnistsClassNamesOnlyToItsOwnLabels) {
    const Scratch scratch;
    const std::string file = scratch.write("emnist-letters-test-images-idx3-ubyte", idxImages(2));
    scratch.write("emnist-letters-test-labels-idx1-ubyte", idxLabels("12"));
    const Dataset own = datasetAt(file);
    EXPECT_EQ(own.classes.at(1).name, "b");
    SamplePair other = own.splits.at(0);
    other.labels = arrayOf("writer", blockOf<uint8_t>(DType::UInt8, {2}, {1, 2}));
    TestJob job;
    EXPECT_EQ(loadDataset({other}, job).classes.at(1).name, "2");
}

TEST(Pairing, RefusesImagesAndLabelsOfDifferentRecords) {
    Array pictures = *arrayOf("x", images(2));
    Array labels = *arrayOf("y", blockOf<uint8_t>(DType::UInt8, {2}, {1, 2}));
    for (const auto& [array, second] : {std::pair(&pictures, 1), std::pair(&labels, 2)}) {
        array->axes.resize(array->shape.size());
        array->axes[0] = {.coordinates = arrayOf("record", blockOf<int64_t>(DType::Int64, {2}, {0, second})),
                          .isOfRecords = true};
    }
    const SamplePair pair{"all", std::make_shared<Array>(pictures), std::make_shared<Array>(labels)};
    TestJob job;
    EXPECT_THAT(errorOf([&] { loadDataset({pair}, job); }).message(),
                HasSubstr("row 1 of 'x' is from record 1, but that of 'y' is from record 2"));
}

} // namespace
} // namespace tg::test
