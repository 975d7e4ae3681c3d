#include "core/io/codecs/deflate.h"
#include "core/samples/audit.h"
#include "tests/support/cli.h"
#include "tests/support/files.h"
#include "tests/support/made.h"
#include "tests/support/reading.h"
#include "tests/support/small_datasets.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <gmock/gmock.h>

#include <bit>
#include <cmath>

namespace tg::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::Not;
using testing::Pointwise;

AuditReport auditOf(const Block& train, const Block& test) {
    TestJob job;
    return auditDataset({{"train", arrayOf("a", train)}, {"test", arrayOf("b", test)}}, {}, job);
}

bool leaks(const Block& train, const Block& test) {
    return !auditOf(train, test).groups(&DuplicateGroup::spansSplits).empty();
}

/// One sample, whose value at each position is `valueAt` of it.
template <typename T> Block sample(DType dtype, Shape shape, const auto& valueAt) {
    shape.insert(shape.begin(), 1);
    std::vector<T> values;
    for (int64_t i = 0; i < elementCount(shape); ++i)
        values.push_back(static_cast<T>(valueAt(i)));
    return blockOf(dtype, shape, values);
}

Block ramp(const Shape& shape) {
    return sample<uint8_t>(DType::UInt8, shape, std::identity());
}

template <typename T> Block row(DType dtype, const std::vector<T>& values) {
    return blockOf(dtype, {1, 1, std::ssize(values)}, values);
}

TEST(AuditDtypes, EqualValuesAreTheSameImage) {
    EXPECT_TRUE(leaks(ramp({16, 16}), sample<float>(DType::Float32, {16, 16}, std::identity())));
    EXPECT_TRUE(leaks(ramp({16, 16}), sample<int64_t>(DType::Int64, {16, 16}, std::identity())));
    EXPECT_TRUE(leaks(row<int16_t>(DType::Int16, {-7, 900}), row<double>(DType::Float64, {-7, 900})));
    EXPECT_TRUE(leaks(row<uint8_t>(DType::Bool, {0, 1}), row<float>(DType::Float32, {-0.0F, 1})));
    const auto otherNan = std::bit_cast<float>(0xffc00123);
    EXPECT_TRUE(leaks(row<double>(DType::Float64, {0, NAN, 2.5}),
                      row<float>(DType::Float32, {-0.0F, otherNan, 2.5})));
    EXPECT_TRUE(
        leaks(row<int64_t>(DType::Int64, {0, INT64_MAX}), row<uint64_t>(DType::UInt64, {0, INT64_MAX})));
    EXPECT_EQ(auditOf(row<float>(DType::Float32, {0, -0.0F}), row<float>(DType::Float32, {NAN, otherNan}))
                  .blank.size(),
              2U);
}

TEST(AuditDtypes, OtherValuesAreNot) {
    EXPECT_FALSE(leaks(row<uint8_t>(DType::UInt8, {0, 255}), row<int8_t>(DType::Int8, {0, -1})));
    EXPECT_FALSE(leaks(row<uint8_t>(DType::UInt8, {0, 7}), row<float>(DType::Float32, {0, 7.25})));
    EXPECT_FALSE(leaks(row<uint8_t>(DType::UInt8, {0, 7}), row<int32_t>(DType::Int32, {0, 263})));
    EXPECT_FALSE(leaks(row<float>(DType::Float32, {0, 0.3F}), row<double>(DType::Float64, {0, 0.3})));
    EXPECT_FALSE(
        leaks(row<int64_t>(DType::Int64, {0, INT64_MAX}), row<int64_t>(DType::Int64, {0, INT64_MAX - 1})));
    EXPECT_FALSE(leaks(row<int64_t>(DType::Int64, {0, -INT64_MAX}),
                       row<uint64_t>(DType::UInt64, {0, 1ULL + INT64_MAX + 1})));
}

TEST(AuditDtypes, BytesDividedBy255AreTheSameImage) {
    const Block bytes = ramp({16, 16});
    const Block divided = sample<float>(DType::Float32, {16, 16}, [](float x) { return x / 255; });
    const Block precise = sample<double>(DType::Float64, {16, 16}, [](double x) { return x / 255; });
    EXPECT_TRUE(leaks(bytes, divided) && leaks(bytes, precise) && leaks(divided, precise));
    EXPECT_TRUE(
        leaks(bytes, sample<float>(DType::Float32, {16, 16}, [](float x) { return x * (1 / 255.0F); })));
    EXPECT_TRUE(leaks(row<uint8_t>(DType::UInt8, {0, 255}), row<float>(DType::Float32, {0, 1})));
    EXPECT_TRUE(leaks(row<uint8_t>(DType::UInt8, {0, 1}), row<float>(DType::Float32, {0, 1})));

    EXPECT_FALSE(leaks(bytes, sample<float>(DType::Float32, {16, 16}, [](float x) {
                           return x == 100 ? std::nextafter(x / 255, 0.0F) : x / 255;
                       })));
    EXPECT_FALSE(leaks(row<uint8_t>(DType::UInt8, {0, 255}), row<uint8_t>(DType::UInt8, {0, 1})));
    EXPECT_FALSE(leaks(row<uint8_t>(DType::UInt8, {0, 255}),
                       blockOf<float>(DType::Float32, {2, 1, 2}, {0, 1, 9, 200})));
}

