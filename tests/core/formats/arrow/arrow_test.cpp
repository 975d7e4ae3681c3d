#include "core/engine/missing_values.h"
#include "core/engine/pictures.h"
#include "core/export/export.h"
#include "core/formats/arrow/arrow.h"
#include "core/formats/open_source.h"
#include "tests/support/cli.h"
#include "tests/support/files.h"
#include "tests/support/mirror.h"
#include "tests/support/reading.h"

#include <QProcess>
#include <gmock/gmock.h>

#include <csignal>
#include <fstream>
#include <random>

namespace tg::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// The children of this process that run Arrow.
std::vector<int> runningHelpers() {
    std::vector<int> found;
    for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
        std::ifstream children(thread.path() / "children");
        for (int id = 0; children >> id;) {
            std::error_code ignored;
            if (std::filesystem::read_symlink(fmt::format("/proc/{}/exe", id), ignored).filename() ==
                "tensorglass-arrow")
                found.push_back(id);
        }
    }
    return found;
}

Block noise(Shape shape) {
    Block values = Block::allocate(DType::Int64, std::move(shape));
    std::ranges::generate(values.writable<int64_t>(), std::mt19937_64(1));
    return values;
}

class Arrow : public testing::Test {
protected:
    void SetUp() override {
        if (!hasApacheArrow())
            GTEST_SKIP() << "this build has no Apache Arrow";
    }

    ArrayPtr column(const std::string& file, const std::string& name) {
        return openSource(fixture(file), job)->require(name, job);
    }

    std::string written(const Array& array, const std::string& name = "out.parquet") {
        exportArrays({{{array.name, std::make_shared<const Array>(array), Slice::all(array.shape)}}},
                     scratch.path(name), job);
        return scratch.path(name);
    }

    Scratch scratch;
    TestJob job;
};

TEST_F(Arrow, ColumnsKeepTheirMeaning) {
    for (const std::string file : {"parquet/scalars.parquet", "arrow/scalars.feather"}) {
        SCOPED_TRACE(file);
        const SourcePtr source = openSource(fixture(file), job);
        const auto named = [&](const std::string& name) { return source->require(name, job); };
        EXPECT_TRUE(named("int64")->isRegular());
        EXPECT_TRUE(named("gappy")->validity);
        EXPECT_TRUE(named("binary")->isBinary);
        EXPECT_FALSE(named("json")->isBinary);
        EXPECT_EQ(named("zoned")->timeZone, "Europe/Paris");
        EXPECT_EQ(*named("category")->categories, (Categories{{0, "b"}, {1, "unused"}, {2, "a"}}));
        const Block decimals = readWhole(*named("decimal")->exactText);
        EXPECT_THAT((std::array{decimals.textAt(0), decimals.textAt(2), decimals.textAt(3)}),
                    ElementsAre("-0.05", "0.00", "12.30"));
        EXPECT_EQ(readWhole(*named("wide")->exactText).textAt(0), "-" + std::string(45, '9') + ".125");
        EXPECT_EQ(readWhole(*named("time")->exactText).textAt(2), "23:59:59.999");
    }
}

TEST_F(Arrow, FeaturesGiveClassesAndPictures) {
    for (const std::string file : {"parquet/datasets.parquet", "arrow/datasets.arrow"}) {
        EXPECT_EQ(*column(file, "label")->categories, (Categories{{0, "cat"}, {1, "dog"}, {2, "émeu"}}));
        EXPECT_EQ(column(file, "tags")->categories->at(1), "large");
        const ArrayPtr pictures = column(file, "image");
        EXPECT_EQ(picturePath(*pictures->pictures(), 4, job), "4.png");
        EXPECT_EQ(errorOf([&] { pictureFileAt(*pictures, 3, job); }).message(), "it is missing");
    }
}