TEST(AuditLayouts, TheSameImageIsFoundInAnyOfThem) {
    for (const Shape& shape : {Shape{64}, Shape{8, 8, 1}, Shape{1, 8, 8}})
        EXPECT_TRUE(leaks(ramp({8, 8}), ramp(shape)) && leaks(ramp(shape), ramp({8, 8})))
            << formatShape(shape);
    EXPECT_TRUE(leaks(ramp({90}), ramp({5, 6, 3})));
    const Block planar =
        sample<float>(DType::Float32, {3, 5, 6}, [](int64_t i) { return i % 30 * 3 + i / 30; });
    EXPECT_TRUE(leaks(ramp({5, 6, 3}), planar) && leaks(planar, ramp({5, 6, 3})));
    EXPECT_FALSE(leaks(ramp({5, 6, 3}), ramp({3, 5, 6})));
    EXPECT_FALSE(leaks(ramp({8, 8}), ramp({4, 16})));
}

TEST(AuditLabels, CompareByValue) {
    const auto auditWith = [](const Block& labels) {
        TestJob job;
        return auditDataset(
            {{"train", arrayOf("a", ramp({2, 2})), arrayOf("y", blockOf<uint8_t>(DType::UInt8, {1}, {1}))},
             {"test", arrayOf("b", ramp({2, 2})), arrayOf("z", labels)}},
            {}, job);
    };
    const auto word = [](std::string_view text) { return Block::ofStrings({1}, std::array{text}); };
    for (const Block& same : {blockOf<double>(DType::Float64, {1, 1}, {1}),
                              blockOf<float>(DType::Float32, {1, 2}, {0, 1}), word("1")}) {
        const AuditReport report = auditWith(same);
        EXPECT_FALSE(report.duplicates.at(0).labelsDiffer);
        EXPECT_EQ(report.dataset.classes.size(), 1U);
    }
    EXPECT_TRUE(auditWith(word("2")).duplicates.at(0).labelsDiffer);
    const AuditReport unrelated = auditWith(word("cat"));
    EXPECT_FALSE(unrelated.duplicates.at(0).labelsDiffer);
    EXPECT_EQ(unrelated.unread.at(0).array, "z");
}

class AuditCoverage : public testing::Test {
protected:
    AuditCoverage() {
        scratch.write("train-images-idx3-ubyte", idxImages(3));
        scratch.write("train-labels-idx1-ubyte", idxLabels("012"));
    }

    /// "NAME: ERROR" for each.
    std::vector<std::string> unread(int status) {
        const CliResult result = runCli({"audit", scratch.path(), "--json"});
        EXPECT_EQ(result.status, status) << result.err;
        report = QJsonDocument::fromJson(QByteArray::fromStdString(result.out));
        std::vector<std::string> entries;
        for (const QJsonValue each : std::as_const(report)[u"unread"].toArray())
            entries.push_back(
                (each[u"name"].toString("null") + ": " + each[u"error"].toString()).toStdString());
        return entries;
    }

    Scratch scratch;
    QJsonDocument report;
};

TEST_F(AuditCoverage, AWholeAuditHasNoSuchMember) {
    scratch.write("README", "Digits");
    scratch.write("boxes.npy", npyFile(ramp({9, 4})));
    const CliResult result = runCli({"audit", scratch.path(), "--json"});
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(result.out, Not(HasSubstr("unread")));
}

TEST_F(AuditCoverage, NamesImagesThatAreInNoSplit) {
    scratch.write("holdout.npy", npyFile(ramp({784})));
    EXPECT_THAT(unread(2), ElementsAre(HasSubstr("holdout: it may hold images")));
    EXPECT_THAT(runCli({"audit", scratch.path()}).out,
                AllOf(HasSubstr("Not read"), HasSubstr("array 'holdout'")));
    EXPECT_EQ(runCli({"audit", scratch.path(), "--images", "train/images"}).status, 0);
}