TEST_F(Arrow, ClassesWithAnyCodesReadBack) {
    Block codes = Block::allocate(DType::Int8, {2});
    std::ranges::copy(std::array<int8_t, 2>{1, -1}, codes.writable<int8_t>().begin());
    Array labels = *arrayOf("labels", codes);
    labels.categories = std::make_shared<const Categories>(Categories{{-1, "no"}, {1, "yes"}});
    const ArrayPtr back = openSource(written(labels), job)->require("labels", job);
    EXPECT_EQ(*back->categories, *labels.categories);
    EXPECT_EQ(misreadOf(*back, codes), "");
}

TEST_F(Arrow, SeveralArraysOfOneLengthAreColumns) {
    const auto item = [](const std::string& name, const Shape& shape) {
        return ExportItem{name, arrayOf(name, noise(shape)), Slice::all(shape)};
    };
    exportArrays({{item("a", {4}), item("b", {4, 2})}}, scratch.path("two.parquet"), job);
    EXPECT_EQ(misreadOf(*openSource(scratch.path("two.parquet"), job)->require("b", job), noise({4, 2})), "");
    const Error error = errorOf([&] {
        exportArrays({{item("a", {4}), item("b", {5})}}, scratch.path("no.parquet"), job);
    });
    EXPECT_THAT(error.message(), HasSubstr("'a' has 4 rows and 'b' has 5"));
    EXPECT_FALSE(std::filesystem::exists(scratch.path("no.parquet")));
}

TEST_F(Arrow, LongColumnsAreReadInAnyOrder) {
    for (const Shape& shape : {Shape{300'000}, Shape{9'000, 5, 7}}) {
        const Block values = noise(shape);
        EXPECT_EQ(misreadOf(*openSource(written(*arrayOf("a", values), formatShape(shape) + ".parquet"), job)
                                 ->require("a", job),
                            values, 4),
                  "");
    }
}

TEST_F(Arrow, ARemoteRowCostsLittleOfItsGroup) {
    const Block values = noise({3'000'000});
    written(*arrayOf("a", values));
    const Mirror mirror(servingFolder(scratch.path()));
    const ArrayPtr remote = openSource(mirror.url() + "/out.parquet", job)->require("a", job);
    EXPECT_LT(mirror.bytesSent(), 512 * KiB);
    EXPECT_EQ(readBox(*remote, {Range::only(2'500'000)}, job).values<int64_t>()[0],
              values.values<int64_t>()[2'500'000]);
    EXPECT_LT(mirror.bytesSent(), 8 * MiB);
}

TEST_F(Arrow, AWrongChecksumSpoilsOnlyItsColumn) {
    std::string bytes = readFile(fixture("parquet/scalars.parquet"));
    bytes.at(bytes.find("longer than twelve")) = 'L';
    const std::string path = scratch.write("bad.parquet", bytes);
    const Error error = errorOf([&] { readWhole(path, "text"); });
    EXPECT_TRUE(error.isDamage());
    EXPECT_THAT(error.message(), HasSubstr("CRC"));
    EXPECT_EQ(readWhole(path, "int8").textAt(2), "7");
}

TEST_F(Arrow, AFileWithoutItsFooterIsTruncated) {
    for (const std::string file : {"parquet/nested.parquet", "arrow/nested.arrow"}) {
        const std::string path = scratch.write("cut", readFile(fixture(file)).substr(0, 3000));
        EXPECT_EQ(errorOf([&] { openSource(path, job); }).kind(), ErrorKind::Truncated) << file;
    }
}

TEST_F(Arrow, AStreamThatIsCutKeepsItsWholeBatchesAndSaysSo) {
    const std::string whole = readFile(fixture("arrow/nested.arrows"));
    const std::string path = scratch.write("cut", whole.substr(0, whole.size() - 30));
    EXPECT_EQ(readWhole(path, "fixed").shape, (Shape{3, 2}));
    EXPECT_THAT(openSource(path, job)->problems(job).at(0).message(), HasSubstr("follows 3 rows"));
    EXPECT_NE(runCli({"check", path}).status, 0);
    EXPECT_THAT(openSource(scratch.write("twice", whole + whole), job)->problems(job).at(0).message(),
                HasSubstr("after the end of the stream"));
    // Its last eight bytes only mark the end, which a writer need not do.
    EXPECT_THAT(openSource(scratch.write("open", whole.substr(0, whole.size() - 8)), job)->problems(job),
                ElementsAre());
}

TEST_F(Arrow, ChangedBytesGiveErrorsAndNoBugs) {
    // Keeps the helpers running between the files.
    const SourcePtr kept = openSource(fixture("parquet/int96.parquet"), job);
    std::mt19937 random(3);
    for (const std::string file : {"parquet/groups.parquet", "parquet/polars.parquet", "arrow/nested.arrow",
                                   "arrow/scalars.feather"}) {
        for (int round = 0; round < 60; ++round) {
            std::string bytes = readFile(fixture(file));
            for (int i = 0; i < 3; ++i)
                bytes[random() % bytes.size()] = static_cast<char>(random());
            const auto source = capture([&] { return openSource(scratch.write("changed", bytes), job); });
            ASSERT_TRUE(source || !source.error().isInterruption())
                << file << round << source.error().message();
            for (const ArrayPtr& array : source ? (*source)->allArrays(job) : std::vector<ArrayPtr>()) {
                const auto values =
                    capture([&] { return elementCount(array->shape) < MiB ? readWhole(*array) : Block(); });
                ASSERT_TRUE(values || !values.error().isInterruption())
                    << file << round << values.error().message();
            }
        }
    }
}

TEST_F(Arrow, AChangedFileIsNoticed) {
    const std::string bytes = readFile(fixture("parquet/scalars.parquet"));
    const std::string path = scratch.write("a.parquet", bytes);
    const ArrayPtr array = openSource(path, job)->require("int8", job);
    std::ofstream(path, std::ios::app) << "more";
    EXPECT_EQ(errorOf([&] { readWhole(*array); }).kind(), ErrorKind::Changed);
}

TEST_F(Arrow, FilesShareHelpersWhichAreReplacedAndEndWithThem) {
    std::vector<ArrayPtr> arrays;
    for (int i = 0; i < 20; ++i)
        arrays.push_back(column("parquet/int96.parquet", "naive"));
    const std::vector<int> helpers = runningHelpers();
    ASSERT_EQ(helpers.size(), 1);
    ::kill(helpers[0], SIGSEGV);
    for (const ArrayPtr& array : arrays)
        EXPECT_EQ(readWhole(*array).values<int64_t>()[0], -1);
    arrays.clear();
    EXPECT_THAT(runningHelpers(), ElementsAre());
}

TEST_F(Arrow, AReadThatWaitsCanBeCancelled) {
    const ArrayPtr array = column("parquet/int96.parquet", "naive");
    ::kill(runningHelpers().at(0), SIGSTOP);
    TestJob waiting;
    const std::jthread canceller([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        waiting.cancel();
    });
    EXPECT_EQ(errorOf([&] { readBox(*array, {Range::only(0)}, waiting); }).kind(), ErrorKind::Cancelled);
    EXPECT_EQ(readWhole(*array).count(), 4);
}

TEST(WithoutArrow, ParquetIsRefusedWithTheReason) {
    const Scratch scratch;
    std::filesystem::create_directory(scratch.path("bin"));
    std::filesystem::copy(program("tensorglass-cli"), scratch.path("bin"));
    QProcess cli;
    cli.start(QString::fromStdString(scratch.path("bin/tensorglass-cli")),
              {"ls", QString::fromStdString(fixture("parquet/int96.parquet"))});
    ASSERT_TRUE(cli.waitForFinished());
    EXPECT_EQ(cli.exitCode(), 2);
    EXPECT_THAT(cli.readAllStandardError().toStdString(), HasSubstr("need Apache Arrow"));
}

} // namespace
} // namespace tg::test