TEST_F(AuditCoverage, GoesOnWithoutASplitThatFailsItsChecksum) {
    std::string packed(gzipWhole(idxImages(12'000)).text());
    packed[packed.size() - 6] ^= 1;
    scratch.write("t10k-images-idx3-ubyte.gz", packed);
    EXPECT_THAT(unread(2), ElementsAre(AllOf(HasSubstr("test/images: "), HasSubstr("checksum"))));
    EXPECT_EQ(std::as_const(report)[u"splits"].toArray().size(), 1);
}

TEST_F(AuditCoverage, StillFindsLeaksInASplitWhoseLabelsAreWrong) {
    scratch.write("t10k-images-idx3-ubyte", idxImages(1));
    scratch.write("t10k-labels-idx1-ubyte", idxLabels("01"));
    EXPECT_THAT(unread(1), ElementsAre(AllOf(HasSubstr("test/labels: "), HasSubstr("2 labels"))));
    EXPECT_EQ(std::as_const(report)[u"leakage"].toArray().size(), 1);
}

TEST_F(AuditCoverage, GivesTheSourcesProblemsAsBatchesDo) {
    scratch.write("train-images-idx3-ubyte.gz", gzipWhole(idxImages(3)).text());
    scratch.write("train-images-idx3-ubyte", idxImages(3).substr(0, 900));
    EXPECT_THAT(unread(2), ElementsAre(AllOf(HasSubstr("null: "), HasSubstr("truncated"))));
    const Scratch out;
    const CliResult result = runCli({"batches", scratch.path(), "--batch-size=3", "-o", out.path()});
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr("the batches may lack samples"));
    EXPECT_EQ(readWhole(out.path("00000.npz"), "targets").count(), 3);
}

/// The first batch of the split `test`, and what was printed.
std::pair<std::vector<float>, std::string> batchOf(const Block& train, const Block& test,
                                                   std::vector<std::string> options = {}) {
    const Scratch scratch;
    const Block label = blockOf<uint8_t>(DType::UInt8, {1}, {0});
    const std::string source =
        writeNpz(scratch.path("in.npz"),
                 {{"x_train", train}, {"y_train", label}, {"x_test", test}, {"y_test", label}});
    options.insert(options.begin(),
                   {"batches", source, "--split=test", "--batch-size=1", "-o", scratch.path("out")});
    const CliResult result = runCli(options);
    if (result.status != 0)
        return {{}, result.err};
    const Block images = readWhole(scratch.path("out/00000.npz"), "images");
    return {{images.values<float>().begin(), images.values<float>().end()}, result.out};
}

TEST(BatchDtypes, EachIsDividedByItsOwnRange) {
    const std::vector<std::tuple<Block, std::vector<float>, std::string>> cases{
        {row<uint8_t>(DType::UInt8, {51, 255}), {0.2, 1}, "uint8 values are divided by 255"},
        {row<uint16_t>(DType::UInt16, {13'107, 65'535}), {0.2, 1}, "divided by 65535"},
        {row<int8_t>(DType::Int8, {-127, 127}), {-1, 1}, "divided by 127"},
        {row<int16_t>(DType::Int16, {-32'767, 0}), {-1, 0}, "divided by 32767"},
        {row<int64_t>(DType::Int64, {51, 255}), {0.2, 1}, "divided by 255, as they are 8-bit"},
        {row<int64_t>(DType::Int64, {51, 256}), {51, 256}, "not divided"},
        {row<int32_t>(DType::Int32, {0, 1}), {0, 1}, "not divided"},
        {row<uint8_t>(DType::Bool, {0, 1}), {0, 1}, "not divided"},
        {row<float>(DType::Float32, {0.25, 255}), {0.25, 255}, "float32 values are not divided"}};
    for (const auto& [images, expected, said] : cases) {
        const auto [values, out] = batchOf(images, images, {"--mean=0", "--std=1"});
        EXPECT_THAT(values, Pointwise(FloatNear(1e-6), expected)) << said;
        EXPECT_THAT(out, HasSubstr(said));
        EXPECT_THAT(batchOf(images, images).first, Pointwise(FloatNear(1e-6), {-1.0F, 1.0F})) << said;
    }
}

TEST(BatchDtypes, SplitsOfDifferentDtypesGetTheSameNormalisation) {
    const std::array forms{row<uint8_t>(DType::UInt8, {51, 255}), row<int64_t>(DType::Int64, {51, 255}),
                           row<float>(DType::Float32, {51, 255}), row<float>(DType::Float32, {0.2, 1})};
    for (size_t train = 0; train < forms.size(); ++train) {
        for (size_t test = 0; test < (train < 2 ? forms.size() : 2); ++test)
            EXPECT_THAT(batchOf(forms[train], forms[test]).first, Pointwise(FloatNear(1e-6), {-1.0F, 1.0F}))
                << train << ' ' << test;
    }
    EXPECT_THAT(batchOf(forms[0], row<float>(DType::Float32, {-1, 2})).second, HasSubstr("different scales"));
    EXPECT_THAT(batchOf(forms[1], row<int64_t>(DType::Int64, {0, 1})).second, HasSubstr("divided by 255"));
}

} // namespace
} // namespace tg::test
